"""Turning and reflecting the triangle."""

from functools import cache

import numpy as np

from ...core.arrays import Integers, States
from . import rules


def random_images(states: States, rows: int, rng: np.random.Generator) -> tuple[States, Integers]:
    """Give each state one of the six symmetries.

    Returns:
        The images, and the circle that each circle went to, [games, circles].
    """
    symmetries = rules.symmetries(rows)
    chosen = rng.integers(len(symmetries), size=len(states))
    images = np.take_along_axis(states, _sources(rows)[chosen], axis=1)
    return images, symmetries[chosen]


@cache
def _sources(rows: int) -> Integers:
    """For each symmetry, the entry of a state that each entry of its image comes from."""
    circles = rules.circle_count(rows)
    came_from = rules.symmetries(rows).argsort(axis=1)
    planes = [plane * circles + came_from for plane in range(rules.PLANES)]
    after_the_planes = np.tile([rules.PLY, rules.FORFEIT], (len(came_from), 1))
    return np.hstack([*planes, after_the_planes])
