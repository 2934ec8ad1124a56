"""The search behind the pencil solver. It answers one question: can the player to move force a good hole?

This is partition search (Ginsberg, "Partition Search", AAAI 1996): with each answer comes its slack, which is how far
the winner's surplus at each circle could fall with the same proof still holding. docs/solvers.md explains the pruning.
It is depth first, with its stack in arrays, so that it can pause after any node and go on later.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.bits import count_bits, lowest_bit
from ...core.jit import inline, kernel
from ...envs.pencil import rules
from .outlook import Outlook
from .table import NO, OPEN, YES, Table, expect, look_up, remember
from .vectors import LANES, Vector, load, store, where

_FEWEST_CIRCLES_STORED = 4  # below this, searching again is quicker than a trip to memory
_HARM_WEIGHT = np.float32(2)  # by trial; from 1 to 3, it makes little difference
_FRAME = np.dtype([("empty", np.int64), ("untried", np.int64), ("move", np.int64)])


class Search(NamedTuple):
    """A board, and the stack of one search on it. Sets of circles are bits."""

    neighbours: Array  # [circle, side]
    touching: Array  # [circle]: its neighbours, as a set
    adjacency: Array  # [circle, lane]: the same, as a vector of ones and zeros
    unbounded: int  # the slack of a circle on which the proof does not rely
    frames: Array  # [ply]
    surpluses: Array  # [ply, lane], for the mover
    exposures: Array  # [ply, lane]: how many neighbours are empty
    slacks: Array  # [ply, lane]: the least over the moves refuted so far
    costs: Array  # [ply, lane]: moves are tried from the lowest


def new_search(rows: int) -> Search:
    neighbours = rules.neighbour_table(rows)
    bits = min(bits for bits, lanes in LANES.items() if lanes > len(neighbours))
    adjacency = (neighbours[..., None] == np.arange(LANES[bits])).sum(axis=1, dtype=f"int{bits}")
    return Search(
        neighbours=(neighbours % LANES[bits]).astype(
            np.uint8
        ),  # a missing one becomes the last lane, which is spare
        touching=adjacency @ (1 << np.arange(LANES[bits])),
        adjacency=adjacency,
        unbounded=2 ** (bits - 1) - 1,
        frames=np.zeros(len(neighbours), _FRAME),
        surpluses=np.zeros_like(adjacency),
        exposures=np.zeros_like(adjacency),
        slacks=np.zeros_like(adjacency),
        costs=np.zeros(adjacency.shape, np.float32),
    )


@kernel
def begin(search: Search, outlook: Outlook, state: Array, margin: int) -> None:
    """Make `state` the root, with its mover trying to win by `margin`, and give its moves their costs."""
    ply, empty = state[rules.PLY], rules.empty_bits(state)
    search.frames[ply].empty = empty
    for circle in range(len(search.touching)):
        search.surpluses[ply, circle] = rules.lead(state, rules.mover(state), circle) - margin
        search.exposures[ply, circle] = count_bits(search.touching[circle] & empty)
    _order_moves(search, outlook, ply, empty)


@kernel
def prove(
    search: Search, outlook: Outlook, table: Table, root: int, ply: int, budget: int
) -> tuple[int, int, int]:
    """Go on from `ply` for at most `budget` nodes. Returns the answer at `root` or OPEN, the ply reached, the nodes."""
    for nodes in range(1, budget + 1):
        answer, slack = _enter(search, outlook, table, ply)
        while answer != OPEN:
            if ply == root:
                return answer, ply, nodes
            ply -= 1
            # One move that leaves the opponent no way is enough; without one, every move must be refuted.
            answer, slack = (YES, slack) if answer == NO else _refute(search, ply, slack)
            if answer != OPEN and len(search.touching) - ply >= _FEWEST_CIRCLES_STORED:
                empty = search.frames[np.uint64(ply)].empty
                remember(table, empty, load(search.surpluses, ply), answer, slack, search.unbounded)
        _play_next(search, ply)
        ply += 1
    return OPEN, ply, budget


@inline
def _enter(search: Search, outlook: Outlook, table: Table, ply: int) -> tuple[int, Vector]:
    """Answer by counting or from the table, or else get ready to try the moves."""
    frame, surpluses = search.frames[np.uint64(ply)], load(search.surpluses, ply)
    worst = surpluses + _by_exposure(search, outlook.least_gains, ply)
    best = surpluses + _by_exposure(search, outlook.most_gains, ply)
    good, bad = frame.empty & ~(worst < 0), frame.empty & (best < 0)
    # With more good circles than the opponent has moves, the mover can fill all the others, and one must remain.
    moves = len(search.touching) - 1 - ply
    if count_bits(good) > moves // 2:
        return YES, where(_only(good, moves // 2 + 1), worst, search.unbounded)
    if count_bits(bad) > (moves + 1) // 2:
        return NO, where(_only(bad, (moves + 1) // 2 + 1), best ^ -1, search.unbounded)
    if moves + 1 >= _FEWEST_CIRCLES_STORED:
        answer, slack = look_up(table, frame.empty, surpluses, search.unbounded)
        if answer != OPEN:
            return answer, slack
    left = frame.empty if moves >= _FEWEST_CIRCLES_STORED else 0
    while left:
        circle, left = lowest_bit(left), left & (left - 1)
        expect(table, frame.empty ^ 1 << circle)
    frame.untried = frame.empty
    store(search.slacks, ply, where(0, surpluses, search.unbounded))
    _order_moves(search, outlook, ply, frame.empty & ~good & ~bad)
    return OPEN, surpluses


@inline
def _by_exposure(search: Search, gains: Array, ply: int) -> Vector:
    """`gains[ply, exposure]` for every circle. With no empty neighbour, there is no gain."""
    found = exposures = load(search.exposures, ply)
    for exposure in range(1, rules.MAX_NEIGHBOURS + 1):
        found = where(exposures == exposure, gains[np.uint64(ply), exposure], found)
    return found


@inline
def _only(circles: int, count: int) -> int:
    """Just so many of the circles: the fewer that a proof relies on, the more positions it covers."""
    while count_bits(circles) > count:
        circles &= circles - 1
    return circles


@inline
def _order_moves(search: Search, outlook: Outlook, ply: int, undecided: int) -> None:
    """A move costs the chance that its own circle had of ending good, and what it takes from its neighbours'."""
    costs, left = search.costs[np.uint64(ply)], search.frames[np.uint64(ply)].empty
    while left:
        circle, left = np.uint64(lowest_bit(left)), left & (left - 1)
        costs[circle] = outlook.chances[_index(search, outlook, ply, circle)]
    while undecided:
        circle, undecided = np.uint64(lowest_bit(undecided)), undecided & (undecided - 1)
        harm = _HARM_WEIGHT * outlook.harms[_index(search, outlook, ply, circle)]
        for side in range(rules.MAX_NEIGHBOURS):
            costs[search.neighbours[circle, side]] += harm


