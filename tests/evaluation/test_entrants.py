"""Agents named by file run in processes of their own, and their troubles stay their own."""

import asyncio
import json
import os
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from blackhole_rl.agents import load
from blackhole_rl.entrants import process, retirement
from blackhole_rl.envs import Position, decode
from blackhole_rl.evaluation import evaluate_pencil, evaluate_solitaire, tournament

QUICK = {"games": 6, "analysis": False}
LIMIT = 2  # seconds: far more than a sound agent needs on a busy machine


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def write(path, body, before=""):
    """An agent that runs `body` and then, unless that returns, takes the first legal action."""
    Path(path).parent.mkdir(exist_ok=True)
    head = f"import ctypes, os, random, subprocess, time\n{before}\ndef choose(seen, mask):\n"
    Path(path).write_text(head + textwrap.indent(f"{body}\nreturn mask.argmax()\n", "    "))
    return f"{path}:choose"


def write_picker(path, index):
    """A module for an agent to import, which picks one of the legal actions by its index."""
    Path(path).write_text(f"def pick(mask):\n    return mask.nonzero()[0][{index}]\n")


def first(seen, mask):
    return mask.argmax()


def games_of(agents, out="t", **options):
    tournament("pencil", agents, out=out, **QUICK | options)
    return json.loads(Path(out, "results.json").read_text())["games"]


def moves_of(games):
    return [game["moves"] for game in games]


def pids_in(path):
    return [int(word) for word in Path(path).read_text().split()]


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_each_agent_has_its_own_imports_folder_and_output(capfd):
    for name, end in (("old", 0), ("new", -1)):
        body = "os.chdir('/'); os.system('echo child'); return helper.pick(mask)"
        write(f"{name}/bot.py", body, before="import helper; os.chdir('/')")
        write_picker(f"{name}/helper.py", end)
    here = Path.cwd()
    agents = ["old/bot.py:choose", "new/bot.py:choose"]
    games = games_of(agents, games=2, opening=0)
    assert [game["moves"][:2] for game in games] == [[0, 20], [20, 0]]
    out, err = capfd.readouterr()
    assert Path.cwd() == here
    assert not out
    assert "child" in err
    Path("new/helper.py").write_text("def pick(mask):\n    return mask.argmax()\n")
    with pytest.raises(ValueError, match=r"helper\.py has changed"):
        games_of(agents, games=2, opening=0)


def test_load_gives_each_file_its_own_neighbours():
    for name, end in (("old", 0), ("new", -1)):
        write(f"{name}/bot.py", "return neighbour.pick(mask)", "import neighbour")
        write_picker(f"{name}/neighbour.py", end)
    agents = [load("pencil", f"{name}/bot.py:choose") for name in ("old", "new")]
    assert [agent.act(*Position().observe()) for agent in agents] == [0, 20]


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("time.sleep(600)", "timeout", "within 2 s"),
        ("os._exit(0)", "crash", "status 0"),
        pytest.param(
            "ctypes.string_at(0)",
            "crash",
            "Segmentation",
            marks=pytest.mark.skipif(os.name != "posix", reason="ctypes catches it on Windows"),
        ),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
    ],
)
def test_one_failure_forfeits_one_game_and_the_agent_plays_on(body, kind, words, caplog):
    expected = games_of([first, first], "sound")
    doomed = expected[2]["moves"][:8]
    spec = write("bot.py", f"if (mask == 0).nonzero()[0].tolist() == {sorted(doomed)}:\n    {body}")
    games = games_of([spec, first], move_time=LIMIT)
    fault = games[2]["fault"]
    assert fault["kind"] == kind
    assert words in fault["message"]
    assert spec in caplog.text
    lacks_traceback = "_exit" in body or (kind == "timeout" and os.name != "posix")
    if not lacks_traceback:
        assert 'bot.py", line 5' in fault["traceback"]
    expected_moves = moves_of(expected)
    expected_moves[2] = doomed
    assert moves_of(games) == expected_moves


CRASHES_ON_A_BATCH = """
import os

class Bot:
    def act(self, seen, mask):
        return mask.argmax()

    def act_batch(self, seen, masks):
        print(len(masks), file=open("sizes", "a"))
        os._exit(1)
"""


def test_a_batch_that_crashes_is_asked_one_by_one(caplog):
    Path("bot.py").write_text(CRASHES_ON_A_BATCH)
    assert evaluate_pencil("bot.py:Bot", "random", **QUICK)["errors"] == 0
    assert Path("sizes").read_text().split() == ["3"]
    assert "failed on a batch" in caplog.text


