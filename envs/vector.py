"""The Gymnasium side of a natively batched env: seeding, checking actions, and autoreset."""

import inspect
import numbers
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..core.arrays import Actions, Array, Booleans, Floats, Integers, Masks, Observations
from ..core.checks import InputError, as_array, brief, whole_number
from ..core.jit import kernel
from ..core.rng import new_rngs
from .common import (
    MAX_ENVS,
    METADATA,
    IllegalMoveError,
    check_options,
    check_render_mode,
    has_assigned_generator,
    raises_on_illegal,
    seed_from_np_random,
)

Info = dict[str, Any]
Seeds = int | Sequence[int | None] | Integers | None
# Observations, rewards, terminations, truncations and info.
BatchStep = tuple[Observations, Floats, Booleans, Booleans, Info]

# What `call` treats specially: a batch's names for one env's spaces, the methods that give a
# result for each env, and those that cannot be done to one env at a time.
_SINGLE_SPACES = {
    "observation_space": "single_observation_space",
    "action_space": "single_action_space",
}
_METHODS_WITH_A_RESULT_FOR_EACH = ("action_masks", "render")
_METHODS_OF_THE_WHOLE_BATCH = ("reset", "step")


class Group(NamedTuple):
    """The envs of a batch that have one value of an option."""

    value: Any
    envs: Integers  # their indices

    def among(self, chosen: Booleans) -> Booleans:
        """Those of the chosen envs that are in the group, as booleans [envs]."""
        if len(self.envs) == len(chosen):
            return chosen
        both = np.zeros_like(chosen)
        both[self.envs] = chosen[self.envs]
        return both


