"""The solver's depth-first search for a line of so many cards. layout.py defines its terms.

Each rule that prunes says why it is sound, here or in layout.py:

    always              dominance, in `_undominated`; the transposition table, in `_slot`
    if it must win      edge budgets and no stranding, in `_ends_after`; the last card, in `_play`
    if it need not      reach, in `_within_reach`

Priorities and restarts change only the order of the search.

Its stack is an array, so that it can pause after any node. In a loop over a set of cards,
`waiting &= waiting - 1` drops the lowest.
"""

from typing import Any

import numpy as np

from ...core.arrays import Integers
from ...core.bits import count_bits, lowest_bit
from ...core.jit import inline, kernel
from ...core.rng import below
from ...envs.solitaire.rules import RANKS, SUITS
from .layout import NIBBLE, Workspace, nibble, of_rank

Node = Any  # a record of `Workspace.path`, whose fields layout.py lists

# What makes a move worth trying early. These were tuned on deals above 2,000,000.
_PER_SPARE_CROSSING = 2.2  # that its edge has left
_PER_CARD_OF_ITS_RANK = 3.5
_FOR_UNCOVERING = 0.2
_FOR_A_FULL_FAN = 2.2
_PER_BURIED_CARD_LIKE_UNCOVERED = 0.9  # of the same rank as the card that it uncovers
_PER_TOP_CARD_LIKE_UNCOVERED = -0.9
_FOR_UNCOVERING_A_NEIGHBOUR = -0.5
_MOST_NOISE = 5.5
_NOISE_STEPS = 1024

# A run between restarts lasts 100 nodes, and one more for every 32 searched before it.
_FIRST_RUN = 100
_RUN_GROWTH = 32

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@kernel
def begin(work: Workspace, goal: int, must_win: bool) -> None:
    """Start a search of the position that has been laid out.

    Args:
        work: as `lay_out` left it.
        goal: how long a line ends the search.
        must_win: whether to look only for a win. If not, it keeps the longest line so far.
    """
    status = work.status[0]
    status.goal = goal
    status.must_win = must_win
    status.depth = 0
    status.nodes = 0
    status.next_restart = 0
    status.longest = 0
    work.rng_state[0] = 0  # so that the same position always gives the same line


@kernel
def advance(work: Workspace, table: Integers, until: int) -> bool:
    """Search on from where the last call paused.

    Args:
        work: as `begin` or the last call left it.
        table: the transposition table, whose length is a power of two.
        until: pause when this many nodes have been searched in all.

    Returns:
        Whether the search is over, having reached its goal or tried everything.
    """
    status = work.status[0]
    path = work.path
    must_win = status.must_win != 0
    depth = status.depth
    nodes = status.nodes

    while depth >= 0 and status.longest < status.goal and nodes < until:
        # An early mistake can cost millions of nodes, so start afresh now and then. The table keeps
        # what was proved. The runs grow without bound, so one finishes however small the table is.
        if nodes >= status.next_restart:
            status.next_restart = nodes + _FIRST_RUN + nodes // _RUN_GROWTH
            depth = 0
            if status.backwards:
                path[0].untried = _last_cards(work, path[0])
            else:
                path[0].untried = _moves(work, path[0], must_win)

        # A node with nothing left to try has been searched to its end, in vain.
        node = path[depth]
        if not node.untried:
            table[_slot(table, node)] = _whole_key(work, node)
            depth -= 1
            continue

        # Try its next move.
        nodes += 1
        node.card = _best_untried(work, node)
        node.untried ^= 1 << node.card
        child = path[depth + 1]
        _play(work, node, child)
        if depth == 0 and status.backwards:
            # This is the win's last card. It crosses no edge, but fixes the end.
            child.crossed = 0
            child.cut = node.cut
            child.ends = 1 << child.rank
        length = depth + 1
        if length > status.longest:
            _keep_line(work, length)

        # Go down to the child, unless it is pruned.
        if must_win:
            has_hope = child.ends != 0
        else:
            has_hope = length + _within_reach(work, child) > status.longest
        if has_hope:
            child.untried = _moves(work, child, must_win)
            if child.untried and table[_slot(table, child)] != _whole_key(work, child):
                depth += 1

    status.depth = depth
    status.nodes = nodes
    return depth < 0 or status.longest >= status.goal


@inline
def _play(work: Workspace, node: Node, child: Node) -> None:
    """Fill in `child` as the position after `node.card`."""
    card = work.cards[node.card]
    played = 1 << node.card
    rank = node.card // SUITS
    edge = _edge(node.rank, rank)

    child.rank = rank
    child.left = node.left ^ played
    child.tops = (node.tops ^ played) | card.uncovers
    child.key = node.key + card.weight
    child.crossed = node.crossed + (1 << (NIBBLE * edge))
    child.cut = node.cut | work.ends_by_budget[edge, nibble(child.crossed, edge)]

    # The last card. It lies at the bottom of a fan, so an end goes when its last such card does.
    # That leaves a won game with no end, but `advance` keeps a line before it prunes.
    ends = _ends_after(work, node, edge)
    if not child.left & card.finishers:
        ends &= ~card.ends_at_stake
    child.ends = ends


