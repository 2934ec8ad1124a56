"""A batch of pencil games in which the caller plays both seats."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from ...core.arrays import Actions, Booleans, Floats, Integers, Observations, State, States
from ...core.checks import one_of
from ...core.jit import kernel
from ..common import draw
from ..vector import BatchedEnv, Info
from . import observation, rules
from .position import Position, read_start


class PencilSelfPlayEnv(BatchedEnv):
    """A Gymnasium vector env of pencil games, in which a step is one move, by whoever is to move.

    Observations are float32 [envs, 5 * circles + 2], and actions are circles [envs]. The legal ones
    are in `info["action_mask"]`. `reset(options={"moves": ...})` starts after the given moves.

    An observation is for the player to move next, who is `info["seat"]`, while the reward is for
    the player who has just moved. So a learner must negate values and returns from each step to
    the one before. Otherwise the first player, who never moves last, learns to lose.

    Example:
        >>> envs = PencilSelfPlayEnv(1024)
        >>> observations, info = envs.reset(seed=0)
        >>> first_legal = info["action_mask"].argmax(axis=1)
        >>> observations, rewards, terminations, truncations, info = envs.step(first_legal)

    Args:
        num_envs: how many games.
        rows: the size of the triangle: 2, 5, 6, 9 or 10.
        reward: "outcome" for 1, 0 or -1; "margin" for the other player's score less one's own.
        on_illegal: "forfeit" loses the game; "raise" raises `IllegalMoveError` and changes nothing.
        autoreset_mode: Gymnasium's "NextStep", "SameStep" or "Disabled".
        render_mode: None, "ansi", "human" (which prints) or "rgb_array".
    """

    def __init__(
        self,
        num_envs: int = 1,
        rows: int = 6,
        reward: str = "outcome",
        on_illegal: str = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
    ) -> None:
        self.rows = one_of("rows", rows, rules.ROWS)
        super().__init__(
            num_envs,
            observation_space=observation.space(self.rows),
            actions=rules.circle_count(self.rows),
            on_illegal=on_illegal,
            autoreset_mode=autoreset_mode,
            render_mode=render_mode,
        )
        self._by_margin = one_of("reward", reward, ("outcome", "margin")) == "margin"
        self._neighbours = rules.neighbour_table(self.rows)
        self._forfeit_margin = rules.forfeit_margin(self.rows)
        self._empty_board = rules.new_states(self.rows, 1)[0]

        self._states = rules.new_states(self.rows, self.num_envs)
        self._seats = np.zeros(self.num_envs, np.int64)  # whose view each observation is
        self._margins = np.zeros(self.num_envs, np.int64)  # of the games that have just ended

    def _read_start(self, options: Mapping[str, Any]) -> State:
        return read_start(options, self.rows)

    def _restart(self, chosen: Booleans, start: State | None = None) -> None:
        if start is None:
            start = self._empty_board
        _restart(self._states, self._seats, chosen, start)

    def _advance(self, actions: Actions, live: Booleans) -> tuple[Floats, Booleans, Booleans]:
        illegal = self._play(actions, live)
        rewards, ended = self._score(live)
        self._seats ^= 1  # the next observation is the other player's
        return rewards, ended, illegal

    def _play(self, circles: Actions, chosen: Booleans) -> Booleans:
        """Move in the chosen games, and return which moves were illegal."""
        illegal = np.zeros(self.num_envs, bool)
        rules.play_batch(self._states, self._neighbours, circles, chosen, illegal)
        return illegal

    def _score(self, live: Booleans) -> tuple[Floats, Booleans]:
        """Score the live games for `_seats`. Returns the rewards, and which games have ended."""
        rewards = np.zeros(self.num_envs, np.float32)
        ended = np.zeros(self.num_envs, bool)
        self._margins = np.zeros(self.num_envs, np.int64)  # the old array went out in an info
        _score(
            self._states,
            self._seats,
            live,
            self._forfeit_margin,
            self._by_margin,
            rewards,
            ended,
            self._margins,
        )
        return rewards, ended

    def _observe(self) -> tuple[Observations, Info]:
        observations = np.empty(self._states.shape, np.float32)
        observation.observe_batch(self._states, self._seats, observations, self._masks)
        return observations, {"seat": self._seats.copy()}

    def _results(self) -> Info:
        return {"margin": self._margins, "is_success": self._margins > 0}

    def _draw(self, index: int) -> Any:
        position = Position.from_state(self._states[index])
        return draw("pencil", position, self.render_mode)


@kernel
def _restart(states: States, seats: Integers, chosen: Booleans, start: State) -> None:
    """Copy `start` into the chosen games, each to be seen by its mover."""
    for index in range(len(states)):
        if chosen[index]:
            for entry in range(len(start)):  # a kernel cannot assign a whole row
                states[index, entry] = start[entry]
            seats[index] = rules.mover(start)


@kernel
def _score(
    states: States,
    seats: Integers,
    live: Booleans,
    forfeit: int,
    by_margin: bool,
    rewards: Floats,
    ended: Booleans,
    margins: Integers,
) -> None:
    """Fill in `rewards`, `ended` and `margins` for the live games that are now over."""
    for index in range(len(states)):
        if rules.is_over(states[index]) and live[index]:
            margin = rules.margin(states[index], seats[index], forfeit)
            rewards[index] = margin if by_margin else np.sign(margin)
            ended[index] = True
            margins[index] = margin
