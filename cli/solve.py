"""The commands that ask the exact solvers: `blackhole solve` and `blackhole census`."""

import os
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from ..core.checks import InputError
from .options import Deals, Json, Ray, Rows, Workers, Wrap
from .output import print_json, report, say, working

if TYPE_CHECKING:
    from ..agents import PencilSolution, SolitaireSolution
    from ..envs import Board, Position
    from ..solvers.solitaire.census import Census

_UNWINNABLE_DEALS_SHOWN = 10
_LINE_WIDTH = 80

_games = Typer(help="Solve a position exactly.", rich_markup_mode=None)
commands = Typer()
commands.add_typer(_games, name="solve")
census_commands = Typer()  # apart, or `--help` would list it before `solve`


@_games.command()
def pencil(
    moves: Annotated[str, Option(help='The moves so far, as "a i b" or "0 8 1".')] = "",
    rows: Rows = 6,
    margin: Annotated[bool, Option("--margin", help="Also find the exact margin.")] = False,
    time_limit: Annotated[
        float | None,
        Option(help="Seconds. Default: none, or 60 beyond 6 rows."),
    ] = None,
    memory_mb: Annotated[int, Option(help="The most memory for the table of positions.")] = 256,
    book: Annotated[
        bool,
        Option(help="Whether to take early values from the opening book."),
    ] = True,
    as_json: Json = False,
) -> None:
    """Value a position of the pencil game, and every legal move."""
    from ..agents import solve_pencil
    from ..envs import Position

    position = Position(moves, rows)
    with working("Solving"):
        solution = solve_pencil(
            position, margin=margin, time_limit=time_limit, memory_mb=memory_mb, book=book
        )
    if as_json:
        print_json({"moves": list(position.moves), "rows": rows, **asdict(solution)})
    else:
        _show_pencil_solution(position, solution, with_margin=margin)


def _show_pencil_solution(
    position: "Position", solution: "PencilSolution", with_margin: bool
) -> None:
    from ..envs.common import place_name
    from ..envs.pencil.text import PLAYERS, to_text
    from ..envs.terminal import show

    show(to_text(position))
    say(f"{PLAYERS[position.mover]}, with best play: {solution.value}")
    if with_margin:
        margin = "unknown" if solution.margin is None else f"{solution.margin:+}"
        say(f"Margin: {margin}")

    moves_by_title = {
        "Winning": solution.win,
        "Drawing": solution.draw,
        "Losing": solution.loss,
        "Out of time": solution.unknown,
        "A best line": solution.line,
    }
    for title, moves in moves_by_title.items():
        if moves:
            letters = " ".join(place_name(move) for move in moves)
            say(f"{title}: {letters}")


@_games.command()
def solitaire(
    file: Annotated[str | None, Argument(help="A board file, or - for standard input.")] = None,
    deal: Annotated[int | None, Option(help="A PySolFC deal number, in place of a file.")] = None,
    wrap: Wrap = True,
    max_played: Annotated[
        bool,
        Option("--max-played", help="If it is lost, find the most cards playable."),
    ] = False,
    time_limit: Annotated[
        float | None,
        Option(help="Seconds, after which the verdict is unknown."),
    ] = None,
    memory_mb: Annotated[float, Option(help="The most memory for the table of positions.")] = 256,
    as_json: Json = False,
) -> None:
    """Say whether a deal or a position can be won, and how."""
    board = _chosen_board(file, deal)

    from ..agents import solve_solitaire
    from ..envs.solitaire.played import played_cards

    with working("Solving"):
        solution = solve_solitaire(
            board, wrap=wrap, max_played=max_played, time_limit=time_limit, memory_mb=memory_mb
        )

    if as_json:
        played, warning = played_cards(board, wrap)
        result = {
            **asdict(solution),
            "cards": _cards_along(board, solution.moves),
            "wrap": wrap,
            "in_progress": board.cards_played > 0,
            "cards_played": board.cards_played,
            "board": asdict(board),
            "played": list(played),
            "warning": warning,
        }
        print_json(result)
    else:
        _show_board(board, wrap)
        _show_solitaire_solution(board, solution, with_max_played=max_played)


def _chosen_board(file: str | None, deal: int | None) -> "Board":
    from ..envs import Board, read_board

    if file is None and deal is not None:
        return Board.deal(deal)
    if file is not None and deal is None and not _is_meant_as_a_deal(file):
        return read_board(file)
    raise InputError("give either a board file (- for standard input) or --deal N")


def _is_meant_as_a_deal(file: str) -> bool:
    # Path.exists would raise on a name that is too long.
    return file.isdigit() and not os.path.exists(file)  # noqa: PTH110


def _cards_along(board: "Board", moves: tuple[int, ...]) -> list[str]:
    """The card that each of the moves plays."""
    fans = [list(fan) for fan in board.fans]
    return [fans[move].pop() for move in moves]


def _show_board(board: "Board", wrap: bool) -> None:
    """Print the board and the cards taken as played, among which is any left out by mistake."""
    from ..envs.solitaire.played import played_cards
    from ..envs.solitaire.text import to_text
    from ..envs.terminal import show

    played, warning = played_cards(board, wrap)
    show(to_text(board, wrap))
    if board.cards_played:
        say(
            f"This is a position in progress: {board.cards_played} played, {board.cards_left} left."
        )
        show(textwrap.fill("Taken as played: " + " ".join(played), _LINE_WIDTH))
    if warning:
        say(f"Warning: {warning}")


def _show_solitaire_solution(
    board: "Board", solution: "SolitaireSolution", with_max_played: bool
) -> None:
    from ..envs.common import place_name
    from ..envs.solitaire.board import card_label
    from ..envs.terminal import show

    if solution.verdict == "unknown":
        say("Verdict: unknown (out of time)")
    else:
        say(f"Verdict: {solution.verdict}")

    if with_max_played and solution.verdict != "unknown":
        if solution.max_played is None:
            most = f"at least {len(solution.moves)} (out of time)"
        else:
            most = str(solution.max_played)
        say(f"Most cards that can be played from here: {most}")

    if solution.moves:
        line = zip(solution.moves, _cards_along(board, solution.moves), strict=True)
        steps = [f"{place_name(fan)}:{card_label(card)}" for fan, card in line]
        show(textwrap.fill("Play (fan:card): " + " ".join(steps), _LINE_WIDTH))


@census_commands.command()
def census(
    deals: Deals = "1-1000",
    workers: Workers = 1,
    ray: Ray = None,
    out: Annotated[
        Path | None,
        Option(help="A folder for finished work. Run again to resume."),
    ] = None,
    wrap: Wrap = True,
    as_json: Json = False,
) -> None:
    """Count the solitaire deals that can be won."""
    from .. import evaluation

    with working("Solving deals") as progress:
        result = evaluation.census(
            deals, workers=workers, ray=ray, out=out, wrap=wrap, progress=progress
        )
    report(result, as_json, _show_census)


def _show_census(result: "Census") -> None:
    low, high = result["winnable_interval"]
    say(f"Deals {result['range']}: {result['winnable']:,} of {result['deals']:,} are winnable")
    say(
        f"That is {result['winnable_share']:.2%} "
        f"(95% interval for all deals: {low:.2%} to {high:.2%})"
    )

    unwinnable = result["unwinnable_deals"]
    if not unwinnable:
        return
    shown = unwinnable[:_UNWINNABLE_DEALS_SHOWN]
    line = "Unwinnable: " + ", ".join(str(deal) for deal in shown)
    if len(unwinnable) > len(shown):
        line += f" and {len(unwinnable) - len(shown):,} more (--json lists them)"
    say(line)
