"""What users and their libraries count on, whichever env they hold."""

import copy
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, render_test, seed_test

import blackhole_rl
from blackhole_rl.envs import IllegalMoveError

PENCIL = "BlackHole/Pencil-v0"
SOLITAIRE = "BlackHole/Solitaire-v0"
both_games = pytest.mark.parametrize("name", [PENCIL, SOLITAIRE])


def aec(**options):
    return pettingzoo.make("aec", PENCIL, **options)


def steps(env, count=30):
    """The lowest legal action each time, through several games."""
    for _ in range(count):
        step = env.step(env.unwrapped.action_masks().argmax())
        yield step
        if step[2]:
            yield env.reset()


def run_python(folder, source, **variables):
    script = folder / "script.py"
    script.write_text(source)
    done = subprocess.run(
        [sys.executable, script], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@both_games
def test_seed_0_reproduces_several_games(name):
    env = gymnasium.make(name)
    runs = []
    for seed in (0, 0, 1):
        runs.append(pickle.dumps([env.reset(seed=seed), *steps(env)]))
    assert runs[0] == runs[1] != runs[2]


@both_games
def test_kept_observations_survive_later_steps(name):
    env = gymnasium.make(name)
    env.reset(seed=0)
    for kept, copied in [(step, copy.deepcopy(step)) for step in steps(env)]:
        np.testing.assert_equal(kept, copied)


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["copy", "pickle"]
)
class TestCopiesContinueAlikeAndApart:
    @both_games
    def test_single(self, name, clone):
        env = gymnasium.make(name)
        env.reset(seed=1)
        list(steps(env, 2))
        twin = clone(env)
        np.testing.assert_equal(list(steps(env)), list(steps(twin)))

    @both_games
    def test_batch(self, name, clone):
        env = gymnasium.make_vec(name, num_envs=3)
        env.reset(seed=1)
        twin = clone(env)

        def play_on(batch):
            return [batch.step(batch.action_masks().argmax(axis=1)) for _ in range(30)]

        runs = [play_on(env), play_on(twin)]
        np.testing.assert_equal(*runs)

    def test_aec(self, clone):
        env = aec()
        env.reset(options={"moves": [0, 1, 2]})
        twin = clone(env)

        def play_on(game):
            for circle in range(3, 20):
                game.step(circle)
                yield game.last()

        runs = [list(play_on(env)), list(play_on(twin))]
        np.testing.assert_equal(*runs)
        assert all(env.terminations.values())
        assert not env.infos["player_1"]["illegal_move"]


BAD_ACTIONS = [-1, 21, 2**70, 1.0, True, "a", None, [1], np.array([1, 2])]
BAD_STARTS = {
    PENCIL: [{"moves": moves} for moves in ([0, 0], [21], "a zz", 5, None, range(20), np.array(3))],
    SOLITAIRE: [
        {"deal": 0},
        {"deal": "2"},
        {"board": ""},
        {"board": 5},
        {"board": "AS AS"},
        {"deal": 1, "board": ""},
    ],
}


