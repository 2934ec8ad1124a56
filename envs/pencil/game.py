"""The pencil game behind the `Game` interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.bits import count_bits
from ...core.checks import one_of
from ...core.jit import inline, kernel
from ...core.lanes import bits_equal
from ...core.rng import mix
from ..common import draw
from ..game import STEPPED, Game
from . import observation, rules
from .position import Position, parse_circle
from .text import PLAYERS


@dataclass(frozen=True)
class Pencil(Game):
    """The pencil game on a triangle of `rows` rows. An action is a circle."""

    rows: int = 6

    name, env_id, seats, place_noun = "pencil", "BlackHole/Pencil-v0", PLAYERS, "circle"
    state_dtype = np.dtype(np.int16)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", one_of("rows", self.rows, rules.ROWS))

    def __str__(self) -> str:
        return f"the pencil game with {self.rows} rows"

    @property
    def actions(self) -> int:
        return rules.circle_count(self.rows)

    @property
    def state_size(self) -> int:
        return observation.size(self.actions)

    observation_size = state_size

    def _first_invalid(self, states: Array) -> int:
        return _first_invalid(states)

    def _initial(self, rngs: Array) -> Array:
        return rules.new_states(self.rows, len(rngs))

    def _player(self, states: Array) -> Array:
        return (states[:, rules.PLY] & 1).astype(np.int64)

    def _done(self, states: Array) -> Array:
        return states[:, rules.PLY] == self.actions - 1

    def _step(self, states: Array, actions: Array, rewards: Array, done: Array) -> int:
        return _step(states, rules.neighbour_table(self.rows), actions, rewards, done)

    def _encode(self, states: Array) -> tuple[Array, Array]:
        observations, masks = observation.encode(states)
        masks[self._done(states)] = 0  # the hole is empty, but is no move
        return observations, masks

    def _decode(self, observations: Array) -> Array:
        return observation.decode(observations, self.rows)

    def _key(self, states: Array) -> Array:
        keys = np.empty(len(states), np.int64)
        _hash(states, rules.symmetries(self.rows), keys)
        return keys

    def positions(self, moves: Sequence[int], start: Any = None) -> list[Position]:
        return [Position(moves[:count], self.rows) for count in range(len(moves) + 1)]

    def render(self, position: Position, mode: str | None, highlight: Sequence[int] = ()) -> Any:
        return draw(self.name, position, mode, highlight=highlight)

    def parse_move(self, word: str) -> int:
        return parse_circle(word, self.rows)

    def describe_move(self, position: Position, move: int) -> str:
        return f"{position.next_number} in {self.describe_place(move)}"


@inline
def _is_valid(state: Array) -> bool:
    """Each circle is empty or one player's, as the ply requires, and all is in range. Sums are not recomputed."""
    circles, ply = rules.circles_of(state), state[rules.PLY]
    unclaimed = (1 << circles) - 1
    valid = (0 <= ply < circles) & (state[rules.FORFEIT] == 0)
    for seat in range(2):
        start, written = 2 * seat * circles, (ply + 1 - seat) // 2
        own = bits_equal(state, start, circles, 0) ^ ((1 << circles) - 1)
        valid &= (count_bits(own) == written) & (own & unclaimed == own)
        valid &= _at_most(state, start, circles, written)
        valid &= _at_most(state, start + circles, circles, rules.MAX_NEIGHBOURS * written)
        unclaimed &= ~own
    return (
        valid
        & (rules.empty_bits(state) == unclaimed)
        & _at_most(state, rules.EMPTY * circles, circles, 1)
    )


@inline
def _at_most(state: Array, start: int, count: int, limit: int) -> bool:
    highest = np.uint16(0)  # unsigned, so that a negative entry is too high
    for entry in range(start, start + count):
        highest = max(highest, np.uint16(state[np.uint64(entry)]))
    return bool(highest <= limit)


@kernel
def _first_invalid(states: Array) -> int:
    for index in range(len(states)):
        if not _is_valid(states[index]):
            return index
    return -1


@kernel
def _step(states: Array, neighbours: Array, circles: Array, rewards: Array, done: Array) -> int:
    for index in range(len(states)):
        state, circle = states[index], circles[index]
        if not _is_valid(state):
            return index
        if not rules.is_over(state):
            if not 0 <= circle < len(neighbours) or not rules.play(state, neighbours, circle):
                return index
            if rules.is_over(state):
                rewards[index] = np.sign(rules.margin(state, 1 - rules.mover(state), 0))
        done[index] = rules.is_over(state)
    return STEPPED


@kernel
def _hash(states: Array, symmetries: Array, keys: Array) -> None:
    """The least hash of a position's six images."""
    circles = symmetries.shape[1]
    for index in range(len(states)):
        keys[index] = np.iinfo(np.int64).max
        for image in symmetries:
            key = 1
            for circle in image:
                key = mix(key + states[index, circle] - states[index, 2 * circles + circle])
            keys[index] = min(keys[index], key)
