"""Scoring methods, each of one agent or several seeds, on one of the protocol's tasks."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats
from ...core.checks import InputError, brief, flag, number, one_of, printable, whole_number
from ...core.files import PathLike
from ...core.progress import Progress, reporting, silent
from ...core.versions import library_versions
from ...core.workers import Workers
from ...entrants.entrant import Usage
from .. import runs
from ..contest import Contest, Options
from ..report.notebook import displayed
from ..stats.seeds import FEWEST_SEEDS, difference, improvement, interquartile_mean, mean_score
from .analysis import Seed, analyse
from .checkpoints import DEFAULT_POINTS, Curves, history_warnings
from .files import write_bench
from .insight import Insight
from .methods import Method, read_methods
from .results import Bench, Comparison, MethodScore, Sample
from .tasks import SEED, TASKS, VERSION, Outcomes, checked_redeal, sample_of

_log = logging.getLogger("blackhole_rl")


def bench(
    task: str,
    methods: Sequence[Any] | Mapping[str, Any] | str,
    *,
    positions: int | None = None,
    redeal: int | None = None,
    out: PathLike | None = None,
    curve_points: int = DEFAULT_POINTS,
    training_seconds: Mapping[str, float | Sequence[float]] | None = None,
    analysis: bool = True,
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
            "NAME=" label are one method. A seed may map steps to agents, as {1000: a, 2000: b}.
            The last is then scored, and they all make the method's `curve`.
        positions: for slow agents, play only a fixed and fair sample of so many of the starts.
        redeal: in the two hidden tasks, a seed by which other face-down cards are dealt under the
            same top cards, so that no agent can know them by heart.
        out: a folder for bench.json, bench.md and report.html, from which the same call resumes.
        curve_points: the most kept checkpoints of a run folder that are scored for its `curve`.
            Each costs as much as a seed does.
        training_seconds: how long a method took to train, by its name: the mean, or a list with
            each seed's. Run folders know their own.
        analysis: whether the solver finds where each method goes wrong, in a sample of its games.
        trust, move_time, own_folder, keep_going, network, workers, ray, progress: as for
            `tournament`.

    Returns:
        What `blackhole bench --json` prints: the `protocol`, the `methods` in order with their
        scores and intervals, the `comparisons` of each with each later one, and the `analysis`. Any
        `redeal` or `sample` is there too.
    """
    chosen = TASKS[one_of("task", task, TASKS)]
    redeal = checked_redeal(task, redeal)
    curve_points = whole_number("curve_points", curve_points, 0)
    analysis = flag("analysis", analysis)
    entered = read_methods(methods, network)
    for method in entered:
        method.check_seeds()
    given_seconds = _check_training_seconds(training_seconds, entered)
    every_seed = [entry for method in entered for entry in method.seeds]
    options = Options(Workers(workers, ray), move_time, keep_going, own_folder, trust)
    contest = Contest(chosen.game, every_seed, SEED, options)
    curves = Curves(entered, curve_points, contest)
    whole_task = chosen.make(redeal)
    starts = sample_of(whole_task, positions)
    sample = Sample(starts=len(starts.starts), of=len(whole_task.starts))
    is_sample = sample["starts"] < sample["of"]
    job = {
        "job": "bench",
        "protocol": VERSION,
        "task": task,
        "redeal": redeal,  # a job that was stored without it matches a None
        "positions": sample["starts"] if is_sample else None,
        "agents": contest.names,
        **options.job_settings(),
    }

    with reporting(progress) as report, contest, contest.stored_in(out, job) as folder:
        with curves.contest:  # loads the checkpoints, so that a bad one is refused at once
            outcomes = chosen.attempt(starts, contest, report)
            curve_of = curves.score(chosen, starts, outcomes, folder, job, report)

        tried = _by_method(entered, outcomes, contest)
        pairs = itertools.combinations(tried, 2)
        result: Bench = {
            "protocol": VERSION,
            "task": task,
            "score": chosen.score,
            "positions": outcomes.successes.shape[1],
            "methods": [_score(each, chosen.binary) for each in tried],
            "baselines": [each.method.name for each in tried if each.is_baseline],
            "comparisons": [_compare(one, other, chosen.binary) for one, other in pairs],
            "versions": library_versions(),
        }
        for row in result["methods"]:
            if row["name"] in curve_of:
                curve = curve_of[row["name"]]
                row["curve"] = curve.points
                if curve.warnings:
                    row["warnings"] = row.get("warnings", []) + curve.warnings
            if row["name"] in given_seconds:
                row["training_seconds"] = given_seconds[row["name"]]
            for warning in row.get("warnings", []):
                _log.warning("%s", printable(f"{row['name']}: {warning}."))
        if redeal is not None:
            result["redeal"] = redeal
        if is_sample:
            result["sample"] = sample
        if analysis:
            seeds_of = {each.method.name: each.seeds for each in tried}
            result["analysis"] = analyse(starts, seeds_of, chosen.sample)
        if folder:
            logs = {method.name: method.run_folders() for method in entered}
            write_bench(folder, result, starts, logs)
    return displayed(result, result["methods"], result["comparisons"])