@inline
def _keep_line(work: Workspace, length: int) -> None:
    """Keep the path as the longest line so far."""
    work.status[0].longest = length
    for depth in range(length):
        work.line[depth] = work.cards[work.path[depth].card].fan


@inline
def _edge(rank: int, neighbour: int) -> int:
    """The edge between two neighbouring ranks. Edge r joins rank r to the next."""
    goes_up = (neighbour == rank + 1) | (neighbour == rank + 1 - RANKS)
    return rank if goes_up else neighbour


# Pruning.


@inline
def _moves(work: Workspace, node: Node, must_win: bool) -> int:
    """The set of cards worth trying."""
    moves = node.tops & work.neighbours[node.rank]
    if must_win:
        lower = node.rank - 1 if node.rank > 0 else RANKS - 1
        if not _ends_after(work, node, lower):  # the edge down
            moves &= ~of_rank(lower)
        if not _ends_after(work, node, node.rank):  # the edge up
            moves &= of_rank(lower)
    return _undominated(work, node, moves)


@inline
def _last_cards(work: Workspace, root: Node) -> int:
    """The set of cards on which a win could end, which open the game played backwards."""
    moves = 0
    for end in range(RANKS):
        if (root.ends >> end) & 1:
            moves |= root.tops & of_rank(end)
    return _undominated(work, root, moves)


@inline
def _ends_after(work: Workspace, node: Node, edge: int) -> int:
    """The set of ends that are still possible after crossing this edge."""
    crossings = nibble(node.crossed, edge)

    # Edge budgets. A win crosses each edge just as often as its end's budget says, and no more.
    overdrawn = work.ends_by_budget[edge, crossings]

    # No stranding. Once one edge is used up, the cycle is a path. Using up a second parts the path
    # for good, so the rank that is left behind must have no cards.
    used_up = work.ends_by_budget[edge, crossings + 1]
    leaves_cards_behind = node.left & of_rank(node.rank)
    stranding = (used_up & node.cut) if leaves_cards_behind else 0

    return node.ends & ~overdrawn & ~stranding


@inline
def _undominated(work: Workspace, node: Node, moves: int) -> int:
    """The moves, less each for which another top card is at least as good."""
    waiting = moves
    while waiting:
        number = lowest_bit(waiting)
        waiting &= waiting - 1
        is_dominated = (work.cards[number].dominators & node.tops) != 0
        moves ^= is_dominated << number  # drops it, with no branch to mispredict
    return moves


@inline
def _within_reach(work: Workspace, node: Node) -> int:
    """A bound on how many more cards can be played: a walk cannot pass a rank that has run out."""
    reached = 0
    frontier = node.left & work.neighbours[node.rank]
    while frontier:
        rank = lowest_bit(frontier) // SUITS
        reached |= node.left & of_rank(rank)
        frontier |= node.left & work.neighbours[rank]
        frontier &= ~reached
    return count_bits(reached)


@inline
def _slot(table: Integers, node: Node) -> int:
    """Where a node goes in the transposition table.

    A slot holds the whole key of the latest node that was searched there in vain. So there is no
    false match, and forgetting the one before only means searching it again.
    """
    hashed = (np.uint64(node.key + node.rank) * _HASH_MULTIPLIER) >> np.uint64(32)
    return int(np.int64(hashed)) & (len(table) - 1)


@inline
def _whole_key(work: Workspace, node: Node) -> int:
    """A number that names this position in this search, and nothing in any other search."""
    return work.status[0].first_key + node.key + node.rank


# The order of moves.


@inline
def _best_untried(work: Workspace, node: Node) -> int:
    """The untried card with the highest priority."""
    waiting = node.untried
    best = lowest_bit(waiting)
    is_only_one = (waiting & (waiting - 1)) == 0
    if is_only_one:
        return best

    best_priority = -np.inf
    while waiting:
        number = lowest_bit(waiting)
        waiting &= waiting - 1
        priority = _priority(work, node, number)
        if priority > best_priority:
            best = number
            best_priority = priority
    return best


@inline
def _priority(work: Workspace, node: Node, number: int) -> float:
    """How promising a card is, with noise, so that each restart takes another way."""
    card = work.cards[number]
    rank = number // SUITS
    edge = _edge(node.rank, rank)

    spare_crossings = work.mean_budgets[edge] - nibble(node.crossed, edge)
    priority = _PER_SPARE_CROSSING * spare_crossings
    priority += _PER_CARD_OF_ITS_RANK * count_bits(node.left & of_rank(rank))

    if card.buries > 0:
        is_fan_full = card.buries > 1
        like_uncovered = node.left & of_rank(nibble(card.pile, 1))
        uncovers_a_neighbour = (card.uncovers & work.neighbours[rank]) != 0
        priority += _FOR_UNCOVERING + _FOR_A_FULL_FAN * is_fan_full
        priority += _PER_BURIED_CARD_LIKE_UNCOVERED * count_bits(like_uncovered & ~node.tops)
        priority += _PER_TOP_CARD_LIKE_UNCOVERED * count_bits(like_uncovered & node.tops)
        priority += _FOR_UNCOVERING_A_NEIGHBOUR * uncovers_a_neighbour

    noise = _MOST_NOISE / _NOISE_STEPS * below(work.rng_state, 0, _NOISE_STEPS)
    return priority + noise
