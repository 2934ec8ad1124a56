"""Plain torch modules over observations: a user's own, or the built-in MLP.

Each is wrapped so that it is called on states, and gives logits for the default actions, as our
own networks do. So algorithms and searches need not know which kind they have, nor which encoding
it reads.
"""

import copy
from collections.abc import Callable

import torch
from torch import Tensor, nn

from ..core.arrays import States
from ..core.checks import InputError, UserCodeError, brief, whole_number
from ..core.importing import find
from ..envs.game import Game
from .architectures import ActsBy
from .base import MAX_LAYERS, MAX_WIDTH, Network, PolicyValueNetwork, ValueNetwork

# "mlp", "file.py:Class", a class or function of (observation_size, actions), or a module to copy.
NetworkSpec = str | Callable[[int, int], nn.Module] | nn.Module

_FIRST_LOGIT_SCALE = 0.01  # small, so that the MLP's first policy is nearly uniform
_TRIAL_BATCH = 3  # how many observations a user's module is tried on


class MLP(nn.Module):
    """ReLU layers of one width, shared by a policy head and a value head."""

    def __init__(self, observation_size: int, actions: int, width: int, layers: int) -> None:
        super().__init__()
        self.width = whole_number("width", width, 1, MAX_WIDTH)
        self.layers = whole_number("layers", layers, 1, MAX_LAYERS)

        self.body = nn.Sequential()
        inputs = observation_size
        for _ in range(layers):
            linear = nn.Linear(inputs, width)
            nn.init.kaiming_normal_(linear.weight, nonlinearity="relu")
            self.body.append(linear)
            self.body.append(nn.ReLU(inplace=True))
            inputs = width

        self.policy = nn.Linear(width, actions)
        self.value = nn.Linear(width, 1)
        nn.init.normal_(self.policy.weight, std=_FIRST_LOGIT_SCALE / width**0.5)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [batch, actions] and values [batch], for observations [batch, size]."""
        hidden = self.body(observations)
        logits = self.policy(hidden)
        values = self.value(hidden).squeeze(1)
        return logits, values


class PlainNetwork(Network):
    """A plain module, wrapped so that it reads states. `wrap` makes one.

    Attributes:
        module: takes observations [batch, size], and gives logits and values.
        encoded: the game, in the encoding that the module reads.
        game: the same game in the default encoding, whose actions the logits are for.
    """

    def __init__(self, encoded: Game, module: nn.Module) -> None:
        nn.Module.__init__(self)  # not Network's, since a user's module has no width or layers
        self.game = encoded.standard
        self.encoded = encoded
        self.module = module

        if type(module) is MLP:
            self.architecture = {"name": "mlp", "width": module.width, "layers": module.layers}
        else:
            self.architecture = {"name": "user", "class": type(module).__name__}
        if "encoding" in encoded.rules:
            self.architecture["encoding"] = encoded.rules["encoding"]

    @property
    def name(self) -> str:
        """The name of the user's class, or "mlp"."""
        return str(self.architecture.get("class", "mlp"))

    def _call_module(self, states: States) -> tuple[Tensor, Tensor]:
        """The module's logits [games, its own actions] and values [games]."""
        # Dropout and batch norm act only in updates, which are when gradients are on.
        updating = torch.is_grad_enabled()
        if self.module.training != updating:
            self.module.train(updating)

        observations = self.tensor(self.encoded.observe(states))
        logits, values = self.module(observations)
        return logits, values.reshape(len(states))


class _PlainPolicy(PlainNetwork, PolicyValueNetwork):
    """Gives the module's logits, for the default actions, and its values as they are."""

    def forward(self, states: States) -> tuple[Tensor, Tensor]:
        logits, values = self._call_module(states)
        if "encoding" in self.architecture:
            # Illegal actions may land on one place, but it is an illegal one, and so gets masked.
            standard_actions = self.tensor(self.encoded.standard_actions(states))
            standard_logits = logits.new_zeros(len(states), self.game.actions)
            logits = standard_logits.scatter(1, standard_actions, logits)
        return logits, values


