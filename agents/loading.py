"""From an agent's spec, such as "mcts:simulations=400" or a run folder, to the agent.

There is one path. `load` makes the game, `load_for` fits the agent to that game and seeds it, and
`build` tells the kinds of spec apart. The functions after those read a spec without loading it.
"""

import inspect
import os
import re
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ..core.checks import InputError, brief, parse_value
from ..core.importing import find, split_options
from ..envs.game import Game
from ..envs.registry import make_game
from .adapters import FunctionAgent, adapt, is_instance
from .base import Agent, BaseAgent
from .encoded import EncodedAgent, action_of_letter

BASELINES = ("random", "greedy", "heuristic", "mcts")

# What makes each built-in agent, from a game and the spec's options. They are named as text, so
# that loading one agent imports nothing that only another needs.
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

# These options stay text whatever they look like, since a folder may be called 007.
_TEXT_OPTIONS = ("weights", "network")

# A label holds nothing that could make it part of a path, or of a built-in agent's options.
_LABELLED_SPEC = re.compile(r"(?P<label>[^=:/\\]+)=(?P<spec>.+)", re.DOTALL)

# A place and an option's value may both hold colons, as Windows paths do. So the place ends at the
# first colon that a whole name follows. A letter before a file is its drive, as in "C:bot.py:make".
_DOTTED_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_OPTIONS = r"[^=/\\]*(?:=.*)?"
_PLACE = r"(?:[A-Za-z]:(?=[^=]*\.py:))?.+?"
_CODE_SPEC = re.compile(rf"(?P<place>{_PLACE}):(?P<name>{_DOTTED_NAME}(?::{_OPTIONS})?)", re.DOTALL)


class NamedCode(NamedTuple):
    """The two parts of "file.py:name" or "module:name"."""

    place: str
    name: str  # with any options, as `find_in` takes it


def load(
    game: str, spec: object, seed: int | None = None, *, network: object = None, **rules: object
) -> Agent:
    """Make an agent, in this process.

    Args:
        game: "pencil" or "solitaire".
        spec: a built-in name, "file.py:name" or "module:name", each with any options; a run
            folder or a checkpoint; or a function, object, class, factory, torch module or
            Stable-Baselines3 model. docs/agents.md describes each.
        seed: makes the agent's random choices repeat.
        network: for a checkpoint of your own network, its class or "file.py:Class", or a list
            of those to choose from.
        rules: the env's rule options. With `encoding`, an agent of your own is shown the game in
            that encoding.

    Returns:
        An agent with `act(observation, action_mask)` and `act_batch(observations, action_masks)`.

    Raises:
        ValueError: if the spec names no agent for this game, or the code that it names fails.
    """
    _, unlabelled = split_label(spec)
    return load_for(make_game(game, **rules), unlabelled, seed, network)


def load_for(game: Game, spec: object, seed: int | None = None, network: object = None) -> Agent:
    """As `load`, for a `Game` and a spec with no label."""
    agent = build(game.standard, spec, seed, network)

    if isinstance(agent, FunctionAgent):
        agent.read_move = partial(action_of_letter, game)

    has_another_encoding = game.observation_size != game.standard.observation_size
    if has_another_encoding:
        agent = _in_encoding(agent, game)

    if seed is not None and hasattr(agent, "reseed"):
        agent.reseed(seed)
    return agent


def build(game: Game, spec: object, seed: int | None, network: object = None) -> Agent:
    """Make the agent that a spec stands for, and do not yet reseed it.

    Args:
        game: a standard game.
        spec: as for `load`, with no label.
        seed: passed to a user's factory that asks for it.
        network: as for `load`.

    Returns:
        The agent.
    """
    if not isinstance(spec, str | Path):
        return adapt(spec, game.describe(), seed)

    if isinstance(network, list) and len(network) == 1:
        network = network[0]

    if is_built_in(spec):
        return _build_built_in(game, str(spec), network)

    code = _named_code(spec)
    if code is not None:
        return adapt(find(code.place, code.name), game.describe(), seed)

    _refuse_code_and_pickles(spec)
    if _exists(spec):
        from .learned import from_checkpoint  # which imports torch

        return from_checkpoint(game, Path(spec), network)

    raise InputError(
        f"unknown agent {brief(str(spec))}: use {', '.join(_BUILT_IN)}, "
        "a run folder, a checkpoint or file.py:callable"
    )


