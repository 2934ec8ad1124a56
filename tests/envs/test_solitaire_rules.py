import json
import random

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import model
from blackhole_rl.envs import Board, parse_board
from blackhole_rl.envs.solitaire import observation

ID = "BlackHole/Solitaire-v0"
DECK = [rank + suit for suit in "SHDC" for rank in model.RANKS][1:]  # in an order that wins


def fans_of(cards):
    return tuple(tuple(cards[start : start + 3][::-1]) for start in range(0, 51, 3))


def text_of(fans):
    return "\n".join(["Foundations: AS", *map(" ".join, fans)])


def view(game, hidden):
    """The observation as the manual describes it."""
    hole = model.RANKS.index(game.hole[0])
    upwards = model.RANKS[hole + 1 :] + model.RANKS[: hole + 1]
    cards = []
    for depth in (1, 2, 3):
        for fan in game.fans:
            if len(fan) < depth:
                cards.append(0)
            elif hidden and depth > 1:
                cards.append(-1)
            else:
                rank = fan[-depth][0]
                cards.append((upwards.index(rank) + 1) / 13)
    ranks_left = [card[0] for card in game.cards()]
    counts = [ranks_left.count(rank) / 4 for rank in upwards]
    return [*cards, *counts, hole / 12]


@given(st.permutations(DECK), st.booleans(), st.booleans(), st.integers(0, 999))
def test_games_agree_with_the_model(cards, hidden, wrap, seed):
    game = model.Solitaire(fans_of(cards), wrap=wrap)
    chooser = random.Random(seed)
    env = gymnasium.make(ID, hidden=hidden, wrap=wrap)
    seen, info = env.reset(options={"board": text_of(game.fans)})
    ended = False
    while True:
        assert np.allclose(seen, view(game, hidden))
        assert env.observation_space.contains(seen)
        assert np.flatnonzero(info["action_mask"]).tolist() == game.actions()
        assert np.array_equal(env.unwrapped.action_masks(), info["action_mask"])
        assert info["cards_played"] == 51 - len(game.cards())
        board = Board(game.fans, game.hole)
        decoded = Board.from_state(observation.decode(seen[None])[0])
        known = board.face_down() if hidden else board
        assert decoded.fans == tuple(tuple(card[0] + "?" for card in fan) for fan in known.fans)
        assert decoded.hole[0] == game.hole[0]
        assert board.playable(wrap) == game.playable()
        if ended:
            break
        action = chooser.choice(game.actions())
        seen, reward, ended, truncated, info = env.step(action)
        played_a_card = action != model.NO_MOVE
        if played_a_card:
            game = game.play(action)
        assert reward == played_a_card
        assert ended == (not game.playable())
        assert not truncated
    assert info["is_success"] == game.won()
    assert not info["illegal_move"]


@given(st.permutations(range(34)))
def test_the_hidden_variant_shows_nothing_of_the_buried_cards(order):
    fans = Board.deal(2).fans
    buried = [card for fan in fans for card in fan[:2]]
    moved = [
        (buried[order[2 * index]], buried[order[2 * index + 1]], fan[2])
        for index, fan in enumerate(fans)
    ]
    env = gymnasium.make(ID, hidden=True)
    np.testing.assert_equal(
        env.reset(options={"board": Board(moved)}), env.reset(options={"deal": 2})
    )


@pytest.mark.parametrize(
    ("reward", "expected"),
    [("cards", [1] * 51), ("win", [0] * 50 + [1]), ("shaped", [1 / 51] * 50 + [1 + 1 / 51])],
)
def test_a_win(reward, expected):
    env = gymnasium.make(ID, reward=reward)
    env.reset(options={"board": text_of(fans_of(DECK))})
    steps = [env.step(card // 3) for card in range(51)]
    assert [step[1] for step in steps] == expected
    assert [step[2] for step in steps] == [False] * 50 + [True]
    assert steps[-1][4]["is_success"]
    assert steps[-1][4]["action_mask"].any()


def test_deal_2_is_pysolfcs():
    assert Board.deal(2).fans[:3] == (("QD", "JC", "TC"), ("QC", "8C", "2S"), ("KC", "6C", "3S"))


def test_deal_27_has_no_move():
    env = gymnasium.make(ID)
    _, info = env.reset(options={"deal": 27})
    assert np.flatnonzero(info["action_mask"]).tolist() == [17]
    _, reward, ended, _, info = env.step(17)
    assert reward == 0
    assert ended
    assert info["cards_played"] == 0
    assert not info["is_success"]
    assert not info["illegal_move"]


@pytest.mark.parametrize("action", [1, 17])
def test_an_illegal_move_forfeits(action):
    env = gymnasium.make(ID)
    env.reset(options={"board": text_of(fans_of(DECK))})
    _, reward, ended, _, info = env.step(action)
    assert reward == 0
    assert ended
    assert info["illegal_move"]
    assert not info["is_success"]


def test_every_place_holds_an_ace_3_times_in_51():
    deals = 100_000
    chance = 3 / 51
    seen, _ = gymnasium.make_vec(ID, num_envs=deals).reset(seed=0)
    aces = seen[:, :51] == 1  # 13 ranks above the hole's ace
    assert (aces.sum(axis=1) == 3).all()
    assert np.abs(aces.mean(axis=0) - chance).max() < 4 * np.sqrt(chance * (1 - chance) / deals)


@pytest.mark.parametrize("number", [1, 32_001, 10**12])
def test_a_numbered_deal_is_a_whole_deck_and_leaves_the_global_generator_alone(number):
    before = random.getstate()
    board = Board.deal(number)
    assert sorted(card for fan in board.fans for card in fan) == sorted(DECK)
    assert board == Board.deal(number) != Board.deal(number + 1)
    assert random.getstate() == before


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("T", "10").lower(),
        lambda text: text.removeprefix("Foundations: AS"),
        lambda text: text.translate(str.maketrans("SHDC", "♠♥♦♣")),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Same as Monday\n\n" + text,
        lambda text: "\n".join(
            f"{number}: {', '.join(fan)}" for number, fan in enumerate(fans_of(DECK), 1)
        ),
        lambda text: json.dumps({"tableau piles": fans_of(DECK), "hole": "AS"}).replace("T", "10"),
    ],
)
def test_board_text_as_people_type_it(retype):
    assert parse_board(retype(text_of(fans_of(DECK)))).fans == fans_of(DECK)


def test_an_emptied_fan_keeps_its_place():
    assert parse_board("Foundations: 5H\n-\n2:\n7C 6D").playable() == [2]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2S", "3S", "duplicate card 3S"),
        ("2S", "ZZ", "line 2: unknown card 'ZZ'"),
        (" 2S", "", "missing cards: 2S"),
        ("2S\n7S", "2S 7S\n", "line 2: 4 cards"),
        (" 2S", "\n2S", "line 19: more than 17 fans"),
        (" AS", "", "line 1: the hole"),
        ("Foundations", "{", "JSON"),
    ],
)
def test_bad_board_text_names_the_cause(old, new, cause):
    with pytest.raises(ValueError, match=cause):
        parse_board(text_of(fans_of(DECK)).replace(old, new))


@pytest.mark.parametrize(
    ("place", "damage"), [(0, np.nan), (0, 2), (0, 0), (0, -1), (51, -1), (64, -1)]
)
def test_an_impossible_observation_is_refused(place, damage):
    seen, _ = Board.deal(2).observe()
    seen[place] = damage
    with pytest.raises(ValueError, match="not an observation"):
        observation.decode(seen[None])
