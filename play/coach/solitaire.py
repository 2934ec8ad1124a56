"""Hints and reviews for the solitaire.

Where a win is possible, that is the aim. Elsewhere, as in every deal without wrap, it is to play
the most cards. While a hidden game goes on, the coach sees only what the player does.
"""

import threading
from functools import cache

from ...agents.base import Agent
from ...agents.loading import load_for
from ...core.checks import InputError
from ...envs.record import Record
from ...envs.solitaire.board import UNKNOWN, Board
from ...envs.solitaire.game import Solitaire
from .base import (
    Coach,
    Hint,
    Mistake,
    Question,
    Remark,
    Review,
    Step,
    Winnable,
    first_sound_question,
    make_hint,
    make_mistake,
)
from .solitaire_analysis import Analysis
from .solitaire_reasons import count_cards, dead_ends, reason, rules_of_thumb, why_lost

_NO_TIME = "There was not enough time to find out."
_STEP_TEXTS = {
    "win": "From here the game can be won.",
    "loss": "From here it cannot be won.",
    "unknown": _NO_TIME,
}

_estimator_lock = threading.Lock()  # all threads share the agents that `_estimator` keeps


class SolitaireCoach(Coach):
    """The coach of the solitaire, under any of its rules."""

    def hint(self, record: Record) -> Hint:
        game = record.game
        assert isinstance(game, Solitaire)
        board: Board = record.position_to_play()

        is_any_face_down = any(UNKNOWN in fan for fan in game.as_seen(board).fans)
        if is_any_face_down:
            return _estimated_hint(game, board)
        best_lines = Analysis(record).best_lines()
        if not best_lines:  # time ran out
            return _estimated_hint(game, board)
        return _proved_hint(board, best_lines, game.wrap)

    def winnable(self, record: Record) -> Winnable:
        analysis = _analyse_in_hindsight(record)
        ply, solution = analysis.last_chance()
        is_last_board = ply == len(record.moves)

        if solution.verdict == "winnable" and is_last_board:
            return Winnable(verdict="winnable", last_winnable=ply, text="Proved: this can be won.")
        if solution.verdict == "winnable":
            text = f"Proved: this can no longer be won. {_chance_lost(analysis, ply)}"
            return Winnable(verdict="unwinnable", last_winnable=ply, text=text)
        if solution.verdict == "unknown" and is_last_board:
            return Winnable(verdict="unknown", last_winnable=None, text=_NO_TIME)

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
        analysis = _analyse_in_hindsight(record)
        ply, solution = analysis.last_chance()

        if solution.verdict == "unwinnable":
            return _review_by_cards(analysis)
        if solution.verdict == "unknown":
            steps = _steps(analysis, "unknown", until=ply)
            return Review(summary=_NO_TIME, mistakes=[], remarks=[], steps=steps)
        if ply == len(record.moves):
            return _review_of_kept_win(analysis)
        return _review_of_lost_win(analysis, ply, better=solution.moves[0])


def _analyse_in_hindsight(record: Record) -> Analysis:
    """An analysis with every card face up, unless that would spoil a hidden game."""
    if record.game.rules["hidden"] and not record.is_over:
        raise InputError(
            "that would give away the face-down cards: ask again when the game is over"
        )
    return Analysis(record)


# Hints


def _proved_hint(board: Board, best_lines: dict[int, tuple[int, ...]], wrap: bool) -> Hint:
    """A hint from the solver, given each best move and a line that it begins."""
    best_moves = list(best_lines)
    line = best_lines[best_moves[0]]

    if len(line) == board.cards_left:
        aim = "keeps the game winnable"
        outlook = "Proved: this move keeps the game winnable."
    else:
        aim = "lets you play the most cards"
        lost = "this cannot be won, and " if wrap else ""  # without wrap, nobody expects to win
        outlook = f"Proved: {lost}the most that you can still play is {count_cards(len(line))}."

    look_ahead = Question(
        f"Look ahead: which card {aim}?", answers=best_moves, follow_up=f"That one {aim}."
    )
    questions = [*rules_of_thumb(board, wrap), look_ahead]
    worse_moves = set(board.playable(wrap)) - set(best_moves)
    return make_hint(
        first_sound_question(questions, mistakes=worse_moves),
        move=line[0],
        reason=reason(board, line, wrap),
        proved=True,
        outlook=outlook,
    )


def _estimated_hint(game: Solitaire, board: Board) -> Hint:
    """A hint from an agent that sees what the player does, and is kept from plain dead ends."""
    seen = game.as_seen(board)
    mistakes = dead_ends(seen, game.wrap)
    observation, mask = board.observe(game.hidden, game.wrap)
    mask[mistakes] = 0
    with _estimator_lock:
        move = _estimator(game).act(observation, mask)

    return make_hint(
        first_sound_question(rules_of_thumb(seen, game.wrap), mistakes),
        move=move,
        reason=reason(seen, (move,), game.wrap),
        proved=False,
        outlook="This is an estimate, from the cards that you can see.",
    )


