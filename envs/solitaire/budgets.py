"""Edge budgets: what counting alone says about a position.

The ranks form a cycle, on which edge r joins rank r to the next. A win is a walk from the hole's
rank that visits each rank once for each of its cards. Once the walk's end is fixed, so is each
rank's degree, which is how often the walk enters or leaves it:

    budget[r - 1] + budget[r] = degree[r]

On a cycle of odd length these 13 equations have one solution: how often each edge must still be
crossed. If that solution cannot be walked, no win ends on that rank.
"""

from ...core.arrays import Integers, State
from ...core.jit import inline, kernel
from . import rules
from .rules import COUNTS, FACE_DOWN, FANS, HOLE, LEFT, RANKS

ALL_RANKS = (1 << RANKS) - 1  # a set of ranks has a bit for each
WRAP_EDGE = RANKS - 1  # between king and ace


@kernel
def possible_ends(state: State, wrap: bool, budgets: Integers) -> int:
    """Find the ranks on which a win could still end.

    Args:
        state: a position, whose cards may be face down.
        wrap: whether ace and king are one rank apart.
        budgets: [end, edge]. The row of each possible end is filled in.

    Returns:
        A bit for each such rank. None at all proves that the position is lost.
    """
    hole = state[HOLE]
    if state[LEFT] == 0:
        fill_budgets(state, hole, budgets[hole])
        return 1 << hole

    bottom_ranks = _bottom_ranks(state)  # the last card played lies at the bottom of a fan
    ends = 0
    for end in range(RANKS):
        if not (bottom_ranks >> end) & 1 or state[COUNTS + end] == 0:
            continue
        fill_budgets(state, end, budgets[end])
        if can_be_walked(budgets[end], hole) and (wrap or budgets[end, WRAP_EDGE] == 0):
            ends |= 1 << end
    return ends


@inline
def fill_budgets(state: State, end: int, budgets: Integers) -> None:
    """Write the crossings left on each edge, for a walk that ends on the rank `end`.

    A negative budget means that there is no such walk.
    """
    # In degree[0] + degree[1] - degree[2] + ... - degree[12], every edge cancels but edge 0.
    twice_first_budget = _degree(state, end, 0)
    for rank in range(1, RANKS):
        if rank % 2 == 1:
            twice_first_budget += _degree(state, end, rank)
        else:
            twice_first_budget -= _degree(state, end, rank)

    budgets[0] = twice_first_budget // 2
    for rank in range(1, RANKS):
        budgets[rank] = _degree(state, end, rank) - budgets[rank - 1]


@inline
def _degree(state: State, end: int, rank: int) -> int:
    """Each card is entered and left, but the hole is only left, and the last card only entered."""
    return 2 * state[COUNTS + rank] + (rank == state[HOLE]) - (rank == end)


@inline
def can_be_walked(budgets: Integers, hole: int) -> bool:
    """Whether no budget is negative, and the edges in use form one stretch that meets the hole."""
    stretches = 0
    for edge in range(RANKS):
        if budgets[edge] < 0:
            return False
        starts_a_stretch = budgets[edge] > 0 and budgets[edge - 1] == 0  # edge -1 is the last
        stretches += starts_a_stretch
    return stretches <= 1 and budgets[hole] + budgets[hole - 1] > 0


@inline
def _bottom_ranks(state: State) -> int:
    """The set of ranks that may lie at the bottom of a fan. A face-down card may be any."""
    ranks = 0
    for fan in range(FANS):
        height = rules.height(state, fan)
        if height > 0:
            bottom = rules.card(state, fan, height - 1)
            ranks |= ALL_RANKS if bottom == FACE_DOWN else 1 << bottom
    return ranks
