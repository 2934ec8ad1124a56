"""What a player of the pencil game sees, and the way back from that to a state.

An observation is float32, and as long as a state. It has the state's five planes, with the
observer's own first, and then two facts about the turn.

    planes 0, 1   my numbers, and my sums
    planes 2, 3   the other player's numbers and sums
    plane 4       1 where a circle is empty
    NEXT_NUMBER   the number that I write next
    IS_FIRST      1 if I am the first player

Numbers and sums are divided by the highest number, which is 10 on the usual board.
"""

import gymnasium
import numpy as np

from ...core.arrays import Integers, Mask, Masks, Observation, Observations, State, States
from ...core.checks import InputError
from ...core.jit import inline, kernel
from ...core.lanes import copy_scaled
from . import rules
from .rules import EMPTY, MAX_NEIGHBOURS, PLANES, PLY, SEAT_PLANES

# The entries after the planes, counted from the end.
NEXT_NUMBER = -2
IS_FIRST = -1


def size(circles: int) -> int:
    """The length of an observation, and of a state."""
    return PLANES * circles + 2


def space(rows: int) -> gymnasium.spaces.Box:
    """The observation space. A sum has at most six terms, and each is scaled to at most 1."""
    shape = (size(rules.circle_count(rows)),)
    return gymnasium.spaces.Box(0, MAX_NEIGHBOURS, shape, np.float32)


@kernel
def observe(state: State, seat: int, observation: Observation, mask: Mask) -> None:
    """Fill in the view from `seat`. The mask marks the empty circles, whoever is to move."""
    circles = len(mask)
    highest_number = circles // 2
    scale = np.float32(1) / np.float32(highest_number)

    seat_size = SEAT_PLANES * circles
    other_seat = 1 - seat
    copy_scaled(state, seat * seat_size, observation, 0, seat_size, scale)
    copy_scaled(state, other_seat * seat_size, observation, seat_size, seat_size, scale)

    empty_start = EMPTY * circles
    copy_scaled(state, empty_start, observation, empty_start, circles, 1)
    copy_scaled(state, empty_start, mask, 0, circles, 1)

    numbers_written = (state[PLY] + 1 - seat) // 2
    observation[NEXT_NUMBER] = np.float32(numbers_written + 1) * scale
    observation[IS_FIRST] = 1 - seat


@kernel
def observe_batch(
    states: States, seats: Integers, observations: Observations, masks: Masks
) -> None:
    """Fill in each game's view from its entry of `seats`."""
    for index in range(len(states)):
        observe(states[index], seats[index], observations[index], masks[index])


def encode(states: States) -> tuple[Observations, Masks]:
    """The observations and the int8 masks of the players to move."""
    circles = states.shape[1] // PLANES
    movers = (states[:, PLY] & 1).astype(np.int64)
    observations = np.empty(states.shape, np.float32)
    masks = np.empty((len(states), circles), np.int8)
    observe_batch(states, movers, observations, masks)
    return observations, masks


def decode(observations: Observations, rows: int) -> States:
    """The states behind a batch of observations, which come from outside and so are checked."""
    states = rules.new_states(rows, len(observations))
    neighbours = rules.neighbour_table(rows)
    if observations.shape != states.shape or not _decode(observations, neighbours, states):
        raise InputError(f"not an observation of the pencil game with {rows} rows")
    return states


@kernel
def _decode(observations: Observations, neighbours: Integers, states: States) -> bool:
    """Write the observed numbers on empty boards, and say whether each makes a position."""
    for index in range(len(states)):
        observation = observations[index]
        state = states[index]
        for seat in range(2):
            # Each number written adds to the ply, so after seat 0 it counts that player's moves.
            if not _write_numbers(observation, neighbours, seat, state):
                return False
            if seat == 0:
                first_players_moves = state[PLY]

        players_took_turns = first_players_moves == (state[PLY] + 1) // 2
        if not players_took_turns:
            return False
    return True


@inline
def _write_numbers(observation: Observation, neighbours: Integers, seat: int, state: State) -> bool:
    """Write one seat's numbers, and say whether they ran 1, 2, 3... and all found empty circles."""
    circles = len(neighbours)
    highest_number = circles // 2
    observer = 0 if observation[IS_FIRST] > 0.5 else 1
    numbers_start = 0 if seat == observer else SEAT_PLANES * circles

    count = 0
    number_bits = 0  # bit 0 for the number 1, and so on
    for circle in range(circles):
        unrounded = observation[numbers_start + circle] * highest_number
        if unrounded == 0:
            continue
        if not 0.5 < unrounded < highest_number + 0.5 or not rules.is_empty(state, circle):
            return False
        number = int(unrounded + 0.5)
        rules.write(state, neighbours, seat, number, circle)
        number_bits |= 1 << (number - 1)
        count += 1
    return number_bits == (1 << count) - 1
