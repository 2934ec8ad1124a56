"""Gumbel AlphaZero's search, for any `Game` with nothing hidden, on many positions at once.

From Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning with Gumbel" (ICLR
2022): sequential halving at the root, deterministic selection below it, and Q-values completed
with the mixed value. It departs from the paper in three ways.

- Q-values are not min-max normalized at each node. Results already lie in [-1, 1], and stretching
  them would turn the noise among equally good moves into sharp policy targets.
- Simulations run side by side, so that one forward pass holds many leaves: one for each action
  left at the root or, with a large budget, several, which virtual visits spread apart.
- What a phase of the halving cannot share out equally goes to all the later phases, and not just
  to the last two actions.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Actions, Booleans, Floats, Integers, States
from ...core.jit import inline, kernel
from .evaluator import PolicyValueEvaluator, masked_prediction

# The paper's constants in sigma, which turns a Q-value into a logit.
_C_VISIT = 50.0
_C_SCALE = 0.1

_MOST_PASSES = 8  # forward passes in one phase of the halving
_TINY = 1e-30  # keeps a divisor above zero

_NO_PARENT = -1
_NO_CHILD = 0  # node 0 is a root, and so is nobody's child

# A node's values are for the player to move there, and its reward is for whoever moved into it.
_NODE = np.dtype(
    [
        ("parent", int),
        ("action", int),  # the move from the parent
        ("visits", int),  # its own evaluation counts as the first
        ("virtual_visits", int),  # by simulations that are not yet backed up
        ("done", int),  # 1 if the game is over
        ("reward", float),
        ("sign", float),  # -1 if the move passed the turn, and else 1
        ("value", float),  # the network's, or 0 if the game is over
        ("total", float),  # of the values of its visits
    ],
    align=True,
)


class Tree(NamedTuple):
    """The trees of a whole batch, in shared arrays. Node i is the root of game i."""

    nodes: NDArray[np.void]  # [nodes] of `_NODE`
    states: States  # [nodes, state size]
    children: Integers  # [nodes, actions]
    logits: Floats  # [nodes, actions], with -inf where illegal


class PolicyOutput(NamedTuple):
    """What a search found."""

    actions: Actions  # [games]
    policies: Floats  # [games, actions], the improved policy
    values: Floats  # [games], the Q-values of the chosen actions


class _Phase(NamedTuple):
    """One phase of sequential halving."""

    actions: int  # how many are left at each root
    visits: int  # how many simulations each of them gets


def search(
    network: PolicyValueEvaluator,
    states: States,
    simulations: int,
    considered: int,
    noise: Floats | float = 0.0,
) -> PolicyOutput:
    """Search a batch of positions.

    Args:
        network: gives the priors and the leaves' values.
        states: [games, state size], unfinished games of `network.game`.
        simulations: the most evaluations for each, besides the root's.
        considered: how many actions enter sequential halving, if there are as many simulations.
        noise: Gumbel noise [games, actions], which makes the actions a sample from the improved
            policy.

    Returns:
        Actions [games], the improved policies [games, actions], and the actions' Q-values [games].
    """
    # Evaluate the roots.
    roots = np.arange(len(states))
    tree = _new_tree(network, states, simulations)
    node_count = len(roots)

    # Sequential halving: visit the best actions equally, and keep the better half of them.
    priors = tree.logits[roots] + noise
    scores = priors
    q_logits = np.empty(priors.shape)
    most_legal = np.isfinite(priors).sum(axis=1).max()
    for phase in _halving_schedule(min(considered, most_legal), simulations):
        ranks = (-scores).argsort(axis=1).argsort(axis=1)
        remaining = (ranks < phase.actions) & np.isfinite(scores)
        for visits in _visits_by_pass(phase.visits):
            node_count = _simulate(network, tree, node_count, remaining, visits)
        _root_q_logits(tree, q_logits)
        scores = np.where(remaining, priors + q_logits, -np.inf)

    # Choose the best action that is left.
    actions = scores.argmax(axis=1)
    chosen = tree.nodes[tree.children[roots, actions]]
    values = chosen["reward"] + chosen["sign"] * chosen["total"] / chosen["visits"]

    # The improved policy is over all the legal actions, and has no noise.
    improved_logits = tree.logits[roots] + q_logits
    weights = np.exp(improved_logits - improved_logits.max(axis=1, keepdims=True))
    policies = weights / weights.sum(axis=1, keepdims=True)
    return PolicyOutput(actions=actions, policies=policies, values=values)


def _new_tree(network: PolicyValueEvaluator, states: States, simulations: int) -> Tree:
    """A tree with its roots evaluated, and room for one more node for each simulation."""
    room = len(states) * (simulations + 1)
    tree = Tree(
        nodes=np.zeros(room, _NODE),
        states=np.zeros((room, states.shape[1]), states.dtype),
        children=np.zeros((room, network.game.actions), np.int32),
        logits=np.zeros((room, network.game.actions)),
    )

    roots = np.arange(len(states))
    logits, values = masked_prediction(network, states)
    tree.states[roots] = states
    tree.logits[roots] = logits
    tree.nodes["parent"][roots] = _NO_PARENT
    tree.nodes["value"][roots] = values
    _back_up(tree, roots)
    return tree


def _halving_schedule(considered: int, simulations: int) -> list[_Phase]:
    """Share out all the simulations, equally among the phases as far as whole visits allow."""
    considered = min(considered, simulations)
    phase_count = max(math.ceil(math.log2(considered)), 1)

    phases = []
    unspent = simulations
    for phase in range(phase_count):
        actions = min(math.ceil(considered / 2**phase), unspent)
        if actions == 0:
            break
        share = unspent // (phase_count - phase)
        visits = max(share // actions, 1)
        phases.append(_Phase(actions=actions, visits=visits))
        unspent -= actions * visits

    if unspent > 0:  # an odd one, which the best action gets
        phases.append(_Phase(actions=1, visits=unspent))
    return phases


def _visits_by_pass(visits: int) -> list[int]:
    """Split an action's visits among the forward passes of a phase, as evenly as they go."""
    passes = min(visits, _MOST_PASSES)
    each, left_over = divmod(visits, passes)
    return [each + 1] * left_over + [each] * (passes - left_over)


