"""The solitaire behind the `Game` interface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...core.arrays import Array
from ...core.bits import count_bits
from ...core.checks import InputError, brief, flag, one_of, whole_number
from ...core.jit import inline, kernel
from ...core.lanes import bits_equal
from ...core.rng import mix
from ..common import draw
from ..game import STEPPED, Game
from . import compact, observation, rules, starts
from .board import Board, card_label
from .determinize import determinize_batch
from .rules import CARDS, COUNTS, DEPTH, FACE_DOWN, FANS, HOLE, LEFT, NO_CARD, NO_MOVE, RANKS, SUITS
from .text import FAN_NAMES

ENCODINGS = {
    "default": observation,
    "compact": compact,
}  # each has ACTIONS, SIZE, space, encode and decode


@dataclass(frozen=True)
class Solitaire(Game):
    """The solitaire, with the env's options. `cards` changes only where games start, and `encoding` no state."""

    hidden: bool = False
    wrap: bool = True
    cards: int | None = None
    encoding: str = "default"

    name, env_id, seats, place_noun = "solitaire", "BlackHole/Solitaire-v0", ("The player",), "fan"
    state_dtype = np.dtype(np.int8)

    def __post_init__(self) -> None:
        vars(self).update(
            hidden=flag("hidden", self.hidden),
            wrap=flag("wrap", self.wrap),
            cards=None if self.cards is None else whole_number("cards", self.cards, 1, CARDS),
            encoding=one_of("encoding", self.encoding, ENCODINGS),
        )
        if self.cards and not self.wrap:
            raise InputError(
                "cards needs wrap: it starts in a game that can be won, and without wrap none can"
            )

    def __str__(self) -> str:
        name = f"the {'hidden' if self.hidden else 'open'} solitaire{'' if self.wrap else ' without wrap'}"
        return (
            name
            + f" from {self.cards} cards" * bool(self.cards)
            + " in the compact encoding" * self.is_compact
        )

    @property
    def is_compact(self) -> bool:
        return self.encoding == "compact"

    @property
    def rules(self) -> dict[str, Any]:
        """Without `cards` and `encoding` at their defaults, which is how stored documents name the standard game."""
        return {name: value for name, value in vars(self).items() if value not in (None, "default")}

    @property
    def standard(self) -> Self:
        return replace(self, cards=None, encoding="default")

    def encodings(self) -> list[Self]:
        return [replace(self, cards=None, encoding=encoding) for encoding in ENCODINGS]

    @property
    def actions(self) -> int:
        return ENCODINGS[self.encoding].ACTIONS

    @property
    def observation_size(self) -> int:
        return ENCODINGS[self.encoding].SIZE

    @property
    def state_size(self) -> int:
        return rules.SIZE

    def standard_actions(self, states: Array) -> Array:
        if not self.is_compact:
            return super().standard_actions(states)
        return compact.encode(self.checked(states), self.hidden, self.wrap)[2].astype(np.int64)

    def _first_invalid(self, states: Array) -> int:
        return _first_invalid(states)

    def _initial(self, rngs: Array) -> Array:
        states = np.empty((len(rngs), rules.SIZE), np.int8)
        starts.deal_batch(states, rngs, np.ones(len(rngs), bool), self.cards or starts.SHUFFLE)
        return states

    def _player(self, states: Array) -> Array:
        return np.zeros(len(states), np.int64)

    def _done(self, states: Array) -> Array:
        return observation.encode(states, self.hidden, self.wrap)[1][:, NO_MOVE] == 1

    def _step(self, states: Array, actions: Array, rewards: Array, done: Array) -> int:
        if self.is_compact:
            actions = compact.translate(self.standard_actions(states), actions)
        return _step(states, self.wrap, actions, rewards, done)

    def _encode(self, states: Array) -> tuple[Array, Array]:
        return ENCODINGS[self.encoding].encode(states, self.hidden, self.wrap)[:2]

    def _decode(self, observations: Array) -> Array:
        return ENCODINGS[self.encoding].decode(observations)

    def _determinize(self, states: Array, rngs: Array) -> None:
        determinize_batch(states, rngs, np.empty(rules.SIZE, np.int8))

    def _key(self, states: Array) -> Array:
        keys = np.empty(len(states), np.int64)
        _hash(states, self.wrap, keys)
        return keys

    def positions(self, moves: Sequence[int], start: Board | int | None = None) -> list[Board]:
        boards = [start if isinstance(start, Board) else Board.deal(start)]
        for fan in moves:
            boards.append(boards[-1].play(fan, self.wrap))
        return boards

    def as_seen(self, board: Board) -> Board:
        """The board with what the player cannot see turned face down."""
        return board.face_down() if self.hidden else board

    def render(self, position: Board, mode: str | None, highlight: Sequence[int] = ()) -> Any:
        return draw(self.name, self.as_seen(position), mode, wrap=self.wrap, highlight=highlight)

    def parse_move(self, word: str) -> int:
        if (letter := str(word).strip().lower()) not in list(FAN_NAMES):
            raise InputError(f"{brief(word)} is not a fan: use a to q")
        return FAN_NAMES.index(letter)

    def describe_move(self, position: Board, move: int) -> str:
        return f"{card_label(position.fans[move][-1])} from {self.describe_place(move)}"


