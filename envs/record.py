"""One game of either kind, as its rules, start and moves: the format of saves, links, tournaments and replays."""

import base64
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NotRequired

from ..core.checks import InputError, brief, whole_number
from ..core.files import PathLike, as_path, check_stamp, parse_document
from .game import Description, Game
from .registry import described_game
from .solitaire.board import Board
from .solitaire.boardfile.reader import format_board, parse_board
from .solitaire.game import Solitaire

FORMAT, VERSION = "blackhole-rl/game", 1
_MOST_BYTES = 2**17
_EXACT_IN_JAVASCRIPT = 2**53


class RecordDocument(Description):
    """A record as JSON holds it. docs/formats.md describes the fields."""

    format: str
    version: int
    start: dict[str, int | str]
    moves: list[int]
    opening: NotRequired[int]


@dataclass(frozen=True)
class Record:
    """A solitaire starts from a deal number or a board. Making a record checks nothing; `positions` checks all."""

    game: Game
    moves: tuple[int, ...] = ()
    start: int | Board | None = None
    opening: int = (
        0  # how many of the moves were set, as in a puzzle, and not chosen by the players
    )

    def positions(self) -> list[Any]:
        """The start, and the position after each move: `Position`s or `Board`s."""
        return self.game.positions(self.moves, self.start)

    @cached_property
    def position(self) -> Any:
        """The position after the last move."""
        return self.positions()[-1]

    @property
    def is_over(self) -> bool:
        return bool(self.game.done(self.position.state()[None])[0])

    def position_to_play(self) -> Any:
        if self.is_over:
            raise InputError("the game is over")
        return self.position

    def play(self, move: int) -> "Record":
        return replace(self, moves=(*self.moves, move))

    def until(self, count: int) -> "Record":
        return replace(self, moves=self.moves[:count], opening=min(self.opening, count))

    def to_json(self) -> RecordDocument:
        start: dict[str, int | str] = {}
        if isinstance(self.start, Board):
            text = format_board(self.start)
            # Encoded so that nobody sees the buried cards by chance. It is no secret: the server keeps no keys.
            hidden = self.game.rules["hidden"]
            start = (
                {"board_base64": base64.b64encode(text.encode()).decode()}
                if hidden
                else {"board": text}
            )
        elif self.start is not None:
            start = {"deal": self.start if self.start < _EXACT_IN_JAVASCRIPT else str(self.start)}
        document = RecordDocument(
            format=FORMAT,
            version=VERSION,
            game=self.game.name,
            rules=self.game.rules,
            start=start,
            moves=list(self.moves),
        )
        if self.opening:
            document["opening"] = self.opening
        return document

    @classmethod
    def from_json(cls, document: Any, source: object = "the record") -> "Record":
        """Other fields, such as a tournament's results, are ignored."""
        check_stamp(document, "game", VERSION, source)
        try:
            game, moves = described_game(document), document.get("moves")
            if not isinstance(moves, list):
                raise InputError("its moves are missing")
            start = read_start(document.get("start")) if isinstance(game, Solitaire) else None
            played = tuple(whole_number("a move", move, 0, game.actions - 1) for move in moves)
            opening = document.get(
                "opening"
            )  # once a free field, so any other kind of value is still ignored
            record = cls(
                game,
                played,
                start,
                max(0, min(opening, len(played))) if type(opening) is int else 0,
            )
            record.positions()
        except ValueError as error:
            raise InputError(f"{source} is not a valid game: {error}") from None
        return record

    @classmethod
    def load(cls, path: PathLike) -> "Record":
        with as_path(path).open("rb") as file:
            return cls.from_json(
                parse_document(file.read(_MOST_BYTES), "game", VERSION, path), path
            )


def link_fragment(record: Record, players: Sequence[str] | None = None) -> str:
    """What to put after the page's address, so that it opens this game.

    Args:
        record: the game.
        players: for each seat, "person" or a bot's id. By default people play every seat.

    Returns:
        "#game=" and the record, as JSON in base64url.
    """
    document = {**record.to_json(), **({"players": list(players)} if players else {})}
    return "#game=" + base64.urlsafe_b64encode(
        json.dumps(document, separators=(",", ":")).encode()
    ).decode().rstrip("=")


def read_start(start: Any) -> int | Board:
    if not isinstance(start, dict) or len(start.keys() & {"deal", "board", "board_base64"}) != 1:
        raise InputError(f"its start must be a deal or a board, not {brief(start)}")
    if "board" in start:
        return parse_board(start["board"])
    if "board_base64" in start:
        return parse_board(base64.b64decode(str(start["board_base64"]), validate=True))
    deal = start["deal"]
    return whole_number(
        "the deal number",
        int(deal) if isinstance(deal, str) and re.fullmatch("[0-9]{1,4300}", deal) else deal,
        1,
    )
