"""One game of either kind, as its rules, its start and its moves.

This is the format of saves, links, tournaments and replays. docs/formats.md describes its fields.
"""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NotRequired

from ..core.checks import InputError, brief, whole_number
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
_START_KEYS = {"deal", "board", "board_base64"}

# JavaScript rounds numbers from here up, so larger deal numbers are stored as text.
_EXACT_IN_JAVASCRIPT = 2**53
_DEAL_AS_TEXT = re.compile("[0-9]{1,4300}")  # Python reads no more digits than this


class RecordDocument(Description):
    """A record as JSON holds it."""

    format: str
    version: int
    start: dict[str, int | str]
    moves: list[int]
    opening: NotRequired[int]


@dataclass(frozen=True)
class Record:
    """A game that has been played, in whole or in part.

    Making a record checks nothing. `positions` replays it, and so checks every move.

    Attributes:
        game: the rules.
        moves: the actions, in order.
        start: in the solitaire, a deal number or a board. In the pencil game, None.
        opening: how many of the moves were set, as in a puzzle, and not chosen by the players.
    """

    game: Game
    moves: tuple[int, ...] = ()
    start: int | Board | None = None
    opening: int = 0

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
        return replace(self, moves=(*self.moves, move))

    def until(self, count: int) -> "Record":
        """The record of the first `count` moves."""
        return replace(self, moves=self.moves[:count], opening=min(self.opening, count))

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
    return Record(game, moves=moves, start=start, opening=opening)


def _decode_base64(text: str) -> bytes:
    try:
        return base64.b64decode(text, validate=True)
    except ValueError as error:
        raise InputError(f"its board is not in base64: {error}") from None
