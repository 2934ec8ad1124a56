"""One game of either kind, as its rules, its start and its moves.

This is the format of saves, links, tournaments and replays. docs/formats.md describes its fields.
"""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NotRequired, TypedDict

from ..core.checks import InputError, brief, printable, whole_number
from ..core.files import PathLike, as_path, check_stamp, parse_document
from .display import AnyPosition
from .game import Description, Game
from .registry import described_game
from .solitaire.board import Board
from .solitaire.boardfile.reader import format_board, parse_board
from .solitaire.game import Solitaire

FORMAT = "blackhole-rl/game"
VERSION = 1

_MOST_BYTES = 2**17  # far more than any record, so that a wrong file is not read to its end
_LONGEST_NOTE = 300  # characters, so that a link stays short
_START_KEYS = {"deal", "board", "board_base64"}

# JavaScript rounds numbers from here up, so larger deal numbers are stored as text.
_EXACT_IN_JAVASCRIPT = 2**53
_DEAL_AS_TEXT = re.compile("[0-9]{1,4300}")  # Python reads no more digits than this


class MomentDocument(TypedDict):
    """A moment as JSON holds it."""

    ply: int
    better: NotRequired[int]
    note: NotRequired[str]


class RecordDocument(Description):
    """A record as JSON holds it."""

    format: str
    version: int
    start: dict[str, int | str]
    moves: list[int]
    opening: NotRequired[int]
    agents: NotRequired[list[str]]
    moment: NotRequired[MomentDocument]


@dataclass(frozen=True)
class Moment:
    """The place in a game that its record was made to show, such as an agent's mistake.

    Attributes:
        ply: how many moves came before it.
        better: the move that the record's maker would have made there, if there is one.
        note: what they said of it. It is shown where the coach can prove nothing.
    """

    ply: int
    better: int | None = None
    note: str = ""

    def to_json(self) -> MomentDocument:
        document = MomentDocument(ply=self.ply)
        if self.better is not None:
            document["better"] = self.better
        if self.note:
            document["note"] = self.note[:_LONGEST_NOTE]
        return document


@dataclass(frozen=True)
class Record:
    """A game that has been played, in whole or in part.

    Making a record checks nothing. `positions` replays it, and so checks every move.

    Attributes:
        game: the rules.
        moves: the actions, in order.
        start: in the solitaire, a deal number or a board. In the pencil game, None.
        opening: how many of the moves were set, as in a puzzle, and not chosen by the players.
        agents: the name of each seat's player, or none. These are only shown, and never loaded.
        moment: the place to look at, if there is one.
    """

    game: Game
    moves: tuple[int, ...] = ()
    start: int | Board | None = None
    opening: int = 0
    agents: tuple[str, ...] = ()
    moment: Moment | None = None

    def positions(self) -> list[AnyPosition]:
        """The position at the start, and after each move."""
        return self.game.positions(self.moves, self.start)

    @cached_property
    def position(self) -> AnyPosition:
        """The position after the last move."""
        return self.positions()[-1]

    @property
    def is_over(self) -> bool:
        states = self.position.state()[None]
        return bool(self.game.done(states)[0])

    def position_to_play(self) -> AnyPosition:
        """The position after the last move. Raises `InputError` if the game is over."""
        if self.is_over:
            raise InputError("the game is over")
        return self.position

    def play(self, move: int) -> "Record":
        """The record with one more move."""
        return self.with_moves((*self.moves, move))

    def until(self, count: int) -> "Record":
        """The record of the first `count` moves."""
        return self.with_moves(self.moves[:count])

    def with_moves(self, moves: Sequence[int]) -> "Record":
        """Another game from the same start. The agents and the moment are this one's alone."""
        return Record(self.game, tuple(moves), self.start, opening=min(self.opening, len(moves)))

    def to_json(self) -> RecordDocument:
        """The record as a document, ready for `json.dumps`."""
        document = RecordDocument(
            format=FORMAT,
            version=VERSION,
            game=self.game.name,
            rules=self.game.rules,
            start=self._start_as_json(),
            moves=list(self.moves),
        )
        if self.opening:
            document["opening"] = self.opening
        if self.agents:
            document["agents"] = list(self.agents)
        if self.moment is not None:
            document["moment"] = self.moment.to_json()
        return document

    def _start_as_json(self) -> dict[str, int | str]:
        if self.start is None:
            return {}

        if isinstance(self.start, Board):
            text = format_board(self.start)
            if not self.game.rules["hidden"]:
                return {"board": text}
            # Encoded so that nobody sees the buried cards by chance. It is no secret: the server
            # keeps no keys.
            return {"board_base64": base64.b64encode(text.encode()).decode()}

        if self.start < _EXACT_IN_JAVASCRIPT:
            return {"deal": self.start}
        return {"deal": str(self.start)}

    @classmethod
    def from_json(cls, document: object, source: object = "the record") -> "Record":
        """Read a record from parsed JSON, and check its moves.

        Args:
            document: the parsed JSON. Other fields, such as a tournament's results, are ignored.
            source: what to call the document in a message.
        """
        fields = check_stamp(document, "game", VERSION, source)
        try:
            record = _read_fields(fields)
            record.positions()
        except InputError as error:
            raise InputError(f"{source} is not a valid game: {error}") from None
        return record

    @classmethod
    def load(cls, path: PathLike) -> "Record":
        """Read a record from a file, and check its moves."""
        with as_path(path).open("rb") as file:
            contents = file.read(_MOST_BYTES)
        document = parse_document(contents, "game", VERSION, path)
        return cls.from_json(document, path)


