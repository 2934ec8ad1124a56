from functools import cache

import numpy as np
import pytest
import safetensors.numpy

import positions
from blackhole_rl.agents import action_values, load
from blackhole_rl.envs import Position, make_game
from blackhole_rl.envs.pencil.rules import symmetries
from blackhole_rl.evaluation.pencil.holdout import held_out, kept_from_training
from blackhole_rl.training import train

GAME = make_game("pencil", rows=5)
SMALL = {
    "rows": 5,
    "width": 16,
    "layers": 1,
    "batch_size": 128,
    "learning_rate": 0.01,
    "evaluation_games": 4,
}
ALGORITHMS = {
    "selfplay": {"steps": 8000, "games": 64, "simulations": 12, "considered": 4},
    "distill": {"steps": 1250, "positions": 250, "most_empty": 10, "reuse": 12},
}


@cache
def solved_positions():
    games = [positions.pencil(seed, 5 + seed % 6, rows=5) for seed in range(300)]
    states = np.stack([Position(game.moves, 5).state() for game in games])
    return states, action_values(GAME, states)


def mistakes(agent):
    """As first player and as second, on the 5-row board."""
    states, values = solved_positions()
    chosen = values[np.arange(len(states)), agent.act_batch(*GAME.view(states))]
    return np.bincount(GAME.player(states), chosen < np.nanmax(values, axis=1))


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_it_learns_the_small_board_from_both_seats_without_held_out_positions(tmp_path, algo):
    train("pencil", algo, out=tmp_path, **SMALL, **ALGORITHMS[algo])
    assert all(
        mistakes(load("pencil", tmp_path, seed=0, rows=5))
        < mistakes(load("pencil", "random", seed=0, rows=5)) / 2
    )
    states = safetensors.numpy.load_file(tmp_path / "state.safetensors")["memory/states"]
    assert len(states) > 1000 and not kept_from_training(states, 5).any()


def test_one_position_in_sixteen_is_held_out_with_all_its_images():
    games = [list(positions.pencil(seed, 6 + seed % 12).moves) for seed in range(800)]
    chosen = [
        held_out(np.stack([Position(image[moves]).state() for moves in games]), 6)
        for image in symmetries(6)
    ]
    assert np.all(chosen == chosen[0])
    assert 30 < chosen[0].sum() < 75


def test_opening_lines_bring_exact_values_from_beyond_the_solved_positions(tmp_path):
    few = {
        "steps": 30,
        "positions": 10,
        "most_empty": 3,
        "early_share": 0,
        "reuse": 1,
        "opening_lines": 12,
    }
    train("pencil", "distill", out=tmp_path, **SMALL, **few)
    memory = safetensors.numpy.load_file(tmp_path / "state.safetensors")
    states, values = memory["memory/states"], memory["memory/values"]
    empty = GAME.legal(states).sum(axis=1)
    judged = (empty > 3) & (GAME.player(states) == 1)
    assert set(15 - empty[judged]) == {1, 3, 5, 7}
    doubt = values[judged] - np.nanmax(action_values(GAME, states[judged]), axis=1)
    assert (
        set(15 - empty[judged][doubt != 0]) == {3} and doubt.min() == 0
    )  # only second moves are marked down
    assert len(set(values[judged])) > 2 and not kept_from_training(states, 5).any()


def test_opening_lines_are_refused_on_a_board_too_large_to_solve(tmp_path):
    with pytest.raises(ValueError, match=r"opening_lines needs .* not 9 rows"):
        train("pencil", "distill", out=tmp_path / "run", rows=9, opening_lines=1)
    assert not (tmp_path / "run").exists()
