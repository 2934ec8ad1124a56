"""From an agent's spec, such as "mcts:simulations=400" or a run folder, to the agent."""

import inspect
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from ..core.checks import InputError, brief, parse_value
from ..core.importing import find
from ..envs.game import Game
from ..envs.registry import make_game
from .adapters import FunctionAgent, adapt
from .base import Agent, BaseAgent
from .encoded import EncodedAgent

BASELINES = ("random", "greedy", "heuristic", "mcts")

# Named as text, so that loading one agent imports nothing that only another needs.
_BUILT_IN = {
    "random": ".base:RandomAgent",
    "greedy": ".{game}.heuristics:GreedyAgent",
    "heuristic": ".{game}.heuristics:HeuristicAgent",
    "mcts": ".{game}.mcts:MCTSAgent",
    "ppo": ".learned:ppo",
    "net": ".learned:net",
    "search": ".learned:search",
    "perfect": ".{game}.perfect:PerfectAgent",
}
_NOT_SPECS = {
    ".py": "{spec} is a Python file: name the function or class in it, as in {spec}:choose",
    ".zip": "{spec} is not opened, since an SB3 model's file holds pickles. If you trust it, write a file with "
    "`model = MaskablePPO.load('{spec}')`, and name that as file.py:model",
}


def load(
    game: str, spec: Any, seed: int | None = None, *, network: Any = None, **rules: Any
) -> Agent:
    """Make an agent, in this process.

    Args:
        game: "pencil" or "solitaire".
        spec: a built-in name with any options, a run folder, a checkpoint, "file.py:name" or "module:name"; or a
            function, object, class, factory or Stable-Baselines3 model. docs/agents.md describes each.
        seed: makes the agent's random choices repeat.
        network: for a checkpoint of your own network, its class, or "file.py:Class".
        rules: the env's rule options. With `encoding`, an agent of your own is shown the game in that encoding.

    Returns:
        An agent with `act(observation, action_mask)` and `act_batch(observations, action_masks)`.
    """
    return load_for(make_game(game, **rules), split_label(spec)[1], seed, network)


def load_for(game: Game, spec: Any, seed: int | None = None, network: Any = None) -> Agent:
    agent = build(game.standard, spec, seed, network)
    if game.observation_size != game.standard.observation_size:
        agent = _in_encoding(agent, game)
    elif isinstance(agent, FunctionAgent):
        agent.read_move = game.parse_move
    if seed is not None and hasattr(agent, "reseed"):
        agent.reseed(seed)
    return agent


def build(game: Game, spec: Any, seed: int | None, network: Any = None) -> Any:
    """The agent as its spec makes it, before it is seeded."""
    if not isinstance(spec, str | Path):
        return adapt(spec, game.describe(), seed)
    name, _, options = str(spec).partition(":")
    if is_built_in(spec):
        return _built_in(game, name, options, network)
    if named := _place_and_name(spec):
        return adapt(find(*named), game.describe(), seed)
    if (advice := _NOT_SPECS.get(Path(spec).suffix.lower())) and not os.path.isdir(spec):  # noqa: PTH112
        raise InputError(advice.format(spec=spec))
    if spec and os.path.exists(spec):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        from .learned import from_checkpoint

        return from_checkpoint(game, Path(spec), network)
    choices = ", ".join(_BUILT_IN)
    raise InputError(
        f"unknown agent {brief(str(spec))}: use {choices}, a run folder, a checkpoint or file.py:callable"
    )


def is_built_in(spec: Any) -> bool:
    return isinstance(spec, str) and spec.partition(":")[0] in _BUILT_IN


def name_of(spec: Any) -> str:
    """What to call an agent in results."""
    return (
        os.fspath(spec)
        if isinstance(spec, str | Path)
        else getattr(spec, "__name__", type(spec).__name__)
    )


def split_label(spec: Any) -> tuple[str | None, Any]:
    """Read NAME=SPEC. Options and paths hold equals signs too, so what means something as it stands has no label."""
    found = re.fullmatch(r"([^=:/\\]+)=(.+)", spec, re.DOTALL) if isinstance(spec, str) else None
    if found and not any(map(os.path.exists, (spec, spec.rpartition(":")[0]))):
        return found[1], found[2]
    return None, spec


def code_named_by(spec: Any) -> tuple[str, str] | None:
    """The file or module that a spec names, and the name in it, if another process could import that."""
    named = _place_and_name(spec)
    module = sys.modules.get(named[0]) if named else None
    return (
        None
        if module and (module.__name__ == "__main__" or not getattr(module, "__file__", None))
        else named
    )


def _place_and_name(spec: Any) -> tuple[str, str] | None:
    if not isinstance(spec, str | Path) or os.path.exists(spec):  # noqa: PTH110
        return None
    place, _, name = str(spec).rpartition(":")
    return (
        (place, name)
        if place and not is_built_in(spec) and all(map(str.isidentifier, name.split(".")))
        else None
    )


def _in_encoding(agent: Any, game: Game) -> Agent:
    """Our own agents, and SB3 models, already know what they are to be shown."""
    if isinstance(agent, EncodedAgent):
        return agent
    return EncodedAgent(
        agent, game.standard if isinstance(agent, BaseAgent) or hasattr(agent, "policy") else game
    )


def _built_in(game: Game, name: str, options: str, network: Any) -> Any:
    module, _, attribute = _BUILT_IN[name].format(game=game.name).partition(":")
    make = getattr(import_module(module, __package__), attribute)
    known = list(inspect.signature(make).parameters)[1:]
    given = {"network": network} if "network" in known else {}
    for option in filter(None, options.split(",")):
        key, value = option.partition("=")[0].strip(), option.partition("=")[2]
        if key not in known:
            raise InputError(
                f"{name} has no option {brief(key)}; it has {', '.join(known) or 'none'}"
            )
        given[key] = (
            value if key in ("weights", "network") else parse_value(value)
        )  # a folder may be called 007
    return make(game, **given)
