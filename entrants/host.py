"""What runs in an agent's own process. Requests come pickled on standard input, and replies leave as lines of JSON."""

import ast
import builtins
import copy
import faulthandler
import json
import os
import pickle
import signal
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..agents.adapters import adapt, is_factory, takes_seed
from ..core.global_rngs import seed_globals
from ..core.importing import digest, find_in, import_place
from .clock import clock, pause_for_numba
from .guard import Guard

_INSTALLED = tuple(sysconfig.get_path(part) for part in ("stdlib", "purelib", "platlib"))


class _HostGuard(Guard):
    """The agent's file is imported once, and the global generators here are the agent's alone."""

    shares_process = False

    def __init__(self, place: str, name: str, description: dict[str, Any]) -> None:
        super().__init__(self._make_agent)
        self._place, self._name, self._description = place, name, description
        self._found: Any = None
        self._pristine: Any = None

    def load(self, seed: int) -> dict[str, Any]:
        seed_globals(0)
        if self._found is None:
            module = import_place(self._place)
            self._sources, self._found = _sources(module), find_in(module, self._place, self._name)
        return super().load(seed) | {"sources": self._sources}

    def reseed(self, seed: int, global_seed: int) -> None:
        seed_globals(global_seed)
        super().reseed(seed, global_seed)

    def _make_agent(self, seed: int) -> Any:
        """A class or factory may be slow, so it is called once if every chunk can still meet the agent as new."""
        agent = (
            adapt(self._found, self._description, seed)
            if self._pristine is None
            else self._pristine
        )
        is_closure = getattr(
            getattr(agent, "function", None), "__closure__", None
        )  # whose state no copy would reset
        if (
            is_factory(self._found, self._description)
            and not takes_seed(self._found)
            and not is_closure
        ):
            with suppress(Exception):  # one that cannot be copied is made again each time
                fresh = agent if hasattr(agent, "reseed") else copy.deepcopy(agent)
                self._pristine = agent
                return fresh
        return agent


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever the agent, its libraries or its children print
    sys.stdout, sys.dont_write_bytecode = sys.stderr, True
    faulthandler.enable(replies, all_threads=False)
    if os.name == "posix":
        faulthandler.register(
            signal.SIGTERM, replies, all_threads=False, chain=True
        )  # to show where it hung
    send = partial(_send, os.fdopen(replies, "w"))
    clock.on_change, builtins.__import__ = send, _off_the_clock(builtins.__import__)

    place, name, description = pickle.load(requests)
    folder = Path(place).resolve().parent if place.endswith(".py") else Path.cwd()
    inherited = (
        len(sys.argv) - 1
    )  # the caller's import path, which the start-up command put at the end
    sys.path.insert(len(sys.path) - inherited, str(folder))
    del sys.argv[1:]
    guard = _HostGuard(place, name, description)
    with suppress(EOFError, BrokenPipeError):
        while True:
            for reply in guard.calls(*pickle.load(requests)):
                send(reply)


def _send(replies: Any, message: Any) -> None:
    replies.write(json.dumps(message) + "\n")
    replies.flush()


def _off_the_clock(import_function: Callable[..., Any]) -> Callable[..., Any]:
    """An agent may put off its imports until its first move."""

    def importing(name: str, *arguments: Any, **options: Any) -> Any:
        if name in sys.modules:
            return import_function(name, *arguments, **options)
        clock.pause()
        try:
            return import_function(name, *arguments, **options)
        finally:
            clock.resume()
            pause_for_numba()

    return importing


def _sources(module: Any) -> dict[str, str]:
    """A hash of the agent's file, and then of each module beside it that it imports, however late or indirectly."""
    own = Path(module.__file__).resolve()
    root, found = own.parents[module.__name__.count(".") + (own.stem == "__init__")], [own]
    for file in () if str(own).startswith(_INSTALLED) else found:
        for name in sorted(_imported_names(file, module.__name__) - {"blackhole_rl"}):
            neighbours = [*root.glob(f"{name}.py"), *sorted(root.glob(f"{name}/**/*.py"))]
            found += [path for path in neighbours if path not in found]
    return {str(path): digest(path) for path in found}


def _imported_names(file: Path, own_name: str) -> set[str]:
    names = {own_name}
    with suppress(SyntaxError, ValueError):  # an unused file of a package may be broken
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}
