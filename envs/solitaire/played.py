"""The cards that a board leaves out, and whether play can account for them."""

from collections import Counter
from typing import NamedTuple

from ...core.checks import InputError, flag
from .board import CARD_NAMES, FIRST_CARD, RANK_NAMES, Board, has_every_suit


class PlayedCards(NamedTuple):
    """The cards of a deal that a board takes as played.

    Attributes:
        cards: in order of rank, since their order of play is unknown. The hole's top card is among
            them, and the ace of spades is not.
        warning: a sentence, if no game that began with the ace of spades played just these.
    """

    cards: tuple[str, ...]
    warning: str | None


def played_cards(board: Board, wrap: bool = True) -> PlayedCards:
    """List the cards taken as played, to show to whoever typed the board.

    A card that they left out by mistake is among these.

    Args:
        board: a board with the rank and suit of every card.
        wrap: whether ace and king are one rank apart.

    Returns:
        The cards, which for a whole deal are none, and a warning or None.
    """
    if not has_every_suit(board):
        raise InputError("this needs the rank and suit of every card")
    if board.cards_played == 0:
        return PlayedCards(cards=(), warning=None)

    in_fans = {card for fan in board.fans for card in fan}
    in_hole = [card for card in CARD_NAMES if card not in in_fans]

    warning = None
    if FIRST_CARD in in_fans:
        warning = "The ace of spades is in a fan, so one of these cards must have begun the game."
    elif not _is_chain(in_hole, board.hole, flag("wrap", wrap)):
        warning = (
            f"No chain from the ace of spades to {board.hole} uses just these cards: "
            "one of them may have been left out of the board by mistake."
        )
    played = tuple(card for card in in_hole if card != FIRST_CARD)
    return PlayedCards(played, warning)


def _is_chain(cards: list[str], last: str, wrap: bool) -> bool:
    """Whether a walk round the cycle of ranks, from an ace to `last`, can meet each card once.

    As in budgets.py, the ranks' degrees fix how often the walk crosses each edge of the cycle. By
    Euler's theorem, the walk exists if the edges that it crosses join up.
    """
    visits = Counter(card[0] for card in cards)

    # The walk enters and leaves each card, but only leaves the first, and only enters the last.
    degrees = [2 * visits[rank] for rank in RANK_NAMES]
    degrees[RANK_NAMES.index("A")] -= 1
    degrees[RANK_NAMES.index(last[0])] -= 1

    # In the alternating sum of the degrees, every edge cancels but the one from king to ace.
    wrap_crossings = (sum(degrees[::2]) - sum(degrees[1::2])) // 2
    crossings = [wrap_crossings]  # then from ace to two, and so on
    for degree in degrees[:-1]:
        crossings.append(degree - crossings[-1])

    if min(crossings) < 0:
        return False
    if wrap_crossings > 0 and not wrap:
        return False
    # On a cycle, n ranks are joined up just when n - 1 or more of the edges between them are used.
    edges_used = sum(count > 0 for count in crossings)
    return edges_used >= len(visits) - 1
