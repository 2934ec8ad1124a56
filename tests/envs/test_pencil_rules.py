import csv
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest
from hypothesis import given
from hypothesis import strategies as st

import model
from blackhole_rl.envs import PencilSelfPlayEnv, Position
from blackhole_rl.envs.pencil import observation, rules

ID = "BlackHole/Pencil-v0"
with (Path(__file__).parents[1] / "fixtures/pencil-games.tsv").open() as file:
    REFERENCE = list(csv.DictReader(file, delimiter="\t"))


@st.composite
def games(draw):
    rows = draw(st.sampled_from([2, 5, 6, 9, 10]))
    order = draw(st.permutations(model.Pencil(rows=rows).circles()))
    return model.Pencil(tuple(order[:-1]), rows)


def view(game, seat):
    """The observation as the manual describes it."""
    circles = game.circles()
    highest = len(game.circles()) // 2
    seen = []
    for side in (seat, 1 - seat):
        numbers = game.numbers(side)
        seen += [numbers.get(circle, 0) / highest for circle in circles]
        seen += [game.total(side, circle) / highest for circle in circles]
    seen += [circle not in game.moves for circle in circles]
    return [*seen, (len(game.numbers(seat)) + 1) / highest, seat == 0]


def results(env):
    """Take the dead steps, and return each reward that was shown."""
    shown = []
    for player in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        assert terminated
        assert not truncated
        shown.append((player, reward))
        env.step(None)
    assert env.agents == []
    return sorted(shown)


@given(games(), st.sampled_from(["outcome", "margin"]))
def test_games_agree_with_the_model(whole, reward):
    env = pettingzoo.make("aec", ID, rows=whole.rows, reward=reward)
    batch = PencilSelfPlayEnv(rows=whole.rows, reward=reward)
    env.reset()
    batch_seen, info = batch.reset()
    game = model.Pencil(rows=whole.rows)
    for circle in whole.moves:
        seen, earned, terminated, _, _ = env.last()
        assert env.agent_selection == f"player_{game.mover()}"
        assert earned == 0
        assert not terminated
        assert np.flatnonzero(seen["action_mask"]).tolist() == game.empty()
        assert np.allclose(seen["observation"], view(game, game.mover()))
        assert np.array_equal(batch_seen[0], seen["observation"])
        assert info["seat"][0] == game.mover()
        env.step(circle)
        batch_seen, rewards, ended, _, info = batch.step([circle])
        game = game.play(circle)
        assert ended[0] == game.over()
        if not game.over():
            assert rewards[0] == 0
    first = game.margin(0) if reward == "margin" else np.sign(game.margin(0))
    assert results(env) == [("player_0", first), ("player_1", -first)]
    assert rewards[0] == -first  # the second player always moves last
    assert abs(game.margin(0)) <= rules.forfeit_margin(game.rows)


@given(games(), st.data())
def test_either_players_observation_gives_back_the_position(whole, data):
    placed = data.draw(st.integers(0, len(whole.moves) - 1))
    game = model.Pencil(whole.moves[:placed], whole.rows)
    env = pettingzoo.make("aec", ID, rows=game.rows)
    env.reset(options={"moves": game.moves})
    for seat in (0, 1):
        seen = env.observe(f"player_{seat}")
        assert np.allclose(seen["observation"], view(game, seat))
        assert seen["action_mask"].any() == (seat == game.mover())
        assert env.observation_space(f"player_{seat}").contains(seen)
        (state,) = observation.decode(seen["observation"][None], game.rows)
        assert Position.from_state(state).moves == game.moves


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: row["hole"])
def test_reference_games(row):
    hole = int(row["hole"])
    sums = (int(row["first_sum"]), int(row["second_sum"]))
    position = Position(row["moves"])
    game = model.Pencil(position.moves)
    assert position.hole == hole
    assert position.sums(hole) == sums
    assert position.winner == int(sums[0] > sums[1])
    assert game.empty() == [hole]
    assert game.total(0, hole) == sums[0]
    assert game.total(1, hole) == sums[1]


@given(games())
def test_symmetries_keep_the_score(game):
    symmetries = rules.symmetries(game.rows)
    assert len(np.unique(symmetries, axis=0)) == 6
    for symmetry in symmetries:
        image = model.Pencil(tuple(symmetry[list(game.moves)]), game.rows)
        assert image.margin(0) == game.margin(0)


@pytest.mark.parametrize(("reward", "stake"), [("outcome", 1), ("margin", 10 + 9 + 8 + 7 + 6 + 5)])
@pytest.mark.parametrize("moves", [[0], [0, 1]])
def test_a_forfeit_is_zero_sum_and_flagged(moves, reward, stake):
    env = pettingzoo.make("aec", ID, reward=reward)
    env.reset(options={"moves": moves})
    offender = env.agent_selection
    env.step(0)
    assert [player for player in env.agents if env.infos[player]["illegal_move"]] == [offender]
    assert results(env) == [
        (player, -stake if player == offender else stake) for player in env.possible_agents
    ]


class Lowest:
    def act(self, seen, mask):
        return int(mask.argmax())


@pytest.mark.parametrize(("name", "seat"), [("first", 0), ("second", 1)])
def test_the_learner_is_paid_its_own_result(name, seat):
    env = gymnasium.make(ID, opponent=Lowest(), seat=name, reward="margin")
    seen, info = env.reset(seed=0)
    game = model.Pencil((0,) * seat)
    ended = False
    while not ended:
        assert np.allclose(seen, view(game, seat))
        seen, reward, ended, _, info = env.step(game.empty()[-1])
        game = game.play(game.empty()[-1])
        if not game.over():
            game = game.play(game.empty()[0])
    assert reward == info["margin"] == game.margin(seat) != 0
    assert info["is_success"] == (reward > 0)


def test_a_random_seat_is_either_seat():
    _, info = gymnasium.make_vec(ID, num_envs=1000).reset(seed=0)
    assert 440 < info["seat"].sum() < 560


@pytest.mark.parametrize("damage", [np.nan, np.inf, -1, 0.1, 0.5, 99])
def test_an_impossible_observation_is_refused(damage):
    seen, _ = Position("a b").observe()
    seen[5] = damage
    with pytest.raises(ValueError, match="not an observation"):
        observation.decode(seen[None], 6)


def test_a_circle_is_asked_about_by_letter_or_number_and_must_exist():
    position = Position("c a e")
    assert position.owner("a") == 1
    assert position.owner(2) == 0
    assert position.owner("b") is None
    assert position.number("e") == 2
    for ask in (position.owner, position.number):
        with pytest.raises(ValueError, match="99"):
            ask(99)
