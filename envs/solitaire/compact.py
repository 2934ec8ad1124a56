"""The compact encoding: observations and actions with the fans' order taken out.

The fans are sorted, and every rank is counted upwards from the hole's. An observation holds:

    0 to 64     five rows of counts by rank, each less its mean: the top cards, the second cards,
                the third cards, the bottom cards, and all cards
    65          how many cards are left
    66          the hole's rank
    67 to 117   the sorted fans' top cards, second cards and third cards
    118 to 245  for each action that plays a card, one-hot: its fan's height, and what it uncovers

Actions 0 to 3 play a card one rank above the hole's, and 4 to 7 one rank below, in the order of
the sorted fans. Action 8 is "no move". docs/solitaire.md gives the scale of each part.

In the kernels, `np.uint8` round an index spares Numba's test for a negative one.
"""

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Actions, Integers, Mask, Masks, Observation, Observations, State, States
from ...core.jit import inline, kernel
from ...core.lanes import LANES
from . import observation, rules
from .rules import (
    ACE,
    CARDS,
    DEPTH,
    FACE_DOWN,
    FANS,
    HOLE,
    KING,
    LEFT,
    RANKS,
    SECOND_CARDS,
    SUITS,
    THIRD_CARDS,
    TOP_CARDS,
)

_FIRST_ACTION_DOWN = SUITS
NO_MOVE = 2 * SUITS
ACTIONS = NO_MOVE + 1

# A card's code is 0 to 12, for 1 to 13 ranks above the hole's, or one of the last two here.
_ONE_UP = 0
_ONE_DOWN = RANKS - 2
_SAME_RANK = RANKS - 1
_FACE_DOWN_CODE = RANKS
_NO_CARD_CODE = RANKS + 1
_CODES = 16  # rounded up to four bits
_CODE_MASK = _CODES - 1

# A fan's sort key has four bytes. From the highest: its top card's code; its third card's, so that
# the tallest fans come first; its second card's; and its own index.
_TOP_SHIFT = 24
_THIRD_SHIFT = 16
_SECOND_SHIFT = 8
_FAN_MASK = 0xFF

# The tally counts the cards of each code in four rows: one for each depth, then the bottom cards.
_BOTTOM_ROW = DEPTH
_TALLY_ROWS = DEPTH + 1

# Where each part of an observation starts. The tally's rows come first.
_ALL_COUNTS_AT = _TALLY_ROWS * RANKS
_LEFT_AT = _ALL_COUNTS_AT + RANKS
_HOLE_AT = _LEFT_AT + 1
_FANS_AT = _HOLE_AT + 1
_ACTIONS_AT = _FANS_AT + CARDS
_ENTRIES_PER_ACTION = DEPTH + RANKS
SIZE = _ACTIONS_AT + NO_MOVE * _ENTRIES_PER_ACTION

# The sorted fans make the observation complete. They are kept small, since at full size they drown
# the rest for an MLP.
_FAN_SCALE = 128
# [code]: how such a card reads in the sorted fans.
_SHOWN = np.array([*range(1, RANKS + 1), -RANKS, 0], np.float32) / _FAN_SCALE
# [total, count]: the count less the mean of its row, if the row adds up to that total.
_CENTRED = (np.arange(SUITS + 1) - np.arange(CARDS + 1)[:, None] / RANKS).astype(np.float32)


def space() -> gymnasium.spaces.Box:
    """The space of one observation."""
    return gymnasium.spaces.Box(-SUITS, SUITS, (SIZE,), np.float32)


