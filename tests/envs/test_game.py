"""What every `Game` promises, checked on every variant."""

import collections
import dataclasses
import pickle
from typing import NamedTuple

import gymnasium
import numpy as np
import pytest
from scipy.stats import chisquare

import model
from blackhole_rl.envs import (
    Board,
    IllegalMoveError,
    PencilSelfPlayEnv,
    Position,
    decode,
    make_game,
)
from blackhole_rl.envs.pencil.rules import symmetries

VARIANTS = [
    *(make_game("pencil", rows=rows) for rows in (2, 5, 6, 9, 10)),
    *(
        make_game("solitaire", hidden=hidden, wrap=wrap)
        for hidden in (False, True)
        for wrap in (True, False)
    ),
    make_game("solitaire", cards=9),
    make_game("solitaire", encoding="compact", wrap=False),
    make_game("solitaire", encoding="compact", hidden=True, cards=18),
    make_game("solitaire", hidden=True, cards=24, uniform=True),
]
every_variant = pytest.mark.parametrize("game", VARIANTS, ids=str)
COUNT = 24


class Step(NamedTuple):
    states: np.ndarray
    actions: np.ndarray
    after: np.ndarray
    rewards: np.ndarray
    done: np.ndarray


def rollout(game):
    """The steps of a batch of random games, played to their ends."""
    rng = np.random.default_rng(0)
    states = game.initial(COUNT, seed=5)
    steps = []
    while not steps or not steps[-1].done.all():
        actions = (game.legal(states) + rng.random((COUNT, game.actions))).argmax(axis=1)
        steps.append(Step(states, actions, *game.step(states, actions)))
        states = steps[-1].after
    return steps


def visited(game):
    return np.concatenate([step.states for step in rollout(game)])


def readers(game):
    return [
        game.legal,
        game.player,
        game.done,
        game.observe,
        game.view,
        game.key,
        game.standard_actions,
    ]


class PencilModel:
    def __init__(self, game, state):
        self.now = model.Pencil(rows=game.rows)

    def facts(self):
        """The player to move, whether the game is over, and the legal moves."""
        legal = [] if self.now.over() else self.now.empty()
        return self.now.mover(), self.now.over(), legal

    def play(self, circle):
        mover = self.now.mover()
        self.now = self.now.play(circle)
        return np.sign(self.now.margin(mover)) if self.now.over() else 0


class SolitaireModel:
    def __init__(self, game, state):
        board = Board.from_state(state)
        self.now = model.Solitaire(board.fans, board.hole, game.wrap)

    def facts(self):
        return 0, not self.now.playable(), self.now.actions()

    def play(self, fan):
        self.now = self.now.play(fan)
        return 1


@every_variant
def test_it_follows_the_model_of_the_rules(game):
    steps = rollout(game)
    make_model = PencilModel if game.name == "pencil" else SolitaireModel
    models = [make_model(game, state) for state in steps[0].states]
    for states, actions, after, rewards, done in steps:
        players = game.player(states)
        over = game.done(states)
        masks = game.legal(states)
        moves = game.standard_actions(states)
        for index, each in enumerate(models):
            player, is_over, legal = each.facts()
            assert players[index] == player
            assert over[index] == is_over
            assert sorted(moves[index, masks[index]]) == legal

            reward = 0 if is_over else each.play(moves[index, actions[index]])
            _, is_over, _ = each.facts()
            assert rewards[index] == reward
            assert done[index] == is_over
        assert (after[over] == states[over]).all()
        assert (game.done(after) == done).all()


@every_variant
def test_it_shows_and_pays_what_the_env_does(game):
    if len(game.seats) == 2:
        env = PencilSelfPlayEnv(COUNT, **game.rules)
    else:
        env = gymnasium.make_vec(game.env_id, COUNT, **game.rules)
    assert env.single_observation_space.shape == (game.observation_size,)
    assert env.single_action_space.n == game.actions
    seen, info = env.reset(seed=5)
    live = np.ones(COUNT, bool)
    for states, actions, after, rewards, done in rollout(game):
        assert (game.observe(states) == seen)[live].all()
        assert (game.legal(states) == info["action_mask"])[live].all()
        seen, paid, ended, _, info = env.step(actions)
        assert (paid == rewards)[live].all()
        assert (ended == done)[live].all()
        assert (game.observe(after) == seen)[live].all()
        live &= ~done


@every_variant
def test_it_is_pure_and_takes_any_selection_of_rows(game):
    states = visited(game)
    actions = game.legal(states).argmax(axis=1)
    observations = game.observe(states)
    kept = pickle.dumps((states, actions, observations))
    twin = pickle.loads(pickle.dumps(game))
    assert twin == game
    assert hash(twin) == hash(game)
    assert make_game(game.name, **game.rules) == game
    for rows in (slice(None), slice(None, None, -3), [2], []):
        for read in (game.legal, game.player, game.done, game.observe, game.key):
            np.testing.assert_equal(read(states[rows]), read(states)[rows])
        stepped = twin.step(states[rows], actions[rows])
        np.testing.assert_equal(stepped, tuple(part[rows] for part in game.step(states, actions)))
        assert not np.shares_memory(stepped[0], states)
    np.testing.assert_equal(game.key(np.asfortranarray(states)), game.key(states))
    np.testing.assert_equal(game.decode(observations, seed=1), game.decode(observations, seed=1))
    assert pickle.dumps((states, actions, observations)) == kept
    with pytest.raises(dataclasses.FrozenInstanceError):
        game.rows = 5


@every_variant
def test_decoded_states_look_the_same(game):
    states = visited(game)
    decoded = game.decode(game.observe(states), seed=0)
    np.testing.assert_equal(game.view(decoded), game.view(states))
    same_keys = (game.key(decoded) == game.key(states)).all()
    hidden = game.rules.get("hidden", False)
    assert same_keys == (not hidden)


