"""The rules of the pencil game, as kernels.

Two players take turns to write in the empty circles of a triangle: each a 1, then each a 2, and so
on. The one circle left over is the black hole, and the player whose numbers round it have the lower
sum wins. Circles are numbered row by row from the top, and seat 0 moves first.

A state is one flat int16 array: five planes with an entry for each circle, then two more entries.

    plane 0   the first player's number in each circle, or 0
    plane 1   the sum of the first player's numbers round each circle
    plane 2   the second player's numbers
    plane 3   the second player's sums
    plane 4   1 where a circle is empty
    PLY       how many moves have been made
    FORFEIT   0, or 1 + the seat that moved illegally
"""

from functools import cache

import numpy as np

from ...core.arrays import Actions, Booleans, Integers, State, States
from ...core.bits import lowest_bit
from ...core.jit import inline, kernel
from ...core.lanes import bits_equal

ROWS = (2, 5, 6, 9, 10)  # the triangles with an odd number of circles, so that one is left over
MAX_NEIGHBOURS = 6

# A seat's planes start at plane `SEAT_PLANES * seat`, and NUMBERS and SUMS count from there.
SEAT_PLANES = 2
NUMBERS = 0
SUMS = 1
EMPTY = 4
PLANES = 5

# The entries after the planes, counted from the end.
PLY = -2
FORFEIT = -1

# The steps to a circle's neighbours, as (rows down, places across). They run clockwise from the
# upper left, which is the order in which people count the score.
_DIRECTIONS = ((-1, -1), (-1, 0), (0, 1), (1, 1), (1, 0), (0, -1))

# A symmetry reorders the triangle's three sides: three rotations, then three reflections.
_SIDE_ORDERS = ((0, 1, 2), (1, 2, 0), (2, 0, 1), (1, 0, 2), (0, 2, 1), (2, 1, 0))


# The board.


def circle_count(rows: int) -> int:
    """How many circles a triangle of so many rows has."""
    return rows * (rows + 1) // 2


def coordinates(rows: int) -> list[tuple[int, int]]:
    """Each circle's row, and its place in that row."""
    return [(row, place) for row in range(rows) for place in range(row + 1)]


@cache
def neighbour_table(rows: int) -> Integers:
    """The circles that touch each circle, padded with -1: [circles, MAX_NEIGHBOURS]."""
    circle_at = {point: circle for circle, point in enumerate(coordinates(rows))}
    table = np.full((len(circle_at), MAX_NEIGHBOURS), -1, np.int64)
    for (row, place), circle in circle_at.items():
        around = [(row + down, place + across) for down, across in _DIRECTIONS]
        neighbours = [circle_at[point] for point in around if point in circle_at]
        table[circle, : len(neighbours)] = neighbours
    return table


@cache
def symmetries(rows: int) -> Integers:
    """The circle that each circle goes to under each rotation and reflection: [6, circles].

    The first of the six changes nothing.
    """
    # A circle is known by its distances to the right side, the left side and the bottom.
    distances = [(row - place, place, rows - 1 - row) for row, place in coordinates(rows)]
    circle_at = {point: circle for circle, point in enumerate(distances)}

    images = []
    for first, second, third in _SIDE_ORDERS:
        moved = [(point[first], point[second], point[third]) for point in distances]
        images.append([circle_at[point] for point in moved])
    return np.array(images)


def forfeit_margin(rows: int) -> int:
    """What a forfeit loses by: the sum of the six highest numbers, which no real loss exceeds."""
    highest_number = circle_count(rows) // 2
    falling_numbers = range(highest_number, 0, -1)
    return sum(falling_numbers[:MAX_NEIGHBOURS])


def new_states(rows: int, count: int) -> States:
    """Empty boards, [count, state size]."""
    circles = circle_count(rows)
    states = np.zeros((count, PLANES * circles + 2), np.int16)
    states[:, EMPTY * circles : PLY] = 1
    return states


# Reading a state.


@inline
def circles_of(state: State) -> int:
    """How many circles the board has."""
    return len(state) // PLANES  # rounding down drops the two entries after the planes


@inline
def mover(state: State) -> int:
    """The seat to move."""
    return state[PLY] & 1


@inline
def next_number(state: State) -> int:
    """The number that the mover writes."""
    return (state[PLY] >> 1) + 1


@inline
def is_empty(state: State, circle: int) -> bool:
    return state[EMPTY * circles_of(state) + circle] != 0


@inline
def empty_bits(state: State) -> int:
    """A bit for each circle, set if it is empty."""
    circles = circles_of(state)
    return bits_equal(state, EMPTY * circles, circles, 1)


@inline
def is_over(state: State) -> bool:
    """Whether only the hole is left, or someone has forfeited."""
    return state[PLY] == circles_of(state) - 1 or state[FORFEIT] != 0


@inline
def lead(state: State, seat: int, circle: int) -> int:
    """What `seat` wins by if `circle` is the hole: the other player's sum less their own."""
    circles = circles_of(state)
    other_seat = 1 - seat
    other_sum = state[(SEAT_PLANES * other_seat + SUMS) * circles + circle]
    own_sum = state[(SEAT_PLANES * seat + SUMS) * circles + circle]
    return other_sum - own_sum


@kernel
def margin(state: State, seat: int, forfeit: int) -> int:
    """What `seat` won a finished game by, where a forfeit is worth `forfeit`."""
    if state[FORFEIT]:
        return -forfeit if state[FORFEIT] == 1 + seat else forfeit
    hole = lowest_bit(empty_bits(state))
    return lead(state, seat, hole)


# Making moves. `neighbours` is the board's `neighbour_table`.


@inline
def write(state: State, neighbours: Integers, seat: int, number: int, circle: int) -> None:
    """Write a seat's number in an empty circle, and add it to their sums round about."""
    circles = circles_of(state)
    numbers_start = (SEAT_PLANES * seat + NUMBERS) * circles
    sums_start = (SEAT_PLANES * seat + SUMS) * circles

    # Unsigned indices spare Numba's test for negative ones.
    state[np.uint64(numbers_start + circle)] = number
    state[np.uint64(EMPTY * circles + circle)] = 0
    for side in range(MAX_NEIGHBOURS):
        neighbour = neighbours[np.uint64(circle), side]
        # The table's padding adds zero to the entry before the plane, which spares a branch.
        state[np.uint64(sums_start + neighbour)] += number * (neighbour >= 0)
    state[PLY] += 1


@kernel
def play(state: State, neighbours: Integers, circle: int) -> bool:
    """Make the mover's move in place, and say whether it was legal. An illegal one forfeits."""
    if not is_empty(state, circle):
        state[FORFEIT] = 1 + mover(state)
        return False
    write(state, neighbours, mover(state), next_number(state), circle)
    return True


@kernel
def play_all(state: State, neighbours: Integers, circles: Actions) -> int:
    """Make these moves in turn, and return how many were made before any illegal one."""
    for count in range(len(circles)):
        if not play(state, neighbours, circles[count]):
            return count
    return len(circles)


@kernel
def play_batch(
    states: States, neighbours: Integers, circles: Actions, chosen: Booleans, illegal: Booleans
) -> None:
    """Move in each of the chosen games that is not over, and mark in `illegal` the forfeits."""
    for index in range(len(states)):
        if chosen[index] and not is_over(states[index]):
            legal = play(states[index], neighbours, circles[index])
            illegal[index] = not legal
