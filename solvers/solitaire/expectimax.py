"""The hidden solitaire's exact search: expectimax over what the player can see.

Each face-down card is equally likely to be any unseen one. So a position is just the hole, and for
each rank its unseen cards and the heights of the fans that it tops.

The search counts wins, and does not add up chances. Of the n! orders in which the n unseen cards
could turn up, it counts those with which the best play wins. Whole numbers make the answer exact,
and the same whatever the table holds. docs/solvers.md says why each pruning is right.
"""

import math
from typing import Any

import numpy as np

from ...core.arrays import Integers, State
from ...core.bits import lowest_bit
from ...core.jit import inline, kernel
from ...core.rng import mix
from ...envs.solitaire import rules
from ...envs.solitaire.budgets import can_be_walked, possible_ends
from ...envs.solitaire.rules import ACE, COUNTS, DEPTH, FACE_DOWN, FANS, KING, LEFT, RANKS

# Thirty cards can have twenty face down, and 20! is the last factorial that an int64 holds.
MOST_CARDS = 30
_MOST_UNSEEN = 20
_ORDERS = np.array([math.factorial(unseen) for unseen in range(_MOST_UNSEEN + 1)], np.int64)

NOTHING_TO_BEAT = -1  # every count beats it, so the answer is exact
NOTHING_UNCOVERED = 0  # in place of the height of a fan whose top card is yet to be turned up
OUT_OF_NODES = -1  # in place of a count

# A rank's cards are counted in four columns. Columns 1 to 3 are the tops of fans of that height.
_UNSEEN = 0
_BARE = 1
_COLUMNS = DEPTH + 1

_RANKS_A_SIDE = RANKS // 2

# One record, and not a tuple of arrays: the compiler then knows every shape.
_SEARCH = np.dtype(
    [
        ("cards", np.int64, (RANKS, _COLUMNS)),
        ("budgets", np.int64, (RANKS, RANKS)),  # [end, edge], the crossings that are left
        ("cards_left", np.int64),
        ("unseen", np.int64),
        ("wrap", np.bool),
        ("nodes_left", np.int64),  # before the search gives up
    ],
    align=True,
)
Search = Any  # a record of `_SEARCH`, whose fields kernels read as attributes

# The columns of the transposition table.
_FIRST_KEY = 0
_SECOND_KEY = 1
_WINS = 2  # a count or, if it is negative, minus an upper bound on the count
TABLE_COLUMNS = 3


def new_search() -> Search:
    """Room for the position that a search is at."""
    return np.zeros(1, _SEARCH)[0]


@kernel
def lay_out(state: State, wrap: bool, search: Search) -> tuple[int, int]:
    """Put a search at a position.

    Args:
        state: with every card under the tops face down. One top card may be face down too.
        wrap: whether ace and king are one rank apart.
        search: is filled in.

    Returns:
        The `ends` and `uncovered` that `count_wins` takes.
    """
    search.wrap = wrap
    search.cards_left = state[LEFT]
    search.unseen = state[LEFT]
    search.cards[:] = 0
    for rank in range(RANKS):
        search.cards[rank, _UNSEEN] = state[COUNTS + rank]

    uncovered = NOTHING_UNCOVERED
    for fan in range(FANS):
        top = rules.card(state, fan, 0)
        if top == FACE_DOWN:
            uncovered = rules.height(state, fan)
        elif top >= 0:
            _turn_up(search, top, rules.height(state, fan), 1)
    return possible_ends(state, wrap, search.budgets), uncovered


