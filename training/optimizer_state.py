"""Saving and restoring the optimizers and the learning-rate schedulers that a trainer holds."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from ..core.checks import InputError
from ..networks.packing import pack

# A scheduler works these out from the length of the run, which may grow on resuming.
_SCHEDULE_LENGTHS = ("T_max", "total_iters", "total_steps", "_schedule_phases")


def optimizer_state(optimizer: Optimizer) -> dict[str, Any]:
    """An optimizer's `state_dict`, with only those options of its groups that can be saved."""
    state = optimizer.state_dict()
    groups = [_savable(group) for group in state["param_groups"]]
    return {"state": state["state"], "param_groups": groups}


def restore_optimizer(optimizer: Optimizer, stored: Mapping[str, Any]) -> None:
    """Put back what `optimizer_state` gave. Its list of groups may be empty."""
    state = optimizer.state_dict()
    for group, stored_group in zip(state["param_groups"], stored["param_groups"], strict=False):
        group.update(stored_group, params=group["params"])

    parameters = [weights for group in optimizer.param_groups for weights in group["params"]]
    state["state"] = {}
    for index, values in stored["state"].items():
        weights = parameters[index]
        state["state"][index] = {name: _laid_out(value, weights) for name, value in values.items()}
    optimizer.load_state_dict(state)


def scheduler_state(scheduler: LRScheduler) -> dict[str, Any]:
    """Where a scheduler has got to."""
    state = _savable(scheduler.state_dict())
    return {name: value for name, value in state.items() if name not in _SCHEDULE_LENGTHS}


def restore_scheduler(scheduler: LRScheduler, stored: Mapping[str, Any]) -> None:
    """Put back what `scheduler_state` gave."""
    scheduler.load_state_dict(scheduler.state_dict() | dict(stored))


def _savable(options: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out functions and the like, which the trainer's `__init__` sets again."""
    savable = {}
    for name, value in options.items():
        with suppress(InputError):
            pack({name: value})
            savable[name] = value
    return savable


def _laid_out(value: object, weights: Tensor) -> object:
    """A moment in its weights' memory format, which files do not keep, and fused Adam assumes."""
    if not isinstance(value, Tensor) or value.shape != weights.shape:
        return value
    return torch.empty_like(weights, dtype=value.dtype, device=value.device).copy_(value)
