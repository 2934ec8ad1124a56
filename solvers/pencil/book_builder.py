"""Building the opening book: solve its last ply, back the values up, and choose the moves."""

import math
from functools import partial
from itertools import combinations, permutations
from pathlib import Path
from typing import TypedDict, TypeVar

from ...core.checks import one_of
from ...core.files import PathLike, as_path, write_file
from ...core.jobs import job_folder, run_chunks
from ...core.progress import Progress, reporting
from ...core.workers import Workers
from ...envs.common import place_name
from ...envs.pencil import rules
from ...envs.pencil.position import Position
from .best_move import best_move
from .book import FILLED, LETTERS, PLIES, ROWS, Book, canonical
from .solver import VALUE_NAMES, WIN, Solver

Moves = tuple[int, ...]
Item = TypeVar("Item")

_LAST_PLY = PLIES - 1

# How many positions make a chunk of work. A stored job can resume only with the same sizes.
_VALUES_IN_A_CHUNK = 240
_MOVES_IN_A_CHUNK = (1, 1, 4, 10, 20)  # by ply, since an earlier move takes longer to choose


class BookSummary(TypedDict):
    """What `build_book` made."""

    book: str  # the file's path
    positions: int  # for which it holds `perfect`'s move
    values: int  # positions whose value it holds, up to symmetry
    value: str  # of the empty board


def build_book(
    out: PathLike,
    *,
    rows: int = ROWS,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = False,
) -> BookSummary:
    """Solve every position with up to four numbers placed, and choose `perfect`'s first moves.

    The bundled book is not consulted.

    Args:
        out: a folder for the work and for `book.json`. The same call resumes it.
        rows: 6, or 5 for the smaller board.
        workers: how many processes to use.
        ray: the address of a Ray cluster to put them on.
        progress: True for a bar, or a function of (done, total, note).

    Returns:
        The file's path, how much it holds, and the value of the empty board.
    """
    rows = one_of("rows", rows, (5, ROWS))
    pool = Workers(workers, ray)
    folder = as_path(out)
    path = folder / "book.json"

    with (
        job_folder(folder, {"job": "book", "rows": rows}),
        reporting(progress, "Building the book") as report,
    ):
        last_values = _solve_last_ply(rows, pool, folder, report)
        move_values = _back_up(last_values, rows)
        positions = _choose_moves(Book(rows, move_values=move_values), pool, folder, report)
        write_file(path, Book(rows, positions, move_values).to_json())

    _, value_of_empty_board = positions[""]
    return {
        "book": str(path),
        "positions": len(positions),
        "values": len(last_values) + len(move_values),
        "value": value_of_empty_board,
    }


def _solve_last_ply(rows: int, pool: Workers, folder: Path, report: Progress) -> dict[str, int]:
    """The value of each position on the book's last ply, by name."""
    # The orders of one set of circles stay together, since they share most of their proofs.
    moves_by_name: dict[str, Moves] = {}
    for circles in combinations(range(rules.circle_count(rows)), _LAST_PLY):
        for moves in permutations(circles):
            moves_by_name.setdefault(_name(moves, rows), moves)

    chunks = _in_chunks(list(moves_by_name.values()), _VALUES_IN_A_CHUNK)
    values: list[int] = []
    for solved in run_chunks(partial(_solve_chunk, rows), chunks, pool, folder, name="values"):
        values += solved
        report(len(values), len(moves_by_name), "values")
    return dict(zip(moves_by_name, values, strict=True))


def _solve_chunk(rows: int, chunk: list[Moves]) -> list[int]:
    solver = Solver(rows, book=Book())
    values = []
    guess = WIN
    for moves in chunk:
        value = solver.value(Position(moves, rows).state(), guess)
        values.append(value)
        guess = value
    return values


def _back_up(last_values: dict[str, int], rows: int) -> dict[str, str]:
    """The value of every move in each earlier position, by negamax, as `Book.move_values`."""
    circles = range(rules.circle_count(rows))
    values = dict(last_values)
    move_values = {}
    for ply in reversed(range(_LAST_PLY)):
        names = {_name(moves, rows) for moves in permutations(circles, ply)}
        for name in names:
            position = Position(name, rows)
            results = {move: -values[_name_after(position, move)] for move in position.empty}
            values[name] = max(results.values())
            letters = [LETTERS[results[move]] if move in results else FILLED for move in circles]
            move_values[name] = "".join(letters)

    shortest_first = sorted(move_values, key=lambda name: (len(name), name))
    return {name: move_values[name] for name in shortest_first}


def _choose_moves(
    book: Book, pool: Workers, folder: Path, report: Progress
) -> dict[str, list[str]]:
    """A move for each position that `perfect` can meet in its own games, as `Book.positions`."""
    # In the first seat it meets the empty board, and in the second, any opening.
    names_by_ply = {0: [""], 1: _names_after_any_move([Position(rows=book.rows)])}

    chosen: dict[str, list[str]] = {}
    for ply in range(PLIES):
        chunks = _in_chunks(names_by_ply[ply], _MOVES_IN_A_CHUNK[ply])
        results = run_chunks(partial(_choose_chunk, book), chunks, pool, folder, name=f"ply{ply}")
        for done, entries in enumerate(results):
            report(done, len(chunks), f"move {ply + 1} of {PLIES}")
            chosen.update(entries)

        # Its next turn follows its own move, and then any reply.
        played = []
        for name in names_by_ply[ply]:
            move, _ = chosen[name]
            played.append(Position(name, book.rows).play(move))
        names_by_ply[ply + 2] = _names_after_any_move(played)
    return chosen


def _choose_chunk(book: Book, names: list[str]) -> dict[str, list[str]]:
    solver = Solver(book.rows, book=book)
    entries = {}
    for name in names:
        state = Position(name, book.rows).state()
        choice = best_move(solver, state, seconds=None, trap_nodes=math.inf)
        entries[name] = [place_name(choice.move), VALUE_NAMES[choice.value]]
    return entries


def _name(moves: Moves, rows: int) -> str:
    name, _ = canonical(moves, rows)
    return name


def _name_after(position: Position, move: int) -> str:
    return _name((*position.moves, move), position.rows)


def _names_after_any_move(positions: list[Position]) -> list[str]:
    names = set()
    for position in positions:
        for move in position.empty:
            names.add(_name_after(position, move))
    return sorted(names)


def _in_chunks(items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
