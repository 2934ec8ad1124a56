"""Long jobs that are killed, run out of disk or are started twice end as undisturbed ones do."""

import csv
import importlib
import io
import itertools
import json
import multiprocessing
import os
import random
import re
import select
import signal
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from blackhole_rl.cli import main

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

TRAIN = (
    "train pencil --rows 5 --checkpoint-every 32 --evaluation-games 2 --width 8 --layers 1"
    " --envs 4 --rollout-steps 8 --batch-size 32"
)
PROGRESS_LINE = re.compile(r"[\w ]+: [\d,]+ of ")
REUSE_LINE = re.compile(r"Resuming .+, and reusing \d+ stored chunk")
UNCAUGHT_ERROR = 99  # an exit status that the command never gives
JOBS = {
    "train": f"{TRAIN} --steps 64",
    "seeds": f"{TRAIN} --steps 32 --seeds 0-1",
    "census": "census --deals 1-30",
    "tournament": "tournament solitaire random greedy --deals 1-20 --no-analysis",
}


def command(job, folder):
    """What a user would type: training asks for --resume once it has begun."""
    words = [*JOBS[job].split(), "--out", str(folder)]
    if any(folder.rglob("run.json")):
        words.append("--resume")
    return words


def run_here(job, folder):
    try:
        main(command(job, folder))
    except SystemExit as stop:
        return stop.code


def warm_up(job, folder):
    importlib.import_module("blackhole_rl.solvers.solitaire.census")._CHUNK = 10
    return run_here(job, folder)


def run_forked(job, folder, seconds=120, most_bytes=None, at_write=None):
    """Run the job in a child process, and kill that after `seconds`.

    No file may grow past `most_bytes`. `at_write` is (n, action): act when the nth file is all but
    in place.
    """
    reader, writer = os.pipe()
    started = time.monotonic()
    child = os.fork()
    if child == 0:
        status = UNCAUGHT_ERROR
        try:
            os.dup2(writer, 2)
            sys.stdout = io.StringIO()
            sys.stderr = os.fdopen(writer, "w", buffering=1)
            status = run_with_hardships(job, folder, most_bytes, at_write)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(status)

    os.close(writer)
    err = read_or_kill(child, reader, deadline=started + seconds)
    _, wait_status = os.waitpid(child, 0)
    lines = [line for line in err.splitlines() if not PROGRESS_LINE.match(line)]
    return SimpleNamespace(
        status=os.waitstatus_to_exitcode(wait_status),
        announcements=[line for line in lines if REUSE_LINE.match(line)],
        lines=[line for line in lines if not REUSE_LINE.match(line)],
        seconds=time.monotonic() - started,
    )


def run_with_hardships(job, folder, most_bytes, at_write):
    """Only for a forked child, since the changes to the process are never undone."""
    writes = itertools.count(1)

    def instead_of_fsync(descriptor):
        if at_write is None:
            return
        nth, action = at_write
        if next(writes) == nth:
            action(job, folder)

    os.fsync = instead_of_fsync
    if most_bytes is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    return run_here(job, folder)


def read_or_kill(child, reader, deadline):
    """What the child writes to a pipe until it ends, or until it is killed at the deadline."""
    received = b""
    with os.fdopen(reader, "rb", buffering=0) as pipe:
        while True:
            seconds_left = max(deadline - time.monotonic(), 0)
            readable, _, _ = select.select([pipe], [], [], seconds_left)
            if not readable:
                os.kill(child, signal.SIGKILL)
                break
            more = pipe.read(4096)
            if not more:
                break
            received += more
    return received.decode()


def die(job, folder):
    os.kill(os.getpid(), signal.SIGKILL)


def start_a_rival(job, folder):
    rival = run_forked(job, folder)
    print(rival.status, *rival.lines, file=sys.stderr, flush=True)


