"""Choosing positions by their labels, so that no reward is to be had without reading them."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import State, States
from ...envs.game import Game
from ...solvers.move_values import visible_values
from ...solvers.solitaire.odds import TIE

_FIRST_AND_LAST = [0, -1]
_MOST_LEAD = 1  # in right answers, which a constant answer may have over guessing


class Selection:
    """Passes over enough positions that the first and the last legal move do no better than luck.

    In the pencil game those tend to be corners, which are good more often than other circles.

    Args:
        game: the rules.
        decisive: whether to also pass over each position in which all moves are as good.
    """

    def __init__(self, game: Game, decisive: bool) -> None:
        self._game = game
        self._decisive = decisive
        # How many more right answers the first and the last legal move have had than guessing.
        self._leads = np.zeros(len(_FIRST_AND_LAST))

    def among(self, states: States) -> Iterator[State]:
        """Yield the states that are kept. Each is solved only once the one before is taken."""
        # Many games end alike, and one small puzzle would otherwise fill much of a file.
        _, first_of_each_kind = np.unique(self._game.key(states), return_index=True)
        for state in states[np.sort(first_of_each_kind)]:
            (values,) = visible_values(self._game, state[None])
            values = values[~np.isnan(values)]
            is_best = values.max() - values <= TIE
            if self._decisive and is_best.all():
                continue

            gains = is_best[_FIRST_AND_LAST] - is_best.mean()
            if ((gains > 0) & (self._leads > _MOST_LEAD)).any():
                continue
            self._leads += gains
            yield state