def encode(
    states: States, hidden: bool, wrap: bool
) -> tuple[Observations, NDArray[np.int8], Integers]:
    """Encode a batch of states.

    Returns:
        The observations [games, 246]; the int8 masks [games, 9]; and the default encoding's action
        for each of ours, [games, 9]. There an illegal action stands for an illegal one.
    """
    count = len(states)

    # The rows are padded, or else they may fight for the same cache lines.
    keys = np.empty((FANS, count + LANES), np.uint32)
    codes = np.empty(HOLE, np.uint8)  # for the cards, rounded up to whole SIMD vectors
    _sort_fans(states, hidden, codes, keys)

    tally = np.empty(_TALLY_ROWS * _CODES, np.uint8)
    observations = np.empty((count, SIZE), np.float32)
    masks = np.zeros((count, ACTIONS), np.int8)
    fans = np.full((count, ACTIONS), rules.NO_MOVE, np.int8)
    _observe(states, keys, wrap, tally, observations, masks, fans)
    return observations, masks, fans


def decode(observations: Observations) -> States:
    """The states behind a batch of observations, with their fans in the sorted order."""
    # This rewrites them in the default encoding, whose check refuses what is not a number.
    with np.errstate(all="ignore"):
        cards = observations[:, _FANS_AT:_ACTIONS_AT] * (_FAN_SCALE / RANKS)
        mean_count = observations[:, _LEFT_AT, None] * (CARDS / RANKS)
        counts = (observations[:, _ALL_COUNTS_AT:_LEFT_AT] + mean_count).round() / SUITS
    hole = observations[:, _HOLE_AT, None]
    return observation.decode(np.hstack([cards, counts, hole]))


def translate(fans: Integers, actions: Actions) -> Actions:
    """Turn our actions into the default encoding's.

    Args:
        fans: [games, 9], as `encode` returns it.
        actions: [games].

    Returns:
        [games]. An action outside our space becomes -1.
    """
    translated = np.empty(len(actions), np.int64)
    _translate(fans, actions, translated)
    return translated


@kernel
def _translate(fans: Integers, actions: Actions, translated: Actions) -> None:
    for index, action in enumerate(actions):
        translated[index] = fans[index, action] if 0 <= action < ACTIONS else -1


@kernel
def _sort_fans(states: States, hidden: bool, codes: Integers, keys: Integers) -> None:
    """Fill `keys[:, game]` with that game's fans' sort keys, in order. `codes` is scratch."""
    for index in range(len(states)):
        state = states[index]
        hole = state[HOLE]
        for place in range(HOLE):  # on past the cards, to a whole number of SIMD vectors
            rank = state[place]
            ranks_above = rank - hole + RANKS * (rank <= hole)  # 1 to 13, with no slow modulo
            code = np.uint8(ranks_above - 1)
            if hidden & (place >= SECOND_CARDS):
                code = np.uint8(_FACE_DOWN_CODE)
            if rank < 0:  # FACE_DOWN and NO_CARD are consecutive, and so are their codes
                code = np.uint8(rank - FACE_DOWN + _FACE_DOWN_CODE)
            codes[place] = code

        for fan in range(FANS):
            top = codes[TOP_CARDS + fan] << _TOP_SHIFT
            third = codes[THIRD_CARDS + fan] << _THIRD_SHIFT
            second = codes[SECOND_CARDS + fan] << _SECOND_SHIFT
            keys[fan, index] = top | third | second | fan

    # An insertion sort with no branches, of all the games at once, which compiles to SIMD.
    for last in range(1, FANS):
        for place in range(last, 0, -1):
            earlier = keys[place - 1]
            later = keys[place]
            for index in range(len(states)):
                smaller = min(earlier[index], later[index])
                larger = max(earlier[index], later[index])
                earlier[index] = smaller
                later[index] = larger


@inline
def _unpack(key: int) -> tuple[int, int, int]:
    """The codes of a fan's top, second and third cards."""
    top = (key >> _TOP_SHIFT) & _CODE_MASK
    second = (key >> _SECOND_SHIFT) & _CODE_MASK
    third = (key >> _THIRD_SHIFT) & _CODE_MASK
    return top, second, third