@pytest.fixture(scope="module")
def launcher():
    """A process of its own, which imports and compiles once, and forks for each run."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:

        def launch(function, *arguments, **options):
            return pool.submit(function, *arguments, **options).result()

        yield launch


@pytest.fixture(
    scope="module",
    params=["train", pytest.param("seeds", marks=pytest.mark.slow), "census", "tournament"],
)
def job(request, launcher, tmp_path_factory):
    whole = tmp_path_factory.mktemp("whole")
    assert launcher(warm_up, request.param, whole) == 0

    def run(folder, **hardship):
        return launcher(run_forked, request.param, folder, **hardship)

    def finish(folder):
        kept = {path: path.stat().st_ino for path in folder.glob("chunks/*.json")}
        ended = run(folder)
        assert ended.status == 0
        assert ended.lines == []
        assert len(ended.announcements) == (1 if kept else 0)
        assert contents(folder) == contents(whole)
        assert kept == {path: path.stat().st_ino for path in kept}, "finished work was done again"

    return SimpleNamespace(run=run, finish=finish, whole=whole)


def contents(folder):
    """Every file, stray ones too, less the timings and the checksums that cover them."""
    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.name != ".lock"]
    return [
        (re.sub(r"(?<=tfevents).*", "", str(path.relative_to(folder))), read(path))
        for path in files
    ]


def read(path):
    def untimed(fields):
        return {
            name: value
            for name, value in fields.items()
            if not re.search("seconds|ms_|_ms|sha256", name)
        }

    if path.suffix == ".json":
        return json.loads(path.read_text(), object_hook=untimed)
    if path.suffix == ".csv":
        return [untimed(row) for row in csv.DictReader(path.read_text().splitlines())]
    if path.suffix == ".html":
        return path.read_text().rstrip().endswith("</html>")
    if "tfevents" in path.name:
        from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

        events = LegacyEventFileLoader(str(path)).Load()
        return {
            (event.step, each.tag): each.simple_value
            for event in events
            for each in event.summary.value
        }
    if path.name == "state.safetensors":
        from safetensors.numpy import load_file

        return {name: values.tobytes() for name, values in load_file(path).items()}
    return path.read_bytes()


def test_a_kill_at_every_write(job, tmp_path):
    for write in itertools.count(1):
        folder = tmp_path / str(write)
        status = job.run(folder, at_write=(write, die)).status
        if status == 0:
            break
        assert status == -signal.SIGKILL
        assert any(folder.rglob("*.partial"))
        job.finish(folder)
    assert write > 4


@pytest.mark.slow
def test_kills_at_random_moments(job, tmp_path):
    seconds = job.run(tmp_path / "timed").seconds
    rng = random.Random(0)
    for _ in range(3):
        ended = job.run(tmp_path / "killed", seconds=rng.uniform(0, seconds))
        assert ended.status in (0, -signal.SIGKILL)
    job.finish(tmp_path / "killed")


def test_a_full_disk_gets_one_line_and_loses_nothing(job, tmp_path):
    largest = max(path.stat().st_size for path in job.whole.rglob("*") if path.is_file())
    for most_bytes in (0, largest // 2, largest * 9 // 10):
        failed = job.run(tmp_path, most_bytes=most_bytes)
        assert failed.status == 2
        assert len(failed.lines) == 1
        message = rf"error: {re.escape(str(tmp_path))}\S+: File too large"
        assert re.fullmatch(message, failed.lines[0])
        assert not any(tmp_path.rglob("*.partial"))
    job.finish(tmp_path)
    job.run(tmp_path, most_bytes=0)
    assert contents(tmp_path) == contents(job.whole)


def test_a_second_run_on_a_folder_is_turned_away(job, tmp_path):
    first = job.run(tmp_path, at_write=(2, start_a_rival))
    assert first.status == 0
    assert first.lines == [f"2 error: {tmp_path} is in use by another process"]
    assert contents(tmp_path) == contents(job.whole)


def test_a_folder_of_other_files_is_left_as_it_was(blackhole):
    Path("mine").mkdir()
    Path("mine/film.partial").touch()
    assert "not empty" in blackhole("census --deals 1-1 --out mine").err
    assert [path.name for path in Path("mine").iterdir()] == ["film.partial"]
