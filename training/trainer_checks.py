"""Naming the slips in a user's `Trainer`, each as soon as it can be seen.

Without these checks most would surface after the first interval, deep in our code.
"""

import inspect
import logging
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from ..agents.loading import load_for
from ..core.checks import InputError, brief, one_of
from ..core.global_rngs import borrowed_globals
from ..networks.architectures import ActsBy
from ..networks.base import Network
from ..networks.module_state import uncompiled
from .settings import Settings
from .trainer import Metrics, Trainer

# `train` reads these itself, so a setting of such a name could never be given. A run stores the
# first kind beside its settings, and could not be resumed either.
_STORED_OPTIONS = (
    "algo",
    "network",
    "network_kwargs",
    "rows",
    "hidden",
    "wrap",
    "cards",
    "encoding",
)
_OTHER_OPTIONS = (
    "game",
    "out",
    "seed",
    "device",
    "config",
    "resume",
    "workers",
    "ray",
    "callback",
    "progress",
)

# What the loop passes to each method, after `self`.
_ARGUMENTS = {
    "__init__": ("game", "settings", "network"),
    "begin_interval": ("rng",),
    "train_iteration": (),
    "agent": (),
    "memory": (),
    "restore_memory": ("memory",),
}

_log = logging.getLogger(__name__)


def check_class(trainer_type: type[Trainer]) -> None:
    """Refuse a class whose attributes or methods the loop could not use."""
    name = trainer_type.__name__
    one_of(f"{name}.acts_by", trainer_type.acts_by, get_args(ActsBy))
    if not isinstance(trainer_type.plain_defaults, Mapping):
        raise InputError(f"{name}.plain_defaults must be a dict of settings")
    if inspect.isfunction(inspect.getattr_static(trainer_type, "defaults")):
        raise InputError(f"{name}.defaults must be a classmethod")

    settings_type: object = trainer_type.settings_type
    if not isinstance(settings_type, type) or not issubclass(settings_type, Settings):
        raise InputError(
            f"{name}.settings_type must be a subclass of Settings, not {brief(settings_type)}"
        )
    for setting in settings_type.model_fields:
        if setting in _STORED_OPTIONS:
            raise InputError(
                f"{settings_type.__name__} has a setting called {setting}, which is an option of "
                "train itself: give it another name"
            )

    for method, arguments in _ARGUMENTS.items():
        if not _takes(inspect.getattr_static(trainer_type, method), ("self", *arguments)):
            wanted = ", ".join(("self", *arguments))
            raise InputError(f"{name}.{method} must be a method that takes ({wanted})")


def warn_of_shadowed_settings(settings: Settings) -> None:
    """Say which settings must keep their defaults, as `train` takes their names for itself."""
    for name in type(settings).model_fields:
        if name in _OTHER_OPTIONS:
            _log.warning(
                "the setting %s always has its default, since train takes that name for itself",
                name,
            )


def _takes(method: object, arguments: tuple[str, ...]) -> bool:
    if isinstance(method, staticmethod | classmethod):
        return True
    if not callable(method):
        return False
    try:
        inspect.signature(method, follow_wrapped=False).bind(*arguments)
    except TypeError:
        return False
    except (ValueError, NameError):  # it has no signature, or one that cannot be evaluated
        return True
    return True


def check_attributes(trainer: Trainer) -> None:
    """Refuse a trainer that `__init__`, or an iteration, has left without what the loop needs."""
    name = type(trainer).__name__
    if not hasattr(trainer, "settings") or not hasattr(trainer, "network"):
        raise InputError(f"{name}.__init__ must call super().__init__(game, settings, network)")

    is_a_module = hasattr(trainer.network, "named_children")
    if not is_a_module or not isinstance(uncompiled(trainer.network), Network):
        raise InputError(
            f"{name}.network must stay the network that it was given, which is what checkpoints "
            "hold: to train a module of your own, give it to train as network="
        )

    optimizer = getattr(trainer, "optimizer", None)
    if optimizer is not None and not hasattr(optimizer, "param_groups"):
        raise InputError(
            f"{name}.optimizer must be one torch optimizer, not {brief(optimizer)}: keep any "
            "others in attributes of their own"
        )


def checked_steps(trainer: Trainer, earlier_steps: int) -> int:
    """The trainer's steps after an iteration, as an int, since a NumPy count is no JSON."""
    name = type(trainer).__name__
    try:
        steps = int(trainer.steps)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        raise InputError(f"{name}.steps must be one number, not {brief(trainer.steps)}") from None
    if steps <= earlier_steps:
        raise InputError(f"{name}.train_iteration must add to self.steps")
    return steps


def checked_metrics(trainer: Trainer, metrics: object) -> Metrics:
    """What an iteration returned, as floats."""
    name = type(trainer).__name__
    if not isinstance(metrics, dict):
        raise InputError(
            f"{name}.train_iteration must return a dict of numbers, not {brief(metrics)}"
        )

    numbers = {}
    for metric, value in metrics.items():
        number = _as_float(value)
        if number is None:
            raise InputError(
                f"{name}.train_iteration must return a dict of numbers, but {brief(metric)} is "
                f"{brief(value)}: leave out a metric that has no value"
            )
        numbers[metric] = number
    return numbers


def _as_float(value: Any) -> float | None:
    if isinstance(value, str | bytes):
        return None
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError):  # the last is torch's, for several numbers
        return None


def check_checkpoint(trainer: Trainer) -> None:
    """Ask for what a checkpoint will, after the first iteration. The run's generators stay put."""
    name = type(trainer).__name__
    check_attributes(trainer)

    rng = trainer.rng
    trainer.rng = np.random.default_rng(0)
    with borrowed_globals(0, device=trainer.network.device):
        _check_memory(trainer)
        agent: object = trainer.agent()
        if agent is None:
            raise InputError(f"{name}.agent must return an agent, not None")
        load_for(trainer.game.standard, agent, seed=0)
    trainer.rng = rng


def _check_memory(trainer: Trainer) -> None:
    kind = type(trainer)
    name = kind.__name__
    try:
        memory: object = trainer.memory()
    except Exception as error:  # it may only be too soon, as for a buffer that is still empty
        _log.warning(
            "%s.memory fails after one iteration, and must work by the first checkpoint: %r",
            name,
            error,
        )
        return

    if not isinstance(memory, Mapping):
        raise InputError(f"{name}.memory must return a dict, not {brief(memory)}")
    restores = kind.restore_memory is not Trainer.restore_memory
    if memory and not restores and kind.restore is Trainer.restore:
        raise InputError(
            f"{name} has a memory but no restore_memory, so a resumed run would forget it"
        )
    trainer.state()
