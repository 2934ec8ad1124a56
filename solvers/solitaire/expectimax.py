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
from ...envs.solitaire.rules import COUNTS, DEPTH, FACE_DOWN, FANS, LEFT, RANKS, SUITS

# Thirty cards can have twenty face down, and 20! is the last factorial that an int64 holds.
MOST_CARDS = 30
_MOST_UNSEEN = MOST_CARDS * (DEPTH - 1) // DEPTH
_ORDERS = np.array([math.factorial(unseen) for unseen in range(_MOST_UNSEEN + 1)], np.int64)

NOTHING_TO_BEAT = -1  # every count beats it, so the answer is exact
# For a plain 0, Numba would compile a second version of the search that calls the first. Its cached
# code could be linked only in the process that made it, and would abort any other.
NOTHING_UNCOVERED: Any = np.int64(0)  # in place of the height of a fan with a card to turn up
_NO_WINS: Any = np.int64(0)
OUT_OF_NODES = -1  # in place of a count

# A rank's cards are counted in four columns. Columns 1 to 3 are the tops of fans of that height.
_UNSEEN = 0
_BARE = 1
_ON_ONE = 2
_ON_TWO = 3
_COLUMNS = DEPTH + 1

# A position's key is its counts, as the digits of two numbers in base 5, with two columns to each.
# They leave room for one more digit each, in base 4, and those two hold the hole's rank.
_HOLE_BASE = 4
_DIGITS = _HOLE_BASE * (SUITS + 1) ** np.arange(2 * RANKS, dtype=np.int64).reshape(RANKS, 2)
_NOT_FOUND = -1

# One record, and not a tuple of arrays: the compiler then knows every shape.
_SEARCH = np.dtype(
    [
        ("cards", np.int64, (RANKS, _COLUMNS)),
        ("budgets", np.int64, (RANKS, RANKS)),  # [end, edge], the crossings that are left
        ("cards_left", np.int64),
        ("unseen", np.int64),
        ("key", np.int64, (2,)),  # without the hole
        ("nodes_left", np.int64),  # before the search gives up
    ],
    align=True,
)
Search = Any  # a record of `_SEARCH`, whose fields kernels read as attributes

# The columns of the transposition table.
_FIRST_HALF = 0  # of the key
_SECOND_HALF = 1
_WINS = 2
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
    search.cards_left = state[LEFT]
    search.unseen = state[LEFT]
    search.cards[:] = 0
    search.key[:] = 0
    for rank in range(RANKS):
        _add_cards(search, rank, _UNSEEN, state[COUNTS + rank])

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
        The count, though a chance node that cannot exceed `to_beat` may give just an upper bound.
        Or else OUT_OF_NODES, and then a new search finds in the table what this one finished.
    """
    if search.cards_left == 0:
        return 1
    ends = _ends_with_a_bottom_card(search, ends)
    if ends == 0:
        return 0
    orders = _ORDERS[search.unseen]

    if uncovered != NOTHING_UNCOVERED:
        # A chance node. It starts from every order being won, and takes off each outcome's losses.
        losses, unsolved = _known_losses(search, table, hole, uncovered)
        wins = orders - losses
        while unsolved and wins > to_beat:
            rank = lowest_bit(unsolved)
            unsolved ^= 1 << rank
            copies = search.cards[rank, _UNSEEN]
            _turn_up(search, rank, uncovered, 1)
            wins_after = count_wins(search, table, hole, ends, NOTHING_UNCOVERED, to_beat)
            if wins_after == OUT_OF_NODES:
                return OUT_OF_NODES
            wins -= copies * (_ORDERS[search.unseen] - wins_after)
            _turn_up(search, rank, uncovered, -1)
        return wins

    # A decision.
    best = _look_up(search, table, hole)
    if best != _NOT_FOUND:
        return best
    if search.nodes_left == 0:
        return OUT_OF_NODES
    search.nodes_left -= 1

    best = _NO_WINS
    for height in range(DEPTH, 0, -1):
        for direction in (1, -1):
            rank = (hole + direction) % RANKS
            if best == orders or not _is_worth_trying(search, rank, height):
                continue
            edge = hole if direction == 1 else rank
            _play(search, rank, height, edge, 1)
            ends_after = _ends_within_budget(search, ends, edge, rank)
            wins = count_wins(search, table, rank, ends_after, height - 1, best)
            if wins == OUT_OF_NODES:
                return OUT_OF_NODES
            _play(search, rank, height, edge, -1)
            best = max(best, wins)

    first_half, second_half, slot = _locate(search, table, hole)
    table[slot, _FIRST_HALF] = first_half
    table[slot, _SECOND_HALF] = second_half
    table[slot, _WINS] = best
    return best


@inline
def _known_losses(search: Search, table: Integers, hole: int, uncovered: int) -> tuple[int, int]:
    """Look up every outcome of a chance node, before any is searched.

    Returns the orders that those in the table lose, and a bit for the rank of each other outcome.
    """
    losses = 0
    unsolved = 0
    for rank in range(RANKS):
        copies = search.cards[rank, _UNSEEN]
        if copies == 0:
            continue
        _turn_up(search, rank, uncovered, 1)
        wins = _look_up(search, table, hole)
        if wins == _NOT_FOUND:
            unsolved |= 1 << rank
        else:
            losses += copies * (_ORDERS[search.unseen] - wins)
        _turn_up(search, rank, uncovered, -1)
    return losses, unsolved


@inline
def _look_up(search: Search, table: Integers, hole: int) -> int:
    """A decision's count, if it has no move or is in the table, and otherwise _NOT_FOUND."""
    above = (hole + 1) % RANKS
    below = (hole - 1) % RANKS
    moves = 0
    for height in range(1, _COLUMNS):
        moves += search.cards[above, height] + search.cards[below, height]
    if moves == 0:
        return 0

    first_half, second_half, slot = _locate(search, table, hole)
    if table[slot, _FIRST_HALF] == first_half and table[slot, _SECOND_HALF] == second_half:
        return table[slot, _WINS]
    return _NOT_FOUND


@inline
def _locate(search: Search, table: Integers, hole: int) -> tuple[int, int, int]:
    """The two halves of a decision's whole key, and its slot in the table."""
    first_half = search.key[0] + hole // _HOLE_BASE
    second_half = search.key[1] + hole % _HOLE_BASE
    slot = mix(mix(first_half) + second_half) & (len(table) - 1)
    return first_half, second_half, slot


@inline
def _add_cards(search: Search, rank: int, column: int, count: int) -> None:
    search.cards[rank, column] += count
    search.key[column // 2] += count * _DIGITS[rank, column % 2]


@inline
def _turn_up(search: Search, rank: int, height: int, times: int) -> None:
    """Put an unseen card on top of a fan of this height. `times` is 1, or -1 to take that back."""
    _add_cards(search, rank, _UNSEEN, -times)
    _add_cards(search, rank, height, times)
    search.unseen -= times


@inline
def _play(search: Search, rank: int, height: int, edge: int, times: int) -> None:
    """Cross an edge by playing a fan's top card. `times` is 1, or -1 to take that back."""
    _add_cards(search, rank, height, -times)
    search.cards_left -= times
    for end in range(RANKS):
        search.budgets[end, edge] -= times


@inline
def _is_worth_trying(search: Search, rank: int, height: int) -> bool:
    """Whether the rank tops a fan of this height. A bare card waits while it tops a taller one."""
    if height == _BARE and search.cards[rank, _ON_ONE] + search.cards[rank, _ON_TWO] > 0:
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
