"""Make the opening positions of the benchmark's pencil task, which the package ships.

python benchmarks/bench_openings.py evaluation/benchmark/openings.json

They are random, held out of training, and unlike under the symmetries. In each, some move is worse
than another.
"""

import sys

import numpy as np

from blackhole_rl.agents import action_values
from blackhole_rl.envs import Position
from blackhole_rl.evaluation.pencil import suite
from blackhole_rl.evaluation.pencil.holdout import held_out

GAME = suite.VARIANT
NUMBERS_PLACED = (4, 5)
POSITIONS_OF_EACH = 200
SEED = 1_000_000_009


def find_rows(placed: int, rng: np.random.Generator) -> list[suite.Row]:
    """The positions that have this many numbers placed."""
    rows: list[suite.Row] = []
    seen = set()
    while len(rows) < POSITIONS_OF_EACH:
        position = Position(rng.permutation(GAME.actions)[:placed])
        states = position.state()[None]
        key = GAME.key(states)[0]
        if key in seen or not held_out(states, GAME.rows)[0]:
            continue
        seen.add(key)
        row = suite.case_row(states[0], action_values(GAME, states)[0].tolist())
        if row is not None:
            rows.append(row)
    return rows


def main() -> None:
    rng = np.random.default_rng(SEED)
    rows = []
    for placed in NUMBERS_PLACED:
        rows += find_rows(placed, rng)
    suite.write_cases(sys.argv[1], rows)


if __name__ == "__main__":
    main()
