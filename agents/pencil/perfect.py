"""Perfect play of the pencil game, from the opening book and the solver."""

import logging
from functools import partial

from ...core.arrays import Floats, State, States
from ...core.checks import number
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ...solvers.pencil import book
from ...solvers.pencil.best_move import best_move
from ...solvers.pencil.solver import Solver
from ..base import PerThread, ScoringAgent, one_hot

_MEMORY_MB = 64  # for each thread's solver


class PerfectAgent(ScoringAgent[Pencil]):
    """Never gives up a win or a draw that it has time to prove.

    Attributes:
        time_limit: the most seconds for one move.
        unproved_moves: how many moves it has had to guess, for lack of time.
    """

    def __init__(self, game: Pencil, time_limit: float = 30) -> None:
        self.time_limit = number("time_limit", time_limit, 0)
        self.unproved_moves = 0
        super().__init__(game)

    def reseed(self, seed: int | None) -> None:
        """Start afresh, with an empty solver.

        The search for traps has a limit of nodes, so what is already solved could change a move.
        """
        super().reseed(seed)
        self._solver = PerThread(partial(Solver, self.game.rows, _MEMORY_MB))

    def scores(self, states: States) -> Floats:
        moves = [self._move(state) for state in states]
        return one_hot(moves, self.game.actions)

    def _move(self, state: State) -> int:
        in_book = book.look_up(Position.from_state(state))
        if in_book is not None:
            move, _ = in_book
            return move

        move, proved_value = best_move(self._solver.value, state, self.time_limit)
        if proved_value is None:
            self._count_unproved_move()
        return move

    def _count_unproved_move(self) -> None:
        if self.unproved_moves == 0:
            logging.getLogger(__name__).warning(
                "perfect could not prove its move in %g s, and plays its best guess",
                self.time_limit,
            )
        self.unproved_moves += 1
