"""Edge budgets: what counting alone says about a position.

The ranks form a cycle, on which edge r joins rank r to the next. A win is a walk from the hole's rank that visits each
rank once for each of its cards. Once the walk's end is fixed, so is the number of edge ends at each rank, and on an odd
cycle those 13 equations have one solution: how often each edge must still be crossed.
"""

from ...core.arrays import Array
from ...core.jit import inline, kernel
from . import rules
from .rules import COUNTS, FACE_DOWN, FANS, HOLE, LEFT, RANKS

ALL_RANKS = (1 << RANKS) - 1
WRAP_EDGE = RANKS - 1


@inline
def _degree(state: Array, end: int, rank: int) -> int:
    return 2 * state[COUNTS + rank] + (rank == state[HOLE]) - (rank == end)


@inline
def fill_budgets(state: Array, end: int, budgets: Array) -> None:
    """The crossings left on each edge, for a walk that ends on rank `end`. Negative if there is no such walk."""
    twice_first = _degree(state, end, 0)
    for rank in range(1, RANKS):
        twice_first += _degree(state, end, rank) if rank % 2 else -_degree(state, end, rank)
    budgets[0] = twice_first // 2
    for rank in range(1, RANKS):
        budgets[rank] = _degree(state, end, rank) - budgets[rank - 1]


@inline
def _can_be_walked(budgets: Array, hole: int) -> bool:
    """Whether no budget is negative, and the edges with some left form one stretch that touches the hole."""
    stretches = 0
    for edge in range(RANKS):
        if budgets[edge] < 0:
            return False
        stretches += budgets[edge] > 0 and budgets[edge - 1] == 0
    return stretches <= 1 and budgets[hole] + budgets[hole - 1] > 0


@inline
def _bottom_ranks(state: Array) -> int:
    ranks = 0
    for fan in range(FANS):
        height = rules.height(state, fan)
        if height:
            bottom = rules.card(state, fan, height - 1)
            ranks |= ALL_RANKS if bottom == FACE_DOWN else 1 << bottom
    return ranks


@kernel
def possible_ends(state: Array, wrap: bool, budgets: Array) -> int:
    """A bit for each rank on which a win could still end; none means the position is lost.

    `budgets[end]` is filled in for each. The last card played is at the bottom of a fan, so only those ranks count.
    """
    if state[LEFT] == 0:
        fill_budgets(state, state[HOLE], budgets[state[HOLE]])
        return 1 << state[HOLE]
    bottoms, ends = _bottom_ranks(state), 0
    for end in range(RANKS):
        if bottoms >> end & 1 and state[COUNTS + end]:
            fill_budgets(state, end, budgets[end])
            if _can_be_walked(budgets[end], state[HOLE]) and (wrap or budgets[end, WRAP_EDGE] == 0):
                ends |= 1 << end
    return ends
