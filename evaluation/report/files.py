"""Writing a tournament's files, and reading a game back from them.

results.json is ordinary JSON, laid out with one game on each line:

    {"format": "blackhole-rl/tournament", "version": 1, "games": [
    {"format": "blackhole-rl/game", ..., "number": 1},
    {"format": "blackhole-rl/game", ..., "number": 2}
    ],
    "game": "pencil", ..., "standings": [...], ...}

So games are written and found one at a time, and memory does not grow with their number.
"""

import csv
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ...core.checks import InputError, printable, whole_number
from ...core.files import PathLike, check_stamp, replacing, stamp, write_file
from ...envs.game import Game
from ..results import Played, StoredTournament, Tournament, TournamentGame
from .page import report_page

# Version 2 judges the hidden solitaire's mistakes by the odds, where version 1 used hindsight.
VERSION = 2

_FORMAT = stamp("tournament", VERSION)["format"]
_START_OF_A_GAME = '{"format"'
_END_OF_GAMES = "],"

_FORMULA_SIGNS = ("=", "+", "-", "@")  # with which a spreadsheet's formulas start


def version_for(game: Game) -> int:
    """The earliest version that holds this game's results, so that older programs read them."""
    return VERSION if game.rules.get("hidden") else 1


def _first_line(version: int) -> str:
    return json.dumps(stamp("tournament", version)).removesuffix("}") + ', "games": ['


def write_results(
    folder: Path,
    games: Iterator[TournamentGame],
    columns: Callable[[Played, list[str]], Mapping[str, object]],
    summarise: Callable[[], Tournament],
    version: int = 1,
) -> StoredTournament:
    """Write results.json, games.csv, standings.csv and report.html.

    Args:
        folder: Where to write them.
        games: The games, numbered from 1, which may be played as they are asked for.
        columns: Gives the players and result for games.csv, from a game and its agents' names.
        summarise: Gives the standings and the rest. It is called once `games` is used up.
        version: That of results.json, from `version_for`.

    Returns:
        The summary, and the path of results.json.
    """
    results_path = folder / "results.json"
    with (
        replacing(results_path) as scratch,
        scratch.open("w") as results,
        _writing_spreadsheet(folder / "games.csv") as games_sheet,
    ):
        results.write(_first_line(version))
        separator = "\n"
        for game in games:
            results.write(separator + json.dumps(game))
            separator = ",\n"
            games_sheet.add(_game_row(game, columns(game, game["agents"])))

        summary = summarise()
        other_fields = json.dumps(summary).removeprefix("{")
        results.write(f"\n{_END_OF_GAMES}\n{other_fields}\n")

    with _writing_spreadsheet(folder / "standings.csv") as standings_sheet:
        for place, standing in enumerate(summary["standings"], start=1):
            standings_sheet.add({"place": place, **_flattened(standing)})

    write_file(folder / "report.html", report_page(summary))
    return {**summary, "results": str(results_path)}


class _Spreadsheet:
    """A CSV file that is written a row at a time. The first row's keys are the headings."""

    def __init__(self, file: TextIO) -> None:
        self._writer = csv.writer(file)
        self._headings: list[str] = []

    def add(self, row: Mapping[str, object]) -> None:
        if not self._headings:
            self._headings = list(row)
            self._writer.writerow(self._headings)
        self._writer.writerow([_safe_cell(row[heading]) for heading in self._headings])


@contextmanager
def _writing_spreadsheet(path: Path) -> Iterator[_Spreadsheet]:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        yield _Spreadsheet(file)


def _safe_cell(value: object) -> object:
    """Escape a user's text. An apostrophe stops a spreadsheet from running it as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    if text.lstrip().startswith(_FORMULA_SIGNS):
        return "'" + text
    return text


def _game_row(game: TournamentGame, result: Mapping[str, object]) -> dict[str, object]:
    fault = game.get("fault")
    mistakes = game.get("mistakes")
    return {
        "number": game["number"],
        **result,
        "mistakes": None if mistakes is None else len(mistakes),
        "fault": None if fault is None else fault["kind"],
        "fault_message": None if fault is None else fault["message"],
        "moves": " ".join(str(move) for move in game["moves"]),
    }


def _flattened(fields: Mapping[str, Any], prefix: str = "") -> dict[str, object]:
    """A standing's nested fields as flat columns. What was not measured is left empty."""
    columns: dict[str, object] = {}
    for key, value in fields.items():
        name = prefix + key
        if key == "first_fault":
            columns[name] = None if value is None else value["message"]
        elif key.endswith("interval"):
            low, high = value or (None, None)
            stem = name.removesuffix("interval")
            columns[stem + "low"] = low
            columns[stem + "high"] = high
        elif key == "stages":  # accuracy_early_rate, and not accuracy_stages_early_rate
            columns.update(_flattened(value, prefix))
        elif isinstance(value, dict):
            columns.update(_flattened(value, name + "_"))
        else:
            columns[name] = value
    return columns


def read_game(source: PathLike, number: int | None = None) -> Any:
    """Read a saved game, or one game of a tournament.

    Args:
        source: A saved game, or a tournament's folder or results.json.
        number: The game's number in the tournament. The default is the first.

    Returns:
        The game as JSON gives it. Its fields are left for `Record.from_json` to check.

    Raises:
        InputError: If the file is damaged, or has no such game.
    """
    path = Path(source)
    if path.is_dir():
        path /= "results.json"
    wanted = 1 if number is None else whole_number("game", number, 1)

    game = _find_by_line(path, wanted)
    if game is not None:
        return game
    return _find_in_whole_file(path, wanted)


def _find_by_line(path: Path, wanted: int) -> object | None:
    """The game, if the file is a tournament's and is still laid out as we wrote it."""
    known_lines = [_first_line(version).encode() for version in range(1, VERSION + 1)]
    with path.open("rb") as file:
        first_line = file.readline(len(known_lines[-1]) + len("\r\n"))
        if first_line.rstrip() not in known_lines:
            return None

        mark = f'"number": {wanted}'.encode()  # so that few lines need to be parsed
        for games_seen, line in enumerate(file):
            if line.rstrip() == _END_OF_GAMES.encode() and games_seen < wanted:
                raise InputError(f"{path} has no game {wanted}: it holds {games_seen}")
            if not line.startswith(_START_OF_A_GAME.encode()):
                return None
            if mark not in line:
                continue
            try:
                game = json.loads(line.rstrip().removesuffix(b","))
            except (ValueError, RecursionError):
                return None
            if game.get("number") == wanted:
                return game
    return None


def _find_in_whole_file(path: Path, wanted: int) -> object:
    """The game, from a saved game's file or from results that were laid out anew."""
    contents = path.read_bytes()
    try:
        document = json.loads(contents)
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is damaged, or is neither a saved game nor a tournament's results"
        ) from None

    is_tournament = isinstance(document, dict) and document.get("format") == _FORMAT
    if not is_tournament:
        if wanted != 1:
            raise InputError(f"{path} is not a tournament, so it has no game {wanted}")
        return document

    games = check_stamp(document, "tournament", VERSION, path).get("games")
    if not isinstance(games, list):
        raise InputError(f"{path} is damaged: its games are missing")
    for game in games:
        if isinstance(game, dict) and game.get("number") == wanted:
            return game
    raise InputError(f"{path} has no game {wanted}: it holds {len(games)}")
