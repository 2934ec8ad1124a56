"""Plain torch modules over observations: a user's own, or the built-in MLP.

Each is wrapped so that it is called on states, and gives logits for the default actions, as our own networks do. So
algorithms and searches need not know which kind they have, nor which encoding it reads.
"""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..core.arrays import Array
from ..core.checks import InputError, brief, whole_number
from ..core.importing import find
from ..envs.game import Game
from .architectures import ActsBy
from .base import MAX_LAYERS, MAX_WIDTH, SLICE, Network, PolicyValueNetwork, inference

# "mlp", "file.py:Class", a class or function of (observation_size, actions), or a module to copy
NetworkSpec = str | Callable[[int, int], nn.Module] | nn.Module


class MLP(nn.Module):
    """ReLU layers of one width, shared by a policy head and a value head."""

    def __init__(self, observation_size: int, actions: int, width: int, layers: int) -> None:
        super().__init__()
        self.width = whole_number("width", width, 1, MAX_WIDTH)
        self.layers = whole_number("layers", layers, 1, MAX_LAYERS)
        self.body = nn.Sequential()
        for inputs in [observation_size] + [width] * (layers - 1):
            linear = nn.Linear(inputs, width)
            nn.init.kaiming_normal_(linear.weight, nonlinearity="relu")
            self.body.extend([linear, nn.ReLU(inplace=True)])
        self.policy, self.value = nn.Linear(width, actions), nn.Linear(width, 1)
        nn.init.normal_(
            self.policy.weight, std=0.01 / width**0.5
        )  # so that the first policy is nearly uniform

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations)
        return self.policy(hidden), self.value(hidden).squeeze(1)


class PlainNetwork(Network):
    """`module` reads the observations of `encoded`, which is `game` in the module's encoding."""

    def __init__(self, encoded: Game, module: nn.Module) -> None:
        nn.Module.__init__(self)  # a user's module has no width or layers to record
        self.game, self.encoded, self.module = encoded.standard, encoded, module
        if type(module) is MLP:
            self.architecture = {"name": "mlp", "width": module.width, "layers": module.layers}
        else:
            self.architecture = {"name": "user", "class": type(module).__name__}
        self.architecture |= {
            name: value for name, value in encoded.rules.items() if name == "encoding"
        }

    @property
    def name(self) -> str:
        return self.architecture.get("class", "mlp")

    def _read(self, states: Array) -> tuple[Tensor, Tensor]:
        if (
            self.module.training != torch.is_grad_enabled()
        ):  # dropout and batch norm act only in updates
            self.module.train(torch.is_grad_enabled())
        logits, values = self.module(self.tensor(self.encoded.observe(states)))
        return logits, values.reshape(len(states))


class _Policy(PlainNetwork, PolicyValueNetwork):
    def forward(self, states: Array) -> tuple[Tensor, Tensor]:
        logits, values = self._read(states)
        if "encoding" in self.architecture:
            actions = self.tensor(self.encoded.standard_actions(states))
            logits = logits.new_zeros(len(states), self.game.actions).scatter(1, actions, logits)
        return logits, values


class _ZeroSum(_Policy):
    """Values run from -1 to 1, as a two-player game's results do."""

    def forward(self, states: Array) -> tuple[Tensor, Tensor]:
        logits, values = super().forward(states)
        return logits, values.tanh()


class _WinProbability(PlainNetwork):
    """The value alone, as the logit of the chance of winning."""

    def forward(self, states: Array) -> Tensor:
        return self._read(states)[1]

    @inference()
    def predict(self, states: Array) -> Array:
        logits = [self(states[start : start + SLICE]) for start in range(0, len(states), SLICE)]
        return torch.cat(logits).cpu().double().sigmoid().numpy() if logits else np.empty(0)


_WRAPPERS: dict[str, dict[ActsBy, type[PlainNetwork]]] = {
    "pencil": {"policy": _ZeroSum, "value": _ZeroSum},
    "solitaire": {"policy": _Policy, "value": _WinProbability},
}


def wrap(game: Game, acts_by: ActsBy, module: nn.Module) -> PlainNetwork:
    """`module`, which reads the observations of `game`, as the network of an agent that acts by policy or by value."""
    return _WRAPPERS[game.name][acts_by](game, module)


def make_module(game: Game, spec: Any, width: int = 128, layers: int = 2) -> nn.Module:
    """The module that a `NetworkSpec` names, checked against `game`. Only "mlp" takes `width` and `layers`."""
    if spec == "mlp":
        return MLP(game.observation_size, game.actions, width, layers)
    make = find_class(spec, "network", "mlp") if isinstance(spec, str) else spec
    if not callable(make):
        raise InputError(
            f"network must be mlp, file.py:Class or a torch module's class, not {brief(spec)}"
        )
    name = getattr(make, "__name__", type(make).__name__)
    try:
        module = (
            copy.deepcopy(make).cpu()
            if isinstance(make, nn.Module)
            else make(game.observation_size, game.actions)
        )
        with torch.no_grad():
            outputs = module.eval()(torch.from_numpy(game.observe(game.initial(3, seed=0))))
    except Exception as error:
        raise InputError(
            f"the network {name} must be a torch module, made by {name}(observation_size, actions), that reads "
            f"observations [batch, {game.observation_size}]: {type(error).__name__}: {error}"
        ) from error
    parts = outputs if isinstance(outputs, tuple | list) else [outputs]
    shapes = [
        list(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts
    ]
    if shapes not in ([[3, game.actions], [3]], [[3, game.actions], [3, 1]]):
        raise InputError(
            f"the network {name} must return logits [batch, {game.actions}] and values [batch], "
            f"but for a batch of 3 it returned {', '.join(map(str, shapes))}"
        )
    if next(module.parameters(), None) is None:
        raise InputError(f"the network {name} has no parameters to train")
    return module


def find_class(spec: str, what: str, others: str) -> Any:
    """Import `file.py:Class` or `module:Class`. The error for other text says that `what` may also be `others`."""
    place, _, name = spec.rpartition(":")
    if not place or not name:
        raise InputError(f"{what} must be {others} or file.py:Class, not {brief(spec)}")
    return find(place, name)