@cache
def _estimator(game: Solitaire) -> Agent:
    """The agent behind an estimate. No network is trained for the game without wrap."""
    return load_for(game, "net" if game.wrap else "heuristic")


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
    blame = _blame(analysis, ply, better, cost="lost the game", gain="would have kept the win")
    if analysis.game.hidden and analysis.was_bad_luck(ply, better):
        blame["text"] += (
            " You could not have known: "
            "with the face-down cards in another order, yours wins instead."
        )
    return Review(
        summary=f"Proved: {_name_start(analysis)} could be won. {_chance_lost(analysis, ply)}",
        mistakes=[make_mistake(blame, before="win", after="loss")],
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
    found = analysis.first_trap(end)
    if found is None:
        return []
    ply, trap = found
    move_name = _name_move(analysis, ply, begins_sentence=True)
    trap_name = _name_card(analysis, ply, trap)
    remark = Remark(
        ply=ply,
        seat=0,
        move=analysis.moves[ply],
        better=None,
        text=f"{move_name} was well chosen: {trap_name} would have lost.",
        why=f"{trap_name} was a trap. {_why_lost(analysis, ply, trap)}",
    )
    return [remark]


# Reviews of a game that was lost from the start


def _review_by_cards(analysis: Analysis) -> Review:
    """The review of a game that could never be won, which is judged by the cards played."""
    lines = analysis.longest_lines()
    totals: list[int | None] = []  # from each board, the most cards that the game can come to
    for ply, line in enumerate(lines):
        totals.append(None if line.max_played is None else ply + line.max_played)
    steps = [_step_by_cards(ply, total) for ply, total in enumerate(totals)]

    slips: list[Mistake] = []
    for ply in range(len(analysis.moves)):
        before = totals[ply]
        after = totals[ply + 1]
        if before is None or after is None or after >= before:
            continue
        blame = _blame(
            analysis,
            ply,
            better=lines[ply].moves[0],
            cost=f"cost {count_cards(before - after)}",
            gain=f"would have let you play {before} in all",
        )
        slips.append(make_mistake(blame, before=count_cards(before), after=count_cards(after)))

    summary = _never_winnable(analysis)
    if totals[0] is not None:
        best_line = "The best line, seen face up," if analysis.game.hidden else "The best line"
        played = len(analysis.moves)
        summary += f" {best_line} plays {count_cards(totals[0])}, and this game played {played}."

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


def _blame(analysis: Analysis, ply: int, better: int, *, cost: str, gain: str) -> Remark:
    """A remark that says what the move at this ply cost, and what `better` would have gained."""
    move = analysis.moves[ply]
    move_name = _name_move(analysis, ply, begins_sentence=True)
    better_name = _name_card(analysis, ply, better)
    return Remark(
        ply=ply,
        seat=0,
        move=move,
        better=better,
        text=f"{move_name} {cost}. {better_name} {gain}.",
        why=_why_lost(analysis, ply, move),
    )


def _why_lost(analysis: Analysis, ply: int, fan: int) -> str:
    """What is wrong with playing this fan at this ply."""
    after = analysis.board_after(ply, fan)
    most_playable = analysis.solve(after, max_played=True).max_played
    return why_lost(analysis.boards[ply], after, analysis.game.wrap, most_playable)


def _chance_lost(analysis: Analysis, ply: int) -> str:
    return f"The chance was lost with {_name_move(analysis, ply)}."


def _never_winnable(analysis: Analysis) -> str:
    if _is_whole_deal(analysis) and not analysis.game.wrap:
        return "Without wrap, the aim is to play as many cards as you can."
    return f"Proved: {_name_start(analysis)} could never be won."


def _name_start(analysis: Analysis) -> str:
    return "this deal" if _is_whole_deal(analysis) else "the position that this game began from"


def _name_move(analysis: Analysis, ply: int, *, begins_sentence: bool = False) -> str:
    """Such as "move 7 (Q♦ from fan c)". Only the moves of a whole deal have numbers."""
    card = _name_card(analysis, ply, analysis.moves[ply])
    if not _is_whole_deal(analysis):
        return card
    word = "Move" if begins_sentence else "move"
    return f"{word} {ply + 1} ({card})"


def _name_card(analysis: Analysis, ply: int, fan: int) -> str:
    """Such as "Q♦ from fan c"."""
    return analysis.game.describe_move(analysis.boards[ply], fan)


def _is_whole_deal(analysis: Analysis) -> bool:
    """Whether the game began with all its cards, and not from a position in progress."""
    return analysis.boards[0].cards_played == 0
