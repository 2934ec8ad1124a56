"""Guessing the face-down cards."""

from ...core.jit import Array, kernel
from ...core.streams import shuffle
from ...envs.solitaire.rules import CARDS, COUNTS, FACE_DOWN, RANKS


@kernel
def turn_up(state: Array, stream: Array, unseen: Array) -> None:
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
    shuffle(stream, 0, unseen, count)
    for place in range(CARDS):
        if state[place] == FACE_DOWN:
            count -= 1
            state[place] = unseen[count]
