"""Translation to and from release 0.1.0's names, which run folders still store.

It is done where options and files are read or written. All other code uses the current names.
"""

from collections.abc import Mapping
from typing import Any

from .settings import Settings

# Each current name, with the old one. Users may give either, and run.json holds the old one.
OLD_NAMES = {"td_lambda": "trace", "replay_ratio": "reuse", "opponent_pool": "past_selves"}
_CURRENT_NAMES = {old: current for current, old in OLD_NAMES.items()}

# What pencil PPO's opponents are called in state.safetensors.
OPPONENT_POOL_KEY = OLD_NAMES["opponent_pool"]

# How the built-in algorithms behaved before they had these settings.
_UNSTATED_SETTINGS = {
    "optimizer": "adam",
    "features": "bounds",
    "candidates": 1,
    "architecture": "position",
    "augment": False,
}


def with_current_names(values: Mapping[str, Any]) -> dict[str, Any]:
    """The same values, under the names that the code uses."""
    return {_CURRENT_NAMES.get(name, name): value for name, value in values.items()}


def with_old_names(values: Mapping[str, Any]) -> dict[str, Any]:
    """The same values, under the names that run.json uses."""
    return {OLD_NAMES.get(name, name): value for name, value in values.items()}


def with_field_names(values: Mapping[str, Any], settings_type: type[Settings]) -> dict[str, Any]:
    """Undo `with_current_names` for a user's own setting that happens to have an old name."""
    renamed = {}
    for name, value in values.items():
        old_name = OLD_NAMES.get(name, name)
        renamed[old_name if old_name in settings_type.model_fields else name] = value
    return renamed


def unstated_settings(settings_type: type[Settings], built_in: bool) -> dict[str, Any]:
    """The values that a resumed run takes for any settings that are newer than it is."""
    if not built_in:
        return with_current_names(settings_type.before)
    fields = settings_type.model_fields
    return {name: value for name, value in _UNSTATED_SETTINGS.items() if name in fields}
