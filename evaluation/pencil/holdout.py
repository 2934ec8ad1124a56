"""The pencil positions set aside for testing: one in sixteen, with all their images, once four numbers are placed.

A hash decides, so trainers can leave them out without ever reading the suite.
"""

import numpy as np

from ...core.arrays import Array
from ...envs.pencil import rules

FIRST_PLY = 4
_PRIME = 2**31 - 1


def held_out(states: Array, rows: int) -> Array:
    """Whether each of `states` is set aside, as booleans [games]."""
    return _is_chosen(_numbers(states, rows), rows)


def kept_from_training(states: Array, rows: int) -> Array:
    """Whether each of `states` is held out, or is one move on from a position that is, as booleans [games].

    An agent that values afterstates answers a test position from its children, so they must be unseen too.
    """
    numbers, plies = _numbers(states, rows), states[:, rules.PLY, None]
    last_written = np.where(plies % 2, (plies + 1) // 2, -(plies // 2))
    return _is_chosen(numbers, rows) | _is_chosen(
        np.where(numbers == last_written, 0, numbers), rows
    )


def _numbers(states: Array, rows: int) -> Array:
    """The number in each circle, with the second player's negative."""
    circles = rules.circle_count(rows)
    return states[:, :circles].astype(np.int64) - states[:, 2 * circles : 3 * circles]


def _is_chosen(numbers: Array, rows: int) -> Array:
    weights = np.array([pow(48_271, circle + 3, _PRIME) for circle in range(numbers.shape[1])])
    hashes = numbers @ weights[rules.symmetries(rows)].T % _PRIME
    return (hashes.min(axis=1) % 16 == 0) & (np.count_nonzero(numbers, axis=1) >= FIRST_PLY)
