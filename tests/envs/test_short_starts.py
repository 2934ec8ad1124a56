"""`cards=N`: the solitaire, a few cards from a win."""

import hashlib
from functools import cache

import gymnasium
import numpy as np
import pytest

import model
import positions
from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import Board, format_board, make_game, parse_board
from blackhole_rl.envs.record import Record
from blackhole_rl.training import SB3VecEnv

ID = "BlackHole/Solitaire-v0"


def boards(cards, count):
    states = make_game("solitaire", cards=cards).initial(count, seed=0)
    return [Board.from_state(state).with_suits() for state in states]


@cache
def leads_back_to_the_ace(rank, played):
    """Whether a chain from `rank`, through just the cards counted in `played`, ends at an ace."""
    if not any(played):
        return rank == 0
    for other in ((rank + 1) % 13, (rank - 1) % 13):
        if played[other]:
            left = list(played)
            left[other] -= 1
            if leads_back_to_the_ace(other, tuple(left)):
                return True
    return False


@pytest.mark.parametrize("cards", [1, 2, 7, 12])
def test_the_model_wins_every_start(cards):
    for board in boards(cards, 30):
        assert board.cards_left == cards
        assert positions.most_cards(model.Solitaire(board.fans, board.hole)) == cards


def test_a_start_of_any_length_can_be_won_and_a_real_deal_could_lead_to_it():
    for cards in range(1, 52):
        for board in boards(cards, 4):
            game = model.Solitaire(board.fans, board.hole)
            ranks = [card[0] for card in (board.hole, *game.cards())]
            played = tuple(4 - ranks.count(rank) for rank in model.RANKS)
            assert leads_back_to_the_ace(model.RANKS.index(board.hole[0]), played)
            assert len(game.cards()) == cards
            assert "AS" not in game.cards()
            assert (board.hole == "AS") == (cards == 51)
            for fan in solve_solitaire(board).moves:
                game = game.play(fan)
            assert game.won()


def test_what_a_seed_gives_never_changes():
    drawn = "".join(
        repr((board.fans, board.hole)) for cards in (9, 18, 33, 51) for board in boards(cards, 50)
    )
    assert hashlib.sha256(drawn.encode()).hexdigest()[:16] == "f8b6bf8b15ca8474"


def test_starts_vary():
    game = make_game("solitaire", cards=18)
    assert len(set(game.key(game.initial(2000, seed=0)))) == 2000
    assert len({board.hole[0] for board in boards(18, 200)}) == 13


def test_a_start_with_suits_survives_a_file_and_a_record():
    for board in boards(18, 5) + boards(51, 5):
        record = Record(make_game("solitaire"), tuple(board.playable()[:1]), board)
        assert parse_board(format_board(board)) == board
        assert Record.from_json(record.to_json()) == record


def test_suits_are_given_only_where_there_are_none():
    board = Board([["??", "7?", "7C"], ["7?"]], "8?")
    assert board.with_suits() == Board([["??", "7D", "7C"], ["7H"]], "8C")


@pytest.mark.parametrize("hidden", [False, True])
def test_a_single_env_starts_as_the_game_does_and_draws_its_start(hidden):
    env = gymnasium.make(ID, cards=18, hidden=hidden, render_mode="ansi")
    game = make_game("solitaire", cards=18, hidden=hidden)
    assert env.observation_space == gymnasium.make(ID).observation_space
    seen, info = env.reset(seed=3)
    assert (seen == game.observe(game.initial(1, seed=3))[0]).all()
    assert info["cards_played"] == 33
    assert env.render() == game.text(boards(18, 4)[3])
    env.step(info["action_mask"].argmax())
    assert "17 cards left" in env.render()


def test_cards_change_between_the_episodes_of_a_single_env():
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make(ID, cards=5))
    _, info = env.reset(seed=0)
    env.set_wrapper_attr("cards", 9)
    assert env.step(info["action_mask"].argmax())[4]["cards_played"] == 47
    asked = (None, {"cards": 2}, None, {"cards": None}, {"deal": 2})
    cards_left = [51 - env.reset(options=options)[1]["cards_played"] for options in asked]
    assert cards_left == [9, 2, 9, 51, 51]
    env.unwrapped.cards = None
    np.testing.assert_equal(env.reset(seed=4), gymnasium.make(ID).reset(seed=4))


def test_cards_change_between_the_episodes_of_a_batch():
    batch = gymnasium.make_vec(ID, 3, cards=1, autoreset_mode="SameStep")
    assert batch.reset(seed=0, options={"cards": 4})[1]["cards_played"].tolist() == [47] * 3
    batch.reset()
    batch.set_attr("cards", 20)
    _, _, ended, _, info = batch.step(batch.action_masks().argmax(axis=1))
    assert ended.all()
    assert info["final_info"]["is_success"].all()
    assert info["cards_played"].tolist() == [31] * 3
    sb3 = SB3VecEnv(batch)
    sb3.set_attr("cards", None)
    sb3.reset()
    assert [info["cards_played"] for info in sb3.reset_infos] == [0] * 3


def test_bad_cards_are_refused_and_change_nothing():
    env = gymnasium.make(ID, cards=9).unwrapped
    for cards in (0, 52, -1, 9.0, "9", True):
        with pytest.raises(ValueError, match="cards must be"):
            env.cards = cards
        with pytest.raises(ValueError, match="cards must be"):
            env.reset(options={"cards": cards})
    with pytest.raises(ValueError, match="not both"):
        env.reset(options={"cards": 3, "deal": 2})
    with pytest.raises(ValueError, match="needs wrap"):
        gymnasium.make(ID, cards=9, wrap=False)
    assert env.cards == 9


def test_the_standard_game_is_named_as_it_always_was():
    game = make_game("solitaire", hidden=True, cards=18, encoding="compact")
    assert game.rules == {"hidden": True, "wrap": True, "cards": 18, "encoding": "compact"}
    assert game.standard.describe() == {
        "game": "solitaire",
        "rules": {"hidden": True, "wrap": True},
    }
