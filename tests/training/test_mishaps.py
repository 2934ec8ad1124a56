"""Ignored settings, a log that is held open, and errors in a user's code while a run is going."""

import json
import traceback
from pathlib import Path

import pytest
from tiny_runs import TINY_ALPHAZERO, TINY_ROLLOUTS
from torch import nn

from blackhole_rl.evaluation.runs import read_log, read_plan
from blackhole_rl.training import Trainer, train

SOLITAIRE = TINY_ROLLOUTS | {"cards": 6, "steps": 16, "network": "mlp"}


class Net(nn.Linear):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions + 1)

    def forward(self, observations):
        outputs = super().forward(observations)
        return outputs[:, 1:], outputs[:, 0]


def stored_settings(folder):
    return json.loads(Path(folder, "run.json").read_text())["settings"]


@pytest.mark.parametrize(
    ("game", "algo", "options", "ignored"),
    [
        ("solitaire", "ppo", SOLITAIRE, []),
        ("solitaire", "ppo", SOLITAIRE | {"baseline_share": 0.1}, ["baseline_share"]),
        ("solitaire", "td", SOLITAIRE | {"network": Net}, ["width", "layers"]),
        (
            "pencil",
            "alphazero",
            TINY_ALPHAZERO | {"steps": 1, "network": "mlp", "features": "bounds"},
            ["features"],
        ),
    ],
)
def test_an_ignored_setting_is_warned_of_and_not_stored(
    tmp_path, caplog, game, algo, options, ignored
):
    train(game, algo, out=tmp_path, **options)
    warned = [text.split()[0] for text in caplog.messages if "is ignored" in text]
    assert warned == ignored
    assert not stored_settings(tmp_path).keys() & ignored
    train(game, algo, out=tmp_path, resume=True, **options)


def test_an_older_runs_ignored_settings_do_not_set_it_apart(tmp_path, caplog):
    train("solitaire", out=tmp_path, **SOLITAIRE)
    plan = read_plan(tmp_path)
    older = plan | {"settings": plan["settings"] | {"past_selves": 3}}
    (tmp_path / "run.json").write_text(json.dumps(older))

    assert read_plan(tmp_path) == plan
    assert train("solitaire", out=tmp_path, resume=True, steps=32)["steps"] == 32
    assert "is ignored" not in caplog.text


def test_a_log_that_a_spreadsheet_holds_open_does_not_stop_the_run(tmp_path, monkeypatch, caplog):
    replace = Path.replace

    def replace_as_windows_does(path, target):
        if target.name == "progress.csv" and target.exists():
            raise PermissionError(13, "Access is denied", str(path))
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_as_windows_does)
        assert train("solitaire", out=tmp_path, **SOLITAIRE | {"steps": 96})["steps"] == 96
    assert caplog.text.count("progress.csv cannot be replaced") == 1
    assert len(read_log(tmp_path)) == 1

    train("solitaire", out=tmp_path, resume=True)
    assert [row["steps"] for row in read_log(tmp_path)] == [32, 64, 96]


class Interrupted(Trainer):
    def train_iteration(self):
        raise InterruptedError


def test_a_trainers_own_system_error_keeps_its_type(tmp_path):
    with pytest.raises(InterruptedError):
        train("pencil", Interrupted, out=tmp_path, rows=2)


class FailsInLongerGames:
    """Makes its first few moves, so that it passes any opening check."""

    moves = 0

    def act(self, observation, action_mask):
        self.moves += 1
        if self.moves > 3:
            return {}["a slip"]
        return int(action_mask.argmax())


class HasAFaultyAgent(Trainer):
    def train_iteration(self):
        self.steps += 1
        return {}

    def agent(self):
        return FailsInLongerGames()


@pytest.mark.parametrize(("game", "rules"), [("pencil", {"rows": 2}), ("solitaire", {"cards": 6})])
def test_an_agents_error_in_validation_stops_the_run_with_its_traceback(tmp_path, game, rules):
    with pytest.raises(ValueError, match="failed in validation") as raised:
        train(game, HasAFaultyAgent, out=tmp_path, steps=1, evaluation_games=8, **rules)
    assert 'return {}["a slip"]' in "".join(traceback.format_exception(raised.value))
    assert not (tmp_path / "best.safetensors").exists()
