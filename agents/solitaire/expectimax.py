"""Best-first expectimax for the hidden solitaire, on many positions at once, under a budget of network evaluations.

Chance nodes are afterstates. Expanding one adds a decision node for each rank that the uncovered card could have, and
evaluates every move from those. Exact probabilities leave none of the noise of sampling, which would drown the small
differences between moves. The budget goes where the choice is close and the line likely.
"""

import math

import numpy as np

from ...core.arrays import Array
from ...core.jit import kernel
from ...envs.solitaire.rules import CARDS, COUNTS, FACE_DOWN, FANS, RANKS
from ..search.evaluator import ValueEvaluator, finite
from .values import candidates, settled_values, value_if_stuck, value_moves

# Tuned on shuffled deals, not on numbered ones
_VALUE_ERROR = 0.08  # how far off a value may be, in standard deviations of the game's result
_MIN_PRIORITY = 4.0  # a node's priority, times the budget

_CHANCE_NODE = np.dtype(
    [
        ("decision", int),
        ("root", int),
        ("value", float),
        ("expandable", bool),
        ("reach", float),
        ("priority", float),
    ],
    align=True,
)
_DECISION = np.dtype(
    [("node", int), ("chance", float), ("best", float), ("second", float), ("floor", float)],
    align=True,
)


def search(network: ValueEvaluator, states: Array, evaluations: int) -> Array:
    """Q-values [games, actions] of `states`, from at most `evaluations` each; -inf for illegal and dominated moves."""
    wrap = network.game.wrap
    first, values, estimated = value_moves(network, states)
    budgets = evaluations - np.bincount(first.parents, minlength=len(states))
    decisions = _records(_DECISION, node=np.full(len(states), -1), chance=1)
    nodes = _records(
        _CHANCE_NODE, decision=first.parents, root=first.parents, value=values, expandable=estimated
    )
    positions = first.states
    while True:
        _back_up(nodes, decisions)
        _prioritise(nodes, decisions)
        chosen = np.flatnonzero(
            nodes["expandable"] & (nodes["priority"] * evaluations > _MIN_PRIORITY)
        )
        if not len(chosen):
            return first.by_action(nodes["value"][: len(values)], len(states))
        chosen = chosen[np.lexsort((-nodes["priority"][chosen], nodes["root"][chosen]))]
        nodes["expandable"][chosen] = False

        shown, sources, chances = chance_outcomes(positions[chosen])
        after = candidates(shown, wrap)
        replies = settled_values(after.states, wrap)
        roots = nodes["root"][chosen]
        costs = np.bincount(sources[after.parents[np.isnan(replies)]], minlength=len(chosen))
        spent = np.cumsum(costs)
        affordable = spent - (spent - costs)[np.searchsorted(roots, roots)] <= budgets[roots]
        np.subtract.at(budgets, roots[affordable], costs[affordable])

        kept = affordable[sources[after.parents]]
        replies, parents, reached = replies[kept], after.parents[kept], after.states[kept]
        asked = np.isnan(replies)
        replies[asked] = finite(network.predict(reached[asked]))
        new_decisions = _records(
            _DECISION, node=chosen[sources], chance=chances, floor=value_if_stuck(shown, wrap)
        )
        new_decisions["node"][
            ~affordable[sources]
        ] = -1  # these get no replies, and count for nothing
        new_nodes = _records(
            _CHANCE_NODE,
            decision=len(decisions) + parents,
            root=roots[sources[parents]],
            value=replies,
            expandable=asked & (replies > 0),
        )
        decisions, nodes = (
            np.concatenate([decisions, new_decisions]),
            np.concatenate([nodes, new_nodes]),
        )
        positions = np.concatenate([positions, reached])


def chance_outcomes(states: Array) -> tuple[Array, Array, Array]:
    """Each way that a face-down top card could turn out: the state, the index of its source, and its chance."""
    unseen = states[:, COUNTS : COUNTS + RANKS] - (
        states[:, :CARDS, None] == np.arange(RANKS, dtype=np.int8)
    ).sum(1)
    face_down = states[:, :FANS] == FACE_DOWN
    unseen[~face_down.any(axis=1)] = np.arange(RANKS) == 0  # one way, in which nothing changes
    sources, ranks = np.nonzero(unseen)
    shown = states[sources]
    shown[:, :FANS] = np.where(face_down[sources], ranks[:, None], shown[:, :FANS])
    return shown, sources, unseen[sources, ranks] / unseen.sum(axis=1)[sources]


def _records(kind: np.dtype[np.void], **columns: Array | float) -> Array:
    records = np.zeros(np.broadcast(*columns.values()).size, kind)
    for name, column in columns.items():
        records[name] = column
    return records


@kernel
def _back_up(nodes: Array, decisions: Array) -> None:
    """Both are in the order in which they were made, so one pass from the end meets children before parents."""
    index, below = len(nodes) - 1, -1
    for number in range(len(decisions) - 1, -1, -1):
        decision = decisions[number]
        decision.best = decision.second = decision.floor
        while index >= 0 and nodes[index].decision == number:
            value = nodes[index].value
            decision.best, decision.second = (
                max(decision.best, value),
                max(decision.second, min(decision.best, value)),
            )
            index -= 1
        if decision.node >= 0:
            so_far = nodes[decision.node].value if decision.node == below else 0
            nodes[decision.node].value = so_far + decision.chance * decision.best
            below = decision.node


@kernel
def _prioritise(nodes: Array, decisions: Array) -> None:
    """A node matters as far as play is likely to reach it, and its first move to change places with the best."""
    for node in nodes:
        decision = decisions[node.decision]
        spread = math.sqrt(max(decision.best * (1 - decision.best), 1e-12))
        if decision.node < 0:
            gap = decision.best - min(node.value, decision.second)
            node.reach = math.exp(-gap / (_VALUE_ERROR * spread)) if decision.second > 0 else 0
        else:
            gap = decision.best - node.value
            node.reach = (
                nodes[decision.node].reach
                * decision.chance
                * math.exp(-gap / (_VALUE_ERROR * spread))
            )
        node.priority = node.reach * math.sqrt(max(node.value * (1 - node.value), 0))
