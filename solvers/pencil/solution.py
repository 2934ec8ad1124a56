"""`solve_pencil`: all that the solver can say of one position, in one call."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...core.arrays import State
from ...core.checks import flag, number
from ...envs.pencil.position import Position
from ...envs.pencil.rules import PLY, circle_count
from .book import PLIES, Book
from .solver import DRAW, LOSS, VALUE_NAMES, WIN, Solver

# On a larger board a search might never end, so it has a time limit by default.
_MOST_ROWS_WITH_NO_LIMIT = 6
_LARGE_BOARD_SECONDS = 60.0


@dataclass(frozen=True)
class PencilSolution:
    """What `solve_pencil` found, for the player to move.

    Attributes:
        value: "win", "draw" or "loss"; or "unknown" if the time limit came first.
        win: the moves that win, in rising order.
        draw: the moves that draw.
        loss: the moves that lose.
        unknown: the moves that were not proved within the time limit.
        line: best play by both sides, as far as the time limit allowed.
        margin: what the mover wins by, if that was asked for and proved. The line then keeps it.
    """

    value: str
    win: list[int]
    draw: list[int]
    loss: list[int]
    unknown: list[int]
    line: list[int]
    margin: int | None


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
        moves: the moves so far, as indices, letters or text such as "a i b"; or a `Position`,
            which brings its own `rows`.
        rows: the size of the board.
        margin: also find what the mover wins by, when both play for the margin.
        time_limit: in seconds. The default is none, or 60 beyond 6 rows.
        memory_mb: the most memory for the transposition table. Less can be slower, but changes no
            answer.
        book: whether to take early values from the opening book, or to prove everything.

    Returns:
        The value for the player to move, the legal moves by their results, and a line of best play.
    """
    position = moves if isinstance(moves, Position) else Position(moves, rows)
    by_margin = flag("margin", margin)
    seconds = _seconds_allowed(time_limit, position.rows)
    solver = Solver(position.rows, memory_mb, book=None if flag("book", book) else Book())
    state = position.state()
    legal = sorted(solver.moves(state))

    # The time limit may end the block at any search, so each finding is kept as soon as it is made.
    value = solver.book.value(position)
    move_values: dict[int, int] = {}
    best_margin = None
    line = []
    with solver.within(seconds):
        for move, move_value in solver.move_values(state):
            move_values[move] = move_value
        value = max(move_values.values()) if legal else solver.value(state)
        if by_margin:
            best_margin = solver.margin(state)
        target = value if best_margin is None else best_margin
        for move in _best_line(solver, state, target, by_margin):
            line.append(move)

    if WIN in move_values.values():  # one winning move settles it, even with others unproved
        value = WIN
    return PencilSolution(
        value=VALUE_NAMES[value],
        win=[move for move in legal if move_values.get(move) == WIN],
        draw=[move for move in legal if move_values.get(move) == DRAW],
        loss=[move for move in legal if move_values.get(move) == LOSS],
        unknown=[move for move in legal if move not in move_values],
        line=line,
        margin=best_margin,
    )


def _seconds_allowed(time_limit: float | None, rows: int) -> float | None:
    if time_limit is not None:
        return number("time_limit", time_limit, 0)
    return _LARGE_BOARD_SECONDS if rows > _MOST_ROWS_WITH_NO_LIMIT else None


def _best_line(solver: Solver, state: State, target: int, by_margin: bool) -> Iterator[int]:
    """Yield moves to the end of the game that keep `target`, which is a margin or else a value."""
    last_ply = circle_count(solver.rows) - 1  # one circle stays empty
    while state[PLY] < last_ply:
        move = _move_keeping(solver, state, target, by_margin)
        yield move
        state = solver.after(state, move)
        target = -target


def _move_keeping(solver: Solver, state: State, target: int, by_margin: bool) -> int:
    if not by_margin:
        if state[PLY] < PLIES:
            known = solver.book.look_up(Position.from_state(state))
            if known is not None:
                return known.move
        if target == LOSS:
            return solver.moves(state)[0]  # every move keeps a loss

    move = solver.move_forcing(state, target)
    assert move is not None, "the target was proved"
    return move
