"""Where a game starts: a shuffle, or a position a few cards from a win.

A short start is a won game played backwards. The winning line visits each rank four times, so its
last rank fixes how often it crosses each edge between neighbouring ranks (see budgets.py).
Fleury's algorithm walks those crossings from the last card towards the ace of spades, and each card
goes back on a fan with room. So a real deal could have led to the start.

Its face-down cards lie as that line needs them, so some orders of them never come up. A uniform
start shuffles them among their places, and then every order is as likely as any other.

Benchmarks name starts by their seeds, so what a seed gives must never change.
"""

from ...core.arrays import Booleans, Rngs, State, States
from ...core.bits import count_bits
from ...core.jit import inline, kernel
from ...core.lanes import bits_equal
from ...core.rng import below, pick_bit
from . import rules
from .rules import (
    CARDS,
    COUNTS,
    FANS,
    HOLE,
    LEFT,
    NO_CARD,
    RANKS,
    SECOND_CARDS,
    SUITS,
    THIRD_CARDS,
    TOP_CARDS,
)

SHUFFLE = 0  # in place of a number of cards

# Kernels cannot allocate. So while a start is being made, the state's counts by rank hold the
# crossings left on each edge instead. Edge r joins rank r to the next.
_CROSSINGS = COUNTS

_BURIED_PLACES = (1 << CARDS) - (1 << SECOND_CARDS)  # a bit for each place under a fan's top


@kernel
def deal(state: State, rngs: Rngs, index: int, cards: int, uniform: bool) -> None:
    """Fill `state` with a start that has so many cards left, drawn from RNG `index`."""
    if cards == SHUFFLE:
        rules.deal(state, rngs, index)  # which is uniform already
        return
    _play_backwards(state, rngs, index, cards)
    if uniform:
        _shuffle_buried_cards(state, rngs, index)


@kernel
def deal_batch(states: States, rngs: Rngs, chosen: Booleans, cards: int, uniform: bool) -> None:
    """Deal each of the chosen games anew, from its own RNG."""
    for index in range(len(states)):
        if chosen[index]:
            deal(states[index], rngs, index, cards, uniform)


@inline
def _shuffle_buried_cards(state: State, rngs: Rngs, index: int) -> None:
    """Shuffle the cards under the fans' tops among their places (Fisher-Yates)."""
    gaps = bits_equal(state, 0, CARDS, NO_CARD)
    unsettled = _BURIED_PLACES & ~gaps
    for place in range(SECOND_CARDS, CARDS):
        if state[place] != NO_CARD:
            other = pick_bit(rngs, index, unsettled)
            state[place], state[other] = state[other], state[place]
            unsettled &= ~(1 << place)


@inline
def _play_backwards(state: State, rngs: Rngs, index: int, cards: int) -> None:
    """Take so many cards back off the hole of a won game."""
    hole = below(rngs, index, RANKS)
    for place in range(CARDS):
        state[place] = NO_CARD

    # A whole game crosses each edge 4 times, except between the ace and its last rank. There, on
    # the way round the cycle that has an odd length, 3 and 5 alternate.
    odd_way_is_upwards = hole % 2 == 1
    for edge in range(RANKS):
        is_on_odd_way = (edge < hole) == odd_way_is_upwards
        difference = 1 if edge % 2 == 1 else -1
        state[_CROSSINGS + edge] = SUITS + difference * is_on_odd_way

    for _ in range(cards):
        gaps = bits_equal(state, 0, CARDS, NO_CARD)
        fan = pick_bit(rngs, index, gaps) % FANS  # so a fan is as likely as it has room
        state[THIRD_CARDS + fan] = state[SECOND_CARDS + fan]
        state[SECOND_CARDS + fan] = state[TOP_CARDS + fan]
        state[TOP_CARDS + fan] = hole
        hole = _cross_an_edge(state, rngs, index, hole)

    state[HOLE] = hole
    state[LEFT] = cards
    for rank in range(RANKS):
        state[COUNTS + rank] = count_bits(bits_equal(state, 0, CARDS, rank))


@inline
def _cross_an_edge(state: State, rngs: Rngs, index: int, rank: int) -> int:
    """Use a random one of the crossings left from `rank`, and return the rank that it leads to."""
    lower = (rank + RANKS - 1) % RANKS
    ups = state[_CROSSINGS + rank]
    downs = state[_CROSSINGS + lower]

    # Fleury's rule. Once an edge is used up, the cycle is a path, on which an edge's last crossing
    # has no way back. So it must wait until the other side is done.
    cycle_is_broken = bits_equal(state, _CROSSINGS, RANKS, 0) != 0
    if cycle_is_broken and ups > 0 and downs > 0 and (ups == 1 or downs == 1):
        upwards = downs == 1
    else:
        upwards = below(rngs, index, ups + downs) < ups

    edge = rank if upwards else lower
    state[_CROSSINGS + edge] -= 1
    return (rank + 1) % RANKS if upwards else lower
