"""An agent's thinking time, which leaves out compiling and importing."""

import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import Any


class _Clock(threading.local):
    """Pauses may nest. Each thread has a clock of its own."""

    on_change: Callable[[bool], None] | None = None  # told whether the clock is now paused
    _depth = 0
    _paused_at = _lost = 0.0

    def now(self) -> float:
        return time.perf_counter() - self._lost

    def pause(self) -> None:
        self._depth += 1
        if self._depth == 1:
            self._paused_at = time.perf_counter()
            if self.on_change:
                self.on_change(True)

    def resume(self) -> None:
        self._depth, ending = (
            max(self._depth - 1, 0),
            self._depth == 1,
        )  # it may have begun before we listened
        if ending:
            self._lost += time.perf_counter() - self._paused_at
            if self.on_change:
                self.on_change(False)


clock = _Clock()


def pause_for_numba() -> None:
    """From now on, pause while Numba compiles or loads a kernel. Does nothing until something has imported Numba."""
    if hasattr(sys.modules.get("numba.core.event"), "register"):
        _listen()


@cache
def _listen() -> None:
    event: Any = sys.modules["numba.core.event"]

    class Pauser(event.Listener):  # type: ignore[misc]
        def on_start(self, started: Any) -> None:
            clock.pause()

        def on_end(self, ended: Any) -> None:
            clock.resume()

    event.register("numba:compiler_lock", Pauser())
