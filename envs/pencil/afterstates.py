"""Making moves in arrays of states."""

import numpy as np

from ...core.arrays import Array
from . import rules


def empty_circles(states: Array) -> Array:
    return states[:, rules.EMPTY * (states.shape[1] // rules.PLANES) : rules.PLY] != 0


def random_moves(states: Array, rng: np.random.Generator) -> Array:
    empty = empty_circles(states)
    return (empty + rng.random(empty.shape)).argmax(axis=1)


def after(states: Array, circles: Array, rows: int) -> Array:
    """New states, each with its legal move made."""
    children, everyone = states.copy(), np.ones(len(states), bool)
    rules.play_batch(
        children, rules.neighbour_table(rows), np.ascontiguousarray(circles), everyone, ~everyone
    )
    return children
