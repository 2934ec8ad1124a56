from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from blackhole_rl.core.global_rngs import seeded
from blackhole_rl.envs import PencilSelfPlayEnv
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.solitaire.game import Solitaire
from blackhole_rl.evaluation import evaluate_pencil, evaluate_solitaire
from blackhole_rl.evaluation.pencil.holdout import held_out
from blackhole_rl.evaluation.pencil.labelling import sample_positions
from blackhole_rl.training import SB3VecEnv, train
from blackhole_rl.training.algorithms.ppo import PencilPPOTrainer, PPOSettings, SolitairePPOTrainer


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
@pytest.mark.parametrize("env_id", ["BlackHole/Pencil-v0", "BlackHole/Solitaire-v0"])
def test_the_adapter_agrees_with_sb3s_own_vec_env(env_id, mode):
    ours = SB3VecEnv(gymnasium.make_vec(env_id, 4, autoreset_mode=mode))
    theirs = DummyVecEnv([lambda: gymnasium.make(env_id)] * 4)
    assert ours.seed(0) == theirs.seed(0)
    assert np.array_equal(ours.reset(), theirs.reset())
    assert ours.has_attr("action_masks") and not ours.has_attr("nothing")
    for _ in range(60):
        masks = get_action_masks(ours)
        assert np.array_equal(masks, get_action_masks(theirs))
        (*got, got_infos), (*expected, infos) = (
            ours.step(masks.argmax(1)),
            theirs.step(masks.argmax(1)),
        )
        assert all(map(np.array_equal, got, expected))
        for got_info, info in zip(got_infos, infos, strict=True):
            assert np.array_equal(
                got_info.get("terminal_observation"), info.get("terminal_observation")
            )
            assert got_info.get("is_success", False) == info["is_success"]


def test_stock_maskable_ppo_runs_on_the_self_play_batch():
    env = VecMonitor(SB3VecEnv(PencilSelfPlayEnv(4, on_illegal="raise")))
    model = MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1, seed=0).learn(128)
    assert [episode["l"] for episode in model.ep_info_buffer] == [20] * 4


def make(trainer_type, game, **changes):
    settings = PPOSettings(**changes)
    return trainer_type(game, settings, trainer_type.built_in_network(game, settings))


def test_both_seats_are_in_rollouts_and_a_losers_moves_get_negative_returns():
    trainer = make(PencilPPOTrainer, Pencil(), envs=64, rollout_steps=10, gae_lambda=1)
    trainer.begin_interval(np.random.default_rng(0))
    trainer.train_iteration()
    buffer = trainer.model.rollout_buffer
    seen, returns = buffer.observations.reshape(64, 10, -1), buffer.returns.reshape(64, 10)
    assert set(seen[:, 0, -1]) == {0, 1}
    assert np.allclose(returns, buffer.rewards[-1][:, None], atol=1e-4)
    assert {-1, 1} <= set(buffer.rewards[-1][seen[:, 0, -1] == 1])


def test_held_out_positions_give_no_gradient():
    trainer = make(PencilPPOTrainer, Pencil())
    states = sample_positions(Pencil(), np.full(200, 8), np.random.default_rng(0))
    for chosen, teaches in (held_out(states, 6), False), (~held_out(states, 6), True):
        observations, masks = map(torch.from_numpy, Pencil().view(states[chosen]))
        trainer.optimizer.zero_grad()
        sum(
            each.sum()
            for each in trainer.model.policy.evaluate_actions(observations, masks.argmax(1), masks)
        ).backward()
        assert any(weights.grad.any() for weights in trainer.network.parameters()) == teaches


def test_each_interval_meets_new_deals():
    trainer, firsts = make(SolitairePPOTrainer, Solitaire(), envs=8), set()
    for steps in (1, 129, 257):
        with seeded(torch.device("cpu"), 0, steps) as rng:
            trainer.begin_interval(rng)
        firsts |= {seen.tobytes() for seen in trainer.env.reset()}
    assert len(firsts) == 24


def test_ppo_learns_the_small_board_from_both_seats(tmp_path):
    train(
        "pencil",
        out=tmp_path,
        rows=5,
        steps=30_000,
        envs=128,
        width=16,
        layers=1,
        learning_rate=0.005,
        evaluation_games=10,
    )
    (row,) = evaluate_pencil(tmp_path, "random", rows=5, games=400)["opponents"]
    assert all(seat["score"] > 0.75 for seat in row["seats"].values())


def test_ppo_learns_to_play_more_cards(tmp_path):
    train(
        "solitaire",
        out=tmp_path,
        steps=40_000,
        envs=128,
        width=32,
        batch_size=256,
        evaluation_games=10,
    )
    result = evaluate_solitaire(tmp_path, "20001-20200", beside=["random"])
    assert result["mean_cards"] > 1.5 * result["beside"][0]["mean_cards"]


class Extreme(torch.nn.Module):
    def __init__(self, observation_size, actions, logit):
        super().__init__()
        self.linear, self.logit = torch.nn.Linear(observation_size, actions + 1), logit

    def forward(self, observations):
        outputs = self.linear(observations)
        return outputs[:, 1:] + self.logit, outputs[:, 0]


def test_masks_hold_at_any_logit_and_an_overflow_is_called_divergence(tmp_path):
    tiny = {"rows": 5, "steps": 64, "envs": 4, "evaluation_games": 2}
    best = train("pencil", out=tmp_path / "low", network=partial(Extreme, logit=-1e30), **tiny)[
        "best"
    ]
    assert best["evaluation/illegal_moves"] == 0 < best["train/entropy"]
    with pytest.raises(ValueError, match="diverged"):
        train(
            "pencil", out=tmp_path / "overflow", network=partial(Extreme, logit=-torch.inf), **tiny
        )
