"""Afterstates: the positions that the legal moves lead to.

In the hidden variant, the card that a move uncovers stays face down in its afterstate.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers, States
from ...core.jit import kernel
from . import rules

MOST_MOVES = 2 * rules.SUITS  # every card of the rank above the hole's, and of the rank below


class Afterstates(NamedTuple):
    """The afterstates of a batch of states, as one flat batch.

    Attributes:
        states: [afterstates, state size].
        parents: [afterstates], the index of the state that each came from, in rising order.
        fans: [afterstates], the move that made each.
    """

    states: States
    parents: Integers
    fans: Integers

    def by_action(self, values: Floats, count: int) -> Floats:
        """Lay out a value for each afterstate by its parent and its action.

        Args:
            values: [afterstates].
            count: how many parents there are.

        Returns:
            [count, actions], with -inf where an action has no afterstate.
        """
        table = np.full((count, rules.ACTIONS), -np.inf)
        table[self.parents, self.fans] = values
        return table


def expand(states: States, wrap: bool) -> Afterstates:
    """The afterstate of each card that can be played in each of `states`."""
    most = MOST_MOVES * len(states)
    room = Afterstates(
        states=np.empty((most, rules.SIZE), np.int8),
        parents=np.empty(most, np.int64),
        fans=np.empty(most, np.int64),
    )
    count = _expand(states, wrap, room)
    return Afterstates(room.states[:count], room.parents[:count], room.fans[:count])


@kernel
def _expand(states: States, wrap: bool, room: Afterstates) -> int:
    """Write the afterstates into the first rows of `room`, and return how many there are."""
    count = 0
    for parent in range(len(states)):
        for fan in range(rules.FANS):
            if rules.can_play(states[parent], fan, wrap):
                rules.copy(states[parent], room.states[count])
                rules.play(room.states[count], fan)
                room.parents[count] = parent
                room.fans[count] = fan
                count += 1
    return count
