"""The review of a hidden solitaire. It blames a move only for what the player could know."""

from ...envs.record import Record
from ...envs.solitaire.board import card_label
from ...solvers.solitaire.odds import say_chance, say_chances, times_in
from .base import Mistake, Remark, Review, Step, make_mistake
from .hidden_odds import Odds, odds_in_reach
from .hindsight import Hindsight
from .solitaire_analysis import Analysis
from .solitaire_reasons import count_cards, dead_ends, has_face_down_cards, moves_that_go_on
from .solitaire_words import costly_moves, name_card, name_move


def hidden_review(record: Record) -> Review:
    """Judge a finished game by the odds, and say apart from that what hindsight shows."""
    hindsight = Hindsight(record)
    analysis = hindsight.analysis
    odds_by_ply = odds_in_reach(analysis.boards, analysis.game.wrap)

    # Moves that gave up some chance.
    mistakes = []
    remarks = []
    for ply, odds in odds_by_ply.items():
        move = analysis.moves[ply]
        if odds.is_mistake(move):
            mistakes.append(_mistake(analysis, ply, odds))
        elif not odds.is_nearly_best(move):
            remarks.append(_slip(analysis, ply, odds))

    # Without wrap the cards are the result, so it is a mistake to waste any that were all in view.
    if hindsight.lines and not analysis.game.wrap:
        mistakes += _cards_wasted_in_view(hindsight)

    # How a lost game came to be lost. Only the first thing that is said of a move is kept.
    for remark in _causes_of_loss(hindsight, odds_by_ply):
        if all(remark["ply"] != said["ply"] for said in (*mistakes, *remarks)):
            remarks.append(remark)

    chosen_mistakes = [mistake for mistake in mistakes if mistake["ply"] >= record.opening]
    remarks.sort(key=lambda remark: remark["ply"])
    return Review(
        summary=_summary(hindsight, odds_by_ply, len(chosen_mistakes)),
        mistakes=mistakes,
        remarks=remarks,
        steps=_steps(hindsight, odds_by_ply),
        hindsight=True,
    )


# Blame


def _mistake(analysis: Analysis, ply: int, odds: Odds) -> Mistake:
    before, after, out_of = times_in(odds.best, odds.chances[analysis.moves[ply]])
    remark = _beside_best(analysis, ply, odds, verdict="was a mistake")
    return make_mistake(remark, before=f"{before} in {out_of}", after=f"{after} in {out_of}")


def _slip(analysis: Analysis, ply: int, odds: Odds) -> Remark:
    remark = _beside_best(analysis, ply, odds, verdict="was a small slip")
    remark["kind"] = "slip"
    return remark


def _beside_best(analysis: Analysis, ply: int, odds: Odds, verdict: str) -> Remark:
    """A remark that sets the odds of the move at this ply beside those of a best one."""
    move = analysis.moves[ply]
    better = odds.best_moves[0]
    its_odds, best_odds = say_chances(odds.chances[move], odds.best)
    text = (
        f"{name_move(analysis, ply, begins_sentence=True)} {verdict}. "
        f"It wins {its_odds}, and {name_card(analysis, ply, better)} wins {best_odds}."
    )
    why = "These odds use only what you could see, and count on best play afterwards."
    return Remark(ply=ply, seat=0, move=move, better=better, text=text, why=why)


def _cards_wasted_in_view(hindsight: Hindsight) -> list[Mistake]:
    """The moves that cost cards once none was face down, in a game that could never be won."""
    analysis = hindsight.analysis
    for ply, board in enumerate(analysis.boards):
        if not has_face_down_cards(analysis.game.as_seen(board)):
            return costly_moves(analysis, hindsight.lines, first_ply=ply)
    return []


# What is not blame


def _causes_of_loss(hindsight: Hindsight, odds_by_ply: dict[int, Odds]) -> list[Remark]:
    """Remarks on a dead end, on bad luck, and on a turn that only hindsight shows."""
    analysis = hindsight.analysis
    if _is_won(analysis):
        return []

    remarks = _needless_dead_end(analysis)
    unlucky_ply = _unlucky_ply(analysis, odds_by_ply)
    if unlucky_ply is not None:
        remarks.append(_bad_luck(analysis, unlucky_ply, odds_by_ply[unlucky_ply]))
    if hindsight.solution.verdict == "winnable" and hindsight.last_ply not in odds_by_ply:
        remarks.append(hindsight.turning_point())
    return remarks


