"""`blackhole solve`."""

import typer

from . import solve_pencil

app = typer.Typer(help="Solve a position exactly.", rich_markup_mode=None)
app.command()(solve_pencil.pencil)
