"""Making moves in arrays of pencil states, with none of `Game`'s checks."""

import numpy as np

from ...core.arrays import Actions, Booleans, States
from . import rules


def empty_circles(states: States) -> Booleans:
    """Whether each circle is empty, [games, circles]."""
    circles = states.shape[1] // rules.PLANES
    return states[:, rules.EMPTY * circles : rules.PLY] != 0


def random_moves(states: States, rng: np.random.Generator) -> Actions:
    """Draw an empty circle in each game."""
    empty = empty_circles(states)
    # The noise is under 1, so it only breaks the tie among the empty circles.
    scores = empty + rng.random(empty.shape)
    return scores.argmax(axis=1)


def after(states: States, circles: Actions, rows: int) -> States:
    """Make new states, each with its move made. The moves must be legal."""
    children = states.copy()
    neighbours = rules.neighbour_table(rows)
    everyone = np.ones(len(states), bool)
    illegal = np.zeros(len(states), bool)
    rules.play_batch(children, neighbours, np.ascontiguousarray(circles), everyone, illegal)
    return children
