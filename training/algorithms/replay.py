"""What AlphaZero and distillation share: a replay buffer of examples, and learning from it."""

import math
from abc import abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy

from ...core.arrays import Floats, States
from ...envs.game import Game
from ...envs.pencil.game import Pencil
from ...evaluation.pencil.holdout import kept_from_training
from ...networks.base import Network, PolicyValueNetwork
from ...networks.pencil.network import ChanceGraph, CircleGraph
from ..settings import PRESETS, ReplaySettings, Settings
from ..soap import make_optimizer
from ..trainer import Metrics, Trainer, annealed_learning_rate, draw_seed, not_finite

_NETWORKS = {"chances": ChanceGraph, "bounds": CircleGraph}  # by the `features` setting
_LEAST_LEARNING_RATE_SHARE = 0.01
_LARGEST_GRADIENT_NORM = 1.0
_JUST_UNDER_HALF = 0.4999  # maps values of -1 and 1 to chances whose logarithms are finite


class Examples(NamedTuple):
    """Positions, with what the network should say of them. Values are for the player to move."""

    states: States
    targets: Floats  # [examples, actions], for the logits, as `policy_loss` reads them
    values: Floats  # [examples], from -1 to 1


class ReplayTrainer(Trainer):
    """Learns the pencil game's policy and value from uniform samples of its newest examples.

    A subclass's iteration makes examples, and calls `remember` and then `learn`.
    """

    acts_by = "value"
    plain_defaults = PRESETS["plain alphazero and distill"]
    game: Pencil
    settings: ReplaySettings
    network: PolicyValueNetwork

    def __init__(self, game: Pencil, settings: ReplaySettings, network: PolicyValueNetwork) -> None:
        super().__init__(game, settings, network)
        self.optimizer = make_optimizer(
            settings.optimizer, network.parameters(), settings.weight_decay
        )
        self.buffer = Examples(
            states=game.initial(0),
            targets=np.empty((0, game.actions), np.float16),
            values=np.empty(0, np.float16),
        )

    @classmethod
    def built_in_network(cls, game: Game, settings: Settings) -> Network:
        assert isinstance(game, Pencil) and isinstance(settings, ReplaySettings)
        return _NETWORKS[settings.features](game, settings.width, settings.layers)

    def remember(self, batches: list[Examples]) -> None:
        """Add examples to the buffer, less those held out for testing, and drop its oldest."""
        states = np.concatenate([batch.states for batch in batches])
        targets = np.concatenate([batch.targets for batch in batches])
        values = np.concatenate([batch.values for batch in batches])
        allowed = ~kept_from_training(states, self.game.rows)

        old = self.buffer
        newest = slice(-self.settings.buffer_size, None)
        self.buffer = Examples(
            states=np.concatenate([old.states, states[allowed]])[newest],
            targets=np.concatenate([old.targets, targets[allowed].astype(np.float16)])[newest],
            values=np.concatenate([old.values, values[allowed].astype(np.float16)])[newest],
        )

    def learn(self, new_steps: int) -> Metrics:
        """Learn from `replay_ratio` of the buffer's examples for each new step."""
        settings = self.settings
        if len(self.buffer.states) == 0:  # a tiny first iteration may be held out whole
            return {"policy_loss": math.nan, "value_loss": math.nan}

        learning_rate = annealed_learning_rate(self, _LEAST_LEARNING_RATE_SHARE)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        updates = max(round(new_steps * settings.replay_ratio / settings.batch_size), 1)
        history = []
        for _ in range(updates):
            losses = self._losses(self.draw_batch())
            self.optimizer.zero_grad()
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT_NORM)
            self.optimizer.step()
            history.append(losses.tolist())

        policy_loss, value_loss = np.mean(history, axis=0)
        return {"policy_loss": policy_loss, "value_loss": value_loss}

    def draw_batch(self) -> Examples:
        """A uniform sample of the buffer. With `augment`, each example is under a new symmetry."""
        buffer = self.buffer
        rows = self.rng.integers(len(buffer.states), size=self.settings.batch_size)
        batch = Examples(buffer.states[rows], buffer.targets[rows], buffer.values[rows])
        if not self.settings.augment:
            return batch

        # A position is held out together with all its images, so none of those can come up here.
        images, actions = self.game.random_symmetry(batch.states, draw_seed(self.rng))
        targets = np.empty_like(batch.targets)
        np.put_along_axis(targets, actions, batch.targets, axis=1)
        return Examples(images, targets, batch.values)

    def _losses(self, batch: Examples) -> Tensor:
        """The mean policy loss and the mean value loss, [2]."""
        legal = self.network.tensor(self.game.legal(batch.states))
        policy_targets = self.network.tensor(batch.targets).float()
        value_targets = self.network.tensor(batch.values).float()

        logits, values = self.network(batch.states)
        if values.isnan().any():
            raise not_finite(self.network)

        # The value loss is a cross-entropy, with values from -1 to 1 read as chances from 0 to 1.
        chances = 0.5 + _JUST_UNDER_HALF * values
        target_chances = (value_targets + 1) / 2
        value_loss = binary_cross_entropy(chances, target_chances, reduction="sum")
        policy_loss = self.policy_loss(logits, policy_targets, legal)
        return torch.stack([policy_loss, value_loss]) / len(batch.states)

    @abstractmethod
    def policy_loss(self, logits: Tensor, targets: Tensor, legal: Tensor) -> Tensor:
        """The loss of the logits, summed over the examples. Each argument is [batch, actions]."""

    def memory(self) -> dict[str, Tensor]:
        return {name: torch.from_numpy(array) for name, array in self.buffer._asdict().items()}

    def restore_memory(self, memory: dict[str, Tensor]) -> None:
        self.buffer = Examples(
            states=memory["states"].numpy(),
            targets=memory["targets"].numpy(),
            values=memory["values"].numpy(),
        )
