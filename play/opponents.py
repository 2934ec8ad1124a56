"""The pencil opponents that are made for people: one that a child can beat, and one that nobody waits for."""

from collections.abc import Callable

import numpy as np

from ..agents.pencil.heuristics import HeuristicAgent
from ..core.arrays import Array
from ..envs.pencil.game import Pencil
from ..envs.pencil.position import Position
from ..solvers.pencil import book
from ..solvers.pencil.best_move import best_move
from ..solvers.pencil.solver import Solver

_TRAP_NODES = 2_000_000  # a third of a second


class GentleAgent(HeuristicAgent):
    """Takes any circle from the half that the heuristic likes less."""

    def _best(self, scores: Array, masks: Array) -> Array:
        worst_first = np.lexsort((self._rng.random(masks.shape), np.where(masks, scores, np.inf)))
        return worst_first[np.arange(len(masks)), self._rng.integers(masks.sum(axis=1) // 2 + 1)]


def gentle(rows: int) -> GentleAgent:
    return GentleAgent(Pencil(rows))


def perfect_move(position: Position, solver: Solver) -> int:
    """A move that keeps the best result. In a lost position it sets a trap, but looks less long than `perfect`."""
    if known := book.look_up(position):
        return known[0]
    return best_move(solver, position.state(), None, _TRAP_NODES).move


def quick_perfect(rows: int) -> Callable[[Array, Array], int]:
    def act(observation: Array, action_mask: Array) -> int:
        return perfect_move(
            Position.from_state(Pencil(rows).decode(observation[None])[0]), Solver(rows)
        )

    return act
