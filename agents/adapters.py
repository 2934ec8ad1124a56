"""Making an agent of a user's function, object, class, factory or Stable-Baselines3 model."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.checks import InputError, brief

_OPTIONAL = ("reseed", "start_game", "game")


class FunctionAgent:
    """Makes an agent of `function(observation, action_mask)`, which may be the `act` of `owner`."""

    read_move: Callable[[str], Any] = str  # how a letter becomes an action

    def __init__(self, function: Callable[..., Any], owner: Any = None) -> None:
        self.function = function
        owner = getattr(function, "__self__", None) if owner is None else owner
        vars(self).update(
            {name: getattr(owner, name) for name in _OPTIONAL if hasattr(owner, name)}
        )

    def act(self, observation: NDArray[Any], action_mask: NDArray[Any]) -> Any:
        move = self.function(observation, action_mask)
        return self.read_move(move) if isinstance(move, str) else move

    def act_batch(self, observations: NDArray[Any], action_masks: NDArray[Any]) -> NDArray[Any]:
        return np.array([self.act(*view) for view in zip(observations, action_masks, strict=True)])


class SB3Parts(NamedTuple):
    policy: Any
    normalizer: Any  # the VecNormalize through which the policy sees, if any


def portable(spec: Any) -> Any:
    """The spec as workers need it: an SB3 model goes without its envs, buffers and open logs."""
    if not _is_sb3(spec) or isinstance(spec, SB3Parts):
        return spec
    return SB3Parts(
        getattr(spec, "policy", spec), getattr(spec, "get_vec_normalize_env", lambda: None)()
    )


def _is_sb3(thing: Any) -> bool:
    return hasattr(getattr(thing, "policy", thing), "obs_to_tensor") and not hasattr(thing, "act")


def adapt(thing: Any, description: Mapping[str, Any], seed: int | None) -> Any:
    """Make an agent of `thing`, for the game with this description. A factory is passed the arguments that it names."""
    name = getattr(thing, "__name__", None) or brief(thing)
    if is_factory(thing, description):
        offered = {"game": description["game"], "seed": seed, **description["rules"]}
        try:
            made = thing(
                **{
                    key: offered[key]
                    for key in offered
                    if key in inspect.signature(thing).parameters
                }
            )
        except (Exception, SystemExit) as error:
            raise InputError(
                f"making the agent {name} failed: {type(error).__name__}: {error}"
            ) from error
        if made is None:
            raise InputError(f"{name} returned None, not an agent")
        return adapt(made, description, seed)
    if _has_act(thing):
        own: Any = getattr(thing, "game", None)
        if hasattr(own, "standard") and own.standard.describe() != description:
            raise InputError(f"this agent plays {own}, not {_game(description)}")
        return thing if hasattr(thing, "act_batch") else FunctionAgent(thing.act, thing)
    if _is_sb3(thing):
        from .sb3 import sb3_agent

        return sb3_agent(portable(thing), _game(description))
    if not callable(thing):
        raise InputError(f"{brief(thing)} is not an agent")
    if (
        len(_needed(thing)) in (1, 2)
        and len(inspect.signature(thing).parameters) >= 2
        and not isinstance(thing, type)
    ):
        return FunctionAgent(thing)
    offered_names = ", ".join(["game", "seed", *description["rules"]])
    raise InputError(
        f"{name} must take (observation, action_mask), or make an agent from any of {offered_names}"
    )


def is_factory(thing: Any, description: Mapping[str, Any]) -> bool:
    """Whether it is a class or function that needs only what we can offer."""
    is_agent = _has_act(thing) or _is_sb3(thing)
    return (
        callable(thing)
        and not is_agent
        and _needed(thing) <= {"game", "seed", *description["rules"]}
    )


def takes_seed(factory: Any) -> bool:
    return "seed" in inspect.signature(factory).parameters


def _has_act(thing: Any) -> bool:
    return not isinstance(thing, type) and callable(getattr(thing, "act", None))


def _needed(function: Any) -> set[str]:
    return {
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is parameter.empty
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }


def _game(description: Mapping[str, Any]) -> Any:
    from ..envs.registry import described_game

    return described_game(description)
