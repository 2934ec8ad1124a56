"""The terminal's saved games: a record, and who was playing it."""

import json
from pathlib import Path
from typing import NamedTuple

from ..core.checks import InputError
from ..core.files import PathLike, as_path, write_file
from ..envs.record import Record

PERSON = "person"  # the name of a player that is no bot


class SavedGame(NamedTuple):
    record: Record
    players: list[str]  # the two seats' names, or none if the file does not give them


class SaveFile:
    """Where a game is saved: in `save`, or else in the file it came from, or else in a new one.

    Args:
        save: the file that the user named. It may exist only if it is also `resume`.
        resume: the file of a game to go on with.
    """

    def __init__(self, save: PathLike | None, resume: PathLike | None = None) -> None:
        self._path = None if save is None else as_path(save)  # None until a file is chosen
        self._resume = None if resume is None else as_path(resume)
        self._on_disk: Record | None = None  # the game as it was last read or written

        if self._path is not None and self._path.exists():
            if self._resume is None or not self._path.samefile(self._resume):
                raise InputError(
                    f"{save} already exists: go on with it by --resume, or choose another name"
                )
            self._path = None  # as if only `resume` had been given

    def resume(self, game_name: str) -> SavedGame:
        """Read the game to go on with, which must be of this kind.

        It will be saved back to its file, unless it is finished or between two bots. Those open as
        copies.
        """
        assert self._resume is not None
        record = Record.load(self._resume)
        found = record.game.name
        if found != game_name:
            raise InputError(f"{self._resume} holds a {found} game: use blackhole play {found}")
        players = _read_players(self._resume)

        if self._path is None:
            self._on_disk = record
            is_between_bots = len(players) > 0 and PERSON not in players
            if not record.is_over and not is_between_bots:
                self._path = self._resume
        return SavedGame(record, players)

    def is_named(self) -> bool:
        """Whether the game has a file yet, even one that is still to be written."""
        return self._path is not None

    def is_behind(self, record: Record) -> bool:
        """Whether to save this game on leaving, because something would be lost otherwise."""
        if record == self._on_disk:
            return False
        if len(record.moves) <= record.opening:
            # With no move made, there is nothing to keep but the undoing of moves once saved.
            return self._path is not None and self._path.exists()
        if record.is_over:
            return self.is_named()
        return True

    def leave(self) -> None:
        """Keep the file as it is, and write to a new one from now on."""
        self._path = None

    def write(self, record: Record, players: list[str]) -> Path:
        """Save the game, and return where it went."""
        # A new file is named only now, so that two games begun in one folder get different names.
        path = self._path or _unused_path(record.game.name)
        write_file(path, saved_text(record, players))
        self._path = path
        self._on_disk = record
        return path


def saved_text(record: Record, players: list[str]) -> str:
    """The contents of a saved game's file, which are one line."""
    document = {**record.to_json(), "players": players}
    return json.dumps(document) + "\n"


def _read_players(path: Path) -> list[str]:
    """The two players that a saved game names, or none."""
    text = path.read_bytes()
    try:
        document = json.loads(text)
    except ValueError:  # `Record.load` reads only the start of a very long file
        raise InputError(f"{path} is damaged") from None
    players = document.get("players")
    if not isinstance(players, list) or len(players) != 2:
        return []
    return [str(player) for player in players]


def _unused_path(game_name: str) -> Path:
    """The first of pencil-1.json, pencil-2.json and so on that is not in the current folder."""
    number = 1
    while True:
        path = Path(f"{game_name}-{number}.json")
        if not path.exists():
            return path
        number += 1
