"""Making an agent of a user's function, object, class, factory, torch module or SB3 model.

An entrant's own process imports this module, and must start quickly. So whatever needs Numba or
torch is imported only where it is used.
"""

import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..core.arrays import Actions, Mask, Masks, Observation, Observations
from ..core.checks import InputError, UserCodeError, brief
from ..core.importing import parameters_of

if TYPE_CHECKING:
    from ..envs.game import Description, Game
    from .base import Agent

# What an agent may have beside `act` and `act_batch`.
_OPTIONAL_MEMBERS = ("reseed", "start_game", "game")


class FunctionAgent:
    """Makes an agent of `function(observation, action_mask)`, which gives an action or a letter.

    Args:
        function: called for each move.
        owner: the object that the function is a method of, if that is not plain from the function.
            The agent has whichever of `reseed`, `start_game` and `game` its owner has.

    Attributes:
        read_move: turns a letter, and the observation that it answers, into an action. Until it is
            set, letters are passed on as text.
    """

    def __init__(self, function: Callable[..., Any], owner: object = None) -> None:
        self.function = function
        self.read_move: Callable[[str, Observation], int] | None = None

        if owner is None:
            owner = getattr(function, "__self__", None)
        for name in _OPTIONAL_MEMBERS:
            if hasattr(owner, name):
                setattr(self, name, getattr(owner, name))

    def act(self, observation: Observation, action_mask: Mask) -> Any:
        """The function's answer, which is not checked here."""
        move = self.function(observation, action_mask)
        if isinstance(move, str) and self.read_move:
            return self.read_move(move, observation)
        return move

    def act_batch(self, observations: Observations, action_masks: Masks) -> Actions:
        """The function's answer for each game in turn."""
        moves = []
        for observation, action_mask in zip(observations, action_masks, strict=True):
            moves.append(self.act(observation, action_mask))
        return np.array(moves)


class Unreadable(int):
    """The action -1, given by an agent that found no move in its model's `reply`."""

    reply: str

    def __new__(cls, reply: str) -> "Unreadable":
        action = super().__new__(cls, -1)
        action.reply = reply
        return action


class NeedsRules(ABC):
    """An agent for any game, which is told the rules that no observation shows."""

    @abstractmethod
    def for_rules(self, rules: Mapping[str, Any]) -> "Agent":
        """The agent that plays under these rule options."""


class SB3Parts(NamedTuple):
    """All that playing needs of a Stable-Baselines3 model."""

    policy: object
    normalizer: object  # the VecNormalize through which the policy sees, or None


def adapt(thing: Any, description: "Description", seed: int | None) -> "Agent":
    """Make an agent of whatever a user gave.

    Args:
        thing: a class or factory, an object with `act`, an SB3 model, a torch module, or a
            function of an observation and a mask. The kinds are tried in that order.
        description: of the game that it is to play.
        seed: passed to a factory that asks for it.

    Returns:
        An agent with `act` and `act_batch`.

    Raises:
        InputError: if it is none of those, or is for another game.
        UserCodeError: if its factory raises.
    """
    _refuse_a_modules_class(thing)
    if is_factory(thing, description):
        made = _call_factory(thing, description, seed)
        return adapt(made, description, seed)

    if isinstance(thing, NeedsRules):
        return thing.for_rules(description["rules"])

    if has_act(thing):
        _check_game(thing, description)
        if hasattr(thing, "act_batch"):
            return thing
        return FunctionAgent(thing.act, owner=thing)

    if _is_sb3(thing):
        from .sb3 import sb3_agent, warn_of_lost_normalizer

        game = _described_game(description)
        parts = _sb3_parts(thing)
        agent = sb3_agent(parts.policy, parts.normalizer, game)
        if _is_sb3_model(thing):
            warn_of_lost_normalizer(thing, game)
        return agent

    if _is_bare_module(thing):
        from .torch_module import module_agent

        return module_agent(thing, _described_game(description))

    if not callable(thing):
        raise InputError(f"{brief(thing)} is not an agent")
    if _takes_observation_and_mask(thing):
        return FunctionAgent(thing)

    offered = _offered_to_factories(description, seed)
    missing = [name for name in _required_parameters(thing) if name not in offered]
    raise InputError(
        f"{_name(thing)} must take (observation, action_mask), "
        f"or make an agent from any of {', '.join(offered)} "
        f"and its options, as in file.py:name:{missing[0]}=VALUE"
    )


def is_factory(thing: object, description: "Description") -> bool:
    """Whether it is a class or function that needs only the arguments that we can offer."""
    if not callable(thing) or has_act(thing) or _is_sb3(thing) or _is_bare_module(thing):
        return False
    offered = _offered_to_factories(description, seed=None)
    return all(name in offered for name in _required_parameters(thing))


def needs_rules(agent: object) -> bool:
    """Whether an agent that `adapt` gave was made by a `NeedsRules`."""
    if isinstance(agent, FunctionAgent):
        agent = getattr(agent.function, "__self__", None)
    return isinstance(agent, NeedsRules)


