"""A job that is run again into its folder must give a fresh run's result, or be refused."""

import json
import logging
import os
import random
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import torch

from blackhole_rl.agents import load
from blackhole_rl.evaluation import bench, census, tournament

FILE_AGENT = """
import importlib, json, os
from pathlib import Path
def choose(observation, action_mask):
    legal = action_mask.nonzero()[0]
    return int(legal[({source}) % len(legal)])
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("BOT_PLACE", "0")


def nth_legal(mask, place):
    legal = np.flatnonzero(mask)
    return int(legal[place % len(legal)])


# Each of these makes an agent, which is another one for each `version`, under the same name.


class Table:
    def __init__(self, version):
        self.preferences = np.random.default_rng(version).random(21)

    def act(self, observation, mask):
        return int(np.where(mask, self.preferences[: len(mask)], -1).argmax())


class Seeded:
    def __init__(self, version):
        self._offset = version

    def reseed(self, seed):
        self._rng = np.random.default_rng(seed)

    def act(self, observation, mask):
        return nth_legal(mask, self._rng.integers(100) + self._offset)


class Counting:
    """Its move depends on how many it has made in this game."""

    def __init__(self, version):
        self._stride = version + 1

    def start_game(self):
        self._moves = 0

    def act(self, observation, mask):
        self._moves += 1
        return nth_legal(mask, self._moves * self._stride)


def closure(version):
    return lambda observation, mask: nth_legal(mask, version)


def few_choices_only(version):
    return lambda observation, mask: nth_legal(mask, version if mask.sum() <= 5 else 0)


def global_generator(version):
    return lambda observation, mask: nth_legal(mask, random.randrange(100) + version)


def failing_until_mended(version):
    def choose(observation, mask):
        if version == 0 and mask.sum() <= 4:
            raise RuntimeError("a bug")
        return nth_legal(mask, 0)

    return choose


def file_agent(source):
    Path("bot.py").write_text(FILE_AGENT.format(source=source))
    return "bot.py:choose"


def data_file(version):
    Path("weights.json").write_text(str(version))
    return file_agent("json.loads(Path('weights.json').read_text())")


def environment(version):
    os.environ["BOT_PLACE"] = str(version)
    return file_agent("int(os.environ['BOT_PLACE'])")


def dynamic_import(version):
    Path("helper.py").write_text(f"PLACE = {version}")
    return file_agent("importlib.import_module('hel' + 'per').PLACE")


IN_MEMORY = [
    Table,
    Seeded,
    Counting,
    closure,
    few_choices_only,
    global_generator,
    failing_until_mended,
]
BY_FILE = [data_file, environment, dynamic_import]

JOBS = {
    "pencil": {"game": "pencil", "games": 104, "rows": 5, "opening": 6, "analysis": False},
    "suite": {"game": "pencil", "games": 2, "opening": 12, "positions": 30},
    "solitaire": {"game": "solitaire", "deals": "20-40", "analysis": False},
}
JOB_CHANGES = {
    "pencil": [{"seed": 1}, {"games": 106}, {"opening": 7}, {"rows": 6}, {"analysis": True}],
    "suite": [{"positions": 31}, {"judge_from": 15}, {"anchor": "mine"}, {"gauntlet": True}],
    "solitaire": [{"deals": "21-41"}, {"wrap": False}, {"hidden": True}, {"move_time": 50}],
}


def untimed(result):
    if isinstance(result, list):
        return [untimed(each) for each in result]
    if isinstance(result, dict):
        return {key: untimed(value) for key, value in result.items() if "seconds" not in key}
    return result


def play(job, agent, out, **options):
    """The tournament's whole results. Its rival draws from the global generator."""
    agents = {"mine": agent, "rival": global_generator(0)}
    tournament(agents=agents, out=out, **job, **options)
    return untimed(json.loads(Path(out, "results.json").read_text()))


def stop_once_stored(done, total, note):
    if Path("old/chunks").exists():
        raise KeyboardInterrupt


@pytest.mark.parametrize("seed", range(30))
def test_one_change_gives_a_fresh_result_or_a_refusal(seed):
    rng = random.Random(seed)
    kinds = IN_MEMORY + BY_FILE
    make = kinds[seed % len(kinds)]
    job_name = rng.choice(list(JOBS))
    job = JOBS[job_name]
    with suppress(KeyboardInterrupt):
        play(job, make(0), "old", progress=rng.choice([False, stop_once_stored]))

    version = 0
    if seed < 2 * len(kinds):
        version = 1
    else:
        job = job | rng.choice(JOB_CHANGES[job_name])

    refusal = None
    try:
        resumed = play(job, make(version), "old")
    except ValueError as error:
        refusal = str(error)
    if refusal is None:
        assert resumed == play(job, make(version), "fresh")
    elif version == 1:
        assert refusal.startswith("mine")
    else:
        assert "holds a job with" in refusal


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
@pytest.mark.parametrize("make", [Table, Seeded, Counting, global_generator, failing_until_mended])
def test_an_unchanged_agent_resumes_and_that_is_announced(make, job, caplog):
    first = play(job, make(0), "old")
    assert "Resuming" not in caplog.text
    assert play(job, make(0), "old") == first
    assert caplog.text.count("Resuming old, and reusing") == 1