def _needless_dead_end(analysis: Analysis) -> list[Remark]:
    """A remark on the last move, if it plainly ended the game and another plainly did not."""
    if not analysis.moves:
        return []
    ply = len(analysis.moves) - 1
    move = analysis.moves[ply]
    seen = analysis.game.as_seen(analysis.boards[ply])
    others = moves_that_go_on(seen, analysis.game.wrap)
    if not others or move not in dead_ends(seen, analysis.game.wrap):
        return []

    text = (
        f"{name_move(analysis, ply, begins_sentence=True)} left no card to play. "
        f"{name_card(analysis, ply, others[0])} would have kept the game going."
    )
    why = "You could see that from the top cards."
    return [Remark(ply=ply, seat=0, move=move, better=others[0], text=text, why=why, kind="slip")]


def _unlucky_ply(analysis: Analysis, odds_by_ply: dict[int, Odds]) -> int | None:
    """In a lost game, the ply of a good move that had a chance until it turned up a card."""
    hopeful_plies = [ply for ply, odds in odds_by_ply.items() if odds.best > 0]
    if not hopeful_plies:
        return None
    ply = hopeful_plies[-1]
    was_good = odds_by_ply[ply].is_nearly_best(analysis.moves[ply])
    return ply if was_good else None


def _bad_luck(analysis: Analysis, ply: int, odds: Odds) -> Remark:
    """The remark on a move that was the best, or very nearly, and then turned up a losing card."""
    move = analysis.moves[ply]
    quality = "a best move" if odds.is_best(move) else "nearly a best move"
    text = (
        f"Bad luck: {name_move(analysis, ply)} was {quality}, and wins "
        f"{say_chance(odds.chances[move])}. But it turned up {_card_turned_up(analysis, ply)}."
    )
    why = "With that card on top, no chance was left. Nobody could know that it lay there."
    return Remark(ply=ply, seat=0, move=move, better=None, text=text, why=why, kind="luck")


def _card_turned_up(analysis: Analysis, ply: int) -> str:
    fan = analysis.boards[ply + 1].fans[analysis.moves[ply]]
    return card_label(fan[-1])


# The whole game


def _steps(hindsight: Hindsight, odds_by_ply: dict[int, Odds]) -> list[Step]:
    """Each board as hindsight has it, with its odds where they are known."""
    steps = hindsight.steps()
    for ply, odds in odds_by_ply.items():
        step = steps[ply]
        step["chance"] = odds.best
        if odds.best > 0:
            step["text"] = f"From here, best play wins {say_chance(odds.best)}."
        elif hindsight.analysis.game.wrap:  # without it, the cards matter more than the win
            step["text"] = "From here there is no chance left to win."

    is_won = _is_won(hindsight.analysis)
    steps[-1]["chance"] = float(is_won)
    steps[-1]["text"] = "The game was won." if is_won else "No card fits."
    return steps


def _summary(hindsight: Hindsight, odds_by_ply: dict[int, Odds], mistake_count: int) -> str:
    analysis = hindsight.analysis
    is_won = _is_won(analysis)
    played = count_cards(len(analysis.moves))
    sentences = ["The game was won." if is_won else f"This game played {played}."]

    if mistake_count == 0:
        sentences.append("The coach found no mistake.")
    else:
        count = "1 mistake" if mistake_count == 1 else f"{mistake_count} mistakes"
        sentences.append(f"The coach found {count}, from what could be seen.")

    # Without wrap nobody expects to win, so there is no call to speak of odds.
    if analysis.game.wrap and len(odds_by_ply) < len(analysis.moves):
        sentences.append(_say_reach(len(odds_by_ply)))

    unlucky_ply = None if is_won else _unlucky_ply(analysis, odds_by_ply)
    if unlucky_ply is not None:
        card = _card_turned_up(analysis, unlucky_ply)
        sentences.append(f"The last chance went by bad luck, when {card} turned up.")
    if hindsight.solution.verdict == "unwinnable":
        sentences.append(hindsight.summary())
    return " ".join(sentences)


def _say_reach(moves_judged: int) -> str:
    if moves_judged == 0:
        return "The game ended too early to work out the odds."
    last_moves = "move" if moves_judged == 1 else f"{moves_judged} moves"
    return f"It knows the odds only for the last {last_moves}."


def _is_won(analysis: Analysis) -> bool:
    return analysis.boards[-1].cards_left == 0
