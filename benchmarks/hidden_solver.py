"""Time `win_probabilities` on positions that `net` reaches from shuffled deals.

    python benchmarks/hidden_solver.py

Each position is solved by a call of its own, so none gains from another's table. Games that end
sooner are left out. Times are CPU times.
"""

import argparse
import time

import numpy as np
from results_page import milliseconds, table

from blackhole_rl.agents import load, win_probabilities
from blackhole_rl.core.arrays import States
from blackhole_rl.envs import make_game
from blackhole_rl.envs.solitaire.rules import CARDS

GAME = make_game("solitaire", hidden=True)
POSITIONS = {18: 1000, 21: 1000, 24: 1000, 27: 300, 30: 60}  # by the cards left
DEALS = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cards", type=int, nargs="+", choices=POSITIONS, default=list(POSITIONS))
    options = parser.parse_args()

    reached = positions_reached()
    win_probabilities(GAME, reached[min(POSITIONS)][:1])  # loads the kernels

    rows = []
    for cards in options.cards:
        seconds = [seconds_to_solve(state[None]) for state in reached[cards][: POSITIONS[cards]]]
        summaries = [np.mean(seconds), np.median(seconds), max(seconds)]
        rows.append([cards, len(seconds), *map(milliseconds, summaries)])
    print(table(["Cards left", "Positions", "Mean ms", "Median ms", "Slowest ms"], rows))


def positions_reached() -> dict[int, States]:
    """The positions of `net`'s games that are not over, by the cards left."""
    agent = load("solitaire", "net", hidden=True, seed=0)
    states = GAME.initial(DEALS, seed=0)
    reached = {}
    for cards in range(CARDS, min(POSITIONS) - 1, -1):
        states = states[~GAME.done(states)]
        reached[cards] = states
        observations, masks = GAME.view(states)
        states, _, _ = GAME.step(states, agent.act_batch(observations, masks))
    return reached


def seconds_to_solve(states: States) -> float:
    started = time.process_time()
    win_probabilities(GAME, states)
    return time.process_time() - started


if __name__ == "__main__":
    main()
