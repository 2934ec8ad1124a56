"""Rules of thumb for the pencil game, as it is taught."""

import numpy as np

from ...core.arrays import Floats, Integers, States
from ...core.jit import kernel
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ..base import ScoringAgent


class GreedyAgent(ScoringAgent[Pencil]):
    """Fills the circle that would be the worst hole for it, by the difference of the two sums."""

    _exposure_weight = 0.0

    def scores(self, states: States) -> Floats:
        scores = np.empty((len(states), self.game.actions))
        neighbours = rules.neighbour_table(self.game.rows)
        _score_circles(states, neighbours, self._exposure_weight, scores)
        return scores


class HeuristicAgent(GreedyAgent):
    """As `GreedyAgent`, but also minds how many empty circles its number would touch.

    That sends large numbers to where the neighbours are filled, and to edges and corners.
    """

    _exposure_weight = 0.5


@kernel
def _score_circles(
    states: States, neighbours: Integers, exposure_weight: float, scores: Floats
) -> None:
    """Fill in `scores` [games, circles]."""
    for game in range(len(states)):
        state = states[game]
        for circle in range(len(neighbours)):
            # What the mover would lose by if this were the hole, which filling it rules out.
            danger = -rules.lead(state, rules.mover(state), circle)

            # What the mover's number would add to their sums round the circles that are left.
            exposure = 0
            for neighbour in neighbours[circle]:
                if neighbour >= 0 and rules.is_empty(state, neighbour):
                    exposure += rules.next_number(state)

            scores[game, circle] = danger - exposure_weight * exposure
