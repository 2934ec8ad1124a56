"""The solver's depth-first search. docs/solvers.md says why each way of pruning is right.

It looks for a line of `goal` cards. If it must win, the edge budgets prune. Otherwise it keeps the longest line
so far, and prunes what cannot be longer. Either way, a node that has been searched to its end goes in the
transposition table.
"""

from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.bits import count_bits, lowest_bit
from ...core.jit import inline, kernel
from ...core.rng import below
from ...envs.solitaire.rules import RANKS, SUITS
from .layout import Workspace, of_rank

Node = Any  # a record of `Workspace.path`

# What makes a move worth trying early. These only order the search, and were tuned on deals above 2,000,000.
_SPARE_CROSSING, _CARD_OF_ITS_RANK = 2.2, 3.5
_UNCOVERS, _FULL_FAN = 0.2, 2.2
_BURIED_LIKE_UNCOVERED, _ON_TOP_LIKE_UNCOVERED, _UNCOVERS_NEIGHBOUR = 0.9, -0.9, -0.5
_NOISE = 5.5

_FIRST_RUN, _RUN_GROWTH = (
    100,
    32,
)  # a run lasts 100 nodes, and one more for every 32 tried before it
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


@kernel
def begin(work: Workspace, goal: int, must_win: bool) -> None:
    status = work.status[0]
    status.depth = status.nodes = status.next_restart = status.best = 0
    status.goal, status.must_win = goal, must_win
    work.rng_state[0] = 0


@kernel
def advance(work: Workspace, table: Array, until: int) -> bool:
    """Search on until that many nodes have been tried in all. Say whether the search is over."""
    status, path = work.status[0], work.path
    depth, nodes = status.depth, status.nodes
    must_win = status.must_win != 0
    while depth >= 0 and status.best < status.goal and nodes < until:
        if nodes >= status.next_restart:
            # An early mistake can cost millions of nodes, so start afresh now and then. The table keeps what was
            # proved, and the runs grow without bound, so one of them finishes however small the table is.
            depth, status.next_restart = 0, nodes + _FIRST_RUN + nodes // _RUN_GROWTH
            path[0].untried = (
                _last_cards(work, path[0]) if status.backwards else _moves(work, path[0], must_win)
            )
        node = path[depth]
        if not node.untried:
            table[_slot(table, node)] = _whole_key(work, node)
            depth -= 1
            continue
        nodes += 1
        node.card = _best_untried(work, node)
        node.untried ^= 1 << node.card
        child = path[depth + 1]
        _play(work, node, child)
        if depth == 0 and status.backwards:  # this card crosses no edge, but fixes the end
            child.crossed, child.cut, child.ends = 0, node.cut, 1 << child.rank
        if depth >= status.best:
            _keep_line(work, depth + 1)
        viable = (
            child.ends != 0 if must_win else depth + 1 + _within_reach(work, child) > status.best
        )
        if viable:
            child.untried = _moves(work, child, must_win)
            if child.untried and table[_slot(table, child)] != _whole_key(work, child):
                depth += 1
    status.depth, status.nodes = depth, nodes
    return depth < 0 or status.best >= status.goal


@inline
def _whole_key(work: Workspace, node: Node) -> int:
    return work.status[0].first_key + node.key + node.rank


@inline
def _slot(table: Array, node: Node) -> int:
    """A slot holds one whole key, the latest. Forgetting the one before costs time, never truth."""
    return int(np.int64(np.uint64(node.key + node.rank) * _SCATTER >> np.uint64(32))) & (
        len(table) - 1
    )


@inline
def _edge(rank: int, neighbour: int) -> int:
    return rank if (neighbour == rank + 1) | (neighbour == rank + 1 - RANKS) else neighbour


@inline
def _crossings(node: Node, edge: int) -> int:
    return node.crossed >> 4 * edge & 0b1111


