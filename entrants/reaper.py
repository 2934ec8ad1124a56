"""Ending an agent's process together with whatever it started, however the job ends.

When a job is killed this file is run as a script, so it imports nothing of the package.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

# A shell, which is far smaller than Python, waits for a line from us. If its input closes with no
# line, we were killed, and it runs this file. Either way it then kills the agent's process group.
_WATCH = 'read _ || "$@"; kill -s KILL -- "-$0" 2>/dev/null'


class Reaper:
    """Ends a process and its family when asked, or on POSIX when this process dies.

    Args:
        pid: a child of ours that has just started, and on POSIX leads a session of its own.
    """

    def __init__(self, pid: int) -> None:
        self._leader = psutil.Process(pid)  # which knows if its number is given to another
        self._family: set[psutil.Process] = set()
        self._lock = threading.Lock()
        self._has_ended = False
        self._watcher = _start_watcher(pid)

    def note_family(self) -> None:
        """Remember its descendants, which cannot be traced to it once it has died."""
        with self._lock:
            if not self._has_ended:
                self._family |= _family_of(self._leader)

    def end(self) -> None:
        """Kill them all. Any thread may call this, and more than once."""
        with self._lock:
            if self._has_ended:
                return
            self._has_ended = True
            _kill(self._family | _family_of(self._leader))
            if self._watcher:
                self._watcher.communicate(b"\n")


def end_strays() -> None:
    """Kill the descendants of this process that would outlive the end of its process group."""
    children = psutil.Process().children(recursive=True)
    _kill({child for child in children if not _is_in_our_group(child)})


def _is_in_our_group(process: psutil.Process) -> bool:
    try:
        return os.name == "posix" and os.getpgid(process.pid) == os.getpgrp()
    except OSError:  # it has ended
        return False


def _start_watcher(pid: int) -> subprocess.Popen[bytes] | None:
    if os.name != "posix":
        return None
    run_this_file = [sys.executable, "-P", __file__, str(pid)]
    command = ["/bin/sh", "-c", _WATCH, str(pid), *run_this_file]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


def _family_of(leader: psutil.Process) -> set[psutil.Process]:
    """The process, the others in its session, and all their descendants."""
    members = {leader} | _session_of(leader)
    family = set(members)
    for member in members:
        with suppress(psutil.Error):  # it has ended
            family.update(member.children(recursive=True))
    return family


def _session_of(leader: psutil.Process) -> set[psutil.Process]:
    """A process stays in its session when it changes its group, or loses its parent."""
    members: set[psutil.Process] = set()
    number_is_anothers = not leader.is_running() and psutil.pid_exists(leader.pid)
    if os.name != "posix" or number_is_anothers:
        return members
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getsid(pid) == leader.pid:
                members.add(psutil.Process(pid))
    return members


def _kill(processes: set[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    with suppress(psutil.NoSuchProcess):  # it has exited, and ended its children itself
        _kill(_family_of(psutil.Process(int(sys.argv[1]))))
