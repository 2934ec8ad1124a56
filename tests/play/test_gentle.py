import numpy as np

from blackhole_rl.agents import load
from blackhole_rl.envs import Position
from blackhole_rl.play.opponents import gentle


def test_it_takes_every_circle_of_the_worse_half_and_no_other():
    position = Position("a i b k t e")
    scores = load("pencil", "heuristic").scores(position.state()[None])[0]
    middle = np.median(scores[position.empty])
    chosen = set(
        load("pencil", gentle, seed=0).act_batch(
            *(np.stack([part] * 300) for part in position.observe())
        )
    )
    assert {circle for circle in position.empty if scores[circle] < middle} <= chosen
    assert chosen <= {circle for circle in position.empty if scores[circle] <= middle}
