"""Our batched envs as a Stable-Baselines3 VecEnv, with masks."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from ..core.arrays import Array
from ..core.checks import InputError, brief
from ..envs.vector import BatchedEnv

_RESULT_KEYS = ("is_success", "illegal_move", "cards_played", "margin")
_RESET_KEYS = ("action_mask", "cards_played", "seat")


class SB3VecEnv(VecEnv):
    """Wraps what `gymnasium.make_vec` gives for our ids, or a `PencilSelfPlayEnv`, in any autoreset mode.

    As SB3 expects, a finished game restarts in the same step. Only finished games have anything in their info.
    Stock PPO learns wrongly from a `PencilSelfPlayEnv`, since it takes both seats' steps for one player's.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(env, BatchedEnv):
            raise InputError(
                f"SB3VecEnv wraps one of our batched envs, not {brief(env)}; add SB3's wrappers outside it"
            )
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata["render_fps"] = env.metadata[
            "render_fps"
        ]  # or videos run at 30 moves a second

    def reset(self) -> Array:
        if any(options != self._options[0] for options in self._options):
            raise InputError("the envs of a batch all take the same reset options")
        observations, info = self.env.reset(seed=self._seeds[0], options=self._options[0])
        self.reset_infos = _unbatched(info, _RESET_KEYS, np.arange(self.num_envs))
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, _, info = self.env.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if dones.any():
            if self.env.autoreset_mode is AutoresetMode.SAME_STEP:
                final, final_info = info["final_obs"], info["final_info"]
            else:
                final, final_info = observations, info
                observations, info = self.env.reset(options={"reset_mask": dones})
            ended = np.flatnonzero(dones)
            results, starts = (
                _unbatched(final_info, _RESULT_KEYS, ended),
                _unbatched(info, _RESET_KEYS, ended),
            )
            for index, result, last, start in zip(
                ended.tolist(), results, final[ended], starts, strict=True
            ):
                infos[index] = result | {"terminal_observation": last, "TimeLimit.truncated": False}
                self.reset_infos[index] = start
        return observations, rewards, dones, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "reset":
            return self._reset_some(np.array(self._get_indices(indices), int), *args, **kwargs)
        result = getattr(self.env, method_name)(*args, **kwargs)
        one_each = method_name in ("action_masks", "render") and result is not None
        return [result[index] if one_each else result for index in self._get_indices(indices)]

    def _reset_some(
        self, indices: Array, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> list[Any]:
        """What `reset` gives on each of those envs, as if each were an env of its own."""
        chosen = np.zeros(self.num_envs, bool)
        chosen[indices] = True
        seeds = None if seed is None else [seed] * self.num_envs
        observations, info = self.env.reset(
            seed=seeds, options={**(options or {}), "reset_mask": chosen}
        )
        return list(zip(observations[indices], _unbatched(info, _RESET_KEYS, indices), strict=True))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self.env, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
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


def _unbatched(info: dict[str, Any], keys: tuple[str, ...], indices: Array) -> list[dict[str, Any]]:
    """A dict for each of those envs, with whichever of the keys this game has."""
    columns = {key: info[key][indices] for key in keys if key in info}
    rows = zip(
        *(column if column.ndim > 1 else column.tolist() for column in columns.values()),
        strict=True,
    )
    return [dict(zip(columns, row, strict=True)) for row in rows]
