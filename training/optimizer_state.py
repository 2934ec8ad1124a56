"""Saving and restoring the optimizers and the learning-rate schedulers that a trainer holds."""

import logging
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer
from torch.optim.lr_scheduler import ChainedScheduler, LRScheduler, ReduceLROnPlateau

from ..core.checks import InputError
from ..networks.packing import pack

# A trainer may work these out from the length of the run, which may change on resuming.
_SCHEDULE_LENGTHS = ("T_max", "total_iters", "total_steps", "milestones", "_milestones")

_log = logging.getLogger(__name__)


def optimizer_state(optimizer: Optimizer) -> dict[str, Any]:
    """An optimizer's `state_dict`, with only those options of its groups that can be saved."""
    state = optimizer.state_dict()
    groups = [_savable(group) for group in state["param_groups"]]
    return {"state": state["state"], "param_groups": groups}


def restore_attributes(
    attributes: Mapping[str, Any], stored: Mapping[str, Any], goes_on: bool
) -> None:
    """Put back the states of a new trainer's optimizers and schedulers.

    Most schedulers work each rate out from the last. So if a schedule has a new length, it is
    followed again from its start, or a rate that had fallen to zero would stay there.

    Args:
        attributes: the trainer's, by name. One that each interval makes afresh is not there yet.
        stored: what `optimizer_state` and `scheduler_state` gave, by the same names.
        goes_on: whether the run has any steps left.
    """
    rescheduled = set()
    for name, state in stored.items():
        value = attributes.get(name)
        if not goes_on or not isinstance(value, LRScheduler):
            continue
        if _lengths(value.state_dict()) != _lengths(state):
            rescheduled.add(value.optimizer)

    for name, state in stored.items():
        value = attributes.get(name)
        if isinstance(value, LRScheduler):
            follows_a_metric = isinstance(value, ReduceLROnPlateau)
            if value.optimizer in rescheduled and not follows_a_metric:
                _wind_on(value, state)
            else:
                value.load_state_dict(value.state_dict() | state)
        elif value is not None and hasattr(value, "param_groups"):
            groups = [] if value in rescheduled else state["param_groups"]
            _restore_optimizer(value, state | {"param_groups": groups})


def _restore_optimizer(optimizer: Optimizer, stored: Mapping[str, Any]) -> None:
    """Put back what `optimizer_state` gave. Its list of groups may be empty."""
    state = optimizer.state_dict()
    for group, stored_group in zip(state["param_groups"], stored["param_groups"], strict=False):
        group.update(stored_group, params=group["params"])

    parameters = [weights for group in optimizer.param_groups for weights in group["params"]]
    if max(stored["state"], default=-1) >= len(parameters):
        _log.warning(
            "an optimizer had more parameters when it was saved, and their state is lost: to "
            "resume exactly, add their groups again in restore_memory"
        )

    state["state"] = {}
    for index, values in stored["state"].items():
        if index < len(parameters):
            weights = parameters[index]
            values = {name: _laid_out(value, weights) for name, value in values.items()}
        state["state"][index] = values
    optimizer.load_state_dict(state)


def scheduler_state(scheduler: LRScheduler) -> dict[str, Any]:
    """Where a scheduler has got to."""
    return _savable(scheduler.state_dict())


def _lengths(state: Mapping[str, Any]) -> list[object]:
    """How long the parts of a schedule are, and those of any schedulers inside it."""
    lengths = [state.get(name) for name in _SCHEDULE_LENGTHS]
    return lengths + [_lengths(inner) for inner in state.get("_schedulers", [])]


def _wind_on(scheduler: LRScheduler, stored: Mapping[str, Any]) -> None:
    """Step a new scheduler as often as the stored one was stepped."""
    if isinstance(scheduler, ChainedScheduler):  # it keeps no count of its own
        stored = stored["_schedulers"][0]
    with warnings.catch_warnings(action="ignore"):  # that the optimizer has not stepped first
        for _ in range(stored["last_epoch"]):
            scheduler.step()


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
