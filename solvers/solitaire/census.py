"""How many numbered deals can be won."""

from functools import partial

from ...core.chunks import Chunks
from ...core.files import PathLike
from ...core.intervals import Interval, share_interval
from ...core.jobs import job_folder, run_chunks
from ...core.progress import Progress, reporting, silent
from ...core.workers import Workers
from ...envs.game import Description
from ...envs.solitaire.deals import deal_states
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.ranges import deal_range, range_text
from .solver import Solver

_CHUNK = 1000  # deals in a chunk of work. A stored job can resume only with the same size.


class Census(Description):
    """What `census` returns."""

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
        workers: how many processes share the work.
        ray: the address of a Ray cluster to put them on.
        out: a folder that keeps finished work, from which the same call resumes.
        wrap: whether king and ace are adjacent.
        progress: True for a bar, or a function of the work done, the work in all, and a note.

    Returns:
        What `blackhole census --json` prints: the count and share of winnable deals, and the
        unwinnable ones.
    """
    game = Solitaire(wrap=wrap)
    numbers = deal_range(deals)
    pool = Workers(workers, ray)
    total = len(numbers)
    chunks = Chunks(numbers, _CHUNK)
    settings = {"job": "census", **game.describe(), "deals": range_text(numbers), "chunk": _CHUNK}

    unwinnable: list[int] = []
    done = 0
    with job_folder(out, settings) as folder, reporting(progress) as report:
        work = partial(_unwinnable, wrap=game.wrap)
        for found in run_chunks(work, chunks, pool, folder, version_1_check=_could_be_chunk):
            unwinnable += found
            done = min(done + _CHUNK, total)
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


def _unwinnable(deals: range, wrap: bool) -> list[int]:
    solver = Solver(wrap)
    unwinnable = []
    for deal, state in zip(deals, deal_states(deals), strict=True):
        if solver.solve(state).verdict != "winnable":
            unwinnable.append(deal)
    return unwinnable


def _could_be_chunk(deals: range, stored: object) -> bool:
    """Whether a stored result is a list of some of these deals, in order, with none twice."""
    if not isinstance(stored, list):
        return False
    of_chunk = {deal for deal in stored if type(deal) is int and deal in deals}
    return stored == sorted(of_chunk)
