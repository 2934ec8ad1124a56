"""What the solver finds about the pencil game's positions, for the coach to put into words.

Up to 6 rows all is proved; on larger boards, only the ending. Effort is counted in nodes and not
in seconds, so that a busy server gives the same answers as an idle one.
"""

import math
from dataclasses import dataclass

from ...envs.pencil.position import Position
from ...solvers.pencil import book
from ...solvers.pencil.solver import LOSS, Solver
from ..opponents import perfect_move

_MEMORY_MB = 64
_LARGE_BOARD_MOST_EMPTY = 21  # with more empty circles than this, no proof is tried
_LARGE_BOARD_NODES = 10_000_000  # for all the positions that one hint or review solves
_MOST_EMPTY_FOR_MARGINS = 12  # only late in the game, since a margin costs several proofs


@dataclass(frozen=True)
class Solved:
    """A position in play, with what each of its moves is worth to the mover.

    Attributes:
        position: the position.
        move_values: each move's result with best play, the most promising first.
        losses: late in a lost game, the points by which each move loses. Otherwise empty.
    """

    position: Position
    move_values: dict[int, int]
    losses: dict[int, int]

    @property
    def value(self) -> int:
        return max(self.move_values.values())

    @property
    def best_moves(self) -> list[int]:
        """The moves that keep the result and, where `losses` are known, lose by the least."""
        if self.losses:
            least = min(self.losses.values())
            return [move for move, loss in self.losses.items() if loss == least]
        best = self.value
        return [move for move, value in self.move_values.items() if value == best]

    @property
    def worse_moves(self) -> list[int]:
        best_moves = self.best_moves
        return [move for move in self.move_values if move not in best_moves]


class Analysis:
    """The proofs for one question about one game. No answer depends on what was asked before."""

    def __init__(self, rows: int) -> None:
        self._solver = Solver(rows, _MEMORY_MB)

    def solve(self, positions: list[Position]) -> dict[Position, Solved]:
        """Solve the positions of one game, from its last as far back as proofs reach.

        The later positions are cheap, and fill the solver's table for the earlier ones.
        """
        is_large = self._solver.rows > book.ROWS
        solved = {}
        with self._solver.within(nodes=_LARGE_BOARD_NODES if is_large else math.inf):
            for position in reversed(positions):
                if is_large and len(position.empty) > _LARGE_BOARD_MOST_EMPTY:
                    break
                solved[position] = self._solve_one(position)
        return solved

    def best_tries(self, lost: Solved) -> list[int]:
        """The best moves of a lost position that leave the fewest winning replies."""
        if not lost.losses:
            return [perfect_move(lost.position, self._solver)]
        counts = {}
        for move in lost.best_moves:
            after = lost.position.play(move)
            reply_values = dict(self._solver.move_values(after.state())).values()
            counts[move] = sum(value > 0 for value in reply_values)
        fewest = min(counts.values())
        return [move for move, count in counts.items() if count == fewest]

    def best_play(self, position: Position) -> int:
        """A move that keeps the result and, late in the game, the margin too."""
        state = position.state()
        if _is_late(position):
            aim = self._solver.margin(state)
        else:
            aim = self._solver.value(state)
            if aim == LOSS:
                return self._solver.moves(state)[0]
        move = self._solver.move_forcing(state, aim)
        assert move is not None  # some move gets what the position is worth
        return move

    def ending(self, position: Position) -> Position:
        """The finished game that best play makes of this position."""
        while position.hole is None:
            position = position.play(self.best_play(position))
        return position

    def _solve_one(self, position: Position) -> Solved:
        move_values = dict(self._solver.move_values(position.state()))
        losses = {}
        if max(move_values.values()) == LOSS and _is_late(position):
            for move in move_values:
                losses[move] = self._solver.margin(position.play(move).state())
        return Solved(position, move_values, losses)


def _is_late(position: Position) -> bool:
    return len(position.empty) <= _MOST_EMPTY_FOR_MARGINS
