"""The opening book: the value of every early position, and `perfect`'s first moves.

A position's name is its moves as letters, such as "a h p". Of the positions that are alike by
symmetry, the book holds only the one with the `canonical` name. Values are for the player to move:
1 for a win, 0 for a draw and -1 for a loss.
"""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...core.files import parse_document, stamp
from ...envs.common import place_name
from ...envs.pencil import rules
from ...envs.pencil.position import Position, parse_circle

VERSION = 2
ROWS = 6  # of the bundled book
PLIES = 5  # a book knows the positions with fewer numbers placed than this
PATH = Path(__file__).with_name("book.json")

LETTERS = {1: "W", 0: "D", -1: "L"}
FILLED = "."  # in place of a letter, for a circle that is no move
_VALUE_OF_LETTER = {letter: value for value, letter in LETTERS.items()}
_VALUE_OF_WORD = {"win": 1, "draw": 0, "loss": -1}

# The space after an entry of either table, in the JSON of a book.
_AFTER_AN_ENTRY = re.compile(r'(\]\}?,|[WDL.]",) ')


class BookMove(NamedTuple):
    """The move that `perfect` makes in a position, and the position's value."""

    move: int
    value: int


@dataclass(frozen=True)
class Book:
    """An opening book. `Book()` is one that knows nothing.

    Attributes:
        rows: the size of the board.
        positions: by name, for each position that `perfect` can meet in its own games: the letter
            of its move, and "win", "draw" or "loss".
        move_values: by name, for each position before the book's last ply: the value of each move,
            as a string with W, D, L or a dot for each circle.
    """

    rows: int = ROWS
    positions: dict[str, list[str]] = field(default_factory=dict)
    move_values: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Book":
        """Read a book file of any version."""
        stored = parse_document(path.read_bytes(), "book", VERSION, path)
        return cls(
            rows=stored["rows"],
            positions=stored["positions"],
            move_values=stored.get("move_values", {}),  # version 1 has none
        )

    def to_json(self) -> str:
        """The text of a book file, with a line for each position."""
        contents = {"rows": self.rows, "positions": self.positions, "move_values": self.move_values}
        text = json.dumps(stamp("book", VERSION) | contents)
        return _AFTER_AN_ENTRY.sub(r"\1\n", text) + "\n"

    def look_up(self, position: Position) -> BookMove | None:
        """`perfect`'s move here, or None if its own games do not lead here within the book."""
        if position.rows != self.rows or len(position.moves) >= PLIES:
            return None
        name, symmetry = canonical(position.moves, self.rows)
        if name not in self.positions:
            return None

        letter, result = self.positions[name]
        move_in_image = parse_circle(letter, self.rows)
        return BookMove(move=symmetry.index(move_in_image), value=_VALUE_OF_WORD[result])

    def value(self, position: Position) -> int | None:
        """The position's value, or None if it is beyond the book."""
        if position.rows != self.rows:
            return None
        # A value is stored under the position one move earlier, as the value of that move.
        parent, symmetry = canonical(position.moves[:-1], self.rows)
        if parent not in self.move_values:
            return None

        letters = self.move_values[parent]
        if not position.moves:  # the empty board has no parent, so these are its own moves
            return max(_VALUE_OF_LETTER[letter] for letter in letters)
        last_move_in_image = symmetry[position.moves[-1]]
        return -_VALUE_OF_LETTER[letters[last_move_in_image]]


@cache
def bundled() -> Book:
    """The book of the 21-circle game that comes with the package."""
    return Book.read(PATH)


def look_up(position: Position) -> BookMove | None:
    """As `Book.look_up`, in the bundled book."""
    return bundled().look_up(position)


def canonical(moves: tuple[int, ...], rows: int) -> tuple[str, list[int]]:
    """Give one name to a position and to all its rotations and reflections.

    Args:
        moves: the circles filled so far, in order.
        rows: the size of the board.

    Returns:
        The name of the image whose moves sort first; and the symmetry that leads to that image, as
        the circle that each circle goes to.
    """

    def image_under(symmetry: list[int]) -> list[int]:
        return [symmetry[move] for move in moves]

    symmetry = min(rules.symmetries(rows).tolist(), key=image_under)
    name = " ".join(map(place_name, image_under(symmetry)))
    return name, symmetry
