"""Varied openings, so that two agents that never vary still play many different games."""

import math
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array
from ...core.checks import whole_number
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ..results import Played

DEFAULT_LENGTH = 4


def opening_length(game: Pencil, length: int | None) -> int:
    longest = game.actions - 3  # leaves each player a move
    return (
        min(DEFAULT_LENGTH, longest)
        if length is None
        else whole_number("opening", length, 0, longest)
    )


def varied_openings(game: Pencil, count: int, length: int, seed: int) -> Array:
    """Up to `count` random openings, no two alike under the board's symmetries."""
    rng, symmetries = np.random.default_rng(seed), rules.symmetries(game.rows)
    unseen = math.perm(game.actions, length)
    found: dict[bytes, bytes] = {}
    while len(found) < count and unseen:
        opening = rng.permutation(game.actions)[:length]
        images = {image.astype(np.int8).tobytes() for image in symmetries[:, opening]}
        if min(images) not in found:
            found[min(images)] = opening.astype(np.int8).tobytes()
            unseen -= len(images)
    return np.frombuffer(b"".join(found.values()), np.int8).reshape(len(found), length)


def opening_starts(game: Pencil, openings: Sequence[Sequence[int]]) -> tuple[Array, list[Played]]:
    """The state after each opening, and the record with which its game begins."""
    states = np.array([Position(moves, game.rows).state() for moves in openings], np.int16).reshape(
        -1, game.state_size
    )
    return states, [{"moves": list(moves), "opening": len(moves)} for moves in openings]
