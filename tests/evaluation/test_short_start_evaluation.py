"""`evaluate solitaire --cards`."""

import gymnasium
import numpy as np
import pytest

import model
import positions
from blackhole_rl.envs import make_game, parse_board
from blackhole_rl.evaluation import evaluate_solitaire
from blackhole_rl.evaluation.benchmark.tasks import endgame_task, solitaire_task
from blackhole_rl.training.validation import solitaire_validation_task


def first_legal(observation, action_mask):
    return int(np.argmax(action_mask))


def illegal(observation, action_mask):
    return int(np.argmin(action_mask))


def as_model(text):
    board = parse_board(text)
    return model.Solitaire(board.fans, board.hole)


def can_be_won(game):
    return positions.most_cards(game) == len(game.cards())


def test_perfect_play_wins_every_short_start(blackhole):
    command = "evaluate solitaire perfect --cards 12 --deals 1-20 --no-baselines"
    result = blackhole(f"{command} --json").json
    assert result["rules"]["cards"] == 12
    assert result["wins"] == result["ceiling"]["count"] == 20
    assert result["mean_cards"] == 12
    assert "starts 1-20 with 12 cards" in blackhole(command).out


def test_lost_starts_replay_in_the_model():
    result = evaluate_solitaire(first_legal, "251-290", cards=14, beside=())
    assert 0 < len(result["lost_deals"]) == 40 - result["wins"]
    for lost in result["lost_deals"]:
        assert "deal" not in lost
        game = as_model(lost["board"])
        for fan in lost["moves"][: lost["ply"]]:
            game = game.play(fan)
        assert can_be_won(game.play(lost["better"]))
        assert not can_be_won(game.play(lost["move"]))


def test_hidden_mistakes_replay_in_the_env(blackhole, caplog):
    command = "evaluate solitaire greedy --hidden --cards 14 --deals 1-30 --no-baselines"
    result = blackhole(f"{command} --uniform --redeal 5 --json").json
    assert "add uniform" not in caplog.text
    assert result["mistakes"]
    env = gymnasium.make("BlackHole/Solitaire-v0", hidden=True, on_illegal="raise")
    for mistake in result["mistakes"]:
        env.reset(options={"board": mistake["board"]})
        steps = [env.step(fan) for fan in mistake["moves"]]
        _, _, is_over, _, _ = steps[-1]
        assert is_over

    assert "  start " in blackhole(command).out
    assert "add uniform" in caplog.text


@pytest.mark.parametrize(
    "rules", [{"cards": 18}, {"cards": 24, "hidden": True, "uniform": True}], ids=["18", "24"]
)
def test_the_starts_are_the_benchmarks_and_not_the_validations(rules):
    game = make_game("solitaire", **rules)
    result = evaluate_solitaire(illegal, "300", beside=(), analysis=False, seed=9, **rules)
    assert result["first_fault"]["start"] == 300
    start = parse_board(result["first_fault"]["board"]).state()

    task = endgame_task() if game.hidden else solitaire_task(game.standard, game.cards)
    assert (start == task.starts[299]).all()
    assert not (solitaire_validation_task(game, 1000).starts == start).all(axis=1).any()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--cards 0", "cards must be"),
        ("--cards 9 --uniform", "uniform needs hidden"),
        ("--cards 9 --deals 1000001", "end at 1,000,000"),
    ],
)
def test_bad_starts_are_refused(blackhole, flags, cause):
    refusal = blackhole(f"evaluate solitaire random {flags}")
    assert refusal.status == 2
    assert cause in refusal.err
