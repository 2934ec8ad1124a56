"""PySolFC's numbered deals as states, in bulk: `Board.deal` takes longer than solving the deal does."""

import random

import numpy as np

from ...core.arrays import Array
from ...core.jit import kernel
from .rules import CARDS, COUNTS, DEPTH, FANS, LEFT, RANKS, SIZE

# A card is 13 * suit + rank, with the suits in the order clubs, spades, hearts, diamonds.
_ACE_OF_SPADES = RANKS
_DECK = np.arange(CARDS + 1)
_MICROSOFT_DECK = np.array([RANKS * suit + rank for rank in range(RANKS) for suit in (0, 3, 2, 1)])
_LAST_MICROSOFT_DEAL = (
    32_000  # up to here, PySolFC shuffles as Microsoft's FreeCell does; after it, with `random`
)
_CHOICES = np.arange(CARDS + 1, 1, -1)  # at each step of a shuffle


def deal_states(numbers: range) -> Array:
    """`Board.deal(number).state()` for each number."""
    states = np.zeros((len(numbers), SIZE), np.int8)
    generator = random.Random()
    for state, number in zip(states, numbers, strict=True):
        if number <= _LAST_MICROSOFT_DEAL:
            _deal(_MICROSOFT_DECK.copy(), _microsoft_draws(number) % _CHOICES, state)
        else:
            generator.seed(number)
            draws = np.array([generator.random() for _ in range(CARDS)])
            _deal(_DECK.copy(), (draws * _CHOICES).astype(np.int64), state)
    return states


def _microsoft_draws(seed: int) -> Array:
    return np.array(
        [(seed := (seed * 214013 + 2531011) % 2**31) >> 16 for _ in range(CARDS)], np.int64
    )


@kernel
def _deal(deck: Array, swaps: Array, state: Array) -> None:
    for last in range(CARDS, 0, -1):
        other = swaps[CARDS - last]
        deck[last], deck[other] = deck[other], deck[last]
    for card in deck[::-1]:
        if card != _ACE_OF_SPADES:
            row, fan = divmod(state[LEFT], FANS)
            state[(DEPTH - 1 - row) * FANS + fan] = card % RANKS
            state[COUNTS + card % RANKS] += 1
            state[LEFT] += 1
