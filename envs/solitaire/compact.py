"""The compact encoding: observations and actions with the fans' order taken out. docs/solitaire.md has the layout.

    five rows of counts by rank | cards left, the hole's rank | the sorted fans | what each action would uncover

Actions 0 to 3 play a card one rank above the hole's, and 4 to 7 one rank below, in the order of the sorted fans.
Action 8 is "no move".
"""

import gymnasium
import numpy as np

from ...core.arrays import Array
from ...core.jit import inline, kernel
from ...core.lanes import LANES
from . import observation, rules
from .rules import CARDS, DEPTH, FACE_DOWN, FANS, HOLE, LEFT, RANKS, SUITS

NO_MOVE, ACTIONS = 2 * SUITS, 2 * SUITS + 1
_PLACES = DEPTH + 1  # where cards are counted: at each depth, and at the bottom of their fans
_ALL, _LEFT = _PLACES * RANKS, (_PLACES + 1) * RANKS
_HOLE, _FANS = _LEFT + 1, _LEFT + 2
_ACTIONS, _PER_ACTION = _FANS + CARDS, DEPTH + RANKS
SIZE = _ACTIONS + NO_MOVE * _PER_ACTION

# A card's code is 0 to 12 for 1 to 13 ranks above the hole's, or one of these.
_FACE_DOWN, _NO_CARD, _CODES = RANKS, RANKS + 1, 16
_DOWN = RANKS - 2  # the code of the rank just below the hole's
# The sorted fans make the observation complete. They are kept small, since at full size they drown the rest for an MLP.
_FAN_SCALE = 128
_SHOWN = np.array([*range(1, RANKS + 1), -RANKS, 0], np.float32) / _FAN_SCALE
_CENTRED = (np.arange(SUITS + 1) - np.arange(CARDS + 1)[:, None] / RANKS).astype(
    np.float32
)  # by total, then by count


def space() -> gymnasium.spaces.Box:
    return gymnasium.spaces.Box(-SUITS, SUITS, (SIZE,), np.float32)


def encode(states: Array, hidden: bool, wrap: bool) -> tuple[Array, Array, Array]:
    """Observations, int8 masks, and the default encoding's action for each of ours, [games, actions]."""
    count = len(states)
    keys = np.empty(
        (FANS, count + LANES), np.uint32
    )  # padded, or its rows may fight for the same cache lines
    observations = np.empty((count, SIZE), np.float32)
    masks, fans = (
        np.zeros((count, ACTIONS), np.int8),
        np.full((count, ACTIONS), rules.NO_MOVE, np.int8),
    )
    _sort_fans(states, hidden, np.empty(HOLE, np.uint8), keys)
    _observe(states, keys, wrap, np.empty(_PLACES * _CODES, np.uint8), observations, masks, fans)
    return observations, masks, fans


def decode(observations: Array) -> Array:
    """The states behind a batch of observations, with their fans in the sorted order."""
    with np.errstate(all="ignore"):  # the default encoding's check refuses what is not a number
        cards = observations[:, _FANS:_ACTIONS] * (_FAN_SCALE / RANKS)
        mean = observations[:, _LEFT, None] * (CARDS / RANKS)
        counts = (observations[:, _ALL:_LEFT] + mean).round() / SUITS
    return observation.decode(np.hstack([cards, counts, observations[:, _HOLE, None]]))


def translate(fans: Array, actions: Array) -> Array:
    """Our actions [games] as the default encoding's, by the table from `encode`. One outside the space becomes -1."""
    translated = np.empty(len(actions), np.int64)
    _translate(fans, actions, translated)
    return translated


@kernel
def _translate(fans: Array, actions: Array, translated: Array) -> None:
    for index, action in enumerate(actions):
        translated[index] = fans[index, action] if 0 <= action < ACTIONS else -1


