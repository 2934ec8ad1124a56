"""Best-first expectimax for the hidden solitaire, on many positions at once, under a budget.

The tree has two kinds of node. At a decision the player chooses a move. The move leads to a chance
node, which is its afterstate, with the uncovered card still face down. Expanding a chance node adds
a decision for each rank that this card could have, and evaluates every move from those.

Exact probabilities leave none of the noise of sampling, which would drown the small differences
between moves. The budget goes where the choice is close and the line likely.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Booleans, Floats, Integers, States
from ...core.jit import kernel
from ...envs.solitaire.rules import CARDS, COUNTS, FACE_DOWN, FANS, RANKS
from ..search.evaluator import ValueEvaluator
from .values import candidates, estimate_unsettled, settled_values, value_if_stuck, value_moves

# These two were tuned on shuffled deals, and not on numbered ones.
_VALUE_ERROR = 0.08  # how far off a value may be, in standard deviations of the game's result
_MIN_PRIORITY = 4.0  # a node is expanded if its priority, times the budget, is above this

_MIN_VARIANCE = 1e-12  # keeps a divisor above zero
_NO_PARENT = -1

_CHANCE_NODE = np.dtype(
    [
        ("parent", int),  # the decision at which its move is made
        ("game", int),
        ("value", float),  # the network's, until it is expanded
        ("expandable", bool),
        ("reach", float),  # how likely play is to come here, if the values are a little off
        ("priority", float),
    ],
    align=True,
)
_DECISION = np.dtype(
    [
        ("parent", int),  # the chance node that it is an outcome of
        ("chance", float),  # of that outcome
        ("value_if_stuck", float),
        ("best", float),  # the value of its best move
        ("second", float),  # and of its second best
    ],
    align=True,
)
_Records = NDArray[np.void]


@dataclass
class _Tree:
    """The trees of a whole batch, in shared arrays. Decision i is the root of game i.

    Both kinds of node are in the order in which they were made, so parents come before children,
    and siblings are together.
    """

    decisions: _Records  # [decisions] of `_DECISION`
    chance_nodes: _Records  # [chance nodes] of `_CHANCE_NODE`
    afterstates: States  # [chance nodes, state size]
    budgets: Integers  # [games], the evaluations that are left


class Outcomes(NamedTuple):
    """The ways in which a batch of afterstates could turn out."""

    states: States  # [outcomes, state size], with the uncovered card face up
    sources: Integers  # [outcomes], the index of the afterstate, in rising order
    chances: Floats  # [outcomes]


def search(network: ValueEvaluator, states: States, evaluations: int) -> Floats:
    """Search a batch of positions.

    Args:
        network: values the afterstates at the leaves.
        states: [games, state size], showing only what the player sees.
        evaluations: the budget of each game.

    Returns:
        Q-values [games, actions], with -inf for illegal and dominated moves.
    """
    # Evaluate the first moves.
    game_count = len(states)
    first = value_moves(network, states)
    games = first.after.parents
    tree = _Tree(
        decisions=_new_decisions(np.full(game_count, _NO_PARENT), chances=1, values_if_stuck=0),
        chance_nodes=_new_chance_nodes(games, games, first.values, first.is_uncertain),
        afterstates=first.after.states,
        budgets=evaluations - np.bincount(games, minlength=game_count),
    )

    while True:
        # Back up the leaves' values, and work out from them how much each leaf matters.
        _back_up(tree.chance_nodes, tree.decisions)
        _prioritise(tree.chance_nodes, tree.decisions)

        # Select the leaves that matter enough for a budget of this size.
        leaves = _select(tree.chance_nodes, evaluations)
        if len(leaves) == 0:
            break

        # Expand those that the budget can pay for.
        _expand(network, tree, leaves)

    q_values = tree.chance_nodes["value"][: len(first.values)]
    return first.after.by_action(q_values, game_count)


def _select(chance_nodes: _Records, evaluations: int) -> Integers:
    """The chance nodes to expand next, sorted by game and then by falling priority."""
    matters = chance_nodes["priority"] * evaluations > _MIN_PRIORITY
    leaves = np.flatnonzero(chance_nodes["expandable"] & matters)
    order = np.lexsort((-chance_nodes["priority"][leaves], chance_nodes["game"][leaves]))
    return leaves[order]


def _expand(network: ValueEvaluator, tree: _Tree, leaves: Integers) -> None:
    """Add the outcomes of these chance nodes to the tree, and the moves from those."""
    wrap = network.game.wrap
    games = tree.chance_nodes["game"][leaves]
    tree.chance_nodes["expandable"][leaves] = False  # even one that proves too costly

    # List each leaf's outcomes, and each outcome's moves.
    outcomes = chance_outcomes(tree.afterstates[leaves])
    moves = candidates(outcomes.states, wrap)
    leaf_of_move = outcomes.sources[moves.parents]
    values = settled_values(moves.states, wrap)

    # Pay for as many leaves as each game can. A leaf costs one for each move that is not settled.
    costs = np.bincount(leaf_of_move[np.isnan(values)], minlength=len(leaves))
    is_affordable = _running_costs(costs, games) <= tree.budgets[games]
    np.subtract.at(tree.budgets, games[is_affordable], costs[is_affordable])

    # Evaluate the moves of those leaves.
    is_kept = is_affordable[leaf_of_move]
    afterstates = moves.states[is_kept]
    values = values[is_kept]
    is_uncertain = estimate_unsettled(network, afterstates, values)

    # Add the new nodes. The outcomes of a leaf that was too costly get no parent and no moves, so
    # they count for nothing.
    parents = np.where(is_affordable, leaves, _NO_PARENT)
    decisions = _new_decisions(
        parents=parents[outcomes.sources],
        chances=outcomes.chances,
        values_if_stuck=value_if_stuck(outcomes.states, wrap),
    )
    chance_nodes = _new_chance_nodes(
        parents=len(tree.decisions) + moves.parents[is_kept],
        games=games[leaf_of_move[is_kept]],
        values=values,
        expandable=is_uncertain,
    )
    tree.decisions = np.concatenate([tree.decisions, decisions])
    tree.chance_nodes = np.concatenate([tree.chance_nodes, chance_nodes])
    tree.afterstates = np.concatenate([tree.afterstates, afterstates])


def chance_outcomes(afterstates: States) -> Outcomes:
    """Each way that the face-down top card of `afterstates` [games, state size] could turn out."""
    # The unseen cards of each rank, [games, ranks].
    is_of_rank = afterstates[:, :CARDS, None] == np.arange(RANKS, dtype=np.int8)
    unseen = afterstates[:, COUNTS : COUNTS + RANKS] - is_of_rank.sum(axis=1)

    # A move that emptied its fan uncovers nothing. It gets one outcome, in which nothing changes.
    is_face_down = afterstates[:, :FANS] == FACE_DOWN
    uncovers_nothing = ~is_face_down.any(axis=1)
    unseen[uncovers_nothing] = 0
    unseen[uncovers_nothing, 0] = 1

    sources, ranks = np.nonzero(unseen)
    states = afterstates[sources]
    states[:, :FANS] = np.where(is_face_down[sources], ranks[:, None], states[:, :FANS])
    chances = unseen[sources, ranks] / unseen.sum(axis=1)[sources]
    return Outcomes(states=states, sources=sources, chances=chances)


def _running_costs(costs: Integers, games: Integers) -> Integers:
    """The cumulative sum of `costs`, begun again for each game. `games` must be in rising order."""
    through_each = np.cumsum(costs)
    before_each = through_each - costs
    first_of_game = np.searchsorted(games, games)
    return through_each - before_each[first_of_game]


def _new_decisions(
    parents: Integers, chances: Floats | float, values_if_stuck: Floats | float
) -> _Records:
    decisions = np.zeros(len(parents), _DECISION)
    decisions["parent"] = parents
    decisions["chance"] = chances
    decisions["value_if_stuck"] = values_if_stuck
    return decisions


def _new_chance_nodes(
    parents: Integers, games: Integers, values: Floats, expandable: Booleans
) -> _Records:
    chance_nodes = np.zeros(len(parents), _CHANCE_NODE)
    chance_nodes["parent"] = parents
    chance_nodes["game"] = games
    chance_nodes["value"] = values
    chance_nodes["expandable"] = expandable
    return chance_nodes


@kernel
def _back_up(chance_nodes: _Records, decisions: _Records) -> None:
    """Value each decision by its best move, and each expanded chance node by its outcomes.

    One pass from the end of both arrays meets all children before their parents.
    """
    move = len(chance_nodes) - 1
    being_summed = _NO_PARENT  # the chance node whose outcomes the pass is among
    for index in range(len(decisions) - 1, -1, -1):
        decision = decisions[index]

        decision.best = decision.value_if_stuck
        decision.second = decision.value_if_stuck
        while move >= 0 and chance_nodes[move].parent == index:
            value = chance_nodes[move].value
            decision.second = max(decision.second, min(decision.best, value))
            decision.best = max(decision.best, value)
            move -= 1

        if decision.parent != _NO_PARENT:
            parent = chance_nodes[decision.parent]
            if decision.parent != being_summed:
                being_summed = decision.parent
                parent.value = 0
            parent.value += decision.chance * decision.best


@kernel
def _prioritise(chance_nodes: _Records, decisions: _Records) -> None:
    """Give each chance node a priority: its reach, times the standard deviation of its result."""
    for node in chance_nodes:
        decision = decisions[node.parent]
        variance = max(decision.best * (1 - decision.best), _MIN_VARIANCE)
        likely_error = _VALUE_ERROR * math.sqrt(variance)

        if decision.parent != _NO_PARENT:
            # A later move matters as far as play may reach its decision, and it may be best there.
            decision_reach = chance_nodes[decision.parent].reach * decision.chance
            gap = decision.best - node.value
            node.reach = decision_reach * math.exp(-gap / likely_error)
        elif decision.second > 0:
            # A first move matters as far as it may change places with the best. The best matters
            # as much as the second.
            gap = decision.best - min(node.value, decision.second)
            node.reach = math.exp(-gap / likely_error)
        else:
            # At most one first move has any hope, so there is nothing to decide.
            node.reach = 0

        node.priority = node.reach * math.sqrt(max(node.value * (1 - node.value), 0))