@pytest.mark.slow
def test_retirement_is_the_same_with_workers_and_spares_the_others():
    broken = write("broken.py", "os._exit(3)", "print(file=open('starts', 'a'))")
    sound = write(
        "sound.py",
        "return random.choice(mask.nonzero()[0])",
        "print(os.getpid(), file=open('pids', 'a'))",
    )
    games = games_of([sound, broken, "random"], games=202)
    assert len(Path("starts").read_text()) == retirement.MOST_BREAKDOWNS_IN_A_ROW
    assert len(Path("pids").read_text().split()) == 1
    assert all(game["fault"]["kind"] == "crash" for game in games if broken in game["agents"])
    assert games == games_of([sound, broken, "random"], "workers", games=202, workers=2)
    alone = games_of([sound, "random"], "alone", games=202)
    without_broken = [game for game in games if broken not in game["agents"]]
    assert moves_of(without_broken) == moves_of(alone)
    wait_until(lambda: not any(map(is_running, pids_in("pids"))))


def test_loading_importing_and_compiling_are_off_the_clock():
    Path("heavy.py").write_text(f"import time\ntime.sleep({LIMIT + 0.5})\n")
    body = f"""
    if not began:
        began.append(1)
        import heavy
        from numba.core.compiler_lock import global_compiler_lock
        with global_compiler_lock:
            time.sleep({LIMIT + 0.5})
    """
    spec = write("bot.py", textwrap.dedent(body), before="began = []")
    result = evaluate_pencil(spec, "random", move_time=LIMIT, **QUICK)
    assert result["errors"] == 0
    assert result["seconds_per_move"] * 48 < LIMIT


def test_with_no_limit_a_slow_agent_is_named(monkeypatch, caplog):
    monkeypatch.setattr(process, "_SLOW_MOVE", 0.1)
    spec = write("slow.py", "while not os.path.exists('named'):\n    time.sleep(0.05)")
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(evaluate_pencil, spec, "random", **QUICK)
        wait_until(lambda: f"{spec} has taken over" in caplog.text)
        Path("named").touch()
        assert result.result()["errors"] == 0


START_A_CHILD_AND_HANG = """
child = subprocess.Popen(["sleep", "600"])
with open("unfinished", "w") as file:
    print(os.getpid(), child.pid, file=file)
os.rename("unfinished", "pids")
ctypes.PyDLL(None).sleep(600)
"""


@pytest.mark.skipif(os.name != "posix", reason="on Windows, such an agent must be ended by hand")
def test_a_kill_ends_an_agent_stuck_in_c_and_its_child():
    spec = write("bot.py", START_A_CHILD_AND_HANG)
    job = subprocess.Popen(
        [sys.executable, "-m", "blackhole_rl", "evaluate", "pencil", spec, "--against", "random"]
    )
    try:
        wait_until(Path("pids").exists)
        pids = pids_in("pids")
        assert all(map(is_running, pids))
    finally:
        job.kill()
        job.wait()
    wait_until(lambda: not any(map(is_running, pids)))


def test_a_file_saved_in_mid_job_never_plays():
    rewrite = "open(__file__, 'w').write('def choose(seen, mask): return 99')"
    result = evaluate_pencil(write("bot.py", rewrite), "random", games=202, analysis=False)
    assert result["illegal_moves"] == 0
    with pytest.raises(ValueError, match=r"bot\.py has changed since"):
        evaluate_pencil(write("bot.py", f"{rewrite}; os._exit(1)"), "random", **QUICK)


@pytest.mark.parametrize(
    ("source", "kind"), [("def choose(:", "error"), ("import os; os._exit(0)", "crash")]
)
def test_an_agent_that_cannot_load_stops_the_job_unless_told_to_keep_going(blackhole, source, kind):
    Path("bot.py").write_text(source)
    command = (
        "tournament pencil ann=bot.py:choose random --games 4 --positions 2 --opening 12 --json"
    )
    stopped = blackhole(command)
    assert stopped.status == 2
    assert "bot.py" in stopped.err or "ann could not" in stopped.err
    last = blackhole(f"{command} --keep-going").json["standings"][-1]
    assert last["agent"] == "ann"
    assert last["errors"] == 4
    assert last["first_fault"]["kind"] == kind


def test_labels_leave_other_specs_as_they_were():
    spec = write("lr=0.1/bot.py", "")
    specs = [spec, "mcts:simulations=2", "quick=mcts:simulations=1", "a b=greedy"]
    names = tournament("pencil", specs, **QUICK)["settings"]["agents"]
    assert names == [spec, "mcts:simulations=2", "quick", "a b"]
    result = evaluate_pencil({"me": first}, {"you": "random"}, **QUICK)
    assert result["agent"] == "me"
    assert result["opponents"][0]["opponent"] == "you"
    games_of({"one": "random", "two": "greedy"})
    with pytest.raises(ValueError, match="labelled_specs"):
        games_of({"one": "heuristic", "two": "greedy"})


@pytest.mark.parametrize(
    ("spec", "advice"), [("mine.py", r"mine\.py:choose"), ("model.zip", "pickles")]
)
def test_a_bare_file_is_met_with_what_to_write(spec, advice):
    Path(spec).write_text("not opened")
    with pytest.raises(ValueError, match=advice):
        evaluate_pencil(spec)


