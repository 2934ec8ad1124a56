"""Gumbel AlphaZero's search, for any `Game` with nothing hidden, on many positions at once.

From Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel" (ICLR 2022): sequential
halving at the root, deterministic selection below it, and Q-values completed with the mixed value. It departs from
the paper in two ways. Q-values are not min-max normalized at each node: results already lie in [-1, 1], and stretching
them would turn the noise among equally good moves into sharp policy targets. And simulations run side by side, so
that one forward pass holds many leaves: one for each action left at the root or, with a large budget, several, which
virtual visits spread apart.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.jit import inline, kernel
from .evaluator import PolicyValueEvaluator, masked_prediction

_C_VISIT, _C_SCALE = 50.0, 0.1
_MOST_PASSES = 8  # forward passes in a phase of the halving
_NODE = np.dtype(
    [(name, int) for name in ("parent", "action", "visits", "virtual_visits", "done")]
    + [(name, float) for name in ("reward", "sign", "value", "total")],
    align=True,
)


class Tree(NamedTuple):
    """By node, with the roots first. A node's `sign` is -1 if the move into it passed the turn."""

    nodes: Array
    states: Array
    children: Array  # by action; 0 where unvisited
    logits: Array  # -inf where illegal


class PolicyOutput(NamedTuple):
    actions: Array  # [games]
    policies: Array  # the improved policy, [games, actions]
    values: Array  # the chosen actions' Q-values, [games]


def search(
    network: PolicyValueEvaluator,
    states: Array,
    simulations: int,
    considered: int,
    noise: Array | float = 0.0,
) -> PolicyOutput:
    """Search each of `states`, which are unfinished games of `network.game`.

    Args:
        network: gives the priors and the leaves' values.
        states: [games, state size].
        simulations: the most evaluations for each, besides the root's.
        considered: how many actions enter sequential halving.
        noise: Gumbel noise [games, actions], which makes the actions a sample from the improved policy.
    """
    roots, size = np.arange(len(states)), len(states)
    room = size * (simulations + 1), network.game.actions
    tree = Tree(
        np.zeros(room[0], _NODE),
        states.repeat(simulations + 1, 0),
        np.zeros(room, np.int32),
        np.zeros(room),
    )
    tree.states[roots], tree.nodes["parent"][roots] = states, -1
    tree.logits[roots], tree.nodes["value"][roots] = masked_prediction(network, states)
    _back_up(tree, roots)
    priors, q_logits = tree.logits[roots] + noise, np.empty((len(states), room[1]))
    scores = priors
    for kept, visits in _halving_schedule(
        min(considered, np.isfinite(priors).sum(axis=1).max()), simulations
    ):
        remaining = ((-scores).argsort(axis=1).argsort(axis=1) < kept) & np.isfinite(scores)
        for together in np.array_split(range(visits), min(visits, _MOST_PASSES)):
            starts = np.argwhere(remaining).repeat(len(together), axis=0)
            leaves = np.empty(len(starts), int)
            new = np.arange(size, size := _descend(tree, starts, size, np.empty(room[1]), leaves))
            _expand(network, tree, new)
            _back_up(tree, leaves)
        _root_q_logits(tree, q_logits)
        scores = np.where(remaining, priors + q_logits, -np.inf)
    actions, improved = scores.argmax(axis=1), tree.logits[roots] + q_logits
    policies = np.exp(improved - improved.max(axis=1, keepdims=True))
    chosen = tree.nodes[tree.children[roots, actions]]
    values = chosen["reward"] + chosen["sign"] * chosen["total"] / chosen["visits"]
    return PolicyOutput(actions, policies / policies.sum(axis=1, keepdims=True), values)


