"""PySolFC's numbered deals as states, in bulk, as they are published or redealt.

`Board.deal` asks the pysol-cards library, which takes longer than solving the deal does. This
module repeats that library's shuffles, and the tests check that the two agree.
"""

import hashlib
import random
from collections.abc import Sequence

import numpy as np

from ...core.arrays import Integers, State, States
from ...core.checks import InputError, whole_number
from ...core.jit import kernel
from .board import Board
from .rules import CARDS, COUNTS, DEPTH, FANS, LEFT, NO_CARD, RANKS, SECOND_CARDS, SIZE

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

_MOST_SEED_DIGITS = 1000  # far more than a secret needs, and few enough for JSON to hold
_SORT_KEY = np.dtype(">u8")  # so wide that two keys of one shuffle are all but never equal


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


def check_redeal(seed: object, hidden: bool) -> int | None:
    """Check the option `redeal`, which is a seed or None, for a game that is `hidden` or not."""
    if seed is None:
        return None
    if not hidden:
        raise InputError(
            "redeal needs the hidden solitaire: it deals other face-down cards, "
            "and the open game has none"
        )
    checked = whole_number("redeal", seed, 0)
    if checked >= 10**_MOST_SEED_DIGITS:
        raise InputError(f"redeal must have at most {_MOST_SEED_DIGITS:,} digits")
    return checked


def redealt(states: States, numbers: Sequence[int], seed: int) -> States:
    """The same starts to look at, with their face-down cards shuffled uniformly.

    A start's shuffle depends only on the seed and its number, and not on how its face-down cards
    lay before. Stored jobs name their deals by the seed, so what a seed gives must never change.

    Args:
        states: whole states, with any number of cards left, [starts, state size].
        numbers: a whole number for each start, such as its deal's.
        seed: a whole number from 0 up. All its digits count, so a long one can be a secret.

    Returns:
        New states, with the same top cards, heights and hole, [starts, state size].
    """
    seed = whole_number("redeal", seed, 0)
    shuffled = states.copy()
    for state, number in zip(shuffled, numbers, strict=True):
        places = SECOND_CARDS + np.flatnonzero(state[SECOND_CARDS:CARDS] != NO_CARD)
        ranks = np.sort(state[places])
        state[places] = ranks[_permutation(len(places), seed, int(number))]
    return shuffled


def redealt_board(number: int, seed: int) -> Board:
    """A numbered deal as `redealt` leaves it, with suits. Its top cards keep the deal's own."""
    deal = Board.deal(number)
    (state,) = redealt(deal.state()[None], [number], seed)

    fans = []
    for dealt, shuffled in zip(deal.fans, Board.from_state(state).fans, strict=True):
        fans.append([*shuffled[:-1], dealt[-1]])
    return Board(fans, deal.hole).with_suits()


def _permutation(size: int, seed: int, number: int) -> Integers:
    """A uniform order of `range(size)`, found by sorting random keys.

    The keys come from a cryptographic hash, and not from a generator. So no library's release can
    change them, and the cards that an agent sees in one deal tell it nothing of another.
    """
    message = f"blackhole-rl/redeal {seed:x} {number:x}".encode()
    digest = hashlib.shake_256(message).digest(size * _SORT_KEY.itemsize)
    return np.argsort(np.frombuffer(digest, _SORT_KEY), kind="stable")
