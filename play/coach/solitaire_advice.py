"""The solitaire coach's one opinion of a position, which hints, reviews and puzzles all give.

None of it depends on where the face-down cards lie.
"""

from ...envs.record import Record
from ...envs.solitaire.board import Board
from ...envs.solitaire.game import Solitaire
from ...solvers.solitaire.odds import say_chances
from .base import Explanation, Line, first_best
from .hidden_odds import Odds, odds_in_reach
from .solitaire_analysis import Analysis
from .solitaire_reasons import (
    count_cards,
    flaw,
    has_face_down_cards,
    most_tempting,
    needed_sooner,
    reason,
)


def explain_solitaire(record: Record, move: int | None, better: int | None) -> Explanation | None:
    """Set a best move beside a worse one. The arguments are those of `Coach.explain`."""
    game = record.game
    assert isinstance(game, Solitaire)
    board: Board = record.position_to_play()
    seen = game.as_seen(board)

    if not has_face_down_cards(seen):
        advice = Advice.of(record)
        return None if advice is None else advice.explain(move, better)

    odds = odds_in_reach([board], game.wrap).get(0)
    if odds is None or odds.best == 0:
        return None
    return _explain_by_odds(game, seen, odds, move, better)


class Advice:
    """What the coach says of a position with every card face up.

    Attributes:
        best_lines: each best move, with a line that it begins. The coach's own move is first.
        worse_moves: the other cards that fit.
        can_be_won: if not, the best moves are those that play the most cards.
    """

    def __init__(self, analysis: Analysis, best_lines: dict[int, tuple[int, ...]]) -> None:
        self._analysis = analysis
        self._ply = len(analysis.moves)
        self._board = analysis.boards[-1]
        self._wrap = analysis.game.wrap

        self.best_lines = best_lines
        self.move = next(iter(best_lines))
        playable = self._board.playable(self._wrap)
        self.worse_moves = [fan for fan in playable if fan not in best_lines]
        self.can_be_won = len(best_lines[self.move]) == self._board.cards_left

    @classmethod
    def of(cls, record: Record) -> "Advice | None":
        """The advice on a record's last position, or None if time ran out."""
        analysis = Analysis(record)
        best_lines = analysis.best_lines()
        return cls(analysis, best_lines) if best_lines else None

    def tempting_move(self) -> int | None:
        return most_tempting(self._board, self.worse_moves, self._wrap)

    def reason(self, best_move: int, tempting: int | None) -> str:
        """What is true of the best move and not of the tempting one, or "" if nothing plain is."""
        merit = reason(self._board, self.best_lines[best_move], self.worse_moves, self._wrap)
        if tempting is None:
            return merit
        merit = needed_sooner(self._board, best_move, tempting) or merit
        fault = flaw(self._board, best_move, tempting, self._wrap)
        return f"{merit} {fault}".strip()

    def verdict(self, move: int) -> str:
        """What a move comes to with best play."""
        card = self._analysis.game.describe_move(self._board, move)
        is_best = move in self.best_lines
        if self.can_be_won:
            return f"{card} wins." if is_best else f"{card} loses."
        if is_best:
            return f"{card} lets you play {count_cards(len(self.best_lines[move]))}."
        return f"{card} lets you play fewer cards."

    def explain(self, move: int | None, better: int | None) -> Explanation:
        right = first_best([move, better], list(self.best_lines))
        tempting = move if move in self.worse_moves else self.tempting_move()
        return Explanation(
            right=self._line(self.best_lines[right], is_longest=True),
            tempting=None if tempting is None else self._worse_line(tempting),
            reason=self.reason(right, tempting),
        )

    def _worse_line(self, move: int) -> Line:
        board = self._analysis.board_after(self._ply, move)
        solution = self._analysis.solve(board, max_played=True)
        moves = [move, *solution.moves]

        # A search that ran out of time may have stopped where a card still fits.
        board = self._analysis.game.positions(solution.moves, board)[-1]
        while playable := board.playable(self._wrap):
            moves.append(playable[0])
            board = board.play(playable[0], self._wrap)
        return self._line(tuple(moves), is_longest=solution.max_played is not None)

    def _line(self, moves: tuple[int, ...], is_longest: bool) -> Line:
        cards_left = self._board.cards_left - len(moves)
        if cards_left == 0:
            ending = "Every card is in the hole."
        else:
            others = "No other order gets further." if is_longest else "No order plays them all."
            ending = f"No card fits, with {count_cards(cards_left)} left. {others}"
        return Line(move=moves[0], verdict=self.verdict(moves[0]), moves=list(moves), ending=ending)


# With cards face down


def _explain_by_odds(
    game: Solitaire, seen: Board, odds: Odds, move: int | None, better: int | None
) -> Explanation:
    """The two moves' odds. Their lines are not given, since those would turn up cards."""
    right = first_best([move, better], odds.best_moves)
    tempting = move if move in odds.worse_moves else odds.next_best_move
    other_chance = odds.best if tempting is None else odds.chances[tempting]
    best_odds, other_odds = say_chances(odds.best, other_chance)

    def line(fan: int, its_odds: str) -> Line:
        verdict = f"{game.describe_move(seen, fan)} wins {its_odds}."
        return Line(move=fan, verdict=verdict, moves=[], ending="")

    return Explanation(
        right=line(right, best_odds),
        tempting=None if tempting is None else line(tempting, other_odds),
        reason=reason(seen, (right,), odds.worse_moves, game.wrap),
    )
