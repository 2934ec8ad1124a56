"""The search behind the pencil solver. It answers one question: can the mover force a good hole?

outlook.py defines a circle's surplus and exposure, and when it is good. This is partition search
(Ginsberg, "Partition Search", AAAI 1996): with each answer comes its *slack*, which is how far the
winner's surplus at each circle could fall with the same proof still holding. A move changes a
surplus by the same amount whatever it was, so slack passes up the tree unchanged.

Three rules cut the search short, and each says below why it is sound: counting, the transposition
table, and alike moves. The order of the moves changes only the time taken.

For speed:
- The search is depth first, with its stack in arrays, so that it can pause after any node.
- A set of circles is the bits of a number, and `left &= left - 1` drops the lowest.
- A number for each circle is a SIMD vector, as in vectors.py.
- Indices are made unsigned, which spares Numba's test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array, Floats, Integers, State
from ...core.bits import count_bits, lowest_bit
from ...core.jit import inline, kernel
from ...envs.pencil import rules
from .outlook import Outlook
from .table import (
    NO,
    OPEN,
    YES,
    TranspositionTable,
    for_opponent,
    look_up,
    prefetch_bucket,
    remember,
)
from .vectors import LANES, Vector, load, store, where

_FEWEST_CIRCLES_STORED = 4  # with fewer empty, searching again is quicker than a trip to memory
_HARM_WEIGHT = np.float32(2)  # by trial; from 1 to 3, it makes little difference
_NO_CIRCLES = 0

_FRAME = np.dtype(
    [
        ("empty", np.int64),  # the set of empty circles
        ("untried", np.int64),  # the set of moves not yet tried or refuted
        ("move", np.int64),  # the move being tried
    ]
)


class Search(NamedTuple):
    """A board, and the stack of one search on it.

    Attributes:
        neighbours: [circle, side]. A missing neighbour is the last lane, which no circle uses.
        touching: [circle], its neighbours as a set.
        adjacency: [circle, lane], its neighbours as a vector of ones and zeros.
        unbounded: the slack of a circle on which a proof does not rely.
        frames: [ply], records as in `_FRAME`.
        surpluses: [ply, lane], for the mover at that ply.
        exposures: [ply, lane].
        slacks: [ply, lane], the least over the moves refuted so far.
        costs: [ply, lane]. Moves are tried from the lowest.
    """

    neighbours: Integers
    touching: Integers
    adjacency: Integers
    unbounded: int
    frames: Array
    surpluses: Integers
    exposures: Integers
    slacks: Integers
    costs: Floats


def new_search(rows: int) -> Search:
    """An empty stack for a board of this size."""
    neighbours = rules.neighbour_table(rows)  # padded with -1
    circles = len(neighbours)
    # The shortest vectors that have a lane to spare, for missing neighbours.
    lane_bits = min(bits for bits, lanes in LANES.items() if lanes > circles)
    lanes = LANES[lane_bits]

    is_neighbour = (neighbours[..., None] == np.arange(lanes)).any(axis=1)
    adjacency = is_neighbour.astype(f"int{lane_bits}")
    return Search(
        neighbours=np.where(neighbours < 0, lanes - 1, neighbours).astype(np.uint8),
        touching=adjacency @ (1 << np.arange(lanes)),
        adjacency=adjacency,
        unbounded=2 ** (lane_bits - 1) - 1,  # the most that a lane holds
        frames=np.zeros(circles, _FRAME),
        surpluses=np.zeros_like(adjacency),
        exposures=np.zeros_like(adjacency),
        slacks=np.zeros_like(adjacency),
        costs=np.zeros(adjacency.shape, np.float32),
    )


@kernel
def begin(search: Search, outlook: Outlook, state: State, margin: int) -> None:
    """Make `state` the root, with its mover trying to win by `margin`, and cost its moves."""
    ply = state[rules.PLY]
    mover = rules.mover(state)
    empty = rules.empty_bits(state)
    search.frames[ply].empty = empty
    for circle in range(len(search.touching)):
        search.surpluses[ply, circle] = rules.lead(state, mover, circle) - margin
        search.exposures[ply, circle] = count_bits(search.touching[circle] & empty)
    _cost_moves(search, outlook, ply, empty)


@kernel
def prove(
    search: Search, outlook: Outlook, table: TranspositionTable, root: int, ply: int, budget: int
) -> tuple[int, int, int]:
    """Search on, until the root is answered or the budget is spent.

    Args:
        search: as `begin` or the last call left it.
        outlook: for this size of board.
        table: earlier proofs, to which new ones are added.
        root: the ply of the position in question.
        ply: where to go on from, which at first is the root.
        budget: the most nodes to search.

    Returns:
        YES, NO or OPEN for the root; the ply to go on from; and the nodes searched.
    """
    for nodes in range(1, budget + 1):
        answer, slack = _enter(search, outlook, table, ply)

        # Pass each answer up, until a node has another move to try.
        while answer != OPEN:
            if ply == root:
                return answer, ply, nodes
            ply -= 1
            if answer == NO:
                answer = YES  # one move that beats the opponent is enough, and its slack is ours
            else:
                answer, slack = _refute(search, ply, slack)

            empty_count = len(search.touching) - ply
            if answer != OPEN and empty_count >= _FEWEST_CIRCLES_STORED:
                empty = search.frames[np.uint64(ply)].empty
                surpluses = load(search.surpluses, ply)
                remember(table, empty, surpluses, answer, slack, search.unbounded)

        _play(search, ply, _cheapest_untried(search, ply))
        ply += 1
    return OPEN, ply, budget


@inline
def _enter(
    search: Search, outlook: Outlook, table: TranspositionTable, ply: int
) -> tuple[int, Vector]:
    """Answer a new node by counting or from the table, or else get ready to try its moves.

    Returns:
        YES or NO, and its slack. Or OPEN, and a vector that means nothing.
    """
    frame = search.frames[np.uint64(ply)]
    surpluses = load(search.surpluses, ply)
    empty_count = len(search.touching) - ply

    # Which circles are good or bad, whichever numbers land beside them?
    worst = surpluses + _gains_by_exposure(search, outlook.least_gains, ply)
    best = surpluses + _gains_by_exposure(search, outlook.most_gains, ply)
    good = frame.empty & ~(worst < 0)
    bad = frame.empty & (best < 0)

    # Counting. A player who has more sure circles than the other has moves fills only the rest, so
    # one of theirs must remain. The proof relies on just enough of them. This also answers every
    # finished game, where no move is left and the hole is either good or bad.
    moves_left = empty_count - 1
    opponents_moves = moves_left // 2
    movers_moves = moves_left - opponents_moves
    if count_bits(good) > opponents_moves:
        relied_on = _keep_only(good, opponents_moves + 1)
        return YES, where(relied_on, worst, search.unbounded)
    if count_bits(bad) > movers_moves:
        relied_on = _keep_only(bad, movers_moves + 1)
        return NO, where(relied_on, for_opponent(best), search.unbounded)

    if empty_count >= _FEWEST_CIRCLES_STORED:
        answer, slack = look_up(table, frame.empty, surpluses, search.unbounded)
        if answer != OPEN:
            return answer, slack

    if empty_count - 1 >= _FEWEST_CIRCLES_STORED:
        _prefetch_children(table, frame.empty)
    frame.untried = frame.empty
    all_unbounded = where(_NO_CIRCLES, surpluses, search.unbounded)
    store(search.slacks, ply, all_unbounded)
    _cost_moves(search, outlook, ply, frame.empty & ~good & ~bad)
    return OPEN, surpluses


@inline
def _refute(search: Search, ply: int, slack: Vector) -> tuple[int, Vector]:
    """Record that the move just tried has failed, by a proof with this slack.

    Returns:
        OPEN if another move is left to try, or else NO; and the slack of the refutations so far.
    """
    frame = search.frames[np.uint64(ply)]

    # A loss needs every move refuted, so it has the least of their slacks.
    least = load(search.slacks, ply)
    least = where(slack < least, slack, least)
    store(search.slacks, ply, least)

    # Alike moves. Take another circle on which the proof does not rely, and which touches the same
    # relied-on circles as the move. With the two exchanged, the same proof refutes that one too.
    relied_on = frame.empty & (slack < search.unbounded)
    touched_by_move = search.touching[np.uint64(frame.move)]
    left = frame.untried & ~relied_on
    while left:
        circle = lowest_bit(left)
        left &= left - 1
        touched_by_one = search.touching[np.uint64(circle)] ^ touched_by_move
        is_alike = (touched_by_one & relied_on) == 0
        frame.untried ^= is_alike << circle  # drops it, with no branch to mispredict

    answer = OPEN if frame.untried else NO
    return answer, least


@inline
def _play(search: Search, ply: int, move: int) -> None:
    """Mark a move as tried, and set up the position after it as the next ply."""
    frame = search.frames[np.uint64(ply)]
    frame.move = move
    frame.untried ^= 1 << move
    search.frames[np.uint64(ply + 1)].empty = frame.empty ^ (1 << move)

    adjacency = load(search.adjacency, move)
    store(search.exposures, ply + 1, load(search.exposures, ply) - adjacency)

    # The mover's number counts against them at each neighbour. Then it is the opponent's turn.
    number = ply // 2 + 1
    surpluses = load(search.surpluses, ply)
    surpluses = where(adjacency == 1, surpluses - number, surpluses)
    store(search.surpluses, ply + 1, for_opponent(surpluses))


@inline
def _gains_by_exposure(search: Search, gains: Integers, ply: int) -> Vector:
    """`gains[ply, exposure]` for every circle."""
    exposures = load(search.exposures, ply)
    found = exposures  # already right where the exposure is zero, since so is the gain
    for exposure in range(1, rules.MAX_NEIGHBOURS + 1):
        found = where(exposures == exposure, gains[np.uint64(ply), exposure], found)
    return found


@inline
def _keep_only(circles: int, count: int) -> int:
    """So many of the circles. The fewer that a proof relies on, the more positions it covers."""
    while count_bits(circles) > count:
        circles &= circles - 1
    return circles


@inline
def _prefetch_children(table: TranspositionTable, empty: int) -> None:
    left = empty
    while left:
        circle = lowest_bit(left)
        left &= left - 1
        prefetch_bucket(table, empty ^ (1 << circle))


@inline
def _cost_moves(search: Search, outlook: Outlook, ply: int, undecided: int) -> None:
    """Work out what each move costs the mover, were the remaining numbers to fall at random.

    A move gives up the chance that its own circle had of ending good, and harms the chances of its
    neighbours. Only those in the set `undecided` can be harmed.
    """
    costs = search.costs[np.uint64(ply)]

    left = search.frames[np.uint64(ply)].empty
    while left:
        circle = np.uint64(lowest_bit(left))
        left &= left - 1
        costs[circle] = outlook.chances[_outlook_index(search, outlook, ply, circle)]

    left = undecided
    while left:
        circle = np.uint64(lowest_bit(left))
        left &= left - 1
        harm = _HARM_WEIGHT * outlook.harms[_outlook_index(search, outlook, ply, circle)]
        for side in range(rules.MAX_NEIGHBOURS):
            costs[search.neighbours[circle, side]] += harm


@inline
def _outlook_index(
    search: Search, outlook: Outlook, ply: int, circle: np.uint64
) -> tuple[np.uint64, np.uint8, np.uint64]:
    """A circle's place in the outlook's chances and harms."""
    exposure = search.exposures[np.uint64(ply), circle]
    surplus = search.surpluses[np.uint64(ply), circle]
    return np.uint64(ply), np.uint8(exposure), np.uint64(outlook.zero + surplus)


@inline
def _cheapest_untried(search: Search, ply: int) -> int:
    cheapest = 0
    least_cost = np.float32(np.inf)
    left = search.frames[np.uint64(ply)].untried
    while left:
        circle = lowest_bit(left)
        left &= left - 1
        cost = search.costs[np.uint64(ply), np.uint64(circle)]
        is_cheaper = cost < least_cost
        cheapest += (circle - cheapest) * is_cheaper  # takes it, with no branch to mispredict
        least_cost = min(cost, least_cost)
    return cheapest
