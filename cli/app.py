"""The commands, and how their failures reach the user. Commands import what they need, so that `--help` is quick."""

import io
import os
import sys
import traceback
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from .. import __version__
from ..core.checks import InputError, UserCodeError, printable
from . import (
    bench,
    deal,
    evaluate,
    play,
    plot,
    rebuild,
    replay,
    solve,
    solve_solitaire,
    tournament,
    train,
)

_LONGEST_WORD = 300  # in an error: room for a path, but not for a number of a thousand digits

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for module in (
    train,
    evaluate,
    tournament,
    bench,
    solve,
    solve_solitaire,
    rebuild,
    deal,
    play,
    replay,
    plot,
):
    app.add_typer(module.commands)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Train, measure and play agents for the two Black Hole games."""
    if version or context.invoked_subcommand is None:
        print(f"blackhole-rl {__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: list[str] | None = None) -> NoReturn:
    _prepare_streams()
    try:
        status = app(arguments, prog_name="blackhole", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:
        _flush_or_drop()
        status = 1
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except MemoryError:
        _fail("not enough memory for these settings")
    except OSError as error:
        _fail(
            f"{error.filename}: {error.strerror}"
            if error.filename
            else error.strerror or str(error)
        )
    except UserCodeError as error:
        traceback.print_exception(error.__cause__)
        _fail(str(error))
    except InputError as error:
        _fail(str(error))
    except typer.TyperException as error:
        _fail(error.format_message())
    sys.exit(status or 0)


def _prepare_streams() -> None:
    """Closed output is thrown away, and what the terminal's encoding cannot hold is escaped."""
    sys.stdout, sys.stderr = (
        stream or open(os.devnull, "w") for stream in (sys.stdout, sys.stderr)
    )
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            with suppress(io.UnsupportedOperation):  # input that has been read from
                stream.reconfigure(errors="backslashreplace")


def _flush_or_drop() -> None:
    """Output that cannot be written would make Python complain again on its way out."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _fail(cause: str) -> NoReturn:
    cause = " ".join(
        word if len(word) <= _LONGEST_WORD else f"{word[:30]}...{word[-30:]}"
        for word in cause.split()
    )
    with suppress(OSError):
        print(f"error: {printable(cause)}", file=sys.stderr)
    _flush_or_drop()
    sys.exit(2)
