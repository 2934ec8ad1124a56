"""The cards that a board leaves out, and whether play can account for them."""

from collections import Counter
from typing import NamedTuple

from ...core.checks import InputError, flag
from .board import CARD_NAMES, RANK_NAMES, Board
from .rules import RANKS


class PlayedCards(NamedTuple):
    cards: tuple[
        str, ...
    ]  # by rank, since their order of play is unknown; the hole's top card is among them
    warning: (
        str | None
    )  # a sentence, if these cannot be the moves of a game that began with the ace of spades


def played_cards(board: Board, wrap: bool = True) -> PlayedCards:
    """The cards taken as played, to show to whoever typed the board: one left out by mistake is among them.

    Args:
        board: A board with every card face up.
        wrap: Whether kings and aces join.

    Returns:
        The cards, which for a whole deal are none, and a warning or None.
    """
    on_table = {card for fan in board.fans for card in fan}
    if any("?" in card for card in (board.hole, *on_table)):
        raise InputError("this needs the rank and suit of every card")
    if not board.cards_played:
        return PlayedCards((), None)
    in_hole = [card for card in CARD_NAMES if card not in on_table]
    if "AS" in on_table:
        warning = "The ace of spades is in a fan, so one of these cards must have begun the game."
    elif not _is_chain(in_hole, board.hole, flag("wrap", wrap)):
        warning = (
            f"No chain from the ace of spades to {board.hole} uses just these cards: "
            "one of them may have been left out of the board by mistake."
        )
    else:
        warning = None
    return PlayedCards(tuple(card for card in in_hole if card != "AS"), warning)


def _is_chain(cards: list[str], last: str, wrap: bool) -> bool:
    """Whether a walk round the ring of ranks, from an ace to `last`, can meet each of the cards once.

    Each card but the two ends touches two steps. The ring's length is odd, so that fixes how often the walk steps
    between each pair of neighbouring ranks. By Euler's theorem the walk exists if those steps join up.
    """
    visits = Counter(card[0] for card in cards)
    touching = [2 * visits[rank] - (rank == "A") - (rank == last[0]) for rank in RANK_NAMES]
    steps = [
        (sum(touching[::2]) - sum(touching[1::2])) // 2
    ]  # between king and ace, then ace and two, and so on
    for count in touching[: RANKS - 1]:
        steps.append(count - steps[-1])
    return min(steps) >= 0 and (wrap or not steps[0]) and sum(map(bool, steps)) >= len(visits) - 1
