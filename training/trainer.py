"""What the training loop asks of an algorithm."""

from abc import ABC, abstractmethod
from collections import defaultdict
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from ..agents.base import Agent
from ..agents.learned import network_agent
from ..core.arrays import States
from ..core.workers import Workers
from ..envs.game import Game
from ..networks.architectures import BUILT_IN, ActsBy
from ..networks.base import Network
from .settings import Settings

DIVERGED = "training diverged: start again with a lower learning_rate"

Metrics = dict[str, float]  # what an iteration reports for the log, by name


class Trainer(ABC):
    """A training algorithm.

    Subclass it and give the class to `train`, which adds the run folder, evaluation and resuming.
    The loop calls `begin_interval`, then `train_iteration` until a checkpoint is due, and so on.
    If an interval depends only on the network, the optimizer, `memory()` and the random
    generators, a resumed run is the very run that was interrupted.

    Attributes:
        game: the `Game` to train on. A curriculum replaces it between iterations. Its encoding is
            always the default, since the network makes its own observations.
        settings: an instance of `settings_type`.
        network: a torch module on the run's device. Called on states [batch, state size], it gives
            logits [batch, actions] and values [batch]. In the solitaire, if `acts_by` is "value",
            it gives only the logit of a win [batch].
        optimizer: set it in `__init__`, and its state is saved with each checkpoint.
        steps: the count that `train_iteration` adds to.
        rng: a NumPy generator, new for each interval. The global generators are seeded with it.
        workers: the processes that may share any labelling by the solver.
        settings_type: the algorithm's subclass of `Settings`.
        acts_by: "policy" if the trained agent is to play the highest logit, or "value" if the
            best afterstate.
        plain_defaults: settings that replace the defaults when the network is "mlp" or a user's.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    acts_by: ClassVar[ActsBy] = "policy"
    plain_defaults: ClassVar[dict[str, Any]] = {}
    optimizer: torch.optim.Optimizer
    steps = 0
    workers = Workers()

    # `settings` and `network` are Any so that a subclass may use those of its own kind.
    def __init__(self, game: Game, settings: Any, network: Any) -> None:
        self.game = game
        self.settings = settings
        self.network = network

    @classmethod
    def defaults(cls, game: Game) -> Settings:
        """The default settings for `game`, which a user's are laid over."""
        return cls.settings_type()

    @classmethod
    def built_in_network(cls, game: Game, settings: Settings) -> Network:
        """Make the network to train when the user names none, from torch's global generator."""
        return BUILT_IN[game.name][cls.acts_by](game, settings.width, settings.layers)

    # Training

    def begin_interval(self, rng: np.random.Generator) -> None:
        """Take a new generator, and drop any games in progress.

        This is called at the start of a run, and after each checkpoint.
        """
        self.rng = rng

    def initial(self, count: int) -> States:
        """Draw states [count, state size] for new games to start from."""
        return self.game.initial(count, seed=draw_seed(self.rng))

    @abstractmethod
    def train_iteration(self) -> Metrics:
        """Gather some experience, learn from it, and add to `steps`.

        Returns:
            Numbers for the log, by name. Each is averaged over the interval.
        """

    def agent(self) -> Agent:
        """The agent that the network makes now, as its checkpoint will play."""
        return network_agent(self.network, self.acts_by)

    # Resuming

    def memory(self) -> dict[str, Tensor]:
        """Whatever else an interval hands to the next, such as a replay buffer."""
        return {}

    def restore_memory(self, memory: dict[str, Tensor]) -> None:  # noqa: B027 (it is optional)
        """Take back what `memory` gave, as tensors on the CPU."""

    def state(self) -> dict[str, Tensor]:
        """All that a checkpoint saves for resuming.

        Returns:
            Tensors named "network/NAME", "memory/NAME" and, for the optimizer's state of
            parameter N, "optimizerN/NAME".
        """
        parts = {"network": self.network.state_dict(), "memory": self.memory()}
        if hasattr(self, "optimizer"):
            for index, tensors in self.optimizer.state_dict()["state"].items():
                parts[f"optimizer{index}"] = tensors

        state = {}
        for part, tensors in parts.items():
            for name, tensor in tensors.items():
                state[f"{part}/{name}"] = tensor
        return state

    def restore(self, state: dict[str, Tensor], steps: int) -> None:
        """Go back to a checkpoint.

        Args:
            state: what `state` gave then.
            steps: the steps taken by then.
        """
        parts: dict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in state.items():
            part, _, name = key.partition("/")
            parts[part][name] = tensor

        self.network.load_state_dict(parts.pop("network"))
        self.restore_memory(parts.pop("memory", {}))
        if parts:  # all that is left is the optimizer's
            optimizer_state = self.optimizer.state_dict()
            optimizer_state["state"] = {
                int(part.removeprefix("optimizer")): tensors for part, tensors in parts.items()
            }
            self.optimizer.load_state_dict(optimizer_state)
        self.steps = steps


def draw_seed(rng: np.random.Generator) -> int:
    """A seed for an env, an agent or a batch of games."""
    return int(rng.integers(2**62))


def annealed_learning_rate(trainer: Trainer, least_share: float = 0.0) -> float:
    """The `learning_rate` setting, falling linearly over the run to `least_share` of itself."""
    share_left = 1 - trainer.steps / trainer.settings.steps
    return trainer.settings.learning_rate * max(share_left, least_share)
