"""The rules of the solitaire, as kernels.

Seventeen fans of three cards lie round the black hole, which starts with the ace of spades. A move
puts the top card of a fan on the hole, if their ranks are one apart. Playing every card wins.

Suits never matter, so a state is one flat int8 array of ranks, from 0 for an ace to 12 for a king:

    0 to 16     each fan's top card
    17 to 33    the cards under those
    34 to 50    the third cards
    51 to 63    how many cards of each rank are left in the fans
    64          the rank on the hole
    65          how many cards are left in the fans

Here `&` and `|` join conditions where `and` and `or` would cost a branch that is hard to predict.
"""

import numpy as np

from ...core.arrays import Mask, Rngs, State
from ...core.jit import inline, kernel
from ...core.lanes import LANES, bits_equal, spread
from ...core.rng import shuffle

FANS = 17
DEPTH = 3  # cards in a full fan
CARDS = FANS * DEPTH
RANKS = 13
SUITS = 4

ACE = 0
KING = RANKS - 1
_NO_RANK = RANKS  # matches no entry of a fan

# What a place in a fan may hold, other than a rank.
NO_CARD = -1
FACE_DOWN = -2

# An action is a fan, or "no move", which is legal only when no card can be played.
NO_MOVE = FANS
ACTIONS = FANS + 1

# Where each part of a state starts.
TOP_CARDS = 0
SECOND_CARDS = FANS
THIRD_CARDS = 2 * FANS
COUNTS = CARDS
HOLE = COUNTS + RANKS
LEFT = HOLE + 1
SIZE = LEFT + 1

# Each card as 4 * rank + suit. Card 0 is the ace of spades, which is never dealt.
DECK = np.arange(1, RANKS * SUITS, dtype=np.int8)
_DECK_RANKS = DECK // SUITS
_DECK_COUNTS = np.bincount(_DECK_RANKS)
# The state of a new game whose cards lie in the deck's order.
_UNSHUFFLED = np.concatenate([_DECK_RANKS, _DECK_COUNTS, [ACE, CARDS]]).astype(np.int8)


@inline
def card(state: State, fan: int, depth: int) -> int:
    """The rank at `depth` below the top of a fan, or NO_CARD, or FACE_DOWN."""
    return state[depth * FANS + fan]


@inline
def height(state: State, fan: int) -> int:
    """How many cards a fan holds."""
    cards = 0
    for depth in range(DEPTH):
        cards += card(state, fan, depth) != NO_CARD
    return cards


@kernel
def adjacent(rank: int, hole: int, wrap: bool) -> bool:
    """Whether a card of `rank` may go on one of rank `hole`. NO_CARD and FACE_DOWN never may."""
    gap = abs(rank - hole)
    joins_ace_and_king = wrap & (gap == KING - ACE)
    return (rank >= 0) & ((gap == 1) | joins_ace_and_king)


@inline
def can_play(state: State, fan: int, wrap: bool) -> bool:
    """Whether the top card of a fan may go on the hole."""
    return adjacent(card(state, fan, 0), state[HOLE], wrap)


@inline
def _fans_that_fit(state: State, hole: int, wrap: bool) -> int:
    """A bit for each fan whose top card may go on the rank `hole`."""
    above = hole + 1
    if hole == KING:
        above = ACE if wrap else _NO_RANK
    below = hole - 1
    if hole == ACE:
        below = KING if wrap else _NO_RANK
    return bits_equal(state, TOP_CARDS, FANS, above) | bits_equal(state, TOP_CARDS, FANS, below)


@inline
def playable_fans(state: State, wrap: bool) -> int:
    """A bit for each fan whose top card may go on the hole."""
    return _fans_that_fit(state, state[HOLE], wrap)


@kernel
def legal_moves(state: State, wrap: bool, mask: Mask) -> bool:
    """Fill in the action mask, and return whether any card can be played."""
    fans = playable_fans(state, wrap)
    spread(fans, mask)  # one instruction writes the first sixteen fans
    mask[LANES] = fans >> LANES  # the seventeenth
    mask[NO_MOVE] = fans == 0
    return fans != 0


@inline
def is_stuck(state: State, wrap: bool) -> bool:
    """Whether no card can be played. That is also true of a won game."""
    return playable_fans(state, wrap) == 0


@inline
def play(state: State, fan: int) -> None:
    """Move the top card of a fan to the hole, in place. The move is not checked."""
    rank = state[TOP_CARDS + fan]
    state[TOP_CARDS + fan] = state[SECOND_CARDS + fan]
    state[SECOND_CARDS + fan] = state[THIRD_CARDS + fan]
    state[THIRD_CARDS + fan] = NO_CARD
    state[COUNTS + rank] -= 1
    state[HOLE] = rank
    state[LEFT] -= 1


@inline
def copy(state: State, into: State) -> None:
    """Copy a state, since a kernel cannot assign one array to another."""
    for entry in range(SIZE):
        into[entry] = state[entry]


@kernel
def deal(state: State, rngs: Rngs, index: int) -> None:
    """Fill `state` with a new shuffle, drawn from RNG `index`."""
    # The 51 cards are shuffled alone. Shuffling all 52, and then taking an ace out, would bias
    # where the other aces lie.
    copy(_UNSHUFFLED, state)
    shuffle(rngs, index, state, CARDS)


@kernel
def step(state: State, action: int, wrap: bool) -> tuple[bool, bool]:
    """Take any action in the space, in place. An illegal one ends the game and changes nothing.

    Returns:
        Whether the action was legal, and whether the game is over.
    """
    if action == NO_MOVE:
        return is_stuck(state, wrap), True
    if not can_play(state, action, wrap):
        return False, True

    # The other fans are read before this one changes, since reading sixteen entries just after
    # writing one of them stalls the processor.
    rank = card(state, action, 0)
    other_fans = _fans_that_fit(state, rank, wrap)
    play(state, action)
    uncovered_fits = adjacent(card(state, action, 0), rank, wrap)
    return True, (other_fans == 0) & (not uncovered_fits)


@inline
def reward(state: State, action: int, legal: bool, per_card: float, per_win: float) -> float:
    """What the step that led to this state earned."""
    if not legal or action == NO_MOVE:
        return 0.0
    won = state[LEFT] == 0
    return per_card + per_win * won