def _simulate(
    network: PolicyValueEvaluator, tree: Tree, node_count: int, remaining: Booleans, visits: int
) -> int:
    """Visit each of the roots' `remaining` actions [games, actions], with one forward pass.

    Returns the new number of nodes.
    """
    # Select: walk down to a leaf for each visit, adding it to the tree if it is new.
    roots, actions = remaining.nonzero()
    roots = roots.repeat(visits)
    actions = actions.repeat(visits)
    leaves = np.empty(len(roots), int)
    scratch = np.empty(remaining.shape[1])
    new_node_count = _descend(tree, roots, actions, node_count, scratch, leaves)

    # Expand: make the moves into the new nodes, and evaluate them.
    _expand(network, tree, np.arange(node_count, new_node_count))

    # Back up each leaf's value to its root.
    _back_up(tree, leaves)
    return new_node_count


def _expand(network: PolicyValueEvaluator, tree: Tree, new_nodes: Integers) -> None:
    """Fill in nodes that so far have only their parents and their actions."""
    game = network.game
    nodes = tree.nodes

    before = tree.states[nodes["parent"][new_nodes]]
    after, rewards, done = game.step(before, nodes["action"][new_nodes])
    same_player = game.player(after) == game.player(before)
    tree.states[new_nodes] = after
    nodes["reward"][new_nodes] = rewards
    nodes["done"][new_nodes] = done
    nodes["sign"][new_nodes] = np.where(same_player, 1, -1)

    unfinished = new_nodes[~done]
    logits, values = masked_prediction(network, tree.states[unfinished])
    tree.logits[unfinished] = logits
    nodes["value"][unfinished] = values


