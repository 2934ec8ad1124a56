import csv
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from blackhole_rl.core.files import locked
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.training import train

SMALL = {
    "steps": 1200,
    "checkpoint_every": 300,
    "evaluation_games": 10,
    "width": 8,
    "layers": 1,
    "envs": 16,
    "batch_size": 64,
}
SMALL_REPLAY = {name: value for name, value in SMALL.items() if name != "envs"} | {"rows": 5, "reuse": 1}
ALGORITHMS = [
    ("pencil", "ppo", SMALL),
    ("solitaire", "ppo", SMALL),
    ("pencil", "selfplay", SMALL_REPLAY | {"games": 16, "simulations": 4}),
    ("pencil", "distill", SMALL_REPLAY | {"positions": 150, "most_empty": 6}),
]


def weights(folder):
    return (folder / "latest.safetensors").read_bytes()


def log(folder):
    with (folder / "progress.csv").open() as file:
        return [{name: value for name, value in row.items() if name != "seconds"} for row in csv.DictReader(file)]


def interrupt_halfway(done, total, note):
    if done > 0.55 * total:
        raise KeyboardInterrupt


@pytest.mark.parametrize(("game", "algo", "settings"), ALGORITHMS)
def test_a_seed_repeats_a_run_even_through_an_interruption(tmp_path, game, algo, settings):
    train(game, algo, out=tmp_path / "whole", seed=0, **settings)
    with pytest.raises(KeyboardInterrupt):
        train(game, algo, out=tmp_path / "cut", seed=0, progress=interrupt_halfway, **settings)
    assert 0 < len(log(tmp_path / "cut")) < len(log(tmp_path / "whole"))
    train(game, out=tmp_path / "cut", resume=True)
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")
    assert log(tmp_path / "cut") == log(tmp_path / "whole")
    assert {row["evaluation/illegal_moves"] for row in log(tmp_path / "whole")} == {"0"}
    train(game, algo, out=tmp_path / "other", seed=1, **settings)
    assert log(tmp_path / "other") != log(tmp_path / "whole")


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    settings = SMALL | {"steps": 3000}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    command = [sys.executable, "-m", "blackhole_rl", "train", "pencil", "--out", "cut", *flags]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not (tmp_path / "cut/progress.csv").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert int(log(tmp_path / "cut")[-1]["steps"]) < 3000
    train("pencil", out=tmp_path / "cut", resume=True)
    train("pencil", out=tmp_path / "whole", **settings)
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")


def test_the_folder_holds_settings_versions_and_logs(tmp_path):
    (tmp_path / "settings.toml").write_text("learning-rate = 0.01\nwidth = 99\nrows = 5")
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    train("pencil", out=tmp_path / "run", config=tmp_path / "settings.toml", **SMALL)
    assert torch.equal(before[0], torch.get_rng_state()) and np.array_equal(before[1], np.random.get_state()[1])
    plan = json.loads((tmp_path / "run/run.json").read_text())
    assert (plan["settings"]["learning_rate"], plan["settings"]["width"], plan["rules"]) == (0.01, 8, {"rows": 5})
    assert plan["versions"]["numpy"] == np.__version__
    scalars = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload().Scalars("evaluation/score")
    assert [event.step for event in scalars] == [int(row["steps"]) for row in log(tmp_path / "run")]


def test_a_run_is_never_overwritten_or_changed_but_can_be_lengthened(tmp_path):
    train("pencil", out=tmp_path, **SMALL)
    first = weights(tmp_path)
    with pytest.raises(ValueError, match="already exists"):
        train("pencil", out=tmp_path, **SMALL)
    with pytest.raises(ValueError, match="started with seed 0, not 4"):
        train("pencil", out=tmp_path, resume=True, seed=4)
    with locked(tmp_path), pytest.raises(ValueError, match="in use"):
        train("pencil", out=tmp_path, resume=True, steps=2000)
    assert weights(tmp_path) == first
    assert train("pencil", out=tmp_path, resume=True, steps=2000)["steps"] >= 2000


def test_a_last_batch_of_one_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(ValueError, match="last batch of one"):
        train("pencil", out=tmp_path / "run", envs=3, rollout_steps=3, batch_size=8)
    assert not list(tmp_path.iterdir())


def test_an_undefined_figure_is_left_out_of_the_result(tmp_path):
    only_draws = {"rows": 2, "gae_lambda": 1, "steps": 4, "envs": 2, "rollout_steps": 1, "evaluation_games": 2}
    best = train("pencil", out=tmp_path, **only_draws)["best"]
    assert "train/value_loss" in best and np.isfinite(list(best.values())).all()


def test_a_version_1_run_loads_and_resumes(tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "fixtures/formats/run-v1", tmp_path / "run")
    result = evaluate_pencil(run, "random", games=10)["opponents"][0]
    assert (result["games"], result["first_fault"]) == (10, None)
    stored_log, stored_weights = log(run), weights(run)
    assert train("pencil", out=run, resume=True, steps=96)["steps"] == 96
    assert [row["steps"] for row in log(run)] == ["32", "64", "96"]
    assert all(old.items() <= new.items() for old, new in zip(stored_log, log(run), strict=False))
    assert weights(run) != stored_weights