class BatchedEnv(VectorEnv[Observations, Actions, Array], ABC):
    """A Gymnasium vector env that keeps all its games in one array, and steps them in one kernel.

    After `reset(seed=s)`, game i runs as a single env does after `reset(seed=s + i)`. A subclass
    holds the games, and provides the six abstract methods at the end of this class.

    Args:
        num_envs: how many games.
        observation_space: the space of one game's observations.
        actions: the size of one game's action space.
        on_illegal: "forfeit" or "raise".
        autoreset_mode: Gymnasium's "NextStep", "SameStep" or "Disabled".
        render_mode: None, "ansi", "human" or "rgb_array".
    """

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}
    # The properties that take a list with a value for each env, and give a tuple if those differ.
    _options_of_each: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self,
        num_envs: int,
        observation_space: gymnasium.spaces.Box,
        actions: int,
        on_illegal: str,
        autoreset_mode: AutoresetMode | str,
        render_mode: str | None,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.autoreset_mode = _check_autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode = check_render_mode(render_mode)
        self._raises = raises_on_illegal(on_illegal)

        self.single_observation_space = observation_space
        self.single_action_space = gymnasium.spaces.Discrete(actions)
        self.observation_space = batch_space(observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        self._started = False
        self._rngs = new_rngs(0, self.num_envs)  # the first reset seeds them
        self._everyone = np.ones(self.num_envs, bool)
        self._ended = np.zeros(self.num_envs, bool)  # the games that are over and await a reset
        self._masks: Masks = np.zeros((self.num_envs, actions), np.int8)

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Info]:
        """Start new games.

        Args:
            seed: one seed, from which env i takes `seed + i`; or a sequence with a seed or None
                for each env. An env that is given no seed carries on with its random numbers.
            options: the single env's reset options, for every game that starts. Also
                `reset_mask`, booleans [envs], to reset only some of the envs.

        Returns:
            observations: float32 [envs, observation size].
            info: an array for each key, such as `action_mask`, int8 [envs, actions].
        """
        given = check_options(options)
        start = self._read_start(given)
        chosen = self._read_reset_mask(given)

        self._seed(seed, chosen)
        self._restart(chosen, start)
        self._ended = self._ended & ~chosen
        self._started = True

        self._show(chosen)
        return self._report(chosen)

    def step(self, actions: Actions) -> BatchStep:
        """Make a move in each game, and start new games as `autoreset_mode` says.

        Args:
            actions: integers [envs]. Under "NextStep", a game that ended in the step before
                ignores its action, and starts again.

        Returns:
            observations: float32 [envs, observation size].
            rewards: float32 [envs].
            terminations: whether each game ended in this step, [envs].
            truncations: all false, [envs].
            info: an array for each key. Its `_key` arrays mark results, such as `is_success`, as
                present only for the games that ended.

        Raises:
            ResetNeeded: before the first reset, or if a game is over and autoreset is disabled.
            IllegalMoveError: for an illegal action, if `on_illegal` is "raise". No game changes.
            ValueError: for an action outside the space. No game changes.
        """
        mode = self.autoreset_mode
        if not self._started:
            raise ResetNeeded("call reset() before step()")
        if mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(f"the game in env {self._ended.argmax()} is over: call reset()")

        live = ~self._ended
        actions = self._checked(actions, live)
        rewards, ended, illegal = self._advance(actions, live)

        results = _mark_present(self._results(), ended)
        results["illegal_move"] = illegal
        results["_illegal_move"] = live

        if mode is AutoresetMode.SAME_STEP:
            observations, info = self._restart_at_once(ended, results)
        else:
            if mode is AutoresetMode.NEXT_STEP:
                self._restart(self._ended)  # those that ended in the step before
            self._ended = ended.copy()
            observations, info = self._report(self._everyone)
            info |= results

        self._show(self._everyone)
        truncated = np.zeros(self.num_envs, bool)
        return observations, rewards, ended, truncated, info

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method or read an attribute, as on each env of Gymnasium's `SyncVectorEnv`.

        Args:
            name: such as "action_masks" or "cards". For `reset` and `step`, use the batch's own.
            *args, **kwargs: the method's. It is called once for the whole batch.

        Returns:
            A result for each env.
        """
        if name in _METHODS_OF_THE_WHOLE_BATCH:
            raise InputError(f"the envs of a batch {name} together: use its own {name}()")

        found = getattr(self, _SINGLE_SPACES.get(name, name))
        if inspect.ismethod(found):
            found = found(*args, **kwargs)
        has_one_for_each = name in _METHODS_WITH_A_RESULT_FOR_EACH or name in self._options_of_each
        if has_one_for_each and isinstance(found, tuple | np.ndarray):
            return tuple(found)
        return (found,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Read an attribute, such as `cards` or `opponent`.

        Args:
            name: the attribute's.

        Returns:
            Its value in each env.
        """
        return self.call(name)

    def set_attr(self, name: str, value: object) -> None:
        """Set an attribute, as on each env of Gymnasium's `SyncVectorEnv`.

        Args:
            name: the attribute's. Only `cards` and `opponent` may differ between the envs.
            value: one for all the envs, or a list or tuple with one for each.
        """
        if name in self._options_of_each:
            setattr(self, name, value)
            return
        groups = self._grouped(name, value)
        if len(groups) > 1:
            raise InputError(f"the envs of a batch share their {name}, so give one value for all")
        setattr(self, name, groups[0].value)

    def action_masks(self) -> Booleans:
        """The legal actions, as booleans [envs, actions]. sb3-contrib calls this by name."""
        if not self._started:
            raise ResetNeeded("call reset() before action_masks()")
        return self._masks.astype(bool)

    def render(self) -> tuple[Any, ...] | None:
        """Draw every game: a tuple of texts for "ansi", of pictures for "rgb_array", else None."""
        if not self._started:
            raise ResetNeeded("call reset() before render()")
        frames = tuple(self._draw(index) for index in range(self.num_envs))
        return frames if self.render_mode in ("ansi", "rgb_array") else None

    def _grouped(self, name: str, given: object) -> list[Group]:
        """Sort the envs by their value of an option: one for all, or a list with one for each."""
        if not isinstance(given, list | tuple):
            return [Group(given, np.arange(self.num_envs))]
        if len(given) != self.num_envs:
            raise InputError(f"{name} must be one value or {self.num_envs}, not {len(given)}")

        envs_by_value: dict[object, list[int]] = {}
        for index, value in enumerate(given):
            # An agent may define equality in any way, or have no hash.
            is_plain = isinstance(value, str | numbers.Number | os.PathLike)
            key = (type(value), value) if is_plain else id(value)
            envs_by_value.setdefault(key, []).append(index)
        return [Group(given[envs[0]], np.array(envs)) for envs in envs_by_value.values()]

    def _ungrouped(self, groups: Sequence[Group]) -> Any:
        """The value that all the envs share, or else a tuple with the value of each."""
        if len(groups) == 1:
            return groups[0].value
        values: list[object] = [None] * self.num_envs
        for group in groups:
            for index in group.envs:
                values[index] = group.value
        return tuple(values)

    def _read_reset_mask(self, options: Mapping[str, Any]) -> Booleans:
        """The envs that a reset is for."""
        given = options.get("reset_mask", self._everyone)
        chosen = np.ascontiguousarray(as_array("reset_mask", given))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        if not self._started and not chosen.all():
            raise ResetNeeded("reset every env before resetting some")
        return chosen

    def _seed(self, seed: Any, chosen: Booleans) -> None:
        """Seed the chosen envs' RNGs. Those with no seed given run on, or follow `np_random`."""
        if _is_sequence(seed):
            if len(seed) != self.num_envs:
                raise InputError(f"seed must be one number or {self.num_envs}, not {len(seed)}")
            rngs = np.concatenate([new_rngs(each) for each in seed])
            if self._started:  # at the first reset, None gets a random seed instead
                has_seed = np.array([each is not None for each in seed])
                chosen = chosen & has_seed
        elif seed is not None:
            super().reset(seed=whole_number("seed", seed, 0))
            rngs = new_rngs(self.np_random_seed, self.num_envs)
        else:
            first_seed = seed_from_np_random(self, self._started)
            if first_seed is None:
                return
            rngs = new_rngs(first_seed, self.num_envs)

        self._rngs[chosen] = rngs[chosen]
        self._seeded(on_purpose=seed is not None or has_assigned_generator(self))

    def _checked(self, given: object, live: Booleans) -> Actions:
        """Return the actions once they are known to be safe for kernels."""
        actions = as_array("actions", given)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(f"actions must be {self.num_envs} whole numbers, not {brief(given)}")
        actions = np.ascontiguousarray(actions, np.int64)

        refused = _first_refused(actions, live, self._masks, self._raises)
        if refused < 0:
            return actions

        # The action is outside the space, or else illegal.
        last_action = self._masks.shape[1] - 1
        action = whole_number(
            f"the action for env {refused}", int(actions[refused]), 0, last_action
        )
        raise IllegalMoveError(f"action {action} is illegal in env {refused}")

    def _restart_at_once(self, ended: Booleans, results: Info) -> tuple[Observations, Info]:
        """Do same-step autoreset. The ended games' last observations go under `final_` keys."""
        final_observations, final_info = self._report(ended)
        final = {"final_obs": final_observations, "final_info": final_info | results}
        final = _mark_present(final, ended)
        self._show(ended)

        self._restart(ended)
        observations, info = self._report(self._everyone)
        # An illegal move ends its game, so it is reported in `final_info`.
        info["illegal_move"] = np.zeros(self.num_envs, bool)
        info["_illegal_move"] = ~ended

        if ended.any():
            return observations, info | final
        return observations, _InfoWithFallback(info, final)

    def _report(self, present: Booleans) -> tuple[Observations, Info]:
        """Observe every game, and mark the info as present for the envs in `present`."""
        observations, game_info = self._observe()
        info = {"action_mask": self._masks.copy(), **game_info}
        return observations, _mark_present(info, present)

    def _show(self, chosen: Booleans) -> None:
        """Print the chosen games, if the render mode is "human"."""
        if self.render_mode == "human":
            for index in np.flatnonzero(chosen).tolist():
                self._draw(index)

    # What each game provides.

    @abstractmethod
    def _read_start(self, options: Mapping[str, Any]) -> Any:
        """Check the reset options, and return the `start` that `_restart` is to be given."""

    @abstractmethod
    def _restart(self, chosen: Booleans, start: Any = None) -> None:
        """Begin new games in the chosen envs: from `start`, or with None in the usual way."""

    @abstractmethod
    def _advance(self, actions: Actions, live: Booleans) -> tuple[Floats, Booleans, Booleans]:
        """Play in the live envs. Returns the rewards, the games that ended, the illegal moves."""

    @abstractmethod
    def _observe(self) -> tuple[Observations, Info]:
        """Refresh `_masks`, and return the observations and the info, all in new arrays."""

    @abstractmethod
    def _results(self) -> Info:
        """The info that means something only for games that have ended."""

    @abstractmethod
    def _draw(self, index: int) -> Any:
        """Render one env."""

    def _seeded(self, on_purpose: bool) -> None:
        """React to new seeds: the user's if `on_purpose`, or random ones at the first reset."""