@kernel
def _sort_fans(states: Array, hidden: bool, codes: Array, keys: Array) -> None:
    """Each fan as a key, in rising order: by its top card, then its third, so the tallest first, then its second."""
    for index in range(len(states)):
        state, hole = states[index], states[index, HOLE]
        for place in range(HOLE):  # past the cards, to a whole number of SIMD vectors
            rank = state[place]
            code = np.uint8(rank - hole - 1 + RANKS * (rank <= hole))
            code = np.uint8(_FACE_DOWN) if hidden & (place >= FANS) else code
            codes[place] = np.uint8(rank - FACE_DOWN + _FACE_DOWN) if rank < 0 else code
        for fan in range(FANS):
            keys[fan, index] = (
                codes[fan] << 24 | codes[2 * FANS + fan] << 16 | codes[FANS + fan] << 8 | fan
            )
    # An insertion sort with no branches, of all the games at once, so that it becomes SIMD instructions.
    for last in range(1, FANS):
        for place in range(last, 0, -1):
            earlier, later = keys[place - 1], keys[place]
            for index in range(len(states)):
                earlier[index], later[index] = (
                    min(earlier[index], later[index]),
                    max(earlier[index], later[index]),
                )


@inline
def _unpack(key: int) -> tuple[int, int, int]:
    """The codes of a fan's top, second and third cards."""
    return key >> 24 & 15, key >> 8 & 15, key >> 16 & 15


@kernel
def _observe(
    states: Array,
    keys: Array,
    wrap: bool,
    counts: Array,
    observations: Array,
    masks: Array,
    fans: Array,
) -> None:
    for index in range(len(states)):
        state, seen = states[index], observations[index]
        _list_fans(keys, index, counts, seen)
        _write_counts(state, counts, seen)
        seen[_LEFT], seen[_HOLE] = (
            state[LEFT] / np.float32(CARDS),
            state[HOLE] / np.float32(RANKS - 1),
        )
        for entry in range(_ACTIONS, SIZE):
            seen[entry] = 0
        ups = counts[0] if wrap or state[HOLE] != RANKS - 1 else 0
        downs = counts[_DOWN] if wrap or state[HOLE] != 0 else 0
        first_down = (
            FANS - counts[_NO_CARD] - counts[_FACE_DOWN] - counts[_DOWN + 1] - counts[_DOWN]
        )
        for choice in range(ups + downs):
            place, action = (
                (choice, choice)
                if choice < ups
                else (first_down + choice - ups, SUITS + choice - ups)
            )
            masks[index, action], fans[index, action] = 1, keys[place, index] & 255
            _, second, third = _unpack(keys[place, index])
            start = _ACTIONS + action * _PER_ACTION
            seen[start + (second != _NO_CARD) + (third != _NO_CARD)] = 1
            seen[start + DEPTH + min(second, RANKS - 1)] = second < RANKS
        if ups + downs == 0:
            masks[index, NO_MOVE] = 1
            for action in range(NO_MOVE):
                fans[index, action] = (
                    0  # an illegal action stands for an illegal one, which "no move" is not here
                )


@inline
def _list_fans(keys: Array, index: int, counts: Array, seen: Array) -> None:
    """Write the sorted fans, and count the cards of each code at each depth and at the bottom."""
    for entry in range(_PLACES * _CODES):
        counts[entry] = 0
    for place in range(FANS):
        top, second, third = _unpack(keys[place, index])
        seen[_FANS + place], seen[_FANS + FANS + place] = _SHOWN[top], _SHOWN[second]
        seen[_FANS + 2 * FANS + place] = _SHOWN[third]
        counts[top] += 1
        counts[_CODES + second] += 1
        counts[2 * _CODES + third] += 1
        counts[
            DEPTH * _CODES + (third if third != _NO_CARD else second if second != _NO_CARD else top)
        ] += 1


@inline
def _write_counts(state: Array, counts: Array, seen: Array) -> None:
    for row in range(_PLACES):
        centred = _CENTRED[
            np.uint8(FANS - counts[row * _CODES + _FACE_DOWN] - counts[row * _CODES + _NO_CARD])
        ]
        for code in range(RANKS):
            seen[row * RANKS + code] = centred[counts[row * _CODES + code]]
    centred, count_places = (
        _CENTRED[np.uint8(state[LEFT])],
        observation.COUNT_PLACES[np.uint8(state[HOLE])],
    )
    for code in range(RANKS):
        seen[_ALL + code] = centred[np.uint8(state[count_places[code]])]
