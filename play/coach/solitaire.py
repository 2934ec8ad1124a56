"""The solitaire's coach, and its answers about a game with every card face up.

Where a win is possible, that is the aim. Elsewhere, as in every deal without wrap, it is to play
the most cards. While a hidden game goes on, the coach sees only what the player does.
"""

from ...envs.record import Record
from .base import Coach, Explanation, Hint, Remark, Review, Step, Winnable, make_mistake
from .hidden_review import hidden_review
from .hindsight import winnable_in_hindsight
from .solitaire_advice import explain_solitaire
from .solitaire_analysis import Analysis, best_totals
from .solitaire_hints import solitaire_hint
from .solitaire_reasons import count_cards
from .solitaire_words import (
    NO_TIME,
    NO_WRAP_AIM,
    blame,
    costly_moves,
    is_whole_deal,
    name_card,
    name_move,
    name_start,
    what_is_wrong,
)

_STEP_TEXTS = {
    "win": "From here the game can be won.",
    "loss": "From here it cannot be won.",
    "unknown": NO_TIME,
}


class SolitaireCoach(Coach):
    """The coach of the solitaire, under any of its rules."""

    def hint(self, record: Record) -> Hint:
        return solitaire_hint(record)

    def explain(
        self, record: Record, move: int | None = None, better: int | None = None
    ) -> Explanation | None:
        return explain_solitaire(record, move, better)

    def winnable(self, record: Record) -> Winnable:
        if record.game.rules["hidden"]:
            return winnable_in_hindsight(record)
        analysis = Analysis(record)
        ply, solution = analysis.last_chance()
        is_last_board = ply == len(record.moves)

        if solution.verdict == "winnable" and is_last_board:
            return Winnable(verdict="winnable", last_winnable=ply, text="Proved: this can be won.")
        if solution.verdict == "winnable":
            text = f"Proved: this can no longer be won. {_chance_lost(analysis, ply)}"
            return Winnable(verdict="unwinnable", last_winnable=ply, text=text)
        if solution.verdict == "unknown" and is_last_board:
            return Winnable(verdict="unknown", last_winnable=None, text=NO_TIME)

        # The last board is lost, and no earlier one is known to be better.
        if solution.verdict == "unwinnable":
            text = _never_winnable(analysis)
        else:
            text = "Proved: this cannot be won."
        still_playable = analysis.solve(analysis.boards[-1], max_played=True).max_played
        if still_playable:
            text += f" You can still play {count_cards(still_playable)}."
        return Winnable(verdict="unwinnable", last_winnable=None, text=text)

    def review(self, record: Record) -> Review:
        is_hidden = record.game.rules["hidden"]
        review = hidden_review(record) if is_hidden else _open_review(Analysis(record))

        # Nobody chose the opening's moves.
        opening = record.opening
        review["mistakes"] = [each for each in review["mistakes"] if each["ply"] >= opening]
        review["remarks"] = [each for each in review["remarks"] if each["ply"] >= opening]
        review["steps"] = review["steps"][opening:]
        return review


def _open_review(analysis: Analysis) -> Review:
    ply, solution = analysis.last_chance()
    if solution.verdict == "unwinnable":
        return _review_by_cards(analysis)
    if solution.verdict == "unknown":
        steps = _steps(analysis, "unknown", until=ply)
        return Review(summary=NO_TIME, mistakes=[], remarks=[], steps=steps)
    if ply == len(analysis.moves):
        return _review_of_kept_win(analysis)
    return _review_of_lost_win(analysis, ply, better=solution.moves[0])


# Reviews of a game that could be won


def _review_of_kept_win(analysis: Analysis) -> Review:
    """The review of a game that is won, or still can be."""
    end = len(analysis.moves)
    steps = _steps(analysis, "win", until=end)
    if analysis.boards[-1].cards_left == 0:
        summary = "The game was won, so no move was a mistake."
        steps[-1]["text"] = summary
    else:
        summary = "No move so far has given up the win."
    return Review(summary=summary, mistakes=[], remarks=_praise(analysis, end), steps=steps)


def _review_of_lost_win(analysis: Analysis, ply: int, better: int) -> Review:
    """The review of a game whose win was lost at this ply, where `better` would have kept it."""
    remarks = _praise(analysis, ply)
    remark = blame(analysis, ply, better, cost="lost the game", gain="would have kept the win")
    return Review(
        summary=f"Proved: {name_start(analysis)} could be won. {_chance_lost(analysis, ply)}",
        mistakes=[make_mistake(remark, before="win", after="loss")],
        remarks=remarks,
        steps=_steps(analysis, "win", until=ply),
    )


def _steps(analysis: Analysis, result: str, until: int) -> list[Step]:
    """A step for each board: with this result up to and at ply `until`, and lost after it."""
    steps = []
    for ply in range(len(analysis.boards)):
        shown = result if ply <= until else "loss"
        steps.append(Step(result=shown, cards=None, text=_STEP_TEXTS[shown]))
    return steps


def _praise(analysis: Analysis, end: int) -> list[Remark]:
    """A remark on the first move before `end` that avoided a trap, if there was one."""
    found = analysis.first_trap(range(analysis.opening, end))
    if found is None:
        return []
    ply, trap = found
    move_name = name_move(analysis, ply, begins_sentence=True)
    trap_name = name_card(analysis, ply, trap)
    flaw = what_is_wrong(analysis, ply, trap, better=analysis.moves[ply])
    remark = Remark(
        ply=ply,
        seat=0,
        move=analysis.moves[ply],
        better=None,
        text=f"{move_name} was well chosen: {trap_name} would have lost.",
        why=f"{trap_name} was a trap. {flaw}",
    )
    return [remark]


# Reviews of a game that was lost from the start


def _review_by_cards(analysis: Analysis) -> Review:
    """The review of a game that could never be won, which is judged by the cards played."""
    lines = analysis.longest_lines()
    totals = best_totals(lines)
    steps = [_step_by_cards(ply, total) for ply, total in enumerate(totals)]

    slips = costly_moves(analysis, lines)

    summary = _never_winnable(analysis)
    if totals[0] is not None:
        played = len(analysis.moves)
        summary += f" The best line plays {count_cards(totals[0])}, and this game played {played}."

    # Without wrap the cards are the result, so a slip is a mistake. With wrap it changes nothing.
    if analysis.game.wrap:
        return Review(summary=summary, mistakes=[], remarks=list(slips), steps=steps)
    return Review(summary=summary, mistakes=slips, remarks=[], steps=steps)


def _step_by_cards(ply: int, total: int | None) -> Step:
    if total is None:
        text = _STEP_TEXTS["loss"]
    elif total > ply:
        text = f"From here the best line plays {total - ply} more, {total} in all."
    else:
        text = "No card fits."
    return Step(result="loss", cards=total, text=text)


# Words that the answers share


def _chance_lost(analysis: Analysis, ply: int) -> str:
    return f"The chance was lost with {name_move(analysis, ply)}."


def _never_winnable(analysis: Analysis) -> str:
    if is_whole_deal(analysis) and not analysis.game.wrap:
        return NO_WRAP_AIM
    return f"Proved: {name_start(analysis)} could never be won."