@pytest.mark.parametrize("method", ["reseed", "start_game", "act"])
def test_an_object_in_process_cannot_escape_the_guard(method):
    def fail(*_):
        os.chdir("/")
        raise asyncio.CancelledError

    here = Path.cwd()
    agent = type("Agent", (), {"act": staticmethod(first), method: fail})()
    result = evaluate_pencil(agent, "random", **QUICK)
    assert result["errors"] == 6
    assert "CancelledError" in result["first_fault"]["message"]
    assert Path.cwd() == here


def test_an_agent_with_memory_sees_one_game_at_a_time_and_progress_follows():
    class Diarist:
        def start_game(self):
            games.append([])

        def act(self, seen, mask):
            games[-1].append(decode(seen).moves)
            return "abcdefghijklmnopqrstu"[mask.argmax()].upper()

    def progress(done, total, note):
        ticks.append((done, len(games)))

    games = []
    ticks = []
    result = evaluate_pencil(Diarist(), first, progress=progress, **QUICK)
    assert ticks == [(count, count) for count in range(1, 7)]
    assert [len(game) for game in games] == [8] * 6
    assert all(game[-1][: len(moves)] == moves for game in games for moves in game)
    forgetful = evaluate_pencil(first, first, **QUICK)
    assert result["opponents"][0]["seats"] == forgetful["opponents"][0]["seats"]


def test_letters_name_fans_and_any_text_passes_where_there_is_no_move():
    def first_letter(seen, mask):
        return "abcdefghijklmnopq-"[mask.argmax()]

    deals = "20-30"  # deal 27 has no first move
    by_letter = evaluate_solitaire(first_letter, deals, beside=(), analysis=False)
    by_index = evaluate_solitaire(first, deals, beside=(), analysis=False)
    assert by_letter["first_fault"] is None
    assert by_letter["mean_cards"] == by_index["mean_cards"]


def test_a_gauntlet_plays_the_first_against_each_and_an_anchor_is_zero():
    def standings(anchor):
        result = tournament("pencil", agents, anchor=anchor, **QUICK)
        return {row["agent"]: row for row in result["standings"]}

    agents = ["greedy", "random", "heuristic"]
    whole = games_of(agents, "whole")
    gauntlet = games_of(agents, "gauntlet", gauntlet=True)
    assert moves_of(gauntlet) == moves_of(game for game in whole if "greedy" in game["agents"])

    centred = standings(anchor=None)
    anchored = standings(anchor="random")
    assert anchored["random"]["rating_interval"] == [0, 0]
    lead = centred["greedy"]["rating"] - centred["random"]["rating"]
    assert anchored["greedy"]["rating"] == pytest.approx(lead)
    with pytest.raises(ValueError, match="anchor must be one of"):
        tournament("pencil", agents, anchor="mcts")
    with pytest.raises(ValueError, match="gauntlet"):
        games_of(agents, "gauntlet")


def test_seeded_evaluations_in_threads_are_those_made_in_turn():
    def drifter(seen, mask):
        time.sleep(0)
        return np.random.choice(np.flatnonzero(mask))

    def margin(seed):
        result = evaluate_pencil(drifter, "random", games=40, seed=seed, analysis=False)
        return result["opponents"][0]["mean_margin"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(margin, range(4))) == list(map(margin, range(4)))


def test_a_class_is_made_once_and_every_chunk_meets_it_as_new():
    source = """
import numpy as np
class Own:
    def __init__(self):
        print(file=open("made", "a"))
        self.rng = np.random.default_rng(0)
    def act(self, seen, mask):
        return self.rng.choice(mask.nonzero()[0])
"""
    Path("bot.py").write_text(source)
    apart = evaluate_solitaire("bot.py:Own", "1-300", beside=(), analysis=False)
    assert Path("made").read_text() == "\n"
    # In this process a class is called for each chunk.
    names = {}
    exec(source, names)
    here = evaluate_solitaire(names["Own"], "1-300", beside=(), analysis=False)
    assert apart["mean_cards"] == here["mean_cards"]


BREAKS_ITS_FILE_AND_IMPORTS_LATE = """
class Bot:
    def __init__(self, seed):
        open(__file__, "w").write("broken(")

    def act(self, seen, mask):
        import late
        return mask.argmax()
"""


def test_a_class_that_is_made_again_keeps_its_first_code_and_late_imports_are_watched():
    Path("late.py").touch()
    Path("bot.py").write_text(BREAKS_ITS_FILE_AND_IMPORTS_LATE)
    assert not any("fault" in game for game in games_of(["bot.py:Bot", "random"], games=102))
    assert len(json.loads(Path("t/job.json").read_text())["imported_files"][0]) == 1


def test_an_object_that_samples_with_torch_repeats():
    torch = pytest.importorskip("torch")
    before = torch.get_rng_state()

    def sampler(seen, mask):
        return torch.multinomial(torch.tensor(mask, dtype=float), 1)

    assert games_of([sampler, first], "one") == games_of([sampler, first], "two")
    assert torch.equal(before, torch.get_rng_state())
