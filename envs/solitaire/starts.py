"""Where a game starts: a shuffle, or a position a few cards from a win.

A short start is a won game played backwards. The winning line visits each rank four times, so its last rank fixes how
often it crosses between each pair of neighbouring ranks. Fleury's algorithm walks those crossings from the last card
towards the ace of spades, and each card goes back on a fan with room. So a real deal could have led to the start.

Benchmarks name starts by their seeds, so what a seed gives must never change.
"""

from ...core.arrays import Array
from ...core.bits import count_bits
from ...core.jit import inline, kernel
from ...core.lanes import bits_equal
from ...core.rng import below, pick_bit
from . import rules
from .rules import CARDS, COUNTS, FANS, HOLE, LEFT, NO_CARD, RANKS, SUITS

SHUFFLE = 0  # in place of a number of cards


@kernel
def deal(state: Array, rngs: Array, index: int, cards: int) -> None:
    """Fill in a start with so many cards left, from RNG `index`."""
    if cards == SHUFFLE:
        rules.deal(state, rngs, index)
    else:
        _unplay(state, rngs, index, cards)


@kernel
def deal_batch(states: Array, rngs: Array, chosen: Array, cards: int) -> None:
    for index in range(len(states)):
        if chosen[index]:
            deal(states[index], rngs, index, cards)


@inline
def _unplay(state: Array, rngs: Array, index: int, cards: int) -> None:
    rank = below(rngs, index, RANKS)
    for place in range(CARDS):
        state[place] = NO_CARD
    # Until the end, the counts' places hold the crossings left between each rank and the next one up. Those are 4,
    # except along the way round from the ace to the last rank that has an odd length, where 3 and 5 alternate.
    for low in range(RANKS):
        on_the_way = (low < rank) == (rank % 2 == 1)
        state[COUNTS + low] = SUITS + (2 * (low % 2) - 1) * on_the_way
    for _ in range(cards):
        fan = pick_bit(rngs, index, bits_equal(state, 0, CARDS, NO_CARD)) % FANS
        state[fan], state[FANS + fan], state[2 * FANS + fan] = rank, state[fan], state[FANS + fan]
        rank = _cross(state, rngs, index, rank)
    state[HOLE], state[LEFT] = rank, cards
    for rank in range(RANKS):
        state[COUNTS + rank] = count_bits(bits_equal(state, 0, CARDS, rank))


@inline
def _cross(state: Array, rngs: Array, index: int, rank: int) -> int:
    """Use a random crossing from `rank`, but none that would cut off others. Returns the rank that it leads to."""
    lower = (rank + RANKS - 1) % RANKS
    up, down = state[COUNTS + rank], state[COUNTS + lower]
    ring_is_broken = bits_equal(state, COUNTS, RANKS, 0) != 0
    if ring_is_broken and up and down and (up == 1 or down == 1):
        upwards = down == 1
    else:
        upwards = below(rngs, index, up + down) < up
    state[COUNTS + (rank if upwards else lower)] -= 1
    return (rank + 1) % RANKS if upwards else lower
