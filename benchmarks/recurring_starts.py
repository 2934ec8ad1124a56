"""Count the benchmark's short starts that come up by chance among a million training starts.

python benchmarks/recurring_starts.py
"""

import numpy as np

from blackhole_rl.core.arrays import Integers, States
from blackhole_rl.envs import Game, make_game
from blackhole_rl.evaluation.benchmark.tasks import TASKS

TRAINING_STARTS = 1_000_000

# The options of the game that one would train on, for each task.
OPTIONS = {
    "solitaire-18": {"cards": 18},
    "solitaire-33": {"cards": 33},
    "solitaire-hidden-24": {"hidden": True, "cards": 24, "uniform": True},
}


def main() -> None:
    for task, options in OPTIONS.items():
        game = make_game("solitaire", **options)
        starts = TASKS[task].make(None).starts
        trained_on = game.initial(TRAINING_STARTS, seed=0)
        recurs = np.isin(game.key(starts), game.key(trained_on))
        print(f"{task}: {recurs.sum()} of {len(starts):,} recur")
        if game.hidden:
            looks_alike = np.isin(visible_keys(game, starts), visible_keys(game, trained_on))
            print(f"{task}: {looks_alike.sum()} look the same as a training start")


def visible_keys(game: Game, states: States) -> Integers:
    """A hash of what each state shows, whatever its face-down cards are."""
    return game.key(game.decode_visible(game.observe(states)))


if __name__ == "__main__":
    main()
