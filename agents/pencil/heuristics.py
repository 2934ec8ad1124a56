"""Rules of thumb, as the game is taught."""

import numpy as np

from ...core.arrays import Array
from ...core.jit import kernel
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ..base import ScoringAgent


class GreedyAgent(ScoringAgent[Pencil]):
    """Fills the circle that would be the worst hole for it, by the difference of the two sums."""

    _exposure_weight = 0.0

    def scores(self, states: Array) -> Array:
        scores = np.empty((len(states), self.game.actions))
        _score(states, rules.neighbour_table(self.game.rows), self._exposure_weight, scores)
        return scores


class HeuristicAgent(GreedyAgent):
    """Also minds how many empty circles its number would touch.

    That sends large numbers to where the neighbours are filled, and to edges and corners.
    """

    _exposure_weight = 0.5


@kernel
def _score(states: Array, neighbours: Array, exposure_weight: float, scores: Array) -> None:
    for index in range(len(states)):
        state = states[index]
        for circle in range(len(neighbours)):
            exposure = 0
            for neighbour in neighbours[circle]:
                if neighbour >= 0 and rules.is_empty(state, neighbour):
                    exposure += rules.next_number(state)
            scores[index, circle] = (
                -rules.lead(state, rules.mover(state), circle) - exposure_weight * exposure
            )
