"""The bundled suite of solver-labelled pencil positions."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from ...core.arrays import Array
from ...core.files import PathLike, as_path, parse_document, stamp, write_file
from ...core.jobs import Workers, job_folder
from ...core.progress import Progress, reporting
from ...envs.common import place_name
from ...envs.pencil.afterstates import empty_circles
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ...solvers.pencil.book import LETTERS
from .holdout import held_out
from .labelling import label, sample_positions

VERSION = 1
VARIANT = Pencil(6)
STAGES = {
    "early": range(6, 10),
    "middle": range(10, 14),
    "late": range(14, 18),
}  # by numbers placed
_PATH = Path(__file__).with_name("suite.json")
_POSITIONS_BY_PLY = {6: 100, 7: 100} | dict.fromkeys(range(8, 18), 300)
SIZE = sum(_POSITIONS_BY_PLY.values())
_SEED = 1_000_000_007


class Case(NamedTuple):
    position: Position
    results: str  # for each circle: W, D or L for the mover, or a dot if it is filled

    def is_best(self, move: int) -> bool:
        """A fault is -1."""
        return move >= 0 and self.results[move] == self.best

    @property
    def best(self) -> str:
        return "W" if "W" in self.results else "D"


class SuiteSummary(TypedDict):
    suite: str  # the file's path
    positions: int


@cache
def cases() -> list[Case]:
    """In a shuffled order, so that any first part is a fair sample."""
    stored = parse_document(_PATH.read_bytes(), "suite", VERSION, _PATH)["positions"]
    return [Case(Position(moves), results) for moves, results in stored]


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
    pool, folder, rows = Workers(workers, ray), as_path(out), list[tuple[str, str]]()
    with job_folder(folder, {"job": "suite"}), reporting(progress, "Labelling positions") as report:
        for ply, wanted in _POSITIONS_BY_PLY.items():
            found: dict[str, str] = {}
            attempt = 0
            while len(found) < wanted:
                report(len(rows) + len(found), SIZE, f"{ply} numbers placed")
                rng = np.random.default_rng([_SEED, ply, attempt])
                states = sample_positions(
                    VARIANT, np.full(16 * max(wanted - len(found), 10), ply), rng
                )
                states = states[held_out(states, VARIANT.rows)]
                labels = label(VARIANT, states, pool, folder, f"ply{ply}-{attempt}")
                found |= _with_a_choice(states, list(labels))
                attempt += 1
            rows += list(found.items())[:wanted]
        shuffled = [rows[index] for index in np.random.default_rng(_SEED).permutation(len(rows))]
        text = json.dumps(stamp("suite", VERSION) | {"positions": shuffled})
        write_file(folder / "suite.json", text.replace("], ", "],\n") + "\n")
    return {"suite": str(folder / "suite.json"), "positions": len(rows)}


def _with_a_choice(states: Array, labels: list[list[int]]) -> dict[str, str]:
    found = {}
    for state, values, empty in zip(states, labels, empty_circles(states), strict=True):
        results = "".join(
            LETTERS[value] if legal else "." for value, legal in zip(values, empty, strict=True)
        )
        if len(set(results) - {"."}) > 1:
            found[" ".join(map(place_name, Position.from_state(state).moves))] = results
    return found
