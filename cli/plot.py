"""`blackhole plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from .output import say

commands = Typer()


@commands.command()
def plot(
    runs: Annotated[list[Path], Argument(help="Run folders, or folders of seed-N run folders.")],
    out: Annotated[Path, Option(help="A .png, .svg or .pdf file.")] = Path("curves.png"),
    metric: Annotated[
        str, Option(help="A column of progress.csv, such as accuracy.")
    ] = "evaluation/score",
) -> None:
    """Draw learning curves, with a band across seeds."""
    from ..evaluation import plot_curves

    plot_curves(runs, out, metric=metric)
    say(f"Wrote {out}")
