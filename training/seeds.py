"""The same training run from several seeds."""

import re
from collections.abc import Sequence
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

from ..core.checks import brief, whole_number
from ..core.files import PathLike, locked
from ..core.jobs import Workers, run_chunks
from ..core.progress import Progress, silent
from .loop import refuse_to_overwrite, resumed_options, train
from .run_folder import RunFolder
from .settings import read_config

_MOST_SEEDS = 1000


def train_seeds(
    game: str,
    algo: str | None = None,
    *,
    seeds: str | Sequence[int],
    out: PathLike,
    workers: int = 1,
    ray: str | None = None,
    device: str = "cpu",
    config: PathLike | None = None,
    resume: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> dict[str, Any]:
    """`train` each of `seeds`, such as "0-4" or [0, 7], into `out/seed-N`. A worker trains one seed at a time.

    With `resume`, each goes on from its checkpoint, and those not yet begun take the settings of those that have.
    """
    numbers, pool, folder = _read_seeds(seeds), Workers(workers, ray), Path(out)
    if "seed" in options:
        raise ValueError("give seed or seeds, not both")
    configured = read_config(config) if config else {}
    if arguments := sorted(configured.keys() & signature(train).parameters.keys() - {"algo", "seed"}):
        raise ValueError(f"unknown setting {arguments[0]!r} in {config}")
    given = configured | options | ({} if algo is None else {"algo": algo})
    given.pop("seed", None)
    if resume:
        begun = sorted(folder.glob("seed-*/run.json"))
        if not begun:
            raise ValueError(f"{folder} holds no seeds to resume")
        plans = [resumed_options(RunFolder(plan.parent), game, given) for plan in begun]
        given = max(plans, key=lambda plan: plan.get("steps", 0))  # a kill may have left only some lengthened
        del given["seed"]
    refuse_to_overwrite(folder, resume)

    runs: list[dict[str, Any]] = []
    work = partial(_train_seed, game, folder, given | {"device": device}, progress if pool == Workers() else None)
    with locked(folder):
        refuse_to_overwrite(folder, resume)  # another run may have come and gone before we had the lock
        progress(0, len(numbers), "seeds")
        for run in run_chunks(work, numbers, pool):
            runs.append(run)
            progress(len(runs), len(numbers), "seeds")
    return {"out": str(folder), "seeds": numbers, "runs": runs}


def _train_seed(
    game: str, folder: Path, options: dict[str, Any], progress: Progress | None, seed: int
) -> dict[str, Any]:
    if not folder.is_dir():
        raise ValueError(f"a worker cannot see {folder}: every machine of the cluster must share that folder")
    run = RunFolder(folder / f"seed-{seed}")
    return train(game, out=run.path, seed=seed, resume=run.plan_file.exists(), progress=progress or silent, **options)


def _read_seeds(seeds: Any) -> list[int]:
    """Text is ranges and numbers, such as "0-4,9"."""
    numbers = seeds
    if isinstance(seeds, str) and re.fullmatch(r"[0-9]{1,18}(-[0-9]{1,18})?(,[0-9]{1,18}(-[0-9]{1,18})?)*", seeds):
        spans = [range(int(part.split("-")[0]), int(part.split("-")[-1]) + 1) for part in seeds.split(",")]
        numbers = [seed for span in spans for seed in span[: _MOST_SEEDS + 1]] if all(spans) else []
    if not isinstance(numbers, list | tuple | range) or not numbers or numbers[_MOST_SEEDS:]:
        raise ValueError(f"seeds must be 1 to {_MOST_SEEDS:,} numbers, such as 0-4 or 1,5,9, not {brief(seeds)}")
    return list(dict.fromkeys(whole_number("a seed", seed, 0, 2**63 - 1) for seed in numbers))
