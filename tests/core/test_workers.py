import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from blackhole_rl.core.files import locked
from blackhole_rl.core.jobs import run_chunks
from blackhole_rl.core.workers import Workers, in_background

# Chunk 0 never ends, and holds a lock for as long as its worker lives.
STUCK_JOB = """
import pathlib, time
from blackhole_rl.core.files import locked
from blackhole_rl.core.jobs import run_chunks
from blackhole_rl.core.workers import Workers

def work(chunk):
    if chunk == 0:
        with locked(pathlib.Path("held")):
            time.sleep(300)
    return "before"

list(run_chunks(work, range(4), Workers(2), pathlib.Path("job")))
"""


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_free(folder):
    try:
        with locked(folder):
            return True
    except ValueError:
        return False


@pytest.mark.skipif(os.name != "posix", reason="workers follow their parent only on POSIX")
def test_a_kill_keeps_finished_chunks_and_ends_the_workers(tmp_path):
    def only_chunk_0_is_left():
        finished = list(tmp_path.glob("job/chunks/*.json"))
        return len(finished) == 3 and (tmp_path / "held/.lock").exists()

    command = [sys.executable, "-c", STUCK_JOB]
    job = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
    try:
        wait_until(only_chunk_0_is_left, 120)
        assert not is_free(tmp_path / "held")
    finally:
        job.kill()
        job.wait()
    wait_until(lambda: is_free(tmp_path / "held"), 30)
    resumed = run_chunks(lambda _: "after", range(4), Workers(), tmp_path / "job")
    assert list(resumed) == ["after", "before", "before", "before"]


def test_workers_wait_for_a_slow_reader(tmp_path):
    def work(chunk):
        (tmp_path / str(chunk)).touch()
        return chunk

    results = run_chunks(work, range(200), Workers(2))
    assert next(results) == 0
    time.sleep(1)
    assert len(list(tmp_path.iterdir())) <= 32
    assert list(results) == list(range(1, 200))


def test_work_that_cannot_travel_and_a_dead_worker_are_named():
    lock = threading.Lock()
    with pytest.raises(ValueError, match="cannot send this job"):
        list(run_chunks(lambda _: lock.locked(), [0], Workers(2)))
    with pytest.raises(ChildProcessError, match="a worker died"):
        list(run_chunks(os._exit, [1], Workers(2)))


def test_background_work_gives_its_result_or_its_death():
    with in_background(lambda number: (number + 1, os.getpid()), 2) as wait:
        total, pid = wait()
    assert total == 3
    assert pid != os.getpid()

    with in_background(os._exit, 1) as wait, pytest.raises(ChildProcessError, match="died"):
        wait()


def test_leaving_the_block_ends_unfinished_background_work(tmp_path):
    def hang(folder):
        (folder / str(os.getpid())).touch()
        time.sleep(600)

    with in_background(hang, tmp_path):
        while not list(tmp_path.iterdir()):
            time.sleep(0.05)
    (pid_file,) = tmp_path.iterdir()
    assert not psutil.pid_exists(int(pid_file.name))


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_is_left_to_the_parent_even_while_background_work_starts():
    handler = signal.getsignal(signal.SIGINT)
    earlier_children = set(psutil.Process().children())
    with in_background(abs, -1) as wait:
        assert signal.getsignal(signal.SIGINT) is handler
        for child in set(psutil.Process().children()) - earlier_children:
            child.send_signal(signal.SIGINT)
        assert wait() == 1
