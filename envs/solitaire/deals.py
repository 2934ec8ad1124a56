"""PySolFC's numbered deals as states, in bulk.

`Board.deal` asks the pysol-cards library, which takes longer than solving the deal does. This
module repeats that library's shuffles, and the tests check that the two agree.
"""

import random

import numpy as np

from ...core.arrays import Integers, State, States
from ...core.jit import kernel
from .rules import CARDS, COUNTS, DEPTH, FANS, LEFT, RANKS, SIZE

# Here a card is 13 * suit + rank, with the suits in PySolFC's order.
_CLUBS, _SPADES, _HEARTS, _DIAMONDS = range(4)
_ACE_OF_SPADES = RANKS * _SPADES
_DECK = np.arange(CARDS + 1)

# Up to this deal, PySolFC shuffles as Microsoft's FreeCell does. After it, it uses `random`.
_LAST_MICROSOFT_DEAL = 32_000
_MICROSOFT_SUITS = (_CLUBS, _DIAMONDS, _HEARTS, _SPADES)
_MICROSOFT_DECK = np.array(
    [RANKS * suit + rank for rank in range(RANKS) for suit in _MICROSOFT_SUITS]
)

# How many cards each step of a shuffle chooses among: 52, 51, and so on down to 2.
_CHOICES = np.arange(CARDS + 1, 1, -1)


def deal_states(numbers: range) -> States:
    """`Board.deal(number).state()` for each number, as [deals, state size]."""
    states = np.zeros((len(numbers), SIZE), np.int8)
    generator = random.Random()
    for state, number in zip(states, numbers, strict=True):
        if number <= _LAST_MICROSOFT_DEAL:
            deck = _MICROSOFT_DECK.copy()
            swaps = _microsoft_draws(number) % _CHOICES
        else:
            deck = _DECK.copy()
            generator.seed(number)
            draws = np.array([generator.random() for _ in range(CARDS)])
            swaps = (draws * _CHOICES).astype(np.int64)
        _shuffle_and_deal(deck, swaps, state)
    return states


def _microsoft_draws(seed: int) -> Integers:
    """The first 51 numbers of the linear congruential generator in Microsoft's C library."""
    draws = []
    for _ in range(CARDS):
        seed = (seed * 214013 + 2531011) % 2**31
        draws.append(seed >> 16)
    return np.array(draws, np.int64)


@kernel
def _shuffle_and_deal(deck: Integers, swaps: Integers, state: State) -> None:
    """Shuffle the deck by these swaps, and deal it into a state that is all zeros."""
    for last in range(CARDS, 0, -1):
        other = swaps[CARDS - last]
        deck[last], deck[other] = deck[other], deck[last]

    # Cards come off the end of the deck, a row of 17 at a time, the bottom row first.
    for card in deck[::-1]:
        if card == _ACE_OF_SPADES:
            continue
        rank = card % RANKS
        row, fan = divmod(state[LEFT], FANS)
        depth = DEPTH - 1 - row
        state[depth * FANS + fan] = rank
        state[COUNTS + rank] += 1
        state[LEFT] += 1
