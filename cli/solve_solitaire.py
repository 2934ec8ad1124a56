"""`blackhole solve solitaire` and `blackhole census`."""

import os
import textwrap
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from ..core.checks import InputError
from .options import Deals, Json, Ray, Workers, Wrap
from .output import report, say, working

if TYPE_CHECKING:
    from ..agents import SolitaireSolution
    from ..envs.solitaire.board import Board

commands = Typer()
_DEALS_SHOWN = 10


def solitaire(
    file: Annotated[str | None, Argument(help="A board file, or - for standard input.")] = None,
    deal: Annotated[int | None, Option(help="A PySolFC deal number, in place of a file.")] = None,
    wrap: Wrap = True,
    max_played: Annotated[
        bool, Option("--max-played", help="If it is lost, find the most cards playable.")
    ] = False,
    time_limit: Annotated[
        float | None, Option(help="Seconds, after which the verdict is unknown.")
    ] = None,
    memory_mb: Annotated[float, Option(help="The most memory for the table of positions.")] = 256,
    as_json: Json = False,
) -> None:
    """Say whether a deal or a position can be won, and how."""
    if (file is None) == (deal is None) or (file and file.isdigit() and not os.path.exists(file)):  # noqa: PTH110
        raise InputError("give either a board file (- for standard input) or --deal N")
    from ..agents import solve_solitaire
    from ..envs.solitaire.board import Board
    from ..envs.solitaire.boardfile.reader import read_board
    from ..envs.solitaire.played import played_cards

    board = read_board(str(file)) if deal is None else Board.deal(deal)
    with working("Solving"):
        solution = solve_solitaire(
            board, wrap=wrap, max_played=max_played, time_limit=time_limit, memory_mb=memory_mb
        )
    fans = [list(fan) for fan in board.fans]
    cards = [fans[fan].pop() for fan in solution.moves]
    position = {
        "in_progress": board.cards_played > 0,
        "cards_played": board.cards_played,
        "board": asdict(board),
    }
    played, warning = played_cards(board, wrap)
    result = {
        **asdict(solution),
        "cards": cards,
        "wrap": wrap,
        **position,
        "played": list(played),
        "warning": warning,
    }
    report(result, as_json, lambda _: _show_solution(board, max_played, solution, result))


@commands.command()
def census(
    deals: Deals = "1-1000",
    workers: Workers = 1,
    ray: Ray = None,
    out: Annotated[
        Path | None, Option(help="A folder for finished work. Run again to resume.")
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


def _show_solution(
    board: "Board", max_played: bool, solution: "SolitaireSolution", result: Mapping[str, Any]
) -> None:
    from ..envs.solitaire.text import FAN_NAMES, card_label, to_text
    from ..envs.terminal import show

    cards = result["cards"]
    show(to_text(board, result["wrap"]))
    if board.cards_played:
        say(
            f"This is a position in progress: {board.cards_played} played, {board.cards_left} left."
        )
        show(textwrap.fill("Taken as played: " + " ".join(result["played"]), 80))
    if result["warning"]:
        say(f"Warning: {result['warning']}")
    say(
        f"Verdict: {solution.verdict}" + (" (out of time)" if solution.verdict == "unknown" else "")
    )
    if max_played and solution.verdict != "unknown":
        most = (
            f"at least {len(cards)} (out of time)"
            if solution.max_played is None
            else solution.max_played
        )
        say(f"Most cards that can be played from here: {most}")
    if cards:
        moves = (
            f"{FAN_NAMES[fan]}:{card_label(card)}"
            for fan, card in zip(solution.moves, cards, strict=True)
        )
        show(textwrap.fill("Play (fan:card): " + " ".join(moves), 80))


def _show_census(result: Any) -> None:
    low, high = result["winnable_interval"]
    say(f"Deals {result['range']}: {result['winnable']:,} of {result['deals']:,} are winnable")
    say(
        f"That is {result['winnable_share']:.2%} (95% interval for all deals: {low:.2%} to {high:.2%})"
    )
    if lost := result["unwinnable_deals"]:
        more = (
            f" and {len(lost) - _DEALS_SHOWN:,} more (--json lists them)"
            if len(lost) > _DEALS_SHOWN
            else ""
        )
        say(f"Unwinnable: {', '.join(map(str, lost[:_DEALS_SHOWN]))}{more}")
