"""Pencil opponents made for people: one that a child can beat, and one that nobody waits for."""

from collections.abc import Callable

import numpy as np

from ..agents.pencil.heuristics import HeuristicAgent
from ..core.arrays import Actions, Floats, Mask, Masks, Observation
from ..envs.pencil.game import Pencil
from ..envs.pencil.position import Position
from ..solvers.pencil import book
from ..solvers.pencil.best_move import best_move
from ..solvers.pencil.solver import Solver

_TRAP_NODES = 2_000_000  # about a third of a second


class GentleAgent(HeuristicAgent):
    """Takes any circle from the half that the heuristic likes less."""

    def _best(self, scores: Floats, masks: Masks) -> Actions:
        """Choose by the heuristic's scores [games, circles]."""
        legal_scores = np.where(masks, scores, np.inf)  # so filled circles come last
        tie_breakers = self._rng.random(masks.shape)
        worst_first = np.lexsort((tie_breakers, legal_scores))

        worse_half = masks.sum(axis=1) // 2 + 1  # how many circles each game chooses among
        picks = self._rng.integers(worse_half)
        return worst_first[np.arange(len(masks)), picks]


def gentle(rows: int) -> GentleAgent:
    """The factory of the level Sleepy."""
    return GentleAgent(Pencil(rows))


def perfect_move(position: Position, solver: Solver) -> int:
    """A move that keeps the best result.

    In a lost position it sets a trap, but looks for one less long than the agent `perfect` does.
    """
    in_book = book.look_up(position)
    if in_book is not None:
        move, _value = in_book
        return move
    return best_move(solver, position.state(), seconds=None, trap_nodes=_TRAP_NODES).move


def quick_perfect(rows: int) -> Callable[[Observation, Mask], int]:
    """The factory of the level Perfect."""
    game = Pencil(rows)

    def act(observation: Observation, action_mask: Mask) -> int:
        state = game.decode(observation[None])[0]
        return perfect_move(Position.from_state(state), Solver(rows))

    return act
