"""A tournament's files. Games are written and found one at a time, so memory does not grow with their number."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...core.checks import InputError, printable, whole_number
from ...core.files import PathLike, check_stamp, replacing, stamp, write_file
from ..results import Played, StoredTournament, Tournament, TournamentGame
from .page import report_page

VERSION = 1
_FIRST_LINE = json.dumps(stamp("tournament", VERSION))[:-1] + ', "games": ['


def write_results(
    folder: Path,
    games: Iterator[TournamentGame],
    columns: Callable[[Played, list[str]], dict[str, Any]],
    summarise: Callable[[], Tournament],
) -> StoredTournament:
    """`columns` gives a game's result for games.csv. `summarise` may be called only once `games` is used up."""
    with (
        replacing(folder / "results.json") as scratch,
        scratch.open("w") as file,
        _spreadsheet(folder / "games.csv") as add_row,
    ):
        file.write(_FIRST_LINE)
        for game in games:
            file.write(("\n" if game["number"] == 1 else ",\n") + json.dumps(game))
            add_row(_game_row(game, columns(game, game["agents"])))
        summary = summarise()
        file.write("\n],\n" + json.dumps(summary)[1:] + "\n")
    with _spreadsheet(folder / "standings.csv") as add_row:
        for place, row in enumerate(summary["standings"], 1):
            add_row({"place": place} | dict(_columns(row)))
    write_file(folder / "report.html", report_page(summary))
    return {**summary, "results": str(folder / "results.json")}


def read_game(source: PathLike, number: int | None = None) -> Any:
    """A saved game, or game `number` (the first) of a tournament. Its fields are left for `Record` to check."""
    path = Path(source, "results.json") if Path(source).is_dir() else Path(source)
    wanted = 1 if number is None else whole_number("game", number, 1)
    with path.open("rb") as file:
        start = file.readline(len(_FIRST_LINE) + 2)
        if start.rstrip() == _FIRST_LINE.encode() and (game := _find_line(file, wanted, path)):
            return game
    text = path.read_bytes()
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is damaged, or is neither a saved game nor a tournament's results"
        ) from None
    if (
        not isinstance(document, dict)
        or document.get("format") != stamp("tournament", VERSION)["format"]
    ):
        if number not in (None, 1):
            raise InputError(f"{path} is not a tournament, so it has no game {number}")
        return document
    games = check_stamp(document, "tournament", VERSION, path).get("games")
    if not isinstance(games, list):
        raise InputError(f"{path} is damaged: its games are missing")
    for game in games:
        if isinstance(game, dict) and game.get("number") == wanted:
            return game
    raise InputError(f"{path} has no game {wanted}: it holds {len(games)}")


def _find_line(lines: Iterable[bytes], wanted: int, path: Path) -> Any:
    """The game, if the file is still laid out as it was written."""
    for count, line in enumerate(lines):
        if line.rstrip() == b"]," and count < wanted:
            raise InputError(f"{path} has no game {wanted}: it holds {count}")
        if not line.startswith(b'{"format"'):
            break
        if f'"number": {wanted}'.encode() in line:
            try:
                game = json.loads(line.rstrip().removesuffix(b","))
            except (ValueError, RecursionError):
                break
            if game.get("number") == wanted:
                return game
    return None


@contextmanager
def _spreadsheet(path: Path) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Yield a function that adds a row. The first row's keys are the headings."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer, headings = csv.writer(file), list[str]()

        def add_row(row: dict[str, Any]) -> None:
            if not headings:
                headings.extend(row)
                writer.writerow(headings)
            writer.writerow(
                _as_text(row[key]) if isinstance(row[key], str) else row[key] for key in headings
            )

        yield add_row


def _as_text(text: str) -> str:
    """An apostrophe stops a spreadsheet from running a cell as a formula."""
    text = printable(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _game_row(game: TournamentGame, result: dict[str, Any]) -> dict[str, Any]:
    fault, mistakes = game.get("fault"), game.get("mistakes")
    return {
        "number": game["number"],
        **result,
        "mistakes": None if mistakes is None else len(mistakes),
        "fault": fault and fault["kind"],
        "fault_message": fault and fault["message"],
        "moves": " ".join(map(str, game["moves"])),
    }


def _columns(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested figures as flat columns. What was not measured is left empty."""
    for key, value in fields.items():
        name = prefix + key
        if key == "first_fault":
            yield name, value and value["message"]
        elif key.endswith("interval"):
            stem = name.removesuffix("interval")
            yield from zip((stem + "low", stem + "high"), value or (None, None), strict=True)
        elif isinstance(value, dict):
            yield from _columns(value, prefix if key == "stages" else name + "_")
        else:
            yield name, value
