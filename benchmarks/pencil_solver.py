"""Time the valuing of every move in random pencil positions, by stage, each from an empty table.

    python benchmarks/pencil_solver.py --placed 4 5 6 7 8 --positions 20 --against OLD

OLD is a folder that holds another version as `blackhole_rl`. The two take turns, and their answers
must agree.
"""

import argparse
import multiprocessing
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from statistics import mean
from typing import NamedTuple

CIRCLES = range(21)
TABLE_MB = 64
QUICK_POSITION = list(range(16))  # only five circles are empty


class Solved(NamedTuple):
    cpu_seconds: float
    answer: list[list[int]]  # the moves that win, those that draw, and those that lose


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--placed", type=int, nargs="+", default=list(range(11)))
    parser.add_argument("--positions", type=int, default=20, help="at each stage")
    parser.add_argument("--against", metavar="OLD")
    options = parser.parse_args()

    with ExitStack() as stack:
        ours = stack.enter_context(start_process(None))
        theirs = None
        headings = "placed  mean CPU s  longest"
        if options.against:
            theirs = stack.enter_context(start_process(options.against))
            headings += "  the other's mean  speed-up"

        print(headings)
        for placed in options.placed:
            print(time_stage(placed, options.positions, ours, theirs), flush=True)


def time_stage(
    placed: int, positions: int, ours: ProcessPoolExecutor, theirs: ProcessPoolExecutor | None
) -> str:
    """Solve random positions with `placed` numbers in them, and give that line of the table."""
    rng = random.Random(placed)
    our_seconds = []
    their_seconds = []
    for _ in range(positions):
        moves = rng.sample(CIRCLES, placed)
        by_us = ours.submit(solve, moves).result()
        our_seconds.append(by_us.cpu_seconds)
        if theirs is not None:
            by_them = theirs.submit(solve, moves).result()
            their_seconds.append(by_them.cpu_seconds)
            if by_us.answer != by_them.answer:
                sys.exit(f"the two versions disagree after {moves}")

    line = f"{placed:6}  {mean(our_seconds):10.4f}  {max(our_seconds):7.3f}"
    if theirs is not None:
        speed_up = mean(their_seconds) / mean(our_seconds)
        line += f"  {mean(their_seconds):16.4f}  {speed_up:8.1f}"
    return line


def start_process(folder: str | None) -> ProcessPoolExecutor:
    """A new process that solves with the version in `folder`, or with this one if that is None."""
    return ProcessPoolExecutor(
        max_workers=1,
        mp_context=multiprocessing.get_context("spawn"),
        initializer=use_version,
        initargs=(folder,),
    )


# These two run in those processes.


def use_version(folder: str | None) -> None:
    if folder:
        sys.path.insert(0, folder)
    solve(QUICK_POSITION)  # loads the kernels


def solve(moves: list[int]) -> Solved:
    from blackhole_rl.agents import solve_pencil  # here, after `use_version` has chosen which

    started = time.process_time()
    solution = solve_pencil(moves, memory_mb=TABLE_MB)
    seconds = time.process_time() - started
    return Solved(cpu_seconds=seconds, answer=[solution.win, solution.draw, solution.loss])


if __name__ == "__main__":
    main()
