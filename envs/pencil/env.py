"""The pencil game for one learner, as a Gymnasium env: a batch of one game, unwrapped."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from ...core.arrays import Array
from ...core.checks import whole_number
from ..common import METADATA
from ..vector import Info
from .vector import PencilVectorEnv

# Info has the same keys after a reset as after each step, since recorders such as Minari stack them.
_NO_RESULT = {
    "margin": 0,
    "is_success": False,
    "opponent_illegal_move": False,
    "illegal_move": False,
}


class PencilEnv(gymnasium.Env[Array, Any]):
    """The pencil game against an opponent, who replies within each step. docs/pencil.md gives the details.

    An observation is float32 [5 * circles + 2], an action is a circle, and the mask is `info["action_mask"]`.

    Args:
        render_mode: None, "ansi", "human" (which prints) or "rgb_array".
        options: `opponent` and `seat`, as for `PencilVectorEnv`; `rows`, `reward` and `on_illegal`, as for
            `PencilAECEnv`.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self._batch = PencilVectorEnv(
            1, autoreset_mode=AutoresetMode.DISABLED, render_mode=render_mode, **options
        )
        self.render_mode = render_mode
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space
        self._playing = False

    @property
    def opponent(self) -> Any:
        """The agent that replies. It can be changed between steps."""
        return self._batch.opponent

    @opponent.setter
    def opponent(self, spec: Any) -> None:
        self._batch.opponent = spec

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        seed = None if seed is None else whole_number("seed", seed, 0)
        self._batch._np_random, self._batch._np_random_seed = self.np_random, self.np_random_seed
        observations, infos = self._batch.reset(seed=seed, options=options)
        super().reset(seed=seed)
        self._playing = True
        return observations[0], _NO_RESULT | _unbatched(infos)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        if not self._playing:
            raise ResetNeeded("no game is in progress: call reset()")
        circle = whole_number("the action", action, 0, len(self.action_masks()) - 1)
        observations, rewards, ended, _, infos = self._batch.step(np.array([circle]))
        self._playing = not ended[0]
        return observations[0], float(rewards[0]), bool(ended[0]), False, _unbatched(infos)

    def action_masks(self) -> Array:
        """The legal actions, as booleans [circles]. sb3-contrib asks for them by this name."""
        return self._batch.action_masks()[0]

    def render(self) -> Any:
        frames = self._batch.render()
        return frames[0] if frames else None


def _unbatched(infos: Info) -> Info:
    return {
        key: values[0] if values.ndim > 1 else values.item()
        for key, values in infos.items()
        if key[0] != "_"
    }
