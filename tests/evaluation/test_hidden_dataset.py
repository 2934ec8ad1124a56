"""The odds in data sets of the hidden solitaire."""

import shutil

import numpy as np
import pytest

import positions
from blackhole_rl.agents import win_probabilities
from blackhole_rl.envs import make_game
from blackhole_rl.evaluation import build_dataset

CARDS = 51


@pytest.mark.parametrize(
    ("flags", "encoding", "reach"),
    [
        ("--stage 22-30", "default", 24),
        ("--stage 25 --reach 26", "default", 26),
        ("--cards 12 --uniform --encoding compact --reach 9", "compact", 9),
        ("--stage 0-5", "default", 24),
    ],
)
def test_positions_in_reach_have_the_odds_of_what_they_show(blackhole, flags, encoding, reach):
    result = blackhole(f"dataset solitaire --hidden --positions 12 --out a.npz {flags}")
    assert "action_values is hindsight" in result.out

    game = make_game("solitaire", hidden=True, encoding=encoding)
    with np.load("a.npz") as stored:
        in_reach = CARDS - stored["plies"] <= reach
        states = game.decode(stored["observations"][in_reach])
        odds = stored["win_probabilities"]
    assert odds.shape == (12, game.actions)
    np.testing.assert_array_equal(odds[in_reach], win_probabilities(game, states), strict=True)
    assert np.isnan(odds[~in_reach]).all()


def test_the_open_game_has_no_odds(tmp_path):
    summary = build_dataset("solitaire", tmp_path / "a.npz", positions=2, cards=9)
    assert "reach" not in summary
    with np.load(tmp_path / "a.npz") as stored:
        assert "win_probabilities" not in stored


def test_a_job_that_was_begun_without_the_odds_resumes_to_the_same_file(tmp_path):
    parts = "hidden.npz.parts"
    shutil.copytree(positions.FIXTURES / "formats/dataset-v1" / parts, tmp_path / parts)
    settings = {"hidden": True, "positions": 208, "stage": "25-50"}

    with pytest.raises(ValueError, match="reach unset, not 20"):
        build_dataset("solitaire", tmp_path / "hidden.npz", reach=20, **settings)
    build_dataset("solitaire", tmp_path / "hidden.npz", **settings)
    build_dataset("solitaire", tmp_path / "fresh.npz", **settings)

    assert (tmp_path / "hidden.npz").read_bytes() == (tmp_path / "fresh.npz").read_bytes()
