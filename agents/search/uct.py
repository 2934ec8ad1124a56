"""The tree of UCT (Kocsis and Szepesvári, "Bandit based Monte-Carlo planning", 2006). Node 0 is the root.

Each game has its own short loop over it, since rollouts are fast only when compiled together with the rules.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.jit import inline
from ...core.rng import below

MAX_SIMULATIONS = 1_000_000


class Tree(NamedTuple):
    children: Array  # by node and action; 0 where that move has not been tried
    visits: Array
    totals: Array  # of results, for whoever moved into the node
    path: Array  # the nodes of the simulation in progress


def new_tree(simulations: int, actions: int) -> Tree:
    nodes = simulations + 1
    return Tree(
        np.zeros((nodes, actions), np.int32),
        np.zeros(nodes),
        np.zeros(nodes),
        np.zeros(64, np.int64),
    )


@inline
def clear(tree: Tree, node: int) -> None:
    tree.visits[node] = tree.totals[node] = 0
    for action in range(tree.children.shape[1]):
        tree.children[node, action] = 0


@inline
def select(tree: Tree, node: int, mask: Array, exploration: float, rng_state: Array) -> int:
    """An untried move if there is one, and otherwise the one with the highest upper confidence bound."""
    best, best_bound = -1, -math.inf
    spread = math.log(tree.visits[node] + 1)
    for action in range(len(mask)):
        if mask[action]:
            child = tree.children[node, action]
            if child == 0:
                bound = 1e6 + below(rng_state, 0, 1024)
            else:
                bound = tree.totals[child] / tree.visits[child] + exploration * math.sqrt(
                    spread / tree.visits[child]
                )
            if bound > best_bound:
                best, best_bound = action, bound
    return best


@inline
def back_up(tree: Tree, depth: int, result: float, turn_sign: float) -> None:
    """Credit the path with a result for whoever made its last move. `turn_sign` is -1 when players alternate."""
    for level in range(depth, -1, -1):
        tree.visits[tree.path[level]] += 1
        tree.totals[tree.path[level]] += result
        result *= turn_sign


def root_scores(tree: Tree) -> Array:
    """Each move's visits, with its mean result to break ties."""
    children = tree.children[0]
    visits = tree.visits[children]
    return np.where(children > 0, visits + tree.totals[children] / visits / 4, 0)
