"""Rules of thumb for the solitaire, as it is taught."""

import numpy as np

from ...core.arrays import Floats, Integers, State, States
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.afterstates import expand
from ...envs.solitaire.budgets import possible_ends
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import (
    ACTIONS,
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

# What each thing is worth in the position after a move. These were tuned on shuffled deals, and
# not on numbered ones.
_DEAD_END = -1000.0  # no card can be played next
_FOLLOW_UP = 0.25  # for each card that can, up to `_FOLLOW_UPS_COUNTED`
_CARD_STILL_IN_FAN = 0.5  # for each card left in the fan that was played from
_FAN_EMPTIED = -1.0  # which leaves one card fewer on top
_RANK_ON_TOP = 0.25  # for each rank that is on top of a fan, or is used up
_NEAR_RANK_ON_TOP = 0.25  # for each rank on top within `_NEAR_STEPS` of the hole's
_RANK_WITHIN_REACH = 0.5  # for each rank in the top two cards of a fan, or used up
_NO_POSSIBLE_END = -100.0  # the edge budgets show the game lost
_POSSIBLE_END = 0.5  # for each rank on which a win could still end
_SPARE_CROSSING = 8.0  # for each crossing left of the edge just used, on average over those ends

_FOLLOW_UPS_COUNTED = 2
_NEAR_STEPS = 2


class GreedyAgent(ScoringAgent[Solitaire]):
    """Takes from the tallest fan."""

    def scores(self, states: States) -> Floats:
        has_card = states[:, :CARDS] != NO_CARD
        scores = np.zeros((len(states), ACTIONS))
        scores[:, :FANS] = has_card.reshape(-1, DEPTH, FANS).sum(axis=1)
        return scores


class HeuristicAgent(ScoringAgent[Solitaire]):
    """Leaves a follow-up, keeps many ranks on top, digs into tall fans, and spares scarce edges.

    The last rule extends the taught advice, to keep aces and kings for the wrap, to every pair of
    neighbouring ranks.
    """

    def scores(self, states: States) -> Floats:
        after = expand(states, self.game.wrap)
        old_holes = states[after.parents, HOLE]
        budgets = np.empty((RANKS, RANKS), np.int64)
        values = np.empty(len(after.states))
        _value_afterstates(after.states, after.fans, old_holes, self.game.wrap, budgets, values)
        return after.by_action(values, len(states))


@kernel
def _value_afterstates(
    states: States,
    played_fans: Integers,
    old_holes: Integers,
    wrap: bool,
    budgets: Integers,
    values: Floats,
) -> None:
    """Fill in `values` [afterstates]. `budgets` is scratch space."""
    for index in range(len(states)):
        state = states[index]
        value = _value_of_move(state, played_fans[index], wrap)
        value += _value_of_ranks(state)
        value += _value_of_budgets(state, old_holes[index], wrap, budgets)
        values[index] = value


@inline
def _value_of_move(state: State, played_fan: int, wrap: bool) -> float:
    """The worth of digging into this fan, and of the cards that can follow."""
    height = rules.height(state, played_fan)
    value = _FAN_EMPTIED if height == 0 else _CARD_STILL_IN_FAN * height

    follow_ups = 0
    for fan in range(FANS):
        follow_ups += rules.can_play(state, fan, wrap)
    value += _FOLLOW_UP * min(follow_ups, _FOLLOW_UPS_COUNTED)

    may_uncover_one = rules.card(state, played_fan, 0) == FACE_DOWN
    if follow_ups == 0 and state[LEFT] > 0 and not may_uncover_one:
        value += _DEAD_END
    return value


@inline
def _value_of_ranks(state: State) -> float:
    """The worth of having many different ranks at or near the tops of the fans."""
    ranks_on_top = _ranks_at_depth(state, 0)
    ranks_within_reach = ranks_on_top | _ranks_at_depth(state, 1)

    value = 0.0
    for rank in range(RANKS):
        is_on_top = (ranks_on_top >> rank) & 1
        is_within_reach = (ranks_within_reach >> rank) & 1
        is_used_up = state[COUNTS + rank] == 0
        gap = abs(rank - state[HOLE])
        is_near = min(gap, RANKS - gap) <= _NEAR_STEPS
        # Multiplying by these flags spares branches that the processor could not predict.
        value += _NEAR_RANK_ON_TOP * (is_on_top & is_near)
        value += _RANK_ON_TOP * (is_on_top | is_used_up)
        value += _RANK_WITHIN_REACH * (is_within_reach | is_used_up)
    return value


@inline
def _ranks_at_depth(state: State, depth: int) -> int:
    """A bit for each rank that lies face up at this depth of some fan."""
    ranks = 0
    for fan in range(FANS):
        rank = rules.card(state, fan, depth)
        if rank >= 0:
            ranks |= 1 << rank
    return ranks


@inline
def _value_of_budgets(state: State, old_hole: int, wrap: bool, budgets: Integers) -> float:
    """The worth of the endings that are left, and of the crossings left on the edge just used."""
    ends = possible_ends(state, wrap, budgets)
    if not ends:
        return _NO_POSSIBLE_END

    # Edge r joins rank r to the next.
    went_up = (old_hole + 1) % RANKS == state[HOLE]
    edge = old_hole if went_up else state[HOLE]

    end_count = 0
    spare_crossings = 0
    for end in range(RANKS):
        if (ends >> end) & 1:
            end_count += 1
            spare_crossings += budgets[end, edge]
    return _POSSIBLE_END * end_count + _SPARE_CROSSING * spare_crossings / end_count
