import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

import positions
from blackhole_rl.agents import load
from blackhole_rl.envs import Position
from blackhole_rl.evaluation import evaluate_pencil, evaluate_solitaire, tournament

QUICK = {"against": "random", "games": 20, "analysis": False}
MINE = """
import random

def last(observation, mask):
    return mask.nonzero()[0][-1]

class Last:
    def __init__(self, game, rows):
        assert (game, rows) == ("pencil", 6)

    def act(self, observation, mask):
        return last(observation, mask)

def make(seed):
    return last

def noisy(observation, mask):
    print("thinking")
    return random.choice(mask.nonzero()[0])

def nothing():
    pass
"""


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(MINE)


def untimed(result):
    if isinstance(result, dict):
        return {
            key: untimed(value)
            for key, value in result.items()
            if "seconds" not in key and key != "results"
        }
    return [untimed(each) for each in result] if isinstance(result, list) else result


@pytest.mark.parametrize("name", ["last", "Last", "make"])
@pytest.mark.parametrize(
    ("kind", "workers"),
    [("module", 1), ("file", 1), pytest.param("file", 2, marks=pytest.mark.slow)],
)
def test_functions_classes_and_factories_play_from_each_new_folder(kind, name, workers):
    Path("mine.py").rename(f"{kind}_{name}_agent.py")
    suffix = ".py" if kind == "file" else ""
    spec = f"{kind}_{name}_agent{suffix}:{name}"
    assert load("pencil", spec).act(*Position([20, 18]).observe()) == 19
    result = evaluate_pencil(spec, workers=workers, **QUICK)
    expected = evaluate_pencil(lambda observation, mask: mask.nonzero()[0][-1], **QUICK)
    assert untimed(result["opponents"]) == untimed(expected["opponents"])
    assert result["errors"] == result["illegal_moves"] == 0


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("mine.py:gone", "nothing called"),
        ("gone.py:last", "cannot import"),
        ("mine.py:nothing", "returned None"),
    ],
)
def test_a_bad_name_is_explained(spec, cause):
    with pytest.raises(ValueError, match=cause):
        load("pencil", spec)


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, DQN])
def test_sb3_models_play_their_best_legal_move_here_and_in_workers(algorithm):
    size = {"buffer_size": 64} if algorithm is DQN else {"n_steps": 64, "n_epochs": 1}
    env = gymnasium.make("BlackHole/Pencil-v0")
    trained = algorithm("MlpPolicy", env, seed=0, device="cpu", **size).learn(64)
    agent = load("pencil", trained)
    compared = 0
    for seed in range(20):
        observation, mask = Position(positions.pencil(seed, 6).moves).observe()
        masks = {"action_masks": mask} if algorithm is MaskablePPO else {}
        own = int(trained.predict(observation, deterministic=True, **masks)[0])
        move = agent.act(observation, mask)
        assert mask[move]
        if mask[own]:
            assert move == own
            compared += 1
    assert compared
    result = evaluate_pencil(trained, workers=2, **QUICK)
    assert result["errors"] == result["illegal_moves"] == 0
    assert untimed(result) == untimed(evaluate_pencil(trained, **QUICK))
    with pytest.raises(ValueError, match="not those of"):
        load("solitaire", trained)


@pytest.mark.parametrize(
    "fault", [KeyError("once"), SystemExit(1), -1, 99, None, 2.5, "pass", True]
)
def test_one_fault_forfeits_one_game(fault):
    seen = []

    def agent(observation, mask):
        seen.append(mask)
        if len(seen) != 3:
            return mask.argmax()
        if isinstance(fault, BaseException):
            raise fault
        return fault

    (row,) = evaluate_pencil(agent, **QUICK)["opponents"]
    raised = isinstance(fault, BaseException)
    assert row["games"] == 20
    assert row["errors"] == raised
    assert row["illegal_moves"] == (not raised)
    assert Position(row["first_fault"]["moves"]).empty == np.flatnonzero(seen[2]).tolist()


def test_what_a_worker_prints_stays_out_of_the_json():
    arguments = [
        "evaluate",
        "pencil",
        "mine.py:noisy",
        "--against=random",
        "--games=2",
        "--no-analysis",
        "--workers=2",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "blackhole_rl", *arguments, "--json"],
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["games"] == 2
    assert b"thinking" in done.stderr


@pytest.mark.parametrize(
    ("game", "games"), [("pencil", 120), pytest.param("solitaire", 260, marks=pytest.mark.slow)]
)
def test_a_tournament_is_the_same_with_workers_and_after_a_stop(game, games):
    def run(out, **options):
        tournament(
            game,
            ["random", "greedy", "mine.py:noisy"],
            games=games,
            analysis=False,
            out=out,
            **options,
        )
        return untimed(json.loads(Path(out, "results.json").read_text()))

    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run("stopped", progress=stop)
    (kept,) = Path("stopped/chunks").iterdir()
    written = kept.stat().st_mtime_ns
    assert run("one") == run("two", workers=2) == run("stopped", workers=2)
    assert kept.stat().st_mtime_ns == written
    Path("mine.py").write_text(MINE + "# changed")
    with pytest.raises(ValueError, match=r"mine\.py has changed"):
        run("stopped")


def test_a_model_that_has_learned_more_does_not_inherit_its_old_games():
    env = gymnasium.make("BlackHole/Pencil-v0")
    trained = PPO("MlpPolicy", env, n_steps=64, n_epochs=1, device="cpu")
    for _ in range(2):
        tournament("pencil", [trained, "random"], games=2, analysis=False, out="old")
    with pytest.raises(ValueError, match="its network has changed"):
        tournament("pencil", [trained.learn(64), "random"], games=2, analysis=False, out="old")


def nth_empty(observation, action_mask, n=0):
    return np.flatnonzero(action_mask)[n]


@pytest.mark.parametrize(
    "make",
    [lambda n: load("pencil", f"mcts:simulations={n + 5}"), lambda n: partial(nth_empty, n=n)],
)
def test_an_object_with_other_settings_does_not_inherit_old_games(make):
    for _ in range(2):
        tournament("pencil", [make(0), "random"], games=2, analysis=False, out="old")
    with pytest.raises(ValueError, match="did not repeat the moves"):
        tournament("pencil", [make(1), "random"], games=2, analysis=False, out="old")


def test_an_agent_that_takes_its_seed_when_made_follows_the_evaluations_seed():
    def drifter(seed):
        rng = np.random.default_rng(seed)
        return lambda observation, action_mask: rng.choice(np.flatnonzero(action_mask))

    def mean_cards(seed):
        result = evaluate_solitaire(drifter, "1-200", beside=(), seed=seed, analysis=False)
        return result["mean_cards"]

    with_seed_0 = mean_cards(0)
    assert mean_cards(0) == with_seed_0
    assert mean_cards(1) != with_seed_0


def test_one_object_may_play_beside_a_solitaire_agent():
    result = evaluate_solitaire("random", "1-5", beside=load("solitaire", "greedy"), analysis=False)
    assert [row["agent"] for row in result["beside"]] == ["GreedyAgent"]


def test_without_analysis_nothing_is_said_to_be_thrown():
    result = tournament("pencil", ["greedy", "random"], games=2, analysis=False, out="plain")
    assert [row["thrown"] for row in result["standings"] + result["cross_table"]] == [None] * 4
