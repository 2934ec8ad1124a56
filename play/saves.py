"""The terminal's saved games: a record, and who was playing it."""

import itertools
import json
from pathlib import Path

from ..core.checks import InputError
from ..core.files import PathLike, as_path, write_file
from ..envs.record import Record

PERSON = "person"


class SaveFile:
    """Where a game goes: to `save`, or else back to the file that it was resumed from, or else to a new file here."""

    def __init__(self, save: PathLike | None, resume: PathLike | None = None) -> None:
        self._path = None if save is None else as_path(save)
        self._resume = None if resume is None else as_path(resume)
        self._on_disk: Record | None = None
        if self._path and self._path.exists():
            if not (self._resume and self._path.samefile(self._resume)):
                raise InputError(
                    f"{save} already exists: go on with it by --resume, or choose another name"
                )
            self._path = None

    def read(self, game: str) -> tuple[Record, list[str]]:
        """The resumed record, and its two players if it names them. A finished game, or two bots', opens as a copy."""
        assert self._resume
        record = Record.load(self._resume)
        if record.game.name != game:
            raise InputError(
                f"{self._resume} holds a {record.game.name} game: use blackhole play {record.game.name}"
            )
        named = json.loads(self._resume.read_bytes()).get("players")
        players = list(map(str, named)) if isinstance(named, list) and len(named) == 2 else []
        if self._path is None:
            self._on_disk = record
            self._path = (
                None if record.is_over or (players and PERSON not in players) else self._resume
            )
        return record, players

    def is_named(self) -> bool:
        return self._path is not None

    def is_behind(self, record: Record) -> bool:
        """Whether leaving now would lose something: changes to a saved game, an unfinished one, or one to be kept."""
        if record == self._on_disk:
            return False
        if len(record.moves) > record.opening:
            return self.is_named() or not record.is_over
        return self._path is not None and self._path.exists()

    def leave(self) -> None:
        """Keep the file as it is, and write to a new one from now on."""
        self._path = None

    def write(self, record: Record, players: list[str]) -> Path:
        """Save the game, and return where it went."""
        # Named only now, so that two games begun in one folder do not take the same name.
        names = (Path(f"{record.game.name}-{count}.json") for count in itertools.count(1))
        path = self._path or next(name for name in names if not name.exists())
        write_file(path, saved_text(record, players))
        self._path, self._on_disk = path, record
        return path


def saved_text(record: Record, players: list[str]) -> str:
    return json.dumps({**record.to_json(), "players": players}) + "\n"
