"""An agent's own process: where it works, what it may start, and how it ends."""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from blackhole_rl.entrants.entrant import Entrant
from blackhole_rl.entrants.entries import Entry
from blackhole_rl.entrants.replies import ClockChange, from_line, to_line
from blackhole_rl.envs import make_game

GAME = make_game("pencil")

READS_ITS_MOVE = """
from pathlib import Path
MOVE = int(Path("move.txt").read_text())
def choose(observation, action_mask):
    return MOVE
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def entrant_for(spec, **options):
    return closing(Entrant(GAME, Entry("bot", spec), **options))


def first_move(entrant):
    """The agent's move on the empty board, or its fault."""
    actions, faults = entrant.choose(*GAME.view(GAME.initial(1)))
    return faults.get(0, actions[0])


@pytest.mark.parametrize(
    ("spec", "options", "move"),
    [
        ("ada/bot.py:choose", {}, 3),
        ("ada/bot.py:choose", {"own_folder": True}, 7),
        ("ada.bot:choose", {"own_folder": True}, 7),
    ],
)
def test_an_agent_works_in_the_callers_folder_or_in_its_own(spec, options, move):
    Path("ada").mkdir()
    Path("ada/bot.py").write_text(READS_ITS_MOVE)
    Path("ada/move.txt").write_text("7")
    Path("move.txt").write_text("3")
    with entrant_for(spec, **options) as entrant:
        assert entrant.prepare() is None
        assert first_move(entrant) == move


def test_a_missing_folder_is_a_fault_of_that_agent():
    with entrant_for("absent/bot.py:choose", own_folder=True) as entrant:
        assert "cannot import 'absent/bot.py'" in entrant.prepare().message


def test_a_reply_may_end_its_line_as_windows_does():
    line = to_line(ClockChange(paused=True), seconds=0.0)
    assert from_line(line.replace(b"\n", b"\r")) == (ClockChange(paused=True), 0.0)


HAS_A_POOL = """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
def last(mask):
    return len(mask) - 1
def choose(observation, action_mask):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(last, action_mask.tolist()).result()
"""


def test_an_agent_can_hand_its_functions_to_spawned_processes():
    Path("ada").mkdir()
    Path("ada/bot.py").write_text(HAS_A_POOL)
    with entrant_for("ada/bot.py:choose") as entrant:
        entrant.prepare()
        assert first_move(entrant) == 20


def test_a_file_may_have_the_name_of_a_module_that_it_imports():
    Path("random.py").write_text(
        "import random\ndef choose(observation, action_mask):\n    return random.choice([4])\n"
    )
    with entrant_for("random.py:choose") as entrant:
        entrant.prepare()
        assert first_move(entrant) == 4


STARTS_A_CHILD = """
import os, subprocess, sys, time
from pathlib import Path
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"], {how})
def choose(observation, action_mask):
    Path("written").write_text(str(child.pid))
    os.rename("written", "pid")
    {then}
"""
NEW_GROUP = "process_group=0" if os.name == "posix" else ""
NEW_SESSION = "start_new_session=True"
posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows cannot trace an orphan")


def child_has_ended():
    try:
        return psutil.Process(int(Path("pid").read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("how", "then"),
    [
        (NEW_SESSION, "return 0"),
        (NEW_SESSION, "time.sleep(600)"),
        pytest.param(NEW_GROUP, "os._exit(1)", marks=posix_only),
    ],
)
def test_a_child_that_leaves_the_group_ends_with_its_agent(how, then):
    Path("bot.py").write_text(STARTS_A_CHILD.format(how=how, then=then))
    with entrant_for("bot.py:choose", move_time=1) as entrant:
        entrant.prepare()
        first_move(entrant)
    wait_until(child_has_ended)


@posix_only
@pytest.mark.slow
def test_a_child_that_leaves_the_group_ends_when_the_job_is_killed():
    Path("bot.py").write_text(STARTS_A_CHILD.format(how=NEW_SESSION, then="time.sleep(600)"))
    command = "blackhole_rl evaluate pencil bot.py:choose --against random"
    with subprocess.Popen([sys.executable, "-m", *command.split()]) as job:
        try:
            wait_until(Path("pid").exists)
        finally:
            job.kill()
    wait_until(child_has_ended)
