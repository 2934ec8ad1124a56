"""PPO, and the adapter that puts our batched envs under Stable-Baselines3."""

from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from blackhole_rl.core.global_rngs import seeded
from blackhole_rl.envs import PencilSelfPlayEnv, make_game
from blackhole_rl.evaluation import evaluate_pencil, evaluate_solitaire
from blackhole_rl.evaluation.pencil.holdout import held_out
from blackhole_rl.evaluation.pencil.labelling import sample_positions
from blackhole_rl.training import SB3VecEnv, train
from blackhole_rl.training.algorithms.ppo import PencilPPOTrainer, SolitairePPOTrainer
from blackhole_rl.training.settings import PPOSettings

PENCIL = make_game("pencil")
SOLITAIRE = make_game("solitaire")


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
@pytest.mark.parametrize("env_id", ["BlackHole/Pencil-v0", "BlackHole/Solitaire-v0"])
def test_the_adapter_agrees_with_sb3s_own_vec_env(env_id, mode):
    ours = SB3VecEnv(gymnasium.make_vec(env_id, 4, autoreset_mode=mode))
    theirs = DummyVecEnv([lambda: gymnasium.make(env_id)] * 4)
    assert ours.seed(0) == theirs.seed(0)
    assert np.array_equal(ours.reset(), theirs.reset())
    assert ours.has_attr("action_masks")
    assert not ours.has_attr("nothing")

    for _ in range(60):
        masks = get_action_masks(ours)
        assert np.array_equal(masks, get_action_masks(theirs))

        actions = masks.argmax(1)
        *our_arrays, our_infos = ours.step(actions)
        *their_arrays, their_infos = theirs.step(actions)
        for our_array, their_array in zip(our_arrays, their_arrays, strict=True):
            assert np.array_equal(our_array, their_array)
        for our_info, their_info in zip(our_infos, their_infos, strict=True):
            our_last = our_info.get("terminal_observation")
            assert np.array_equal(our_last, their_info.get("terminal_observation"))
            assert our_info.get("is_success", False) == their_info["is_success"]


def test_stock_maskable_ppo_runs_on_the_self_play_batch():
    env = VecMonitor(SB3VecEnv(PencilSelfPlayEnv(4, on_illegal="raise")))
    model = MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1, seed=0).learn(128)
    assert [episode["l"] for episode in model.ep_info_buffer] == [20] * 4


def make_trainer(trainer_type, game, **changes):
    settings = PPOSettings(**changes)
    return trainer_type(game, settings, trainer_type.built_in_network(game, settings))


def test_both_seats_are_in_rollouts_and_a_losers_moves_get_negative_returns():
    envs = 64
    moves = 10  # the learner's, in a game, so that a rollout is one game in each env
    trainer = make_trainer(PencilPPOTrainer, PENCIL, envs=envs, rollout_steps=moves, gae_lambda=1)
    trainer.begin_interval(np.random.default_rng(0))
    trainer.train_iteration()

    rollout = trainer.model.rollout_buffer
    seats = rollout.observations.reshape(envs, moves, -1)[:, 0, -1]
    results = rollout.rewards[-1]
    assert set(seats) == {0, 1}
    assert np.allclose(rollout.returns.reshape(envs, moves), results[:, None], atol=1e-4)
    assert {-1, 1} <= set(results[seats == 1])


def gives_a_gradient(trainer, states):
    observations, masks = map(torch.from_numpy, PENCIL.view(states))
    outputs = trainer.model.policy.evaluate_actions(observations, masks.argmax(1), masks)
    trainer.optimizer.zero_grad()
    sum(output.sum() for output in outputs).backward()
    return any(weights.grad.any() for weights in trainer.network.parameters())


def test_held_out_positions_give_no_gradient():
    trainer = make_trainer(PencilPPOTrainer, PENCIL)
    states = sample_positions(PENCIL, np.full(200, 8), np.random.default_rng(0))
    is_held_out = held_out(states, PENCIL.rows)
    assert not gives_a_gradient(trainer, states[is_held_out])
    assert gives_a_gradient(trainer, states[~is_held_out])


def test_each_interval_meets_new_deals():
    trainer = make_trainer(SolitairePPOTrainer, SOLITAIRE, envs=8)
    deals = set()
    for steps in (1, 129, 257):
        with seeded(torch.device("cpu"), 0, steps) as rng:
            trainer.begin_interval(rng)
        deals |= {observation.tobytes() for observation in trainer.env.reset()}
    assert len(deals) == 3 * 8


def test_ppo_learns_the_small_board_from_both_seats(tmp_path):
    settings = {"steps": 30_000, "envs": 128, "width": 16, "layers": 1, "learning_rate": 0.005}
    train("pencil", out=tmp_path, rows=5, evaluation_games=2, **settings)
    result = evaluate_pencil(tmp_path, "random", rows=5, games=400, analysis=False)
    (against_random,) = result["opponents"]
    for seat in against_random["seats"].values():
        assert seat["score"] > 0.75


def test_ppo_learns_to_play_more_cards(tmp_path):
    settings = {"steps": 40_000, "envs": 128, "width": 32, "batch_size": 256}
    train("solitaire", out=tmp_path, evaluation_games=2, **settings)
    result = evaluate_solitaire(tmp_path, "20001-20200", beside=["random"], analysis=False)
    (random,) = result["beside"]
    assert result["mean_cards"] > 1.5 * random["mean_cards"]


class ShiftedLogits(torch.nn.Module):
    def __init__(self, observation_size, actions, shift):
        super().__init__()
        self.linear = torch.nn.Linear(observation_size, actions + 1)
        self.shift = shift

    def forward(self, observations):
        outputs = self.linear(observations)
        return outputs[:, 1:] + self.shift, outputs[:, 0]


def train_with_shifted_logits(out, shift):
    network = partial(ShiftedLogits, shift=shift)
    return train("pencil", out=out, network=network, rows=5, steps=64, envs=4, evaluation_games=2)


def test_masks_hold_at_any_logit(tmp_path):
    best = train_with_shifted_logits(tmp_path, -1e30)["best"]
    assert best["evaluation/illegal_moves"] == 0
    assert best["train/entropy"] > 0


def test_logits_that_rule_out_every_move_are_refused(tmp_path):
    with pytest.raises(ValueError, match="infinite outputs before any training"):
        train_with_shifted_logits(tmp_path, -torch.inf)
