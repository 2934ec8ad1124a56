"""The same training run from several seeds."""

import re
from collections.abc import Sequence
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any, TypedDict

from ..core.checks import InputError, brief, whole_number
from ..core.files import PathLike, as_path, locked
from ..core.jobs import run_chunks
from ..core.progress import Progress, reporting, silent
from ..core.workers import Workers
from ..evaluation.runs import PLAN, read_plan
from ..networks.checkpoint import fitting_spec
from ..networks.plain_modules import is_users
from ..networks.recipe import read_recipe
from .loop import TrainingResult, refuse_to_overwrite, train
from .plan import LARGEST_SEED, RUN_OPTIONS, Options, read_options, resumed_options
from .run_folder import LATEST
from .trainer import Trainer

_MOST_SEEDS = 1000
_SPAN = re.compile(r"(?P<first>[0-9]{1,18})(-(?P<last>[0-9]{1,18}))?")  # such as 9 or 0-4


class SeedsResult(TypedDict):
    """What `train_seeds` returns."""

    out: str
    seeds: list[int]
    runs: list[TrainingResult]


def train_seeds(
    game: str,
    algo: str | type[Trainer] | None = None,
    *,
    seeds: str | Sequence[int],
    out: PathLike,
    workers: int = 1,
    ray: str | None = None,
    device: str = "cpu",
    config: PathLike | None = None,
    resume: bool = False,
    progress: Progress | bool = silent,
    **options: Any,
) -> SeedsResult:
    """Train the same run from several seeds, each into `out/seed-N`.

    Args:
        seeds: such as "0-4", "1,5,9" or [0, 7].
        workers: processes, each of which trains one seed at a time, and calls any `callback` for
            it.
        ray: the address of a Ray cluster to put them on. Its machines must share `out`.
        resume: each seed goes on from its checkpoint, and those not yet begun take the settings of
            those that have.
        game, algo, out, device, config, progress: as for `train`.
        options: the other arguments of `train`, such as `network` and `network_kwargs`, and its
            options.

    Returns:
        The folder `out`, the `seeds`, and under `runs` what `train` returned for each.
    """
    numbers = _read_seeds(seeds)
    pool = Workers(workers, ray)
    folder = as_path(out)
    if "seed" in options:
        raise InputError("give seed or seeds, not both")
    _refuse_arguments_in(config)

    shared = read_options(config, options | {"algo": algo})
    shared.pop("seed", None)  # the settings file's
    if resume:
        shared = _resumed_shared_options(folder, game, shared)
    shared["device"] = device
    refuse_to_overwrite(folder, resume)

    runs: list[TrainingResult] = []
    with locked(folder), reporting(progress, "Training") as report:
        # Another run may have come and gone before we had the lock.
        refuse_to_overwrite(folder, resume)
        seed_progress = report if pool == Workers() else silent  # other processes cannot report
        train_seed = partial(_train_seed, game, folder, shared, seed_progress)
        report(0, len(numbers), "seeds")
        for run in run_chunks(train_seed, numbers, pool):
            runs.append(run)
            report(len(runs), len(numbers), "seeds")
    return SeedsResult(out=str(folder), seeds=numbers, runs=runs)


def _train_seed(
    game: str, folder: Path, options: Options, progress: Progress, seed: int
) -> TrainingResult:
    if not folder.is_dir():
        raise InputError(
            f"a worker cannot see {folder}: every machine of the cluster must share that folder"
        )
    out = folder / f"seed-{seed}"
    has_begun = (out / PLAN).exists()
    return train(game, out=out, seed=seed, resume=has_begun, progress=progress, **options)


def _refuse_arguments_in(config: PathLike | None) -> None:
    """A settings file's lines become keywords of `train`, so one such as `out` would act as one."""
    arguments = signature(train).parameters.keys() - RUN_OPTIONS
    misplaced = read_options(config, {}).keys() & arguments
    if misplaced:
        raise InputError(f"unknown setting {min(misplaced)!r} in {config}")


def _resumed_shared_options(folder: Path, game: str, given: Options) -> Options:
    """The options of the seeds that have begun in `folder`, all of which must agree with these."""
    plans = sorted(folder.glob(f"seed-*/{PLAN}"))
    if not plans:
        raise InputError(f"{folder} holds no seeds to resume")
    begun = [resumed_options(plan.parent, game, given) for plan in plans]
    for plan, options in zip(plans, begun, strict=True):
        _check_network(plan.parent, options)

    # If the runs were being lengthened, a kill may have left only some with the new length.
    longest = max(begun, key=lambda options: options.get("steps", 0))
    del longest["seed"]
    return longest


def _check_network(run: Path, options: Options) -> None:
    """Refuse a class that has changed since a seed began, lest new seeds be of another network."""
    if is_users(read_plan(run).get("network")) and (run / LATEST).exists():
        recipe = read_recipe(options["network"], options.get("network_kwargs"))
        fitting_spec(run / LATEST, recipe)


def _read_seeds(seeds: object) -> list[int]:
    """The seeds in the order given, without repeats."""
    numbers = _parse_seeds(seeds) if isinstance(seeds, str) else seeds
    # A range is sliced, since it may be too long for `len`.
    if not isinstance(numbers, list | tuple | range) or not numbers or numbers[_MOST_SEEDS:]:
        raise InputError(
            f"seeds must be 1 to {_MOST_SEEDS:,} numbers, such as 0-4 or 1,5,9, not {brief(seeds)}"
        )
    checked = [whole_number("a seed", seed, 0, LARGEST_SEED) for seed in numbers]
    return list(dict.fromkeys(checked))


def _parse_seeds(text: str) -> list[int] | None:
    """The numbers in text such as "0-4,9", or None if it is not of that form."""
    numbers: list[int] = []
    for part in text.split(","):
        span = _SPAN.fullmatch(part)
        if span is None:
            return None
        first = int(span["first"])
        last = int(span["last"] or first)
        if last < first:
            return None
        numbers += range(first, last + 1)[: _MOST_SEEDS + 1]  # one too many is enough to refuse
    return numbers
