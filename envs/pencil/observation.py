"""What a player sees: five planes with an entry for each circle, then two facts about the turn.

    my numbers | my sums | their numbers | their sums | empty | my next number, whether I am the first player

Numbers and sums are divided by the highest number (10 on the usual board).
"""

import gymnasium
import numpy as np

from ...core.arrays import Array
from ...core.checks import InputError
from ...core.jit import kernel
from ...core.lanes import copy_scaled
from . import rules
from .rules import EMPTY, MAX_NEIGHBOURS, PLANES, PLY


def size(circles: int) -> int:
    return PLANES * circles + 2


def space(rows: int) -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(0, MAX_NEIGHBOURS, (size(rules.circle_count(rows)),), np.float32)


@kernel
def observe(state: Array, seat: int, observation: Array, mask: Array) -> None:
    """Fill in the view from `seat`. The mask marks the empty circles, whoever is to move."""
    circles = len(mask)
    scale = np.float32(1) / np.float32(circles // 2)
    block = 2 * circles
    copy_scaled(state, seat * block, observation, 0, block, scale)
    copy_scaled(state, (1 - seat) * block, observation, block, block, scale)
    copy_scaled(state, EMPTY * circles, observation, EMPTY * circles, circles, 1)
    copy_scaled(state, EMPTY * circles, mask, 0, circles, 1)
    observation[-2] = np.float32((state[PLY] + 1 - seat) // 2 + 1) * scale
    observation[-1] = 1 - seat


@kernel
def observe_batch(states: Array, seats: Array, observations: Array, masks: Array) -> None:
    for index in range(len(states)):
        observe(states[index], seats[index], observations[index], masks[index])


def encode(states: Array) -> tuple[Array, Array]:
    """The observations and masks of the players to move."""
    observations = np.empty(states.shape, np.float32)
    masks = np.empty((len(states), states.shape[1] // PLANES), np.int8)
    observe_batch(states, (states[:, PLY] & 1).astype(np.int64), observations, masks)
    return observations, masks


def decode(observations: Array, rows: int) -> Array:
    """The states behind a batch of observations, which come from outside and so are checked."""
    states = rules.new_states(rows, len(observations))
    if observations.shape != states.shape or not _decode(
        observations, rules.neighbour_table(rows), states
    ):
        raise InputError(f"not an observation of the pencil game with {rows} rows")
    return states


@kernel
def _decode(observations: Array, neighbours: Array, states: Array) -> bool:
    circles = len(neighbours)
    highest = circles // 2
    for index in range(len(states)):
        observation, state = observations[index], states[index]
        viewer = 0 if observation[-1] > 0.5 else 1
        for seat in range(2):
            written = 0  # a bit for each number
            for circle in range(circles):
                number = observation[2 * circles * (seat ^ viewer) + circle] * highest
                if number == 0:
                    continue
                if not 0.5 < number < highest + 0.5 or not rules.is_empty(state, circle):
                    return False
                rules.write(state, neighbours, seat, int(number + 0.5), circle)
                written += 1 << int(number - 0.5)
            if seat == 0:
                first_count = state[PLY]
            if written != (1 << (state[PLY] - seat * first_count)) - 1:
                return False
        if first_count != (state[PLY] + 1) // 2:
            return False
    return True
