"""Playing a pencil board that a network was not trained for, and accuracy where no suite is."""

import math
import re

import numpy as np
import pytest
import torch
from torch import nn

import model
import positions
from blackhole_rl.agents import load
from blackhole_rl.core.progress import silent
from blackhole_rl.envs import Position, make_game
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.evaluation.pencil.holdout import kept_from_training
from blackhole_rl.evaluation.pencil.other_boards import seeded_task
from blackhole_rl.training import train

TINY = {"rows": 5, "steps": 32, "evaluation_games": 2, "envs": 4, "rollout_steps": 4}


class AnyBoard(nn.Module):
    """Its parameters fit any board, and its buffers are made for one."""

    def __init__(self, observation_size, actions):
        super().__init__()
        game = make_game("pencil", rows=math.isqrt(2 * actions))
        self.register_buffer("adjacency", torch.tensor(game.adjacency).float())
        self.register_buffer("circles", torch.tensor(actions))
        self.norm = nn.BatchNorm1d(5)
        self.linear = nn.Linear(5, 2)

    def forward(self, observations):
        planes = observations[:, :-2].unflatten(1, (5, -1)) @ self.adjacency
        outputs = self.linear(self.norm(planes).transpose(1, 2))
        return outputs[..., 0], outputs[..., 1].sum(1) / self.circles


def assert_same_parameters(one, other):
    for first, second in zip(one.parameters(), other.parameters(), strict=True):
        assert torch.equal(first, second)


def test_the_refusal_names_a_spec_that_plays_the_other_board(tmp_path):
    train("pencil", network="graph", width=8, layers=1, out=tmp_path, **TINY)
    with pytest.raises(ValueError, match="trained for the pencil game with 5 rows") as refusal:
        load("pencil", tmp_path, rows=9)
    (spec,) = re.findall(r"ask for (.*)", str(refusal.value))

    agent = load("pencil", spec, rows=9)
    assert_same_parameters(agent.network, load("pencil", tmp_path, rows=5).network)
    result = evaluate_pencil(spec, "random", games=2, rows=9, analysis=False)
    assert result["illegal_moves"] == result["errors"] == 0


def test_a_users_module_keeps_what_it_learned_and_takes_the_new_boards_constants(tmp_path):
    train("pencil", network=AnyBoard, out=tmp_path, **TINY)
    trained = load("pencil", tmp_path, rows=5, network=AnyBoard).network.module
    spec = f"net:weights={tmp_path},any_board=true"
    moved = load("pencil", spec, network=AnyBoard).network.module

    assert_same_parameters(moved, trained)
    assert trained.norm.running_mean.any()
    assert torch.equal(moved.norm.running_mean, trained.norm.running_mean)
    assert moved.circles == 21
    assert (moved.adjacency.numpy() == make_game("pencil").adjacency).all()


@pytest.mark.parametrize("network", ["mlp", None])
def test_a_network_made_for_one_size_is_refused_even_when_asked(tmp_path, network):
    train("pencil", network=network, width=8, out=tmp_path, **TINY)
    with pytest.raises(ValueError, match="depends on the board's size"):
        load("pencil", f"ppo:weights={tmp_path},any_board=true")


@pytest.mark.parametrize("rows", [5, 9])
def test_the_positions_are_held_out_distinct_and_labelled_as_the_model_says(rows):
    game = make_game("pencil", rows=rows)
    task = seeded_task(game, 60, silent)
    assert kept_from_training(task.starts, rows).all()
    assert len(set(game.key(task.starts))) == 60
    assert (seeded_task(game, 10, silent).starts == task.starts[:10]).all()

    late = game.legal(task.starts).sum(axis=1) <= 6
    assert late.any()
    for start, values in zip(task.starts[late], task.action_values[late], strict=True):
        played = model.Pencil(tuple(Position.from_state(start).moves), rows)
        results = [-np.sign(positions.pencil_margin(played.play(c))) for c in played.empty()]
        assert values[played.empty()].tolist() == results
        assert len(set(results)) > 1


def test_accuracy_on_a_board_with_no_suite(blackhole):
    flags = "--rows 5 --games 2 --positions 40 --against random"
    accuracy = blackhole(f"evaluate pencil perfect {flags} --json").json["accuracy"]
    assert accuracy["count"] == accuracy["of"] == 40
    assert accuracy["suite_version"] is None
    assert sum(stage["of"] for stage in accuracy["stages"].values()) == 40

    assert blackhole(f"evaluate pencil random {flags} --json").json["accuracy"]["rate"] < 0.7
    assert "no suite" in blackhole(f"evaluate pencil net:weights=zero,any_board=true {flags}").out
    assert evaluate_pencil("random", "random", games=2, rows=2)["accuracy"] is None
