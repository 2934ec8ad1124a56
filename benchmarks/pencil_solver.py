"""Time the valuing of every move, by stage, and check the answers.

    python benchmarks/pencil_solver.py POSITIONS.jsonl

Each line holds `moves`, and the legal moves under `win`, `draw` and `loss`. Every position starts with an empty table.
"""

import json
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

from blackhole_rl.agents import solve_pencil


def main(path: Path) -> None:
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    solve_pencil(cases[-1]["moves"])  # loads the kernels
    seconds = defaultdict(list)
    for case in cases:
        started = time.perf_counter()
        solution = solve_pencil(case["moves"], memory_mb=16)
        seconds[len(case["moves"])].append(time.perf_counter() - started)
        if any(getattr(solution, result) != case[result] for result in ("win", "draw", "loss")):
            sys.exit(f"wrong answer after {case['moves']}")
    print("placed  positions  mean seconds")
    for placed, times in sorted(seconds.items()):
        print(f"{placed:6}  {len(times):9}  {statistics.mean(times):12.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
