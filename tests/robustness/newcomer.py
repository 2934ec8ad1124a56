"""What a new user might write, workers and all. test_install.py runs it from a folder of theirs."""

import multiprocessing
import sys
from functools import partial

import gymnasium
import numpy as np
from fastapi.testclient import TestClient
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

import blackhole_rl
from blackhole_rl.agents import load, solve_solitaire
from blackhole_rl.envs import Board
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.play import create_app
from blackhole_rl.training import train


def solve(deal):
    return solve_solitaire(Board.deal(deal)).moves


def play_with_gymnasium(envs):
    seen = [envs.reset(seed=0)[0]]
    for _ in range(12):
        seen.append(envs.step(np.argmax(envs.call("action_masks"), axis=1))[0])
    envs.close()
    return np.array(seen)


def play_with_sb3(envs):
    envs.seed(0)
    seen = [envs.reset()]
    for _ in range(12):
        seen.append(envs.step(np.argmax(envs.env_method("action_masks"), axis=1))[0])
    envs.close()
    return np.array(seen)


if __name__ == "__main__":
    assert blackhole_rl.__file__.startswith(sys.prefix)
    tiny = {"steps": 32, "envs": 4, "rollout_steps": 8, "batch_size": 32, "evaluation_games": 2}
    assert train("pencil", out="run", **tiny)["steps"]
    for agent in ("run", "net", "agents/mine.py:first"):
        result = evaluate_pencil(agent, "random", games=2, analysis=False)["opponents"][0]
        assert result["games"] == 2
        assert result["first_fault"] is None
    browser = TestClient(create_app())
    assert "<html" in browser.get("/").text
    assert browser.get("/api/options").json()["pencil"]["bots"]

    # By now this process has used Torch and the solver, so a fork is at its likeliest to hang.
    moves = solve(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert moves
        assert pool.apply(solve, [2]) == moves == solve(2)
    make = partial(gymnasium.make, "BlackHole/Pencil-v0", opponent=load("pencil", "net"))
    by_gymnasium = play_with_gymnasium(gymnasium.vector.SyncVectorEnv([make]))
    by_sb3 = play_with_sb3(DummyVecEnv([make]))
    forked = gymnasium.vector.AsyncVectorEnv([make], context="fork")
    assert np.array_equal(play_with_gymnasium(forked), by_gymnasium)
    for method in ("fork", "spawn"):
        assert np.array_equal(play_with_sb3(SubprocVecEnv([make], method)), by_sb3)
    print("all done")
