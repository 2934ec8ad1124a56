"""Scoring methods, each of one agent or several seeds, on one of the protocol's tasks."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.checks import InputError, one_of, printable
from ...core.files import PathLike
from ...core.progress import Progress, reporting, silent
from ...core.versions import library_versions
from ...core.workers import Workers
from ...entrants.entrant import Usage
from ...envs.solitaire.deals import check_redeal
from .. import runs
from ..contest import Contest, Options
from ..report.notebook import displayed
from ..stats.seeds import FEWEST_SEEDS, difference, improvement, interquartile_mean, mean_score
from .files import write_bench
from .methods import Method, read_methods
from .results import Bench, Comparison, MethodScore
from .tasks import TASKS, VERSION, Outcomes

_SEED = 0  # of the agents' random choices, which the protocol fixes

_log = logging.getLogger("blackhole_rl")


def bench(
    task: str,
    methods: Sequence[Any] | Mapping[str, Any] | str,
    *,
    redeal: int | None = None,
    out: PathLike | None = None,
    trust: str | Sequence[str] = (),
    move_time: float | None = None,
    own_folder: bool = False,
    keep_going: bool = False,
    network: Any = None,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = silent,
) -> Bench:
    """Score methods on a fixed task, by the protocol in docs/benchmark.md.

    Args:
        task: "pencil", "solitaire-18", "solitaire-33", "solitaire", "solitaire-hidden" or
            "solitaire-hidden-24".
        methods: a list of them, or a dict of them by name. A method is anything that `load` takes,
            a folder from `train_seeds`, or a list of agents with one for each seed. Specs with one
            "NAME=" label are one method.
        redeal: in the two hidden tasks, a seed by which other face-down cards are dealt under the
            same top cards, so that no agent can know them by heart.
        out: a folder for bench.json, bench.md and report.html, from which the same call resumes.
        trust, move_time, own_folder, keep_going, network, workers, ray, progress: as for
            `tournament`.

    Returns:
        What `blackhole bench --json` prints: the `protocol`, the `methods` in order with their
        scores and intervals, and the `comparisons` of each with each later one. Any `redeal` is
        there too.
    """
    chosen = TASKS[one_of("task", task, TASKS)]
    redeal = _check_redeal(task, redeal)
    entered = read_methods(methods, network)
    for method in entered:
        method.check_seeds()
    every_seed = [entry for method in entered for entry in method.seeds]
    options = Options(Workers(workers, ray), move_time, keep_going, own_folder, trust)
    contest = Contest(chosen.game, every_seed, _SEED, options)
    job = {
        "job": "bench",
        "protocol": VERSION,
        "task": task,
        "redeal": redeal,  # a job that was stored without it matches a None
        "agents": contest.names,
        **options.job_settings(),
    }

    with reporting(progress) as report, contest, contest.stored_in(out, job) as folder:
        outcomes = chosen.attempt(contest, report, redeal)
        attempts = _by_method(entered, outcomes, contest.usage)
        pairs = itertools.combinations(attempts, 2)
        result: Bench = {
            "protocol": VERSION,
            "task": task,
            "score": chosen.score,
            "positions": outcomes.successes.shape[1],
            "methods": [_score(attempt, chosen.binary) for attempt in attempts],
            "comparisons": [_compare(one, other, chosen.binary) for one, other in pairs],
            "versions": library_versions(),
        }
        if redeal is not None:
            result["redeal"] = redeal
        for attempt in attempts:
            for warning in attempt.warnings:
                _log.warning("%s", printable(f"{attempt.name}: {warning}."))
        if folder:
            curves = {each.name: each.run_folders for each in attempts if each.run_folders}
            write_bench(folder, result, curves)
    return displayed(result, result["methods"])


def _check_redeal(task: str, redeal: object) -> int | None:
    if redeal is not None and not TASKS[task].has_face_down_cards:
        hidden_tasks = [name for name, each in TASKS.items() if each.has_face_down_cards]
        raise InputError(
            f"redeal deals other face-down cards, and the task {task} has none: "
            f"it is for {' and '.join(hidden_tasks)}"
        )
    return check_redeal(redeal, hidden=True)


class _Attempt(NamedTuple):
    """How one method's seeds did."""

    name: str
    successes: Floats  # [seeds, starts]
    forfeits: int
    usage: list[Usage]
    run_folders: list[Path]
    warnings: list[str]


def _by_method(methods: list[Method], outcomes: Outcomes, usage: list[Usage]) -> list[_Attempt]:
    """Share out the contest's agents, which are the methods' seeds in order."""
    attempts = []
    first = 0
    for method in methods:
        agents = slice(first, first + len(method.seeds))
        successes = outcomes.successes[agents].astype(float)
        attempt = _Attempt(
            name=method.name,
            successes=successes,
            forfeits=int(outcomes.forfeits[agents].sum()),
            usage=usage[agents],
            run_folders=method.run_folders(),
            warnings=method.unfinished_seeds() + _identical_seeds(method, successes),
        )
        attempts.append(attempt)
        first = agents.stop
    return attempts


def _identical_seeds(method: Method, successes: Floats) -> list[str]:
    """A warning for each seed that did just as well as an earlier one at every start."""
    warnings = []
    first_with: dict[bytes, int] = {}
    for seed, row in enumerate(successes):
        earlier = first_with.setdefault(row.tobytes(), seed)
        if earlier != seed and not _is_perfect(row):  # perfect seeds are bound to be alike
            warnings.append(
                f"its agents {earlier + 1} and {seed + 1} ({method.seeds[seed].name}) did exactly "
                "alike. If they are one agent, the intervals are too narrow"
            )
    return warnings


def _is_perfect(successes: Floats) -> bool:
    return bool((successes == 1).all())


def _score(attempt: _Attempt, binary: bool) -> MethodScore:
    score, interval = mean_score(attempt.successes, binary)
    iqm, iqm_interval = interquartile_mean(attempt.successes, binary)
    last_rows = [runs.read_log(folder)[-1] for folder in attempt.run_folders]
    result: MethodScore = {
        "name": attempt.name,
        "seeds": len(attempt.successes),
        "score": score,
        "interval": interval,
        "iqm": iqm,
        "iqm_interval": iqm_interval,
        "seed_scores": attempt.successes.mean(axis=1).tolist(),
        "enough_seeds": _has_enough_seeds(attempt),
        "forfeits": attempt.forfeits,
        "training_steps": fmean(row["steps"] for row in last_rows) if last_rows else None,
        "training_seconds": fmean(row["seconds"] for row in last_rows) if last_rows else None,
        "seconds_per_move": fmean(usage.seconds_per_move for usage in attempt.usage),
    }
    if attempt.warnings:
        result["warnings"] = attempt.warnings
    return result


def _compare(one: _Attempt, other: _Attempt, binary: bool) -> Comparison:
    gap, gap_interval = difference(one.successes, other.successes, binary)
    probability, probability_interval = improvement(one.successes, other.successes)
    return {
        "method": one.name,
        "other": other.name,
        "difference": gap,
        "difference_interval": gap_interval,
        "probability_of_improvement": probability,
        "probability_interval": probability_interval,
        "enough_seeds": _has_enough_seeds(one) and _has_enough_seeds(other),
    }


def _has_enough_seeds(attempt: _Attempt) -> bool:
    """Seeds that did exactly alike are one agent, given twice, unless they are perfect."""
    successes = attempt.successes
    if _is_perfect(successes):
        return len(successes) >= FEWEST_SEEDS
    return len(np.unique(successes, axis=0)) >= FEWEST_SEEDS
