"""The solitaire as text that fits 80 columns."""

import string
from collections.abc import Iterable

from ...core.checks import whole_number
from .board import Board, Fan, card_label
from .rules import DEPTH, FANS

FAN_NAMES = string.ascii_lowercase[:FANS]

_FANS_IN_A_ROW = 4
_CARD_WIDTH = 4
_FAN_WIDTH = DEPTH * _CARD_WIDTH + 7  # with its name, its marks and a gap


def to_text(board: Board, wrap: bool = True, highlight: Iterable[int] = ()) -> str:
    """Draw the hole, the fans and what can be played. `parse_board` reads the drawing back.

    Args:
        board: the position.
        wrap: whether ace and king are one rank apart.
        highlight: fans to draw between > and <.

    Returns:
        Lines of text, each with its line end.
    """
    playable = board.playable(wrap)
    highlighted = check_fans(highlight)

    heading = f"Black hole: {card_label(board.hole)}    {cards_left(board)}"
    if not wrap:
        heading += "    kings and aces do not join"

    cells = []
    for fan, cards in enumerate(board.fans):
        cells.append(_fan_cell(fan, cards, fan in playable, fan in highlighted))
    rows = []
    for first in range(0, FANS, _FANS_IN_A_ROW):
        rows.append("".join(cells[first : first + _FANS_IN_A_ROW]).rstrip())

    return "\n".join([heading, "", *rows, "", _status(board, playable), ""])


def check_fans(fans: Iterable[int]) -> set[int]:
    """The fans as a set, once each is known to be from 0 to 16."""
    return {whole_number("a fan", fan, 0, FANS - 1) for fan in fans}


def cards_left(board: Board) -> str:
    """Such as "12 cards left"."""
    if board.cards_left == 1:
        return "1 card left"
    return f"{board.cards_left} cards left"


def _fan_cell(fan: int, cards: Fan, is_playable: bool, is_highlighted: bool) -> str:
    labels = [card_label(card) for card in cards] if cards else ["-"]
    text = FAN_NAMES[fan] + ":" + "".join(label.rjust(_CARD_WIDTH) for label in labels)
    if is_playable:
        text += "*"
    text = f">{text}<" if is_highlighted else f" {text} "
    return text.ljust(_FAN_WIDTH)


def _status(board: Board, playable: list[int]) -> str:
    if playable:
        names = " ".join(FAN_NAMES[fan] for fan in playable)
        return f"The top card of each fan is last. * can be played: {names}"
    if board.cards_left:
        return "Stuck: no top card, the last of its fan, goes on the hole."
    return "Won: every card is in the black hole."
