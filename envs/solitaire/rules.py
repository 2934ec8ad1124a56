"""The rules of the solitaire, as kernels.

Suits never matter, so a state is one flat int8 array of ranks (ace 0 to king 12):

    each fan's top card | the cards under those | the third cards | cards left of each rank | hole's rank, cards left
"""

import numpy as np

from ...core.arrays import Array
from ...core.jit import inline, kernel
from ...core.lanes import LANES, bits_equal, spread
from ...core.rng import shuffle

FANS, DEPTH, RANKS, SUITS = 17, 3, 13, 4
CARDS = FANS * DEPTH
NO_MOVE, ACTIONS = FANS, FANS + 1
NO_CARD, FACE_DOWN = -1, -2
COUNTS, HOLE, LEFT, SIZE = CARDS, CARDS + RANKS, CARDS + RANKS + 1, CARDS + RANKS + 2

DECK = np.arange(
    1, RANKS * SUITS, dtype=np.int8
)  # 4 * rank + suit, less the ace of spades, which starts the hole
_UNSHUFFLED = np.concatenate([DECK // SUITS, np.bincount(DECK // SUITS), [0, CARDS]]).astype(
    np.int8
)


@inline
def card(state: Array, fan: int, depth: int) -> int:
    """The rank at `depth` below the top of a fan, or NO_CARD, or FACE_DOWN."""
    return state[depth * FANS + fan]


@inline
def height(state: Array, fan: int) -> int:
    return (
        (card(state, fan, 0) != NO_CARD)
        + (card(state, fan, 1) != NO_CARD)
        + (card(state, fan, 2) != NO_CARD)
    )


@kernel
def adjacent(rank: int, hole: int, wrap: bool) -> bool:
    gap = abs(rank - hole)
    return (rank >= 0) & ((gap == 1) | (wrap & (gap == RANKS - 1)))


@inline
def can_play(state: Array, fan: int, wrap: bool) -> bool:
    return adjacent(card(state, fan, 0), state[HOLE], wrap)


@inline
def _fans_that_fit(state: Array, hole: int, wrap: bool) -> int:
    """A bit for each fan whose top card goes on this rank."""
    above = hole + 1 if hole < RANKS - 1 else 0 if wrap else RANKS
    below = hole - 1 if hole > 0 else RANKS - 1 if wrap else RANKS
    return bits_equal(state, 0, FANS, above) | bits_equal(state, 0, FANS, below)


@kernel
def legal_moves(state: Array, wrap: bool, mask: Array) -> bool:
    """Fill in the mask, and say whether any card can be played."""
    fans = _fans_that_fit(state, state[HOLE], wrap)
    spread(fans, mask)
    mask[LANES], mask[NO_MOVE] = fans >> LANES, fans == 0
    return fans != 0


@inline
def is_stuck(state: Array, wrap: bool) -> bool:
    return _fans_that_fit(state, state[HOLE], wrap) == 0


@inline
def play(state: Array, fan: int) -> None:
    rank = card(state, fan, 0)
    state[fan], state[FANS + fan], state[2 * FANS + fan] = (
        card(state, fan, 1),
        card(state, fan, 2),
        NO_CARD,
    )
    state[COUNTS + rank] -= 1
    state[HOLE] = rank
    state[LEFT] -= 1


@inline
def copy(state: Array, into: Array) -> None:
    for entry in range(SIZE):
        into[entry] = state[entry]


@kernel
def deal(state: Array, rngs: Array, index: int) -> None:
    """Shuffle the 51 cards alone: taking the ace of spades out afterwards would bias where the other aces lie."""
    copy(_UNSHUFFLED, state)
    shuffle(rngs, index, state, CARDS)


@kernel
def step(state: Array, action: int, wrap: bool) -> tuple[bool, bool]:
    """Take any action in the space. Say whether it was legal, and whether the game is over."""
    if action == NO_MOVE:
        return is_stuck(state, wrap), True
    if not can_play(state, action, wrap):
        return False, True
    # Asked before the fan changes, since reading sixteen entries just after writing one stalls the processor.
    rank = card(state, action, 0)
    others = _fans_that_fit(state, rank, wrap)
    play(state, action)
    return True, (others == 0) & (not adjacent(card(state, action, 0), rank, wrap))


@inline
def reward(state: Array, action: int, legal: bool, per_card: float, per_win: float) -> float:
    """What the step that led to this state earned."""
    return per_card + per_win * (state[LEFT] == 0) if legal and action != NO_MOVE else 0.0
