"""The tree of UCT (Kocsis and Szepesvári, "Bandit based Monte-Carlo planning", 2006).

Each game has its own short loop over it, since rollouts are fast only when they are compiled
together with the rules. A set of moves is the bits of a number, and `moves &= moves - 1` drops the
lowest.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers, Rngs
from ...core.bits import lowest_bit
from ...core.jit import inline
from ...core.rng import below

MAX_SIMULATIONS = 1_000_000
ROOT = 0

_LONGEST_PATH = 64  # no game has so many moves
_LOTS = 1024  # how many different lots an untried move may draw


class Tree(NamedTuple):
    """A search tree, with room for the root and one new node for each simulation."""

    tried: Integers  # [nodes], the set of moves that have a child
    children: Integers  # [nodes, actions], which mean nothing for an untried move
    visits: Floats  # [nodes]
    totals: Floats  # [nodes], of the results for whoever moved into the node
    path: Integers  # [depth], the nodes of the simulation in progress, from the root


def new_tree(simulations: int, actions: int) -> Tree:
    """Room for a search. It can be used again, since each node is cleared as it is added."""
    nodes = simulations + 1
    return Tree(
        tried=np.zeros(nodes, np.int64),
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
    tree.tried[node] = 0


@inline
def select(tree: Tree, node: int, moves: int, exploration: float, rngs: Rngs) -> int:
    """An untried move at random, or if there is none, the one with the highest upper bound."""
    untried = moves & ~tree.tried[node]
    if untried:
        return _draw_lots(untried, rngs)

    best_action = -1
    best_bound = -math.inf
    log_visits = math.log(tree.visits[node] + 1)
    while moves:
        action = lowest_bit(moves)
        moves &= moves - 1
        child = tree.children[node, action]
        mean_result = tree.totals[child] / tree.visits[child]
        bound = mean_result + exploration * math.sqrt(log_visits / tree.visits[child])
        if bound > best_bound:
            best_action = action
            best_bound = bound
    return best_action


@inline
def _draw_lots(moves: int, rngs: Rngs) -> int:
    """The move that draws the highest lot.

    One draw among the moves would be simpler, but would use the RNG differently, and so change the
    seeded games behind published results.
    """
    best_action = -1
    best_lot = -1
    while moves:
        action = lowest_bit(moves)
        moves &= moves - 1
        lot = below(rngs, 0, _LOTS)
        if lot > best_lot:
            best_action = action
            best_lot = lot
    return best_action


@inline
def child_after(tree: Tree, node: int, action: int, new_node: int) -> int:
    """The node that a move leads to. If the move is untried, `new_node` is added there."""
    if not tree.tried[node] & (1 << action):
        clear(tree, new_node)
        tree.tried[node] |= 1 << action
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
    is_tried = (tree.tried[ROOT] >> np.arange(len(children))) & 1
    return np.where(is_tried, visits + tie_breaks, 0)
