"""A run knows its network: by its name, its keywords, and what it computes."""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from tiny_runs import TINY_ROLLOUTS, weights
from torch import nn

from blackhole_rl.agents import load
from blackhole_rl.envs import make_game
from blackhole_rl.evaluation.pooling import difference
from blackhole_rl.networks.checkpoint import load_tensors, save_tensors
from blackhole_rl.training import train, train_seeds

GAME = make_game("solitaire")
OPTIONS = TINY_ROLLOUTS | {"cards": 6, "steps": 16}
ABLATION = {"relu": False, "sizes": [8, 4]}
CHANGED = "does not compute what"


class Net(nn.Module):
    def __init__(self, size, actions, relu=True, sizes=(8, 4), activation=None):
        super().__init__()
        activation = activation or (nn.ReLU if relu else nn.Tanh)
        self.layers = nn.Sequential()
        for width in sizes:
            self.layers.extend([nn.Linear(size, width), activation()])
            size = width
        self.layers.append(nn.Linear(size, actions + 1))

    def forward(self, observations):
        outputs = self.layers(observations)
        return outputs[:, 1:], outputs[:, 0]


def edited(change):
    """Net, as it would be if its file were edited to `change` its logits."""

    def forward(self, observations):
        logits, values = Net.forward(self, observations)
        return change(logits), values

    return type("Net", (Net,), {"forward": forward})


def activation_of(run, network):
    return type(load("solitaire", run, network=network).network.module.layers[1])


def plan_of(run):
    return json.loads(Path(run, "run.json").read_text())


@pytest.fixture(scope="module")
def ablation(tmp_path_factory):
    out = tmp_path_factory.mktemp("ablation")
    train("solitaire", out=out, network=Net, network_kwargs=ABLATION, **OPTIONS)
    return out


@pytest.fixture
def copied(ablation, tmp_path):
    return shutil.copytree(ablation, tmp_path / "run")


def test_keywords_are_stored_and_used_again(copied):
    assert plan_of(copied)["network_kwargs"] == ABLATION
    assert activation_of(copied / "best.safetensors", Net) is nn.Tanh
    assert train("solitaire", out=copied, network=Net, resume=True, steps=32)["steps"] == 32
    assert plan_of(copied)["network_kwargs"] == ABLATION
    assert activation_of(copied / "latest.safetensors", Net) is nn.Tanh


def test_a_partial_makes_the_same_run_as_keywords_do(ablation, tmp_path):
    network = partial(Net, relu=np.False_, sizes=(8, 4))
    result = train("solitaire", out=tmp_path, network=network, **OPTIONS)
    assert result["network_kwargs"] == ABLATION
    assert plan_of(tmp_path) == plan_of(ablation)
    assert weights(tmp_path) == weights(ablation)
    train("solitaire", out=tmp_path, network=network, resume=True)


@pytest.mark.parametrize(
    "network",
    [
        partial(Net, relu=False),
        partial(Net, activation=nn.Tanh),
        lambda size, actions: Net(size, actions, relu=False),
        Net(GAME.observation_size, GAME.actions, relu=False),
        edited(lambda logits: logits * (1 + 1e-5)),  # as another machine may round
    ],
)
def test_whatever_computes_the_same_loads(ablation, network):
    assert activation_of(ablation, network) is nn.Tanh


