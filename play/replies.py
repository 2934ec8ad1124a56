"""The JSON that the server's routes give. The coach's replies are in coach/base.py."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from ..envs.record import RecordDocument
from .coach.base import Explanation


class Refusal(TypedDict):
    """The body of every 4xx."""

    error: str


# GET /api/options


class OfferedBot(TypedDict):
    """A level that a person can choose."""

    id: str
    name: str
    about: str
    alias: str | None  # another id that it answers to
    rules: list[Mapping[str, object]]  # each set of rule options under which it can play


class Puzzles(TypedDict):
    """What the player is told of one game's puzzles."""

    task: str
    moves: int | None  # after so many the answer is judged; if None, when the game is over
    grades: dict[str, str]  # each one's name and size, easiest first


class PencilOptions(TypedDict):
    rows: Sequence[int]  # the sizes of board
    first_seat: dict[int, str]  # by rows: how the first seat fares with best play, if that is known
    bots: list[OfferedBot]
    puzzles: Puzzles


class SolitaireOptions(TypedDict):
    bots: list[OfferedBot]
    puzzles: Puzzles


class Options(TypedDict):
    """What can be chosen for a new game."""

    pencil: PencilOptions
    solitaire: SolitaireOptions


# GET /api/status


class Status(TypedDict):
    preparing: list[str]  # what is not ready yet, and so may keep a request waiting


# POST /api/new and /api/view


class View(TypedDict):
    """What the page is told about a game's last position, so that it needs no rules of its own."""

    record: RecordDocument
    over: bool
    notes: NotRequired[list[str]]  # for a new game: what to read before play starts


class Circle(TypedDict):
    """One circle of the pencil game's board."""

    name: str  # its letter
    row: int
    place: int  # in its row
    owner: int | None  # the seat that wrote in it
    number: int | None
    neighbours: list[int]
    sums: tuple[int, int]  # of each seat's numbers round it


class PencilView(View):
    mover: int
    next_number: int
    hole: int | None  # once the game is over
    winner: int | None  # None for a draw, or while the game goes on
    circles: list[Circle]


class SolitaireView(View):
    won: bool
    hole: str  # its top card
    fans: Sequence[Sequence[str]]  # top card last; "??" is face down
    playable: list[int]  # the fans whose top card fits
    cards_left: int
    cards_played: int


# POST /api/bot


class BotMove(TypedDict):
    move: int
    proved: bool | None  # True if the move is proved best


# POST /api/explain


class Explained(TypedDict):
    explanation: Explanation | None  # None if the coach can prove nothing there
