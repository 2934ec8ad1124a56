"""The default encoding: what the player sees, with every rank counted upwards from the hole's.

An observation is laid out as a state is, without the state's last entry:

    0 to 50     each fan's top card, the cards under those, and the third cards. A card n ranks
                above the hole's reads n / 13, with n from 1 to 13. No card reads 0, and a
                face-down card -1.
    51 to 63    how many cards are left that lie 1 to 13 ranks above the hole's, divided by 4
    64          the hole's own rank, from 0 for an ace to 1 for a king
"""

import gymnasium
import numpy as np

from ...core.arrays import Integers, Mask, Masks, Observation, Observations, State, States
from ...core.checks import InputError
from ...core.jit import inline, kernel
from . import rules
from .rules import (
    ACTIONS,
    CARDS,
    COUNTS,
    FACE_DOWN,
    FANS,
    HOLE,
    KING,
    LEFT,
    NO_CARD,
    RANKS,
    SECOND_CARDS,
    SUITS,
)

SIZE = CARDS + RANKS + 1

# Two tables, which are quicker than dividing.
# [hole, offset]: where a state counts the rank that lies offset + 1 above the hole's.
_RANKS_ABOVE = (np.arange(RANKS)[:, None] + np.arange(1, RANKS + 1)) % RANKS
COUNT_PLACES = (COUNTS + _RANKS_ABOVE).astype(np.uint8)
# [count]: how that many cards of a rank read.
_SHARES = np.arange(SUITS + 1, dtype=np.float32) / SUITS


def space() -> gymnasium.spaces.Box:
    """The space of one observation."""
    return gymnasium.spaces.Box(-1, 1, (SIZE,), np.float32)


def encode(states: States, hidden: bool, wrap: bool) -> tuple[Observations, Masks]:
    """The observations [games, 65] and int8 masks [games, 18] of a batch of states."""
    observations = np.empty((len(states), SIZE), np.float32)
    masks = np.empty((len(states), ACTIONS), np.int8)
    observe_batch(states, hidden, wrap, observations, masks)
    return observations, masks


@kernel
def observe_batch(
    states: States, hidden: bool, wrap: bool, observations: Observations, masks: Masks
) -> None:
    """Fill in the observation and the mask of each state."""
    for index in range(len(states)):
        observe(states[index], hidden, wrap, observations[index], masks[index])


@kernel
def observe(state: State, hidden: bool, wrap: bool, observation: Observation, mask: Mask) -> None:
    """Fill in the observation and the mask of one state."""
    # For speed, this loop is all in float32, and runs on past the cards to a whole number of SIMD
    # vectors. The counts then overwrite the excess.
    hole = np.float32(state[HOLE])
    for place in range(HOLE):
        rank = np.float32(state[place])
        way_round = np.float32(RANKS) if rank <= hole else np.float32(0)
        shown = (rank - hole + way_round) / np.float32(RANKS)
        if (hidden & (place >= SECOND_CARDS)) | (rank == FACE_DOWN):
            shown = np.float32(-1)
        if rank == NO_CARD:
            shown = np.float32(0)
        observation[place] = shown

    # Unsigned indices spare Numba's test for negative ones.
    count_places = COUNT_PLACES[np.uint8(state[HOLE])]
    for offset in range(RANKS):
        count = np.uint8(state[count_places[offset]])
        observation[COUNTS + offset] = _SHARES[count]

    observation[HOLE] = hole / np.float32(KING)
    rules.legal_moves(state, wrap, mask)


def decode(observations: Observations) -> States:
    """The states behind a batch of observations. Face-down cards stay face down.

    Raises:
        InputError: if no position looks like one of them. Observations come from outside.
    """
    if observations.shape[1:] != (SIZE,) or not (np.abs(observations) <= 1).all():
        raise InputError("not an observation of the solitaire")
    states = np.empty((len(observations), rules.SIZE), np.int8)
    unseen = np.empty(RANKS, np.int64)
    if not _decode_batch(observations, states, unseen):
        raise InputError("not an observation of the solitaire: its cards do not add up")
    return states


@kernel
def _decode_batch(observations: Observations, states: States, unseen: Integers) -> bool:
    """Fill in the states, and return whether all are positions. `unseen` is scratch, [ranks]."""
    for index in range(len(states)):
        if not _read_state(observations[index], states[index], unseen):
            return False
        if not _fans_are_in_order(states[index]):
            return False
    return True


@inline
def _read_state(observation: Observation, state: State, unseen: Integers) -> bool:
    """Fill in a state, and return whether its cards agree with its counts."""
    hole = round(observation[HOLE] * KING)
    if hole < 0:
        return False
    state[HOLE] = hole

    for offset in range(RANKS):
        rank = (hole + 1 + offset) % RANKS
        count = round(observation[COUNTS + offset] * SUITS)
        state[COUNTS + rank] = count
        unseen[rank] = count

    left = 0
    face_down = 0
    for place in range(CARDS):
        steps = round(observation[place] * RANKS)
        if steps > 0:
            rank = (hole + steps) % RANKS
            state[place] = rank
            unseen[rank] -= 1
        else:
            state[place] = NO_CARD if steps == 0 else FACE_DOWN
        left += steps != 0
        face_down += steps < 0
    state[LEFT] = left

    # The cards that are counted but not seen must be just the face-down ones.
    all_unseen = 0
    for count in unseen:
        if count < 0:
            return False
        all_unseen += count
    # One card of the hole's rank is on the hole, so the fans cannot hold four.
    return all_unseen == face_down and state[COUNTS + hole] != SUITS


@inline
def _fans_are_in_order(state: State) -> bool:
    """Whether every top card is face up, and no card lies under a gap."""
    for place in range(CARDS - FANS):
        if place < SECOND_CARDS and state[place] == FACE_DOWN:
            return False
        if state[place] == NO_CARD and state[place + FANS] != NO_CARD:
            return False
    return True
