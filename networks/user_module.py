"""Plain torch modules over observations: a user's own, or one of plain_modules.py.

Each is wrapped so that it is called on states, and gives logits for the default actions, as our
own networks do. So algorithms and searches need not know which kind they have, nor which encoding
it reads.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from ..core.arrays import Observations, States
from ..core.checks import InputError, UserCodeError, whole_number
from ..envs.game import Game
from .architectures import ActsBy
from .base import MAX_LAYERS, MAX_WIDTH, Network, PolicyValueNetwork, ValueNetwork
from .module_state import class_name, float_attributes
from .plain_modules import PLAIN_MODULES, is_plain_name, plain_class, plain_name
from .recipe import Kwargs, Recipe, as_call, read_recipe

_FIRST_LOGIT_SCALE = 0.01  # small, so that the MLP's first policy is nearly uniform
_TRIAL_BATCH = 3  # how many observations a user's module is tried on


class MLP(nn.Module):
    """ReLU layers of one width, shared by a policy head and a value head."""

    def __init__(self, observation_size: int, actions: int, width: int, layers: int) -> None:
        super().__init__()
        self.width = width
        self.layers = layers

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
        kwargs: the keywords that a user's module was made with, for its checkpoints.
        is_critic: whether it acts by values that were trained as a policy's critic.
    """

    is_critic = False

    def __init__(self, encoded: Game, module: nn.Module, kwargs: Kwargs) -> None:
        nn.Module.__init__(self)  # not Network's, since a user's module has no width or layers
        self.game = encoded.standard
        self.encoded = encoded
        self.module = module
        self.kwargs = kwargs
        self.first_floats = float_attributes(self)  # for `saved_state`
        self._input_dtype = _input_dtype(module)

        name = plain_name(module, encoded.name)
        if name is not None:
            self.architecture = {"name": name, "width": module.width, "layers": module.layers}
        else:
            self.architecture = {"name": "user", "class": class_name(module)}
            if kwargs:
                self.architecture["network_kwargs"] = kwargs
        if "encoding" in encoded.rules:
            self.architecture["encoding"] = encoded.rules["encoding"]

    @property
    def name(self) -> str:
        """The name of the user's class, or of our own plain module."""
        return str(self.architecture.get("class", self.architecture["name"]))

    @property
    def has_policy(self) -> bool:
        """Whether the module's logits are used, and not its values alone."""
        return isinstance(self, PolicyValueNetwork)

    def call_module(self, observations: Observations) -> tuple[Tensor, Tensor]:
        """Run the module on observations [games, size].

        Returns:
            Its logits [games, its own actions] and its values [games], both as float32.
        """
        # Dropout and batch norm act only in updates, which are when gradients are on.
        updating = torch.is_grad_enabled()
        if self.module.training != updating:
            self.module.train(updating)

        games = len(observations)
        # A tensor that a module kept from inference mode could not be used in a later update.
        with torch.inference_mode(False), torch.set_grad_enabled(updating):
            # A copy, as the module may change its input in place.
            inputs = torch.tensor(observations, dtype=self._input_dtype, device=self.device)
            if updating and games == 1:
                with _running_statistics(self.module):
                    logits, values = self.module(inputs)
            else:
                logits, values = self.module(inputs)
        # A module that ends in `squeeze()` drops the batch's axis when there is one game.
        return logits.float().reshape(games, self.encoded.actions), values.float().reshape(games)


def _input_dtype(module: nn.Module) -> torch.dtype:
    """The dtype of all the module's weights. If they differ, it must cast its inputs itself."""
    dtypes = {weights.dtype for weights in module.parameters() if weights.is_floating_point()}
    return dtypes.pop() if len(dtypes) == 1 else torch.float32


@contextmanager
def _running_statistics(module: nn.Module) -> Iterator[None]:
    """Let batch norm use its running statistics, for a batch of one, which has none of its own."""
    norms = [layer for layer in module.modules() if isinstance(layer, nn.BatchNorm1d)]
    training = [norm for norm in norms if norm.training]
    for norm in training:
        norm.eval()
    try:
        yield
    finally:
        for norm in training:
            norm.train()


class _PlainPolicy(PlainNetwork, PolicyValueNetwork):
    """Gives the module's logits, for the default actions, and its values as they are."""

    def forward(self, states: States) -> tuple[Tensor, Tensor]:
        logits, values = self.call_module(self.encoded.observe(states))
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
        _, values = self.call_module(self.encoded.observe(states))
        return values


def wrap(
    game: Game, acts_by: ActsBy, module: nn.Module, kwargs: Kwargs | None = None
) -> PlainNetwork:
    """Make a network of a plain module.

    Args:
        game: the game, in the encoding that the module reads.
        acts_by: how the network's agent will choose its moves.
        module: takes observations [batch, size], and gives logits and values.
        kwargs: the keywords that it was made with, if it is to be saved.

    Returns:
        A `ValueNetwork` for a solitaire agent that acts by value, and else a `PolicyValueNetwork`.
    """
    kwargs = kwargs or {}
    if len(game.seats) == 2:
        return _PlainZeroSum(game, module, kwargs)
    if acts_by == "policy":
        return _PlainPolicy(game, module, kwargs)
    return _PlainValue(game, module, kwargs)


def make_module(game: Game, spec: object, width: int = 128, layers: int = 2) -> nn.Module:
    """Make the module that a `NetworkSpec` names, and check that it suits a game.

    Args:
        game: the game, in the encoding that the module is to read.
        spec: a `NetworkSpec`, or its `Recipe`.
        width: of the layers of our own plain modules. A user's ignores it.
        layers: how many ours have. A user's ignores it.

    Returns:
        A new module, with weights from torch's global generator unless it is a copy.

    Raises:
        InputError: if the spec names no module, or the module's outputs have the wrong shapes.
        UserCodeError: if the user's code raises.
    """
    if is_plain_name(spec):
        check_encoding(spec, game)
        width = whole_number("width", width, 1, MAX_WIDTH)
        layers = whole_number("layers", layers, 1, MAX_LAYERS)
        return plain_class(spec, game.name)(game.observation_size, game.actions, width, layers)

    recipe = spec if isinstance(spec, Recipe) else read_recipe(spec)
    name = recipe.name
    observations = torch.from_numpy(game.observe(game.initial(_TRIAL_BATCH, seed=0)))
    try:
        module = recipe.make(game.observation_size, game.actions)
        with torch.no_grad():
            outputs = module.eval()(observations.to(_input_dtype(module)))
    except Exception as error:
        raise UserCodeError(
            f"the network {as_call(name, recipe.kwargs)} must be a torch module, made by "
            f"{name}(observation_size, actions), that reads observations "
            f"[batch, {game.observation_size}]: "
            f"{type(error).__name__}: {error}"
        ) from error

    _check_outputs(name, outputs, game.actions)
    if not list(module.parameters()):
        raise InputError(f"the network {name} has no parameters to train")
    return module


def check_encoding(name: str, game: Game) -> None:
    """Refuse a game whose encoding our plain module of that name cannot read."""
    if "encoding" in game.rules and not PLAIN_MODULES[name].reads_any_encoding:
        raise InputError(
            f"the network {name} cannot read the {game.rules['encoding']} encoding: it finds the "
            "game's structure in the default one, so leave encoding out"
        )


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
