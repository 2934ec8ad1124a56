"""Time the valuing of every move in random pencil positions, by stage, each from an empty table.

    python benchmarks/pencil_solver.py --placed 4 5 6 7 8 --positions 20 --against OLD

OLD is a folder that holds another version as `blackhole_rl`. The two take turns, and their answers must agree.
"""

import argparse
import multiprocessing
import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack

import numpy as np


def use_version(folder: str | None) -> None:
    if folder:
        sys.path.insert(0, folder)
    solve(list(range(16)))  # loads the kernels


def solve(moves: list[int]) -> tuple[float, list[list[int]]]:
    from blackhole_rl.agents import solve_pencil

    started = time.process_time()
    solution = solve_pencil(moves, memory_mb=64)
    return time.process_time() - started, [solution.win, solution.draw, solution.loss]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--placed", type=int, nargs="+", default=list(range(11)))
    parser.add_argument("--positions", type=int, default=20, help="at each stage")
    parser.add_argument("--against", metavar="OLD")
    options = parser.parse_args()
    with ExitStack() as stack:
        versions = [
            stack.enter_context(
                ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), use_version, (folder,))
            )
            for folder in [None, *filter(None, [options.against])]
        ]
        print(
            "placed  mean CPU s  longest"
            + ("  the other's mean  speed-up" if options.against else "")
        )
        for placed in options.placed:
            rng, seconds = random.Random(placed), np.empty((options.positions, len(versions)))
            for times in seconds:
                moves = rng.sample(range(21), placed)
                times[:], answers = zip(
                    *(version.submit(solve, moves).result() for version in versions), strict=True
                )
                if answers[0] != answers[-1]:
                    sys.exit(f"the two versions disagree after {moves}")
            ours, theirs = seconds[:, 0].mean(), seconds[:, -1].mean()
            comparison = f"  {theirs:16.4f}  {theirs / ours:8.1f}" if options.against else ""
            print(f"{placed:6}  {ours:10.4f}  {seconds[:, 0].max():7.3f}{comparison}", flush=True)


if __name__ == "__main__":
    main()
