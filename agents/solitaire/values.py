"""One-ply lookahead: pruning moves, and valuing their afterstates."""

import numpy as np

from ...core.arrays import Array
from ...core.jit import kernel
from ...envs.solitaire import rules
from ...envs.solitaire.afterstates import Afterstates, expand
from ...envs.solitaire.budgets import possible_ends
from ...envs.solitaire.rules import CARDS, FACE_DOWN, FANS, LEFT, NO_CARD, RANKS
from ..search.evaluator import ValueEvaluator, finite


def candidates(states: Array, wrap: bool) -> Afterstates:
    """The afterstates of the legal moves of `states` [games, state size], after dominance pruning."""
    after = expand(states, wrap)
    undominated = np.empty(len(after.fans), bool)
    _find_undominated(states, after.parents, after.fans, undominated)
    return Afterstates(*(array[undominated] for array in after))


def settled_values(states: Array, wrap: bool) -> Array:
    """The values that need no network: a win, a dead end, a position outside the edge budgets. NaN for the rest."""
    values = np.empty(len(states))
    _settle(states, wrap, np.empty((RANKS, RANKS), np.int64), values)
    return values


def value_if_stuck(states: Array, wrap: bool) -> Array:
    return (states[:, LEFT] == 0).astype(float) if wrap else 1 - states[:, LEFT] / CARDS


def value_moves(network: ValueEvaluator, states: Array) -> tuple[Afterstates, Array, Array]:
    """The undominated afterstates of `states`, their values, and which of those are the network's estimates."""
    after = candidates(states, network.game.wrap)
    values = settled_values(after.states, network.game.wrap)
    estimated = np.isnan(values)
    values[estimated] = finite(network.predict(after.states[estimated]))
    return after, values, estimated & (values > 0)


def best_moves(after: Afterstates, values: Array, count: int) -> Array:
    """For each of `count` states, the index of its best afterstate, or -1 if it has none."""
    best = np.full(count, -1)
    _find_best(after.parents, values, best)
    return best


def as_seen(states: Array, hidden: bool) -> Array:
    """The states with what the player cannot see turned face down."""
    if not hidden:
        return states
    seen = states.copy()
    seen[:, FANS:CARDS] = np.where(
        states[:, FANS:CARDS] == NO_CARD, np.int8(NO_CARD), np.int8(FACE_DOWN)
    )
    return seen


@kernel
def _find_undominated(states: Array, parents: Array, fans: Array, undominated: Array) -> None:
    """A fan is dominated by a taller one that starts with all its ranks, and by an earlier one that looks the same."""
    for index, fan in enumerate(fans):
        state, undominated[index] = states[parents[index]], True
        height = rules.height(state, fan)
        for other in range(FANS):
            if other != fan and rules.card(state, other, 0) == rules.card(state, fan, 0):
                taller = rules.height(state, other) > height
                matches = taller or other < fan
                for depth in range(1, height):
                    rank = rules.card(state, fan, depth)
                    matches &= rank == rules.card(state, other, depth) and not (
                        taller and rank == FACE_DOWN
                    )
                undominated[index] &= not matches


@kernel
def _settle(states: Array, wrap: bool, budgets: Array, values: Array) -> None:
    for index in range(len(states)):
        state = states[index]
        stuck = rules.is_stuck(state, wrap)
        for fan in range(FANS):
            stuck &= rules.card(state, fan, 0) != FACE_DOWN
        if wrap:
            values[index] = (
                state[LEFT] == 0 if stuck or not possible_ends(state, wrap, budgets) else np.nan
            )
        else:
            values[index] = 1 - state[LEFT] / CARDS if stuck else np.nan


@kernel
def _find_best(parents: Array, values: Array, best: Array) -> None:
    for index, parent in enumerate(parents):
        if best[parent] < 0 or values[index] > values[best[parent]]:
            best[parent] = index