@inline
def _index(
    search: Search, outlook: Outlook, ply: int, circle: np.uint64
) -> tuple[np.uint64, np.uint8, np.uint64]:
    """A circle's place in the outlook. Here and elsewhere, unsigned indices spare Numba's test for negative ones."""
    surplus, exposure = (
        search.surpluses[np.uint64(ply), circle],
        search.exposures[np.uint64(ply), circle],
    )
    return np.uint64(ply), np.uint8(exposure), np.uint64(outlook.zero + surplus)


@inline
def _play_next(search: Search, ply: int) -> None:
    frame = search.frames[np.uint64(ply)]
    move, least, left = 0, np.float32(np.inf), frame.untried
    while left:
        circle, left = lowest_bit(left), left & (left - 1)
        cost = search.costs[np.uint64(ply), np.uint64(circle)]
        move, least = (
            move + (circle - move) * (cost < least),
            min(cost, least),
        )  # with no branch to mispredict
    frame.move = move
    frame.untried ^= 1 << move
    search.frames[np.uint64(ply + 1)].empty = frame.empty ^ 1 << move
    adjacency, surpluses = load(search.adjacency, move), load(search.surpluses, ply)
    store(search.exposures, ply + 1, load(search.exposures, ply) - adjacency)
    store(
        search.surpluses, ply + 1, where(adjacency == 1, surpluses - (ply // 2 + 1), surpluses) ^ -1
    )


@inline
def _refute(search: Search, ply: int, slack: Vector) -> tuple[int, Vector]:
    """The move just tried has failed, by a proof with this slack. Returns NO if no other is left, and else OPEN."""
    frame, least = search.frames[np.uint64(ply)], load(search.slacks, ply)
    least = where(slack < least, slack, least)
    store(search.slacks, ply, least)
    # The same proof refutes any other circle that it does not rely on, and that touches the same ones that it does.
    relied_on = frame.empty & (slack < search.unbounded)
    touched, left = search.touching[np.uint64(frame.move)], frame.untried & ~relied_on
    while left:
        circle, left = lowest_bit(left), left & (left - 1)
        frame.untried ^= ((search.touching[np.uint64(circle)] ^ touched) & relied_on == 0) << circle
    return OPEN if frame.untried else NO, least
