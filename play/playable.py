"""Each game as people play it: how it starts, how it is shown, and who coaches it.

The terminal and the server ask a `PlayableGame` for all that they need beyond the rules.
"""

import random
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

from ..core.checks import InputError, flag, whole_number
from ..envs.common import place_name
from ..envs.display import AnyPosition
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.pencil.position import Position
from ..envs.pencil.rules import coordinates
from ..envs.pencil.text import mark
from ..envs.record import Record, read_start
from ..envs.solitaire.board import Board, card_label
from ..envs.solitaire.game import Solitaire
from ..envs.solitaire.played import played_cards
from ..solvers.solitaire.solver import solve_solitaire
from .coach.base import Coach
from .coach.pencil import FIRST_SEAT, PencilCoach
from .coach.solitaire import SolitaireCoach
from .puzzles import GRADES, PENCIL_PUZZLES, SOLITAIRE_PUZZLES, pencil_puzzle, solitaire_puzzle
from .replies import Circle, PencilView, Puzzles, SolitaireView, View

_LAST_RANDOM_DEAL = 999_999_999  # short enough to read out to a friend
_SAMPLE_DEAL = 2  # it has a first move under every set of rules
_SECONDS_A_DEAL = 3  # to prove that it can be won, after which another is tried
_MEMORY_MB = 16


class PlayableGame(ABC):
    """A game under one set of rules, with what a person needs to play it. It holds no position."""

    coach: ClassVar[Coach]
    puzzles: ClassVar[Puzzles]
    help_words: ClassVar[str]  # the commands for this game that the terminal's help lists first

    def start(
        self,
        *,
        deal: object = None,
        board: str | None = None,
        winnable: bool = False,
        puzzle: int | None = None,
        seed: int | None = None,
    ) -> Record:
        """Start a game. At most one of `deal`, `board`, `winnable` and `puzzle` may be given.

        Args:
            deal: a solitaire's deal number, or its digits.
            board: the text of a solitaire's board.
            winnable: whether a solitaire's random deal must be one that can be won.
            puzzle: the grade of a puzzle to start from, 1 to 4.
            seed: chooses the random deal or puzzle.

        Returns:
            The record of a game in which no player has moved.
        """
        winnable = flag("winnable", winnable)
        chosen = [deal is not None, board is not None, winnable, puzzle is not None]
        if chosen.count(True) > 1:
            raise InputError("choose one of a deal number, a board, a winnable deal and a puzzle")
        if seed is not None:
            seed = whole_number("seed", seed, 0)
        rng = random.Random(seed)

        if puzzle is not None:
            grade = whole_number("a puzzle's grade", puzzle, 1, len(GRADES))
            return self._start_puzzle(grade, rng)
        return self._start_game(deal, board, winnable, rng)

    @abstractmethod
    def _start_game(
        self, deal: object, board: str | None, winnable: bool, rng: random.Random
    ) -> Record: ...

    @abstractmethod
    def _start_puzzle(self, grade: int, rng: random.Random) -> Record: ...

    @abstractmethod
    def sample(self) -> Record:
        """A game in progress, in which any bot moves quickly."""

    @abstractmethod
    def notes(self, record: Record) -> list[str]:
        """What a player should know before the first move of this game."""

    @abstractmethod
    def view(self, record: Record) -> View:
        """The record's last position, for the page."""

    @abstractmethod
    def text(self, record: Record) -> str:
        """The record's last position, for the terminal."""

    @abstractmethod
    def prompt(self, record: Record) -> str:
        """What the terminal asks the player to move."""

    @abstractmethod
    def name_move(self, position: AnyPosition, move: int) -> str:
        """A move as one word, for a line of many: its letter, and the number or the card."""


