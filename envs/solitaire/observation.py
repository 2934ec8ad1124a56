"""What the player sees, with every rank counted upwards from the hole's.

    each fan's top card | the cards under those | the third cards | cards left of each rank | the hole's rank

A card n ranks above the hole's reads n / 13, with n from 1 to 13; no card reads 0, and a face-down card -1. The counts
run in the same order, and are divided by 4. The hole's own rank runs from 0 for an ace to 1 for a king.
"""

import gymnasium
import numpy as np

from ...core.arrays import Array
from ...core.checks import InputError
from ...core.jit import kernel
from . import rules
from .rules import ACTIONS, CARDS, COUNTS, DEPTH, FACE_DOWN, FANS, HOLE, LEFT, NO_CARD, RANKS, SUITS

SIZE = CARDS + RANKS + 1
COUNT_PLACES = (COUNTS + (np.arange(RANKS)[:, None] + np.arange(1, RANKS + 1)) % RANKS).astype(
    np.uint8
)  # by hole
_SHARES = np.arange(SUITS + 1, dtype=np.float32) / SUITS


def space() -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(-1, 1, (SIZE,), np.float32)


@kernel
def observe(state: Array, hidden: bool, wrap: bool, observation: Array, mask: Array) -> None:
    hole = np.float32(state[HOLE])
    for place in range(
        HOLE
    ):  # past the cards, to a whole number of SIMD vectors; the counts are written next
        rank = np.float32(state[place])
        steps = rank - hole + (np.float32(RANKS) if rank <= hole else np.float32(0))
        seen = (
            np.float32(-1)
            if (hidden & (place >= FANS)) | (rank == FACE_DOWN)
            else steps / np.float32(RANKS)
        )
        observation[place] = np.float32(0) if rank == NO_CARD else seen
    count_places = COUNT_PLACES[np.uint8(state[HOLE])]
    for offset in range(RANKS):
        observation[COUNTS + offset] = _SHARES[np.uint8(state[count_places[offset]])]
    observation[HOLE] = hole / np.float32(RANKS - 1)
    rules.legal_moves(state, wrap, mask)


@kernel
def observe_batch(
    states: Array, hidden: bool, wrap: bool, observations: Array, masks: Array
) -> None:
    for index in range(len(states)):
        observe(states[index], hidden, wrap, observations[index], masks[index])


def encode(states: Array, hidden: bool, wrap: bool) -> tuple[Array, Array]:
    observations, masks = (
        np.empty((len(states), SIZE), np.float32),
        np.empty((len(states), ACTIONS), np.int8),
    )
    observe_batch(states, hidden, wrap, observations, masks)
    return observations, masks


def decode(observations: Array) -> Array:
    """The states behind a batch of observations, which come from outside and so are checked."""
    states = np.empty((len(observations), rules.SIZE), np.int8)
    if observations.shape[1:] != (SIZE,) or not (np.abs(observations) <= 1).all():
        raise InputError("not an observation of the solitaire")
    if not _decode(observations, states, np.empty(RANKS, np.int64)):
        raise InputError("not an observation of the solitaire: its cards do not add up")
    return states


@kernel
def _decode(observations: Array, states: Array, unseen: Array) -> bool:
    for index in range(len(states)):
        observation, state = observations[index], states[index]
        hole = round(observation[HOLE] * (RANKS - 1))
        for offset in range(RANKS):
            rank = (hole + 1 + offset) % RANKS
            unseen[rank] = state[COUNTS + rank] = round(observation[COUNTS + offset] * SUITS)
        left = face_down = 0
        for place in range(CARDS):
            steps = round(observation[place] * RANKS)
            state[place] = (
                NO_CARD if steps == 0 else FACE_DOWN if steps < 0 else (hole + steps) % RANKS
            )
            left += steps != 0
            face_down += steps < 0
            if steps > 0:
                unseen[state[place]] -= 1
        state[HOLE], state[LEFT] = hole, left
        for count in unseen:
            face_down -= count
            if count < 0:
                return False
        if hole < 0 or face_down != 0 or state[COUNTS + hole] == SUITS:
            return False
        for place in range(FANS * (DEPTH - 1)):
            if state[place] == NO_CARD != state[place + FANS] or (
                place < FANS and state[place] == FACE_DOWN
            ):
                return False
    return True
