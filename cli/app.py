"""The entry point: it gathers the commands, and decides how their failures reach the user.

Each command imports what it needs when it runs, so that `--help` is quick.
"""

import gc
import io
import os
import re
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from .. import __version__
from ..core.checks import InputError, UserCodeError, printable
from ..core.importing import is_users_file
from . import bench, data, deal, evaluate, play, solve, tournament, train, view

_EXIT_CLOSED_PIPE = 1
_EXIT_BAD_INPUT = 2
_EXIT_INTERRUPTED = 130  # as a shell reports Ctrl-C

# A word in an error has room for a path, but not for a number of a thousand digits.
_LONGEST_WORD = 300
_KEPT_AT_EACH_END = 30

_FILE_OF_FRAME = re.compile(r'^ +File "(.+)", line \d+', re.MULTILINE)

# At Python's own threshold, importing torch and Numba spends half a second in finding no garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_FOR_MAINTAINERS = ("book", "suite")
_LONGEST_HELP = 100  # characters, so that a first sentence is wrapped and not cut


class _Commands(TyperGroup):
    """Lists the maintainers' commands apart from the users', in `--help`."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for_users = [name for name in self.commands if name not in _FOR_MAINTAINERS]
        sections = {"Commands": for_users, "For maintainers": _FOR_MAINTAINERS}
        for title, names in sections.items():
            rows = [(name, self.commands[name].get_short_help_str(_LONGEST_HELP)) for name in names]
            with formatter.section(title):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_Commands, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)

# In the order that `--help` lists them.
app.add_typer(train.commands)
app.add_typer(evaluate.commands)
app.add_typer(tournament.commands)
app.add_typer(bench.commands)
app.add_typer(solve.commands)
app.add_typer(solve.census_commands)
app.add_typer(data.commands)
app.add_typer(deal.commands)
app.add_typer(play.commands)
app.add_typer(view.commands)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Train, measure and play agents for the two Black Hole games."""
    if version:
        print(f"blackhole-rl {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
        raise typer.Exit


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run the `blackhole` command, and exit with its status.

    Bad input, and trouble such as a full disk, give one line on standard error and status 2. An
    error in a user's own code gives their traceback above that line. Any other exception is a
    bug, so it is not caught. That includes `typer.Abort`, which here can only wrap an EOFError.

    Args:
        arguments: The words after `blackhole`. The default is this process's own.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _prepare_streams()
    try:
        status = app(arguments, prog_name="blackhole", standalone_mode=False)
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = _EXIT_INTERRUPTED
    except BrokenPipeError:
        _flush_or_drop_output()
        status = _EXIT_CLOSED_PIPE
    except UserCodeError as error:
        if error.__cause__ is not None:
            _print_traceback(error.__cause__)
        _fail(str(error))
    except InputError as error:
        _fail(str(error))
    except typer.TyperException as error:
        _fail(error.format_message())
    except OSError as error:
        if _came_through_users_code(error):
            _print_traceback(error)
        _fail(_describe_os_error(error))
    except MemoryError:
        _fail("not enough memory for these settings")
    sys.exit(status or 0)


def _fail(cause: str) -> NoReturn:
    """Print the cause as one line, and exit."""
    line = " ".join(_shortened(word) for word in cause.split())
    _print_error(f"error: {line}")
    _flush_or_drop_output()
    sys.exit(_EXIT_BAD_INPUT)


def _shortened(word: str) -> str:
    if len(word) <= _LONGEST_WORD:
        return word
    return f"{word[:_KEPT_AT_EACH_END]}...{word[-_KEPT_AT_EACH_END:]}"


def _describe_os_error(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    return error.strerror or str(error)


def _came_through_users_code(error: BaseException) -> bool:
    # The traceback is read as text, since that is all there is of one from a worker.
    text = "".join(traceback.format_exception(error))
    return any(is_users_file(file) for file in _FILE_OF_FRAME.findall(text))


def _print_traceback(error: BaseException) -> None:
    text = "".join(traceback.format_exception(error))
    for line in text.removesuffix("\n").split("\n"):
        _print_error(line)


def _print_error(line: str) -> None:
    with suppress(OSError):  # standard error may be full or closed too
        print(printable(line), file=sys.stderr)


def _prepare_streams() -> None:
    """Throw closed output away, and escape what the terminal's encoding cannot hold."""
    if sys.stdout is None:
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115 (it lasts as long as the process)
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115

    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            with suppress(io.UnsupportedOperation):  # input that has been read from
                stream.reconfigure(errors="backslashreplace")


def _flush_or_drop_output() -> None:
    """Drop output that cannot be written, or Python would complain again on its way out."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            nowhere = os.open(os.devnull, os.O_WRONLY)
            os.dup2(nowhere, stream.fileno())