@pytest.mark.parametrize("make", [closure, global_generator])
def test_the_check_asks_for_at_most_a_tenth_of_the_moves(make):
    choose = make(0)
    asked = []

    def counted(observation, mask):
        asked.append(mask)
        return choose(observation, mask)

    score = bench("pencil", [counted], out="old")["methods"][0]["score"]
    whole_job = len(asked)
    asked.clear()
    assert bench("pencil", [counted], out="old")["methods"][0]["score"] == score
    assert 0 < len(asked) <= whole_job / 10


@pytest.mark.parametrize("task", ["pencil", "solitaire-18"])
def test_a_benchmark_refuses_a_changed_agent_and_keeps_its_folder(task):
    with suppress(KeyboardInterrupt):
        bench(task, {"mine": Table(0)}, out="old", progress=stop_once_stored)
    stored = sorted(Path("old/chunks").iterdir())
    with pytest.raises(ValueError, match="mine did not repeat the moves stored in old"):
        bench(task, {"mine": Table(1)}, out="old")
    assert sorted(Path("old/chunks").iterdir()) == stored


def test_a_change_that_only_the_suite_meets_is_refused():
    def early_moves(version):
        return lambda observation, mask: nth_legal(mask, version if mask.sum() > 9 else 0)

    play(JOBS["suite"], early_moves(0), "old")
    with pytest.raises(ValueError, match="mine did not repeat"):
        play(JOBS["suite"], early_moves(1), "old")


def test_an_agent_that_cannot_repeat_itself_resumes_on_trust(blackhole, caplog):
    Path("remote.py").write_text(
        "import secrets\ndef choose(seen, mask):\n    return secrets.choice(mask.nonzero()[0])\n"
    )
    rival = environment(0)
    command = f"tournament pencil far=remote.py:choose {rival} --games 20 --no-analysis --out t"
    first = blackhole(f"{command} --json")

    refused = blackhole(command)
    assert refused.status == 2
    assert "--trust far" in refused.err
    assert "Resuming" not in caplog.text

    resumed = blackhole(f"{command} --trust far --json")
    assert untimed(resumed.json) == untimed(first.json)
    assert "with far taken on trust" in caplog.text

    environment(1)
    assert f"{rival} did not repeat" in blackhole(f"{command} --trust far").err
    assert "trust must be" in blackhole(f"{command} --trust near").err


def test_a_changed_file_is_named_though_the_moves_are_the_same():
    Path("helper.py").write_text("PLACE = 0")
    Path("bot.py").write_text("import helper\n" + FILE_AGENT.format(source="helper.PLACE"))
    play(JOBS["solitaire"], "bot.py:choose", "old")
    Path("helper.py").write_text("PLACE = 0  # as before")
    with pytest.raises(ValueError, match=r"mine is not the agent .*helper\.py has changed"):
        play(JOBS["solitaire"], "bot.py:choose", "old")


def test_a_file_that_an_option_names_is_hashed_in_the_agents_own_folder():
    Path("ada").mkdir()
    Path("ada/bot.py").write_text("def choose(observation, mask, table): return mask.argmax()")
    Path("ada/table.json").write_text("[0]")
    agent = "ada/bot.py:choose:table=table.json"
    play(JOBS["solitaire"], agent, "old", own_folder=True)
    Path("ada/table.json").write_text("[1]")
    with pytest.raises(ValueError, match=r"table\.json has changed"):
        play(JOBS["solitaire"], agent, "old", own_folder=True)


class Linear(torch.nn.Linear):
    def forward(self, observations):
        outputs = super().forward(observations)
        return outputs[:, :-1], outputs[:, -1]


def test_the_slightest_change_to_a_loaded_module_is_refused():
    module = Linear(107, 21 + 1)
    agent = load("pencil", module)
    bench("pencil", agent, out="old")
    module.bias.data[0] += 1e-6
    with pytest.raises(ValueError, match="its network has changed"):
        bench("pencil", agent, out="old")


def test_a_folder_resumes_after_it_and_its_agent_have_moved(monkeypatch):
    Path("here").mkdir()
    monkeypatch.chdir("here")
    first = play(JOBS["solitaire"], data_file(0), "old")
    shutil.copytree(".", "../there")
    monkeypatch.chdir("../there")
    assert play(JOBS["solitaire"], "bot.py:choose", "old") == first


def test_a_job_with_no_agent_announces_its_reuse_too(caplog):
    census("1-3", out="counted")
    census("1-3", out="counted")
    line = "Resuming counted, and reusing 1 stored chunk of work."
    assert caplog.record_tuples == [("blackhole_rl", logging.WARNING, line)]


def test_an_agent_can_be_started_in_its_own_folder(blackhole):
    data_file(0)
    Path("ada").mkdir()
    shutil.move("bot.py", "ada")
    shutil.move("weights.json", "ada")
    command = "evaluate pencil ada/bot.py:choose --against random --games 2 --no-analysis --json"
    assert blackhole(command).json["errors"] == 2
    assert blackhole(f"{command} --own-folder").json["errors"] == 0
