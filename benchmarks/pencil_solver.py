"""Time the valuing of every move in random pencil positions, by stage, each from an empty table.

python benchmarks/pencil_solver.py --placed 4 5 6 7 8 --positions 20
"""

import argparse
import random
import time
from statistics import mean

from blackhole_rl.agents import solve_pencil

CIRCLES = range(21)
TABLE_MB = 64
QUICK_POSITION = list(range(16))  # only five circles are empty


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--placed", type=int, nargs="+", default=list(range(11)))
    parser.add_argument("--positions", type=int, default=20, help="at each stage")
    options = parser.parse_args()

    cpu_seconds(QUICK_POSITION)  # loads the kernels
    print("placed  mean CPU s  longest")
    for placed in options.placed:
        rng = random.Random(placed)
        seconds = [cpu_seconds(rng.sample(CIRCLES, placed)) for _ in range(options.positions)]
        print(f"{placed:6}  {mean(seconds):10.4f}  {max(seconds):7.3f}", flush=True)


def cpu_seconds(moves: list[int]) -> float:
    started = time.process_time()
    solve_pencil(moves, memory_mb=TABLE_MB)
    return time.process_time() - started


if __name__ == "__main__":
    main()
