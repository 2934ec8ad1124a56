"""The opening book of the 21-circle game: the value of every early position, and `perfect`'s first moves."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...core.files import parse_document, stamp
from ...envs.common import place_name
from ...envs.pencil import rules
from ...envs.pencil.position import Position, parse_circle

VERSION, ROWS = 2, 6
PLIES = 5  # the book knows positions with fewer numbers placed than this
PATH = Path(__file__).with_name("book.json")
LETTERS = {1: "W", 0: "D", -1: "L"}
_VALUES = {letter: value for value, letter in LETTERS.items()}


@dataclass(frozen=True)
class Book:
    """Positions go by their `canonical` names, and values are for the player to move. The default knows nothing."""

    rows: int = ROWS
    positions: dict[str, list[str]] = field(
        default_factory=dict
    )  # a best move, and "win", "draw" or "loss"
    move_values: dict[str, str] = field(
        default_factory=dict
    )  # a letter for each circle, or a dot if it is filled

    @classmethod
    def read(cls, path: Path) -> "Book":
        stored = parse_document(path.read_bytes(), "book", VERSION, path)
        return cls(
            stored["rows"], stored["positions"], stored.get("move_values", {})
        )  # version 1 has none

    def to_json(self) -> str:
        """With a line for each position."""
        text = json.dumps(stamp("book", VERSION) | vars(self))
        return re.sub(r'(\]\}?,|[WDL.]",) ', r"\1\n", text) + "\n"

    def look_up(self, position: Position) -> tuple[int, int] | None:
        """The move that `perfect` makes here and the position's value, if its own games can lead here."""
        if position.rows != self.rows or len(position.moves) >= PLIES:
            return None
        name, symmetry = canonical(position.moves, self.rows)
        if name not in self.positions:
            return None
        move, value = self.positions[name]
        return symmetry.index(parse_circle(move, self.rows)), _VALUES[value[0].upper()]

    def value(self, position: Position) -> int | None:
        """1, 0 or -1, or None if the position is beyond the book."""
        name, symmetry = canonical(position.moves[:-1], position.rows)
        if position.rows != self.rows or name not in self.move_values:
            return None
        if not position.moves:
            return max(_VALUES[letter] for letter in self.move_values[name])
        return -_VALUES[self.move_values[name][symmetry[position.moves[-1]]]]


@cache
def bundled() -> Book:
    return Book.read(PATH)


def look_up(position: Position) -> tuple[int, int] | None:
    """As `Book.look_up`, in the bundled book."""
    return bundled().look_up(position)


def canonical(moves: tuple[int, ...], rows: int) -> tuple[str, list[int]]:
    """One name for a position and all its images, and the symmetry that leads to the image so named."""
    symmetry = min(
        rules.symmetries(rows).tolist(), key=lambda image: [image[move] for move in moves]
    )
    return " ".join(place_name(symmetry[move]) for move in moves), symmetry
