"""Saving a terminal's game as it is played, and telling the player where it is."""

from pathlib import Path

from ..core.checks import printable, shell_words
from .levels import level_ids
from .saves import PERSON, SavedGame, SaveFile


class Autosave:
    """Keeps one game in its file. A game that is only looked at is not written.

    Attributes:
        is_on: whether changes are saved. For a resumed game, set it once the person plays on.
    """

    def __init__(self, file: SaveFile) -> None:
        self.is_on = not file.is_only_looking
        self._file = file
        self._path: Path | None = None  # where the game was last saved
        self._has_warned = False

    def keep(self, game: SavedGame) -> None:
        """Save a change, and name the file if it is a new one. If that fails, play goes on."""
        if not self.is_on or not game.has_moves or self._file.holds_finished(game):
            return
        try:
            path = self._file.write(game)
        except OSError as error:
            if not self._has_warned:
                print(printable(f"The game cannot be saved as you play: {error}"))
            self._has_warned = True
            return

        if self._path not in (None, path):
            print(printable(f"{self._path} stays as it is."))
        if self._path != path:
            print(printable(f"Each move is saved in {path}."))
        self._path = path

    def finish(self, game: SavedGame) -> None:
        """Say how to go on with the game, if it holds anything to keep."""
        if self.is_on and game.has_moves:
            self.save(game)

    def save(self, game: SavedGame) -> None:
        """Save the game and say how to go on with it. If that fails, print the game itself."""
        self.is_on = True
        command = _resume_command(game)
        try:
            self._path = self._file.write(game)
        except OSError:
            print(
                "The game could not be saved. "
                f"To keep it, put the next line in a file, for {command} FILE"
            )
            print(game.text(), end="")
            raise
        print(printable(f"Saved. To go on: {command} {shell_words(self._path)}"))


def _resume_command(saved: SavedGame) -> str:
    """The command that goes on with this game, but for the file's name at its end."""
    game = saved.record.game
    words = ["blackhole", "play", game.name]
    for name in saved.players:
        # A saved game may choose only one of our own levels, so any other is named again.
        if name != PERSON and name not in level_ids(game):
            words += ["--against", name]
    words.append("--resume")
    return printable(shell_words(*words))
