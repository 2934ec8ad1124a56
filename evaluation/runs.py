"""Reading the run folders that training writes. docs/formats.md lists what they hold."""

import csv
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NotRequired, cast

from ..core.checks import InputError
from ..core.files import PathLike, as_path, parse_document
from ..envs.game import Description
from ..networks.plain_modules import is_users

VERSION = 1
PLAN = "run.json"
LOG = "progress.csv"

SCORE = "evaluation/score"
# Each of these is 1 for perfect play.
EXACT_MEASURES = ("evaluation/accuracy", "evaluation/of_winnable", "evaluation/of_optimum")

# The log at one checkpoint: `steps`, `seconds`, and the metrics `evaluation/*` and `train/*`.
Row = dict[str, float]

_BUILT_IN_ALGORITHMS = ("ppo", "alphazero", "distill", "td", "selfplay")

_REQUIRED_IN_A_PLAN = {"game": str, "rules": dict, "algo": str, "seed": int, "settings": dict}
_OPTIONAL_IN_A_PLAN = {
    "network": str,
    "network_kwargs": dict,
    "network_layout": str,
    "curriculum": list,
    "uniform_curriculum": bool,
}


class Plan(Description):
    """What a run was asked to do, as its run.json says."""

    algo: str
    seed: int
    device: str
    settings: dict[str, Any]
    network: NotRequired[str]  # a plain module's name, or a user's class's; else absent
    network_kwargs: NotRequired[dict[str, Any]]  # what a user's class is made with, if anything
    # A hash of a user's network: its layers, the functions that it calls, and any arguments that
    # JSON cannot hold. Where two runs both have one, different hashes mean different networks.
    network_layout: NotRequired[str]
    curriculum: NotRequired[list[int | None]]  # the `cards` of each stage, if there are several
    # Whether its short starts are uniform, which `rules` cannot say if it ends on whole deals.
    uniform_curriculum: NotRequired[bool]


def run_folders(paths: PathLike | Sequence[PathLike]) -> list[Path]:
    """Find the runs at `paths`, each of which is a run folder or holds seed-N run folders.

    A run that is named twice counts once.
    """
    if isinstance(paths, str | os.PathLike):
        paths = [paths]

    found: dict[Path, Path] = {}  # by the real path of the plan
    for path in map(as_path, paths):
        plans = [path / PLAN] if (path / PLAN).exists() else sorted(path.glob(f"seed-*/{PLAN}"))
        if not plans:
            raise InputError(f"{path} is not a run folder, and holds no seed-N run folders")
        for plan in plans:
            found[plan.resolve()] = plan.parent
    return list(found.values())


def read_plan(folder: Path) -> Plan:
    """Read a run's run.json, and check the type of each part. Unused settings are left out."""
    path = folder / PLAN
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {PLAN}")
    plan = parse_document(path.read_bytes(), "run", VERSION, path)

    for key, kind in _REQUIRED_IN_A_PLAN.items():
        if not isinstance(plan.get(key), kind):
            raise InputError(f"{path} is damaged: {key} is missing or wrong")
    for key, kind in _OPTIONAL_IN_A_PLAN.items():
        if key in plan and not isinstance(plan[key], kind):
            raise InputError(f"{path} is damaged: its {key} is wrong")

    # Releases up to 0.2.0 stored these too, and they would set apart runs of one method.
    for name in unused_settings(plan["game"], plan["algo"], plan.get("network")):
        plan["settings"].pop(name, None)
    return cast(Plan, plan)


def unused_settings(game: str, algo: str, network: str | None) -> dict[str, str]:
    """The settings that a built-in algorithm has, but that do nothing in such a run.

    Args:
        game: the game's name.
        algo: the algorithm's name. A user's own algorithm may read any of its settings.
        network: None for the algorithm's own, a plain module's name, or other text for a user's.

    Returns:
        The reason for each, by its name in run.json.
    """
    unused: dict[str, str] = {}
    if algo not in _BUILT_IN_ALGORITHMS:
        return unused

    if game == "solitaire" and algo == "ppo":
        unused["baseline_share"] = "the solitaire has no opponent"
        unused["past_selves"] = "the solitaire has no opponent"
    if game == "pencil" and algo != "ppo" and network is not None:
        unused["features"] = "only the built-in network reads hand-made features"
    if algo == "td" and network is not None:
        unused["architecture"] = "it chooses among the built-in networks"
    if is_users(network):
        unused["width"] = "your own network takes its sizes from network_kwargs"
        unused["layers"] = "your own network takes its sizes from network_kwargs"
    return unused


def read_log(folder: Path) -> list[Row]:
    """Read a run's progress.csv: a row for each checkpoint, in order of steps."""
    path = folder / LOG
    if not path.exists():
        raise InputError(f"{folder} has no checkpoint yet")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [_finite_cells(line) for line in csv.DictReader(file)]
        rows = [row for row in rows if row]  # a spreadsheet may have added blank ones
        return sorted(rows, key=lambda row: row["steps"])
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        # A row has no steps, more cells than there are columns, or a cell that is not a number.
        raise InputError(f"{path} is damaged: {error}") from None


def _finite_cells(line: Mapping[str, str]) -> Row:
    numbers = {name: float(cell) for name, cell in line.items() if cell}
    return {name: number for name, number in numbers.items() if math.isfinite(number)}


def measure(rows: Sequence[Row]) -> str:
    """The column that ranks these checkpoints: an exact measure if all have it, else the score."""
    for name in EXACT_MEASURES:
        if all(name in row for row in rows):
            return name
    return SCORE