def _check_training_seconds(given: object, methods: list[Method]) -> dict[str, float]:
    """The mean seconds of each method that `training_seconds` names."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"training_seconds must be a dict by method's name, not {brief(given)}")

    seed_counts = {method.name: len(method.seeds) for method in methods}
    means = {}
    for name, seconds in given.items():
        seeds = seed_counts[one_of("a name in training_seconds", name, seed_counts)]
        by_seed = seconds if isinstance(seconds, list | tuple | np.ndarray) else [seconds] * seeds
        if len(by_seed) != seeds:
            raise InputError(f"{name} has {seeds} seeds, and training_seconds gives {len(by_seed)}")
        means[name] = fmean(number("training_seconds", each, 0) for each in by_seed)
    return means


class _Tried(NamedTuple):
    """How one method's seeds did."""

    method: Method
    successes: Floats  # [seeds, starts]
    seeds: list[Seed]
    usage: list[Usage]
    has_enough_seeds: bool
    is_baseline: bool


def _by_method(methods: list[Method], outcomes: Outcomes, contest: Contest) -> list[_Tried]:
    """Share out the contest's agents, which are the methods' seeds in order."""
    tried = []
    first = 0
    for method in methods:
        agents = range(first, first + len(method.seeds))
        successes = outcomes.successes[agents]
        own = _Tried(
            method=method,
            successes=successes,
            seeds=[Seed(outcomes.answers[agent], Insight(contest, agent)) for agent in agents],
            usage=[contest.usage[agent] for agent in agents],
            has_enough_seeds=_has_enough_seeds(successes),
            is_baseline=method.is_baseline,
        )
        tried.append(own)
        first = agents.stop
    return tried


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


def _score(tried: _Tried, binary: bool) -> MethodScore:
    method = tried.method
    score, interval = mean_score(tried.successes, binary)
    iqm, iqm_interval = interquartile_mean(tried.successes, binary)
    last_rows = [runs.read_log(folder)[-1] for folder in method.run_folders()]
    steps = [row["steps"] for row in last_rows]
    if method.histories:
        steps = [max(history) for history in method.histories]
    result: MethodScore = {
        "name": method.name,
        "seeds": len(tried.seeds),
        "score": score,
        "interval": interval,
        "iqm": iqm,
        "iqm_interval": iqm_interval,
        "seed_scores": tried.successes.mean(axis=1).tolist(),
        "enough_seeds": tried.has_enough_seeds,
        "forfeits": sum(seed.answers.forfeits for seed in tried.seeds),
        "illegal_moves": sum(seed.answers.forfeits_by("illegal") for seed in tried.seeds),
        "unreadable_answers": sum(seed.answers.forfeits_by("unreadable") for seed in tried.seeds),
        "training_steps": fmean(steps) if steps else None,
        "training_seconds": fmean(row["seconds"] for row in last_rows) if last_rows else None,
        "seconds_per_move": fmean(usage.seconds_per_move for usage in tried.usage),
    }

    plays_by, *other_ways = {seed.insight.plays_by() for seed in tried.seeds}
    if plays_by and not other_ways:
        result["plays_by"] = plays_by

    warnings = method.unfinished_seeds() + history_warnings(method)
    warnings += _identical_seeds(method, tried.successes)
    if warnings:
        result["warnings"] = warnings
    return result


def _compare(one: _Tried, other: _Tried, binary: bool) -> Comparison:
    gap, (low, high) = difference(one.successes, other.successes, binary)
    probability, probability_interval = improvement(one.successes, other.successes)

    winner = None
    if all(each.has_enough_seeds or each.is_baseline for each in (one, other)):
        if low > 0:
            winner = one.method.name
        elif high < 0:
            winner = other.method.name
    return {
        "method": one.method.name,
        "other": other.method.name,
        "difference": gap,
        "difference_interval": [low, high],
        "probability_of_improvement": probability,
        "probability_interval": probability_interval,
        "enough_seeds": one.has_enough_seeds and other.has_enough_seeds,
        "winner": winner,
    }


def _has_enough_seeds(successes: Floats) -> bool:
    """Seeds that did exactly alike are one agent, given twice, unless they are perfect."""
    if _is_perfect(successes):
        return len(successes) >= FEWEST_SEEDS
    return len({row.tobytes() for row in successes}) >= FEWEST_SEEDS
