"""An agent in a process of its own, as its caller sees it: a `Guard` that can also time out, or die."""

import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from ..envs.game import Description
from .guard import LONGEST_TRACEBACK, Reply

SECONDS_TO_LOAD = 60.0  # under a time limit: for loading, and for each pause to import or compile
_SECONDS_TO_ARRIVE = 0.25  # for a reply, after its time is up
_SECONDS_TO_EXIT, _SECONDS_BETWEEN_CHECKS = 1.0, 0.2
_HOST = f"import sys; sys.path += sys.argv[1:]; from {__package__}.host import main; main()"
# When our end of its input closes, however we end, this kills the agent and its children: even one stuck in C.
_REAPER = 'read _; kill -s KILL -- "-$0" 2>/dev/null'


class AgentProcess:
    """`on_wait` is told, now and then, for how many seconds the reply now due has been awaited."""

    def __init__(
        self, place: str, name: str, description: Description, on_wait: Callable[[float], None]
    ) -> None:
        import_path = [os.path.abspath(entry) for entry in sys.path]  # noqa: PTH100 (links are to stay as they are)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _HOST, *import_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"PYTHONHASHSEED": "0", **os.environ},
            start_new_session=True,
        )
        self._reaper, self._closing = None, threading.Lock()
        if os.name == "posix":
            command = ["/bin/sh", "-c", _REAPER, str(self._process.pid)]
            self._reaper = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
        self._on_wait, self._lines, self._dump = on_wait, deque[bytes](), list[bytes]()
        self._arrivals = queue.SimpleQueue[list[bytes]]()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self._send((place, name, description))

    def calls(
        self, method: str, columns: Sequence[Sequence[Any]], seconds: float | None = None
    ) -> Iterator[Reply]:
        """As `Guard.calls`, but a timeout or a crash is the last reply, and the end of the process."""
        self._send((method, columns))
        for _ in columns[0]:
            yield (reply := self._receive(seconds))
            if reply.failure in ("timeout", "crash"):
                return

    def close(self) -> None:
        """Give the agent a moment to close its files, then end it and whatever it started."""
        with suppress(OSError, subprocess.TimeoutExpired):
            assert self._process.stdin
            self._process.stdin.close()
            self._process.wait(_SECONDS_TO_EXIT)
        with self._closing:
            if self._reaper and self._reaper.returncode is None:
                self._reaper.communicate(b"\n")
        self._process.kill()
        self._process.wait()

    def _send(self, request: Any) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has died, which `_receive` will find
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def _read(self) -> None:
        """Pass on whole lines, as many as have come: that is far cheaper than one at a time."""
        assert self._process.stdout
        rest = b""
        with self._process.stdout as replies:
            while data := os.read(replies.fileno(), 1 << 16):
                *lines, rest = (rest + data).split(b"\n")
                self._arrivals.put(lines)

    def _receive(self, seconds: float | None) -> Reply:
        started = since = time.monotonic()
        spent, paused = 0.0, False
        while True:
            while self._lines:
                line = self._lines.popleft()
                if line.startswith(b"["):
                    return Reply(*json.loads(line))
                if line in (b"true", b"false"):  # the agent's clock has paused, or goes on
                    spent += 0 if paused else time.monotonic() - since
                    paused, since = line == b"true", time.monotonic()
                else:
                    self._dump.append(line)
            try:
                self._lines.extend(self._arrivals.get(timeout=_SECONDS_BETWEEN_CHECKS))
            except queue.Empty:
                if self._process.poll() is not None and self._arrivals.empty():
                    return self._ended(
                        "crash", _cause(self._process.returncode), spent + time.monotonic() - since
                    )
                if not paused or time.monotonic() - since > SECONDS_TO_LOAD:
                    self._on_wait(spent + time.monotonic() - since)
            late = seconds is not None and spent + time.monotonic() - since > seconds + (
                SECONDS_TO_LOAD if paused else _SECONDS_TO_ARRIVE
            )
            if (
                late
                and not any(line.startswith(b"[") for line in self._lines)
                and self._arrivals.empty()
            ):
                self._process.terminate()
                return self._ended(
                    "timeout", f"no answer within {seconds:g} s", time.monotonic() - started
                )

    def _ended(self, kind: str, message: str, seconds: float) -> Reply:
        self.close()
        self._reader.join(_SECONDS_TO_EXIT)
        while not self._arrivals.empty():
            self._dump += self._arrivals.get()
        ours = (
            b"[",
            b"true",
            b"false",
            b'  File "<',
            f'  File "{os.path.dirname(__file__)}'.encode(),
        )
        trace = b"\n".join(line for line in self._dump if line and not line.startswith(ours))
        return Reply(
            None, seconds, kind, message, trace.decode(errors="replace")[:LONGEST_TRACEBACK]
        )


def _cause(status: int) -> str:
    return (
        f"its process exited with status {status}"
        if status >= 0
        else f"its process died: {signal.strsignal(-status)}"
    )
