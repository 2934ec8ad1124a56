"""Scoring methods' earlier checkpoints on the task, for their learning curves."""

import hashlib
import itertools
import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ...agents.loading import name_of
from ...core.checks import InputError
from ...core.progress import Progress
from ...entrants.entries import Entry
from .. import runs
from ..contest import Contest
from ..stats.seeds import mean_score
from ..task import Task
from .methods import Method, identity
from .results import CurvePoint
from .tasks import BenchTask, Outcomes

DEFAULT_POINTS = 5  # of a run folder's curve

_HASH_LENGTH = 8
_STEPS_TOLERANCE = 0.05  # seeds' steps that differ by no greater share are one moment

_log = logging.getLogger("blackhole_rl")


class _Point(NamedTuple):
    """One moment in a method's training."""

    steps: float
    entries: list[Entry]  # for each seed


class Curve(NamedTuple):
    points: list[CurvePoint]
    warnings: list[str]


class Curves:
    """The checkpoints that a benchmark scores beside its methods' own agents.

    They are a job of their own, so the main job is the same with any curves or none.

    Args:
        methods: the benchmark's.
        most_points: for a method of run folders. Agents that are keyed by step are all scored.
        main: the contest of the methods' seeds, in order.

    Attributes:
        contest: of the checkpoints that `main` does not hold. Enter it before calling `score`.
    """

    def __init__(self, methods: list[Method], most_points: int, main: Contest) -> None:
        self._points = {method.name: _points(method, most_points) for method in methods}
        self._has_run_folders = any(
            self._points[method.name] and not method.histories for method in methods
        )

        # Each agent is scored once. Its place is its row in the main contest's outcomes, followed
        # by this one's.
        self._place_of = {identity(entry): place for place, entry in enumerate(main.entries)}
        every_point = itertools.chain(*self._points.values())
        extra: list[Entry] = []
        for point in every_point:
            for entry in point.entries:
                if identity(entry) not in self._place_of:
                    self._place_of[identity(entry)] = len(main.entries) + len(extra)
                    extra.append(entry)

        trusted = [entry.name for entry in extra if entry.name in main.trusted]
        self.contest = Contest(main.game, extra, main.seed, replace(main.options, trust=trusted))

    def score(
        self,
        chosen: BenchTask,
        task: Task,
        main: Outcomes,
        folder: Path | None,
        job: Mapping[str, object],
        progress: Progress,
    ) -> dict[str, Curve]:
        """The curve of each method that has one, by its name.

        Args:
            chosen: the protocol's task.
            task: its starts.
            main: how the main contest's agents did.
            folder: the main job's, within which this one is kept, or None.
            job: the main job's settings.
            progress: to report to.
        """
        successes = list(main.successes)
        answers = list(main.answers)
        if self.contest.entries:
            if self._has_run_folders:
                _log.warning(
                    "Scoring %d more checkpoints for the curves, each at the cost of a seed. "
                    "--curve-points (curve_points= in Python) sets how many a run has, or 0.",
                    len(self.contest.entries),
                )
            own_folder = folder / "curves" / self._job_name() if folder else None
            try:
                with self.contest.stored_in(own_folder, {**job, "agents": self.contest.names}):
                    earlier = chosen.attempt(task, self.contest, progress)
            except InputError as error:  # it names the agent by its seed's last one
                raise InputError(f"at an earlier step of a learning curve: {error}") from None
            successes += list(earlier.successes)
            answers += earlier.answers

        curves: dict[str, Curve] = {}
        for name, points in self._points.items():
            for point in points:
                curve = curves.setdefault(name, Curve(points=[], warnings=[]))
                places = [self._place_of[identity(entry)] for entry in point.entries]
                by_seed = np.array([successes[place] for place in places])
                score, interval = mean_score(by_seed, chosen.binary)
                curve.points.append(CurvePoint(steps=point.steps, score=score, interval=interval))

                forfeits = sum(answers[place].forfeits for place in places)
                if forfeits:
                    curve.warnings.append(
                        f"its curve counts {forfeits:,} forfeits at {point.steps:,.0f} steps"
                    )
        return curves

    def _job_name(self) -> str:
        """Another choice of checkpoints is another job, which the same folder may hold too."""
        steps = [[point.steps for point in points] for points in self._points.values()]
        specs = [name_of(entry.spec) for entry in self.contest.entries]
        return hashlib.sha256(json.dumps([steps, specs]).encode()).hexdigest()[:_HASH_LENGTH]


def history_warnings(method: Method) -> list[str]:
    """Sentences on what would make a curve of agents keyed by step mislead."""
    warnings = []
    if method.histories:
        most = max(len(history) for history in method.histories)
        shared = len(_given_points(method))
        if shared < most:
            warnings.append(
                f"its seeds differ in their steps, so its curve has {shared} of {most} points"
            )
    for seed, history in enumerate(method.histories, start=1):
        if len({identity(entry) for entry in history.values()}) < len(history):
            warnings.append(
                f"its seed {seed} has one agent at several steps. "
                "A model that goes on training must be copied at each"
            )
    return warnings


def _points(method: Method, most_points: int) -> list[_Point]:
    if method.histories:
        return _given_points(method)
    return _kept_points(method, most_points)


def _given_points(method: Method) -> list[_Point]:
    """The moments that every seed has. Their steps may differ a little, as episodes' ends do."""
    points = []
    for steps in method.histories[0]:
        by_seed = [_nearest(history, steps) for history in method.histories]
        is_close = max(by_seed) - min(by_seed) <= _STEPS_TOLERANCE * steps
        is_mutual = all(_nearest(method.histories[0], own) == steps for own in by_seed)
        if is_close and is_mutual:
            entries = []
            for seed, history, own in zip(method.seeds, method.histories, by_seed, strict=True):
                entries.append(replace(history[own], name=seed.name))  # so that `trust` covers it
            points.append(_Point(fmean(by_seed), entries))
    return points


def _nearest(history: Mapping[int, Entry], steps: int) -> int:
    return min(history, key=lambda own: abs(own - steps))


def _kept_points(method: Method, most_points: int) -> list[_Point]:
    """Evenly spaced checkpoints, up to the last, of those that every seed has kept.

    Seeds are matched by the rows of their logs, since an iteration's steps may vary.
    """
    folders = method.run_folders()
    if not folders:
        return []

    points = []
    for rows in zip(*map(runs.read_log, folders), strict=False):  # a seed may be unfinished
        entries = []
        for seed, folder, row in zip(method.seeds, folders, rows, strict=True):
            file = folder / "checkpoints" / f"step-{row['steps']:.0f}.safetensors"
            if file.is_file():
                entries.append(Entry(seed.name, file, seed.network))
        if len(entries) == len(folders):
            points.append(_Point(fmean(row["steps"] for row in rows), entries))

    if len(points) <= most_points:
        return points
    from_the_last = np.linspace(len(points) - 1, 0, most_points).round().astype(int)
    return [points[index] for index in reversed(from_the_last)]
