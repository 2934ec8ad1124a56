"""The solitaire as text that fits 80 columns."""

import string
from collections.abc import Iterable

from ...core.checks import whole_number
from .board import Board
from .board import card_label as card_label
from .rules import DEPTH, FANS

FAN_NAMES = string.ascii_lowercase[:FANS]
_COLUMNS = 4


def check_fans(fans: Iterable[int]) -> set[int]:
    return {whole_number("a fan", fan, 0, FANS - 1) for fan in fans}


def cards_left(board: Board) -> str:
    return f"{board.cards_left} card{'' if board.cards_left == 1 else 's'} left"


def to_text(board: Board, wrap: bool = True, highlight: Iterable[int] = ()) -> str:
    """The hole, the fans and what can be played. Fans in `highlight` stand between > and <."""
    playable, ringed = board.playable(wrap), check_fans(highlight)
    cells = []
    for fan, cards in enumerate(board.fans):
        labels = [card_label(card) for card in cards] or ["-"]
        spread = "".join(f"{label:>4}" for label in labels) + "*" * (fan in playable)
        left, right = "><" if fan in ringed else "  "
        cells.append(f"{left}{FAN_NAMES[fan]}:{spread}{right}".ljust(4 * DEPTH + 7))
    rows = ["".join(cells[start : start + _COLUMNS]).rstrip() for start in range(0, FANS, _COLUMNS)]
    if playable:
        status = "The top card of each fan is last. * can be played: " + " ".join(
            FAN_NAMES[fan] for fan in playable
        )
    elif board.cards_left:
        status = "Stuck: no top card, the last of its fan, goes on the hole."
    else:
        status = "Won: every card is in the black hole."
    heading = f"Black hole: {card_label(board.hole)}    {cards_left(board)}"
    return "\n".join(
        [heading if wrap else heading + "    kings and aces do not join", "", *rows, "", status, ""]
    )
