import csv
import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from blackhole_rl.core.files import locked
from blackhole_rl.core.global_rngs import seeded
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.networks.checkpoint import load_tensors, save_tensors
from blackhole_rl.training import train, train_seeds
from blackhole_rl.training.validation import PencilValidation

SMALL = {
    "steps": 750,
    "checkpoint_every": 250,
    "evaluation_games": 2,
    "width": 8,
    "layers": 1,
    "envs": 16,
    "batch_size": 64,
}
TINY = SMALL | {"rows": 5, "steps": 96, "checkpoint_every": 32, "evaluation_games": 2, "envs": 2}
SMALL_REPLAY = {name: value for name, value in SMALL.items() if name != "envs"} | {
    "rows": 5,
    "reuse": 1,
}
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
        return [
            {name: value for name, value in row.items() if name != "seconds"}
            for row in csv.DictReader(file)
        ]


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


@pytest.mark.slow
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
    assert torch.equal(before[0], torch.get_rng_state()) and np.array_equal(
        before[1], np.random.get_state()[1]
    )
    plan = json.loads((tmp_path / "run/run.json").read_text())
    assert (plan["settings"]["learning_rate"], plan["settings"]["width"], plan["rules"]) == (
        0.01,
        8,
        {"rows": 5},
    )
    assert plan["versions"]["numpy"] == np.__version__
    scalars = (
        EventAccumulator(str(tmp_path / "run/tensorboard")).Reload().Scalars("evaluation/score")
    )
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
    only_draws = {
        "rows": 2,
        "gae_lambda": 1,
        "steps": 4,
        "envs": 2,
        "rollout_steps": 1,
        "evaluation_games": 2,
    }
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


def test_accuracy_picks_the_best_of_the_kept_checkpoints(tmp_path, monkeypatch):
    figures = iter(
        [
            {"score": 0.9, "accuracy": 0.5},
            {"score": 0.1, "accuracy": 0.7},
            {"score": 1, "accuracy": 0.6},
        ]
    )
    monkeypatch.setattr(PencilValidation, "run", lambda self, agent: (next(figures), ""))
    assert train("pencil", out=tmp_path, keep_checkpoints=True, **TINY)["best"]["steps"] == 64
    kept = [
        (tmp_path / f"checkpoints/step-{steps}.safetensors").read_bytes() for steps in (32, 64, 96)
    ]
    assert len(set(kept)) == 3 and kept[1:] == [
        (tmp_path / "best.safetensors").read_bytes(),
        weights(tmp_path),
    ]

    (tmp_path / "best.safetensors").unlink()
    with pytest.raises(ValueError, match=r"best\.safetensors is missing"):
        train("pencil", out=tmp_path, resume=True)


def test_a_deleted_best_checkpoint_is_remade_if_it_was_the_last(tmp_path):
    best = Path(train("pencil", out=tmp_path, **TINY | {"steps": 32})["checkpoint"])
    best.unlink()
    train("pencil", out=tmp_path, resume=True)
    assert best.read_bytes() == weights(tmp_path)


@pytest.mark.parametrize("stamped", [True, False], ids=["now", "as the first release wrote it"])
def test_another_runs_state_is_refused(tmp_path, stamped):
    shared = {"rows": 5, "steps": 1, "width": 8, "layers": 1, "evaluation_games": 2}
    train("pencil", out=tmp_path / "ppo", envs=4, batch_size=32, **shared)
    train("pencil", "selfplay", out=tmp_path / "other", games=2, simulations=2, **shared)
    tensors, metadata = load_tensors(tmp_path / "other/state.safetensors", "training-state", 1)
    save_tensors(
        tmp_path / "ppo/state.safetensors",
        tensors,
        {k: v for k, v in metadata.items() if stamped or k != "run"},
    )
    before = weights(tmp_path / "ppo")
    with pytest.raises(ValueError, match=r"state\.safetensors does not fit"):
        train("pencil", out=tmp_path / "ppo", resume=True, steps=500)
    assert weights(tmp_path / "ppo") == before


def test_runs_in_threads_are_the_runs_that_they_are_alone(tmp_path):
    def run(name, seed):
        train("pencil", out=tmp_path / f"{name}{seed}", seed=seed, **TINY)
        return weights(tmp_path / f"{name}{seed}")

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, ["thread"] * 3, range(3))) == [
            run("alone", seed) for seed in range(3)
        ]


def test_only_the_generator_of_the_device_in_use_is_borrowed_and_it_is_given_back(monkeypatch):
    states, cpu_generator = {"cuda:0": "untouched", "cuda:1": "the caller's"}, torch.Generator
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda device: states[str(device)])
    monkeypatch.setattr(
        torch.cuda, "set_rng_state", lambda state, device: states.update({str(device): state})
    )
    monkeypatch.setattr(torch.cuda, "manual_seed_all", states.clear)
    monkeypatch.setattr(torch, "Generator", lambda device: cpu_generator())
    with seeded(torch.device("cuda:1"), 0):
        assert isinstance(states["cuda:1"], torch.Tensor)
    assert states == {"cuda:0": "untouched", "cuda:1": "the caller's"}


def test_progress_true_shows_a_bar(tmp_path, capsys):
    train_seeds("pencil", seeds=[0], out=tmp_path, progress=True, **TINY)
    assert "Training" in capsys.readouterr().err
