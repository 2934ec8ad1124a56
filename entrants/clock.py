"""An agent's thinking time, which leaves out compiling and importing."""

import importlib
import sys
import threading
import time
from collections.abc import Callable
from functools import cache, wraps
from importlib.machinery import SourceFileLoader
from typing import Any

from ..core.checks import number

# Under a time limit, this much more is allowed for loading, and for a pause to import or compile.
SECONDS_TO_LOAD = 60.0

_SHORTEST_MOVE_TIME = 0.001
_LONGEST_MOVE_TIME = 10**6


def check_move_time(seconds: object) -> float | None:
    """A user's limit on each move, where None means no limit."""
    if seconds is None:
        return None
    return number("move_time", seconds, _SHORTEST_MOVE_TIME, _LONGEST_MOVE_TIME)


class _Clock(threading.local):
    """Wall time that can be paused. Pauses may nest, and each thread has a clock of its own."""

    def __init__(self) -> None:
        self.on_change: Callable[[bool], None] | None = None  # told whether it is now paused
        self._pauses = 0
        self._paused_at = 0.0
        self._seconds_paused = 0.0

    def now(self) -> float:
        return time.perf_counter() - self._seconds_paused

    def pause(self) -> None:
        self._pauses += 1
        if self._pauses == 1:
            self._paused_at = time.perf_counter()
            if self.on_change:
                self.on_change(True)

    def resume(self) -> None:
        if self._pauses == 0:  # a compilation began before we listened
            return
        self._pauses -= 1
        if self._pauses == 0:
            self._seconds_paused += time.perf_counter() - self._paused_at
            if self.on_change:
                self.on_change(False)


clock = _Clock()


@cache  # so that Python's functions are wrapped once
def pause_for_imports() -> None:
    """From now on, pause the clock while a module is imported for the first time.

    Python has no hook for the end of an import, so this wraps two of its own functions. Every
    import by name goes through the first. The second runs a file that is loaded by its path, or by
    a `LazyLoader`.
    """
    machinery: Any = importlib._bootstrap
    machinery._find_and_load_unlocked = _paused_the_first_time(
        machinery._find_and_load_unlocked, key_of=lambda name: name
    )
    SourceFileLoader.exec_module = _paused_the_first_time(  # type: ignore[method-assign]
        SourceFileLoader.exec_module, key_of=lambda loader: getattr(loader, "path", "")
    )


def _paused_the_first_time(
    function: Callable[..., Any], key_of: Callable[[Any], str]
) -> Callable[..., Any]:
    """Wrap a step of importing. `key_of` tells from its first argument which module it is for."""
    seen: set[str] = set()

    def paused(subject: object, *arguments: Any, **options: Any) -> Any:
        key = key_of(subject)
        if key in seen:  # or an agent could think for nothing, by reloading a module
            return function(subject, *arguments, **options)
        seen.add(key)
        clock.pause()
        try:
            return function(subject, *arguments, **options)
        finally:
            clock.resume()
            pause_for_numba()

    # `warnings` skips frames of such a name, and so still finds who imported a deprecated module.
    paused.__code__ = paused.__code__.replace(co_filename="<frozen importlib._bootstrap, paused>")
    return wraps(function)(paused)


def pause_for_numba() -> None:
    """From now on, pause the clock while Numba compiles or loads a kernel.

    This does nothing until something has imported Numba, which an agent's process may never need.
    """
    numba_events = sys.modules.get("numba.core.event")
    if hasattr(numba_events, "register"):  # which it lacks while it is being imported
        _listen_to_numba()


@cache  # so that it listens once
def _listen_to_numba() -> None:
    numba_events = sys.modules["numba.core.event"]

    class Pauser(numba_events.Listener):  # type: ignore[name-defined, misc]
        def on_start(self, event: object) -> None:
            clock.pause()

        def on_end(self, event: object) -> None:
            clock.resume()

    numba_events.register("numba:compiler_lock", Pauser())
