"""Time the commands that users wait for, and print a table in Markdown.

    python benchmarks/commands.py

Each time is wall time from a new process. Use a quiet machine. It takes about seven minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
REPEATS = 3  # of which the best counts, since the first may compile

FIRST_STEP = """
import blackhole_rl, gymnasium
env = gymnasium.make("BlackHole/Solitaire-v0")
env.reset()
env.step(0)
"""

COMMANDS = (
    "--help",
    "solve solitaire --deal 2",
    "evaluate pencil examples/strategies.py:fill_my_worst_hole",
    "evaluate pencil examples/strategies.py:fill_my_worst_hole --workers 2",
    "evaluate solitaire heuristic --hidden --no-baselines",
    "evaluate solitaire heuristic --hidden --no-baselines --reach 27",
    "bench pencil net",
    "bench solitaire net",
    "bench solitaire-hidden-24 net",
    "dataset solitaire --hidden --out hidden.npz",
)


def main() -> None:
    print("| Command | Seconds |")
    print("| --- | --- |")
    print_row("an env's first step", best_seconds(["-c", FIRST_STEP]))
    for command in COMMANDS:
        print_row(f"`blackhole {command}`", best_seconds(["-m", "blackhole_rl", *command.split()]))

    with tempfile.TemporaryDirectory() as empty_cache:
        seconds = time_python(["-m", "blackhole_rl", "demo"], NUMBA_CACHE_DIR=empty_cache)
    print_row("`blackhole demo`, with no kernel compiled yet", seconds)


def best_seconds(arguments: list[str]) -> float:
    return min(time_python(arguments) for _ in range(REPEATS))


def time_python(arguments: list[str], **variables: str) -> float:
    """Run Python in a new folder, so that it finds no stored work to resume."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(EXAMPLES)
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env={**os.environ, **variables},
            check=True,
            capture_output=True,
        )
        return time.perf_counter() - started


def print_row(title: str, seconds: float) -> None:
    print(f"| {title} | {seconds:.1f} |", flush=True)


if __name__ == "__main__":
    main()
