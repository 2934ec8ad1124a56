"""AlphaZero and distillation: that they learn, and what they learn from."""

import numpy as np
import pytest
import safetensors.numpy

import positions
from blackhole_rl.agents import action_values, load
from blackhole_rl.envs import Position, make_game
from blackhole_rl.envs.pencil.rules import symmetries
from blackhole_rl.evaluation.pencil.holdout import held_out, kept_from_training
from blackhole_rl.training import train

ROWS = 5
GAME = make_game("pencil", rows=ROWS)
SMALL = {
    "rows": ROWS,
    "width": 16,
    "layers": 1,
    "batch_size": 128,
    "learning_rate": 0.01,
    "evaluation_games": 2,
}
ENOUGH_TO_LEARN = {
    "selfplay": {"steps": 8000, "games": 64, "simulations": 12, "considered": 4},
    "distill": {"steps": 1250, "positions": 250, "most_empty": 10, "replay_ratio": 12},
}


@pytest.fixture(scope="module")
def count_mistakes():
    """A function that counts an agent's mistakes in 300 positions, as each seat."""
    games = [positions.pencil(seed, 5 + seed % 6, rows=ROWS) for seed in range(300)]
    states = np.stack([Position(game.moves, ROWS).state() for game in games])
    values = action_values(GAME, states)

    def count(spec):
        agent = load("pencil", spec, seed=0, rows=ROWS)
        moves = agent.act_batch(*GAME.view(states))
        is_mistake = values[np.arange(len(states)), moves] < np.nanmax(values, axis=1)
        return np.bincount(GAME.player(states), weights=is_mistake)

    return count


def replay_buffer(folder):
    """The states and the values in a run's buffer."""
    state = safetensors.numpy.load_file(folder / "state.safetensors")
    return state["memory/states"], state["memory/values"]


@pytest.mark.parametrize("algo", ENOUGH_TO_LEARN)
def test_it_learns_the_small_board_from_both_seats_without_held_out_positions(
    tmp_path, count_mistakes, algo
):
    train("pencil", algo, out=tmp_path, **SMALL, **ENOUGH_TO_LEARN[algo])
    assert all(count_mistakes(tmp_path) < count_mistakes("random") / 2)

    states, _ = replay_buffer(tmp_path)
    assert len(states) > 1000
    assert not kept_from_training(states, ROWS).any()


def test_one_position_in_sixteen_is_held_out_with_all_its_images():
    games = [list(positions.pencil(seed, 6 + seed % 12).moves) for seed in range(800)]
    chosen = []
    for image in symmetries(6):
        states = np.stack([Position(image[moves]).state() for moves in games])
        chosen.append(held_out(states, 6))
    assert np.all(chosen == chosen[0])
    assert 30 < chosen[0].sum() < 75


def marked_down_plies(out, seed):
    """Train with opening lines, and check their values. Returns the plies of the inexact ones."""
    most_empty = 3
    settings = {"steps": 30, "positions": 10, "early_share": 0, "replay_ratio": 1}
    settings |= {"most_empty": most_empty, "opening_lines": 12}
    train("pencil", "distill", out=out, seed=seed, **SMALL, **settings)
    states, values = replay_buffer(out)
    assert not kept_from_training(states, ROWS).any()

    # The early positions with the second player to move are those that the network's moves led to.
    empty = GAME.legal(states).sum(axis=1)
    judged = (empty > most_empty) & (GAME.player(states) == 1)
    plies = GAME.actions - empty[judged]
    assert set(plies) == {1, 3, 5, 7}
    assert len(set(values[judged])) > 2

    doubts = values[judged] - np.nanmax(action_values(GAME, states[judged]), axis=1)
    assert doubts.min() == 0
    return set(plies[doubts != 0])


def test_opening_lines_bring_exact_values_from_beyond_the_solved_positions(tmp_path):
    # The values are exact, except that some second moves are marked down. A barely trained
    # network may make none such, so seeds are tried until one does.
    for seed in range(5):
        plies = marked_down_plies(tmp_path / str(seed), seed)
        if plies:
            break
    assert plies == {3}


def test_opening_lines_are_refused_on_a_board_too_large_to_solve(tmp_path):
    with pytest.raises(ValueError, match=r"opening_lines needs .* not 9 rows"):
        train("pencil", "distill", out=tmp_path / "run", rows=9, opening_lines=1)
    assert not (tmp_path / "run").exists()
