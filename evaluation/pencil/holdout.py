"""The pencil positions that are set aside for testing.

They are one in sixteen, with all their images under the board's symmetries, once four numbers are
placed. A hash decides, so trainers can leave them out without ever reading the suite.
"""

import numpy as np

from ...core.arrays import Booleans, Integers, States
from ...envs.pencil import rules

FIRST_PLY = 4
ONE_IN = 16

# The hash is a sum of the circles' numbers, weighted by powers of the multiplier.
_MODULUS = 2**31 - 1
_MULTIPLIER = 48_271
_FIRST_POWER = 3


def held_out(states: States, rows: int) -> Booleans:
    """Whether each state is set aside, [games]."""
    return _is_held_out(_signed_numbers(states, rows), rows)


def kept_from_training(states: States, rows: int) -> Booleans:
    """Whether each state is held out, or is one move on from a position that is, [games].

    An agent that values afterstates answers a test position from its children, so they must be
    unseen too.
    """
    numbers = _signed_numbers(states, rows)

    # Rub out the number that was written last, to get the position one move earlier.
    plies = states[:, rules.PLY, None]
    first_player_moved_last = plies % 2 == 1
    last_written = np.where(first_player_moved_last, (plies + 1) // 2, -(plies // 2))
    parents = np.where(numbers == last_written, 0, numbers)
    return _is_held_out(numbers, rows) | _is_held_out(parents, rows)


def _signed_numbers(states: States, rows: int) -> Integers:
    """The number in each circle, with the second player's negative, [games, circles]."""
    circles = rules.circle_count(rows)
    planes = states[:, : rules.PLANES * circles].reshape(-1, rules.PLANES, circles)
    first_players = planes[:, rules.NUMBERS].astype(np.int64)
    second_players = planes[:, rules.SEAT_PLANES + rules.NUMBERS]
    return first_players - second_players


def _is_held_out(numbers: Integers, rows: int) -> Booleans:
    circles = numbers.shape[1]
    powers = range(_FIRST_POWER, _FIRST_POWER + circles)
    weights = np.array([pow(_MULTIPLIER, power, _MODULUS) for power in powers])
    weights_of_images = weights[rules.symmetries(rows)]  # [symmetries, circles]
    hashes = (numbers @ weights_of_images.T) % _MODULUS

    # The least of its images' hashes is the same for each image.
    is_chosen = hashes.min(axis=1) % ONE_IN == 0
    is_deep_enough = np.count_nonzero(numbers, axis=1) >= FIRST_PLY
    return is_chosen & is_deep_enough
