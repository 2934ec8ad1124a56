"""A game in people's terms: positions to look at, and moves by name."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from ..core.arrays import Picture
from .common import place_name

# A `Position` in the pencil game and a `Board` in the solitaire. Each game takes only its own.
AnyPosition = Any


class GameDisplay(ABC):
    """The half of `Game` that records, reports and play use. No search or trainer needs it.

    It deals in one position at a time, and a move is always an action of the standard game.
    """

    seats: ClassVar[tuple[str, ...]]  # what people call the players, in the order of play
    place_noun: ClassVar[str]  # what a move names: "circle" or "fan"

    @abstractmethod
    def positions(self, moves: Sequence[int], start: Any = None) -> list[AnyPosition]:
        """Replay a game.

        Args:
            moves: the moves, in order.
            start: in the solitaire, a deal number or a `Board`. The pencil game ignores it.

        Returns:
            The position at the start, and after each move.

        Raises:
            IllegalMoveError: if a move is illegal.
        """

    @abstractmethod
    def render(self, position: AnyPosition, mode: str | None, highlight: Sequence[int] = ()) -> Any:
        """Draw a position as its player sees it.

        Args:
            position: what to draw.
            mode: one of the envs' render modes.
            highlight: the circles or fans to mark.

        Returns:
            Text for "ansi", a picture for "rgb_array", and otherwise None.
        """

    def text(self, position: AnyPosition, highlight: Sequence[int] = ()) -> str:
        """Draw a position as text, with the places in `highlight` marked."""
        return self.render(position, "ansi", highlight)

    def picture(self, position: AnyPosition, highlight: Sequence[int] = ()) -> Picture:
        """Draw a position as an RGB picture, with the places in `highlight` marked."""
        return self.render(position, "rgb_array", highlight)

    @abstractmethod
    def parse_move(self, word: str) -> int:
        """The action that a letter names. Raises `InputError` if it names none."""

    @abstractmethod
    def describe_move(self, position: AnyPosition, move: int) -> str:
        """A move in words, such as "7 in circle k" or "Q♦ from fan c"."""

    def describe_place(self, move: int) -> str:
        """Where a move is made, such as "circle k" or "fan c"."""
        return f"{self.place_noun} {place_name(move)}"