@pytest.mark.parametrize(
    "network",
    [
        partial(Net, relu=True),
        lambda size, actions: Net(size, actions),
        Net(GAME.observation_size, GAME.actions),
        edited(lambda logits: logits * 1.02),
        edited(lambda logits: logits * torch.nan),
    ],
)
def test_whatever_computes_something_else_is_refused(ablation, network):
    with pytest.raises(ValueError, match=CHANGED):
        load("solitaire", ablation, network=network)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"network": partial(Net, relu=True)}, r"with network Net\(relu=False.*Net\(relu=True"),
        ({"network": Net, "network_kwargs": {"activation": None}}, "was started with network"),
        ({"network": edited(torch.tanh)}, CHANGED),
    ],
)
def test_a_changed_network_does_not_resume(ablation, copied, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        train("solitaire", out=copied, resume=True, steps=32, **arguments)
    assert weights(copied) == weights(ablation)
    assert plan_of(copied) == plan_of(ablation)


def with_activation(activation, size, actions):
    return Net(size, actions, activation=activation)


@pytest.mark.parametrize(
    "network",
    [
        partial(Net, activation=nn.Tanh),
        partial(with_activation, nn.Tanh),
        lambda size, actions: Net(size, actions, relu=False),
        Net(GAME.observation_size, GAME.actions, relu=False),
    ],
)
def test_arguments_that_cannot_be_stored_must_be_given_again(tmp_path, network):
    run = tmp_path / "run"
    train("solitaire", out=run, network=network, **OPTIONS)
    assert "network_kwargs" not in plan_of(run)
    assert activation_of(run, network) is nn.Tanh
    with pytest.raises(ValueError, match=CHANGED):
        load("solitaire", run, network=Net)
    with pytest.raises(ValueError, match=CHANGED):
        train("solitaire", out=run, network=Net, resume=True)

    train("solitaire", out=tmp_path / "full", network=Net, **OPTIONS)
    assert plan_of(run)["network_layout"] != plan_of(tmp_path / "full")["network_layout"]


def test_a_class_with_an_edited_forward_is_another_method(tmp_path):
    train("solitaire", out=tmp_path / "first", network=Net, seed=0, **OPTIONS)
    train("solitaire", out=tmp_path / "second", network=Net, seed=1, **OPTIONS)
    train("solitaire", out=tmp_path / "edited", network=edited(torch.tanh), seed=2, **OPTIONS)
    first = plan_of(tmp_path / "first")
    assert difference(first, plan_of(tmp_path / "second")) is None
    assert "functions" in difference(first, plan_of(tmp_path / "edited"))


class Annealed(Net):
    def __init__(self, size, actions):
        super().__init__(size, actions)
        self.temperature = 4

    def forward(self, observations):
        if self.training:
            self.temperature *= 0.9
        logits, values = super().forward(observations)
        return logits / self.temperature, values


def test_an_annealed_attribute_is_loaded_and_resumed(tmp_path):
    options = OPTIONS | {"network": Annealed, "steps": 32, "checkpoint_every": 16}

    def stop_half_way(row):
        raise KeyboardInterrupt

    train("solitaire", out=tmp_path / "whole", **options)
    with pytest.raises(KeyboardInterrupt):
        train("solitaire", out=tmp_path / "run", callback=stop_half_way, **options)
    train("solitaire", out=tmp_path / "run", network=Annealed, resume=True)

    def temperature(run):
        agent = load("solitaire", tmp_path / run / "latest.safetensors", network=Annealed)
        return agent.network.module.temperature

    assert temperature("run") == temperature("whole") < 4
    assert weights(tmp_path / "run") == weights(tmp_path / "whole")


def test_a_random_module_is_known_by_its_mean(tmp_path):
    def noisy(shift, other_draws=0):
        def add_noise(logits):
            torch.rand(other_draws)  # as another device would draw other numbers
            return logits + shift + 0.05 * torch.randn_like(logits)

        return edited(add_noise)

    train("solitaire", out=tmp_path, network=noisy(0), **OPTIONS)
    for other_draws in range(5):
        load("solitaire", tmp_path, network=noisy(0, other_draws))
    with pytest.raises(ValueError, match=CHANGED):
        load("solitaire", tmp_path, network=noisy(0.2))


def test_a_module_under_autocast_loads_where_autocast_is_off(tmp_path):
    def forward(self, observations):
        with torch.autocast("cpu", torch.bfloat16):
            logits, values = Net.forward(self, observations)
        return logits.float(), values.float()

    train("solitaire", out=tmp_path, network=type("Net", (Net,), {"forward": forward}), **OPTIONS)
    assert activation_of(tmp_path, Net) is nn.ReLU
    with pytest.raises(ValueError, match=CHANGED):
        load("solitaire", tmp_path, network=partial(Net, relu=False))


def test_the_class_that_fits_is_picked_from_a_list(copied):
    others = [nn.ReLU, type("Other", (Net,), {}), edited(torch.tanh)]
    assert type(load("solitaire", copied, network=[*others, Net]).network.module) is Net
    train("solitaire", out=copied, network=[*others, Net], resume=True)

    with pytest.raises(ValueError, match=CHANGED):
        load("solitaire", copied, network=others)
    with pytest.raises(ValueError, match="'Net', which is none of the 2"):
        load("solitaire", copied, network=others[:2])
    with pytest.raises(ValueError, match="whose class you must name"):
        load("solitaire", copied, network=[])


def rewrite(path, kind, change):
    tensors, metadata = load_tensors(path, kind, newest=1)
    change(metadata)
    save_tensors(path, tensors, metadata)


def make_older(run):
    """Take out what release 0.2.0 did not store."""

    def forget(metadata):
        del metadata["probe"]
        metadata.get("architecture", {}).pop("network_kwargs", None)

    rewrite(run / "best.safetensors", "agent", forget)
    rewrite(run / "state.safetensors", "training-state", forget)
    plan = plan_of(run)
    del plan["network_kwargs"]
    del plan["network_layout"]
    (run / "run.json").write_text(json.dumps(plan))


def test_an_older_run_takes_its_partial_again_and_is_not_guessed_at(copied):
    make_older(copied)
    network = partial(Net, relu=False)
    assert activation_of(copied, [network, partial(Net, activation=nn.Tanh)]) is nn.Tanh
    with pytest.raises(ValueError, match="too old to say which"):
        load("solitaire", copied, network=[Net, network])

    train("solitaire", out=copied, network=Net, resume=True)  # which must not tie it to that class
    assert activation_of(copied, network) is nn.Tanh
    train("solitaire", out=copied, network=network, resume=True, steps=32)
    assert activation_of(copied / "latest.safetensors", Net) is nn.Tanh


def test_an_older_runs_best_checkpoint_gains_its_keywords_too(copied):
    def first_stays_best(metadata):
        first = metadata["log"][0]
        unbeatable = {name: 2 for name in first if name.startswith("evaluation/")}
        metadata["log"].insert(0, first | unbeatable)

    make_older(copied)
    rewrite(copied / "state.safetensors", "training-state", first_stays_best)
    train("solitaire", out=copied, network=partial(Net, relu=False), resume=True, steps=32)
    assert activation_of(copied, Net) is nn.Tanh


@pytest.mark.parametrize("damage", [{"outputs": [1]}, {"noise": None}, {"observations": []}])
def test_a_damaged_probe_is_named(copied, damage):
    rewrite(copied / "best.safetensors", "agent", lambda stored: stored["probe"].update(damage))
    with pytest.raises(ValueError, match="is damaged"):
        load("solitaire", copied, network=Net)


@pytest.mark.parametrize(
    ("network", "kwargs", "cause"),
    [
        (Net, {"activation": nn.Tanh}, "must hold JSON values, but 'activation'"),
        (Net, {"sizes": {1: 2}}, "must hold JSON values"),
        (Net, ["relu"], "must be a dict"),
        (Net, {"rleu": False}, "unexpected keyword argument 'rleu'"),
        ("mlp", {"relu": False}, "for a network of your own"),
        (None, {"relu": False}, "for a network of your own"),
        (Net(GAME.observation_size, GAME.actions), {"relu": False}, "made already"),
    ],
)
def test_bad_keywords_are_refused(tmp_path, network, kwargs, cause):
    with pytest.raises(ValueError, match=cause):
        train("solitaire", out=tmp_path, network=network, network_kwargs=kwargs)


def test_a_later_seed_takes_the_keywords_of_the_first(tmp_path):
    options = {"out": tmp_path, "network": Net}
    train_seeds("solitaire", seeds=[0], network_kwargs=ABLATION, **options, **OPTIONS)
    with pytest.raises(ValueError, match="was started with network"):
        train_seeds("solitaire", seeds=[1], resume=True, network_kwargs={"relu": True}, **options)
    train_seeds("solitaire", seeds=[1], resume=True, **options)
    assert plan_of(tmp_path / "seed-1")["network_kwargs"] == ABLATION


def test_a_later_seed_is_refused_an_edited_class(ablation, tmp_path):
    shutil.copytree(ablation, tmp_path / "seed-0")
    with pytest.raises(ValueError, match=CHANGED):
        train_seeds("solitaire", seeds=[1], out=tmp_path, network=edited(torch.neg), resume=True)
    assert not (tmp_path / "seed-1").exists()


def test_the_command_takes_and_shows_keywords(blackhole):
    command = f"train solitaire --out run --network {Path(__file__).as_posix()}:Net"
    flags = "--cards 6 --steps 8 --envs 2 --rollout-steps 4 --evaluation-games 2"
    assert "must be a JSON object" in blackhole(f"{command} --network-kwargs relu=false").err
    assert blackhole(f"""{command} {flags} --network-kwargs '{{"relu": false}}'""").status == 0
    assert "Network: Net(relu=False)" in blackhole(f"{command} --resume").out
