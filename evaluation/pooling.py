"""Which training runs are seeds of one method, and so may be averaged."""

import json
from pathlib import Path

from . import runs
from .runs import Plan

# These settings change nothing that is learned.
_HOUSEKEEPING = ("keep_checkpoints",)


def method_settings(plan: Plan) -> dict[str, object]:
    """All that a run's method is, apart from its game and algorithm, by the names users know."""
    stages = [str(cards or "all") for cards in plan.get("curriculum", [])]
    settings: dict[str, object] = {
        "network": plan.get("network", "built-in"),
        "network_kwargs": json.dumps(plan.get("network_kwargs", {}), sort_keys=True),
        "encoding": plan["rules"].get("encoding", "default"),
        "curriculum": ",".join(stages) or "none",
        "uniform_curriculum": plan.get("uniform_curriculum", False),
        "optimizer": "adam",  # the only one, for a run that names none
        "architecture": "position",  # likewise
        "augment": False,
        **plan["settings"],
    }
    for name in _HOUSEKEEPING:
        settings.pop(name, None)
    return settings


def difference(one: Plan, other: Plan) -> str | None:
    """Say how two runs' methods differ, as in "algo is ppo and td". None means that they do not."""
    first = _whole_method(one)
    second = _whole_method(other)
    # A run leaves out the settings that it does not use, though an older one may list them.
    for name in first:
        if name in second and first[name] != second[name]:
            return f"{name} is {first[name]} and {second[name]}"

    # Releases up to 0.2.0 stored no layout, so their runs are taken to match any.
    layouts = {plan["network_layout"] for plan in (one, other) if "network_layout" in plan}
    if len(layouts) > 1:
        return "networks have different layers, functions or arguments"
    return None


def _whole_method(plan: Plan) -> dict[str, object]:
    return {"algo": plan["algo"], **method_settings(plan), "rules": plan["rules"]}


def unfinished(folder: Path) -> str | None:
    """Say how far a run has got, if it stopped short of its steps."""
    planned = runs.read_plan(folder)["settings"].get("steps", 0)
    log = runs.read_log(folder)
    done = log[-1]["steps"] if log else 0
    if done >= planned:
        return None
    return f"{folder} is unfinished, at {done:,.0f} of {planned:,} steps"
