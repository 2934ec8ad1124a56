"""`blackhole solve`."""

import typer

app = typer.Typer(help="Solve a position exactly.", rich_markup_mode=None)
