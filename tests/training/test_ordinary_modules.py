"""Any ordinary torch module trains, resumes exactly and loads. What cannot is refused first."""

import shutil
import threading

import numpy as np
import pytest
import torch
from ordinary_modules import MODULES, WIDTH, Hooked, Normalized, Plain, compiled
from tiny_runs import TINY_ALPHAZERO, TINY_DISTILL, TINY_PENCIL_PPO, TINY_ROLLOUTS, log, weights
from torch import nn

from blackhole_rl.envs import make_game
from blackhole_rl.networks.checkpoint import load_network
from blackhole_rl.training import train

PENCIL = make_game("pencil", rows=5)
SOLITAIRE = make_game("solitaire")
TWO_CHECKPOINTS = {"steps": 32, "checkpoint_every": 16}
SHORT_STARTS = TINY_ROLLOUTS | TWO_CHECKPOINTS | {"cards": 12}
RUNS = {
    "pencil ppo": (PENCIL, "ppo", TINY_PENCIL_PPO | TWO_CHECKPOINTS | {"baseline_share": 0.0}),
    "alphazero": (PENCIL, "alphazero", TINY_ALPHAZERO | TWO_CHECKPOINTS | {"games": 1}),
    "distill": (PENCIL, "distill", TINY_DISTILL | TWO_CHECKPOINTS | {"optimizer": "adam"}),
    "solitaire ppo": (SOLITAIRE, "ppo", SHORT_STARTS),
    "td": (SOLITAIRE, "td", SHORT_STARTS),
}

# Pencil PPO asks the most, as it copies the network. These also strain another algorithm.
ALSO_QUICK = {("Double", "alphazero"), ("Bfloat16", "td"), ("CachedTables", "td")}


def table():
    cases = []
    for module in MODULES:
        for run in RUNS:
            is_quick = run == "pencil ppo" or (module.__name__, run) in ALSO_QUICK
            marks = [] if is_quick else [pytest.mark.slow]
            cases.append(pytest.param(module, run, marks=marks, id=f"{module.__name__}, {run}"))
    return cases


def outputs(module, observations):
    dtypes = {parameter.dtype for parameter in module.parameters()}
    dtype = dtypes.pop() if len(dtypes) == 1 else torch.float32
    with torch.no_grad(), torch.random.fork_rng():
        torch.manual_seed(0)
        logits, values = module.eval()(torch.from_numpy(observations).to(dtype))
    return torch.column_stack([logits, values]).double().numpy()


@pytest.mark.parametrize(("module", "run"), table())
def test_a_module_trains_resumes_exactly_and_loads(tmp_path, module, run):
    game, algo, options = RUNS[run]
    whole = tmp_path / "whole"
    halfway = tmp_path / "halfway"
    made = []

    def make_and_keep(observation_size, actions):
        made.append(module(observation_size, actions))
        return made[-1]

    def copy_the_first_checkpoint(row):
        if not halfway.exists():
            shutil.copytree(whole, halfway, ignore=shutil.ignore_patterns(".lock"))

    torch.compiler.reset()  # or it would soon give up compiling these classes
    callback = copy_the_first_checkpoint
    train(game.name, algo, out=whole, network=make_and_keep, callback=callback, **options)
    assert weights(halfway) != weights(whole)

    train(game.name, out=halfway, network=module, resume=True)
    assert weights(halfway) == weights(whole)
    assert log(halfway) == log(whole)

    trained = made[-1]
    loaded, _ = load_network(whole / "latest.safetensors", game, module)
    observations = game.observe(game.initial(5, seed=1))
    assert np.array_equal(outputs(loaded.module, observations), outputs(trained, observations))


def test_a_compiled_module_and_its_class_stand_for_each_other(tmp_path):
    train("solitaire", out=tmp_path, network=compiled, **SHORT_STARTS)
    assert train("solitaire", out=tmp_path, network=Plain, resume=True, steps=48)["steps"] == 48
    for network in (Plain, compiled):
        assert load_network(tmp_path, SOLITAIRE, network)[0].name == "Plain"


def test_a_ready_made_module_that_deepcopy_refuses_is_copied(tmp_path):
    module = Hooked(SOLITAIRE.observation_size, SOLITAIRE.actions)
    first_weights = module.first.weight.detach().clone()
    train("solitaire", out=tmp_path, network=module, **SHORT_STARTS)
    assert torch.equal(module.first.weight, first_weights)
    assert load_network(tmp_path, SOLITAIRE, Hooked)[0].name == "Hooked"


def test_batch_norm_learns_from_a_batch_of_one(tmp_path):
    options = SHORT_STARTS | {"batch_size": 1}
    assert train("solitaire", "td", out=tmp_path, network=Normalized, **options)["steps"] == 32


class Float16(Plain):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.half()


class Frozen(Plain):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions)
        self.requires_grad_(False)


class SparseGradient(Plain):
    def make_middle(self):
        return nn.Embedding(2, WIDTH, sparse=True)

    def hidden(self, observations):
        return self.middle((observations[:, 0] > 0).long())


class NanOutputs(Plain):
    def hidden(self, observations):
        return super().hidden(observations.log())


class NanGradient(Plain):
    def hidden(self, observations):
        return (super().hidden(observations) * 0).sqrt()


class CarriesAGraph(Plain):
    carried = 0

    def hidden(self, observations):
        hidden = super().hidden(observations)
        self.carried = self.carried + hidden.mean()
        return hidden + self.carried


class ForgetsItsState(Plain):
    updates = 0

    def hidden(self, observations):
        self.updates += self.training
        return super().hidden(observations) / (1 + self.updates)


class UnsavableState(Plain):
    def get_extra_state(self):
        return {"when": object()}


class NeedsABatch(Plain):
    def make_middle(self):
        return nn.BatchNorm1d(WIDTH, track_running_stats=False)


class Uncopyable(Plain):
    def make_middle(self):
        self.lock = threading.Lock()
        return nn.Identity()


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        (Float16, "float16 weights in first.weight"),
        (Frozen, "no parameter that requires a gradient"),
        (SparseGradient, "sparse gradient for middle.weight"),
        (NanOutputs, "NaN or infinite outputs before any training"),
        (NanGradient, "NaN or infinite gradient for first.weight"),
        (CarriesAGraph, "cannot learn: RuntimeError"),
        (ForgetsItsState, "not in its state_dict"),
        (UnsavableState, "an object of type object, which cannot be saved"),
        (NeedsABatch, "cannot play: ValueError"),
        (Uncopyable, "cannot be copied"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(tmp_path, module, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        train("pencil", out=tmp_path / "run", network=module, **TINY_PENCIL_PPO)
    assert "learning_rate" not in str(raised.value)
    assert not list(tmp_path.iterdir())


class LateNan(Plain):
    calls = 0

    def hidden(self, observations):
        self.calls += 1
        return super().hidden(observations) * (1 if self.calls < 20 else torch.nan)


@pytest.mark.parametrize("algo", ["ppo", "td"])
def test_nan_from_sound_weights_is_not_blamed_on_the_learning_rate(tmp_path, algo):
    options = SHORT_STARTS | {"rollout_steps": 64}
    with pytest.raises(ValueError, match="LateNan gave NaN, though its weights are sound"):
        train("solitaire", algo, out=tmp_path, network=LateNan, **options)
