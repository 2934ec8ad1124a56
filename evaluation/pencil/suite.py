"""The bundled suite of solver-labelled pencil positions, and how it is made."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from ...core.arrays import State
from ...core.files import PathLike, as_path, parse_document, stamp, write_file
from ...core.jobs import job_folder
from ...core.progress import Progress, reporting
from ...core.workers import Workers
from ...envs.common import place_name
from ...envs.pencil.afterstates import empty_circles
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ...solvers.pencil.book import LETTERS
from ...solvers.pencil.solver import WIN
from ..task import BestMoveTask
from .holdout import ONE_IN, held_out
from .labelling import label, sample_positions

VERSION = 1
VARIANT = Pencil(6)
FILLED = "."  # in place of a result

# By numbers placed. The earliest positions are fewer, since they are slow to solve.
STAGES = {"early": range(6, 10), "middle": range(10, 14), "late": range(14, 18)}
_POSITIONS_BY_PLY = {6: 100, 7: 100} | dict.fromkeys(range(8, 18), 300)
SIZE = sum(_POSITIONS_BY_PLY.values())

_PATH = Path(__file__).with_name("suite.json")
_SEED = 1_000_000_007
_FEWEST_TO_LABEL = 10  # in one attempt
_VALUES = {letter: value for value, letter in LETTERS.items()} | {FILLED: np.nan}

Row = tuple[str, str]  # a case as its file holds it: the moves' letters, and the results


class Case(NamedTuple):
    """A position in which some moves are better than others."""

    position: Position
    results: str  # for each circle: W, D or L for the mover, or FILLED

    @property
    def is_won(self) -> bool:
        return LETTERS[WIN] in self.results


class SuiteSummary(TypedDict):
    suite: str  # the file's path
    positions: int


@cache
def cases() -> list[Case]:
    """The bundled suite. It is shuffled, so any first part is a fair sample."""
    return read_cases(_PATH)


def as_task(chosen: Sequence[Case]) -> BestMoveTask:
    """The task of finding a best move in each of these cases."""
    starts = np.stack([case.position.state() for case in chosen])
    values = [[_VALUES[letter] for letter in case.results] for case in chosen]
    return BestMoveTask(VARIANT, starts, np.array(values, np.float32))


def read_cases(path: Path) -> list[Case]:
    """Read a file in the suite's format."""
    document = parse_document(path.read_bytes(), "suite", VERSION, path)
    return [Case(Position(moves), results) for moves, results in document["positions"]]


def write_cases(path: PathLike, rows: Sequence[Row]) -> None:
    """Write a file in the suite's format, with a case on each line."""
    text = json.dumps(stamp("suite", VERSION) | {"positions": rows})
    write_file(path, text.replace("], ", "],\n") + "\n")


def case_row(state: State, values: Sequence[float]) -> Row | None:
    """A position and its moves' values as a row of the file, or None if the moves are all alike."""
    results = ""
    for value, is_empty in zip(values, empty_circles(state[None])[0], strict=True):
        results += LETTERS[int(value)] if is_empty else FILLED
    if len(set(results) - {FILLED}) < 2:
        return None
    moves = Position.from_state(state).moves
    return " ".join(map(place_name, moves)), results


def build_suite(
    out: PathLike, *, workers: int = 1, ray: str | None = None, progress: Progress | bool = False
) -> SuiteSummary:
    """Label held-out pencil positions in which the mover is not lost and the choice matters.

    Args:
        out: a folder for the work and for `suite.json`. The same call resumes it.
        workers: how many processes to use.
        ray: the address of a Ray cluster to put them on.
        progress: True for a bar, or a function of (done, total, note).

    Returns:
        The file's path, and how many positions it holds.
    """
    pool = Workers(workers, ray)
    folder = as_path(out)
    path = folder / "suite.json"
    rows: list[Row] = []

    with job_folder(folder, {"job": "suite"}), reporting(progress, "Labelling positions") as report:
        for ply, wanted in _POSITIONS_BY_PLY.items():
            found: dict[str, str] = {}  # by moves, so that none is taken twice
            attempt = 0
            while len(found) < wanted:
                report(len(rows) + len(found), SIZE, f"{ply} numbers placed")
                found.update(_find_rows(ply, wanted - len(found), attempt, pool, folder))
                attempt += 1
            rows += list(found.items())[:wanted]

        order = np.random.default_rng(_SEED).permutation(len(rows))
        write_cases(path, [rows[index] for index in order])
    return {"suite": str(path), "positions": len(rows)}


def _find_rows(ply: int, missing: int, attempt: int, pool: Workers, folder: Path) -> list[Row]:
    """Label about `missing` held-out positions, and keep those in which the choice matters."""
    rng = np.random.default_rng([_SEED, ply, attempt])
    samples = ONE_IN * max(missing, _FEWEST_TO_LABEL)
    states = sample_positions(VARIANT, np.full(samples, ply), rng)
    states = states[held_out(states, VARIANT.rows)]

    labels = list(label(VARIANT, states, pool, folder, f"ply{ply}-{attempt}"))
    rows = [case_row(state, values) for state, values in zip(states, labels, strict=True)]
    return [row for row in rows if row is not None]