def _halving_schedule(considered: int, simulations: int) -> list[tuple[int, int]]:
    """How many actions are left in each phase, and the simulations that each gets."""
    considered = max(
        min(considered, simulations // 3), 1
    )  # leaves enough for one visit each in every phase
    sizes = [
        math.ceil(considered / 2**phase)
        for phase in range(max(math.ceil(math.log2(considered)), 1))
    ]
    share = (simulations - sum(sizes)) // len(sizes)
    return [(size, 1 + share // size) for size in sizes]


def _expand(network: PolicyValueEvaluator, tree: Tree, new: Array) -> None:
    game, nodes, before = network.game, tree.nodes, tree.states[tree.nodes["parent"][new]]
    tree.states[new], nodes["reward"][new], nodes["done"][new] = game.step(
        before, nodes["action"][new]
    )
    nodes["sign"][new] = np.where(game.player(tree.states[new]) == game.player(before), 1, -1)
    leaves = new[nodes["done"][new] == 0]
    tree.logits[leaves], nodes["value"][leaves] = masked_prediction(network, tree.states[leaves])


@kernel
def _root_q_logits(tree: Tree, q_logits: Array) -> None:
    for root in range(len(q_logits)):
        _completed_q_logits(tree, root, q_logits[root])


@inline
def _completed_q_logits(tree: Tree, node: int, q_logits: Array) -> None:
    """The paper's sigma of the completed Q-values, in which an unvisited action is worth the mixed value."""
    most_visits, prior_mass, weighted_q, highest = 0, 1e-30, 0.0, max(tree.logits[node])
    for action, index in enumerate(tree.children[node]):
        if index and tree.nodes[index].visits:
            child, prior = tree.nodes[index], math.exp(tree.logits[node, action] - highest)
            q_logits[action] = child.reward + child.sign * child.total / child.visits
            most_visits = max(most_visits, child.visits)
            prior_mass, weighted_q = prior_mass + prior, weighted_q + prior * q_logits[action]
    visits = tree.nodes[node].visits
    mixed_value = (tree.nodes[node].value + (visits - 1) * weighted_q / prior_mass) / visits
    for action, index in enumerate(tree.children[node]):
        q_value = q_logits[action] if index and tree.nodes[index].visits else mixed_value
        q_logits[action] = q_value * (_C_VISIT + most_visits) * _C_SCALE


@inline
def _select(tree: Tree, node: int, weights: Array) -> int:
    """The action whose share of the visits falls furthest short of the improved policy."""
    _completed_q_logits(tree, node, weights)
    for action in range(len(weights)):
        weights[action] += tree.logits[node, action]
    highest, total = max(weights), 0.0
    for action in range(len(weights)):
        weights[action] = math.exp(weights[action] - highest)
        total += weights[action]
    best = (
        0  # the shortfalls sum to more than zero, so an illegal action's zero is never the greatest
    )
    for action, index in enumerate(tree.children[node]):
        visits = tree.nodes[index].visits + tree.nodes[index].virtual_visits if index else 0
        weights[action] = weights[action] / total - visits / (
            tree.nodes[node].visits + tree.nodes[node].virtual_visits
        )
        best = action if weights[action] > weights[best] else best
    return best


@inline
def _is_inner(tree: Tree, child: int) -> bool:
    return child > 0 and tree.nodes[child].visits > 0 and tree.nodes[child].done == 0


@kernel
def _descend(tree: Tree, starts: Array, size: int, scratch: Array, leaves: Array) -> int:
    """From each root and first action, walk to an unevaluated node or a finished game. Returns the tree's new size."""
    for index in range(len(starts)):
        node, action = starts[index, 0], starts[index, 1]
        while _is_inner(tree, tree.children[node, action]):
            node = tree.children[node, action]
            action = _select(tree, node, scratch)
            tree.nodes[node].virtual_visits += 1
        if not tree.children[node, action]:
            tree.children[node, action], tree.nodes[size].parent, tree.nodes[size].action = (
                size,
                node,
                action,
            )
            size += 1
        leaves[index] = tree.children[node, action]
        tree.nodes[leaves[index]].virtual_visits += 1
    return size


@kernel
def _back_up(tree: Tree, leaves: Array) -> None:
    for index in leaves:
        value = tree.nodes[index].value
        while index >= 0:
            node = tree.nodes[index]
            node.visits, node.virtual_visits, node.total = node.visits + 1, 0, node.total + value
            index, value = node.parent, node.reward + node.sign * value