@kernel
def _descend(
    tree: Tree,
    roots: Integers,
    first_actions: Actions,
    node_count: int,
    scratch: Floats,
    leaves: Integers,
) -> int:
    """From each root and first action, walk to an unevaluated node or a finished game.

    Fills in `leaves` with where each walk ended, and returns the new number of nodes.
    """
    for simulation in range(len(roots)):
        node = roots[simulation]
        action = first_actions[simulation]
        while _can_be_entered(tree, tree.children[node, action]):
            node = tree.children[node, action]
            action = _select(tree, node, scratch)
            tree.nodes[node].virtual_visits += 1

        if tree.children[node, action] == _NO_CHILD:
            tree.children[node, action] = node_count
            tree.nodes[node_count].parent = node
            tree.nodes[node_count].action = action
            node_count += 1

        leaf = tree.children[node, action]
        tree.nodes[leaf].virtual_visits += 1
        leaves[simulation] = leaf
    return node_count


@inline
def _is_evaluated(tree: Tree, child: int) -> bool:
    return child != _NO_CHILD and tree.nodes[child].visits > 0


@inline
def _can_be_entered(tree: Tree, child: int) -> bool:
    return _is_evaluated(tree, child) and tree.nodes[child].done == 0


@inline
def _all_visits(tree: Tree, node: int) -> int:
    return tree.nodes[node].visits + tree.nodes[node].virtual_visits


@inline
def _select(tree: Tree, node: int, weights: Floats) -> int:
    """The action whose share of the visits falls furthest short of the improved policy.

    `weights` [actions] is scratch space.
    """
    # The improved policy is the softmax of the logits plus the Q-values' logits.
    _completed_q_logits(tree, node, weights)
    for action in range(len(weights)):
        weights[action] += tree.logits[node, action]
    highest = max(weights)
    total_weight = 0.0
    for action in range(len(weights)):
        weights[action] = math.exp(weights[action] - highest)
        total_weight += weights[action]

    # The shortfalls sum to more than zero, so an illegal action's zero is never the greatest.
    best_action = 0
    best_shortfall = -math.inf
    for action, child in enumerate(tree.children[node]):
        visits = 0 if child == _NO_CHILD else _all_visits(tree, child)
        shortfall = weights[action] / total_weight - visits / _all_visits(tree, node)
        if shortfall > best_shortfall:
            best_action = action
            best_shortfall = shortfall
    return best_action


@inline
def _completed_q_logits(tree: Tree, node: int, q_logits: Floats) -> None:
    """Fill in `q_logits` [actions] with the paper's sigma of a node's completed Q-values."""
    # The Q-values of the visited actions, and their sum weighted by the priors.
    highest_logit = max(tree.logits[node])
    most_visits = 0
    prior_sum = _TINY
    weighted_q_sum = 0.0
    for action, child in enumerate(tree.children[node]):
        if _is_evaluated(tree, child):
            visited = tree.nodes[child]
            q_value = visited.reward + visited.sign * visited.total / visited.visits
            prior = math.exp(tree.logits[node, action] - highest_logit)
            q_logits[action] = q_value
            most_visits = max(most_visits, visited.visits)
            prior_sum += prior
            weighted_q_sum += prior * q_value

    # An unvisited action is worth the mixed value: the node's own, as one visit among the rest.
    visits = tree.nodes[node].visits
    mixed_value = (tree.nodes[node].value + (visits - 1) * weighted_q_sum / prior_sum) / visits

    # Sigma trusts the Q-values more as the visits grow.
    for action, child in enumerate(tree.children[node]):
        q_value = q_logits[action] if _is_evaluated(tree, child) else mixed_value
        q_logits[action] = q_value * (_C_VISIT + most_visits) * _C_SCALE


@kernel
def _root_q_logits(tree: Tree, q_logits: Floats) -> None:
    """Fill in `q_logits` [games, actions] for every root."""
    for root in range(len(q_logits)):
        _completed_q_logits(tree, root, q_logits[root])


@kernel
def _back_up(tree: Tree, leaves: Integers) -> None:
    """Add each leaf's value to every node from it to its root, and clear their virtual visits."""
    for leaf in leaves:
        index = leaf
        value = tree.nodes[leaf].value
        while index != _NO_PARENT:
            node = tree.nodes[index]
            node.visits += 1
            node.virtual_visits = 0
            node.total += value
            value = node.reward + node.sign * value  # as the parent's player sees it
            index = node.parent
