"""`blackhole replay`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from .output import say

commands = Typer()


@commands.command()
def replay(
    source: Annotated[
        Path, Argument(help="A saved game, or a tournament's folder or results.json.")
    ],
    game: Annotated[
        int | None, Option(help="A game's number, as in games.csv and the report. Default: 1.")
    ] = None,
    gif: Annotated[Path | None, Option(help="Write the game to this GIF file instead.")] = None,
) -> None:
    """Step through a recorded game, or write it as a GIF."""
    from .. import play

    play.replay(source, game, gif=gif)
    if gif is not None:
        say(f"Wrote {gif}")
