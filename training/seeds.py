"""The same training run from several seeds."""

import re
from collections.abc import Sequence
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any, TypedDict

from ..core.checks import InputError, brief, whole_number
from ..core.files import PathLike, as_path, locked
from ..core.jobs import Workers, run_chunks
from ..core.progress import Progress, reporting, silent
from ..evaluation.runs import PLAN
from .loop import TrainingResult, refuse_to_overwrite, train
from .plan import resumed_options
from .settings import read_options
from .trainer import Trainer

_MOST_SEEDS = 1000


class SeedsResult(TypedDict):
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
        workers: processes, each of which trains one seed at a time, and calls any `callback` for it.
        ray: the address of a Ray cluster to put them on. Its machines must share `out`.
        resume: each seed goes on from its checkpoint, and those not yet begun take the settings of those that have.
        game, algo, out, device, config, progress, options: as for `train`.

    Returns:
        The folder `out`, the `seeds`, and under `runs` what `train` returned for each.
    """
    numbers, pool, folder = _read_seeds(seeds), Workers(workers, ray), as_path(out)
    if "seed" in options:
        raise InputError("give seed or seeds, not both")
    configured = read_options(config, {})
    if arguments := sorted(
        configured.keys() & signature(train).parameters.keys() - {"algo", "network", "seed"}
    ):
        raise InputError(f"unknown setting {arguments[0]!r} in {config}")
    given = read_options(config, options | {"algo": algo})
    given.pop("seed", None)
    if resume:
        begun = sorted(folder.glob(f"seed-*/{PLAN}"))
        if not begun:
            raise InputError(f"{folder} holds no seeds to resume")
        plans = [resumed_options(plan.parent, game, given) for plan in begun]
        given = max(
            plans, key=lambda plan: plan.get("steps", 0)
        )  # a kill may have left only some lengthened
        del given["seed"]
    refuse_to_overwrite(folder, resume)

    runs: list[TrainingResult] = []
    with locked(folder), reporting(progress, "Training") as report:
        refuse_to_overwrite(
            folder, resume
        )  # another run may have come and gone before we had the lock
        work = partial(
            _train_seed,
            game,
            folder,
            given | {"device": device},
            report if pool == Workers() else silent,
        )
        report(0, len(numbers), "seeds")
        for run in run_chunks(work, numbers, pool):
            runs.append(run)
            report(len(runs), len(numbers), "seeds")
    return {"out": str(folder), "seeds": numbers, "runs": runs}


def _train_seed(
    game: str, folder: Path, options: dict[str, Any], progress: Progress, seed: int
) -> TrainingResult:
    if not folder.is_dir():
        raise InputError(
            f"a worker cannot see {folder}: every machine of the cluster must share that folder"
        )
    run = folder / f"seed-{seed}"
    return train(
        game, out=run, seed=seed, resume=(run / PLAN).exists(), progress=progress, **options
    )


def _read_seeds(seeds: Any) -> list[int]:
    """Text is ranges and numbers, such as "0-4,9"."""
    numbers = seeds
    if isinstance(seeds, str) and re.fullmatch(
        r"[0-9]{1,18}(-[0-9]{1,18})?(,[0-9]{1,18}(-[0-9]{1,18})?)*", seeds
    ):
        spans = [
            range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1)
            for part in seeds.split(",")
        ]
        numbers = [seed for span in spans for seed in span[: _MOST_SEEDS + 1]] if all(spans) else []
    if not isinstance(numbers, list | tuple | range) or not numbers or numbers[_MOST_SEEDS:]:
        raise InputError(
            f"seeds must be 1 to {_MOST_SEEDS:,} numbers, such as 0-4 or 1,5,9, not {brief(seeds)}"
        )
    return list(dict.fromkeys(whole_number("a seed", seed, 0, 2**63 - 1) for seed in numbers))
