"""The pencil opponent that a child can beat."""

import numpy as np

from blackhole_rl.agents import load
from blackhole_rl.envs import Position
from blackhole_rl.play.opponents import gentle

TRIES = 300


def test_it_takes_every_circle_of_the_worse_half_and_no_other():
    position = Position("a i b k t e")
    scores = load("pencil", "heuristic").scores(position.state()[None])[0]
    median = np.median(scores[position.empty])
    below_median = {circle for circle in position.empty if scores[circle] < median}
    up_to_median = {circle for circle in position.empty if scores[circle] <= median}

    observation, mask = position.observe()
    agent = load("pencil", gentle, seed=0)
    chosen = set(agent.act_batch(np.stack([observation] * TRIES), np.stack([mask] * TRIES)))
    assert below_median <= chosen <= up_to_median