@both_games
def test_errors_leave_a_single_env_as_it_was(name):
    env = gymnasium.make(name, on_illegal="raise").unwrapped
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset(seed=0, options={"moves": "a b"} if name == PENCIL else None)
    twin = copy.deepcopy(env)
    for action in BAD_ACTIONS:
        with pytest.raises(ValueError, match="the action must be"):
            env.step(action)
    with pytest.raises(IllegalMoveError):
        env.step(env.action_masks().argmin())
    for options in [*BAD_STARTS[name], "text"]:
        with pytest.raises(ValueError):
            env.reset(seed=5, options=options)
    for seed in (-1, 0.5, "0"):
        with pytest.raises(ValueError, match="seed"):
            env.reset(seed=seed)
    np.testing.assert_equal(list(steps(env)), list(steps(twin)))
    while not env.step(env.action_masks().argmax())[2]:
        pass
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_errors_leave_the_aec_env_as_it_was():
    env = aec(on_illegal="raise")
    for early in (lambda: env.step(0), env.last):
        with pytest.raises(ResetNeeded):
            early()
    env.reset(options={"moves": range(19)})
    before = env.last()
    for action in [*BAD_ACTIONS, 0]:
        with pytest.raises(ValueError, match=r"the action must be|already filled"):
            env.step(action)
    for options in BAD_STARTS[PENCIL]:
        with pytest.raises(ValueError):
            env.reset(options=options)
    np.testing.assert_equal(env.last(), before)
    env.step(19)
    with pytest.raises(ValueError, match="game is over"):
        env.step(20)
    env.step(None)
    env.step(None)
    with pytest.raises(ResetNeeded):
        env.step(None)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        (PENCIL, "rows", 4),
        (PENCIL, "rows", 6.0),
        (PENCIL, "seat", 2),
        (PENCIL, "opponent", "nobody"),
        (PENCIL, "reward", "cards"),
        (SOLITAIRE, "hidden", "no"),
        (SOLITAIRE, "cards", 0),
        (SOLITAIRE, "encoding", "small"),
        (SOLITAIRE, "reward", "margin"),
        (SOLITAIRE, "on_illegal", None),
    ],
)
def test_a_bad_option_is_named(make, name, option, value):
    with pytest.raises(ValueError, match=option):
        make(name, **{option: value})


def test_spawned_workers_find_the_envs_and_nothing_imports_torch(tmp_path):
    source = f"""
import sys, gymnasium, pettingzoo
if __name__ == "__main__":
    for name in ("blackhole_rl:{SOLITAIRE}", "blackhole_rl:{PENCIL}"):
        workers = gymnasium.make_vec(name, 1, "async", vector_kwargs=dict(context="spawn"))
        batch = gymnasium.make_vec(name, 1)
        assert (workers.reset(seed=0)[0] == batch.reset(seed=0)[0]).all()
        assert (workers.step([0])[0] == batch.step([0])[0]).all()
        workers.close()
    pettingzoo.make("aec", "{PENCIL}").reset()
    assert "torch" not in sys.modules
"""
    run_python(tmp_path, source)


def test_runs_with_nowhere_to_cache(tmp_path):
    # Root ignores permissions, so a plain file stands wherever a cache folder would be made.
    root = Path(blackhole_rl.__file__).parent
    package = tmp_path / "blackhole_rl"
    for folder in ("core", "envs"):
        shutil.copytree(
            root / folder, package / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    shutil.copy(root / "__init__.py", package)
    for module in list(package.rglob("__init__.py")):
        (module.parent / "__pycache__").touch()
    home = tmp_path / "home"
    home.touch()
    source = f"""
import blackhole_rl, pettingzoo
from blackhole_rl.envs.pencil import rules
assert blackhole_rl.__file__.startswith({str(package)!r})
env = pettingzoo.make("aec", "{PENCIL}")
env.reset()
env.step(0)
assert env.last()[0]["action_mask"].sum() == 20
assert rules.play.stats.cache_path is None
"""
    run_python(tmp_path, source, HOME=str(home), XDG_CACHE_HOME=str(home), NUMBA_CACHE_DIR="")


@pytest.mark.filterwarnings(
    "ignore:Observation (is not a NumPy|space for each agent)", "ignore:Action mask numpy"
)
@pytest.mark.parametrize("rows", [2, 6])
def test_pettingzoo_api_and_seeds(rows):
    api_test(aec(rows=rows), num_cycles=100)
    seed_test(lambda: aec(rows=rows), num_cycles=100)


def test_pettingzoo_rendering():
    render_test(aec)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (PENCIL, {}),
        (SOLITAIRE, {}),
        (SOLITAIRE, {"hidden": True}),
        (SOLITAIRE, {"cards": 18, "encoding": "compact"}),
    ],
)
def test_gymnasium_and_sb3_checks(name, options, monkeypatch):
    from stable_baselines3.common import env_checker

    monkeypatch.delenv("DISPLAY", raising=False)
    check_env(gymnasium.make(name, **options).unwrapped)
    env_checker.check_env(
        gymnasium.make(name, render_mode="rgb_array", **options), skip_render_check=False
    )
