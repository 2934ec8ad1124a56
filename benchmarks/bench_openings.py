"""Make the opening positions of the benchmark's pencil task, which the package ships.

python benchmarks/bench_openings.py evaluation/benchmark/openings.json

They are random, held out of training, unlike under the symmetries, and in each some move is worse than another.
"""

import json
import sys

import numpy as np

from blackhole_rl.agents import action_values
from blackhole_rl.core.files import stamp, write_file
from blackhole_rl.envs import Position, make_game
from blackhole_rl.envs.common import place_name
from blackhole_rl.evaluation.pencil.holdout import held_out

PLACED, EACH, SEED = (4, 5), 200, 1_000_000_009
LETTERS = {1: "W", 0: "D", -1: "L"}

game, rng, seen, rows = make_game("pencil"), np.random.default_rng(SEED), set(), []
for count, placed in enumerate(PLACED, 1):
    while len(rows) < count * EACH:
        position = Position(rng.permutation(game.actions)[:placed])
        states = position.state()[None]
        if held_out(states, game.rows)[0] and (key := game.key(states)[0]) not in seen:
            seen.add(key)
            results = "".join(
                LETTERS.get(value, ".") for value in action_values(game, states)[0].tolist()
            )
            if len(set(results) - {"."}) > 1:
                rows.append((" ".join(map(place_name, position.moves)), results))
write_file(
    sys.argv[1], json.dumps(stamp("suite", 1) | {"positions": rows}).replace("], ", "],\n") + "\n"
)