def _build_built_in(game: Game, spec: str, network: object) -> Agent:
    """Make the agent for "name" or "name:option=value,option=value"."""
    name, _, options = spec.partition(":")
    module, _, attribute = _BUILT_IN[name].format(game=game.name).partition(":")
    make: Callable[..., Agent] = getattr(import_module(module, __package__), attribute)

    # Its options are whatever it takes after the game.
    known = list(inspect.signature(make).parameters)[1:]
    arguments = {}
    if "network" in known:
        arguments["network"] = network

    for key, value in split_options(options):
        if key not in known:
            choices = ", ".join(known) or "none"
            raise InputError(f"{name} has no option {brief(key)}; it has {choices}")
        arguments[key] = value if key in _TEXT_OPTIONS else parse_value(value)

    return make(game, **arguments)


def _refuse_code_and_pickles(spec: str | Path) -> None:
    """Say what to write in place of two kinds of file that are often given, and are no specs."""
    if os.path.isdir(spec):  # noqa: PTH112 (as in `_exists`)
        return
    suffix = Path(spec).suffix.lower()
    if suffix == ".py":
        raise InputError(
            f"{spec} is a Python file: name the function or class in it, as in {spec}:choose"
        )
    if suffix == ".zip":
        raise InputError(
            f"{spec} is not opened, since an SB3 model's file holds pickles. If you trust it, "
            f"write a file with `model = MaskablePPO.load('{spec}')`, and name that as "
            "file.py:model"
        )


def _in_encoding(agent: Agent, game: Game) -> Agent:
    """The agent, made able to play in an env with the encoding of `game`."""
    if isinstance(agent, EncodedAgent):
        return agent
    # Our own agents, and the SB3 models that are not yet wrapped, read the standard encoding.
    if isinstance(agent, BaseAgent) or is_instance(agent, f"{__package__}.sb3", "SB3Agent"):
        return EncodedAgent(agent, game.standard)
    return EncodedAgent(agent, game)


def is_built_in(spec: object) -> bool:
    """Whether a spec is a built-in name, with or without options."""
    if not isinstance(spec, str):
        return False
    name, _, _ = spec.partition(":")
    return name in _BUILT_IN


def name_of(spec: object) -> str:
    """What to call an agent in results."""
    if isinstance(spec, str | Path):
        return os.fspath(spec)
    return getattr(spec, "__name__", type(spec).__name__)


def split_label(spec: object) -> tuple[str | None, object]:
    """Split "LABEL=SPEC" into its label and its spec. Any other spec has the label None."""
    if not isinstance(spec, str):
        return None, spec
    labelled = _LABELLED_SPEC.fullmatch(spec)
    if labelled is None:
        return None, spec

    # A path may hold an equals sign too, and one that exists is taken as it stands.
    code = _named_code(spec)
    if _exists(spec) or (code and _exists(code.place)):
        return None, spec
    return labelled["label"], labelled["spec"]


def paths_named_by(spec: object) -> list[str]:
    """Each part of a spec that may be a path: itself, its code's file, and its options' values."""
    if not isinstance(spec, str | Path):
        return []
    paths = [str(spec)]
    options = ""
    code = _named_code(spec)
    if code is not None:
        paths.append(code.place)
        _, _, options = code.name.partition(":")
    elif is_built_in(spec):
        _, _, options = str(spec).partition(":")

    # Stored jobs hold a hash of the files in this order, which has a network after its weights.
    by_network_last = sorted(split_options(options), key=lambda option: option[0] == "network")
    for _, value in by_network_last:
        paths += paths_named_by(value)
        if code is not None:  # with `own_folder`, the agent opens the file beside its own
            beside_the_code = Path(code.place).parent / value
            if beside_the_code != Path(value):
                paths.append(str(beside_the_code))
    return paths


def code_named_by(spec: object) -> NamedCode | None:
    """The code that a spec names, if it names some that another process could import."""
    code = _named_code(spec)
    if code is None or sys.modules.get(code.place) is None:
        return code

    module = sys.modules[code.place]
    if module.__name__ == "__main__" or not getattr(module, "__file__", None):
        return None
    return code


def _named_code(spec: object) -> NamedCode | None:
    """The parts of a spec that has the form "place:name", unless it means something else."""
    if not isinstance(spec, str | Path) or is_built_in(spec) or _exists(spec):
        return None
    parts = _CODE_SPEC.fullmatch(str(spec))
    if parts is None:
        return None
    return NamedCode(place=parts["place"], name=parts["name"])


def _exists(path: str | Path) -> bool:
    # Not `Path.exists`, which raises on a name that is too long, and takes "" for ".".
    return os.path.exists(path)  # noqa: PTH110