@kernel
def count_wins(
    search: Search, table: Integers, hole: int, ends: int, uncovered: int, to_beat: int
) -> int:
    """Count the orders of the unseen cards with which the best play wins.

    Both kinds of node are in this one function, since Numba cannot cache two that call each other.

    Args:
        search: the position. It is changed and put back, unless the nodes run out.
        table: [a power of two, TABLE_COLUMNS], of finished positions. It starts as zeros.
        hole: the rank on the hole.
        ends: a bit for each rank on which a win might still end.
        uncovered: the height of the fan whose top card is about to be turned up, if there is one.
        to_beat: a count that the caller has by another move.

    Returns:
        The count if it is above `to_beat`, and otherwise an upper bound that is not. Or else
        OUT_OF_NODES, and then a new search finds in the table all that this one finished.
    """
    if search.cards_left == 0:
        return 1
    ends = _ends_with_a_bottom_card(search, ends)
    if ends == 0:
        return 0
    orders = _ORDERS[search.unseen]

    # A chance node. It starts from every order being won, and takes off each outcome's losses.
    if uncovered != NOTHING_UNCOVERED:
        wins = orders
        orders_after = _ORDERS[search.unseen - 1]
        for rank in range(RANKS):
            copies = search.cards[rank, _UNSEEN]
            if copies == 0:
                continue
            wins -= copies * orders_after
            _turn_up(search, rank, uncovered, 1)
            needed = max((to_beat - wins) // copies, NOTHING_TO_BEAT)
            wins_after = count_wins(search, table, hole, ends, np.int64(NOTHING_UNCOVERED), needed)
            if wins_after == OUT_OF_NODES:
                return OUT_OF_NODES
            _turn_up(search, rank, uncovered, -1)
            wins += copies * wins_after
            if wins <= to_beat:
                break
        return wins

    # A decision. The table may have its count, or a bound that is low enough.
    first_key, second_key = _keys(search, hole)
    slot = mix(mix(first_key) + second_key) & (len(table) - 1)
    if table[slot, _FIRST_KEY] == first_key and table[slot, _SECOND_KEY] == second_key:
        stored = table[slot, _WINS]
        if stored >= 0 or -stored <= to_beat:
            return abs(stored)

    if search.nodes_left == 0:
        return OUT_OF_NODES
    search.nodes_left -= 1

    best = 0
    for height in range(DEPTH, 0, -1):
        for direction in (1, -1):
            rank = (hole + direction + RANKS) % RANKS
            if best == orders or not _is_worth_trying(search, rank, height):
                continue
            edge = hole if direction == 1 else rank
            _play(search, rank, height, edge, 1)
            ends_after = _ends_within_budget(search, ends, edge, rank)
            wins = count_wins(search, table, rank, ends_after, height - 1, max(best, to_beat))
            if wins == OUT_OF_NODES:
                return OUT_OF_NODES
            _play(search, rank, height, edge, -1)
            best = max(best, wins)

    table[slot, _FIRST_KEY] = first_key
    table[slot, _SECOND_KEY] = second_key
    table[slot, _WINS] = best if best > to_beat else -best
    return best


@inline
def _turn_up(search: Search, rank: int, height: int, times: int) -> None:
    """Put an unseen card on top of a fan of this height. `times` is 1, or -1 to take that back."""
    search.cards[rank, _UNSEEN] -= times
    search.cards[rank, height] += times
    search.unseen -= times


@inline
def _play(search: Search, rank: int, height: int, edge: int, times: int) -> None:
    """Cross an edge by playing a fan's top card. `times` is 1, or -1 to take that back."""
    search.cards[rank, height] -= times
    search.cards_left -= times
    for end in range(RANKS):
        search.budgets[end, edge] -= times


@inline
def _is_worth_trying(search: Search, rank: int, height: int) -> bool:
    """Whether the rank tops a fan of this height. A bare card waits while it tops a taller one."""
    if height == _BARE and search.cards[rank, 2] + search.cards[rank, 3] > 0:
        return False
    return search.cards[rank, height] > 0


@inline
def _ends_within_budget(search: Search, ends: int, edge: int, hole: int) -> int:
    """The ends that are still possible, now that this edge has been crossed to the rank `hole`.

    Without wrap, the edge between king and ace has no budget, so crossing it leaves no end.
    """
    unchecked = ends
    while unchecked:
        end = lowest_bit(unchecked)
        unchecked ^= 1 << end
        budget = search.budgets[end, edge]
        may_strand = budget == 0 and search.cards_left > 0
        if budget < 0 or (may_strand and not can_be_walked(search.budgets[end], hole)):
            ends ^= 1 << end
    return ends


@inline
def _ends_with_a_bottom_card(search: Search, ends: int) -> int:
    """The ends whose rank may be at the bottom of a fan, as the last card of a win is."""
    unchecked = ends
    while unchecked:
        end = lowest_bit(unchecked)
        unchecked ^= 1 << end
        if search.cards[end, _UNSEEN] + search.cards[end, _BARE] == 0:
            ends ^= 1 << end
    return ends


@inline
def _keys(search: Search, hole: int) -> tuple[int, int]:
    """Two numbers that hold the whole position, and are the same for its mirror image."""
    above = _side_key(search, hole, 1)
    below = _side_key(search, hole, -1)
    if not search.wrap:  # then it also matters how far off the king and the ace are
        above = RANKS * above + KING - hole
        below = RANKS * below + hole - ACE
    return min(above, below), max(above, below)


@inline
def _side_key(search: Search, hole: int, direction: int) -> int:
    """The cards of the hole's rank, and of the six on one side of it, in at most 56 bits.

    Each count is written in unary, as that many zeros and then a one.
    """
    key = 1
    rank = hole
    for _ in range(_RANKS_A_SIDE + 1):
        for column in range(_COLUMNS):
            key = (key << (search.cards[rank, column] + 1)) | 1
        rank = (rank + direction + RANKS) % RANKS
    return key
