"""What the training loop asks of an algorithm."""

from abc import ABC, abstractmethod
from collections import defaultdict
from typing import Any, ClassVar

import numpy as np
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from ..agents.base import Agent
from ..agents.learned import network_agent
from ..core.arrays import States
from ..core.checks import InputError
from ..core.workers import Workers
from ..envs.game import Game
from ..networks.architectures import BUILT_IN, ActsBy
from ..networks.base import Network
from ..networks.module_state import load_state, saved_state
from ..networks.packing import pack, unpack
from .optimizer_state import optimizer_state, restore_attributes, scheduler_state
from .settings import PRESETS, Settings

_HUGE_WEIGHT = 1e6  # only divergence makes one so large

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
        optimizer: set it in `__init__`, and its state is saved with each checkpoint. So is that of
            any other attribute that is an optimizer or a learning-rate scheduler.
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
    optimizer: Optimizer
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
        # Not validated yet, since a setting with no default has yet to be given.
        return cls.settings_type.model_construct()

    @classmethod
    def graph_defaults(cls, game: Game) -> dict[str, Any]:
        """The settings that replace the defaults when the network is "graph"."""
        return {**cls.plain_defaults, **PRESETS["graph"]}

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

    def memory(self) -> dict[str, Any]:
        """Whatever else an interval hands to the next, such as a replay buffer.

        Returns:
            Tensors, NumPy arrays, numbers and texts, or lists and dicts of them, by name.
        """
        return {}

    def restore_memory(self, memory: dict[str, Any]) -> None:  # noqa: B027 (it is optional)
        """Take back what `memory` gave, with its tensors on the CPU."""

    def state(self) -> dict[str, Tensor]:
        """All that a checkpoint saves for resuming.

        Returns:
            Tensors named "network/NAME" and "memory/NAME"; "optimizerN/NAME" for the optimizer's
            state of parameter N; and "attributes/NAME" for the rest of it, and for any other
            optimizers and schedulers.
        """
        parts: dict[str, dict[str, Any]] = {
            "network": saved_state(self.network),
            "memory": self.memory(),
            "attributes": {},
        }
        for name, value in vars(self).items():
            if isinstance(value, Optimizer):
                parts["attributes"][name] = optimizer_state(value)
            elif isinstance(value, LRScheduler):
                parts["attributes"][name] = scheduler_state(value)

        if getattr(self, "optimizer", None) is not None:
            stored = optimizer_state(self.optimizer)
            for index, values in stored.pop("state").items():
                parts[f"optimizer{index}"] = values
            parts["attributes"]["optimizer"] = stored

        state = {}
        for part, values in parts.items():
            for name, value in values.items():
                state[f"{part}/{name}"] = value
        return pack(state)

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

        load_state(self.network, parts.pop("network"))
        self.restore_memory(unpack(parts.pop("memory", {})))

        attributes = dict(vars(self))
        stored = unpack(parts.pop("attributes", {}))  # releases up to 0.2.0 stored none
        if parts or "optimizer" in stored:  # all the parts that are left are the optimizer's
            moments = {}
            for part, tensors in parts.items():
                moments[int(part.removeprefix("optimizer"))] = unpack(tensors)
            stored.setdefault("optimizer", {"param_groups": []})
            stored["optimizer"]["state"] = moments
            attributes["optimizer"] = self.optimizer  # which may be a property

        restore_attributes(attributes, stored, goes_on=steps < self.settings.steps)
        self.steps = steps


def not_finite(network: Network) -> InputError:
    """The error for a network whose outputs or weights have stopped being numbers."""
    if network.architecture["name"] != "user":
        return InputError("training diverged: start again with a lower learning_rate")

    name = network.architecture["class"]
    suspects = "look in its forward for a division by zero, or the log or root of zero or less"
    if all(bool((weights.abs() < _HUGE_WEIGHT).all()) for weights in network.parameters()):
        return InputError(f"the network {name} gave NaN, though its weights are sound: {suspects}")
    return InputError(
        f"training diverged: start again with a lower learning_rate. If {name} still does, "
        f"{suspects}"
    )


def draw_seed(rng: np.random.Generator) -> int:
    """A seed for an env, an agent or a batch of games."""
    return int(rng.integers(2**62))


def annealed_learning_rate(trainer: Trainer, least_share: float = 0.0) -> float:
    """The `learning_rate` setting, falling linearly over the run to `least_share` of itself."""
    share_left = 1 - trainer.steps / trainer.settings.steps
    return trainer.settings.learning_rate * max(share_left, least_share)
