"""The commands that show what was recorded: `blackhole replay` and `blackhole plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from .output import say

commands = Typer()


@commands.command()
def replay(
    source: Annotated[
        Path,
        Argument(help="A saved game, or a tournament's folder or results.json."),
    ],
    game: Annotated[
        int | None,
        Option(help="A game's number, as in games.csv and the report. Default: 1."),
    ] = None,
    gif: Annotated[Path | None, Option(help="Write the game to this GIF file instead.")] = None,
) -> None:
    """Step through a recorded game, or write it as a GIF."""
    from .. import play

    play.replay(source, game, gif=gif)
    if gif is not None:
        say(f"Wrote {gif}")


@commands.command()
def plot(
    runs: Annotated[list[Path], Argument(help="Run folders, or folders of seed-N run folders.")],
    out: Annotated[Path, Option(help="A .png, .svg or .pdf file.")] = Path("curves.png"),
    metric: Annotated[
        str,
        Option(help="A column of progress.csv, such as accuracy."),
    ] = "evaluation/score",
) -> None:
    """Draw learning curves, with a band across seeds."""
    from ..evaluation import plot_curves

    plot_curves(runs, out, metric=metric)
    say(f"Wrote {out}")
