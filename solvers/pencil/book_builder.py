"""Building the opening book."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations
from pathlib import Path
from typing import TypedDict

from ...core.checks import one_of
from ...core.files import PathLike, as_path, write_file
from ...core.jobs import Workers, job_folder, run_chunks
from ...core.progress import Progress, reporting
from ...envs.common import place_name
from ...envs.pencil import rules
from ...envs.pencil.position import Position
from .best_move import best_move
from .book import LETTERS, PLIES, ROWS, Book, canonical
from .solver import VALUE_NAMES, WIN, Solver

Moves = tuple[int, ...]

_VALUES_A_CHUNK = 240
_MOVES_A_CHUNK = (1, 1, 4, 10, 20)  # by ply


class BookSummary(TypedDict):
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
    """Solve every position with up to four numbers placed, and choose `perfect`'s first moves. No book is consulted.

    Args:
        out: a folder for the work and for `book.json`. The same call resumes it.
        rows: 6, or 5 for the smaller board.
        workers: how many processes to use.
        ray: the address of a Ray cluster to put them on.
        progress: True for a bar, or a function of (done, total, note).

    Returns:
        The file's path, how much it holds, and the value of the empty board.
    """
    rows, pool, folder = one_of("rows", rows, (5, ROWS)), Workers(workers, ray), as_path(out)
    with (
        job_folder(folder, {"job": "book", "rows": rows}),
        reporting(progress, "Building the book") as report,
    ):
        values = _solve_last_ply(rows, pool, folder, report)
        book = Book(rows, {}, _back_up(values, rows))
        book.positions.update(_choose_moves(book, pool, folder, report))
        write_file(folder / "book.json", book.to_json())
    return {
        "book": str(folder / "book.json"),
        "positions": len(book.positions),
        "values": len(values) + len(book.move_values),
        "value": book.positions[""][1],
    }


def _solve_last_ply(rows: int, pool: Workers, folder: Path, report: Progress) -> dict[str, int]:
    """The value of each position on the book's last ply. Orders of the same circles go together, and share proofs."""
    distinct: dict[str, Moves] = {}
    for circles in combinations(range(rules.circle_count(rows)), PLIES - 1):
        for moves in permutations(circles):
            distinct.setdefault(canonical(moves, rows)[0], moves)
    waiting, values = list(distinct.values()), list[int]()
    chunks = [
        waiting[start : start + _VALUES_A_CHUNK]
        for start in range(0, len(waiting), _VALUES_A_CHUNK)
    ]
    for solved in run_chunks(partial(_values, rows), chunks, pool, folder, "values"):
        values += solved
        report(len(values), len(waiting), "values")
    return dict(zip(distinct, values, strict=True))


def _values(rows: int, chunk: list[Moves]) -> list[int]:
    solver, value = Solver(rows, book=Book()), WIN
    return [value := solver.value(Position(moves, rows).state(), guess=value) for moves in chunk]


def _back_up(last_values: dict[str, int], rows: int) -> dict[str, str]:
    """The value of every move in each earlier position, by negamax."""
    circles, values, move_values = range(rules.circle_count(rows)), dict(last_values), {}
    for ply in reversed(range(PLIES - 1)):
        for name in {canonical(moves, rows)[0] for moves in permutations(circles, ply)}:
            position = Position(name, rows)
            results = {
                move: -values[canonical((*position.moves, move), rows)[0]]
                for move in position.empty
            }
            values[name] = max(results.values())
            move_values[name] = "".join(
                LETTERS[results[move]] if move in results else "." for move in circles
            )
    return dict(sorted(move_values.items(), key=lambda item: (len(item[0]), item[0])))


def _choose_moves(
    book: Book, pool: Workers, folder: Path, report: Progress
) -> dict[str, list[str]]:
    """A move for each position that `perfect` can meet in its own games, from either seat."""
    levels, chosen = [[""], sorted(set(_replies(Position(rows=book.rows))))], dict[str, list[str]]()
    for ply, size in enumerate(_MOVES_A_CHUNK):
        chunks = [levels[ply][start : start + size] for start in range(0, len(levels[ply]), size)]
        for done, entries in enumerate(
            run_chunks(partial(_best_moves, book), chunks, pool, folder, f"ply{ply}")
        ):
            report(done, len(chunks), f"move {ply + 1} of {PLIES}")
            chosen |= entries
        played = (Position(name, book.rows).play(chosen[name][0]) for name in levels[ply])
        levels.append(sorted({reply for position in played for reply in _replies(position)}))
    return chosen


def _replies(position: Position) -> Iterator[str]:
    return (canonical((*position.moves, circle), position.rows)[0] for circle in position.empty)


def _best_moves(book: Book, names: list[str]) -> dict[str, list[str]]:
    solver = Solver(book.rows, book=book)
    choices = {
        name: best_move(solver, Position(name, book.rows).state(), None, math.inf) for name in names
    }
    return {name: [place_name(move), VALUE_NAMES[value]] for name, (move, value) in choices.items()}