class _InfoWithFallback(dict[str, Any]):
    """The info of a step in which no game ended.

    As in Gymnasium, the `final_` keys are then absent. Indexing them regardless still works.
    """

    def __init__(self, info: Any = (), fallback: Info | None = None) -> None:
        super().__init__(info)
        self._fallback = fallback or {}

    def __missing__(self, key: str) -> Any:
        return self._fallback[key]


def _check_autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError as error:
        raise InputError(str(error)) from None


def _is_sequence(seed: object) -> bool:
    """Whether `seed` holds a seed for each env."""
    if isinstance(seed, np.ndarray):
        return seed.ndim > 0
    return isinstance(seed, list | tuple | range)


def _mark_present(info: Info, present: Booleans) -> Info:
    """Add to `info` Gymnasium's `_key` arrays, which say which envs have each key."""
    for key in list(info):
        info["_" + key] = present.copy()
    return info


@kernel
def _first_refused(actions: Actions, live: Booleans, masks: Masks, must_be_legal: bool) -> int:
    """The first live env whose action is outside the space or, if that matters, illegal; or -1."""
    for index, action in enumerate(actions):
        allowed = 0 <= action < masks.shape[1]
        if allowed and must_be_legal:
            allowed = masks[index, action] != 0
        if not allowed and live[index]:
            return index
    return -1
