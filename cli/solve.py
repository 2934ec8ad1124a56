"""`blackhole solve`."""

import typer

from . import solve_pencil, solve_solitaire

app = typer.Typer(help="Solve a position exactly.", rich_markup_mode=None)
app.command()(solve_pencil.pencil)
app.command()(solve_solitaire.solitaire)
