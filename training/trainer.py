"""What the training loop asks of an algorithm."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from ..agents.base import Agent
from ..agents.learned import network_agent
from ..core.arrays import Array
from ..core.jobs import Workers
from ..envs.game import Game
from ..networks.architectures import BUILT_IN, ActsBy
from ..networks.base import Network
from .settings import Settings

DIVERGED = "training diverged: start again with a lower learning_rate"


class Trainer(ABC):
    """An algorithm. Subclass it and give the class to `train`, which adds the run folder, evaluation and resuming.

    The loop calls `begin_interval`, then `train_iteration` until a checkpoint is due, and so on. If an interval depends
    only on the network, the optimizer, `memory()` and the RNGs, a resumed run is the very run that was interrupted.

    Attributes:
        game: the `Game` to train on. A curriculum replaces it between iterations. Its encoding is always the default,
            since the network makes its own observations.
        settings: an instance of `settings_type`.
        network: a torch module on the run's device. Called on states [batch, state size], it gives logits [batch,
            actions] and values [batch]; in the solitaire, if `acts_by` is "value", only the logit of a win [batch].
        optimizer: set it in `__init__`, and its state is saved with each checkpoint.
        steps: the count that `train_iteration` adds to.
        rng: a NumPy generator, new for each interval. The global generators are seeded with it.
        acts_by: "policy" if the trained agent is to play the highest logit, or "value" if the best afterstate.
        plain_defaults: settings that replace the defaults when the network is "mlp" or a user's.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    acts_by: ClassVar[ActsBy] = "policy"
    plain_defaults: ClassVar[dict[str, Any]] = {}
    optimizer: torch.optim.Optimizer
    steps = 0
    workers = Workers()  # for any labelling

    def __init__(self, game: Game, settings: Any, network: Any) -> None:
        self.game, self.settings, self.network = game, settings, network

    @classmethod
    def defaults(cls, game: Any) -> Settings:
        """The settings for `game` that a user's are laid over."""
        return cls.settings_type()

    @classmethod
    def built_in_network(cls, game: Any, settings: Any) -> Network:
        """The network to train when the user names none. Its weights come from torch's global generator."""
        return BUILT_IN[game.name][cls.acts_by](game, settings.width, settings.layers)

    def begin_interval(self, rng: np.random.Generator) -> None:
        """Take a new RNG, and drop any games in progress."""
        self.rng = rng

    def initial(self, count: int) -> Array:
        """States [count, state size] for new games to start from."""
        return self.game.initial(count, seed=int(self.rng.integers(2**62)))

    @abstractmethod
    def train_iteration(self) -> dict[str, float]:
        """Gather some experience and learn from it. Adds to `steps`, and returns figures for the log."""

    def agent(self) -> Agent:
        """The agent that the network makes now, as its checkpoint will play."""
        return network_agent(self.network, self.acts_by)

    def memory(self) -> dict[str, Tensor]:
        """Whatever else an interval hands to the next, such as a replay buffer."""
        return {}

    def restore_memory(self, memory: dict[str, Tensor]) -> None:  # noqa: B027 (a trainer may have none)
        """Take back what `memory` gave, as tensors on the CPU."""

    def state(self) -> dict[str, Tensor]:
        """All that a checkpoint saves for resuming."""
        parts = {"network": self.network.state_dict(), "memory": self.memory()}
        if hasattr(self, "optimizer"):
            parts |= {
                f"optimizer{index}": slots
                for index, slots in self.optimizer.state_dict()["state"].items()
            }
        return {
            f"{part}/{name}": tensor
            for part, tensors in parts.items()
            for name, tensor in tensors.items()
        }

    def restore(self, state: dict[str, Tensor], steps: int) -> None:
        """Take back what `state` gave after this many steps."""
        parts: dict[str, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = tensor
        self.network.load_state_dict(parts.pop("network"))
        self.restore_memory(parts.pop("memory", {}))
        if slots := {
            int(part.removeprefix("optimizer")): tensors for part, tensors in parts.items()
        }:
            self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": slots})
        self.steps = steps
