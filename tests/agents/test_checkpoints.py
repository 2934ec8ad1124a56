import json

import numpy as np
import pytest
import safetensors.torch
import torch

import positions
from blackhole_rl.agents import load
from blackhole_rl.envs import Position
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.pencil.rules import symmetries
from blackhole_rl.networks.checkpoint import save_network
from blackhole_rl.networks.pencil.network import CircleGraph


@pytest.fixture
def network():
    torch.manual_seed(0)
    return CircleGraph(Pencil(), 8, 2)


@pytest.fixture
def path(tmp_path, network):
    save_network(tmp_path / "agent.safetensors", network, {"algo": "ppo"})
    return tmp_path / "agent.safetensors"


def test_a_reloaded_agent_plays_as_its_network_does_and_leaves_global_generators_alone(
    network, path
):
    torch_state = torch.get_rng_state()
    numpy_state = np.random.get_state()[1].copy()
    agent = load("pencil", path, seed=1)
    assert torch.equal(torch_state, torch.get_rng_state())
    assert np.array_equal(numpy_state, np.random.get_state()[1])
    for seed in range(10):
        position = Position(positions.pencil(seed, 9).moves)
        logits = network.predict(position.state()[None])[0][0]
        assert logits[agent.act(*position.observe())] == logits[position.empty].max()


def test_the_network_is_the_same_under_the_six_symmetries_and_in_any_batch(network):
    moves = list(positions.pencil(0, 7).moves)
    logits, values = network.predict(Position(moves).state()[None])
    for image in symmetries(6):
        batch = np.stack([Position(image[moves]).state(), Position().state()])
        turned_logits, turned_values = network.predict(batch)
        assert np.allclose(turned_logits[0, image], logits[0], atol=1e-5)
        assert turned_values[0] == pytest.approx(values[0], abs=1e-5)


@pytest.mark.parametrize(("game", "rules"), [("solitaire", {}), ("pencil", {"rows": 5})])
def test_other_games_and_rules_are_refused(path, game, rules):
    with pytest.raises(
        ValueError, match=r"agent\.safetensors was trained for the pencil game with 6 rows"
    ):
        load(game, path, **rules)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-9], lambda data: data[:-1] + b"\x7f", lambda data: b"", bytes.upper],
)
def test_damage_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"agent\.safetensors is damaged"):
        load("pencil", path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "upgrade"),
        ({"format": "other"}, "not a blackhole-rl agent"),
        ({"env": "BlackHole/Pencil-v7"}, "Pencil-v7"),
        ({"architecture": {"name": "CircleGraph", "width": 10**9, "layers": 2}}, "damaged"),
    ],
)
def test_foreign_metadata_is_refused(path, change, cause):
    with safetensors.safe_open(path, "pt") as file:
        metadata = json.loads(file.metadata()["blackhole_rl"])
    tensors = safetensors.torch.load(path.read_bytes())
    safetensors.torch.save_file(tensors, path, {"blackhole_rl": json.dumps(metadata | change)})
    with pytest.raises(ValueError, match=cause):
        load("pencil", path)


def test_a_pickle_is_refused(tmp_path):
    torch.save({"weights": torch.zeros(3)}, tmp_path / "model.pt")
    with pytest.raises(ValueError, match="not a safetensors file"):
        load("pencil", tmp_path / "model.pt")
