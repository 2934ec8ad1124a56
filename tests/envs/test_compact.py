"""The solitaire's compact encoding, and agents that use it.

test_game.py and test_batches.py cover it too.
"""

import gymnasium
import numpy as np
import pytest

import model
from blackhole_rl.agents import load
from blackhole_rl.agents.encoded import EncodedAgent, encoded_for
from blackhole_rl.envs import Board, decode, make_game
from blackhole_rl.evaluation import evaluate_solitaire

ID = "BlackHole/Solitaire-v0"
COMPACT = make_game("solitaire", encoding="compact")
variants = pytest.mark.parametrize(
    ("hidden", "wrap"), [(False, True), (True, True), (False, False), (True, False)]
)


def some_states():
    starts = [
        make_game("solitaire", cards=cards).initial(40, seed=0) for cards in (3, 12, 30, 45, None)
    ]
    crowded = Board([["2?"]] * 4 + [["5?", "K?"], ["K?"], ["7?", "3?", "K?"], ["4?", "K?"]])
    return np.concatenate([*starts, [crowded.state(), Board([]).state(), Board.deal(27).state()]])


def view(board, hidden, wrap):
    """The observation, and the fan that each legal action plays, as the manual describes them."""
    hole = model.RANKS.index(board.hole[0])
    upwards = list(model.RANKS[hole + 1 :] + model.RANKS[: hole + 1])
    order = [*upwards, "?", None]
    seen_board = board.face_down() if hidden else board

    # Each fan's ranks from the top down, with None where there is no card.
    fans = []
    for fan in seen_board.fans:
        ranks = [card[0] for card in reversed(fan)]
        fans.append(ranks + [None] * (3 - len(ranks)))

    def sort_key(fan):
        top, middle, bottom = fans[fan]
        return order.index(top), order.index(bottom), order.index(middle)

    by_cards = sorted(range(17), key=sort_key)
    shown = {rank: steps for steps, rank in enumerate(upwards, 1)} | {"?": -13, None: 0}
    listed = [shown[fans[fan][depth]] / 128 for depth in range(3) for fan in by_cards]

    everything = [card[0] for fan in board.fans for card in fan]
    bottoms = [fan[0][0] for fan in seen_board.fans if fan]
    groups = [*zip(*fans, strict=True), bottoms, everything]
    counts = np.array([[group.count(rank) for rank in upwards] for group in groups])
    counts = counts - counts.mean(axis=1, keepdims=True)

    # Actions 0 to 3 play one rank up, and 4 to 7 play one rank down.
    playable = model.Solitaire(board.fans, board.hole, wrap).playable()
    plays = {}
    for first_action, rank in ((0, upwards[0]), (4, upwards[11])):
        topped = [fan for fan in by_cards if fan in playable and fans[fan][0] == rank]
        plays.update(enumerate(topped, first_action))
    blocks = np.zeros((8, 16))
    for action, fan in plays.items():
        heights = [len(board.fans[fan]) == height for height in (1, 2, 3)]
        blocks[action] = heights + [fans[fan][1] == rank for rank in upwards]
    if not plays:
        plays = {8: model.NO_MOVE}

    observation = [*counts.flat, len(everything) / 51, hole / 12, *listed, *blocks.flat]
    return observation, plays


@variants
def test_it_is_as_the_manual_says(hidden, wrap):
    game = make_game("solitaire", hidden=hidden, wrap=wrap, encoding="compact")
    states = some_states()
    for state, seen, mask, fans in zip(
        states, *game.view(states), game.standard_actions(states), strict=True
    ):
        expected, plays = view(Board.from_state(state), hidden, wrap)
        assert np.allclose(seen, expected, atol=1e-6)
        assert {action: fans[action] for action in np.flatnonzero(mask)} == plays
        # An illegal action stands for an illegal one.
        standard_mask = game.standard.legal(state[None])[0]
        assert (standard_mask[fans] == mask).all()


@variants
def test_the_fans_order_is_gone_and_nothing_else_is(hidden, wrap):
    game = make_game("solitaire", hidden=hidden, wrap=wrap, encoding="compact")
    states = some_states()
    rng = np.random.default_rng(0)
    for state, seen in zip(states, game.observe(states), strict=True):
        board = Board.from_state(state)
        shuffled = Board([board.fans[fan] for fan in rng.permutation(17)], board.hole)
        assert (game.observe(shuffled.state()[None]) == seen).all()
        decoded = decode(seen)
        assert sorted(decoded.fans) == sorted(game.as_seen(board).fans)
        assert decoded.hole == board.hole


def test_neither_observations_nor_actions_give_away_face_down_cards():
    game = make_game("solitaire", hidden=True, encoding="compact")
    states = some_states()
    others = game.standard.decode(game.standard.observe(states), seed=0)
    assert (others != states).any()
    assert (game.observe(others) == game.observe(states)).all()
    assert (game.standard_actions(others) == game.standard_actions(states)).all()


@pytest.mark.parametrize("deal", [2, 27])
def test_every_masked_action_forfeits(deal):
    env = gymnasium.make(ID, encoding="compact")
    for action, legal in enumerate(env.reset(options={"deal": deal})[1]["action_mask"]):
        env.reset(options={"deal": deal})
        assert env.step(action)[4]["illegal_move"] != legal


class Always:
    def __init__(self, action):
        self.action = action

    def act_batch(self, observations, masks):
        return np.full(len(masks), self.action)


class Lowest:
    def act_batch(self, observations, masks):
        assert observations.shape[1:] == (COMPACT.observation_size,)
        return masks.argmax(axis=1)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_compact_agent_is_evaluated_as_it_plays_in_its_own_env(hidden):
    game = make_game("solitaire", hidden=hidden, cards=9, encoding="compact")
    agent = EncodedAgent(Lowest(), game)
    env = gymnasium.make(ID, hidden=hidden, encoding="compact", on_illegal="raise")
    played = []
    for deal in range(20, 30):
        seen, info = env.reset(options={"deal": deal})
        over = False
        while not over:
            assert agent.act(seen, info["action_mask"]) == info["action_mask"].argmax()
            seen, _, over, _, info = env.step(info["action_mask"].argmax())
        played.append(info["cards_played"])
    result = evaluate_solitaire(agent, deals="20-29", hidden=hidden)
    assert result["mean_cards"] == pytest.approx(np.mean(played))
    assert result["illegal_moves"] == 0


def test_a_standard_agent_plays_in_a_compact_env():
    agent = EncodedAgent(load("solitaire", "perfect"), COMPACT.standard)
    env = gymnasium.make(ID, encoding="compact")
    seen, info = env.reset(options={"deal": 2})
    over = False
    while not over:
        seen, _, over, _, info = env.step(agent.act(seen, info["action_mask"]))
    assert info["is_success"]


def test_a_bad_move_is_not_mended_on_the_way():
    seen, mask = Board.deal(2).observe()
    for action in (8, 9, -1):
        assert not mask[EncodedAgent(Always(action), COMPACT).act(seen, mask)]
    with pytest.raises(ValueError, match="whole number"):
        EncodedAgent(Always(0.0), COMPACT).act(seen, mask)


def test_an_encoding_is_known_by_its_observations():
    game = make_game("solitaire", cards=9)
    found = [encoded_for(game, shape) for shape in ((65,), (COMPACT.observation_size,), (107,))]
    assert found == [game.standard, COMPACT, None]
