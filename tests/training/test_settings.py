import json

import numpy as np
import pytest
import typer

from blackhole_rl.cli.app import app
from blackhole_rl.training import train
from blackhole_rl.training.algorithms import ALGORITHMS

TRAINERS = [
    (game, algo) for game, algos in ALGORITHMS.items() for algo in algos if algo != "selfplay"
]
TINY = {
    "rows": 2,
    "steps": 4,
    "games": 2,
    "simulations": 2,
    "width": 4,
    "batch_size": 4,
    "evaluation_games": 2,
}


def test_the_flags_are_the_settings():
    flags = [each.name for each in typer.main.get_command(app).commands["train"].params]
    settings = {
        name
        for game, algo in TRAINERS
        for name in ALGORITHMS[game][algo].settings_type.model_fields
    }
    assert set(flags[flags.index("steps") :]) == settings


@pytest.mark.parametrize(("game", "algo"), TRAINERS)
def test_every_setting_refuses_what_is_out_of_range(tmp_path, game, algo):
    for name in ALGORITHMS[game][algo].settings_type.model_fields:
        for value in (-1, float("nan"), 10**30, "1", None):
            with pytest.raises(ValueError, match=f"^{name} must be .*, not [^\n]+$"):
                train(game, algo, out=tmp_path, **{name: value})
    assert not list(tmp_path.iterdir())


def test_old_and_new_names_mean_the_same_and_the_old_are_stored(blackhole, tmp_path):
    (tmp_path / "settings.toml").write_text("trace = 0.1\nreplay-ratio = 2")
    train(
        "pencil", "selfplay", out="run", config="settings.toml", td_lambda=np.float32(0.25), **TINY
    )
    stored = json.loads((tmp_path / "run/run.json").read_text())["settings"]
    assert (stored["trace"], stored["reuse"]) == (0.25, 2)
    again = "train pencil --out run --resume --algo alphazero --reuse 2 --batch_size=4 --json"
    assert blackhole(f"{again} --td-lambda 0.25").json["algo"] == "selfplay"
    assert "0.25, not 0.5" in blackhole(f"{again} --trace 0.5").err


@pytest.mark.parametrize("name", ["algo", "network"])
def test_a_settings_file_imports_nothing(blackhole, tmp_path, name):
    (tmp_path / "code.py").write_text("open('imported', 'w').close()")
    (tmp_path / "settings.toml").write_text(f'{name} = "code.py:Thing"')
    assert f"give --{name}" in blackhole("train pencil --config settings.toml").err
    assert not (tmp_path / "imported").exists()
