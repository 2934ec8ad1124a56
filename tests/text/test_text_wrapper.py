"""Whole games in text."""

import random

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import model
import plain_odds
import positions
from blackhole_rl.text import TextWrapper
from prompt_reader import LETTERS, legal_moves, read_pencil, read_solitaire

PENCIL = "BlackHole/Pencil-v0"
SOLITAIRE = "BlackHole/Solitaire-v0"


@pytest.mark.filterwarnings("ignore:.*is different from the unwrapped version")
@pytest.mark.parametrize("env_id", [PENCIL, SOLITAIRE])
def test_it_is_a_gymnasium_env(env_id):
    check_env(TextWrapper(gymnasium.make(env_id)), skip_render_check=True)


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (PENCIL, {"reward": "margin", "rows": 10}),
        (SOLITAIRE, {"hidden": True}),
        (SOLITAIRE, {"wrap": False}),
    ],
)
def test_a_game_in_text_is_the_envs_own(env_id, options):
    plain = gymnasium.make(env_id, **options)
    env = TextWrapper(gymnasium.make(env_id, **options))
    _, info = plain.reset(seed=3)
    prompt, _ = env.reset(seed=3)
    over = False
    while not over:
        assert prompt in env.observation_space
        legal = np.flatnonzero(info["action_mask"])
        assert legal_moves(prompt) == [LETTERS[move] for move in legal]
        _, expected, ended, _, info = plain.step(legal[-1])
        prompt, reward, over, _, told = env.step(f"I think.\nAnswer: {LETTERS[legal[-1]]}")
        assert (reward, over, told["fault"]) == (expected, ended, "")
    assert prompt == "The game is over."
    with pytest.raises(ResetNeeded):
        env.step("a")


@pytest.mark.parametrize("moves", ["", "a b"])
@pytest.mark.parametrize(("reply", "fault"), [("Hmm.", "unreadable"), ("z", "illegal")])
def test_a_bad_reply_forfeits_even_on_the_empty_board(moves, reply, fault):
    env = TextWrapper(gymnasium.make(PENCIL, seat="first", reward="margin"))
    env.reset(seed=0, options={"moves": moves})
    _, reward, over, _, info = env.step(reply)
    assert (reward, over, info["fault"], info["illegal_move"]) == (-45, True, fault, True)

    env.reset()
    assert env.step("a")[1:3] == (0, False)


def test_any_reply_ends_a_deal_with_no_first_move():
    env = TextWrapper(gymnasium.make(SOLITAIRE), reward="regret")
    assert env.reset(options={"deal": 27})[0] == "The game is over."
    _, reward, over, _, info = env.step("")
    assert (reward, over, info["fault"]) == (0, True, "")


def pencil_values(prompt):
    game, _ = read_pencil(prompt)
    return {move: -np.sign(positions.pencil_margin(game.play(move))) for move in game.empty()}


def open_values(prompt):
    game, _ = read_solitaire(prompt)
    rest = len(game.cards()) - 1
    return {fan: 2 * (positions.most_cards(game.play(fan)) == rest) - 1 for fan in game.playable()}


def hidden_values(prompt):
    seen, unseen = read_solitaire(prompt)
    fans = [tuple(unseen.pop() if card == "?" else card for card in fan) for fan in seen.fans]
    return plain_odds.move_chances(model.Solitaire(tuple(fans), seen.hole))


@pytest.mark.parametrize(
    ("env_id", "options", "start", "values_of"),
    [
        (PENCIL, {}, {"moves": positions.pencil(1, placed=14).moves}, pencil_values),
        (SOLITAIRE, {"cards": 10}, None, open_values),
        (SOLITAIRE, {"cards": 14, "hidden": True, "uniform": True}, None, hidden_values),
    ],
)
def test_regret_is_what_each_move_gave_up(env_id, options, start, values_of):
    env = TextWrapper(gymnasium.make(env_id, **options), reward="regret")
    rng = random.Random(0)
    rewards = []
    for seed in range(15):
        prompt, _ = env.reset(seed=seed, options=start)
        while prompt != "The game is over.":
            values = values_of(prompt)
            move = rng.choice(list(values))
            prompt, reward, _, _, _ = env.step(LETTERS[move])
            assert reward == pytest.approx(float(values[move] - max(values.values())))
            rewards.append(reward)
    assert min(rewards) < 0 == max(rewards)


def test_giving_up_costs_as_much_as_the_worst_game_could():
    env = TextWrapper(gymnasium.make(PENCIL, seat="second"), reward="regret")
    env.reset(seed=0, options={"moves": "a b c"})
    _, reward, _, _, info = env.step("I give up.")
    assert (reward, info["game_reward"]) == (-2 * 9, -1)


@pytest.mark.parametrize(
    ("env_id", "options", "cause"),
    [
        (PENCIL, {"rows": 9}, "at most 21 empty circles"),
        (SOLITAIRE, {"hidden": True}, "cards=24, uniform=True"),
        (SOLITAIRE, {"hidden": True, "cards": 12}, "shuffled face-down cards"),
        (SOLITAIRE, {"wrap": False}, "needs wrap"),
    ],
)
def test_regret_that_would_not_be_exact_is_refused(env_id, options, cause):
    env = TextWrapper(gymnasium.make(env_id, **options), reward="regret")
    with pytest.raises(ValueError, match=cause):
        env.reset(seed=0)


def test_other_envs_are_refused():
    with pytest.raises(ValueError, match="one game's env"):
        TextWrapper(gymnasium.make_vec(PENCIL, 2))
    with pytest.raises(ValueError, match="own observations"):
        TextWrapper(gymnasium.wrappers.FrameStackObservation(gymnasium.make(PENCIL), 2))
    with pytest.raises(ValueError, match="the default encoding"):
        TextWrapper(gymnasium.make(SOLITAIRE, encoding="compact"))