@inline
def _is_valid(state: Array) -> bool:
    """Every place holds a rank or nothing, no card lies under a gap, and the counts agree with the cards and a deck."""
    gaps = bits_equal(state, 0, CARDS, NO_CARD)
    face_down, counted, shown = count_bits(bits_equal(state, 0, CARDS, FACE_DOWN)), 0, 0
    valid = (0 <= state[HOLE] < RANKS) & ((gaps << FANS) & ~gaps & ((1 << CARDS) - 1) == 0)
    for rank in range(RANKS):
        face_up, count = count_bits(bits_equal(state, 0, CARDS, rank)), state[COUNTS + rank]
        valid &= (face_up <= count) & (count + (rank == state[HOLE]) <= SUITS)
        counted, shown = counted + count, shown + face_up
    return (
        valid
        & (state[LEFT] == counted)
        & (counted == shown + face_down)
        & (counted + count_bits(gaps) == CARDS)
    )


@kernel
def _first_invalid(states: Array) -> int:
    for index in range(len(states)):
        if not _is_valid(states[index]):
            return index
    return -1


@kernel
def _step(states: Array, wrap: bool, fans: Array, rewards: Array, done: Array) -> int:
    for index in range(len(states)):
        state, fan = states[index], fans[index]
        if not _is_valid(state):
            return index
        done[index] = rules.is_stuck(state, wrap)
        if not done[index]:
            if not 0 <= fan < FANS or not rules.can_play(state, fan, wrap):
                return index
            rewards[index], done[index] = 1, rules.step(state, fan, wrap)[1]
    return STEPPED


@kernel
def _hash(states: Array, wrap: bool, keys: Array) -> None:
    """The fans' order does not matter, nor which way the ranks run, nor with wrap where they begin."""
    for index in range(len(states)):
        state, keys[index] = states[index], np.iinfo(np.int64).max
        for direction in (1, -1):
            origin = state[HOLE] if wrap else 0 if direction == 1 else RANKS - 1
            key = 1 + (state[HOLE] - origin) * direction
            for offset in range(RANKS):  # the counts tell face-down cards apart
                key = 8 * key + state[COUNTS + (origin + offset * direction) % RANKS]
            key = mix(key)
            for fan in range(FANS):
                pile = 1
                for depth in range(DEPTH):
                    rank = rules.card(state, fan, depth)
                    pile = 16 * pile + (
                        rank % 16 if rank < 0 else (rank - origin) * direction % RANKS
                    )
                key += mix(pile)
            keys[index] = min(keys[index], key)
