"""A position of the pencil game in people's terms, and the letters that name its circles."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.checks import InputError, brief, one_of, whole_number
from ..common import PLACE_NAMES, Drawable, IllegalMoveError, place_name
from . import observation, rules


def parse_circle(move: Any, rows: int) -> int:
    """A circle given by its letter or its index."""
    circles = rules.circle_count(rows)
    if not isinstance(move, str):
        return whole_number("a circle", move, 0, circles - 1)
    word = move.strip().lower()
    if word in PLACE_NAMES[:circles]:
        return PLACE_NAMES.index(word)
    if re.fullmatch("[0-9]{1,3}", word) and int(word) < circles:
        return int(word)
    raise InputError(
        f"{brief(move)} is not a circle: use a to {PLACE_NAMES[circles - 1]}, or 0 to {circles - 1}"
    )


@dataclass(frozen=True, init=False)
class Position(Drawable):
    """A position of the pencil game. It is immutable, and `print` draws it. Seat 0 moves first.

    Args:
        moves: the circles filled so far, in order: indices, letters, or text such as "a i b".
        rows: the size of the triangle: 2, 5, 6, 9 or 10.
    """

    moves: tuple[int, ...]
    rows: int
    _game = "pencil"

    def __init__(self, moves: str | Iterable[int | str] = (), rows: int = 6) -> None:
        rows = one_of("rows", rows, rules.ROWS)
        if isinstance(moves, np.ndarray):
            moves = moves.tolist()
        if isinstance(moves, str):
            moves = moves.replace(",", " ").split()
        elif not isinstance(moves, Iterable) or isinstance(moves, bytes | dict | set):
            raise InputError(f"moves must be a list of circles, not {brief(moves)}")
        played = tuple(parse_circle(move, rows) for move in moves)
        state = rules.new_states(rows, 1)[0]
        if len(played) >= rules.circle_count(rows):
            raise IllegalMoveError(
                f"too many moves: the game ends after {rules.circle_count(rows) - 1}"
            )
        for count, circle in enumerate(played, 1):
            if not rules.play(state, rules.neighbour_table(rows), circle):
                raise IllegalMoveError(
                    f"move {count}: circle {place_name(circle)} ({circle}) is already filled"
                )
        vars(self).update(moves=played, rows=rows, _state=state)

    @classmethod
    def from_state(cls, state: Array) -> "Position":
        """The position in one row of a `Game`'s states."""
        circles = len(state) // rules.PLANES
        planes = state[: rules.PLY].reshape(rules.PLANES, circles)
        turns = np.where(planes[0] > 0, 2 * planes[0] - 1, 2 * planes[2])
        return cls(np.argsort(turns)[circles - state[rules.PLY] :], int((2 * circles) ** 0.5))

    def state(self) -> Array:
        """The position as one row of a `Game`'s states, [state size]."""
        return vars(self)["_state"].copy()

    def observe(self) -> tuple[Array, Array]:
        """The observation [5 * circles + 2] and mask [circles] of the player to move, as an agent takes them."""
        observations, masks = observation.encode(self.state()[None])
        return observations[0], masks[0]

    def play(self, circle: int | str) -> "Position":
        """The position after the mover writes in `circle`, an index or a letter. Raises `IllegalMoveError`."""
        return Position((*self.moves, circle), self.rows)

    @property
    def mover(self) -> int:
        """The seat to move."""
        return len(self.moves) % 2

    @property
    def next_number(self) -> int:
        """The number that the mover writes."""
        return len(self.moves) // 2 + 1

    @property
    def empty(self) -> list[int]:
        """The empty circles, in rising order."""
        return [
            circle for circle in range(rules.circle_count(self.rows)) if circle not in self.moves
        ]

    @property
    def hole(self) -> int | None:
        """The last empty circle, once the game is over."""
        empty = self.empty
        return empty[0] if len(empty) == 1 else None

    @property
    def winner(self) -> int | None:
        """The seat that won; None for a draw, or while the game goes on."""
        margin = 0 if self.hole is None else rules.margin(self.state(), 0, 0)
        return None if margin == 0 else int(margin < 0)

    def owner(self, circle: int) -> int | None:
        """The seat that wrote in `circle`, or None if it is empty."""
        circle = parse_circle(circle, self.rows)
        return self.moves.index(circle) % 2 if circle in self.moves else None

    def number(self, circle: int) -> int | None:
        """The number in `circle`, or None if it is empty."""
        circle = parse_circle(circle, self.rows)
        return self.moves.index(circle) // 2 + 1 if circle in self.moves else None

    def neighbours(self, circle: int) -> list[int]:
        """The circles that touch `circle`, clockwise from the top."""
        return [
            int(other)
            for other in rules.neighbour_table(self.rows)[parse_circle(circle, self.rows)]
            if other >= 0
        ]

    def sums(self, circle: int) -> tuple[int, int]:
        """The first and the second player's sums round a circle."""
        planes = self.state()[: rules.PLY].reshape(rules.PLANES, -1)
        first, second = planes[
            [rules.SUMS, 2 + rules.SUMS], parse_circle(circle, self.rows)
        ].tolist()
        return first, second


def read_start(options: Any, rows: int, moves_needed: int = 1) -> Array:
    """The state that the reset option `moves` asks for."""
    position = Position(options.get("moves", ()), rows)
    if len(position.empty) <= moves_needed:
        raise InputError(
            f"after these {len(position.moves)} moves there is no move left for the player"
        )
    return position.state()
