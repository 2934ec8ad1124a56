"""Determinization: guessing the face-down cards."""

from ...core.arrays import Array
from ...core.jit import kernel
from ...core.rng import shuffle
from .rules import CARDS, COUNTS, FACE_DOWN, RANKS


@kernel
def determinize(state: Array, rngs: Array, index: int, unseen: Array) -> None:
    """Deal the unseen cards at random into the face-down places. `unseen` is scratch space, the size of a state."""
    for rank in range(RANKS):
        unseen[CARDS + rank] = state[COUNTS + rank]
    for place in range(CARDS):
        if state[place] >= 0:
            unseen[CARDS + state[place]] -= 1
    count = 0
    for rank in range(RANKS):
        for _ in range(unseen[CARDS + rank]):
            unseen[count] = rank
            count += 1
    shuffle(rngs, index, unseen, count)
    for place in range(CARDS):
        if state[place] == FACE_DOWN:
            count -= 1
            state[place] = unseen[count]


@kernel
def determinize_batch(states: Array, rngs: Array, unseen: Array) -> None:
    for index in range(len(states)):
        determinize(states[index], rngs, index, unseen)
