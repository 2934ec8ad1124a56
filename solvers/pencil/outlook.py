"""What the numbers still to be written can do to one circle.

A circle's surplus is the mover's lead there, less the lead that they are trying to reach: as the hole, it is good for
them if that ends at zero or more. Each of its empty neighbours will by then hold one of the remaining numbers, so its
prospects depend only on the ply, how many such neighbours it has, and its surplus.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...envs.pencil import rules


class Outlook(NamedTuple):
    least_gains: Array  # [ply, empty neighbours]: the least that the remaining numbers can add to the surplus
    most_gains: Array
    chances: Array  # [ply, empty neighbours, zero + surplus]: of ending good, if the numbers fell at random
    harms: Array  # likewise: the chance lost if the mover now writes beside the circle
    zero: int


@cache
def outlook(rows: int) -> Outlook:
    circles, zero = rules.circle_count(rows), 3 * rules.forfeit_margin(rows) + 1
    shape = circles, rules.MAX_NEIGHBOURS + 1, 2 * zero + 1
    ways = np.zeros(
        shape
    )  # to choose so many of the remaining numbers, by what they add to the surplus
    ways[:, 0, zero] = 1
    for ply in reversed(range(circles - 1)):
        later = ways[ply + 1, :, ::-1]  # the opponent's gain is the mover's loss
        ways[ply, 1:] = later[1:] + np.roll(later[:-1], -(ply // 2 + 1), axis=1)
    good_ways = ways[..., ::-1].cumsum(
        axis=2
    )  # a surplus ends good with any gain that is at least its negative
    chances = good_ways / np.maximum(good_ways[..., -1:], 1)
    harms = np.zeros(shape)
    for ply in range(circles - 1):
        opponents_chances = np.roll(chances[ply + 1, :-1, ::-1], ply // 2, axis=1)
        harms[ply, 1:] = chances[ply, 1:] - (1 - opponents_chances)
    return Outlook(
        least_gains=(ways > 0).argmax(axis=2) - zero,
        most_gains=zero - (ways[..., ::-1] > 0).argmax(axis=2),
        chances=chances.astype(np.float32),
        harms=harms.astype(np.float32),
        zero=zero,
    )
