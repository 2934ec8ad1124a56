"""The settings: their ranges and names, and the flags and the table that are made from them."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from tiny_runs import ROOT, TINY_ALPHAZERO

from blackhole_rl.envs import make_game
from blackhole_rl.networks.base import MAX_LAYERS, MAX_WIDTH
from blackhole_rl.training import Settings, Trainer, train
from blackhole_rl.training.algorithms import ALGORITHMS

# Every algorithm and game whose defaults differ, by its heading in docs/training.md.
VARIANTS = {
    "pencil `ppo`": (make_game("pencil"), "ppo"),
    "solitaire `ppo`": (make_game("solitaire"), "ppo"),
    "`alphazero`": (make_game("pencil"), "alphazero"),
    "`distill`": (make_game("pencil"), "distill"),
    "`td`": (make_game("solitaire"), "td"),
    "hidden `td`": (make_game("solitaire", hidden=True), "td"),
}


def every_setting():
    """The pydantic field of each setting that any trainer has, by name."""
    fields = {}
    for game, algo in VARIANTS.values():
        fields |= ALGORITHMS[game.name][algo].settings_type.model_fields
    return fields


def as_text(value):
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return f"`{value}`"
    if value >= 1_000_000:
        return f"{value / 1_000_000:g}M"
    if value >= 10_000:
        return f"{value / 1000:g}k"
    return f"{value:,g}"


def default_cell(name, game, algo):
    """A setting's default, followed in brackets by a plain network's if that differs."""
    trainer_type = ALGORITHMS[game.name][algo]
    if name not in trainer_type.settings_type.model_fields:
        return ""
    default = getattr(trainer_type.defaults(game), name)
    plain_default = trainer_type.plain_defaults.get(name, default)
    if plain_default == default:
        return as_text(default)
    return f"{as_text(default)} ({as_text(plain_default)})"


def settings_table():
    headings = ["Setting", *VARIANTS, "Meaning"]
    rows = [headings, ["---"] * len(headings)]
    for name, field in every_setting().items():
        defaults = [default_cell(name, game, algo) for game, algo in VARIANTS.values()]
        rows.append([f"`{name}`", *defaults, field.description])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def test_the_docs_table_is_the_settings():
    table = settings_table()
    page = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    if f"\n\n{table}\n" not in page:
        pytest.fail(f"docs/training.md should have this table:\n\n{table}", pytrace=False)


def test_the_flags_are_the_settings(blackhole):
    flags = re.findall(r"^  --([a-z-]+)", blackhole("train --help").out, re.MULTILINE)
    setting_flags = flags[flags.index("steps") : flags.index("help")]
    assert {flag.replace("-", "_") for flag in setting_flags} == every_setting().keys()


def test_help_imports_no_more_than_it_needs():
    script = """
import sys
from blackhole_rl.cli.app import app

app(["--help"], standalone_mode=False)
assert "pydantic" not in sys.modules
app(["train", "--help"], standalone_mode=False)
assert "torch" not in sys.modules
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize(("game", "algo"), VARIANTS.values(), ids=VARIANTS)
def test_every_setting_refuses_what_is_out_of_range(tmp_path, game, algo):
    for name in ALGORITHMS[game.name][algo].settings_type.model_fields:
        for value in (-1, float("nan"), 10**30, "1", None):
            with pytest.raises(ValueError, match=f"^{name} must be .*, not [^\n]+$"):
                train(game.name, algo, out=tmp_path, **game.rules, **{name: value})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["envs", "batch_size"])
def test_ppo_refuses_a_batch_of_one(tmp_path, name):
    with pytest.raises(ValueError, match=f"^{name} must be greater than or equal to 2"):
        train("pencil", "ppo", out=tmp_path, **{name: 1})


@pytest.mark.parametrize(("name", "largest"), [("width", MAX_WIDTH), ("layers", MAX_LAYERS)])
def test_the_settings_allow_the_sizes_that_the_networks_do(name, largest):
    Settings().updated({name: largest})
    with pytest.raises(ValueError, match=f"^{name} must be"):
        Settings().updated({name: largest + 1})


def test_old_and_new_names_mean_the_same_and_the_old_are_stored(blackhole, tmp_path):
    (tmp_path / "settings.toml").write_text("trace = 0.1\nreplay-ratio = 3")
    settings = TINY_ALPHAZERO | {"steps": 4, "td_lambda": np.float32(0.25)}
    del settings["replay_ratio"]
    train("pencil", "selfplay", out="run", config="settings.toml", **settings)

    stored = json.loads((tmp_path / "run/run.json").read_text())["settings"]
    assert stored["trace"] == 0.25
    assert stored["reuse"] == 3

    again = "train pencil --out run --resume --algo alphazero --reuse 3 --batch_size=16 --json"
    assert blackhole(f"{again} --td-lambda 0.25").json["algo"] == "selfplay"
    assert "0.25, not 0.5" in blackhole(f"{again} --trace 0.5").err


class ReuseSettings(Settings):
    reuse: int = 1


class Reuser(Trainer):
    settings_type = ReuseSettings

    def train_iteration(self):
        self.steps += 1
        return {"reuse": self.settings.reuse}


def test_a_users_setting_may_have_an_old_name(tmp_path):
    train("solitaire", Reuser, out=tmp_path, reuse=7, steps=1, evaluation_games=2, cards=1)
    best = train("solitaire", Reuser, out=tmp_path, resume=True, steps=2)["best"]
    assert best["steps"] == 2
    assert best["train/reuse"] == 7


@pytest.mark.parametrize("name", ["algo", "network"])
def test_a_settings_file_imports_nothing(blackhole, tmp_path, name):
    (tmp_path / "code.py").write_text("open('imported', 'w').close()")
    (tmp_path / "settings.toml").write_text(f'{name} = "code.py:Thing"')
    assert f"give --{name}" in blackhole("train pencil --config settings.toml").err
    assert not (tmp_path / "imported").exists()
