"""Stable-Baselines3 models of every kind play as their own `predict` would."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import FrameStackObservation
from sb3_contrib import ARS, QRDQN, RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from blackhole_rl.agents import load
from blackhole_rl.evaluation import evaluate_pencil


class Plain(gymnasium.Wrapper):
    """Keeps what the env itself last showed, under any wrappers."""

    def reset(self, **options):
        self.seen, info = self.env.reset(**options)
        self.began = True
        return self.seen, info

    def step(self, action):
        self.seen, *rest = self.env.step(action)
        self.began = False
        return self.seen, *rest


def vectorized(env):
    return DummyVecEnv([lambda: env])


def normalized(env):
    env = VecNormalize(env, training=False)
    env.obs_rms.mean += 0.3
    return env


@pytest.mark.parametrize(
    ("algorithm", "policy", "options", "wrap"),
    [
        (QRDQN, "MlpPolicy", {"buffer_size": 8}, vectorized),
        (ARS, "MlpPolicy", {"zero_policy": False}, vectorized),
        (RecurrentPPO, "MlpLstmPolicy", {}, vectorized),
        (PPO, "MlpPolicy", {}, lambda env: VecFrameStack(normalized(vectorized(env)), 3)),
        (PPO, "MlpPolicy", {}, lambda env: normalized(VecFrameStack(vectorized(env), 3))),
        (PPO, "MlpPolicy", {}, lambda env: vectorized(FrameStackObservation(env, 2))),
    ],
)
def test_a_model_plays_as_it_predicts(algorithm, policy, options, wrap):
    plain = Plain(gymnasium.make("BlackHole/Pencil-v0"))
    env = wrap(plain)
    model = algorithm(policy, env, seed=0, device="cpu", **options)
    agent = load("pencil", model)
    seen = env.reset()
    state = None
    rng = np.random.default_rng(0)
    for _ in range(40):
        if plain.began and hasattr(agent, "start_game"):
            agent.start_game()
        action, state = model.predict(seen, state, np.array([plain.began]), deterministic=True)
        assert agent.act(plain.seen, np.ones(21)) == action[0]
        legal = np.flatnonzero(plain.unwrapped.action_masks())
        seen, *_ = env.step([rng.choice(legal)])
    result = evaluate_pencil(model, "random", games=2, positions=2, opening=14)
    assert result["first_fault"] is None
