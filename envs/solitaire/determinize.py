"""Turning cards face down, and determinization: guessing them, uniformly among those unseen."""

import numpy as np

from ...core.arrays import Integers, Rngs, State, States
from ...core.jit import kernel
from ...core.rng import shuffle
from .rules import CARDS, COUNTS, FACE_DOWN, FANS, NO_CARD, RANKS


def as_seen(states: States, hidden: bool) -> States:
    """The states [games, state size], with what the player cannot see turned face down."""
    if not hidden:
        return states
    under_the_tops = slice(FANS, CARDS)
    is_empty = states[:, under_the_tops] == NO_CARD
    seen = states.copy()
    seen[:, under_the_tops] = np.where(is_empty, np.int8(NO_CARD), np.int8(FACE_DOWN))
    return seen


@kernel
def determinize(state: State, rngs: Rngs, index: int, unseen: Integers) -> None:
    """Deal the unseen cards at random into the face-down places of `state`.

    Args:
        state: changed in place.
        rngs: a batch's generators.
        index: which of them to draw from.
        unseen: scratch space, the size of a state. It is laid out as one too: cards, then counts.
    """
    # A state counts all its cards by rank, so the unseen ones are those less the face-up ones.
    for rank in range(RANKS):
        unseen[COUNTS + rank] = state[COUNTS + rank]
    for place in range(CARDS):
        if state[place] >= 0:
            unseen[COUNTS + state[place]] -= 1

    # List them, and shuffle the list.
    count = 0
    for rank in range(RANKS):
        for _ in range(unseen[COUNTS + rank]):
            unseen[count] = rank
            count += 1
    shuffle(rngs, index, unseen, count)

    # Deal from its end.
    for place in range(CARDS):
        if state[place] == FACE_DOWN:
            count -= 1
            state[place] = unseen[count]


@kernel
def determinize_batch(states: States, rngs: Rngs, unseen: Integers) -> None:
    """Determinize each state in place, with its own RNG."""
    for index in range(len(states)):
        determinize(states[index], rngs, index, unseen)
