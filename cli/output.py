"""Text, tables, JSON and progress. Results go to standard output, the rest to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ..core.checks import printable
from ..core.progress import Progress, reporting

if TYPE_CHECKING:
    from ..core.intervals import Share

Result = TypeVar("Result")

_SECONDS_BETWEEN_LINES = 10  # of progress in a log
_WIDTH_OF_A_LOG = 200  # wide enough that no table is folded


def say(text: str = "") -> None:
    """Print a line with its control characters escaped, since it may hold a user's text."""
    print(printable(text))


def print_json(result: object) -> None:
    print(json.dumps(result, allow_nan=False))


def report(result: Result, as_json: bool, show: Callable[[Result], None]) -> None:
    """Print the result as JSON, or else have `show` print it for people."""
    if as_json:
        print_json(result)
    else:
        show(result)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table whose first column holds names, and whose others hold numbers."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def literal(cell: object) -> Text:
        """Rich would read square brackets in a plain string as markup."""
        return Text(printable(str(cell)))

    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    grid.add_column(literal(headings[0]), justify="left", overflow="fold")
    for heading in headings[1:]:
        grid.add_column(literal(heading), justify="right", overflow="fold")
    for row in rows:
        grid.add_row(*[literal(cell) for cell in row])

    width = None if sys.stdout.isatty() else _WIDTH_OF_A_LOG
    Console(width=width).print(grid)


def percent(rate: float, interval: Sequence[float] | None = None) -> str:
    """Such as "52.5%", or with an interval "52.5% (49.4-55.6)"."""
    if not interval:
        return f"{rate:.1%}"
    low, high = interval
    return f"{rate:.1%} ({100 * low:.1f}-{100 * high:.1f})"


def share(measured: "Share | None", interval: bool = True) -> str:
    """A share from an evaluation as a percentage, or a dash if it was not measured."""
    if measured is None or measured["rate"] is None:
        return "-"
    if interval:
        return percent(measured["rate"], measured["interval"])
    return percent(measured["rate"])


def new_folder(name: str) -> Path:
    """The first of runs/NAME-1, runs/NAME-2 and so on that does not exist. It is not made."""
    number = 1
    while Path("runs", f"{name}-{number}").exists():
        number += 1
    return Path("runs", f"{name}-{number}")


@contextmanager
def working(title: str) -> Iterator[Progress]:
    """Yield a progress function: a bar on a terminal, or a line now and then in a log.

    Meanwhile standard output goes to standard error, so what agents print stays off the results.
    """
    wanted = True if sys.stderr.isatty() else _progress_lines(title)
    with redirect_stdout(sys.stderr), reporting(wanted, title) as progress:
        yield progress


def _progress_lines(title: str) -> Progress:
    last_printed = time.monotonic()

    def show(done: int, total: int, note: str) -> None:
        nonlocal last_printed
        if time.monotonic() - last_printed < _SECONDS_BETWEEN_LINES:
            return
        last_printed = time.monotonic()
        line = f"{title}: {done:,} of {total:,}  {note}"
        print(printable(line), file=sys.stderr, flush=True)

    return show
