"""Reading the run folders that training writes. docs/formats.md lists what they hold."""

import csv
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NotRequired, cast

from ..core.checks import InputError
from ..core.files import PathLike, as_path, parse_document
from ..envs.game import Description

VERSION = 1
PLAN, LOG = "run.json", "progress.csv"
SCORE = "evaluation/score"
EXACT_MEASURES = ("evaluation/accuracy", "evaluation/of_winnable")  # each is 1 for perfect play

Row = dict[
    str, float
]  # the figures at one checkpoint: `steps`, `seconds`, `evaluation/*` and `train/*`


class Plan(Description):
    """What a run was asked to do."""

    algo: str
    seed: int
    device: str
    settings: dict[str, Any]
    network: NotRequired[str]  # "mlp", or the name of a user's class; absent for a built-in network
    curriculum: NotRequired[list[int | None]]  # the `cards` of each stage, if there are several


def run_folders(paths: PathLike | Sequence[PathLike]) -> list[Path]:
    """The runs at `paths`, each of which is a run folder or holds seed-N run folders. A run named twice counts once."""
    found: dict[Path, Path] = {}
    for path in map(as_path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        plans = [path / PLAN] if (path / PLAN).exists() else sorted(path.glob(f"seed-*/{PLAN}"))
        if not plans:
            raise InputError(f"{path} is not a run folder, and holds no seed-N run folders")
        found |= {plan.resolve(): plan.parent for plan in plans}
    return list(found.values())


def read_plan(folder: Path) -> Plan:
    if not (folder / PLAN).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {PLAN}")
    plan = parse_document((folder / PLAN).read_bytes(), "run", VERSION, folder / PLAN)
    for key, kind in {
        "game": str,
        "rules": dict,
        "algo": str,
        "seed": int,
        "settings": dict,
    }.items():
        if not isinstance(plan.get(key), kind):
            raise InputError(f"{folder / PLAN} is damaged: {key} is missing or wrong")
    if not isinstance(plan.get("network", ""), str) or not isinstance(
        plan.get("curriculum", []), list
    ):
        raise InputError(f"{folder / PLAN} is damaged: its network or curriculum is wrong")
    return cast(Plan, plan)


def read_log(folder: Path) -> list[Row]:
    """A row for each checkpoint, in order of steps, without the figures that it left blank."""
    if not (folder / LOG).exists():
        raise InputError(f"{folder} has no checkpoint yet")
    try:
        with (folder / LOG).open(encoding="utf-8-sig", newline="") as file:
            rows = [
                {
                    name: float(cell)
                    for name, cell in row.items()
                    if cell and math.isfinite(float(cell))
                }
                for row in csv.DictReader(file)
            ]
        return sorted(filter(None, rows), key=lambda row: row["steps"])
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise InputError(f"{folder / LOG} is damaged: {error}") from None


def measure(rows: Sequence[Row]) -> str:
    """The column that ranks these checkpoints: the exact measure if every one has it, and otherwise the score."""
    return next((name for name in EXACT_MEASURES if all(name in row for row in rows)), SCORE)
