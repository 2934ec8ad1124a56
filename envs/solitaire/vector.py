"""A batch of solitaire games."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from ...core.arrays import Array
from ...core.jit import kernel
from ..vector import BatchedEnv, Info
from . import compact, observation, rules, starts
from .board import Board
from .env import SolitaireOptions
from .game import ENCODINGS, Solitaire


class SolitaireVectorEnv(SolitaireOptions, BatchedEnv):
    """A batch of solitaire games. It keeps no suits, so it renders ranks alone.

    Args:
        num_envs: how many games.
        hidden, wrap, reward, on_illegal, render_mode, cards, encoding: as for `SolitaireEnv`.
        autoreset_mode: Gymnasium's "NextStep", "SameStep" or "Disabled".
    """

    _fans: Array  # in the compact encoding, the fan that each action plays

    def __init__(
        self,
        num_envs: int = 1,
        hidden: bool = False,
        wrap: bool = True,
        reward: str = "cards",
        on_illegal: str = "forfeit",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        cards: int | None = None,
        encoding: str = "default",
    ) -> None:
        self._set_options(Solitaire(hidden, wrap, cards, encoding), reward)
        space = ENCODINGS[encoding].space()
        super().__init__(
            num_envs, space, self.game.actions, on_illegal, autoreset_mode, render_mode
        )
        self._states = np.zeros((self.num_envs, rules.SIZE), np.int8)

    def _restart(self, chosen: Array, start: Board | Solitaire | None = None) -> None:
        if isinstance(start, Board):
            self._states[chosen] = start.state()
        else:
            starts.deal_batch(
                self._states, self._rngs, chosen, (start or self.game).cards or starts.SHUFFLE
            )

    def _advance(self, actions: Array, live: Array) -> tuple[Array, Array, Array]:
        if self._compact:
            actions = compact.translate(self._fans, actions)
        return step_batch(self._states, actions, live, self.wrap, self._per_card, self._per_win)

    def _observe(self) -> tuple[Array, Info]:
        if self._compact:
            observations, self._masks, self._fans = compact.encode(
                self._states, self.hidden, self.wrap
            )
        else:
            observations = np.empty((self.num_envs, observation.SIZE), np.float32)
            observation.observe_batch(
                self._states, self.hidden, self.wrap, observations, self._masks
            )
        return observations, {
            "cards_played": rules.CARDS - self._states[:, rules.LEFT].astype(np.int64)
        }

    def _results(self) -> Info:
        return {"is_success": self._states[:, rules.LEFT] == 0}

    def _draw(self, index: int) -> Any:
        return self.game.render(Board.from_state(self._states[index]), self.render_mode)


def step_batch(
    states: Array, actions: Array, live: Array, wrap: bool, per_card: float, per_win: float = 1.0
) -> tuple[Array, Array, Array]:
    """Step the live games, and return the rewards, the games that ended, and the moves that were illegal."""
    count = len(states)
    outcome = np.zeros(count, np.float32), np.zeros(count, bool), np.zeros(count, bool)
    _step_batch(states, actions, live, wrap, float(per_card), per_win, outcome)
    return outcome


@kernel
def _step_batch(
    states: Array,
    actions: Array,
    live: Array,
    wrap: bool,
    per_card: float,
    per_win: float,
    outcome: tuple[Array, Array, Array],
) -> None:
    rewards, ended, illegal = outcome
    for index in range(len(states)):
        if live[index]:
            legal, ended[index] = rules.step(states[index], actions[index], wrap)
            rewards[index] = rules.reward(states[index], actions[index], legal, per_card, per_win)
            illegal[index] = not legal
