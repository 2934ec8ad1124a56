"""An agent in a process of its own, as its caller sees it. `host` is the other end."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from ..core.arrays import Masks, Observations
from ..envs.game import Description
from .clock import SECONDS_TO_LOAD
from .player import LONGEST_TRACEBACK
from .reaper import Reaper
from .replies import (
    LINE_START,
    Batch,
    ClockChange,
    Done,
    Fault,
    FaultKind,
    Loaded,
    Move,
    Reply,
    from_line,
)

_SECONDS_TO_ARRIVE = 0.25  # for a reply that was sent just in time
_SECONDS_TO_EXIT = 1.0
_SECONDS_BETWEEN_CHECKS = 0.2

# With no time limit, an agent that takes more seconds than these is named in a warning.
_SLOW_MOVE = 2.0
_SLOW_BATCH = 10.0
_SLOW_LOAD = 30.0

_READ_SIZE = 1 << 16

# The caller's import path comes as arguments, so that the agent's process finds this package.
_HOST = f"import sys; sys.path += sys.argv[1:]; from {__package__}.host import main; main()"


class _Patience(NamedTuple):
    """How many seconds a reply may take, and how many count as slow where there is no limit."""

    limit: float | None
    slow: float


class _Stopwatch:
    """How long the reply now due has been awaited, apart from the pauses that have ended.

    A pause that is still going on counts, so that an import that hangs is ended too.
    """

    def __init__(self) -> None:
        self.paused = False
        self._counted = 0.0
        self._changed_at = time.monotonic()

    def change(self, paused: bool) -> None:
        if not self.paused:
            self._counted += self.since_change()
        self.paused = paused
        self._changed_at = time.monotonic()

    def since_change(self) -> float:
        return time.monotonic() - self._changed_at

    def seconds(self) -> float:
        return self._counted + self.since_change()


class ProcessPlayer:
    """A `Player` in a process of its own, which a timeout or a crash ends.

    Args:
        place: the file or module that holds the agent.
        name: what the agent is called there.
        description: the game that it is to play.
        move_time: seconds for each move, or None for no limit.
        on_slow: with no limit, it is called with the seconds that a slow reply has passed.
        own_folder: whether it works in the folder of the agent's file, and not in ours.
    """

    unproved_moves = 0  # only `perfect` counts them, and it runs in the caller's process

    def __init__(
        self,
        place: str,
        name: str,
        description: Description,
        move_time: float | None,
        on_slow: Callable[[float], None],
        *,
        own_folder: bool = False,
    ) -> None:
        self.seconds = 0.0
        self._move_time = move_time
        self._on_slow = on_slow

        self._process = _start_host()
        self._reaper = Reaper(self._process.pid)

        self._arrivals: queue.SimpleQueue[list[bytes]] = queue.SimpleQueue()
        self._unread_lines: deque[bytes] = deque()
        self._stack_dump: list[bytes] = []  # what faulthandler wrote, as the process died
        self._reader = threading.Thread(target=self._read_lines, daemon=True)
        self._reader.start()

        self._send((place, name, description, move_time, own_folder))

    def load(self, seed: int) -> Loaded | Fault:
        self._send(("load", seed))
        return cast(Loaded | Fault, self._receive(self._patience_to_load()))

    def reseed(self, seed: int, global_seed: int) -> Done | Fault:
        self._send(("reseed", seed, global_seed))
        return cast(Done | Fault, self._receive(self._patience_to_load()))

    def start_game(self) -> Done | Fault:
        self._send(("start_game",))
        return cast(Done | Fault, self._receive(self._patience_to_load()))

    def act_each(self, observations: Observations, masks: Masks) -> Iterator[Move | Fault]:
        self._send(("act_each", observations, masks))
        patience = self._patience_for_moves(1)
        for _ in range(len(masks)):
            reply = cast(Move | Fault, self._receive(patience))
            yield reply
            if isinstance(reply, Fault) and reply.is_breakdown:
                return

    def act_batch(self, observations: Observations, masks: Masks) -> Batch | Fault:
        self._send(("act_batch", observations, masks))
        return cast(Batch | Fault, self._receive(self._patience_for_moves(len(masks))))

    def close(self) -> None:
        """Give the agent a moment to close its files, then end it and whatever it started."""
        assert self._process.stdin
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(_SECONDS_TO_EXIT)
        self._reaper.end()
        self._process.kill()
        self._process.wait()

    def _patience_to_load(self) -> _Patience:
        """This only ends a hang. The host itself says if `reseed` or `start_game` was late."""
        if self._move_time is None:
            return _Patience(None, _SLOW_LOAD)
        return _Patience(SECONDS_TO_LOAD + self._move_time, _SLOW_LOAD)

    def _patience_for_moves(self, moves: int) -> _Patience:
        slow = min(_SLOW_MOVE * moves, _SLOW_BATCH)
        if self._move_time is None:
            return _Patience(None, slow)
        return _Patience(self._move_time * moves, slow)

    def _send(self, request: tuple[object, ...]) -> None:
        assert self._process.stdin
        # If it has died or been closed, `_receive` will find that.
        with suppress(OSError, ValueError):
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def _read_lines(self) -> None:
        """In a thread, pass on all the whole lines that have come: far cheaper than one by one."""
        assert self._process.stdout
        unfinished = b""
        with self._process.stdout as pipe:
            while data := os.read(pipe.fileno(), _READ_SIZE):
                *lines, unfinished = (unfinished + data).split(b"\n")
                self._arrivals.put(lines)

    def _receive(self, patience: _Patience) -> Reply:
        """Wait for the next reply, or else for the process to die or to run out of time."""
        stopwatch = _Stopwatch()
        while True:
            reply = self._next_reply(stopwatch)
            if reply is not None:
                return reply

            if _is_overdue(stopwatch, patience.limit) and self._arrivals.empty():
                self._reaper.note_family()
                self._process.terminate()  # at which it dumps its stack, to show where it hung
                return self._end("timeout", f"no answer within {patience.limit:g} s", stopwatch)

            try:
                self._unread_lines.extend(self._arrivals.get(timeout=_SECONDS_BETWEEN_CHECKS))
            except queue.Empty:
                status = self._process.poll()
                if status is not None and self._arrivals.empty():
                    return self._end("crash", _cause_of_death(status), stopwatch)
                if patience.limit is None and _is_slow(stopwatch, patience.slow):
                    self._on_slow(patience.slow)

    def _next_reply(self, stopwatch: _Stopwatch) -> Reply | None:
        """Read the lines that have arrived, as far as the first reply."""
        while self._unread_lines:
            line = self._unread_lines.popleft()
            if not line.startswith(LINE_START):
                self._stack_dump.append(line)
                continue
            message, self.seconds = from_line(line)
            if not isinstance(message, ClockChange):
                return message
            stopwatch.change(message.paused)
        return None

    def _end(self, kind: FaultKind, message: str, stopwatch: _Stopwatch) -> Fault:
        """End the process, and give a fault with whatever it said of where it was."""
        self.seconds += stopwatch.seconds()
        self.close()
        self._reader.join(_SECONDS_TO_EXIT)
        while not self._arrivals.empty():
            self._stack_dump += self._arrivals.get()

        our_frames = f'  File "{Path(__file__).parent}'.encode()
        not_the_agents = (LINE_START, b'  File "<', our_frames)
        lines = [line for line in self._stack_dump if line and not line.startswith(not_the_agents)]
        trace = b"\n".join(lines).decode(errors="replace")
        return Fault(kind, message, trace[:LONGEST_TRACEBACK])


def _start_host() -> subprocess.Popen[bytes]:
    import_path = [os.path.abspath(entry) for entry in sys.path]  # noqa: PTH100 (links stay links)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _HOST, *import_path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"PYTHONHASHSEED": "0", **os.environ},  # so that the order of a set repeats
        # These keep Ctrl-C from it, on POSIX and on Windows. It is ours to end.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _is_overdue(stopwatch: _Stopwatch, limit: float | None) -> bool:
    if limit is None:
        return False
    grace = SECONDS_TO_LOAD if stopwatch.paused else _SECONDS_TO_ARRIVE
    return stopwatch.seconds() > limit + grace


def _is_slow(stopwatch: _Stopwatch, slow: float) -> bool:
    if stopwatch.paused and stopwatch.since_change() <= SECONDS_TO_LOAD:
        return False
    return stopwatch.seconds() > slow


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status}"
    return f"its process died: {signal.strsignal(-status)}"