def test_face_down_cards_are_drawn_uniformly_from_the_unseen():
    game = make_game("solitaire", hidden=True)
    seen, _ = Board([["5H", "5C", "2D"], ["9S", "KC"], ["JD", "7H"]]).observe(hidden=True)
    states = game.decode(np.tile(seen, (6000, 1)), seed=0)
    drawn, counts = np.unique(states, axis=0, return_counts=True)
    buried = [
        "".join(card[0] for fan in Board.from_state(state).fans for card in fan[:-1])
        for state in drawn
    ]
    assert len(buried) == 12
    assert {"".join(sorted(ranks)) for ranks in buried} == {"559J"}
    assert chisquare(counts).pvalue > 0.001
    # The next seed does not give the same draws, one row on.
    with_next_seed = game.decode(np.tile(seen, (50, 1)), seed=1)
    assert (with_next_seed != states[1:51]).any()


@every_variant
def test_bad_arguments_are_refused(game):
    states = game.initial(2, seed=0)
    for bad in (
        None,
        {},
        "states",
        states[0],
        states[:, :-1],
        states.astype(float),
        states.tolist(),
    ):
        for read in (*readers(game), lambda bad: game.step(bad, [0, 0])):
            with pytest.raises(ValueError, match="states of"):
                read(bad)
    for bad in (
        None,
        0,
        [0],
        [0.0, 1.0],
        [True, True],
        "ab",
        [[0], [1]],
        [-1, -1],
        [game.actions] * 2,
        [2**70] * 2,
    ):
        with pytest.raises(ValueError, match="whole number"):
            game.step(states, bad)
    seen = game.observe(states)
    for bad in (None, {}, "seen", seen[0], seen[:, 1:], seen * np.nan, seen + 7, [[10**400]]):
        with pytest.raises(ValueError, match="observation"):
            game.decode(bad)
    for count, seed in ((-1, 0), (1.0, 0), (None, 0), (1, -1), (1, "0")):
        with pytest.raises(ValueError, match="whole number"):
            game.initial(count, seed)
    later = visited(game)
    later = later[~game.done(later) & ~game.legal(later).all(axis=1)][:1]
    with pytest.raises(IllegalMoveError, match="illegal in game 0"):
        game.step(later, game.legal(later).argmin(axis=1))


@every_variant
def test_garbage_is_no_state(game):
    good = game.initial(1, seed=0)
    rng = np.random.default_rng(0)
    garbage = [np.full_like(good, value) for value in (-128, -1, 0, 1, 127)]
    garbage += [rng.integers(-2, high, good.shape).astype(good.dtype) for high in (2, 13, 128)]
    for entry in range(game.state_size):
        for value in (-100, 100):
            damaged = good.copy()
            damaged[0, entry] = value
            garbage.append(damaged)
    actions = game.legal(good).argmax(axis=1).repeat(2)
    for bad in garbage:
        for read in (*readers(game), lambda states: game.step(states, actions)):
            with pytest.raises(ValueError, match="row 1 of the states"):
                read(np.concatenate([good, bad]))


def pencil_images(game, state):
    moves = list(Position.from_state(state).moves)
    return [Position(image[moves], game.rows) for image in symmetries(game.rows)]


def solitaire_images(game, state):
    """The board with its fans sorted, under each relabelling of ranks that keeps neighbours."""
    board = Board.from_state(state)
    images = []
    for ranks in (model.RANKS, model.RANKS[::-1]):
        for turn in range(13 if game.wrap else 1):
            names = str.maketrans(model.RANKS, ranks[turn:] + ranks[:turn])
            fans = sorted([card.translate(names) for card in fan] for fan in board.fans)
            images.append(Board(fans, board.hole.translate(names)))
    return images


@every_variant
def test_keys_are_equal_just_for_symmetric_positions(game):
    states = visited(game)[: 3 * COUNT]
    images_of = pencil_images if game.name == "pencil" else solitaire_images
    keys = collections.defaultdict(set)
    for state, key in zip(states, game.key(states), strict=True):
        images = images_of(game, state)
        assert (game.key(np.stack([image.state() for image in images])) == key).all()
        keys[key].add(frozenset(images))
    assert all(len(classes) == 1 for classes in keys.values())


def test_keys_tell_face_down_boards_apart_by_the_unseen_cards():
    game = make_game("solitaire", hidden=True)
    seen = [Board([[buried, "2D"]]).observe(hidden=True)[0] for buried in ("3H", "9H")]
    assert len(set(game.key(game.decode_visible(seen)))) == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda: make_game("chess"),
        lambda: make_game(None),
        lambda: make_game("pencil", hidden=True),
        lambda: make_game("solitaire", wrap="no"),
        lambda: make_game("solitaire").parse_move(None),
        lambda: make_game("solitaire").positions([]),
        *(lambda bad=bad: Board(bad) for bad in (None, 5, [None], [[5]], "QD JC TC")),
        lambda: Board([], None),
        lambda: Board.deal(None),
        *(lambda bad=bad: Position(bad) for bad in (None, 5, [None], [[0]])),
        *(
            lambda bad=bad: decode(bad)
            for bad in (None, {}, {"observation": None}, "text", [[1], [1, 2]], [None] * 65)
        ),
    ],
)
def test_nonsense_raises_value_error(call):
    with pytest.raises(ValueError):
        call()


def test_an_illegal_move_names_cards_as_the_board_shows_them():
    with pytest.raises(IllegalMoveError, match="10♣ does not go on A♠"):
        Board.deal(2).play(0)
