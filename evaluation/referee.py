"""All that evaluation needs to know of a game: its starts, its judging, and its tables."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from ..core.arrays import State, States
from ..core.progress import Progress
from ..envs.solitaire.board import Board
from .contest import Contest
from .results import Played, Tables

MOST_GAMES = 10_000_000

Match = tuple[int, ...]  # as many agents as the game has seats, by their places in the contest


class MatchGame(NamedTuple):
    """One game of a contest, and who played it."""

    match: int  # the index of its match
    seating: tuple[int, ...]  # the agent in each seat
    record: Played


Round = list[MatchGame]  # every game from one start, match by match


class Starts(NamedTuple):
    """Games that are about to be played."""

    states: States
    records: list[Played]  # a new one for each


class Scoreboard(Protocol):
    """Adds games up as they arrive, so that a long job need not keep them."""

    def add(self, games: Round) -> None: ...

    def tables(self, progress: Progress) -> Tables: ...


class Referee(ABC):
    """Starts and judges games. Each match plays each start once from each seat.

    A subclass is made from the game, the seed, `analysis`, and options of its own.
    """

    unit: str  # what `games` counts, for people
    games: int  # for each match
    analysis: bool  # whether the solver judges the games
    chunks: Sequence[range]  # the starts' numbers. A chunk's first number seeds it
    settings: dict[str, object]  # all that decides the starts and the judging

    @abstractmethod
    def starts(self, chunk: range, rotation: int) -> Starts:
        """A chunk's games, for a match whose agents have moved up this many seats."""

    @abstractmethod
    def conclude(self, played: Played, end: State) -> None:
        """Add the result to the record of a game that stopped at the state `end`."""

    @abstractmethod
    def judge(self, chunk: range, rounds: list[Round]) -> None:
        """Add the solver's findings to each record."""

    def is_out_of_date(self, played: Played) -> bool:
        """Whether a stored game was judged as an earlier release did, and must be judged again."""
        return False

    def saved_start(self, played: Played) -> int | Board | None:
        """A game's start, as a saved game has it."""
        return played.get("deal")

    @abstractmethod
    def scoreboard(self, contest: Contest, matches: list[Match]) -> Scoreboard:
        """An empty scoreboard for these matches."""

    @staticmethod
    @abstractmethod
    def measure(game: Any) -> str:
        """The column of the standings that tells agents apart."""

    @staticmethod
    @abstractmethod
    def columns(played: Played, agents: list[str]) -> dict[str, object]:
        """A game's players and result, for a spreadsheet."""
