"""The loop round every algorithm: train for a checkpoint interval, evaluate, log and save."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..core.checks import InputError, brief
from ..core.files import PathLike, as_path, is_used, locked
from ..core.global_rngs import seeded
from ..core.jobs import Workers
from ..core.progress import Progress, reporting, silent
from ..envs.game import Description
from ..evaluation.runs import Row, read_plan
from ..networks.base import torch_threads
from ..networks.user_module import NetworkSpec
from .plan import RunConfig, read_run_config, resumed_options
from .run_folder import RunFolder
from .settings import read_options
from .trainer import DIVERGED, Trainer
from .validation import VALIDATIONS


class TrainingResult(Description):
    algo: str
    seed: int
    run: str
    checkpoint: str  # the best
    latest: str
    steps: int
    seconds: float
    best: Row


def train(
    game: str,
    algo: str | type[Trainer] | None = None,
    *,
    out: PathLike,
    network: NetworkSpec | None = None,
    seed: int | None = None,
    device: str = "cpu",
    config: PathLike | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    callback: Callable[[Row], object] | None = None,
    progress: Progress | bool = silent,
    **options: Any,
) -> TrainingResult:
    """Train an agent into a run folder.

    Args:
        game: "pencil" or "solitaire".
        algo: "ppo" (the default), "alphazero", "distill", "td", or a `Trainer` subclass, itself or as "file.py:Class".
        out: the run folder, which must be new or empty unless `resume` is set.
        network: "mlp", or a torch module's class, itself or as "file.py:Class". It is made with (observation_size,
            actions), and maps observations [batch, observation_size] to logits [batch, actions] and values [batch].
            The default is the algorithm's built-in network, or "mlp" with an `encoding` or a user's `algo`.
        seed: 0 unless given or resumed.
        device: torch's name for it, or "auto".
        config: a TOML file of options, which the arguments override.
        resume: go on from the last checkpoint in `out`. A user's `algo` or `network` must be given again.
        workers: processes to share any labelling by the solver.
        ray: the address of a Ray cluster to put them on.
        callback: called with each log row, a dict, once its checkpoint is saved. Raise in it to stop the run.
        progress: True for a bar, or a function of (done, total, note).
        options: the game's options, and the settings in docs/training.md. `cards` may be a list, as a curriculum.

    Returns:
        The game, `algo` and `seed`; the paths of the `run`, its best `checkpoint` and its `latest`; its `steps` and
        `seconds` in all; and the `best` checkpoint's log row.
    """
    path, labellers = as_path(out), Workers(workers, ray)
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function of a log row, not {brief(callback)}")
    given = read_options(config, {"algo": algo, "network": network, "seed": seed} | options)
    run_config = read_run_config(game, resumed_options(path, game, given) if resume else given)
    torch_device = _device(device)
    refuse_to_overwrite(path, resume)
    with seeded(torch_device, run_config.seed), torch_threads(run_config.settings.threads):
        model = run_config.make_network().to(torch_device)
        trainer = run_config.trainer_type(run_config.stages[0], run_config.settings, model)
    trainer.workers, plan = labellers, run_config.plan(model, device)
    if resume and (stored := read_plan(path).get("network")) != plan.get("network"):
        raise InputError(
            f"{path} was started with network {stored or 'built-in'}, not {plan.get('network')}"
        )

    with (
        locked(path),
        closing(RunFolder(path, plan)) as folder,
        reporting(progress, "Training") as report,
    ):
        refuse_to_overwrite(
            path, resume
        )  # another run may have come and gone before we had the lock
        folder.restore(trainer)
        if trainer.steps < run_config.settings.steps:
            folder.write_plan()
            _train_to_the_end(trainer, run_config, torch_device, folder, callback, report)
    return TrainingResult(
        **run_config.game.describe(),
        algo=run_config.algo,
        seed=run_config.seed,
        run=str(path),
        checkpoint=str(folder.best),
        latest=str(folder.latest),
        steps=trainer.steps,
        seconds=folder.log[-1]["seconds"],
        best=folder.best_row(),
    )


def _train_to_the_end(
    trainer: Trainer,
    run_config: RunConfig,
    device: torch.device,
    folder: RunFolder,
    callback: Callable[[Row], object] | None,
    progress: Progress,
) -> None:
    settings, note = run_config.settings, ""
    validation = VALIDATIONS[run_config.game.name](run_config.stages[-1], settings.evaluation_games)
    started = time.monotonic() - (folder.log[-1]["seconds"] if folder.log else 0)
    while trainer.steps < settings.steps:
        end = min(
            (trainer.steps // settings.checkpoint_every + 1) * settings.checkpoint_every,
            settings.steps,
        )
        with (
            seeded(device, run_config.seed, trainer.steps + 1) as rng,
            torch_threads(settings.threads),
        ):
            trainer.game, iterations = run_config.stage(trainer.steps), []
            trainer.begin_interval(rng)
            while trainer.steps < end:
                progress(trainer.steps, settings.steps, note)
                trainer.game = run_config.stage(trainer.steps)
                iterations.append(_iterate(trainer))
            figures, note = validation.run(trainer.agent())
        row = {"steps": trainer.steps, "seconds": round(time.monotonic() - started, 1)}
        row |= {f"evaluation/{name}": value for name, value in figures.items()}
        row |= {f"train/{name}": value for name, value in _means(iterations).items()}
        folder.checkpoint(trainer, row)
        if callback:
            callback(dict(row))
    progress(settings.steps, settings.steps, note)


def _iterate(trainer: Trainer) -> Row:
    before, figures = trainer.steps, trainer.train_iteration()
    trainer.steps = int(trainer.steps)  # a NumPy count would not go into JSON
    if trainer.steps <= before or not isinstance(figures, dict):
        raise InputError(
            f"{type(trainer).__name__}.train_iteration must add to self.steps, and return a dict"
        )
    if not all(math.isfinite(weights.detach().sum()) for weights in trainer.network.parameters()):
        raise InputError(DIVERGED)
    return figures


def _means(iterations: list[Row]) -> Row:
    """Leaves out undefined figures, such as the explained variance of equal returns, which JSON cannot hold."""
    defined = defaultdict(list)
    for figures in iterations:
        for name, value in figures.items():
            if math.isfinite(value):
                defined[name].append(float(value))
    return {name: float(np.mean(values)) for name, values in defined.items()}


def refuse_to_overwrite(folder: Path, resume: bool) -> None:
    if not resume and is_used(folder):
        raise InputError(
            f"{folder} already exists and is not empty: use --resume to go on, or another --out"
        )


def _device(name: str) -> torch.device:
    try:
        device = torch.device(
            ("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name
        )
        torch.ones(1, device=device).item()
    except Exception as error:  # each backend fails in its own way
        raise InputError(
            f"device {brief(name)} is not available: {str(error).splitlines()[0]:.100}"
        ) from None
    return device