@kernel
def _observe(
    states: States,
    keys: Integers,
    wrap: bool,
    tally: Integers,
    observations: Observations,
    masks: Masks,
    fans: Integers,
) -> None:
    """Fill in the three results of `encode`, from the sorted keys. `tally` is scratch."""
    for index in range(len(states)):
        state = states[index]
        sorted_keys = keys[:, index]
        seen = observations[index]
        _write_and_tally_fans(sorted_keys, tally, seen)
        _write_counts(state, tally, seen)
        seen[_LEFT_AT] = state[LEFT] / np.float32(CARDS)
        seen[_HOLE_AT] = state[HOLE] / np.float32(KING)
        _write_actions(state[HOLE], wrap, sorted_keys, tally, seen, masks[index], fans[index])


@inline
def _write_and_tally_fans(sorted_keys: Integers, tally: Integers, seen: Observation) -> None:
    """Write the sorted fans into the observation, and count their cards in `tally`."""
    for entry in range(_TALLY_ROWS * _CODES):
        tally[entry] = 0

    for place in range(FANS):
        top, second, third = _unpack(sorted_keys[place])
        seen[_FANS_AT + TOP_CARDS + place] = _SHOWN[top]
        seen[_FANS_AT + SECOND_CARDS + place] = _SHOWN[second]
        seen[_FANS_AT + THIRD_CARDS + place] = _SHOWN[third]

        bottom = top
        if second != _NO_CARD_CODE:
            bottom = second
        if third != _NO_CARD_CODE:
            bottom = third
        tally[top] += 1
        tally[_CODES + second] += 1
        tally[2 * _CODES + third] += 1
        tally[_BOTTOM_ROW * _CODES + bottom] += 1


@inline
def _write_counts(state: State, tally: Integers, seen: Observation) -> None:
    """Write the observation's five rows of counts by rank, each less its mean."""
    for row in range(_TALLY_ROWS):
        start = row * _CODES
        face_up = FANS - tally[start + _FACE_DOWN_CODE] - tally[start + _NO_CARD_CODE]
        centred = _CENTRED[np.uint8(face_up)]
        for code in range(RANKS):
            seen[row * RANKS + code] = centred[tally[start + code]]

    # The last row comes from the state's own counts, which include the face-down cards.
    centred = _CENTRED[np.uint8(state[LEFT])]
    count_places = observation.COUNT_PLACES[np.uint8(state[HOLE])]
    for code in range(RANKS):
        count = np.uint8(state[count_places[code]])
        seen[_ALL_COUNTS_AT + code] = centred[count]


@inline
def _write_actions(
    hole: int,
    wrap: bool,
    sorted_keys: Integers,
    tally: Integers,
    seen: Observation,
    mask: Mask,
    fans: Integers,
) -> None:
    """Write each legal action's entries of the observation, its mask, and the fan that it plays."""
    for entry in range(_ACTIONS_AT, SIZE):
        seen[entry] = 0

    # In the sorted order, the fans that go up come first. Those that go down come just before the
    # ones whose top card has the hole's own rank, is face down, or is missing.
    ups = tally[_ONE_UP] if wrap or hole != KING else 0
    downs = tally[_ONE_DOWN] if wrap or hole != ACE else 0
    after_downs = tally[_SAME_RANK] + tally[_FACE_DOWN_CODE] + tally[_NO_CARD_CODE]
    first_down = FANS - after_downs - tally[_ONE_DOWN]

    for move in range(ups + downs):
        if move < ups:
            place = move
            action = move
        else:
            place = first_down + move - ups
            action = _FIRST_ACTION_DOWN + move - ups
        key = sorted_keys[place]
        mask[action] = 1
        fans[action] = key & _FAN_MASK

        _, second, third = _unpack(key)
        start = _ACTIONS_AT + action * _ENTRIES_PER_ACTION
        cards_under = (second != _NO_CARD_CODE) + (third != _NO_CARD_CODE)
        seen[start + cards_under] = 1
        # With no rank to uncover, this writes a harmless zero, and so needs no branch.
        seen[start + DEPTH + min(second, RANKS - 1)] = second < RANKS

    if ups + downs == 0:
        mask[NO_MOVE] = 1
        # An illegal action must stand for an illegal one. Here "no move" is legal, and no fan is.
        for action in range(NO_MOVE):
            fans[action] = 0
