"""From an agent's spec, such as "mcts:simulations=400" or a run folder, to the agent."""

import inspect
import os
from importlib import import_module
from pathlib import Path
from typing import Any

from ..core.checks import brief, parse_value
from ..envs.variants import Variant, make_variant
from .base import Agent

BASELINES = ("random", "greedy", "heuristic", "mcts")

# Named as text, so that loading one agent imports nothing that only another needs.
_BUILT_IN = {
    "random": ".base:RandomAgent",
    "greedy": ".{game}.heuristics:GreedyAgent",
    "heuristic": ".{game}.heuristics:HeuristicAgent",
    "mcts": ".{game}.mcts:MCTSAgent",
    "perfect": ".{game}.perfect:PerfectAgent",
}


def load(game: str, spec: Any, seed: int | None = None, **rules: Any) -> Agent:
    """The agent that `spec` names, for `game` with the env's rule options. docs/agents.md lists the specs."""
    return load_for(make_variant(game, **rules), spec, seed)


def load_for(variant: Variant, spec: Any, seed: int | None = None) -> Agent:
    agent = _build(variant, spec)
    if getattr(agent, "variant", variant) != variant:
        raise ValueError(f"this agent plays {agent.variant}, not {variant}")
    if seed is not None and hasattr(agent, "reseed"):
        agent.reseed(seed)
    return agent


def name_of(spec: Any) -> str:
    """What to call an agent in results."""
    return os.fspath(spec) if isinstance(spec, str | Path) else getattr(spec, "__name__", type(spec).__name__)


def _build(variant: Variant, spec: Any) -> Any:
    if isinstance(spec, Agent) and not isinstance(spec, type):
        return spec
    if not isinstance(spec, str | Path):
        raise ValueError(f"{brief(spec)} is not an agent")
    name, _, options = str(spec).partition(":")
    if isinstance(spec, str) and name in _BUILT_IN:
        return _built_in(variant, name, options)
    if spec and os.path.exists(spec):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        from .learned import from_checkpoint

        return from_checkpoint(variant, Path(spec))
    raise ValueError(f"unknown agent {brief(str(spec))}: use {', '.join(_BUILT_IN)}, a run folder or a checkpoint")


def _built_in(variant: Variant, name: str, options: str) -> Any:
    module, _, attribute = _BUILT_IN[name].format(game=variant.game).partition(":")
    make = getattr(import_module(module, __package__), attribute)
    known = list(inspect.signature(make).parameters)[1:]
    given = {}
    for option in filter(None, options.split(",")):
        key, _, value = option.partition("=")
        if key.strip() not in known:
            raise ValueError(f"{name} has no option {brief(key)}; it has {', '.join(known) or 'none'}")
        given[key.strip()] = parse_value(value)
    return make(variant, **given)
