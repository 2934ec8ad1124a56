"""The libraries' usual wrappers, round our envs.

A batch must behave under them as Gymnasium's own vector env does.
"""

import pickle

import cloudpickle
import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium import wrappers
from gymnasium.vector import AutoresetMode
from pettingzoo import utils
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.vec_env import VecCheckNan, VecFrameStack, VecMonitor, VecNormalize

from blackhole_rl.agents import load
from blackhole_rl.agents.adapters import portable
from blackhole_rl.training import SB3VecEnv

PENCIL = "BlackHole/Pencil-v0"
SOLITAIRE = "BlackHole/Solitaire-v0"
both_games = pytest.mark.parametrize("name", [PENCIL, SOLITAIRE])
VECTOR_WRAPPERS = {
    "statistics": wrappers.vector.RecordEpisodeStatistics,
    "observations": wrappers.vector.NormalizeObservation,
    "rewards": wrappers.vector.NormalizeReward,
    "transform": lambda env: wrappers.vector.TransformObservation(env, lambda seen: seen / 2),
    "rescale": lambda env: wrappers.vector.RescaleObservation(env, np.float32(-1), np.float32(1)),
    "clip": lambda env: wrappers.vector.ClipReward(env, 0, 0.5),
}


SAME_STEP_WRAPPERS = ("statistics", "rewards", "clip")  # the rest refuse that mode


def without_blanks(info):
    """A single env gives False or 0 for results that a batch leaves out until there are some."""
    return {key: value for key, value in info.items() if np.any(value)}


def played(env):
    """Each step of some games, with the infos as lists."""
    env = wrappers.vector.DictInfoToList(env)
    seen, infos = env.reset(seed=0)
    steps = [(seen, infos)]
    for _ in range(40):
        actions = np.array([info["action_mask"].argmax() for info in infos])
        *arrays, infos = env.step(actions)
        for info in infos:
            info.get("episode", {}).pop("t", None)  # the time taken
        steps.append((*arrays, infos))
    return [(*arrays, [without_blanks(info) for info in infos]) for *arrays, infos in steps]


@both_games
@pytest.mark.parametrize(
    ("wrapper", "mode"),
    [(wrapper, AutoresetMode.NEXT_STEP) for wrapper in VECTOR_WRAPPERS]
    + [(wrapper, AutoresetMode.SAME_STEP) for wrapper in SAME_STEP_WRAPPERS],
)
def test_vector_wrappers(name, mode, wrapper):
    ours = gymnasium.make_vec(name, 3, autoreset_mode=mode)
    theirs = gymnasium.make_vec(name, 3, "sync", {"autoreset_mode": mode})
    expected = played(VECTOR_WRAPPERS[wrapper](theirs))
    for step, other in zip(played(VECTOR_WRAPPERS[wrapper](ours)), expected, strict=True):
        for part, other_part in zip(step[:-1], other[:-1], strict=True):
            np.testing.assert_allclose(part, other_part, rtol=1e-5)
        np.testing.assert_equal(step[-1], other[-1])


@both_games
def test_single_env_wrappers_and_a_step_limit(name):
    env = gymnasium.make(name, max_episode_steps=2)
    env = wrappers.TransformObservation(env, lambda seen: seen / 2, None)
    env = wrappers.RecordEpisodeStatistics(wrappers.NormalizeObservation(env))
    env.reset(seed=0, options={"deal": 2})
    steps = [env.step(env.get_wrapper_attr("action_masks")().argmax()) for _ in range(2)]
    assert [step[2:4] for step in steps] == [(False, False), (False, True)]
    assert steps[1][4]["episode"]["l"] == 2


@both_games
def test_frames_suit_a_video_and_need_no_display(name, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    env = gymnasium.make(name, render_mode="rgb_array_list")
    _, info = env.reset(seed=0, options={"deal": 2})
    env.step(info["action_mask"].argmax())
    first, second = env.render()
    assert first.dtype == np.uint8
    assert first.shape == second.shape
    assert (first != second).any()
    assert first.max() > 200
    assert first.shape[0] % 2 == first.shape[1] % 2 == 0
    assert env.metadata["render_fps"] > 0
    batch = SB3VecEnv(gymnasium.make_vec(name, 2, render_mode="rgb_array"))
    batch.reset()
    assert batch.render().size == 2 * first.size
    assert batch.metadata["render_fps"] == env.metadata["render_fps"]


def test_under_pettingzoos_wrappers_each_player_sees_its_result_once():
    env = utils.TerminateIllegalWrapper(pettingzoo.make("aec", PENCIL), illegal_reward=-1)
    env = utils.OrderEnforcingWrapper(utils.AssertOutOfBoundsWrapper(env))
    env.reset(seed=0)
    results = []
    for agent in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        if over or reward:
            results.append((agent, reward))
        env.step(None if over else seen["action_mask"].argmax())
    # The hole is the last corner, between the first player's 8 and the second's 10.
    assert sorted(results) == [("player_0", 1), ("player_1", -1)]
    assert not env.agents


def small_model(env):
    return MaskablePPO(
        "MlpPolicy", env, n_steps=16, batch_size=32, n_epochs=1, policy_kwargs={"net_arch": []}
    )


@both_games
def test_sb3_wrappers_and_masked_evaluation(name):
    def wrapped():
        batch = SB3VecEnv(gymnasium.make_vec(name, 4, on_illegal="raise"))
        env = VecMonitor(batch, info_keywords=("is_success",))
        env = VecCheckNan(env, raise_exception=True)
        return VecNormalize(VecFrameStack(env, 2))

    evaluation = MaskableEvalCallback(wrapped(), n_eval_episodes=4, eval_freq=16, verbose=0)
    model = small_model(wrapped()).learn(128, evaluation)
    assert np.isfinite(evaluation.last_mean_reward)
    assert model.ep_info_buffer
    assert model.ep_success_buffer


def test_a_model_trained_under_vec_normalize_plays_through_it():
    env = VecNormalize(SB3VecEnv(gymnasium.make_vec(PENCIL, 64)))
    model = small_model(env).learn(1)
    env.training = False
    seen = env.get_original_obs()
    masks = np.array(env.env_method("action_masks"))
    expected = model.predict(env.normalize_obs(seen), action_masks=masks, deterministic=True)[0]
    assert (expected != model.predict(seen, action_masks=masks, deterministic=True)[0]).any()
    for spec in (model, pickle.loads(cloudpickle.dumps(portable(model)))):
        assert (load("pencil", spec).act_batch(seen, masks) == expected).all()
