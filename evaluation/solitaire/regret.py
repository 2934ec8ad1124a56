"""The regret of a game of the hidden solitaire: the chance of winning that its moves gave up."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, State
from ...envs.solitaire.rules import LEFT, NO_MOVE
from ...solvers.solitaire.expectimax import MOST_CARDS
from ...solvers.solitaire.hidden import HiddenSolver
from ...solvers.solitaire.odds import gives_up_chance
from .mistakes import states_of


def chances_along(
    solver: HiddenSolver, start: State, moves: Sequence[int], reach: int = MOST_CARDS
) -> dict[int, Floats]:
    """Each action's chance in each of a game's positions with at most `reach` cards, by ply."""
    chances = {}
    # The earliest comes first, since solving it leaves the others in the solver's table.
    for ply, state in enumerate(states_of(start, moves, solver.wrap)):
        if state[LEFT] <= reach:
            chances[ply] = solver.move_chances(state)
    return chances


def regret(chances_by_ply: dict[int, Floats], moves: Sequence[int]) -> float:
    """Add up the best move's chance less the chosen one's, in the positions from `chances_along`.

    A game that stops before it is over was forfeited, which gives up all the chance that is left.
    """
    total = 0.0
    for ply, chances in chances_by_ply.items():
        if ply < len(moves):
            kept = chances[moves[ply]]
        else:
            kept = np.nan_to_num(chances[NO_MOVE])  # NaN if there was still a card to play
        best = float(np.nanmax(chances))
        if gives_up_chance(kept, best):
            total += float(best - kept)
    return total
