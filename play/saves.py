"""The terminal's saved games.

No move that was played is lost. A saved game keeps the lines that were taken back, and a file is
written again only while it holds an unfinished game, just as this program last saw it.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.checks import InputError, whole_number
from ..core.files import PathLike, as_path, write_file
from ..envs.record import Record
from .puzzles import GRADES

PERSON = "person"  # the name of a player that is no bot

Moves = tuple[int, ...]


@dataclass(frozen=True)
class SavedGame:
    """A game, and all else that is needed to go on with it.

    Attributes:
        record: the game as it stands.
        players: the seats' names, or none if a file does not give them.
        puzzle: its grade, if it is a puzzle.
        other_lines: the moves of each line that was played and taken back, the latest last.
    """

    record: Record
    players: tuple[str, ...] = ()
    puzzle: int | None = None
    other_lines: tuple[Moves, ...] = ()

    @property
    def has_moves(self) -> bool:
        """Whether any move has been played in it."""
        return len(self.record.moves) > self.record.opening or len(self.other_lines) > 0

    @property
    def lines(self) -> list[Moves]:
        return [*self.other_lines, self.record.moves]

    def moved_to(self, record: Record) -> "SavedGame":
        """The game at another position. Its present line is kept, unless another line holds it."""
        lines = list(self.other_lines)
        if not any(_begins_with(line, self.record.moves) for line in lines):
            lines.append(self.record.moves)
        other_lines = [line for line in lines if not _begins_with(record.moves, line)]
        return replace(self, record=record, other_lines=tuple(other_lines))

    def text(self) -> str:
        """The contents of its file, which are one line."""
        document = {**self.record.to_json(), "players": self.players}
        if self.puzzle is not None:
            document["puzzle"] = self.puzzle
        if self.other_lines:
            document["other_lines"] = self.other_lines
        return json.dumps(document) + "\n"


def _begins_with(line: Moves, start: Moves) -> bool:
    return line[: len(start)] == start


class SaveFile:
    """Where a game is saved: in `save`, or else in the file it came from, or else in a new one.

    Args:
        save: the file that the user named. It may exist only if it is also `resume`.
        resume: the file of a game to go on with.

    Attributes:
        is_only_looking: whether the game came from a file, and no other was named to save it in.
    """

    def __init__(self, save: PathLike | None, resume: PathLike | None = None) -> None:
        self._path = None if save is None else as_path(save)  # None until a file is chosen
        self._resume = None if resume is None else as_path(resume)
        self._contents: bytes | None = None  # of that file, when it was last read or written
        self._finished: SavedGame | None = None  # the game in it, if that is over

        if self._path is not None and self._path.exists():
            if self._resume is None or not self._path.samefile(self._resume):
                raise InputError(
                    f"{save} already exists: go on with it by --resume, or choose another name"
                )
            self._path = None  # as if only `resume` had been given
        self.is_only_looking = self._resume is not None and self._path is None

    def resume(self, game_name: str) -> SavedGame:
        """Read the game to go on with, which must be of this kind.

        It will be saved back to its file only if that is a person's own game. Any other, such as
        an exploit's line or a game between two bots, opens as a copy.
        """
        assert self._resume is not None
        record = Record.load(self._resume)
        found = record.game.name
        if found != game_name:
            raise InputError(f"{self._resume} holds a {found} game: use blackhole play {found}")

        contents = self._resume.read_bytes()
        try:
            document = json.loads(contents)
        except ValueError:  # `Record.load` reads only the start of a very long file
            raise InputError(f"{self._resume} is damaged") from None
        try:
            game = _read_saved_game(record, document)
        except InputError as error:
            raise InputError(f"{self._resume} is not a valid game: {error}") from None

        if self.is_only_looking and _is_persons_own(game, document):
            self._path = self._resume
            self._contents = contents
            self._finished = game if record.is_over else None
        return game

    def holds_finished(self, game: SavedGame) -> bool:
        """Whether the file has a finished game, which holds every move of this one."""
        if self._finished is None:
            return False
        kept_lines = self._finished.lines
        return all(any(_begins_with(kept, line) for kept in kept_lines) for line in game.lines)

    def write(self, game: SavedGame) -> Path:
        """Save the game, and return where it went."""
        contents = game.text().encode()
        if self._path is None or not self._may_write(self._path, contents):
            self._path = _claim_new_path(game.record.game.name)
            self._contents = b""
            self._finished = None
        write_file(self._path, contents)
        self._contents = contents
        self._finished = game if game.record.is_over else None
        return self._path

    def _may_write(self, path: Path, contents: bytes) -> bool:
        """Whether to write there would lose nothing, such as another terminal's moves."""
        if not path.exists():
            return True
        if self._finished is not None and contents != self._contents:
            return False
        return path.read_bytes() == self._contents


def _read_saved_game(record: Record, document: dict[str, Any]) -> SavedGame:
    """An older file may use these fields for anything, so each counts only if it has its shape."""
    players = document.get("players")
    if not isinstance(players, list) or len(players) != len(record.game.seats):
        players = []

    puzzle = document.get("puzzle")
    if type(puzzle) is not int or not 1 <= puzzle <= len(GRADES):
        puzzle = None

    stored_lines = document.get("other_lines")
    if not isinstance(stored_lines, list):
        stored_lines = []
    other_lines = [_read_line(record, line) for line in stored_lines]
    return SavedGame(record, tuple(map(str, players)), puzzle, tuple(other_lines))


def _read_line(record: Record, stored: object) -> Moves:
    if not isinstance(stored, list):
        raise InputError("each of its other lines must be a list of moves")
    moves = tuple(whole_number("a move", move, 0, record.game.actions - 1) for move in stored)
    record.with_moves(moves).positions()  # refuses an illegal move
    return moves


def _is_persons_own(game: SavedGame, document: dict[str, Any]) -> bool:
    """Whether a person plays in it, and saving it again would keep every field of its file."""
    is_between_bots = len(game.players) > 0 and PERSON not in game.players
    as_saved = replace(game, record=game.record.with_moves(game.record.moves))
    would_be_dropped = document.keys() - json.loads(as_saved.text()).keys()
    return not is_between_bots and not any(document[name] for name in would_be_dropped)


def _claim_new_path(game_name: str) -> Path:
    """Make the first of pencil-1.json, pencil-2.json and so on that is not in the current folder.

    It is made at once, and empty, so that no other terminal can choose it too.
    """
    number = 1
    while True:
        path = Path(f"{game_name}-{number}.json")
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        number += 1