@inline
def _ends_after(work: Workspace, node: Node, edge: int) -> int:
    """The ends that are still possible after crossing this edge."""
    crossings = _crossings(node, edge)
    overdrawn, used_up = work.spent[edge, crossings], work.spent[edge, crossings + 1]
    # Using up an edge of a path parts it for good, so no card may be left behind.
    stranding = used_up & node.cut if node.left & of_rank(node.rank) else 0
    return node.ends & ~overdrawn & ~stranding


@inline
def _moves(work: Workspace, node: Node, must_win: bool) -> int:
    """The cards worth trying."""
    moves = node.tops & work.neighbours[node.rank]
    if must_win:
        lower = node.rank - 1 if node.rank else RANKS - 1
        moves &= -1 if _ends_after(work, node, lower) else ~of_rank(lower)
        moves &= -1 if _ends_after(work, node, node.rank) else of_rank(lower)
    return _undominated(work, node, moves)


@inline
def _last_cards(work: Workspace, root: Node) -> int:
    """The cards on which a win could end, which open the game played backwards."""
    moves = 0
    for end in range(RANKS):
        moves |= root.tops & of_rank(end) if root.ends >> end & 1 else 0
    return _undominated(work, root, moves)


@inline
def _undominated(work: Workspace, node: Node, moves: int) -> int:
    waiting = moves
    while waiting:
        number = lowest_bit(waiting)
        waiting &= waiting - 1
        moves ^= (work.cards[number].dominators & node.tops != 0) << number
    return moves


@inline
def _play(work: Workspace, node: Node, child: Node) -> None:
    card, rank = work.cards[node.card], node.card // SUITS
    edge = _edge(node.rank, rank)
    child.rank = rank
    child.left = node.left ^ 1 << node.card
    child.tops = node.tops ^ 1 << node.card | card.uncovers
    child.key = node.key + card.weight
    child.crossed = node.crossed + (1 << 4 * edge)
    child.cut = node.cut | work.spent[edge, _crossings(child, edge)]
    child.ends = _ends_after(work, node, edge) & (
        -1 if child.left & card.finishers else ~card.finishes
    )


@inline
def _within_reach(work: Workspace, node: Node) -> int:
    """How many cards are not cut off from the hole by a rank that has run out."""
    reached, fresh = 0, node.left & work.neighbours[node.rank]
    while fresh:
        rank = lowest_bit(fresh) // SUITS
        reached |= node.left & of_rank(rank)
        fresh = (fresh | node.left & work.neighbours[rank]) & ~reached
    return count_bits(reached)


@inline
def _keep_line(work: Workspace, length: int) -> None:
    work.status[0].best = length
    for depth in range(length):
        work.line[depth] = work.cards[work.path[depth].card].fan


@inline
def _best_untried(work: Workspace, node: Node) -> int:
    waiting = node.untried
    best, best_priority = lowest_bit(waiting), -np.inf
    if waiting & (waiting - 1):
        while waiting:
            number = lowest_bit(waiting)
            waiting &= waiting - 1
            priority = _priority(work, node, number)
            if priority > best_priority:
                best, best_priority = number, priority
    return best


@inline
def _priority(work: Workspace, node: Node, number: int) -> float:
    card, rank = work.cards[number], number // SUITS
    edge = _edge(node.rank, rank)
    priority = _SPARE_CROSSING * (work.mean_budgets[edge] - _crossings(node, edge))
    priority += _CARD_OF_ITS_RANK * count_bits(node.left & of_rank(rank))
    if card.buries:
        like_uncovered = node.left & of_rank(card.pile >> 4 & 0b1111)
        priority += _UNCOVERS + _FULL_FAN * (card.buries > 1)
        priority += _BURIED_LIKE_UNCOVERED * count_bits(like_uncovered & ~node.tops)
        priority += _ON_TOP_LIKE_UNCOVERED * count_bits(like_uncovered & node.tops)
        priority += _UNCOVERS_NEIGHBOUR * (card.uncovers & work.neighbours[rank] != 0)
    return priority + _NOISE / 1024 * below(work.rng_state, 0, 1024)
