"""The loop round every algorithm: train for a checkpoint interval, evaluate, log and save."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NotRequired, cast

import numpy as np
import torch

from ..core.checks import InputError, UserCodeError, brief
from ..core.files import PathLike, as_path, is_used, locked
from ..core.global_rngs import seeded
from ..core.progress import Progress, reporting, silent
from ..core.workers import Workers
from ..envs.game import Description
from ..evaluation.runs import Plan, Row, read_plan
from ..networks.base import torch_threads
from ..networks.module_state import is_same_class
from ..networks.recipe import NetworkSpec, Recipe
from ..networks.user_module import PlainNetwork
from . import trainer_checks
from .algorithms import is_built_in
from .network_checks import rehearse
from .plan import RunConfig, read_options, read_run_config, resumed_options
from .run_folder import RunFolder
from .trainer import Metrics, Trainer, not_finite
from .validation import VALIDATIONS, warn_of_pool

Callback = Callable[[Row], object]


class TrainingResult(Description):
    """What `train` returns."""

    algo: str
    seed: int
    run: str  # the path of the run folder
    checkpoint: str  # the path of the best checkpoint
    latest: str  # the path of the last one
    steps: int
    seconds: float
    best: Row  # the best checkpoint's row of the log
    network: NotRequired[str]  # "mlp", "graph", or the name of a user's class
    network_kwargs: NotRequired[dict[str, Any]]  # what that class was made with, if anything


def train(
    game: str,
    algo: str | type[Trainer] | None = None,
    *,
    out: PathLike,
    network: NetworkSpec | None = None,
    network_kwargs: Mapping[str, Any] | None = None,
    seed: int | None = None,
    device: str = "cpu",
    config: PathLike | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    callback: Callback | None = None,
    progress: Progress | bool = silent,
    **options: Any,
) -> TrainingResult:
    """Train an agent into a run folder.

    Args:
        game: "pencil" or "solitaire".
        algo: "ppo" (the default), "alphazero", "distill", "td", or a `Trainer` subclass, itself or
            as "file.py:Class".
        out: the run folder, which must be new or empty unless `resume` is set.
        network: "mlp", "graph", or a torch module's class, itself or as "file.py:Class". It is
            made with (observation_size, actions), and maps observations [batch, observation_size]
            to logits [batch, actions] and values [batch]. The default is the algorithm's built-in
            network, or "mlp" with an `encoding` or a user's `algo`.
        network_kwargs: keywords to make that class with, as JSON values. They are stored, as are
            those of a `functools.partial`, and used again at loading and resuming.
        seed: 0 unless given or resumed.
        device: torch's name for it, or "auto".
        config: a TOML file of options, which the arguments override.
        resume: go on from the last checkpoint in `out`. A user's `algo` or `network` must be given
            again.
        workers: processes to share any labelling by the solver.
        ray: the address of a Ray cluster to put them on.
        callback: called with each log row, a dict, once its checkpoint is saved. Raise in it to
            stop the run.
        progress: True for a bar, or a function of (done, total, note).
        options: the game's options, and the settings in docs/training.md. `cards` may be a list,
            as a curriculum, and `uniform` then applies to each stage of short starts. `deals`
            holds a solitaire run to a pool of numbered deals.

    Returns:
        The game, `algo` and `seed`; the paths of the `run`, its best `checkpoint` and its
        `latest`; its `steps` and `seconds` in all; the `best` checkpoint's log row; and any
        `network` and `network_kwargs`.

    Raises:
        ValueError: an option is wrong, `out` cannot be used or resumed, or training diverged.
    """
    # Everything is checked, and the trainer is made, before anything is written.
    path = as_path(out)
    labellers = Workers(workers, ray)
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function of a log row, not {brief(callback)}")
    arguments = {"algo": algo, "network": network, "network_kwargs": network_kwargs, "seed": seed}
    given = read_options(config, arguments | options)
    run = read_run_config(game, resumed_options(path, game, given) if resume else given)
    run.warn_of_unused(given)
    warn_of_pool(run.game, run.settings.evaluation_games)
    trainer_checks.warn_of_shadowed_settings(run.settings)
    torch_device = _read_device(device)
    refuse_to_overwrite(path, resume)

    if isinstance(run.network, Recipe):
        _rehearse_network(run, torch_device)
    with seeded(torch_device, run.seed), torch_threads(run.settings.threads):
        model = run.make_network().to(torch_device)
        with _keeping_users_traceback(run.trainer_type):
            trainer = run.trainer_type(run.stages[0], run.settings, model)
    trainer_checks.check_attributes(trainer)
    trainer.workers = labellers
    plan = run.plan(model, device)
    if resume:
        _check_same_network(path, plan)

    with (
        locked(path),
        closing(RunFolder(path, plan)) as folder,
        reporting(progress, "Training") as report,
    ):
        # Another run may have come and gone before we had the lock.
        refuse_to_overwrite(path, resume)
        folder.restore(trainer)
        if trainer.steps < run.settings.steps:
            folder.write_plan()
            try:
                _train_to_the_end(trainer, run, torch_device, folder, callback, report)
            except InputError:
                if not resume:
                    folder.withdraw_plan()
                raise

    result = TrainingResult(
        game=run.game.name,
        rules=run.game.rules,
        algo=run.algo,
        seed=run.seed,
        run=str(path),
        checkpoint=str(folder.best),
        latest=str(folder.latest),
        steps=trainer.steps,
        seconds=folder.log[-1]["seconds"],
        best=folder.best_row(),
    )
    if "network" in plan:
        result["network"] = plan["network"]
    if "network_kwargs" in plan:
        result["network_kwargs"] = plan["network_kwargs"]
    return result


def _train_to_the_end(
    trainer: Trainer,
    run: RunConfig,
    device: torch.device,
    folder: RunFolder,
    callback: Callback | None,
    progress: Progress,
) -> None:
    """Train, evaluate and save, one checkpoint interval after another."""
    settings = run.settings
    validation = VALIDATIONS[run.game.name](run.stages[-1], settings.evaluation_games)
    earlier_seconds = folder.log[-1]["seconds"] if folder.log else 0
    started = time.monotonic() - earlier_seconds
    note = ""

    while trainer.steps < settings.steps:
        # An interval's randomness depends only on the seed and on where the interval starts. That
        # is what makes resuming exact, with no generator's state to save. The 1 sets the first
        # interval apart from the making of the network, whose key is the same as (seed, 0).
        with seeded(device, run.seed, trainer.steps + 1) as rng, torch_threads(settings.threads):
            training_metrics = _train_interval(trainer, run, rng, progress, note)
            evaluation_metrics, note = validation.run(trainer.agent())

        row: Row = {"steps": trainer.steps, "seconds": round(time.monotonic() - started, 1)}
        for name, value in evaluation_metrics.items():
            row[f"evaluation/{name}"] = value
        for name, value in training_metrics.items():
            row[f"train/{name}"] = value
        folder.checkpoint(trainer, row)
        if callback:
            callback(dict(row))
    progress(settings.steps, settings.steps, note)


def _train_interval(
    trainer: Trainer, run: RunConfig, rng: np.random.Generator, progress: Progress, note: str
) -> Metrics:
    """Run iterations until a checkpoint is due, and return the means of their metrics.

    Meanwhile `progress` shows `note`, which is the last evaluation in a few words.
    """
    settings = run.settings
    intervals_done = trainer.steps // settings.checkpoint_every
    end = min((intervals_done + 1) * settings.checkpoint_every, settings.steps)

    trainer.game = run.stage(trainer.steps)
    trainer.rng = rng  # a user's `begin_interval` need not call ours
    with _keeping_users_traceback(run.trainer_type):
        trainer.begin_interval(rng)

    iterations = []
    while trainer.steps < end:
        progress(trainer.steps, settings.steps, note)
        trainer.game = run.stage(trainer.steps)
        iterations.append(_checked_iteration(trainer))
    return _means(iterations)


def _checked_iteration(trainer: Trainer) -> Metrics:
    """Run one iteration, and stop the run if it broke the contract or ruined the weights."""
    earlier_steps = trainer.steps
    with _keeping_users_traceback(type(trainer)):
        metrics = trainer.train_iteration()
    trainer.steps = trainer_checks.checked_steps(trainer, earlier_steps)
    metrics = trainer_checks.checked_metrics(trainer, metrics)

    if earlier_steps == 0 and not is_built_in(type(trainer)):
        trainer_checks.check_checkpoint(trainer)
    for weights in trainer.network.parameters():
        if weights.requires_grad and not weights.detach().sum().isfinite():
            raise not_finite(trainer.network)
    return metrics


def _means(iterations: list[Metrics]) -> Metrics:
    """The mean of each metric, over the iterations in which it is finite.

    Some can be undefined, such as the explained variance of equal returns, and JSON has no NaN.
    """
    finite_values = defaultdict(list)
    for metrics in iterations:
        for name, value in metrics.items():
            if math.isfinite(value):
                finite_values[name].append(value)
    return {name: float(np.mean(values)) for name, values in finite_values.items()}


@contextmanager
def _keeping_users_traceback(trainer_type: type[Trainer]) -> Iterator[None]:
    """Keep the traceback of any error in a user's trainer.

    Other exceptions pass as they are, since programs catch them by type. But a command would show
    an `InputError`, as for an illegal move, as one line with no place in their code.
    """
    try:
        yield
    except InputError as error:
        if is_built_in(trainer_type) or isinstance(error, UserCodeError):
            raise
        raise UserCodeError(str(error)) from error


# Checks before a run starts


def _read_device(name: str) -> torch.device:
    """The torch device of that name, once it is known to work."""
    chosen = name
    if name == "auto":
        chosen = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(chosen)
        torch.ones(1, device=device).item()
    except Exception as error:  # each backend fails in its own way
        cause = str(error).partition("\n")[0]
        raise InputError(f"device {brief(name)} is not available: {cause:.100}") from None
    return device


def _rehearse_network(run: RunConfig, device: torch.device) -> None:
    def make_network() -> PlainNetwork:
        with seeded(device, run.seed):
            return cast(PlainNetwork, run.make_network().to(device))

    with seeded(device, run.seed), torch_threads(run.settings.threads):
        rehearse(make_network, with_updates=is_built_in(run.trainer_type))


def _check_same_network(folder: Path, plan: Plan) -> None:
    stored = read_plan(folder).get("network")
    given = plan.get("network")
    if not is_same_class(stored, given):
        raise InputError(f"{folder} was started with network {stored or 'built-in'}, not {given}")


def refuse_to_overwrite(folder: Path, resume: bool) -> None:
    """Raise if a new run would be written over whatever is in `folder`."""
    if not resume and is_used(folder):
        raise InputError(
            f"{folder} already exists and is not empty: use --resume to go on, or another --out"
        )
