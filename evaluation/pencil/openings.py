"""Varied openings, so that two agents that never vary still play many different games."""

import math
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Integers
from ...core.checks import whole_number
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ..referee import Starts
from ..results import Played

DEFAULT_LENGTH = 4
_CIRCLES_LEFT = 3  # a move for each player, and the black hole


def opening_length(game: Pencil, length: int | None) -> int:
    """Check the length that a user asked for. None gives the default."""
    longest = game.actions - _CIRCLES_LEFT
    if length is None:
        return min(DEFAULT_LENGTH, longest)
    return whole_number("opening", length, 0, longest)


def varied_openings(game: Pencil, count: int, length: int, seed: int) -> Integers:
    """Up to `count` random openings, no two alike under the symmetries, [openings, length]."""
    rng = np.random.default_rng(seed)
    symmetries = rules.symmetries(game.rows).astype(np.int8)
    unseen = math.perm(game.actions, length)
    found: dict[bytes, list[int]] = {}  # by the least of each one's images

    while len(found) < count and unseen > 0:
        opening = rng.permutation(game.actions)[:length]
        images = {image.tobytes() for image in symmetries[:, opening]}
        if min(images) not in found:
            found[min(images)] = opening.tolist()
            unseen -= len(images)
    return np.array(list(found.values()), np.int8).reshape(len(found), length)


def opening_starts(game: Pencil, openings: Sequence[Sequence[int]]) -> Starts:
    """The games that begin with these openings."""
    states = np.empty((len(openings), game.state_size), np.int16)
    records = []
    for index, moves in enumerate(openings):
        states[index] = Position(moves, game.rows).state()
        records.append(Played(moves=list(moves), opening=len(moves)))
    return Starts(states, records)
