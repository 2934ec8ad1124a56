"""What the solver finds about one game of solitaire, for the coach to put into words."""

import time

from ...envs.record import Record
from ...envs.solitaire.board import Board
from ...envs.solitaire.game import Solitaire
from ...solvers.solitaire.solver import SolitaireSolution, Solver
from .solitaire_reasons import most_tempting

_SECONDS = 10.0  # for all the solving that one question needs; most take milliseconds
_MEMORY_MB = 16


class Analysis:
    """One game's boards, and a solver with one deadline for all that is asked about them.

    It sees every card. Once the deadline has passed, what is not quickly solved is "unknown".

    Attributes:
        game: the rules.
        moves: the fans that were played.
        opening: how many of those were set, and not chosen.
        boards: the start, and the board after each move. So `moves[ply]` was made on `boards[ply]`.
    """

    def __init__(self, record: Record) -> None:
        assert isinstance(record.game, Solitaire)
        self.game = record.game
        self.moves = record.moves
        self.opening = record.opening
        self.boards: list[Board] = record.positions()
        self._solver = Solver(self.game.wrap, _MEMORY_MB)
        self._deadline = time.monotonic() + _SECONDS

    def solve(self, board: Board, *, max_played: bool = False) -> SolitaireSolution:
        """Whether the board can be won. With `max_played`, also how far it can be played if not."""
        seconds_left = max(self._deadline - time.monotonic(), 0)
        return self._solver.solve(board.state(), max_played=max_played, time_limit=seconds_left)

    def board_after(self, ply: int, fan: int) -> Board:
        """The board that this fan would have left, had it been played at this ply."""
        return self.boards[ply].play(fan, self.game.wrap)

    def best_lines(self) -> dict[int, tuple[int, ...]]:
        """Each best move on the last board, with a line that it begins. Empty if time ran out.

        The best moves are those that win or, if none does, those that play the most cards. The
        solver's own choice comes first.
        """
        ply = len(self.moves)
        board = self.boards[ply]
        own_choice = self.solve(board, max_played=True)
        if own_choice.max_played is None:
            return {}
        must_count_cards = own_choice.verdict != "winnable"

        lines = {own_choice.moves[0]: own_choice.moves}
        for fan in board.playable(self.game.wrap):
            if fan in lines:
                continue
            solution = self.solve(self.board_after(ply, fan), max_played=must_count_cards)
            if solution.verdict == "unknown":
                return {}
            if must_count_cards and solution.max_played is None:
                return {}
            lines[fan] = (fan, *solution.moves)

        longest = max(len(line) for line in lines.values())
        return {fan: line for fan, line in lines.items() if len(line) == longest}

    def last_chance(self) -> tuple[int, SolitaireSolution]:
        """The ply and solution of the last board that is not proved lost, or else of the first."""
        ply = len(self.moves)
        solution = self.solve(self.boards[ply])
        while ply > 0 and solution.verdict == "unwinnable":
            ply -= 1
            solution = self.solve(self.boards[ply])
        return ply, solution

    def longest_lines(self) -> list[SolitaireSolution]:
        """How far each board can be played. The later ones are quicker, so they go first."""
        solutions = [self.solve(board, max_played=True) for board in reversed(self.boards)]
        solutions.reverse()
        return solutions

    def first_trap(self, plies: range) -> tuple[int, int] | None:
        """The first of these plies at which some card would have lost, and that card's fan."""
        for ply in plies:
            board = self.boards[ply]
            losing_moves = []
            for fan in board.playable(self.game.wrap):
                if self.solve(self.board_after(ply, fan)).verdict == "unwinnable":
                    losing_moves.append(fan)
            trap = most_tempting(board, losing_moves, self.game.wrap)
            if trap is not None:
                return ply, trap
        return None


def best_totals(longest_lines: list[SolitaireSolution]) -> list[int | None]:
    """From each board, the most cards that the game can come to, or None if time ran out."""
    totals = []
    for ply, line in enumerate(longest_lines):
        totals.append(None if line.max_played is None else ply + line.max_played)
    return totals
