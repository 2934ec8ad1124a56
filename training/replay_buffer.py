"""What the pencil game's self-play and distillation share: a buffer of examples, and learning from it."""

import math
from abc import abstractmethod
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor

from ..core.arrays import Array
from ..core.checks import InputError
from ..envs.pencil.game import Pencil
from ..evaluation.pencil.holdout import kept_from_training
from ..networks.base import MAX_LAYERS, MAX_WIDTH, PolicyValueNetwork
from ..networks.pencil.network import ChanceGraph, CircleGraph
from .settings import Settings, setting
from .soap import OPTIMIZERS, OptimizerName
from .trainer import DIVERGED, Trainer

Examples = tuple[
    Array, Array, Array
]  # states [n, state size], policy targets [n, actions] and values [n]

_LOSSES = "policy_loss", "value_loss"
_NETWORKS = {"chances": ChanceGraph, "bounds": CircleGraph}


class ReplaySettings(Settings):
    before: ClassVar[dict[str, Any]] = {"optimizer": "adam", "features": "bounds"}

    optimizer: OptimizerName = "soap"
    features: Literal["chances", "bounds"] = "chances"  # what the built-in network reads
    width: int = setting(48, 1, MAX_WIDTH)
    layers: int = setting(3, 1, MAX_LAYERS)
    buffer_size: int = setting(100_000, 1, 10**8)  # the newest examples are kept
    replay_ratio: float = setting(4.0, 0, 1000)  # examples learned from, for each new one
    batch_size: int = setting(384, 1, 2**20)
    learning_rate: float = setting(3e-3, 0, 1)  # falls linearly to zero
    weight_decay: float = setting(0.02, 0, 10)


class ReplayTrainer(Trainer):
    """Learns a policy and a value from uniform samples of its newest examples."""

    acts_by = "value"
    plain_defaults: ClassVar[dict[str, Any]] = {"width": 256, "layers": 3, "learning_rate": 2e-3}
    game: Pencil
    network: PolicyValueNetwork
    settings: ReplaySettings

    def __init__(self, game: Pencil, settings: ReplaySettings, network: PolicyValueNetwork) -> None:
        super().__init__(game, settings, network)
        self.optimizer = OPTIMIZERS[settings.optimizer](
            network.parameters(), weight_decay=settings.weight_decay
        )
        self.buffer = {
            "states": game.initial(0),
            "targets": np.empty((0, game.actions), np.float16),
            "values": np.empty(0, np.float16),
        }

    @classmethod
    def built_in_network(cls, game: Pencil, settings: ReplaySettings) -> CircleGraph:
        return _NETWORKS[settings.features](game, settings.width, settings.layers)

    @abstractmethod
    def policy_loss(self, logits: Tensor, targets: Tensor, legal: Tensor) -> Tensor:
        """Summed over the examples."""

    def remember(self, examples: list[Examples]) -> None:
        """Add `examples` to the buffer, less those kept for testing."""
        states, targets, values = map(np.concatenate, zip(*examples, strict=True))
        kept = ~kept_from_training(states, self.game.rows)
        for (name, old), new in zip(self.buffer.items(), (states, targets, values), strict=True):
            self.buffer[name] = np.concatenate([old, new[kept].astype(old.dtype)])[
                -self.settings.buffer_size :
            ]

    def learn(self, new_examples: int) -> dict[str, float]:
        if not len(self.buffer["states"]):  # a tiny first iteration may be held out whole
            return dict.fromkeys(_LOSSES, math.nan)
        settings, losses = self.settings, []
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * max(
            1 - self.steps / settings.steps, 0.01
        )
        for _ in range(max(round(new_examples * settings.replay_ratio / settings.batch_size), 1)):
            batch = self.rng.integers(len(self.buffer["states"]), size=settings.batch_size)
            loss = self._losses(batch) / len(batch)
            self.optimizer.zero_grad()
            loss.sum().backward()
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            self.optimizer.step()
            losses.append(loss.tolist())
        return dict(zip(_LOSSES, np.mean(losses, axis=0), strict=True))

    def _losses(self, batch: Array) -> Tensor:
        states, targets, values = (array[batch] for array in self.buffer.values())
        logits, predicted = self.network(states)
        if predicted.isnan().any():
            raise InputError(DIVERGED)
        legal = self.network.tensor(self.game.legal(states))
        value_targets = (self.network.tensor(values).float() + 1) / 2
        value_loss = torch.nn.functional.binary_cross_entropy(
            0.5 + 0.4999 * predicted, value_targets, reduction="sum"
        )
        return torch.stack(
            [self.policy_loss(logits, self.network.tensor(targets).float(), legal), value_loss]
        )

    def memory(self) -> dict[str, Tensor]:
        return {name: torch.from_numpy(array) for name, array in self.buffer.items()}

    def restore_memory(self, memory: dict[str, Tensor]) -> None:
        self.buffer = {name: memory[name].numpy() for name in self.buffer}
