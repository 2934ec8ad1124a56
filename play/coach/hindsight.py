"""A finished hidden solitaire, seen with every card face up.

The player could not see this, so all that is said here is called hindsight, and blames no move.
"""

from ...core.checks import InputError
from ...envs.record import Record
from .base import Remark, Step, Winnable
from .solitaire_analysis import Analysis, best_totals
from .solitaire_hints import estimated_move
from .solitaire_reasons import count_cards
from .solitaire_words import NO_TIME, NO_WRAP_AIM, is_whole_deal, name_card, name_move, name_start

_IN_HINDSIGHT = "In hindsight, with every card face up,"
_NO_BLAME = "With cards face down, that is not called a mistake."
_STEP_TEXTS = {
    "win": f"{_IN_HINDSIGHT} it could be won from here.",
    "loss": f"{_IN_HINDSIGHT} it could not be won from here.",
    "unknown": NO_TIME,
}


class Hindsight:
    """What the open game's solver finds in a hidden game.

    Attributes:
        analysis: the game's boards, and the solver.
        last_ply: that of the last board which is not proved lost, or else 0.
        solution: that board's.
        lines: if the game could never be won, how far each board can be played. Otherwise empty.

    Raises:
        InputError: if the game is not over.
    """

    def __init__(self, record: Record) -> None:
        if not record.is_over:
            raise InputError(
                "that would give away the face-down cards: ask again when the game is over"
            )
        self.analysis = Analysis(record)
        self.last_ply, self.solution = self.analysis.last_chance()
        is_never_winnable = self.solution.verdict == "unwinnable"
        self.lines = self.analysis.longest_lines() if is_never_winnable else []

    def steps(self) -> list[Step]:
        """A step for each board."""
        if self.lines:
            return [_step_by_cards(total) for total in best_totals(self.lines)]

        steps = []
        early_result = "win" if self.solution.verdict == "winnable" else "unknown"
        for ply in range(len(self.analysis.boards)):
            result = early_result if ply <= self.last_ply else "loss"
            steps.append(Step(result=result, cards=None, text=_STEP_TEXTS[result]))
        return steps

    def summary(self) -> str:
        """What could have come of a game that was not won."""
        analysis = self.analysis
        if self.solution.verdict == "unknown":
            return NO_TIME
        if self.solution.verdict == "winnable":
            last_move = name_move(analysis, self.last_ply)
            return f"{_IN_HINDSIGHT} it could be won until {last_move}."

        most_cards = self.lines[0].max_played
        is_about_cards = is_whole_deal(analysis) and not analysis.game.wrap
        if not is_about_cards:
            return f"{_IN_HINDSIGHT} {name_start(analysis)} could never be won."
        if most_cards is None:
            return NO_WRAP_AIM
        return f"{NO_WRAP_AIM} {_IN_HINDSIGHT} the best line plays {count_cards(most_cards)}."

    def turning_point(self) -> Remark:
        """A remark on the move at `last_ply`, in a lost game that could be won until then."""
        analysis = self.analysis
        ply = self.last_ply
        move = analysis.moves[ply]
        winner = name_card(analysis, ply, self.solution.moves[0])

        text = f"{_IN_HINDSIGHT} {winner} wins, where {name_move(analysis, ply)} does not."
        if move == estimated_move(analysis.game, analysis.boards[ply]):
            text += " The coach would have played the same."
        return Remark(
            ply=ply, seat=0, move=move, better=None, text=text, why=_NO_BLAME, kind="hindsight"
        )


def _step_by_cards(total: int | None) -> Step:
    if total is None:
        return Step(result="loss", cards=None, text=_STEP_TEXTS["loss"])
    text = f"{_IN_HINDSIGHT} the game could come to {count_cards(total)} from here."
    return Step(result="loss", cards=total, text=text)


def winnable_in_hindsight(record: Record) -> Winnable:
    """Whether a finished hidden game was won and, if not, until when it could have been."""
    hindsight = Hindsight(record)
    ply = hindsight.last_ply
    if record.position.cards_left == 0:
        return Winnable(verdict="winnable", last_winnable=ply, text="The game was won.")
    if hindsight.solution.verdict == "winnable":
        text = f"{hindsight.summary()} Hindsight alone does not make that a mistake."
        return Winnable(verdict="unwinnable", last_winnable=ply, text=text)
    return Winnable(verdict="unwinnable", last_winnable=None, text=hindsight.summary())
