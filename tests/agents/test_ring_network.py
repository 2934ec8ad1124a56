"""The hidden solitaire's ring network, and the features that it reads."""

import numpy as np
import pytest
import torch

import positions
from blackhole_rl.agents import load, win_probabilities
from blackhole_rl.envs import Board, make_game
from blackhole_rl.envs.solitaire.afterstates import expand
from blackhole_rl.envs.solitaire.determinize import as_seen
from blackhole_rl.envs.solitaire.rules import LEFT
from blackhole_rl.networks.solitaire.features import NO_WALK, describe_ranks
from blackhole_rl.networks.solitaire.hidden_features import describe_hidden
from blackhole_rl.networks.solitaire.ring import RingValue
from blackhole_rl.training import train
from model import RANKS

GAME = make_game("solitaire", hidden=True)
TINY = {"steps": 256, "checkpoint_every": 128, "envs": 8, "evaluation_games": 4, "width": 12}


def seen_states(boards):
    return as_seen(np.array([board.state() for board in boards]), hidden=True)


def test_only_moves_with_no_chance_are_said_to_have_no_walk():
    games = [positions.solitaire(seed, 3 + seed % 12) for seed in range(600)]
    states = seen_states(Board(game.fans, game.hole) for game in games)
    after = expand(states, wrap=True)
    chances = win_probabilities(GAME, states)[after.parents, after.fans]

    going = after.states[:, LEFT] > 0
    described = describe_hidden(after.states[going], wrap=True)
    no_walk = described.summary[:, NO_WALK] > 0
    assert (chances[going][no_walk] == 0).all()
    assert np.isfinite(described.ranks).all()
    assert np.isfinite(described.summary).all()

    # The chances of being blocked prove more positions lost than the face-up cards alone do.
    by_face_up_cards = describe_ranks(after.states[going], wrap=True).summary[:, NO_WALK] > 0
    assert no_walk.sum() > by_face_up_cards.sum()


def test_a_position_has_the_same_features_whatever_its_ranks_are_counted_from():
    def moved_up(card):
        return RANKS[(RANKS.index(card[0]) + 5) % len(RANKS)] + card[1]

    boards = [Board.deal(deal) for deal in range(2_000_001, 2_000_021)]
    moved = []
    for board in boards:
        fans = [tuple(map(moved_up, fan)) for fan in reversed(board.fans)]
        moved.append(Board(fans, moved_up(board.hole)))

    features = describe_hidden(seen_states(boards), wrap=True)
    moved_features = describe_hidden(seen_states(moved), wrap=True)
    np.testing.assert_array_equal(moved_features.ranks, features.ranks)
    np.testing.assert_array_equal(moved_features.summary, features.summary)
    assert len(np.unique(features.summary, axis=0)) == len(boards)


def test_a_position_has_the_same_value_alone_as_in_a_batch():
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = RingValue(GAME, width=24, layers=2)
    states = as_seen(GAME.initial(5, seed=0), hidden=True)
    alone = [network.predict(state[None])[0] for state in states]
    assert network.predict(states) == pytest.approx(alone, abs=1e-6)


@pytest.mark.parametrize("wrap", [True, False])
def test_a_run_trains_it_and_loads_it(tmp_path, wrap):
    train("solitaire", "td", hidden=True, wrap=wrap, architecture="ring", out=tmp_path, **TINY)
    agent = load("solitaire", tmp_path, hidden=True, wrap=wrap)
    board = Board.deal(2_000_004)
    assert isinstance(agent.network, RingValue)
    assert agent.act(*board.observe(True, wrap)) in board.playable(wrap)


def test_the_open_game_refuses_it_before_making_a_folder(tmp_path):
    with pytest.raises(ValueError, match="for the hidden solitaire"):
        train("solitaire", "td", architecture="ring", out=tmp_path / "run", **TINY)
    assert not (tmp_path / "run").exists()
