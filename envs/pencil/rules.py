"""The rules of the pencil game, as kernels.

A state is one flat int16 array: five planes with an entry for each circle, then the ply and the forfeit.

    first player's numbers | their sums round each circle | second player's numbers | their sums | empty | ply, forfeit
"""

from functools import cache

import numpy as np

from ...core.arrays import Array
from ...core.bits import lowest_bit
from ...core.jit import inline, kernel
from ...core.lanes import bits_equal
from ...core.rng import pick_bit

ROWS = (2, 5, 6, 9, 10)  # the triangles with an odd number of circles
NUMBERS, SUMS, EMPTY, PLANES = 0, 1, 4, 5  # a seat's planes start at 2 * seat
PLY, FORFEIT = -2, -1  # the forfeit is 0, or 1 + the seat that moved illegally
MAX_NEIGHBOURS = 6

# As (row, place in the row), clockwise from the upper left: the order in which people count the score.
_DIRECTIONS = ((-1, -1), (-1, 0), (0, 1), (1, 1), (1, 0), (0, -1))


def circle_count(rows: int) -> int:
    return rows * (rows + 1) // 2


def coordinates(rows: int) -> list[tuple[int, int]]:
    """Each circle's row, and its place in that row."""
    return [(row, place) for row in range(rows) for place in range(row + 1)]


@cache
def neighbour_table(rows: int) -> Array:
    """Each circle's neighbours, padded with -1."""
    circles = {point: circle for circle, point in enumerate(coordinates(rows))}
    table = np.full((len(circles), MAX_NEIGHBOURS), -1, np.int64)
    for (row, place), circle in circles.items():
        around = [(row + down, place + across) for down, across in _DIRECTIONS]
        found = [circles[point] for point in around if point in circles]
        table[circle, : len(found)] = found
    return table


@cache
def symmetries(rows: int) -> Array:
    """The six rotations and reflections, each as the circle that every circle goes to. The first changes nothing."""
    distances = np.array(
        [(row - place, place, rows - 1 - row) for row, place in coordinates(rows)]
    )  # to each side
    circles = {tuple(point): circle for circle, point in enumerate(distances)}
    orders = ((0, 1, 2), (1, 2, 0), (2, 0, 1), (1, 0, 2), (0, 2, 1), (2, 1, 0))
    return np.array([[circles[tuple(point)] for point in distances[:, order]] for order in orders])


def new_states(rows: int, count: int) -> Array:
    circles = circle_count(rows)
    states = np.zeros((count, PLANES * circles + 2), np.int16)
    states[:, EMPTY * circles : PLANES * circles] = 1
    return states


def forfeit_margin(rows: int) -> int:
    """What a forfeit loses by: no real game is lost by more."""
    return sum(range(circle_count(rows) // 2, 0, -1)[:MAX_NEIGHBOURS])


@inline
def circles_of(state: Array) -> int:
    return len(state) // PLANES


@inline
def empty_bits(state: Array) -> int:
    return bits_equal(state, EMPTY * circles_of(state), circles_of(state), 1)


@inline
def random_move(state: Array, rngs: Array, index: int) -> int:
    return pick_bit(rngs, index, empty_bits(state))


@inline
def mover(state: Array) -> int:
    return state[PLY] & 1


@inline
def next_number(state: Array) -> int:
    return (state[PLY] >> 1) + 1


@inline
def is_empty(state: Array, circle: int) -> bool:
    return state[EMPTY * circles_of(state) + circle] != 0


@inline
def is_over(state: Array) -> bool:
    return state[PLY] == circles_of(state) - 1 or state[FORFEIT] != 0


@inline
def lead(state: Array, seat: int, circle: int) -> int:
    """What `seat` wins by if this circle is the hole: the other's sum less their own."""
    circles = circles_of(state)
    return (
        state[(2 * (1 - seat) + SUMS) * circles + circle]
        - state[(2 * seat + SUMS) * circles + circle]
    )


@inline
def write(state: Array, neighbours: Array, seat: int, number: int, circle: int) -> None:
    circles = circles_of(state)
    # Unsigned indices spare Numba's test for negative ones, and adding zero spares a branch.
    state[np.uint64((2 * seat + NUMBERS) * circles + circle)] = number
    state[np.uint64(EMPTY * circles + circle)] = 0
    for side in range(MAX_NEIGHBOURS):
        neighbour = neighbours[np.uint64(circle), side]
        state[np.uint64((2 * seat + SUMS) * circles + neighbour)] += number * (neighbour >= 0)
    state[PLY] += 1


@kernel
def play(state: Array, neighbours: Array, circle: int) -> bool:
    """Make the mover's move, and say whether it was legal. An illegal one forfeits."""
    if not is_empty(state, circle):
        state[FORFEIT] = 1 + mover(state)
        return False
    write(state, neighbours, mover(state), next_number(state), circle)
    return True


@kernel
def margin(state: Array, seat: int, forfeit: int) -> int:
    """What `seat` won a finished game by."""
    if state[FORFEIT]:
        return -forfeit if state[FORFEIT] == 1 + seat else forfeit
    return lead(state, seat, lowest_bit(empty_bits(state)))


@kernel
def play_batch(
    states: Array, neighbours: Array, circles: Array, chosen: Array, illegal: Array
) -> None:
    for index in range(len(states)):
        if chosen[index] and not is_over(states[index]):
            illegal[index] = not play(states[index], neighbours, circles[index])
