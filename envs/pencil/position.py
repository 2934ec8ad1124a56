"""A position of the pencil game in people's terms, and the letters that name its circles."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Integers, Mask, Observation, State
from ...core.checks import InputError, brief, one_of, whole_number
from ..common import PLACE_NAMES, Drawable, IllegalMoveError, place_name
from . import observation, rules


@dataclass(frozen=True, init=False)
class Position(Drawable):
    """A position of the pencil game.

    It is immutable and hashable. `print` draws it, and a notebook shows it as a picture. Circles
    are numbered from 0, and lettered from a, row by row from the top. Seat 0 moves first.

    Example:
        >>> position = Position("a i").play("b")
        >>> position.moves
        (0, 8, 1)
        >>> position.mover, position.next_number
        (1, 2)
        >>> position.sums(2)
        (3, 0)

    Args:
        moves: the circles filled so far, in order: indices, letters, or text such as "a i b".
        rows: the size of the triangle: 2, 5, 6, 9 or 10.

    Raises:
        IllegalMoveError: if a circle is filled twice, or the moves leave no hole.
        ValueError: if a move is not a circle of this board.
    """

    moves: tuple[int, ...]
    rows: int

    _game = "pencil"

    def __init__(self, moves: str | Iterable[int | str] = (), rows: int = 6) -> None:
        rows = one_of("rows", rows, rules.ROWS)
        circles = _parse_moves(moves, rows)
        # The class is frozen, so its attributes are set through its dict. The state follows from
        # the two fields, and is not one itself.
        vars(self).update(moves=circles, rows=rows, _state=_replay(circles, rows))

    @classmethod
    def from_state(cls, state: State) -> "Position":
        """Read one row of a `Game`'s states.

        Args:
            state: [state size].

        Returns:
            The position. Its numbers tell the order of its moves.
        """
        planes = _planes(state)
        first_numbers = planes[rules.NUMBERS]
        second_numbers = planes[rules.SEAT_PLANES + rules.NUMBERS]
        circles = len(first_numbers)

        # The turn on which each circle was filled, from 1. Empty circles get 0, and so sort first.
        turns = np.where(first_numbers > 0, 2 * first_numbers - 1, 2 * second_numbers)
        empty_count = circles - state[rules.PLY]
        moves = np.argsort(turns)[empty_count:]

        rows = math.isqrt(2 * circles)  # since 2 * circles is rows * (rows + 1)
        return cls(moves, rows)

    def state(self) -> State:
        """The position as one row of a `Game`'s states: a new array, [state size]."""
        return vars(self)["_state"].copy()

    def observe(self) -> tuple[Observation, Mask]:
        """Show the position to the player to move, as an agent's `act` takes it.

        Returns:
            observation: float32 [5 * circles + 2].
            mask: int8 [circles], 1 where a circle is empty.
        """
        observations, masks = observation.encode(self.state()[None])
        return observations[0], masks[0]

    def play(self, circle: int | str) -> "Position":
        """Make a move.

        Args:
            circle: where the mover writes, as an index or a letter.

        Returns:
            The next position. This one does not change.

        Raises:
            IllegalMoveError: if the circle is filled, or the game is over.
        """
        return Position((*self.moves, circle), self.rows)

    @property
    def mover(self) -> int:
        """The seat to move: 0 or 1."""
        return len(self.moves) % 2

    @property
    def next_number(self) -> int:
        """The number that the mover writes."""
        return len(self.moves) // 2 + 1

    @property
    def empty(self) -> list[int]:
        """The empty circles, in rising order."""
        circles = range(rules.circle_count(self.rows))
        return [circle for circle in circles if circle not in self.moves]

    @property
    def hole(self) -> int | None:
        """The last empty circle once the game is over, and None until then."""
        empty = self.empty
        return empty[0] if len(empty) == 1 else None

    @property
    def winner(self) -> int | None:
        """The seat that won. It is None for a draw, and while the game goes on."""
        if self.hole is None:
            return None
        first_players_margin = rules.margin(self.state(), seat=0, forfeit=0)
        if first_players_margin == 0:
            return None
        return 0 if first_players_margin > 0 else 1

    def owner(self, circle: int) -> int | None:
        """The seat that wrote in `circle`, or None if it is empty."""
        ply = self._ply_of(circle)
        return None if ply is None else ply % 2

    def number(self, circle: int) -> int | None:
        """The number in `circle`, or None if it is empty."""
        ply = self._ply_of(circle)
        return None if ply is None else ply // 2 + 1

    def neighbours(self, circle: int) -> list[int]:
        """The circles that touch `circle`, clockwise from the upper left."""
        circle = parse_circle(circle, self.rows)
        padded = rules.neighbour_table(self.rows)[circle].tolist()
        return [neighbour for neighbour in padded if neighbour >= 0]

    def sums(self, circle: int) -> tuple[int, int]:
        """Each player's sum round `circle`, seat 0 first: their scores, if it is the hole."""
        circle = parse_circle(circle, self.rows)
        planes = _planes(vars(self)["_state"])
        first_sum = int(planes[rules.SUMS, circle])
        second_sum = int(planes[rules.SEAT_PLANES + rules.SUMS, circle])
        return first_sum, second_sum

    def _ply_of(self, circle: int) -> int | None:
        """How many moves came before the one that filled `circle`, or None if it is empty."""
        circle = parse_circle(circle, self.rows)
        return self.moves.index(circle) if circle in self.moves else None


