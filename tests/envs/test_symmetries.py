"""`adjacency` and `random_symmetry`, against the plain model and the exact solvers."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.stats import chisquare

import model
import positions
from blackhole_rl.agents import action_values, win_probabilities
from blackhole_rl.envs import Board, Position, make_game
from blackhole_rl.envs.pencil.game import Pencil

SOLITAIRES = [
    make_game("solitaire", hidden=hidden, wrap=wrap, encoding=encoding)
    for hidden in (False, True)
    for wrap in (True, False)
    for encoding in ("default", "compact")
]


def moved(per_action, actions):
    """The images' entries, in the order of the original actions."""
    return np.take_along_axis(per_action, actions, axis=1)


def solitaire_states(count, cards):
    games = [positions.solitaire(seed, cards) for seed in range(count)]
    return np.stack([Board(game.fans, game.hole).state() for game in games])


def as_model(state, wrap):
    board = Board.from_state(state)
    return model.Solitaire(board.fans, board.hole, wrap)


@pytest.mark.parametrize("rows", [2, 5, 6, 9, 10])
def test_adjacent_circles_are_those_that_touch(rows):
    game = make_game("pencil", rows=rows)
    game.adjacency[:] = True  # each is a new array
    assert game.adjacency.dtype == bool
    for circle, touches in enumerate(game.adjacency):
        assert tuple(np.flatnonzero(touches)) == model.neighbours(rows, circle)


@pytest.mark.parametrize("wrap", [True, False])
def test_adjacent_ranks_are_those_that_fit(wrap):
    holes = [model.Solitaire((), f"{rank}S", wrap) for rank in model.RANKS]
    fits = [[hole.fits(f"{rank}H") for rank in model.RANKS] for hole in holes]
    assert make_game("solitaire", wrap=wrap).adjacency.tolist() == fits


def test_a_subclass_may_have_its_own_adjacency():
    @dataclass(frozen=True)
    class Linked(Pencil):
        def __post_init__(self):
            object.__setattr__(self, "adjacency", "mine")

    assert Linked().adjacency == "mine"


@pytest.mark.parametrize("rows", [2, 5, 6, 9, 10])
def test_a_pencil_image_is_the_same_game_in_other_circles(rows):
    game = make_game("pencil", rows=rows)
    played = [positions.pencil(seed, seed % game.actions, rows) for seed in range(60)]
    states = np.stack([Position(each.moves, rows).state() for each in played])
    images, actions = game.random_symmetry(states, seed=0)

    for each, image, circles in zip(played, images, actions, strict=True):
        assert (image == Position(circles[list(each.moves)].tolist(), rows).state()).all()
        for circle in each.circles():
            around = circles[list(model.neighbours(rows, circle))]
            assert sorted(around) == list(model.neighbours(rows, circles[circle]))


def test_pencil_images_keep_each_moves_value():
    game = make_game("pencil")
    states = np.stack([Position(positions.pencil(seed, 12).moves).state() for seed in range(40)])
    images, actions = game.random_symmetry(states, seed=1)
    values = action_values(game, states)
    np.testing.assert_array_equal(moved(action_values(game, images), actions), values)


def test_the_six_symmetries_are_equally_likely():
    game = make_game("pencil")
    _, actions = game.random_symmetry(game.initial(6000), seed=0)
    counts = Counter(map(tuple, actions))
    assert len(counts) == 6
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("game", SOLITAIRES, ids=str)
def test_a_solitaire_image_is_the_same_game(game):
    states = solitaire_states(60, cards=14)
    images, actions = game.random_symmetry(states, seed=2)
    assert (np.sort(actions) == np.arange(game.actions)).all()
    assert (moved(game.legal(images), actions) == game.legal(states)).all()
    assert (game.key(images) == game.key(states)).all()

    # After a move and its image, the model can play as many cards.
    for action in range(game.actions):
        chosen = game.legal(states)[:, action]
        after, _, _ = game.step(states[chosen], np.full(chosen.sum(), action))
        after_images, _, _ = game.step(images[chosen], actions[chosen, action])
        assert (game.key(after_images) == game.key(after)).all()
        for state, image in zip(after, after_images, strict=True):
            most = positions.most_cards(as_model(state, game.wrap))
            assert positions.most_cards(as_model(image, game.wrap)) == most


def test_solitaire_images_keep_each_moves_value_and_odds():
    game = make_game("solitaire", hidden=True, cards=14, uniform=True)
    states = game.initial(40, seed=0)
    images, actions = game.random_symmetry(states, seed=3)
    for solve in (action_values, win_probabilities):
        np.testing.assert_allclose(moved(solve(game, images), actions), solve(game, states))


def test_face_down_cards_stay_face_down():
    game = make_game("solitaire", hidden=True)
    states = game.initial(20, seed=0)
    images, _ = game.random_symmetry(states, seed=0)
    seen_images, _ = game.random_symmetry(game.decode_visible(game.observe(states)), seed=0)
    assert (seen_images == game.decode_visible(game.observe(images))).all()


@pytest.mark.parametrize(("wrap", "ways"), [(True, 26), (False, 2)])
def test_the_solitaires_symmetries_are_equally_likely(wrap, ways):
    game = make_game("solitaire", wrap=wrap)
    states = np.repeat(Board.deal(1).state()[None], 2000, axis=0)
    images, actions = game.random_symmetry(states, seed=0)

    # Where two ranks go settles where all do.
    boards = [Board.from_state(image) for image in images]
    ranks = Counter(
        (board.hole, board.fans[fans[0]][-1]) for board, fans in zip(boards, actions, strict=True)
    )
    assert len(ranks) == ways
    assert chisquare(list(ranks.values())).pvalue > 0.001
    assert chisquare(np.bincount(actions[:, 0], minlength=17)).pvalue > 0.001


@pytest.mark.parametrize("game", [make_game("pencil"), *SOLITAIRES[:2]], ids=str)
def test_it_is_seeded_pure_and_checked(game):
    states = game.initial(8, seed=0)
    before = states.copy()
    _, actions = game.random_symmetry(states, seed=5)
    assert (states == before).all()
    assert (game.random_symmetry(states, seed=5)[1] == actions).all()
    assert (game.random_symmetry(states, seed=6)[1] != actions).any()
    assert game.random_symmetry(states[:0])[1].shape == (0, game.actions)

    with pytest.raises(ValueError, match="seed must be"):
        game.random_symmetry(states, seed=-1)
    with pytest.raises(ValueError, match="not a position"):
        game.random_symmetry(states + 50)