def link_fragment(record: Record, players: Sequence[str] | None = None) -> str:
    """Make what goes after the page's address, so that the page opens this game.

    Args:
        record: the game.
        players: for each seat, "person" or a bot's id. By default people play every seat.

    Returns:
        "#game=" and then the record, as JSON in base64url.
    """
    document: dict[str, object] = dict(record.to_json())
    if players:
        document["players"] = list(players)
    compact_json = json.dumps(document, separators=(",", ":"))
    encoded = base64.urlsafe_b64encode(compact_json.encode()).decode()
    return "#game=" + encoded.rstrip("=")


def read_start(start: object) -> int | Board:
    """Read the `start` field of a solitaire's record: a deal number, or a board."""
    if not isinstance(start, dict) or len(start.keys() & _START_KEYS) != 1:
        raise InputError(f"its start must be a deal or a board, not {brief(start)}")

    if "board" in start:
        return parse_board(start["board"])
    if "board_base64" in start:
        return parse_board(_decode_base64(str(start["board_base64"])))

    deal = start["deal"]
    if isinstance(deal, str) and _DEAL_AS_TEXT.fullmatch(deal):
        deal = int(deal)
    return whole_number("the deal number", deal, 1)


def _read_fields(document: Mapping[str, Any]) -> Record:
    game = described_game(document)
    listed_moves = document.get("moves")
    if not isinstance(listed_moves, list):
        raise InputError("its moves are missing")

    start = read_start(document.get("start")) if isinstance(game, Solitaire) else None
    moves = tuple(whole_number("a move", move, 0, game.actions - 1) for move in listed_moves)

    # An older file may use this name for anything, so only an integer counts.
    opening = document.get("opening")
    if type(opening) is not int:
        opening = 0
    opening = max(0, min(opening, len(moves)))
    return Record(
        game,
        moves=moves,
        start=start,
        opening=opening,
        agents=_read_agents(document.get("agents"), game),
        moment=_read_moment(document.get("moment"), game, len(moves)),
    )


def _read_agents(stored: object, game: Game) -> tuple[str, ...]:
    """The seats' names. An older file may use this field for anything, which does not count."""
    if not isinstance(stored, list) or len(stored) != len(game.seats):
        return ()
    if not all(isinstance(name, str) for name in stored):
        return ()
    return tuple(printable(name) for name in stored)


def _read_moment(stored: object, game: Game, move_count: int) -> Moment | None:
    """The moment. An older file may use this field for anything, so it counts only with a ply."""
    if not isinstance(stored, dict) or "ply" not in stored:
        return None
    ply = whole_number("its moment's ply", stored["ply"], 0, move_count)
    better = stored.get("better")
    if better is not None:
        better = whole_number("its moment's better move", better, 0, game.actions - 1)
    note = stored.get("note", "")
    if not isinstance(note, str):
        raise InputError(f"its moment's note must be text, not {brief(note)}")
    return Moment(ply, better, printable(note))


def _decode_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError as error:
        raise InputError(f"its board is not in base64: {error}") from None