def parse_circle(move: object, rows: int) -> int:
    """Read a circle that is given by its letter, or by its index as a number or as text."""
    circles = rules.circle_count(rows)
    last = circles - 1
    if type(move) is int and 0 <= move <= last:  # a strategy asks this of every circle, every move
        return move
    if not isinstance(move, str):
        return whole_number("a circle", move, 0, last)

    word = move.strip().lower()
    if word in PLACE_NAMES[:circles]:
        return PLACE_NAMES.index(word)
    if re.fullmatch("[0-9]{1,3}", word) and int(word) <= last:
        return int(word)
    raise InputError(f"{brief(move)} is not a circle: use a to {place_name(last)}, or 0 to {last}")


def read_start(options: Mapping[str, Any], rows: int, moves_needed: int = 1) -> State:
    """Make the state that an env's reset option `moves` asks for.

    Args:
        options: the reset options.
        rows: the size of the triangle.
        moves_needed: how many moves must be left in the game.
    """
    position = Position(options.get("moves", ()), rows)
    moves_left = len(position.empty) - 1
    if moves_left < moves_needed:
        raise InputError(
            f"after these {len(position.moves)} moves there is no move left for the player"
        )
    return position.state()


def _parse_moves(moves: object, rows: int) -> tuple[int, ...]:
    if isinstance(moves, np.ndarray):
        moves = moves.tolist()
    if isinstance(moves, str):
        moves = moves.replace(",", " ").split()
    if not isinstance(moves, Iterable) or isinstance(moves, bytes | dict | set):
        raise InputError(f"moves must be a list of circles, not {brief(moves)}")
    return tuple(parse_circle(move, rows) for move in moves)


def _replay(moves: tuple[int, ...], rows: int) -> State:
    """The state after `moves`, which must be legal."""
    game_length = rules.circle_count(rows) - 1
    if len(moves) > game_length:
        raise IllegalMoveError(f"too many moves: the game ends after {game_length}")

    state = rules.new_states(rows, 1)[0]
    played = rules.play_all(state, rules.neighbour_table(rows), np.array(moves, np.int64))
    if played < len(moves):
        circle = moves[played]
        raise IllegalMoveError(
            f"move {played + 1}: circle {place_name(circle)} ({circle}) is already filled"
        )
    return state


def _planes(state: State) -> Integers:
    """A view of a state as [planes, circles]."""
    return state[: rules.PLY].reshape(rules.PLANES, -1)
