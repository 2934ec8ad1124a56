"""The piles of cards that a board file lists, and the checks that make them a board."""

from typing import NamedTuple

from ....core.checks import InputError
from ..board import CARD_NAMES, FIRST_CARD, RANK_NAMES, Board
from ..rules import DEPTH, FANS, RANKS


class Pile(NamedTuple):
    """The cards of a fan or of the hole, as a file gives them."""

    where: str  # such as "line 3" or "fan 2", for messages
    cards: tuple[str, ...]


class Piles(NamedTuple):
    """All that a file gives, in either format."""

    hole: Pile | None  # None if the file does not name it
    fans: dict[int, Pile]  # by index, without those that the file skips


_MOST_MISSING_TO_NAME = 3
_SKIPPED_FAN = Pile(where="", cards=())
_DEFAULT_HOLE = Pile("the hole, since no 'Foundations:' line names another card", (FIRST_CARD,))


def to_board(piles: Piles) -> Board:
    """Make a board of the piles. Cards that they do not list count as played.

    Raises:
        InputError: if there are no cards, a fan is too tall, a card comes twice, or a card is
            missing that cannot have been played.
    """
    hole = _DEFAULT_HOLE if piles.hole is None else piles.hole
    fans = [piles.fans.get(index, _SKIPPED_FAN) for index in range(FANS)]

    # With no cards in its fans, a file is a won game only if it lists the hole and every fan.
    lists_everything = piles.hole is not None and len(piles.fans) == FANS
    if not any(fan.cards for fan in fans) and not lists_everything:
        raise InputError(
            "the board is empty: write one fan a line, top card last, as in 'QD JC 10C'"
        )

    listed = _listed_cards([hole, *fans])
    board = Board([fan.cards for fan in fans], hole.cards[0])
    missing = [card for card in CARD_NAMES if card not in listed]
    if not missing:
        return board

    reason = _why_not_played(missing, board.hole)
    if reason is None:
        return board
    explanation = f"{reason}, so nothing has been played"
    if piles.hole is None:
        explanation += "; a position in progress must name the card on its hole, as in 'Hole: 6S'"
    raise InputError(f"missing cards: {_as_printed(missing)} ({explanation})")


def _listed_cards(piles: list[Pile]) -> set[str]:
    """The cards of the piles, once no pile is too tall and no card comes twice."""
    where_listed: dict[str, str] = {}
    for pile in piles:
        if len(pile.cards) > DEPTH:
            raise InputError(
                f"{pile.where}: {len(pile.cards)} cards in a fan, which holds at most {DEPTH}"
            )
        for card in pile.cards:
            if card in where_listed:
                raise InputError(
                    f"{pile.where}: duplicate card {_as_printed([card])} "
                    f"(also on {where_listed[card]}){_say_what_was_meant(piles)}"
                )
            where_listed[card] = pile.where
    return set(where_listed)


def _say_what_was_meant(piles: list[Pile]) -> str:
    """If few cards are missing, one of them was likely meant in place of a duplicate."""
    listed = {card for pile in piles for card in pile.cards}
    missing = [card for card in CARD_NAMES if card not in listed]
    if not 0 < len(missing) <= _MOST_MISSING_TO_NAME:
        return ""
    return f"; the board has no {_as_printed(missing)}"


def _as_printed(cards: list[str]) -> str:
    """The cards with 10 for T, which everybody can read, whichever they typed."""
    return " ".join(cards).replace("T", "10")


def _why_not_played(missing: list[str], hole: str) -> str | None:
    """Why the missing cards cannot lie under the hole's top card, or None if they may."""
    if hole == FIRST_CARD:
        return "the ace of spades is on the hole"
    if FIRST_CARD in missing:
        return None

    # The ace of spades is in a fan, so the game began with another card. Unless that is the one
    # on the hole, the one on the hole was played on a missing card.
    hole_rank = RANK_NAMES.index(hole[0])
    neighbours = (RANK_NAMES[hole_rank - 1], RANK_NAMES[(hole_rank + 1) % RANKS])
    if any(card[0] in neighbours for card in missing):
        return None
    return f"{_as_printed([hole])} goes on none of them"
