"""Tables, JSON and progress. Results go to standard output, and everything else to standard error."""

import itertools
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, TypeVar

from ..core.checks import printable
from ..core.progress import Progress, reporting

_SECONDS_BETWEEN_LINES = 10
Result = TypeVar("Result")


def say(text: str = "") -> None:
    print(printable(text))


def report(result: Result, as_json: bool, show: Callable[[Result], None]) -> None:
    if as_json:
        print(json.dumps(result, allow_nan=False))
    else:
        show(result)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column, heading in enumerate(headings):
        grid.add_column(
            Text(printable(heading)), justify="right" if column else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*(Text(printable(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(grid)


def percent(share: float, interval: Sequence[float] | None = None) -> str:
    return f"{share:.1%}" + (
        f" ({100 * interval[0]:.1f}-{100 * interval[1]:.1f})" if interval else ""
    )


def share(part: Mapping[str, Any] | None, interval: bool = True) -> str:
    """A share as evaluations give it, or a dash if it was not measured."""
    return (
        percent(part["rate"], part["interval"] if interval else None)
        if part and part["of"]
        else "-"
    )


def new_folder(name: str) -> Path:
    return next(
        path
        for count in itertools.count(1)
        if not (path := Path("runs", f"{name}-{count}")).exists()
    )


@contextmanager
def working(title: str) -> Iterator[Progress]:
    """A progress bar on a terminal, or a line now and then in a log. Whatever agents print stays off the results."""
    with (
        redirect_stdout(sys.stderr),
        reporting(sys.stderr.isatty() or _progress_lines(title), title) as progress,
    ):
        yield progress


def _progress_lines(title: str) -> Progress:
    last_line = time.monotonic()

    def show(done: int, total: int, note: str) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            print(printable(f"{title}: {done:,} of {total:,}  {note}"), file=sys.stderr, flush=True)

    return show
