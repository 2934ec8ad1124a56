import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import positions
from blackhole_rl.agents import action_values, load, solve_solitaire
from blackhole_rl.envs import Board, Position, make_game


@pytest.mark.parametrize("rows", [2, 5, 6, 9])
def test_pencil_values_are_those_of_exhaustive_search(rows):
    game = make_game("pencil", rows=rows)
    models = [
        positions.pencil(seed, max(game.actions - 1 - seed % 6, 0), rows) for seed in range(12)
    ]
    expected = np.full((len(models), game.actions), np.nan)
    for row, model in zip(expected, models, strict=True):
        for circle in [] if model.over() else model.empty():
            row[circle] = -np.sign(positions.pencil_margin(model.play(circle)))
    states = np.stack([Position(model.moves, rows).state() for model in models])
    np.testing.assert_array_equal(action_values(game, states), expected)


@pytest.mark.parametrize("rules", [{}, {"wrap": False}, {"hidden": True}], ids=str)
def test_solitaire_values_are_those_of_exhaustive_search(rules):
    game = make_game("solitaire", **rules)
    models = [positions.solitaire(seed, seed % 14, game.wrap) for seed in range(60)]
    expected = np.full((len(models), game.actions), np.nan)
    for row, model in zip(expected, models, strict=True):
        for action in model.actions():
            after = model.play(action) if model.playable() else model
            row[action] = 1 if positions.most_cards(after) == len(after.cards()) else -1
    states = np.stack([Board(model.fans, model.hole).state() for model in models])
    np.testing.assert_array_equal(action_values(game, states), expected)
    assert {1, -1} <= set(expected[:, :17].flat)
    assert {1, -1} <= set(expected[:, 17])


def test_values_follow_the_encodings_actions():
    compact = make_game("solitaire", cards=24, encoding="compact")
    states = compact.initial(50, seed=0)
    expected = np.take_along_axis(
        action_values(compact.standard, states), compact.standard_actions(states), 1
    )
    np.testing.assert_array_equal(action_values(compact, states), expected)


def test_every_opening_wins_and_the_states_are_left_alone():
    game = make_game("pencil")
    states = game.initial(3)
    assert (action_values(game, states) == 1).all()
    assert (states == game.initial(3)).all()


@pytest.mark.parametrize("name", ["pencil", "solitaire"])
def test_an_empty_batch(name):
    game = make_game(name)
    assert action_values(game, game.initial(0)).shape == (0, game.actions)


def test_what_cannot_be_solved_is_refused():
    large = make_game("pencil", rows=9)
    hidden = make_game("solitaire", hidden=True)
    with pytest.raises(ValueError, match="45 empty circles"):
        action_values(large, large.initial())
    with pytest.raises(ValueError, match="face up"):
        action_values(hidden, hidden.decode_visible(hidden.observe(hidden.initial(9, seed=0))))
    with pytest.raises(ValueError, match="make_game"):
        action_values("pencil", large.initial())
    with pytest.raises(ValueError, match="states of"):
        action_values(hidden, large.initial())


def test_one_perfect_solitaire_player_shared_by_threads_wins_every_winnable_deal():
    agent = pickle.loads(pickle.dumps(load("solitaire", "perfect")))
    boards = [
        Board.deal(deal) for deal in range(1, 41) if solve_solitaire(deal).verdict == "winnable"
    ]

    def cards_left(board):
        while board.observe()[1][:17].any():
            board = board.play(agent.act(*board.observe()))
        return board.cards_left

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(cards_left, boards)) == {0}
