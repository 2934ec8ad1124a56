"""How many numbered deals can be won."""

from functools import partial
from typing import Any

from ...core.chunks import Chunks
from ...core.files import PathLike
from ...core.intervals import Interval, share_interval
from ...core.jobs import Workers, job_folder, run_chunks
from ...core.progress import Progress, reporting, silent
from ...envs.game import Description
from ...envs.solitaire.deals import deal_states
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.ranges import deal_range, range_text
from .solver import Solver

_CHUNK = 1000


class Census(Description):
    range: str
    deals: int
    winnable: int
    winnable_share: float
    winnable_interval: Interval
    unwinnable_deals: list[int]


def census(
    deals: str | range,
    *,
    workers: int = 1,
    ray: str | None = None,
    out: PathLike | None = None,
    wrap: bool = True,
    progress: Progress | bool = silent,
) -> Census:
    """Solve each of a range of numbered deals.

    Args:
        deals: such as "1-1000", with both ends included, or a `range`.
        workers, ray: how many processes share the work, and the address of a Ray cluster to put them on.
        out: a folder that keeps finished work, from which the same call resumes.
        wrap: whether king and ace are adjacent.
        progress: True for a bar, or a function of the work done, the work in all, and a note.

    Returns:
        What `blackhole census --json` prints: the count and share of winnable deals, and the unwinnable ones.
    """
    game, numbers, pool = Solitaire(wrap=wrap), deal_range(deals), Workers(workers, ray)
    total, chunks = len(numbers), Chunks(numbers, _CHUNK)
    settings = {"job": "census", **game.describe(), "deals": range_text(numbers), "chunk": _CHUNK}
    unwinnable: list[int] = []
    with job_folder(out, settings) as folder, reporting(progress) as report:
        for index, lost in enumerate(
            run_chunks(partial(_unwinnable, wrap=game.wrap), chunks, pool, folder, fits=_fits), 1
        ):
            unwinnable += lost
            done = min(index * _CHUNK, total)
            report(done, total, f"{1 - len(unwinnable) / done:.2%} winnable")
    winnable = total - len(unwinnable)
    return {
        **game.describe(),
        "range": range_text(numbers),
        "deals": total,
        "winnable": winnable,
        "winnable_share": winnable / total,
        "winnable_interval": share_interval(winnable, total),
        "unwinnable_deals": unwinnable,
    }


def _unwinnable(numbers: range, wrap: bool) -> list[int]:
    solver, states = Solver(wrap), deal_states(numbers)
    return [
        number
        for number, state in zip(numbers, states, strict=True)
        if solver.solve(state).verdict != "winnable"
    ]


def _fits(numbers: range, lost: Any) -> bool:
    return isinstance(lost, list) and lost == sorted(
        {deal for deal in lost if type(deal) is int and deal in numbers}
    )
