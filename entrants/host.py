"""What runs in an agent's own process. `process` is the other end.

Requests come pickled on standard input, and replies leave as lines on standard output.
"""

import atexit
import copy
import faulthandler
import importlib.util
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from ..agents.adapters import adapt, is_factory, takes_seed
from ..core.global_rngs import seed_globals
from ..core.importing import find_in, import_place
from .clock import clock, pause_for_imports
from .player import LocalPlayer
from .replies import ClockChange, Done, Fault, Loaded, Reply, to_line
from .sources import hash_sources

if TYPE_CHECKING:  # the envs would bring in Numba
    from ..envs.game import Description

_STDIN = 0
_STDOUT = 1
_STDERR = 2


class _HostedPlayer(LocalPlayer):
    """A player with a process to itself, so that the global generators are the agent's alone."""

    shares_process = False

    def __init__(
        self, place: str, name: str, description: "Description", move_time: float | None
    ) -> None:
        super().__init__(self._new_agent, move_time)
        self._place = place
        self._name = name
        self._description = description
        self._named: Any = None  # the function, object, class or factory, once it is imported
        self._sources: dict[str, str] = {}
        self._original: object = None  # an agent as its class made it

    def load(self, seed: int) -> Loaded | Fault:
        seed_globals(0)  # so that what it draws as it is imported or made is the same each time
        reply = super().load(seed)
        if isinstance(reply, Loaded):
            reply.sources = self._sources
        return reply

    def reseed(self, seed: int, global_seed: int) -> Done | Fault:
        seed_globals(global_seed)
        return super().reseed(seed, global_seed)

    def _new_agent(self, seed: int) -> object:
        """The agent as new. A class may be slow, so where a copy will do it is called once."""
        if self._named is None:
            module = import_place(self._place, plain_name=True)
            self._sources = hash_sources(module)
            self._named = find_in(module, self._place, self._name)

        agent = self._original
        if agent is None:
            agent = adapt(self._named, self._description, seed)
        if not self._can_be_reused(agent):
            return agent

        if hasattr(agent, "reseed"):  # which makes it as new, and spares a large model the copy
            self._original = agent
            return agent
        try:
            duplicate = copy.deepcopy(agent)
        except Exception:  # users' objects fail in their own ways, and are then made each time
            return agent
        self._original = agent
        return duplicate

    def _can_be_reused(self, agent: object) -> bool:
        """Whether a factory made the agent, and a copy is as good as calling that again."""
        if not is_factory(self._named, self._description) or takes_seed(self._named):
            return False
        # A copy would share a closure's state.
        function = getattr(agent, "function", None)
        return not getattr(function, "__closure__", None)


def main() -> None:
    """Answer the caller's requests, until it closes our input."""
    requests, replies = _take_standard_streams()
    _dump_stack_on_death(replies)
    atexit.register(_end_stray_children)  # first, so that it runs after the agent's own handlers
    sys.dont_write_bytecode = True
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # for the workers of the agent's own pool

    place, name, description, move_time, own_folder = pickle.load(requests)
    _allow_imports_beside(place)
    if own_folder:
        place = _enter_folder_of(place)
    player = _HostedPlayer(place, name, description, move_time)

    def send(message: Reply | ClockChange) -> None:
        replies.write(to_line(message, player.seconds))
        replies.flush()

    clock.on_change = lambda paused: send(ClockChange(paused))
    pause_for_imports()
    if os.name == "posix":
        os.register_at_fork(after_in_child=_leave_replies_to_the_parent)

    with suppress(EOFError, BrokenPipeError):
        while True:
            method, *arguments = pickle.load(requests)
            for reply in _answer(player, method, arguments):
                send(reply)


def _answer(player: _HostedPlayer, method: str, arguments: list[Any]) -> Iterator[Reply]:
    """Each move is sent as it is made, so that the caller can tell which one hung."""
    if method == "act_each":
        yield from player.act_each(*arguments)
    else:
        yield getattr(player, method)(*arguments)


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keep the two pipes for ourselves.

    The agent, its libraries and its children then read nothing, and print to standard error.
    """
    requests = os.fdopen(os.dup(_STDIN), "rb")
    replies = os.fdopen(os.dup(_STDOUT), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)
    os.dup2(_STDERR, _STDOUT)
    sys.stdout = sys.stderr
    return requests, replies


def _dump_stack_on_death(replies: BinaryIO) -> None:
    """Tell the caller where the agent crashed, or where it hung when it was ended."""
    faulthandler.enable(replies, all_threads=False)
    if os.name == "posix":
        faulthandler.register(signal.SIGTERM, replies, all_threads=False, chain=True)


def _leave_replies_to_the_parent() -> None:
    """A forked child shares our pipe, where its imports and its end would be taken for ours."""
    clock.on_change = None
    faulthandler.unregister(signal.SIGTERM)


def _end_stray_children() -> None:
    """Once we are gone, nothing could trace a child that has a session of its own."""
    if os.name == "posix":
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:  # there are none, which spares most agents the search
            return
    from .reaper import end_strays

    end_strays()


def _allow_imports_beside(place: str) -> None:
    """Put the agent's folder after the installed packages, and before the caller's import path."""
    folder = Path(place).resolve().parent if place.endswith(".py") else Path.cwd()
    callers_entries = len(sys.argv) - 1  # which the start-up command put at the end
    sys.path.insert(len(sys.path) - callers_entries, str(folder))
    del sys.argv[1:]


def _enter_folder_of(place: str) -> str:
    """Work in the folder of the agent's file. Returns the place as it is named from there."""
    file = _file_of(place)
    if file is None:  # loading it will say what is wrong
        return place
    if place.endswith(".py"):
        place = str(Path(place).absolute())
    os.chdir(file.parent)
    return place


def _file_of(place: str) -> Path | None:
    """The file that a place names, if there is one."""
    with suppress(Exception, SystemExit):  # to find a module, its packages' code is run
        if place.endswith(".py"):
            return Path(place).resolve(strict=True)
        module = importlib.util.find_spec(place)
        if module and module.origin and module.has_location:
            return Path(module.origin).resolve()
    return None
