"""All that play needs of a game beyond `Game`: how one starts, what the page draws, and who coaches it."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, NotRequired, TypedDict

from ..agents.base import SomeGame
from ..core.checks import InputError, flag, whole_number
from ..envs.common import place_name
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.pencil.rules import coordinates
from ..envs.pencil.text import mark
from ..envs.record import Record, RecordDocument, read_start
from ..envs.solitaire.board import card_label
from ..envs.solitaire.game import Solitaire
from ..envs.solitaire.played import played_cards
from ..solvers.solitaire.solver import solve_solitaire
from .coach.base import Coach
from .coach.pencil import FIRST_SEAT, PencilCoach
from .coach.solitaire import SolitaireCoach
from .puzzles import (
    GRADES,
    PENCIL_PUZZLES,
    SOLITAIRE_PUZZLES,
    Puzzles,
    pencil_puzzle,
    solitaire_puzzle,
)

_RANDOM_DEALS = 999_999_999  # short enough to read out to a friend
_SECONDS_A_DEAL = 3  # after which another is tried


class View(TypedDict):
    """What the page is told about a game, so that it needs no rules of its own."""

    record: RecordDocument
    over: bool
    notes: NotRequired[list[str]]  # for a new game: what to read before play starts


class Circle(TypedDict):
    name: str
    row: int
    place: int
    owner: int | None
    number: int | None
    neighbours: list[int]
    sums: tuple[int, int]


class PencilView(View):
    mover: int
    next_number: int
    hole: int | None
    winner: int | None
    circles: list[Circle]


class SolitaireView(View):
    won: bool
    hole: str
    fans: Sequence[Sequence[str]]
    playable: list[int]
    cards_left: int
    cards_played: int


@dataclass(frozen=True)
class Table(ABC, Generic[SomeGame]):
    game: SomeGame
    coach: ClassVar[Coach]
    puzzles: ClassVar[Puzzles]
    words: ClassVar[str]  # what the terminal's help offers during play

    def start(
        self,
        deal: Any = None,
        board: Any = None,
        winnable: bool = False,
        puzzle: Any = None,
        seed: int | None = None,
    ) -> Record:
        """A new game.

        Args:
            deal: a solitaire's deal number.
            board: the text of a solitaire's board.
            winnable: whether a solitaire's random deal must be one that can be won.
            puzzle: the grade of a puzzle to start from, 1 to 4.
            seed: chooses the random deal or puzzle.
        """
        given = {
            name: value
            for name, value in {"deal": deal, "board": board}.items()
            if value is not None
        }
        if len(given) + flag("winnable", winnable) + (puzzle is not None) > 1:
            raise InputError("choose one of a deal number, a board, a winnable deal and a puzzle")
        rng = random.Random(seed if seed is None else whole_number("seed", seed, 0))
        if puzzle is not None:
            return self._puzzle(whole_number("a puzzle's grade", puzzle, 1, len(GRADES)), rng)
        return self._start(given, winnable, rng)

    @abstractmethod
    def _start(self, given: dict[str, Any], winnable: bool, rng: random.Random) -> Record: ...

    @abstractmethod
    def _puzzle(self, grade: int, rng: random.Random) -> Record: ...

    @abstractmethod
    def notes(self, record: Record) -> list[str]:
        """What a player should know before the first move of this game."""

    def as_shown(self, record: Record) -> SomeGame:
        """The rules by which the record's last position is drawn."""
        return self.game

    @abstractmethod
    def sample(self) -> Record:
        """A game in progress, in which any bot moves quickly."""

    @abstractmethod
    def view(self, record: Record) -> View:
        """The record's last position, for the page."""

    @abstractmethod
    def prompt(self, record: Record) -> str:
        """What the terminal asks the player to move."""


class PencilTable(Table[Pencil]):
    coach, puzzles, words = PencilCoach(), PENCIL_PUZZLES, "hint, undo, redo"

    def _start(self, given: dict[str, Any], winnable: bool, rng: random.Random) -> Record:
        if given or winnable:
            raise InputError("the pencil game starts from the empty board")
        return Record(self.game)

    def _puzzle(self, grade: int, rng: random.Random) -> Record:
        return pencil_puzzle(self.game, grade, rng)

    def notes(self, record: Record) -> list[str]:
        return [FIRST_SEAT[self.game.rows]] if self.game.rows in FIRST_SEAT else []

    def sample(self) -> Record:
        return Record(self.game, tuple(range(self.game.actions // 2)))

    def view(self, record: Record) -> PencilView:
        position = record.position
        return {
            "record": record.to_json(),
            "over": record.is_over,
            "mover": position.mover,
            "next_number": position.next_number,
            "hole": position.hole,
            "winner": position.winner,
            "circles": [
                {
                    "name": place_name(circle),
                    "row": row,
                    "place": place,
                    "owner": position.owner(circle),
                    "number": position.number(circle),
                    "neighbours": position.neighbours(circle),
                    "sums": position.sums(circle),
                }
                for circle, (row, place) in enumerate(coordinates(position.rows))
            ],
        }

    def prompt(self, record: Record) -> str:
        return f"Where do you write {mark(record.position.mover, record.position.next_number)}? "


class SolitaireTable(Table[Solitaire]):
    coach, puzzles, words = SolitaireCoach(), SOLITAIRE_PUZZLES, "hint, undo, redo, winnable, back"

    def _start(self, given: dict[str, Any], winnable: bool, rng: random.Random) -> Record:
        if given:
            return Record(self.game, (), read_start(given))
        if winnable and not self.game.wrap:
            raise InputError("no deal can be won without wrap")
        while True:
            record = Record(self.game, (), rng.randint(1, _RANDOM_DEALS))
            if _can_be_won(record) if winnable else not record.is_over:
                return record

    def _puzzle(self, grade: int, rng: random.Random) -> Record:
        return solitaire_puzzle(self.game, grade, rng)

    def notes(self, record: Record) -> list[str]:
        played, warning = played_cards(record.position, self.game.wrap)
        if not played:
            return []
        return [
            f"Taken as played already: {' '.join(map(card_label, played))}.",
            *filter(None, [warning]),
        ]

    def as_shown(self, record: Record) -> Solitaire:
        """The cards are turned up at the end."""
        return replace(self.game, hidden=False) if record.is_over else self.game

    def sample(self) -> Record:
        return self.start(deal=2)

    def view(self, record: Record) -> SolitaireView:
        board = record.position
        return {
            "record": record.to_json(),
            "over": record.is_over,
            "won": not board.cards_left,
            "hole": board.hole,
            "fans": self.as_shown(record).as_seen(board).fans,
            "playable": board.playable(self.game.wrap),
            "cards_left": board.cards_left,
            "cards_played": board.cards_played,
        }

    def prompt(self, record: Record) -> str:
        return "Your fan: "


def _can_be_won(record: Record) -> bool:
    return (
        solve_solitaire(record.position, memory_mb=16, time_limit=_SECONDS_A_DEAL).verdict
        == "winnable"
    )


_TABLES: dict[str, type[Table[Any]]] = {"pencil": PencilTable, "solitaire": SolitaireTable}


def table_for(game: Game) -> Table[Any]:
    """The table for a game. Raises ValueError if the game has options that are only for training."""
    if game != game.standard:
        raise InputError("cards and encoding are options for training, and cannot be played")
    return _TABLES[game.name](game)