class _PlainZeroSum(_PlainPolicy):
    """Also squashes the values to run from -1 to 1, as a two-player game's results do."""

    def forward(self, states: States) -> tuple[Tensor, Tensor]:
        logits, values = super().forward(states)
        return logits, values.tanh()


class _PlainValue(PlainNetwork, ValueNetwork):
    """Gives the module's value alone, as the logit of the chance of winning."""

    def forward(self, states: States) -> Tensor:
        _, values = self._call_module(states)
        return values


def wrap(game: Game, acts_by: ActsBy, module: nn.Module) -> PlainNetwork:
    """Make a network of a plain module.

    Args:
        game: the game, in the encoding that the module reads.
        acts_by: how the network's agent will choose its moves.
        module: takes observations [batch, size], and gives logits and values.

    Returns:
        A `ValueNetwork` for a solitaire agent that acts by value, and else a `PolicyValueNetwork`.
    """
    if len(game.seats) == 2:
        return _PlainZeroSum(game, module)
    if acts_by == "policy":
        return _PlainPolicy(game, module)
    return _PlainValue(game, module)


def make_module(game: Game, spec: object, width: int = 128, layers: int = 2) -> nn.Module:
    """Make the module that a `NetworkSpec` names, and check that it suits a game.

    Args:
        game: the game, in the encoding that the module is to read.
        spec: a `NetworkSpec`.
        width: of the layers of "mlp". Other modules ignore it.
        layers: how many "mlp" has. Other modules ignore it.

    Returns:
        A new module, with weights from torch's global generator unless it is a copy.

    Raises:
        InputError: if the spec names no module, or the module's outputs have the wrong shapes.
        UserCodeError: if the user's code raises.
    """
    if spec == "mlp":
        return MLP(game.observation_size, game.actions, width, layers)

    source = find_class(spec, "network", "mlp") if isinstance(spec, str) else spec
    if not callable(source):
        raise InputError(
            f"network must be mlp, file.py:Class or a torch module's class, not {brief(spec)}"
        )
    name = getattr(source, "__name__", type(source).__name__)

    observations = torch.from_numpy(game.observe(game.initial(_TRIAL_BATCH, seed=0)))
    try:
        if isinstance(source, nn.Module):
            module = copy.deepcopy(source).cpu()
        else:
            module = source(game.observation_size, game.actions)
        with torch.no_grad():
            outputs = module.eval()(observations)
    except Exception as error:
        raise UserCodeError(
            f"the network {name} must be a torch module, made by {name}(observation_size, "
            f"actions), that reads observations [batch, {game.observation_size}]: "
            f"{type(error).__name__}: {error}"
        ) from error

    _check_outputs(name, outputs, game.actions)
    if not list(module.parameters()):
        raise InputError(f"the network {name} has no parameters to train")
    return module


def _check_outputs(name: str, outputs: object, actions: int) -> None:
    """Refuse anything but logits [batch, actions], and values [batch] or [batch, 1]."""
    parts = outputs if isinstance(outputs, tuple | list) else [outputs]
    shapes: list[list[int] | str] = []
    for part in parts:
        if isinstance(part, Tensor):
            shapes.append(list(part.shape))
        else:
            shapes.append(type(part).__name__)

    logits_shape = [_TRIAL_BATCH, actions]
    with_flat_values = [logits_shape, [_TRIAL_BATCH]]
    with_a_column_of_values = [logits_shape, [_TRIAL_BATCH, 1]]
    if shapes not in (with_flat_values, with_a_column_of_values):
        returned = ", ".join(str(shape) for shape in shapes)
        raise InputError(
            f"the network {name} must return logits [batch, {actions}] and values [batch], "
            f"but for a batch of {_TRIAL_BATCH} it returned {returned}"
        )


def find_class(spec: str, what: str, others: str) -> object:
    """Import what `file.py:Class` or `module:Class` names.

    Args:
        spec: the text that the user gave.
        what: the option that it was given for, such as "network".
        others: what else that option may be, for the message if `spec` has neither form.

    Returns:
        The object of that name, whatever it is.
    """
    place, _, name = spec.rpartition(":")
    if not place or not name:
        raise InputError(f"{what} must be {others} or file.py:Class, not {brief(spec)}")
    return find(place, name)