@dataclass(frozen=True)
class PlayablePencil(PlayableGame):
    """The pencil game, on a board of one size."""

    game: Pencil

    coach = PencilCoach()
    puzzles = PENCIL_PUZZLES
    help_words = "hint, undo, redo"

    def _start_game(
        self, deal: object, board: str | None, winnable: bool, rng: random.Random
    ) -> Record:
        if deal is not None or board is not None or winnable:
            raise InputError("the pencil game starts from the empty board")
        return Record(self.game)

    def _start_puzzle(self, grade: int, rng: random.Random) -> Record:
        return pencil_puzzle(self.game, grade, rng)

    def sample(self) -> Record:
        half_the_circles = tuple(range(self.game.actions // 2))
        return Record(self.game, half_the_circles)

    def notes(self, record: Record) -> list[str]:
        if self.game.rows in FIRST_SEAT:
            return [FIRST_SEAT[self.game.rows]]
        return []

    def view(self, record: Record) -> PencilView:
        position: Position = record.position
        return PencilView(
            record=record.to_json(),
            over=record.is_over,
            mover=position.mover,
            next_number=position.next_number,
            hole=position.hole,
            winner=position.winner,
            circles=_circles(position),
        )

    def text(self, record: Record) -> str:
        return self.game.text(record.position)

    def prompt(self, record: Record) -> str:
        position: Position = record.position
        return f"Where do you write {mark(position.mover, position.next_number)}? "

    def name_move(self, position: Position, move: int) -> str:
        return place_name(move) + mark(position.mover, position.next_number)


def _circles(position: Position) -> list[Circle]:
    circles = []
    for index, (row, place) in enumerate(coordinates(position.rows)):
        circle = Circle(
            name=place_name(index),
            row=row,
            place=place,
            owner=position.owner(index),
            number=position.number(index),
            neighbours=position.neighbours(index),
            sums=position.sums(index),
        )
        circles.append(circle)
    return circles


@dataclass(frozen=True)
class PlayableSolitaire(PlayableGame):
    """The solitaire, open or hidden, with or without wrap."""

    game: Solitaire

    coach = SolitaireCoach()
    puzzles = SOLITAIRE_PUZZLES
    help_words = "hint, undo, redo, winnable, back"

    def _start_game(
        self, deal: object, board: str | None, winnable: bool, rng: random.Random
    ) -> Record:
        if deal is not None:
            return Record(self.game, start=read_start({"deal": deal}))
        if board is not None:
            return Record(self.game, start=read_start({"board": board}))
        return self._random_deal(winnable, rng)

    def _random_deal(self, winnable: bool, rng: random.Random) -> Record:
        """A deal that has a first move and, if asked, is proved winnable."""
        if winnable and not self.game.wrap:
            raise InputError("no deal can be won without wrap")
        while True:
            record = Record(self.game, start=rng.randint(1, _LAST_RANDOM_DEAL))
            if record.is_over:
                continue
            if winnable and not _can_be_won(record.position):
                continue
            return record

    def _start_puzzle(self, grade: int, rng: random.Random) -> Record:
        return solitaire_puzzle(self.game, grade, rng)

    def sample(self) -> Record:
        return Record(self.game, start=_SAMPLE_DEAL)

    def notes(self, record: Record) -> list[str]:
        played = played_cards(record.position, self.game.wrap)
        if not played.cards:
            return []
        labels = " ".join(card_label(card) for card in played.cards)
        notes = [f"Taken as played already: {labels}."]
        if played.warning:
            notes.append(played.warning)
        return notes

    def view(self, record: Record) -> SolitaireView:
        board: Board = record.position
        return SolitaireView(
            record=record.to_json(),
            over=record.is_over,
            won=board.cards_left == 0,
            hole=board.hole,
            fans=self._rules_to_draw(record).as_seen(board).fans,
            playable=board.playable(self.game.wrap),
            cards_left=board.cards_left,
            cards_played=board.cards_played,
        )

    def text(self, record: Record) -> str:
        return self._rules_to_draw(record).text(record.position)

    def prompt(self, record: Record) -> str:
        return "Your fan: "

    def name_move(self, position: Board, move: int) -> str:
        return f"{place_name(move)}:{card_label(position.fans[move][-1])}"

    def _rules_to_draw(self, record: Record) -> Solitaire:
        """The rules by which the last position is shown. At the end, all cards are turned up."""
        if record.is_over:
            return replace(self.game, hidden=False)
        return self.game


def _can_be_won(board: Board) -> bool:
    solution = solve_solitaire(board, memory_mb=_MEMORY_MB, time_limit=_SECONDS_A_DEAL)
    return solution.verdict == "winnable"


def make_playable(game: Game) -> PlayableGame:
    """The game as people play it.

    Raises:
        InputError: if the game has options that are only for training.
    """
    if game != game.standard:
        raise InputError("cards and encoding are options for training, and cannot be played")
    if isinstance(game, Pencil):
        return PlayablePencil(game)
    assert isinstance(game, Solitaire)
    return PlayableSolitaire(game)
