"""`blackhole play`."""

from typing import Annotated

import typer

from .options import Hidden, Rows, Wrap

app = typer.Typer(help="Play in the terminal.", rich_markup_mode=None)
Seed = Annotated[int | None, typer.Option(help="Makes the deal or the bot repeatable.")]


@app.command()
def pencil(
    against: Annotated[str, typer.Option(help="Any agent.")] = "heuristic",
    seat: Annotated[str, typer.Option(help="first or second.")] = "first",
    rows: Rows = 6,
    seed: Seed = None,
) -> None:
    """Play the pencil game against a bot."""
    from ..play import play_pencil

    play_pencil(against, seat=seat, rows=rows, seed=seed)


@app.command()
def solitaire(
    deal: Annotated[int | None, typer.Option(help="A PySolFC deal number. Default: a random deal.")] = None,
    hidden: Hidden = False,
    wrap: Wrap = True,
    seed: Seed = None,
) -> None:
    """Play the solitaire."""
    from ..play import play_solitaire

    play_solitaire(deal, hidden=hidden, wrap=wrap, seed=seed)
