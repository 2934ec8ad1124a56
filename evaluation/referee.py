"""All that evaluation needs to know of a game: where it starts, how it is judged, and how results add up."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol

from ..core.arrays import Array
from ..core.progress import Progress
from .results import Played, Round, Tables

MOST_GAMES = 10_000_000
Match = tuple[int, ...]  # as many agents as the game has seats, by their places in the contest


class Scoreboard(Protocol):
    def add(self, games: Round) -> None: ...

    def tables(self, progress: Progress) -> Tables: ...


class Referee(ABC):
    """A subclass takes the game, the seed, and its own options. Each match plays each start from each seat."""

    unit: ClassVar[str]  # what `games` counts, for people
    games: int  # for each match
    chunks: Sequence[range]  # the starts' numbers. A chunk's first number seeds it
    settings: dict[
        str, Any
    ]  # all that decides the starts and the judging, as a job folder stores it

    @abstractmethod
    def starts(self, chunk: range, rotation: int) -> tuple[Array, list[Played]]:
        """The states at which games begin, and a new record for each, once the agents have moved up this many seats."""

    @abstractmethod
    def conclude(self, played: Played, end: Array) -> None:
        """Add the result to the record of a game that stopped at the state `end`."""

    @abstractmethod
    def judge(self, chunk: range, rounds: list[Round]) -> None:
        """Add the solver's findings to each record."""

    @abstractmethod
    def scoreboard(self, contest: Any, matches: list[Match]) -> Scoreboard: ...

    @staticmethod
    @abstractmethod
    def measure(game: Any) -> str:
        """The column of the standings that tells agents apart."""

    @staticmethod
    @abstractmethod
    def columns(played: Played, agents: list[str]) -> dict[str, Any]:
        """A game's players and result, for a spreadsheet."""
