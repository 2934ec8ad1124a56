"""What the numbers still to be written can do to one circle.

A circle's *surplus* is the mover's lead there, less the lead that they are trying to reach. As the
hole, the circle is *good* for them if its surplus ends at zero or more. Its *exposure* is how many
of its neighbours are empty. Each of those will by then hold one of the remaining numbers, so its
prospects depend only on the ply, its exposure and its surplus, and can be tabulated.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array, Floats, Integers
from ...envs.pencil import rules


class Outlook(NamedTuple):
    """Tables of a circle's prospects. Proofs rest on the gains; the rest only order the moves.

    Attributes:
        least_gains: [ply, exposure], the least that the remaining numbers can add to its surplus.
        most_gains: [ply, exposure], the most that they can add.
        chances: [ply, exposure, zero + surplus], that it ends good if the numbers fall at random.
        harms: [ply, exposure, zero + surplus], the chance lost if the mover now writes beside it.
        zero: the index that stands for a surplus of zero.
    """

    least_gains: Integers
    most_gains: Integers
    chances: Floats
    harms: Floats
    zero: int


@cache
def outlook(rows: int) -> Outlook:
    """The tables for a board of this size."""
    circles = rules.circle_count(rows)
    # There is room on each side of zero for the largest lead, target and gain together.
    zero = 3 * rules.forfeit_margin(rows) + 1

    ways = _ways_to_gain(circles, zero)
    is_possible = ways > 0
    chances = _chances(ways)
    return Outlook(
        least_gains=is_possible.argmax(axis=2) - zero,
        most_gains=zero - _negated(is_possible).argmax(axis=2),
        chances=chances.astype(np.float32),
        harms=_harms(chances).astype(np.float32),
        zero=zero,
    )


def _negated(table: Array) -> Array:
    """A table whose last axis is zero + x, as one whose last axis is zero - x."""
    return table[..., ::-1]


def _ways_to_gain(circles: int, zero: int) -> Floats:
    """[ply, count, zero + gain]: the ways to choose so many remaining numbers, for that gain."""
    ways = np.zeros((circles, rules.MAX_NEIGHBOURS + 1, 2 * zero + 1))
    ways[:, 0, zero] = 1  # choosing none gains nothing

    for ply in reversed(range(circles - 1)):
        number = ply // 2 + 1
        later = _negated(ways[ply + 1])  # the opponent's gain is the mover's loss
        without_number = later[1:]
        with_number = np.roll(later[:-1], -number, axis=1)  # a player's own number costs them
        ways[ply, 1:] = without_number + with_number
    return ways


def _chances(ways: Floats) -> Floats:
    # A surplus ends good with any gain that is at least its negative.
    good_ways = _negated(ways).cumsum(axis=2)
    all_ways = good_ways[..., -1:]
    return good_ways / np.maximum(all_ways, 1)


def _harms(chances: Floats) -> Floats:
    harms = np.zeros(chances.shape)
    for ply in range(len(chances) - 1):
        # The move leaves the circle one less exposed, and turns the mover's surplus s into the
        # opponent's surplus of number - 1 - s.
        number = ply // 2 + 1
        opponents_chances = np.roll(_negated(chances[ply + 1, :-1]), number - 1, axis=1)
        harms[ply, 1:] = chances[ply, 1:] - (1 - opponents_chances)
    return harms
