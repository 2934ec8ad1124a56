"""Training on short starts of the hidden solitaire whose face-down cards are uniform."""

from pathlib import Path

import numpy as np
import pytest
import torch
from tiny_runs import TINY_ROLLOUTS, weights

from blackhole_rl.agents import load, win_probabilities
from blackhole_rl.envs import make_game
from blackhole_rl.evaluation import pooling
from blackhole_rl.evaluation.runs import measure, read_log, read_plan
from blackhole_rl.training import Settings, Trainer, train, validation

HIDDEN = TINY_ROLLOUTS | {"hidden": True, "network": "mlp"}


def uniform(cards):
    return make_game("solitaire", hidden=True, cards=cards, uniform=True)


def test_validation_gives_the_share_of_the_optimum():
    game = uniform(14)

    def optimal(observation, mask):
        return np.nanargmax(win_probabilities(game, game.decode(observation[None], seed=0)))

    # What the leftmost card gives up, added up move by move.
    states = validation.solitaire_validation_task(game, 20).starts
    optima = np.nanmax(win_probabilities(game, states), axis=1).sum()
    given_up = 0
    while not game.done(states).all():
        chances = win_probabilities(game, states)
        moves = game.legal(states).argmax(axis=1)
        given_up += (np.nanmax(chances, axis=1) - chances[np.arange(20), moves]).sum()
        states, _, _ = game.step(states, moves)

    check = validation.SolitaireValidation(game, 20)
    assert check.run(optimal)[0]["of_optimum"] == 1
    leftmost, _ = check.run(lambda observation, mask: mask.argmax())
    assert given_up > 0
    assert leftmost["of_optimum"] == pytest.approx(1 - given_up / optima)


@pytest.mark.parametrize("game", [uniform(25), make_game("solitaire", hidden=True, cards=14)])
def test_starts_that_are_too_long_or_not_uniform_have_no_such_share(game):
    agent = load("solitaire", "random", hidden=True)
    assert "of_optimum" not in validation.SolitaireValidation(game, 2).run(agent)[0]


def test_it_is_logged_and_picks_the_best_checkpoint(blackhole):
    run = blackhole(
        "train solitaire --hidden --cards 14 --uniform --network mlp --out run "
        "--steps 96 --checkpoint-every 16 --envs 4 --rollout-steps 4 --width 8 "
        "--batch-size 16 --learning-rate 0.05 --evaluation-games 30 --json"
    ).json
    assert run["rules"] == uniform(14).rules
    log = read_log(Path("run"))
    shares = [row["evaluation/of_optimum"] for row in log]
    assert measure(log) == "evaluation/of_optimum"
    assert run["best"]["evaluation/of_optimum"] == max(shares) > min(shares)
    assert "optimal chance kept" in blackhole("train solitaire --out run --resume").out


@pytest.mark.parametrize("cards", ["24,all", "all,24"])
def test_a_curriculum_is_uniform_at_each_short_stage_and_resumes_so(cards, tmp_path):
    def stop(row):
        raise KeyboardInterrupt

    options = HIDDEN | {"cards": cards, "steps": 256, "checkpoint_every": 64}
    train("solitaire", out=tmp_path / "plain", **options)
    train("solitaire", out=tmp_path / "whole", uniform=True, **options)
    with pytest.raises(KeyboardInterrupt):
        train("solitaire", out=tmp_path / "cut", uniform=True, callback=stop, **options)
    with pytest.raises(ValueError, match="started with uniform True"):
        train("solitaire", out=tmp_path / "cut", resume=True, uniform=False)
    train("solitaire", out=tmp_path / "cut", resume=True)

    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")
    assert losses(tmp_path / "whole") != losses(tmp_path / "plain")
    assert "uniform" in pooling.difference(
        read_plan(tmp_path / "whole"), read_plan(tmp_path / "plain")
    )


def losses(folder):
    return [row["train/value_loss"] for row in read_log(folder)]


def test_a_users_setting_of_that_name_stays_theirs(tmp_path):
    class ReplaySettings(Settings):
        uniform: bool = False

    class Replay(Trainer):
        settings_type = ReplaySettings

        def __init__(self, game, settings, network):
            super().__init__(game, settings, network)
            self.optimizer = torch.optim.SGD(network.parameters())

        def train_iteration(self):
            self.steps += 1
            return {"uniform": self.settings.uniform + 0.0}

    train("solitaire", Replay, out=tmp_path, uniform=True, steps=1, evaluation_games=2)
    train("solitaire", Replay, out=tmp_path, resume=True, steps=2)
    assert [row["train/uniform"] for row in read_log(tmp_path)] == [1, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solitaire --cards 24", "uniform needs hidden"),
        ("solitaire --cards 24,all", "uniform needs hidden"),
        ("solitaire --hidden", "uniform needs cards"),
        ("solitaire --hidden --cards all,all", "uniform needs cards"),
        ("pencil", "pencil has no option 'uniform'"),
    ],
)
def test_bad_requests(blackhole, arguments, cause):
    refused = blackhole(f"train {arguments} --uniform")
    assert refused.status == 2
    assert cause in refused.err
