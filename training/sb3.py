"""Our batched envs as a Stable-Baselines3 VecEnv, with masks."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from ..core.arrays import Actions, Integers, Observation, Observations
from ..core.checks import InputError, brief
from ..envs.vector import BatchedEnv

Info = dict[str, Any]

# What is passed on from the batch's info, at the end of a game and at the start of one.
_RESULT_KEYS = ("is_success", "illegal_move", "cards_played", "margin")
_RESET_KEYS = ("action_mask", "cards_played", "seat")

_METHODS_WITH_A_RESULT_FOR_EACH_ENV = ("action_masks", "render")


class SB3VecEnv(VecEnv):
    """One of our batched envs, as a Stable-Baselines3 `VecEnv`.

    As SB3 expects, a finished game restarts in the same step. Only finished games have anything in
    their info. The methods are `VecEnv`'s, and are described there.

    Stock PPO learns wrongly from a `PencilSelfPlayEnv`, since it takes both seats' steps for one
    player's.

    Args:
        env: what `gymnasium.make_vec` gives for our ids, or a `PencilSelfPlayEnv`, in any autoreset
            mode.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(env, BatchedEnv):
            raise InputError(
                f"SB3VecEnv wraps one of our batched envs, not {brief(env)}; "
                "add SB3's wrappers outside it"
            )
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        # Without this, videos run at 30 moves a second.
        self.metadata["render_fps"] = env.metadata["render_fps"]

    def reset(self) -> Observations:
        if any(options != self._options[0] for options in self._options):
            raise InputError("the envs of a batch all take the same reset options")
        observations, info = self.env.reset(seed=self._seeds[0], options=self._options[0])
        self.reset_infos = _split_info(info, _RESET_KEYS, np.arange(self.num_envs))
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Actions) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, _, info = self.env.step(self._actions)
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        if not dones.any():
            return observations, rewards, dones, infos

        # Restart the finished games, unless the env has done so itself.
        if self.env.autoreset_mode is AutoresetMode.SAME_STEP:
            final_observations = info["final_obs"]
            final_info = info["final_info"]
        else:
            final_observations = observations
            final_info = info
            observations, info = self.env.reset(options={"reset_mask": dones})

        finished = np.flatnonzero(dones)
        results = _split_info(final_info, _RESULT_KEYS, finished)
        reset_infos = _split_info(info, _RESET_KEYS, finished)
        final_observations = final_observations[finished]
        for row, index in enumerate(finished.tolist()):
            infos[index] = results[row]
            infos[index]["terminal_observation"] = final_observations[row]
            infos[index]["TimeLimit.truncated"] = False
            self.reset_infos[index] = reset_infos[row]
        return observations, rewards, dones, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        chosen = self._get_indices(indices)
        if method_name == "reset":
            return self._reset_some(np.array(chosen, int), *args, **kwargs)

        result = getattr(self.env, method_name)(*args, **kwargs)
        if method_name in _METHODS_WITH_A_RESULT_FOR_EACH_ENV and result is not None:
            return [result[index] for index in chosen]
        return [result for _ in chosen]

    def _reset_some(
        self, indices: Integers, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> list[tuple[Observation, Info]]:
        """What `reset` gives on each of those envs, as if each were an env of its own."""
        reset_mask = np.zeros(self.num_envs, bool)
        reset_mask[indices] = True
        options = {**(options or {}), "reset_mask": reset_mask}
        seeds = None if seed is None else [seed] * self.num_envs

        observations, info = self.env.reset(seed=seeds, options=options)
        infos = _split_info(info, _RESET_KEYS, indices)
        return list(zip(observations[indices], infos, strict=True))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self.env, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise InputError("the envs of a batch share their attributes, so set them for all")
        setattr(self.env, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.env.close()


def _split_info(info: Info, keys: tuple[str, ...], indices: Integers) -> list[Info]:
    """A batch's info as a dict for each of those envs, with whichever of `keys` this game has."""
    columns = {}
    for key in keys:
        if key in info:
            column = info[key][indices]
            # A single env gives Python's numbers, and arrays only for masks.
            columns[key] = column.tolist() if column.ndim == 1 else column
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]
