"""Everything about one position, in one call."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...core.arrays import Array
from ...core.checks import flag, number
from ...envs.pencil.position import Position
from ...envs.pencil.rules import PLY
from .book import PLIES, ROWS, Book
from .solver import DRAW, LOSS, VALUE_NAMES, WIN, Solver

_LARGE_BOARD_SECONDS = 60.0


@dataclass(frozen=True)
class PencilSolution:
    """For the player to move. Whatever the time limit cut short is "unknown", or None, or left out of the line."""

    value: str
    win: list[int]
    draw: list[int]
    loss: list[int]
    unknown: list[int]
    line: list[int]  # best play by both sides
    margin: int | None  # if asked for; the line then keeps it


def solve_pencil(
    moves: Position | str | Iterable[int | str] = (),
    *,
    rows: int = 6,
    margin: bool = False,
    time_limit: float | None = None,
    memory_mb: int = 256,
    book: bool = True,
) -> PencilSolution:
    """Value a position of the pencil game, and every legal move.

    Args:
        moves: the moves so far, as indices, letters or text such as "a i b"; or a `Position`, which brings its `rows`.
        rows: the size of the board.
        margin: also find what the mover wins by, when both play for the margin.
        time_limit: in seconds. The default is none, or 60 beyond 6 rows.
        memory_mb: the most memory for the transposition table. Less can be slower, but changes no answer.
        book: whether to take early values from the opening book, or to prove everything.

    Returns:
        The value for the player to move, the legal moves by their results, and a line of best play.
    """
    position = moves if isinstance(moves, Position) else Position(moves, rows)
    margin = flag("margin", margin)
    default_seconds = _LARGE_BOARD_SECONDS if position.rows > ROWS else None
    seconds = default_seconds if time_limit is None else number("time_limit", time_limit, 0)
    solver, state = (
        Solver(position.rows, memory_mb, None if flag("book", book) else Book()),
        position.state(),
    )
    legal, values = sorted(solver.moves(state)), dict[int, int]()
    value, exact, line = solver.book.value(position), None, []
    with solver.within(seconds):
        for move, move_value in solver.move_values(state):
            values[move] = move_value
        value = max(values.values()) if legal else solver.value(state)
        exact = solver.margin(state) if margin else None
        target = value if exact is None else exact
        for _ in range(len(legal) - 1):  # one circle stays empty
            line.append(_line_move(solver, state, target, margin))
            state, target = solver.after(state, line[-1]), -target
    if WIN in values.values():
        value = WIN
    win, draw, loss, unknown = (
        [move for move in legal if values.get(move) == kind] for kind in (WIN, DRAW, LOSS, None)
    )
    return PencilSolution(VALUE_NAMES[value], win, draw, loss, unknown, line, exact)


def _line_move(solver: Solver, state: Array, target: int, by_margin: bool) -> int:
    if (
        not by_margin
        and state[PLY] < PLIES
        and (known := solver.book.look_up(Position.from_state(state)))
    ):
        return known[0]
    move = solver.move_forcing(state, target) if by_margin or target != LOSS else None
    return solver.moves(state)[0] if move is None else move
