"""A torch module plays its highest legal logit, and is left as it was."""

import copy
import logging
from functools import partial

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from torch import nn

from blackhole_rl.agents import load
from blackhole_rl.agents.adapters import portable
from blackhole_rl.envs import make_game
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.training import SB3VecEnv

PENCIL = make_game("pencil")


class Net(nn.Module):
    def __init__(self, observation_size=107, actions=21):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(observation_size, 32), nn.BatchNorm1d(32), nn.Dropout())
        self.act = nn.functional.relu
        self.policy = nn.Linear(32, actions)
        self.value = nn.Linear(32, 1)

    def forward(self, observations):
        self.hidden = self.act(self.body(observations))
        return self.policy(self.hidden), self.value(self.hidden).squeeze()


@pytest.fixture(autouse=True)
def _seeded():
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        yield


def some_positions(game):
    states = game.initial(50, seed=0)
    rng = np.random.default_rng(0)
    for _ in range(3):
        legal = game.legal(states)
        states, _, _ = game.step(states, (legal + rng.random(legal.shape)).argmax(axis=1))
    return game.view(states)


def assert_plays_best_logits(agent, module, game, dtype=torch.float32):
    observations, masks = some_positions(game)
    logits, _ = copy.deepcopy(module).eval()(torch.tensor(observations, dtype=dtype))
    logits = np.where(masks, logits.detach().double().numpy(), -np.inf)
    actions = agent.act_batch(observations, masks)
    np.testing.assert_array_equal(logits[np.arange(len(masks)), actions], logits.max(axis=1))
    assert masks[0, agent.act(observations[0], masks[0])]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16, torch.float16])
def test_it_plays_in_eval_mode_and_is_left_as_it_was(dtype):
    module = Net().to(dtype)
    module.value.eval()
    before = copy.deepcopy(module)
    generator = torch.get_rng_state()

    assert_plays_best_logits(load("pencil", module), before, PENCIL, dtype)

    modes = [part.training for part in module.modules()]
    assert modes == [part.training for part in before.modules()]
    torch.testing.assert_close(module.state_dict(), before.state_dict(), rtol=0, atol=0)
    assert torch.equal(generator, torch.get_rng_state())
    assert not module.hidden.requires_grad and not module.hidden.is_inference()


def test_a_compiled_module_plays():
    module = Net()
    expected = copy.deepcopy(module)
    with torch.compiler.set_stance("force_eager"):
        agent = load("pencil", torch.compile(module, backend="eager"))
        assert_plays_best_logits(agent, expected, PENCIL)


@pytest.mark.parametrize("encoding", ["default", "compact"])
def test_its_shapes_say_which_encoding_it_reads(encoding):
    game = make_game("solitaire", encoding=encoding)
    module = Net(game.observation_size, game.actions)
    assert_plays_best_logits(load("solitaire", module, encoding=encoding), module, game)
    observations, masks = some_positions(game.standard)
    actions = load("solitaire", module).act_batch(observations, masks)
    assert masks[np.arange(len(masks)), actions].all()


def test_a_module_with_its_own_way_to_move_keeps_it():
    class WithAct(nn.Module):
        def act(self, observation, mask):
            return 7

    class WithCall(nn.Module):
        def __call__(self, observation, mask):
            return 7

    for spec in (WithAct, WithAct(), WithCall, WithCall()):
        assert load("pencil", spec).act(np.zeros(107), np.ones(21)) == 7


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Net, "Net is a torch module's class, which holds no trained weights"),
        (lambda: partial(Net, 107, 21), "no trained weights"),
        (lambda: Net(100, 21), r"Net must read observations \[batch, 107\]"),
        (lambda: Net(107, 20), r"logits \[batch, 21\].*returned \[3, 20\], \[3\]"),
        (lambda: nn.Sequential(nn.Linear(107, 21)), r"and values \[batch\].*returned \[3, 21\]$"),
    ],
)
def test_what_cannot_play_is_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate_pencil(make(), "random", games=2, analysis=False)


def test_logits_that_are_not_numbers_are_not_played():
    module = Net()
    module.policy.bias.data[:] = torch.nan
    with pytest.raises(ValueError, match="not finite"):
        load("pencil", module).act_batch(*some_positions(PENCIL))


# Stable-Baselines3


def batch(name="Pencil", **options):
    return SB3VecEnv(gymnasium.make_vec(f"BlackHole/{name}-v0", 4, **options))


def trained(algorithm, env):
    if algorithm is DQN:
        return DQN("MlpPolicy", env, buffer_size=64, seed=0, device="cpu").learn(32)
    return MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0, device="cpu").learn(1)


def test_an_object_with_a_policy_is_not_taken_for_a_model():
    class Holder:
        policy = MaskablePPO("MlpPolicy", batch(), device="cpu").policy

        def __call__(self, observation, mask):
            self.shown = len(observation)
            return int(mask.argmax())

    class Batcher(Holder):
        act = Holder.__call__

        def act_batch(self, observations, masks):
            return np.array([self(*view) for view in zip(observations, masks, strict=True)])

    game = make_game("solitaire", encoding="compact")
    for holder in (Holder(), Batcher()):
        assert portable(holder) is holder
        load("solitaire", holder, encoding="compact").act_batch(*some_positions(game))
        assert holder.shown == game.observation_size


@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
@pytest.mark.parametrize(
    ("game", "make_env", "warnings"),
    [
        ("pencil", lambda: VecNormalize(batch()), 1),
        ("solitaire", lambda: VecNormalize(batch("Solitaire", encoding="compact")), 1),
        ("pencil", lambda: VecNormalize(batch(), norm_obs=False), 0),
        ("solitaire", lambda: VecFrameStack(batch("Solitaire", hidden=True), 2), 0),
    ],
)
def test_a_model_that_has_lost_its_normalizer_is_warned_of_once(
    tmp_path, caplog, algorithm, game, make_env, warnings
):
    model = trained(algorithm, make_env())
    model.save(tmp_path / "model.zip")
    bare = algorithm.load(tmp_path / "model.zip", device="cpu")
    with caplog.at_level(logging.WARNING, "blackhole_rl"):
        for spec in (model, bare, bare):
            load(game, spec)
    assert caplog.text.count("normalized observations") == warnings


def test_the_warnings_advice_gives_the_statistics_back(tmp_path, caplog):
    model = trained(MaskablePPO, VecNormalize(batch()))
    model.save(tmp_path / "model.zip")
    model.get_vec_normalize_env().save(tmp_path / "statistics.pkl")

    env = VecNormalize.load(tmp_path / "statistics.pkl", batch())
    restored = load("pencil", MaskablePPO.load(tmp_path / "model.zip", env=env, device="cpu"))
    observations, masks = some_positions(PENCIL)
    expected, _ = model.predict(
        env.normalize_obs(observations), action_masks=masks, deterministic=True
    )
    np.testing.assert_array_equal(restored.act_batch(observations, masks), expected)
    assert not caplog.text

    load("pencil", MaskablePPO.load(tmp_path / "model.zip", env=batch(), device="cpu"))
    assert "normalized observations" in caplog.text
