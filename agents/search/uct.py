"""The tree of UCT (Kocsis and Szepesvári, "Bandit based Monte-Carlo planning", 2006).

Each game has its own short loop over it, since rollouts are fast only when they are compiled
together with the rules.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array, Floats, Integers, Rngs
from ...core.jit import inline
from ...core.rng import below

MAX_SIMULATIONS = 1_000_000
ROOT = 0

_UNTRIED = 0  # in place of a child; the root is nobody's child, so its number is free
_LONGEST_PATH = 64  # no game has so many moves
_UNTRIED_BOUND = 1e6  # above any real bound, so that every move is tried once before any twice
_TIE_BREAKS = 1024  # how many different bounds an untried move may draw


class Tree(NamedTuple):
    """A search tree, with room for the root and one new node for each simulation."""

    children: Integers  # [nodes, actions]
    visits: Floats  # [nodes]
    totals: Floats  # [nodes], of the results for whoever moved into the node
    path: Integers  # [depth], the nodes of the simulation in progress, from the root


def new_tree(simulations: int, actions: int) -> Tree:
    """Room for a search. It can be used again, since each node is cleared as it is added."""
    nodes = simulations + 1
    return Tree(
        children=np.zeros((nodes, actions), np.int32),
        visits=np.zeros(nodes),
        totals=np.zeros(nodes),
        path=np.full(_LONGEST_PATH, ROOT, np.int64),
    )


@inline
def clear(tree: Tree, node: int) -> None:
    """Make a node unvisited and childless."""
    tree.visits[node] = 0
    tree.totals[node] = 0
    for action in range(tree.children.shape[1]):
        tree.children[node, action] = _UNTRIED


@inline
def select(tree: Tree, node: int, mask: Array, exploration: float, rngs: Rngs) -> int:
    """An untried move at random, or if there is none, the one with the highest upper bound."""
    best_action = -1
    best_bound = -math.inf
    log_visits = math.log(tree.visits[node] + 1)
    for action in range(len(mask)):
        if not mask[action]:
            continue
        child = tree.children[node, action]
        if child == _UNTRIED:
            bound = _UNTRIED_BOUND + below(rngs, 0, _TIE_BREAKS)
        else:
            mean_result = tree.totals[child] / tree.visits[child]
            bound = mean_result + exploration * math.sqrt(log_visits / tree.visits[child])
        if bound > best_bound:
            best_action = action
            best_bound = bound
    return best_action


@inline
def child_after(tree: Tree, node: int, action: int, new_node: int) -> int:
    """The node that a move leads to. If the move is untried, `new_node` is added there."""
    if tree.children[node, action] == _UNTRIED:
        clear(tree, new_node)
        tree.children[node, action] = new_node
    return tree.children[node, action]


@inline
def back_up(tree: Tree, depth: int, result: float, players_alternate: bool) -> None:
    """Credit the path, down to `depth`, with a result for whoever made its last move."""
    for level in range(depth, -1, -1):
        node = tree.path[level]
        tree.visits[node] += 1
        tree.totals[node] += result
        if players_alternate:
            result = -result


def root_scores(tree: Tree) -> Floats:
    """Each move's visits, with its mean result to break ties, as [actions]."""
    children = tree.children[ROOT]
    visits = tree.visits[children]
    mean_results = tree.totals[children] / visits
    tie_breaks = mean_results / 4  # too small to outweigh one visit
    return np.where(children != _UNTRIED, visits + tie_breaks, 0)
