"""Perfect play, from the opening book and the solver."""

import logging
from functools import partial

import numpy as np

from ...core.arrays import Array
from ...core.checks import number
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ...solvers.pencil import book
from ...solvers.pencil.best_move import best_move
from ...solvers.pencil.solver import Solver
from ..base import ScoringAgent
from ..per_thread import PerThread

_MEMORY_MB = 64


class PerfectAgent(ScoringAgent[Pencil]):
    """Never gives up a win or a draw that it has time to prove. `unproved_moves` counts the moves where it had not."""

    def __init__(self, game: Pencil, time_limit: float = 30) -> None:
        self.time_limit = number("time_limit", time_limit, 0)
        self.unproved_moves = 0
        super().__init__(game)

    def reseed(self, seed: int | None) -> None:
        """Also forgets what it has solved, which could change how far the search for traps gets."""
        super().reseed(seed)
        self._solver = PerThread(partial(Solver, self.game.rows, _MEMORY_MB))

    def scores(self, states: Array) -> Array:
        return np.eye(self.game.actions)[[self._move(state) for state in states]]

    def _move(self, state: Array) -> int:
        if known := book.look_up(Position.from_state(state)):
            return known[0]
        move, value = best_move(self._solver.value, state, self.time_limit)
        if value is None:
            if not self.unproved_moves:
                logging.getLogger(__name__).warning(
                    "perfect could not prove its move in %g s, and plays its best guess",
                    self.time_limit,
                )
            self.unproved_moves += 1
        return move
