"""The pencil game for one learner, as a Gymnasium env."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode

from ...core.arrays import Booleans, Observation
from ...core.checks import whole_number
from ..common import METADATA
from ..vector import Info
from .vector import PencilVectorEnv

# Info has the same keys after a reset as after a step, since recorders such as Minari stack them.
_NO_RESULT = {
    "margin": 0,
    "is_success": False,
    "opponent_illegal_move": False,
    "illegal_move": False,
}


class PencilEnv(gymnasium.Env[Observation, Any]):
    """The pencil game against an opponent, who replies within each step.

    This is what `gymnasium.make("BlackHole/Pencil-v0")` makes. Two players take turns to write in
    the empty circles of a triangle: each a 1, then each a 2, and so on. The one circle left over is
    the black hole, and the player whose numbers round it have the lower sum wins.

    Observation:
        float32 [5 * circles + 2], which is 107 on the usual board of 21 circles. Five planes have
        an entry for each circle: my numbers, my sums round each circle, the same two for the
        opponent, and 1 where a circle is empty. Then come my next number, and 1 if I am the first
        player. Numbers and sums are divided by the highest number.

    Action:
        The circle to write in, counted row by row from the top. A filled circle is illegal.

    Reward:
        Zero until the game ends, with one circle left or at an illegal move. It is never truncated.

    Info:
        action_mask: int8 [circles], 1 where a circle is empty.
        seat: the learner's seat. Seat 0 moves first.
        margin: at the end, the opponent's score less the learner's.
        is_success: whether the learner has won.
        illegal_move, opponent_illegal_move: whether that player has forfeited.

    Args:
        render_mode: None, "ansi", "human" (which prints) or "rgb_array".
        **options: `opponent`, `network` and `seat`, as for `PencilVectorEnv`; and `rows`, `reward`
            and `on_illegal`, as for `PencilAECEnv`.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        # The env is a batch of one game, so that it cannot differ from the vector env.
        self._batch = PencilVectorEnv(
            1, autoreset_mode=AutoresetMode.DISABLED, render_mode=render_mode, **options
        )
        self.render_mode = render_mode
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space
        self._playing = False

    @property
    def opponent(self) -> Any:
        """The agent that replies, or None for random replies. It can be changed between steps."""
        return self._batch.opponent

    @opponent.setter
    def opponent(self, spec: Any) -> None:
        self._batch.opponent = spec

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start a game. If the opponent is to move first, it does so here.

        Args:
            seed: seeds the draw of the seat, and the opponent.
            options: `moves` starts the game after those moves, given as for `Position`.

        Returns:
            The learner's first observation, and the info.
        """
        if seed is not None:
            seed = whole_number("seed", seed, 0)

        # Given no seed, the batch takes one from its generator, which must therefore be ours.
        self._batch._np_random = self.np_random
        self._batch._np_random_seed = self.np_random_seed
        observations, infos = self._batch.reset(seed=seed, options=options)

        super().reset(seed=seed)  # only now, so that bad options change nothing
        self._playing = True
        return observations[0], _NO_RESULT | _unbatched(infos)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        """Write the learner's next number, and let the opponent reply.

        Args:
            action: the circle to write in.

        Returns:
            The observation, the reward, whether the game is over, False, and the info.

        Raises:
            ResetNeeded: if no game is in progress.
            IllegalMoveError: if the circle is filled and `on_illegal` is "raise".
            ValueError: if the action is not a circle.
        """
        if not self._playing:
            raise ResetNeeded("no game is in progress: call reset()")
        last_circle = len(self.action_masks()) - 1
        circle = whole_number("the action", action, 0, last_circle)

        observations, rewards, ended, _, infos = self._batch.step(np.array([circle]))
        terminated = bool(ended[0])
        self._playing = not terminated
        return observations[0], float(rewards[0]), terminated, False, _unbatched(infos)

    def forfeit(self) -> None:
        """Make the next step end the game as an illegal move does, whatever its action."""
        self._batch.forfeit()

    def action_masks(self) -> Booleans:
        """The legal actions, as booleans [circles]. sb3-contrib calls this by name."""
        return self._batch.action_masks()[0]

    def render(self) -> Any:
        """Draw the game: text for "ansi", a picture for "rgb_array", and otherwise None."""
        frames = self._batch.render()
        return frames[0] if frames else None


def _unbatched(infos: Info) -> Info:
    """The info of a batch's only game, without the `_key` arrays, and with plain Python scalars."""
    info = {}
    for key, values in infos.items():
        if key[0] != "_":
            info[key] = values[0] if values.ndim > 1 else values.item()
    return info
