"""The pencil game behind the `Game` interface."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import (
    Actions,
    Booleans,
    Floats,
    Integers,
    Masks,
    Observations,
    Rngs,
    State,
    States,
)
from ...core.bits import count_bits
from ...core.checks import one_of
from ...core.jit import inline, kernel
from ...core.lanes import bits_equal
from ...core.rng import mix
from ..common import draw
from ..game import STEPPED, Derived, Game
from . import observation, rules, symmetry
from .position import Position, parse_circle
from .text import PLAYERS

_LARGEST_KEY = 2**63 - 1


@dataclass(frozen=True)
class Pencil(Game):
    """The pencil game. An action is the circle to write in.

    Args:
        rows: the size of the triangle: 2, 5, 6, 9 or 10.
    """

    rows: int = 6

    name = "pencil"
    env_id = "BlackHole/Pencil-v0"
    state_dtype = np.dtype(np.int16)
    seats = PLAYERS
    place_noun = "circle"

    def __post_init__(self) -> None:
        # The class is frozen, so this is the way to store the checked value.
        object.__setattr__(self, "rows", one_of("rows", self.rows, rules.ROWS))

    def __str__(self) -> str:
        return f"the pencil game with {self.rows} rows"

    @property
    def actions(self) -> int:
        return rules.circle_count(self.rows)

    @property
    def observation_size(self) -> int:
        return observation.size(self.actions)

    @property
    def state_size(self) -> int:
        return observation.size(self.actions)

    @Derived
    def adjacency(self) -> Booleans:
        """Which circles touch, as a new array of booleans [circles, circles]."""
        touches = np.zeros((self.actions, self.actions), bool)
        for circle, neighbours in enumerate(rules.neighbour_table(self.rows)):
            touches[circle, neighbours[neighbours >= 0]] = True
        return touches

    # The rules.

    def _first_invalid(self, states: States) -> int:
        return _first_invalid(states)

    def _initial(self, rngs: Rngs) -> States:
        return rules.new_states(self.rows, len(rngs))

    def _player(self, states: States) -> Integers:
        return (states[:, rules.PLY] & 1).astype(np.int64)

    def _done(self, states: States) -> Booleans:
        return states[:, rules.PLY] == self.actions - 1

    def _step(self, states: States, actions: Actions, rewards: Floats, done: Booleans) -> int:
        return _step(states, rules.neighbour_table(self.rows), actions, rewards, done)

    def _encode(self, states: States) -> tuple[Observations, Masks]:
        observations, masks = observation.encode(states)
        masks[self._done(states)] = 0  # the hole is empty, but is no move
        return observations, masks

    def _decode(self, observations: Observations) -> States:
        return observation.decode(observations, self.rows)

    def _random_images(self, states: States, rng: np.random.Generator) -> tuple[States, Integers]:
        return symmetry.random_images(states, self.rows, rng)

    def _key(self, states: States) -> Integers:
        keys = np.empty(len(states), np.int64)
        _hash(states, rules.symmetries(self.rows), keys)
        return keys

    # The display.

    def positions(self, moves: Sequence[int], start: object = None) -> list[Position]:
        return [Position(moves[:count], self.rows) for count in range(len(moves) + 1)]

    def render(self, position: Position, mode: str | None, highlight: Sequence[int] = ()) -> Any:
        return draw(self.name, position, mode, highlight=highlight)

    def parse_move(self, word: str) -> int:
        return parse_circle(word, self.rows)

    def describe_move(self, position: Position, move: int) -> str:
        return f"{position.next_number} in {self.describe_place(move)}"


@inline
def _is_valid(state: State) -> bool:
    """Whether a state is safe for kernels.

    Each circle must be empty or one player's, each player must have as many as the ply requires,
    and every entry must be in range. The sums are not worked out again.
    """
    circles = rules.circles_of(state)
    every_circle = (1 << circles) - 1
    ply = state[rules.PLY]

    # This runs on every call to `Game`, so the tests are joined by `&`, which needs no branch.
    valid = 0 <= ply < circles
    valid &= state[rules.FORFEIT] == 0

    unclaimed = every_circle
    for seat in range(2):
        numbers_start = (rules.SEAT_PLANES * seat + rules.NUMBERS) * circles
        sums_start = (rules.SEAT_PLANES * seat + rules.SUMS) * circles
        numbers_written = (ply + 1 - seat) // 2
        owned = bits_equal(state, numbers_start, circles, 0) ^ every_circle

        valid &= count_bits(owned) == numbers_written
        valid &= (owned & unclaimed) == owned
        valid &= _in_range(state, numbers_start, circles, numbers_written)
        valid &= _in_range(state, sums_start, circles, rules.MAX_NEIGHBOURS * numbers_written)
        unclaimed &= ~owned

    valid &= rules.empty_bits(state) == unclaimed
    valid &= _in_range(state, rules.EMPTY * circles, circles, 1)
    return valid


@inline
def _in_range(state: State, start: int, count: int, limit: int) -> bool:
    """Whether all of `state[start:][:count]` are from 0 to `limit`."""
    highest = np.uint16(0)  # unsigned, so that a negative entry is too high
    for entry in range(start, start + count):
        highest = max(highest, np.uint16(state[np.uint64(entry)]))
    return bool(highest <= limit)


@kernel
def _first_invalid(states: States) -> int:
    for index in range(len(states)):
        if not _is_valid(states[index]):
            return index
    return -1


@kernel
def _step(
    states: States, neighbours: Integers, circles: Actions, rewards: Floats, done: Booleans
) -> int:
    """Do `Game._step`."""
    for index in range(len(states)):
        state = states[index]
        circle = circles[index]
        if not _is_valid(state):
            return index

        if not rules.is_over(state):
            if not 0 <= circle < len(neighbours):
                return index
            legal = rules.play(state, neighbours, circle)
            if not legal:
                return index
            if rules.is_over(state):
                last_mover = 1 - rules.mover(state)
                rewards[index] = np.sign(rules.margin(state, last_mover, forfeit=0))
        done[index] = rules.is_over(state)
    return STEPPED


@kernel
def _hash(states: States, symmetries: Integers, keys: Integers) -> None:
    """Fill in each position's key: the least hash among its six images."""
    second_players_start = rules.SEAT_PLANES * symmetries.shape[1]
    for index in range(len(states)):
        state = states[index]
        least_key = _LARGEST_KEY
        for image in symmetries:
            key = 1
            for circle in image:
                signed_number = state[circle] - state[second_players_start + circle]
                key = mix(key + signed_number)
            least_key = min(least_key, key)
        keys[index] = least_key
