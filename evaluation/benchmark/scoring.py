"""Scoring methods, each of one agent or several seeds, on one of the protocol's tasks."""

import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from ...agents.loading import is_built_in
from ...core.arrays import Array
from ...core.checks import InputError, one_of
from ...core.files import PathLike
from ...core.jobs import Workers, job_folder
from ...core.progress import Progress, reporting, silent
from ...core.versions import library_versions
from ...entrants.entries import Entry, entries, identities, unused_name
from .. import runs
from ..contest import Contest
from ..report.notebook import displayed
from ..stats.seeds import FEWEST_SEEDS, difference, improvement, interquartile_mean, mean_score
from .files import write_bench
from .results import Bench, Comparison, MethodScore
from .tasks import TASKS, VERSION, Outcomes


def bench(
    task: str,
    methods: Sequence[Any] | Mapping[str, Any] | str,
    *,
    out: PathLike | None = None,
    move_time: float | None = None,
    keep_going: bool = False,
    network: Any = None,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = silent,
) -> Bench:
    """Score methods on a fixed task, by the protocol in docs/benchmark.md.

    Args:
        task: "pencil", "solitaire-18", "solitaire-33", "solitaire" or "solitaire-hidden".
        methods: a list of them, or a dict of them by name. A method is anything that `load` takes, a folder from
            `train_seeds`, or a list of agents with one for each seed. Specs with one "NAME=" label are one method.
        out: a folder for bench.json, bench.md and report.html, from which the same call resumes.
        move_time, keep_going, network, workers, ray, progress: as for `tournament`.

    Returns:
        What `blackhole bench --json` prints: the `protocol`, the `methods` in order with their scores and intervals,
        and the `comparisons` of each with each later one.
    """
    chosen, seeds = TASKS[one_of("task", task, TASKS)], _seeds(methods, network)
    entered = [entry for group in seeds.values() for entry in group]
    ends = itertools.accumulate(map(len, seeds.values()))
    spans = {
        name: range(end - len(group), end)
        for (name, group), end in zip(seeds.items(), ends, strict=True)
    }
    contest = Contest(chosen.game, entered, Workers(workers, ray), 0, False, move_time, keep_going)
    job = {
        "job": "bench",
        "protocol": VERSION,
        "task": task,
        "agents": contest.names,
        "move_time": contest.move_time,
    }
    with (
        reporting(progress) as report,
        contest,
        job_folder(out, job | identities(entered)) as contest.folder,
    ):
        outcomes = chosen.measure(contest, report)
        successes = {name: outcomes.successes[span].astype(float) for name, span in spans.items()}
        folders = {name: found for name, group in seeds.items() if (found := _run_folders(group))}
        result: Bench = {
            "protocol": VERSION,
            "task": task,
            "score": chosen.score,
            "positions": outcomes.successes.shape[1],
            "methods": [
                _score(name, span, outcomes, contest, folders.get(name, []))
                for name, span in spans.items()
            ],
            "comparisons": [
                _compare(*one, *other)
                for one, other in itertools.combinations(successes.items(), 2)
            ],
            "versions": library_versions(),
        }
        if contest.folder:
            write_bench(contest.folder, result, folders)
    return displayed(result, result["methods"])


def _seeds(methods: Any, network: Any) -> dict[str, list[Entry]]:
    """Each method's agents, by its name. Entries with one label are one method."""
    seeds, names = (
        dict[str, list[Entry]](),
        dict[str, str](),
    )  # a label may have been taken as a name already
    for method in entries([] if methods is None else methods, network):
        name, own = method.name, [method]
        if isinstance(method.spec, list | tuple):
            if not (own := entries(method.spec, network)):
                raise InputError("a method's list of agents is empty")
            name = name if method.labelled else own[0].name
        elif _is_folder(method.spec) and not Path(method.spec, "best.safetensors").exists():
            own = entries(runs.run_folders(method.spec), network)
        unused = unused_name(name, seeds)
        seeds.setdefault(names.setdefault(name, unused) if method.labelled else unused, []).extend(
            own
        )
    if not seeds:
        raise InputError("give at least one method")
    return seeds


def _is_folder(spec: Any) -> bool:
    """A built-in name wins over a folder of that name."""
    return isinstance(spec, str | Path) and not is_built_in(spec) and os.path.isdir(spec)  # noqa: PTH112


def _run_folders(seeds: list[Entry]) -> list[Path]:
    """The seeds' run folders, if every one has a log."""
    are_runs = all(
        _is_folder(entry.spec) and Path(entry.spec, runs.LOG).exists() for entry in seeds
    )
    return [Path(entry.spec) for entry in seeds] if are_runs else []


def _score(
    name: str, span: range, outcomes: Outcomes, contest: Contest, folders: list[Path]
) -> MethodScore:
    successes = outcomes.successes[span].astype(float)
    (score, interval), (iqm, iqm_interval) = mean_score(successes), interquartile_mean(successes)
    ends = [runs.read_log(folder)[-1] for folder in folders]
    return {
        "name": name,
        "seeds": len(span),
        "score": score,
        "interval": interval,
        "iqm": iqm,
        "iqm_interval": iqm_interval,
        "seed_scores": successes.mean(axis=1).tolist(),
        "enough_seeds": _enough_seeds(successes),
        "forfeits": int(np.sum(outcomes.forfeits[span])),
        "training_steps": fmean(end["steps"] for end in ends) if ends else None,
        "training_seconds": fmean(end["seconds"] for end in ends) if ends else None,
        "seconds_per_move": fmean(map(contest.seconds_per_move, span)),
    }


def _compare(name: str, one: Array, other_name: str, other: Array) -> Comparison:
    (gap, gap_interval), (probability, probability_interval) = (
        difference(one, other),
        improvement(one, other),
    )
    return {
        "method": name,
        "other": other_name,
        "difference": gap,
        "difference_interval": gap_interval,
        "probability_of_improvement": probability,
        "probability_interval": probability_interval,
        "enough_seeds": _enough_seeds(one) and _enough_seeds(other),
    }


def _enough_seeds(successes: Array) -> bool:
    """An agent that was given twice is one seed, though perfect seeds are all alike too."""
    distinct = len(successes) if successes.all() else len(np.unique(successes, axis=0))
    return distinct >= FEWEST_SEEDS
