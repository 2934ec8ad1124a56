"""The Gymnasium side of a natively batched env: seeding, checking actions, and autoreset."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..core.arrays import Array
from ..core.checks import InputError, brief, whole_number
from ..core.jit import kernel
from ..core.rng import new_rngs
from .common import (
    MAX_ENVS,
    METADATA,
    IllegalMoveError,
    check_options,
    check_render_mode,
    raises_on_illegal,
    seed_from_np_random,
)

Info = dict[str, Any]
Seeds = int | Sequence[int | None] | Array | None


class BatchedEnv(VectorEnv[Array, Array, Array], ABC):
    """Many games in one array. After `reset(seed=s)`, game i runs as a single env does after `reset(seed=s + i)`."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}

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
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.render_mode = check_render_mode(render_mode)
        self.single_observation_space = observation_space
        self.single_action_space = gymnasium.spaces.Discrete(actions)
        self.observation_space = batch_space(observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._raises = raises_on_illegal(on_illegal)
        self._rngs = new_rngs(0, self.num_envs)  # the first reset seeds them
        self._everyone = np.ones(self.num_envs, bool)
        self._ended = np.zeros(self.num_envs, bool)
        self._masks = np.zeros((self.num_envs, actions), np.int8)
        self._started = False

    @abstractmethod
    def _read_start(self, options: Mapping[str, Any]) -> Any:
        """The checked start that reset options ask for, or None for the usual one."""

    @abstractmethod
    def _restart(self, chosen: Array, start: Any = None) -> None:
        """Begin new games in the chosen envs."""

    @abstractmethod
    def _advance(self, actions: Array, live: Array) -> tuple[Array, Array, Array]:
        """Play in the live envs, and return the rewards, the games that ended, and the moves that were illegal."""

    @abstractmethod
    def _observe(self) -> tuple[Array, Info]:
        """New arrays of observations and of info. Also refreshes `_masks`."""

    @abstractmethod
    def _results(self) -> Info:
        """Info that means something only for games that have ended."""

    @abstractmethod
    def _draw(self, index: int) -> Any:
        """One env, rendered."""

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        """Start new games, in every env or in those of `options["reset_mask"]`. `seed` is one seed, or one for each."""
        given = check_options(options)
        start = self._read_start(given)
        chosen = np.ascontiguousarray(given.get("reset_mask", self._everyone))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        if not self._started and not chosen.all():
            raise ResetNeeded("reset every env before resetting some")
        self._seed(seed, chosen)
        self._restart(chosen, start)
        self._ended = self._ended & ~chosen
        self._started = True
        self._show(chosen)
        return self._report(chosen)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        mode = self.autoreset_mode
        if not self._started:
            raise ResetNeeded("call reset() before step()")
        if mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(f"the game in env {self._ended.argmax()} is over: call reset()")
        live = ~self._ended
        rewards, ended, illegal = self._advance(self._checked(actions, live), live)
        info = _present(self._results(), ended)
        info["illegal_move"], info["_illegal_move"] = illegal, live
        if mode is AutoresetMode.SAME_STEP:
            observations, info = self._restart_at_once(ended, info)
        else:
            if mode is AutoresetMode.NEXT_STEP:
                self._restart(self._ended)
            self._ended = ended.copy()
            observations, current = self._report(self._everyone)
            info = current | info
        self._show(self._everyone)
        return observations, rewards, ended, np.zeros(self.num_envs, bool), info

    def set_attr(self, name: str, value: Any) -> None:
        """Set an option such as `cards` or `opponent` for every env, by the call that Gymnasium's vector envs have."""
        setattr(self, name, value)

    def action_masks(self) -> Array:
        """The legal actions, as booleans [envs, actions]. sb3-contrib asks for them by this name."""
        if not self._started:
            raise ResetNeeded("call reset() before action_masks()")
        return self._masks.astype(bool)

    def render(self) -> tuple[Any, ...] | None:
        if not self._started:
            raise ResetNeeded("call reset() before render()")
        frames = tuple(self._draw(index) for index in range(self.num_envs))
        return frames if self.render_mode in ("ansi", "rgb_array") else None

    def _seed(self, seed: Seeds, chosen: Array) -> None:
        """Seed the chosen envs' RNGs. Those with no seed given run on, or follow `np_random`."""
        if isinstance(seed, list | tuple | range) or (
            isinstance(seed, np.ndarray) and seed.ndim > 0
        ):
            if len(seed) != self.num_envs:
                raise InputError(f"seed must be one number or {self.num_envs}, not {len(seed)}")
            rngs, seeded = (
                np.concatenate([new_rngs(each) for each in seed]),
                [each is not None for each in seed],
            )
            chosen = chosen & seeded if self._started else chosen
        elif seed is not None:
            super().reset(seed=whole_number("seed", seed, 0))
            rngs = new_rngs(self.np_random_seed, self.num_envs)
        elif (first := seed_from_np_random(self, self._started)) is not None:
            rngs = new_rngs(first, self.num_envs)
        else:
            return
        self._rngs[chosen] = rngs[chosen]
        self._seeded(on_purpose=seed is not None or self.np_random_seed == -1)

    def _seeded(self, on_purpose: bool) -> None:
        """Called when the RNGs have new seeds: the user's, or random ones at the first reset."""

    def _restart_at_once(self, ended: Array, results: Info) -> tuple[Array, Info]:
        """Same-step autoreset: the observations and info, with the finished games' last ones under `final_` keys."""
        final_observations, final_info = self._report(ended)
        final = _present(
            {"final_obs": final_observations, "final_info": final_info | results}, ended
        )
        self._show(ended)
        self._restart(ended)
        observations, info = self._report(self._everyone)
        info |= _present({"illegal_move": np.zeros(self.num_envs, bool)}, ~ended)
        return observations, info | final if ended.any() else _InfoWithFallback(info, final)

    def _show(self, chosen: Array) -> None:
        if self.render_mode == "human":
            for index in np.flatnonzero(chosen).tolist():
                self._draw(index)

    def _report(self, where: Array) -> tuple[Array, Info]:
        observations, info = self._observe()
        return observations, _present({"action_mask": self._masks.copy(), **info}, where)

    def _checked(self, given: Any, live: Array) -> Array:
        actions = np.asarray(given)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(f"actions must be {self.num_envs} whole numbers, not {brief(given)}")
        actions = np.ascontiguousarray(actions, np.int64)
        index = _first_refused(actions, live, self._masks, self._raises)
        if index < 0:
            return actions
        whole_number(
            f"the action for env {index}", int(actions[index]), 0, self._masks.shape[1] - 1
        )
        raise IllegalMoveError(f"action {actions[index]} is illegal in env {index}")


class _InfoWithFallback(dict[str, Any]):
    """As in Gymnasium, the `final_` keys are absent if no game ended. Indexing them regardless still works."""

    def __init__(self, info: Any = (), fallback: Info | None = None) -> None:
        super().__init__(info)
        self._fallback = fallback or {}

    def __missing__(self, key: str) -> Any:
        return self._fallback[key]


def _present(info: Info, where: Array) -> Info:
    """Add Gymnasium's `_key` arrays, which say which envs have each key."""
    for key in list(info):
        info["_" + key] = where.copy()
    return info


@kernel
def _first_refused(actions: Array, live: Array, masks: Array, must_be_legal: bool) -> int:
    for index, action in enumerate(actions):
        if (
            not 0 <= action < masks.shape[1] or (must_be_legal and not masks[index, action])
        ) and live[index]:
            return index
    return -1
