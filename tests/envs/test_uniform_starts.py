"""`uniform=True`: short starts whose face-down cards may lie in any order."""

import itertools
import random

import gymnasium
import numpy as np
import pytest
from scipy.stats import chisquare

from blackhole_rl.envs import Board, make_game
from blackhole_rl.solvers.solitaire.solver import Solver
from model import RANKS

ID = "BlackHole/Solitaire-v0"
UNIFORM = {"hidden": True, "cards": 24, "uniform": True}


def face_down_ranks(state):
    return [card[0] for fan in Board.from_state(state).fans for card in fan[:-1]]


def nearness(rank, hole):
    """Sorts ranks by how many steps they are from the hole's, either way round."""
    above = (RANKS.index(rank) - RANKS.index(hole)) % 13
    return min(above, 13 - above), above


def chance_of_being_so_uneven(game):
    """The p-value of a test that each order of three different face-down ranks is as likely.

    The places are numbered by the top cards over them, and the ranks by their nearness to the
    hole's. A player knows both numberings, and must not be able to tell which goes with which.
    """
    orders = dict.fromkeys(itertools.permutations(range(3)), 0)
    for state in game.initial(4000, seed=0):
        board = Board.from_state(state)
        hole = board.hole[0]
        fans = [fan for fan in board.fans if len(fan) > 1]
        fans.sort(key=lambda fan: nearness(fan[-1][0], hole))
        ranks = [nearness(card[0], hole) for fan in fans for card in fan[:-1]]
        if len(ranks) == len(set(ranks)) == 3:
            orders[tuple(sorted(ranks).index(rank) for rank in ranks)] += 1
    assert sum(orders.values()) > 500
    return chisquare(list(orders.values())).pvalue


def test_every_order_of_the_face_down_cards_is_as_likely_and_without_uniform_it_is_not():
    uniform = make_game("solitaire", hidden=True, cards=12, uniform=True)
    plain = make_game("solitaire", hidden=True, cards=12)
    assert chance_of_being_so_uneven(uniform) > 0.01
    assert chance_of_being_so_uneven(plain) < 0.01


def share_winnable(boards):
    solver = Solver(wrap=True)
    return np.mean([solver.solve(board.state()).verdict == "winnable" for board in boards])


def shuffled_by_hand(board, rng):
    face_down = [card for fan in board.fans for card in fan[:-1]]
    rng.shuffle(face_down)
    fans = [[face_down.pop() for _ in fan[:-1]] + list(fan[-1:]) for fan in board.fans]
    return Board(fans, board.hole)


def test_as_many_can_be_won_as_after_a_plain_shuffle():
    def boards(**options):
        states = make_game("solitaire", **options).initial(600, seed=0)
        return [Board.from_state(state) for state in states]

    rng = random.Random(0)
    plain = boards(hidden=True, cards=24)
    expected = share_winnable([shuffled_by_hand(board, rng) for board in plain])
    three_standard_errors = 3 * np.sqrt(2 * expected * (1 - expected) / len(plain))
    assert abs(share_winnable(boards(**UNIFORM)) - expected) < three_standard_errors
    assert share_winnable(plain) - expected > three_standard_errors


@pytest.mark.parametrize("cards", [1, 24, 51])
def test_a_uniform_start_shows_what_the_plain_one_does(cards):
    game = make_game("solitaire", hidden=True, cards=cards, uniform=True)
    uniform = game.initial(50, seed=1)
    plain = make_game("solitaire", hidden=True, cards=cards).initial(50, seed=1)
    assert (game.observe(uniform) == game.observe(plain)).all()
    for one, other in zip(uniform, plain, strict=True):
        assert sorted(face_down_ranks(one)) == sorted(face_down_ranks(other))
    assert (uniform != plain).any() == (cards > 1)


def first_legal_game(env, **reset):
    """All that an env shows in a game of first legal moves."""
    observation, info = env.reset(seed=3, **reset)
    shown = [observation.tolist()]
    over = False
    while not over:
        observation, _, over, _, info = env.step(info["action_mask"].argmax())
        shown.append(observation.tolist())
    return shown


def test_a_single_env_stays_uniform_through_a_curriculum():
    def fresh(**options):
        return first_legal_game(gymnasium.make(ID, hidden=True, **options))

    env = gymnasium.make(ID, **UNIFORM)
    assert first_legal_game(env, options={"cards": 40}) == fresh(cards=40, uniform=True)
    env.unwrapped.cards = None
    assert first_legal_game(env) == fresh()
    env.unwrapped.cards = 40
    assert first_legal_game(env) == fresh(cards=40, uniform=True) != fresh(cards=40)
    env.unwrapped.uniform = False
    assert first_legal_game(env) == fresh(cards=40)


def test_uniform_can_be_set_during_a_spell_of_whole_deals():
    env = gymnasium.make(ID, hidden=True)
    env.unwrapped.uniform = True
    env.unwrapped.cards = 24
    assert first_legal_game(env) == first_legal_game(gymnasium.make(ID, **UNIFORM))

    with pytest.raises(ValueError, match="uniform needs hidden"):
        gymnasium.make(ID).unwrapped.uniform = True


def test_uniform_is_refused_as_a_reset_option():
    with pytest.raises(ValueError, match="uniform is no reset option"):
        gymnasium.make(ID, hidden=True).reset(options={"cards": 24, "uniform": True})


def test_a_batch_stays_uniform_through_a_curriculum():
    batch = gymnasium.make_vec(ID, 8, **UNIFORM)
    batch.set_attr("cards", [None] * 4 + [40] * 4)
    batch.reset(seed=0)
    whole = make_game("solitaire", hidden=True)
    short = make_game("solitaire", hidden=True, cards=40, uniform=True)
    states = np.concatenate([whole.initial(4, seed=0), short.initial(4, seed=4)])

    actions = batch.action_masks().argmax(axis=1)
    after, _, _ = whole.step(states, actions)
    assert (batch.step(actions)[0] == whole.observe(after)).all()


def test_the_option_is_named_only_when_it_is_on():
    game = make_game("solitaire", **UNIFORM)
    assert game.rules == {"wrap": True, **UNIFORM}
    assert game.standard == make_game("solitaire", hidden=True)
    assert "uniform" not in make_game("solitaire", hidden=True, cards=24).rules


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cards": 24, "uniform": True}, "uniform needs hidden"),
        ({"hidden": True, "uniform": True}, "uniform needs cards"),
        ({**UNIFORM, "uniform": "yes"}, "uniform must be"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(ValueError, match=cause):
        make_game("solitaire", **options)
    with pytest.raises(ValueError, match=cause):
        gymnasium.make(ID, **options)
    with pytest.raises(ValueError, match=cause):
        gymnasium.make_vec(ID, 2, **options)
