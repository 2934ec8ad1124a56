"""Augmentation for PPO: an env that shows each position under a random symmetry.

PPO's ratios are right only if each stored action was drawn from the policy for the stored
observation. So the symmetry comes before the policy acts, and not afterwards. The rollout then
holds the images, with their own masks, actions and log-probabilities.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from ..core.arrays import Actions, Observations
from ..envs.game import Game


class SymmetricViews(VecEnvWrapper):
    """Shows a new random image at each step, and plays the real move that an action stands for.

    Args:
        venv: a batch of `game`, in the default encoding.
        game: its rules.
        next_seed: gives the seed of each step's symmetries.
    """

    def __init__(self, venv: VecEnv, game: Game, next_seed: Callable[[], int]) -> None:
        super().__init__(venv)
        self._game = game
        self._next_seed = next_seed

    def reset(self) -> Observations:
        return self._show(self.venv.reset())

    def step_async(self, actions: Actions) -> None:
        self.venv.step_async(self._real_actions[np.arange(self.num_envs), actions])

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = self.venv.step_wait()
        return self._show(observations), rewards, dones, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":  # which is how sb3-contrib asks for them
            return [self._masks[index] for index in self._get_indices(indices)]
        return self.venv.env_method(method_name, *args, indices=indices, **kwargs)

    def _show(self, observations: object) -> Observations:
        states = self._game.decode_visible(observations)
        images, actions = self._game.random_symmetry(states, self._next_seed())
        self._real_actions = actions.argsort(axis=1)  # the inverse of each permutation
        shown, masks = self._game.view(images)
        self._masks = masks.view(bool)
        return shown
