"""Rules of thumb, as the game is taught."""

import numpy as np

from ...core.arrays import Array
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.afterstates import expand
from ...envs.solitaire.budgets import possible_ends
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import (
    CARDS,
    COUNTS,
    DEPTH,
    FACE_DOWN,
    FANS,
    HOLE,
    LEFT,
    NO_CARD,
    RANKS,
)
from ..base import ScoringAgent

# What each thing is worth in the position after a move. Tuned on shuffled deals, not on numbered ones.
_DEAD_END, _NO_POSSIBLE_END, _POSSIBLE_END = -1000.0, -100.0, 0.5
_SPARE_CROSSING = 8.0  # of the edge just used
_CARD_STILL_IN_FAN, _FAN_EMPTIED = 0.5, -1.0
_FOLLOW_UP, _RANK_ON_TOP, _NEAR_RANK_ON_TOP, _RANK_WITHIN_REACH = 0.25, 0.25, 0.25, 0.5


class GreedyAgent(ScoringAgent[Solitaire]):
    """Takes from the tallest fan."""

    def scores(self, states: Array) -> Array:
        heights = (states[:, :CARDS] != NO_CARD).reshape(-1, DEPTH, FANS).sum(axis=1)
        return np.pad(heights, ((0, 0), (0, 1)))


class HeuristicAgent(ScoringAgent[Solitaire]):
    """Leaves a follow-up, keeps many ranks on top, digs into tall fans, and spares the edges that are running out.

    The last rule covers the taught advice to keep aces and kings for the wrap, for every pair of ranks.
    """

    def scores(self, states: Array) -> Array:
        after = expand(states, self.game.wrap)
        values, budgets = np.empty(len(after.states)), np.empty((RANKS, RANKS), np.int64)
        _score(
            after.states, after.fans, states[after.parents, HOLE], self.game.wrap, budgets, values
        )
        return after.by_action(values, len(states))


@inline
def _taught_value(state: Array, played: int, wrap: bool) -> float:
    on_top = within_reach = follow_ups = 0
    for fan in range(FANS):
        top, second = rules.card(state, fan, 0), rules.card(state, fan, 1)
        on_top |= 1 << top if top >= 0 else 0
        within_reach |= on_top | (1 << second if second >= 0 else 0)
        follow_ups += rules.can_play(state, fan, wrap)
    height = rules.height(state, played)
    value = (
        _CARD_STILL_IN_FAN * height + _FAN_EMPTIED * (height == 0) + _FOLLOW_UP * min(follow_ups, 2)
    )
    for rank in range(RANKS):
        gap, used_up = abs(rank - state[HOLE]), state[COUNTS + rank] == 0
        value += _NEAR_RANK_ON_TOP * (on_top >> rank & 1 and min(gap, RANKS - gap) <= 2)
        value += _RANK_ON_TOP * (on_top >> rank & 1 or used_up)
        value += _RANK_WITHIN_REACH * (within_reach >> rank & 1 or used_up)
    return value + _DEAD_END * (
        follow_ups == 0 and state[LEFT] > 0 and rules.card(state, played, 0) != FACE_DOWN
    )


@kernel
def _score(
    states: Array, fans: Array, old_holes: Array, wrap: bool, budgets: Array, values: Array
) -> None:
    for index in range(len(states)):
        state = states[index]
        edge = old_holes[index] if (old_holes[index] + 1) % RANKS == state[HOLE] else state[HOLE]
        ends = possible_ends(state, wrap, budgets)
        end_count = spare = 0
        for end in range(RANKS):
            if ends >> end & 1:
                end_count += 1
                spare += budgets[end, edge]
        budget_value = (
            _POSSIBLE_END * end_count + _SPARE_CROSSING * spare / end_count
            if ends
            else _NO_POSSIBLE_END
        )
        values[index] = _taught_value(state, fans[index], wrap) + budget_value