def takes_seed(factory: Callable[..., object]) -> bool:
    """Whether a factory asks for the seed."""
    return "seed" in _parameters(factory)


def portable(spec: object) -> object:
    """The spec as workers need it: an SB3 model goes without its envs, buffers and open logs."""
    if _is_sb3(spec):
        return _sb3_parts(spec)
    return spec


def has_act(thing: object) -> bool:
    """Whether it is an object, and not a class, with a method `act`."""
    act = getattr(thing, "act", None)
    if _is_module(thing):  # whose `act` is often its activation function
        return inspect.ismethod(act)
    return not isinstance(thing, type) and callable(act)


def is_instance(thing: object, module: str, class_name: str) -> bool:
    """As `isinstance`, but imports nothing: a class has no objects until it is imported."""
    kind = _imported_class(module, class_name)
    return kind is not None and isinstance(thing, kind)


def _offered_to_factories(description: "Description", seed: int | None) -> dict[str, object]:
    return {"game": description["game"], "seed": seed, **description["rules"]}


def _call_factory(
    factory: Callable[..., object], description: "Description", seed: int | None
) -> object:
    """Call a factory with those of the game's name, the seed and the rule options that it names."""
    parameters = _parameters(factory)
    offered = _offered_to_factories(description, seed)
    arguments = {name: value for name, value in offered.items() if name in parameters}

    try:
        made = factory(**arguments)
    except (Exception, SystemExit) as error:
        raise UserCodeError(
            f"making the agent {_name(factory)} failed: {type(error).__name__}: {error}"
        ) from error

    if made is None:
        raise InputError(f"{_name(factory)} returned None, not an agent")
    return made


def _check_game(agent: object, description: "Description") -> None:
    """Refuse an agent whose `game` is another `Game`. A `game` of any other kind is its own."""
    own_game: Any = getattr(agent, "game", None)
    if hasattr(own_game, "standard") and own_game.standard.describe() != description:
        raise InputError(f"this agent plays {own_game}, not {_described_game(description)}")


def _described_game(description: "Description") -> "Game":
    from ..envs.registry import described_game

    return described_game(description)


def _is_sb3(thing: object) -> bool:
    """Whether it is an SB3 model, its policy or its `SB3Parts`."""
    if has_act(thing):
        return False
    is_policy = is_instance(thing, "stable_baselines3.common.policies", "BasePolicy")
    return is_policy or _is_sb3_model(thing) or isinstance(thing, SB3Parts)


def _is_sb3_model(thing: object) -> bool:
    return is_instance(thing, "stable_baselines3.common.base_class", "BaseAlgorithm")


def _sb3_parts(thing: Any) -> SB3Parts:
    """The parts of anything for which `_is_sb3` holds."""
    if isinstance(thing, SB3Parts):
        return thing
    if _is_sb3_model(thing):
        return SB3Parts(policy=thing.policy, normalizer=thing.get_vec_normalize_env())
    return SB3Parts(policy=thing, normalizer=None)


def _is_module(thing: object) -> bool:
    return is_instance(thing, "torch.nn", "Module")


def _is_bare_module(thing: Any) -> bool:
    """Whether it is a torch module with no way of its own to choose a move."""
    if not _is_module(thing):
        return False
    return not has_act(thing) and not _has_own_call(type(thing))


def _has_own_call(module_class: type) -> bool:
    """Whether a module's class has replaced torch's `__call__` with one of its own."""
    return not getattr(module_class.__call__, "__module__", "").startswith("torch.")


def _refuse_a_modules_class(thing: object) -> None:
    """A bare module that we made from its class would be scored with its first, random weights."""
    kind = thing.func if isinstance(thing, partial) else thing
    module_class = _imported_class("torch.nn", "Module")
    if not (module_class and isinstance(kind, type) and issubclass(kind, module_class)):
        return
    if hasattr(kind, "act") or _has_own_call(kind):
        return
    raise InputError(
        f"{kind.__name__} is a torch module's class, which holds no trained weights: name a module "
        "or a function that loads one, or give a run folder with --network for the class"
    )


def _imported_class(module: str, name: str) -> type | None:
    return getattr(sys.modules.get(module), name, None)


def _takes_observation_and_mask(function: Callable[..., object]) -> bool:
    """Whether it is a function that takes two arguments, of which the mask may be optional."""
    if isinstance(function, type):
        return False
    return len(_parameters(function)) >= 2 and len(_required_parameters(function)) in (1, 2)


def _parameters(function: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    try:
        return parameters_of(function)
    except ValueError as error:  # many compiled functions have no signature
        raise InputError(f"{_name(function)} is not an agent: {error}") from None


def _required_parameters(function: Callable[..., object]) -> list[str]:
    required = []
    for name, parameter in _parameters(function).items():
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if parameter.default is parameter.empty and not is_variadic:
            required.append(name)
    return required


def _name(thing: object) -> str:
    """What to call it in a message."""
    return getattr(thing, "__name__", None) or brief(thing)
