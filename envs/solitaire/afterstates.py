"""The positions that the legal moves lead to. In the hidden variant, the card that a move uncovers stays face down."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.jit import kernel
from . import rules

MOST_MOVES = 2 * rules.SUITS


class Afterstates(NamedTuple):
    states: Array
    parents: Array  # the index of the state that each came from, in rising order
    fans: Array  # the move that made each

    def by_action(self, values: Array, count: int) -> Array:
        """One value for each afterstate, laid out by parent and action, with -inf for illegal actions."""
        table = np.full((count, rules.ACTIONS), -np.inf)
        table[self.parents, self.fans] = values
        return table


def expand(states: Array, wrap: bool) -> Afterstates:
    room = MOST_MOVES * len(states)
    found = Afterstates(
        np.empty((room, rules.SIZE), np.int8), np.empty(room, np.int64), np.empty(room, np.int64)
    )
    count = _expand(states, wrap, found)
    return Afterstates(*(array[:count] for array in found))


@kernel
def _expand(states: Array, wrap: bool, found: Afterstates) -> int:
    count = 0
    for parent in range(len(states)):
        for fan in range(rules.FANS):
            if rules.can_play(states[parent], fan, wrap):
                rules.copy(states[parent], found.states[count])
                rules.play(found.states[count], fan)
                found.parents[count], found.fans[count] = parent, fan
                count += 1
    return count
