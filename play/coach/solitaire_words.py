"""The words that the reviews of the open and the hidden solitaire share."""

from ...envs.solitaire.board import card_label
from ...solvers.solitaire.solver import SolitaireSolution
from .base import Mistake, Remark, make_mistake
from .solitaire_analysis import Analysis, best_totals
from .solitaire_reasons import count_cards, flaw

NO_TIME = "There was not enough time to find out."
NO_WRAP_AIM = "Without wrap, the aim is to play as many cards as you can."


def costly_moves(
    analysis: Analysis, lines: list[SolitaireSolution], first_ply: int = 0
) -> list[Mistake]:
    """The moves from `first_ply` on that cost cards, given each board's longest line."""
    totals = best_totals(lines)
    slips: list[Mistake] = []
    for ply in range(first_ply, len(analysis.moves)):
        before = totals[ply]
        after = totals[ply + 1]
        if before is None or after is None or after >= before:
            continue
        remark = blame(
            analysis,
            ply,
            better=lines[ply].moves[0],
            cost=f"cost {count_cards(before - after)}",
            gain=f"would have let you play {before} in all",
        )
        slips.append(make_mistake(remark, before=count_cards(before), after=count_cards(after)))
    return slips


def blame(analysis: Analysis, ply: int, better: int, *, cost: str, gain: str) -> Remark:
    """A remark that says what the move at this ply cost, and what `better` would have gained."""
    move = analysis.moves[ply]
    move_name = name_move(analysis, ply, begins_sentence=True)
    better_name = name_card(analysis, ply, better)
    return Remark(
        ply=ply,
        seat=0,
        move=move,
        better=better,
        text=f"{move_name} {cost}. {better_name} {gain}.",
        why=what_is_wrong(analysis, ply, move, better),
    )


def what_is_wrong(analysis: Analysis, ply: int, fan: int, better: int) -> str:
    """What is wrong with playing this fan at this ply, and not with `better`."""
    plain_flaw = flaw(analysis.boards[ply], better, fan, analysis.game.wrap)
    if plain_flaw:
        return plain_flaw

    after = analysis.board_after(ply, fan)
    played = card_label(after.hole)
    most_playable = analysis.solve(after, max_played=True).max_played
    if most_playable is None:
        return f"After {played}, no order plays every card."
    left = count_cards(after.cards_left)
    return f"After {played}, at most {most_playable} of the {left} left can be played."


def name_start(analysis: Analysis) -> str:
    return "this deal" if is_whole_deal(analysis) else "the position that this game began from"


def name_move(analysis: Analysis, ply: int, *, begins_sentence: bool = False) -> str:
    """Such as "move 7 (Q♦ from fan c)". Only the moves of a whole deal have numbers."""
    card = name_card(analysis, ply, analysis.moves[ply])
    if not is_whole_deal(analysis):
        return card
    word = "Move" if begins_sentence else "move"
    return f"{word} {ply + 1} ({card})"


def name_card(analysis: Analysis, ply: int, fan: int) -> str:
    """Such as "Q♦ from fan c"."""
    return analysis.game.describe_move(analysis.boards[ply], fan)


def is_whole_deal(analysis: Analysis) -> bool:
    """Whether the game began with all its cards, and not from a position in progress."""
    return analysis.boards[0].cards_played == 0
