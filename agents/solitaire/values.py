"""One-ply lookahead in the solitaire: pruning moves, and valuing their afterstates.

A value is the chance of winning. Without wrap it is the share of the deck that will be played.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Booleans, Floats, Integers, State, States
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.afterstates import Afterstates, expand
from ...envs.solitaire.budgets import possible_ends
from ...envs.solitaire.rules import CARDS, FACE_DOWN, FANS, LEFT, RANKS
from ..search.evaluator import ValueEvaluator, finite


class ValuedMoves(NamedTuple):
    """The undominated moves of a batch of states, with their values."""

    after: Afterstates
    values: Floats  # [afterstates]
    is_uncertain: Booleans  # [afterstates], where a deeper search could change the value


def value_moves(network: ValueEvaluator, states: States) -> ValuedMoves:
    """Value the moves of `states` [games, state size], asking the network only where it must."""
    after = candidates(states, network.game.wrap)
    values = settled_values(after.states, network.game.wrap)
    is_uncertain = estimate_unsettled(network, after.states, values)
    return ValuedMoves(after=after, values=values, is_uncertain=is_uncertain)


def candidates(states: States, wrap: bool) -> Afterstates:
    """The afterstates of the undominated moves of `states` [games, state size]."""
    after = expand(states, wrap)
    undominated = np.empty(len(after.fans), bool)
    _find_undominated(states, after.parents, after.fans, undominated)
    return Afterstates(
        states=after.states[undominated],
        parents=after.parents[undominated],
        fans=after.fans[undominated],
    )


def settled_values(states: States, wrap: bool) -> Floats:
    """The values that need no network: of a win, a dead end, or a breach of the edge budgets.

    Args:
        states: [games, state size].
        wrap: whether aces and kings are neighbours.

    Returns:
        [games], with NaN for the other states.
    """
    budgets = np.empty((RANKS, RANKS), np.int64)
    values = np.empty(len(states))
    _settle(states, wrap, budgets, values)
    return values


def estimate_unsettled(network: ValueEvaluator, states: States, values: Floats) -> Booleans:
    """Replace each NaN that `settled_values` gave with the network's estimate, in place.

    Args:
        network: is asked about just those states.
        states: [games, state size].
        values: [games].

    Returns:
        Which values are uncertain, [games]. An estimate of 0 is not: it marks a proven loss.
    """
    is_unsettled = np.isnan(values)
    values[is_unsettled] = finite(network.predict(states[is_unsettled]))
    return is_unsettled & (values > 0)


def value_if_stuck(states: States, wrap: bool) -> Floats:
    """What each of `states` [games, state size] is worth if no more cards are played, [games]."""
    cards_left = states[:, LEFT]
    if wrap:
        return (cards_left == 0).astype(float)
    return 1 - cards_left / CARDS


def best_moves(after: Afterstates, values: Floats, count: int) -> Integers:
    """Find each state's best afterstate. Of equals, the first is taken.

    Args:
        after: the afterstates of a batch of states.
        values: [afterstates].
        count: how many states the batch has.

    Returns:
        An index into the afterstates for each state, [count], or -1 if it has none.
    """
    best = np.full(count, -1)
    _find_best(after.parents, values, best)
    return best


@kernel
def _find_undominated(
    states: States, parents: Integers, fans: Integers, undominated: Booleans
) -> None:
    """Fill in `undominated`, for each move that is given by its state's index and its fan."""
    for move, fan in enumerate(fans):
        state = states[parents[move]]
        undominated[move] = True
        for other in range(FANS):
            if other != fan and _dominates(state, other, fan):
                undominated[move] = False


@inline
def _dominates(state: State, other: int, fan: int) -> bool:
    """Whether playing from `other` is surely as good as playing from `fan`.

    It is if `other` is taller and starts with all the fan's ranks, or if it looks the same and
    comes earlier.
    """
    if rules.card(state, other, 0) != rules.card(state, fan, 0):
        return False

    height = rules.height(state, fan)
    is_taller = rules.height(state, other) > height
    for depth in range(1, height):
        rank = rules.card(state, fan, depth)
        if rank != rules.card(state, other, depth):
            return False
        if is_taller and rank == FACE_DOWN:  # so the ranks are not known to be the same
            return False
    return is_taller or other < fan


@kernel
def _settle(states: States, wrap: bool, budgets: Integers, values: Floats) -> None:
    """Fill in `values` for `settled_values`. `budgets` is scratch space."""
    for index in range(len(states)):
        state = states[index]

        # A top card that is still face down may turn out to be playable.
        is_over = rules.is_stuck(state, wrap)
        for fan in range(FANS):
            is_over &= rules.card(state, fan, 0) != FACE_DOWN

        if is_over and wrap:
            values[index] = 1 if state[LEFT] == 0 else 0
        elif is_over:
            values[index] = 1 - state[LEFT] / CARDS
        elif wrap and not possible_ends(state, wrap, budgets):
            values[index] = 0
        else:
            values[index] = np.nan


@kernel
def _find_best(parents: Integers, values: Floats, best: Integers) -> None:
    for index, parent in enumerate(parents):
        if best[parent] < 0 or values[index] > values[best[parent]]:
            best[parent] = index
