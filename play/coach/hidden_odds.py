"""The exact odds of a hidden solitaire. Hints and reviews both go by these."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

from ...envs.solitaire.board import UNKNOWN, Board
from ...solvers.solitaire.hidden import HiddenSolver
from ...solvers.solitaire.odds import gives_up_chance, is_plain_mistake

# The coach's reach, which keeps it quick. A board of a few tall fans could take minutes to solve.
_MOST_CARDS = 27
_MOST_FACE_DOWN = 13

_NEARLY_ALL = 0.98  # a move that keeps this share of the best chance is not worth a remark

_solver_lock = threading.Lock()  # one solver at a time, so that many requests need only one table


@dataclass(frozen=True)
class Odds:
    """The chances in one position, from what the player can see, with best play afterwards."""

    chances: dict[int, float]  # of winning, by each fan that can be played

    @property
    def best(self) -> float:
        return max(self.chances.values())

    @property
    def best_moves(self) -> list[int]:
        return [fan for fan in self.chances if self.is_best(fan)]

    @property
    def worse_moves(self) -> list[int]:
        return [fan for fan in self.chances if not self.is_best(fan)]

    @property
    def next_best_move(self) -> int | None:
        """The best of the moves that give up some chance, if any does."""
        return max(self.worse_moves, key=self.chances.__getitem__, default=None)

    def is_best(self, fan: int) -> bool:
        return not gives_up_chance(self.chances[fan], self.best)

    def is_nearly_best(self, fan: int) -> bool:
        """Whether the move is the best, or too close to it to matter."""
        return self.is_best(fan) or self.chances[fan] >= _NEARLY_ALL * self.best

    def is_mistake(self, fan: int) -> bool:
        return is_plain_mistake(self.chances[fan], self.best)


def odds_in_reach(boards: Sequence[Board], wrap: bool) -> dict[int, Odds]:
    """The odds on each of one game's boards that is within reach and has a move, by its index."""
    found = {}
    solver = HiddenSolver(wrap)
    with _solver_lock:
        for index, board in enumerate(boards):  # the earliest does the work of those after it
            playable = board.playable(wrap)
            if playable and _is_in_reach(board):
                chances = solver.move_chances(board.state())
                found[index] = Odds({fan: float(chances[fan]) for fan in playable})
    return found


def _is_in_reach(board: Board) -> bool:
    """Whether the coach works out this board's odds. If so, it does for every later one too."""
    face_down = sum(fan.count(UNKNOWN) for fan in board.face_down().fans)
    return board.cards_left <= _MOST_CARDS and face_down <= _MOST_FACE_DOWN
