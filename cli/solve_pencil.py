"""`blackhole solve pencil`."""

from dataclasses import asdict
from typing import Annotated

import typer

from .options import Json, Rows
from .output import report, say, working


def pencil(
    moves: Annotated[str, typer.Option(help='The moves so far, as "a i b" or "0 8 1".')] = "",
    rows: Rows = 6,
    margin: Annotated[bool, typer.Option("--margin", help="Also find the exact margin.")] = False,
    time_limit: Annotated[
        float | None, typer.Option(help="Seconds. Default: none, or 60 beyond 6 rows.")
    ] = None,
    memory_mb: Annotated[
        int, typer.Option(help="The most memory for the table of positions.")
    ] = 256,
    book: Annotated[
        bool, typer.Option(help="Whether to take early values from the opening book.")
    ] = True,
    as_json: Json = False,
) -> None:
    """Value a position of the pencil game, and every legal move."""
    from ..agents import solve_pencil
    from ..envs.common import place_name
    from ..envs.pencil.position import Position
    from ..envs.pencil.text import PLAYERS, to_text
    from ..envs.terminal import show

    position = Position(moves, rows)
    with working("Solving"):
        solution = asdict(
            solve_pencil(
                position, margin=margin, time_limit=time_limit, memory_mb=memory_mb, book=book
            )
        )

    def describe(_: object) -> None:
        show(to_text(position))
        say(f"{PLAYERS[position.mover]}, with best play: {solution['value']}")
        if margin:
            say(
                "Margin: "
                + ("unknown" if solution["margin"] is None else f"{solution['margin']:+}")
            )
        titles = {
            "win": "Winning",
            "draw": "Drawing",
            "loss": "Losing",
            "unknown": "Out of time",
            "line": "A best line",
        }
        for key, title in titles.items():
            if solution[key]:
                say(f"{title}: {' '.join(map(place_name, solution[key]))}")

    report({"moves": list(position.moves), "rows": rows, **solution}, as_json, describe)
