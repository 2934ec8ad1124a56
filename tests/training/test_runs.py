"""The loop and the run folder: seeds, resuming, logs and checkpoints."""

import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny_runs import (
    FORMATS,
    TINY_ALPHAZERO,
    TINY_DISTILL,
    TINY_PENCIL_PPO,
    TINY_ROLLOUTS,
    log,
    weights,
)

from blackhole_rl.core.files import locked
from blackhole_rl.core.global_rngs import seeded
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.networks.checkpoint import load_tensors, save_tensors
from blackhole_rl.training import train, train_seeds
from blackhole_rl.training.validation import PencilValidation

RUNS = {
    "pencil ppo": ("pencil", "ppo", TINY_PENCIL_PPO),
    "solitaire ppo": ("solitaire", "ppo", TINY_ROLLOUTS),
    "alphazero": ("pencil", "selfplay", TINY_ALPHAZERO),
    "distill": ("pencil", "distill", TINY_DISTILL),
    "td": ("solitaire", "selfplay", TINY_ROLLOUTS),
    "hidden td": ("solitaire", "selfplay", TINY_ROLLOUTS | {"hidden": True}),
}
ONE_CHECKPOINT = {"steps": 32}


@pytest.fixture(scope="module")
def finished_runs(tmp_path_factory):
    """A folder with the runs `ppo` and `alphazero`, of one checkpoint each. Leave it as it is."""
    folder = tmp_path_factory.mktemp("runs")
    train("pencil", "ppo", out=folder / "ppo", **TINY_PENCIL_PPO | ONE_CHECKPOINT)
    train("pencil", "alphazero", out=folder / "alphazero", **TINY_ALPHAZERO | ONE_CHECKPOINT)
    return folder


@pytest.fixture
def run(finished_runs, tmp_path):
    """A copy of the PPO run, which a test may change."""
    return shutil.copytree(finished_runs / "ppo", tmp_path / "run")


def interrupt_midway(done, total, note):
    if done > 0.45 * total:
        raise KeyboardInterrupt


@pytest.mark.parametrize(("game", "algo", "settings"), RUNS.values(), ids=RUNS)
def test_a_seed_repeats_a_run_even_through_an_interruption(tmp_path, game, algo, settings):
    whole = tmp_path / "whole"
    train(game, algo, out=whole, seed=0, **settings)
    assert {row["evaluation/illegal_moves"] for row in log(whole)} == {"0"}

    cut = tmp_path / "cut"
    with pytest.raises(KeyboardInterrupt):
        train(game, algo, out=cut, seed=0, progress=interrupt_midway, **settings)
    assert 0 < len(log(cut)) < len(log(whole))
    assert weights(cut) != weights(whole)

    train(game, out=cut, resume=True)
    assert weights(cut) == weights(whole)
    assert log(cut) == log(whole)

    other = tmp_path / "other"
    with pytest.raises(KeyboardInterrupt):
        train(game, algo, out=other, seed=1, progress=interrupt_midway, **settings)
    assert log(other)[0] != log(whole)[0]


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    settings = TINY_PENCIL_PPO | {"steps": 1536, "checkpoint_every": 128}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    command = [sys.executable, "-m", "blackhole_rl", "train", "pencil", "--out", "cut", *flags]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not (tmp_path / "cut/progress.csv").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert int(log(tmp_path / "cut")[-1]["steps"]) < settings["steps"]

    train("pencil", out=tmp_path / "cut", resume=True)
    train("pencil", out=tmp_path / "whole", **settings)
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")


def test_the_folder_holds_settings_versions_and_logs(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text("learning-rate = 0.01\nwidth = 99\nrows = 5")
    out = tmp_path / "run"
    torch_state = torch.get_rng_state()
    numpy_state = np.random.get_state()[1].copy()

    train("pencil", out=out, config=config, **TINY_ROLLOUTS)

    assert torch.equal(torch_state, torch.get_rng_state())
    assert np.array_equal(numpy_state, np.random.get_state()[1])

    plan = json.loads((out / "run.json").read_text())
    assert plan["settings"]["learning_rate"] == 0.01
    assert plan["settings"]["width"] == TINY_ROLLOUTS["width"]  # an argument overrides the file
    assert plan["rules"] == {"rows": 5}
    assert plan["versions"]["numpy"] == np.__version__

    events = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("evaluation/score")
    assert [event.step for event in events] == [int(row["steps"]) for row in log(out)]


def test_a_run_is_never_overwritten_or_changed_but_can_be_lengthened(run):
    first = weights(run)
    with pytest.raises(ValueError, match="already exists"):
        train("pencil", out=run, **TINY_PENCIL_PPO)
    with pytest.raises(ValueError, match="started with seed 0, not 4"):
        train("pencil", out=run, resume=True, seed=4)
    with locked(run), pytest.raises(ValueError, match="in use"):
        train("pencil", out=run, resume=True, steps=60)
    assert weights(run) == first

    assert train("pencil", out=run, resume=True, steps=60)["steps"] >= 60


def test_a_last_batch_of_one_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(ValueError, match="last batch of one"):
        train("pencil", out=tmp_path / "run", envs=3, rollout_steps=3, batch_size=8)
    assert not list(tmp_path.iterdir())


def test_an_undefined_metric_is_left_out_of_the_result(tmp_path):
    # Every game on two rows is drawn, so the returns have no variance to explain.
    settings = {"gae_lambda": 1, "steps": 4, "envs": 2, "rollout_steps": 1, "evaluation_games": 2}
    best = train("pencil", out=tmp_path, rows=2, **settings)["best"]
    assert "train/value_loss" in best
    assert np.isfinite(list(best.values())).all()


def test_a_version_1_run_loads_and_resumes(tmp_path):
    run = shutil.copytree(FORMATS / "run-v1", tmp_path / "run")
    (against_random,) = evaluate_pencil(run, "random", games=10, analysis=False)["opponents"]
    assert against_random["games"] == 10
    assert against_random["first_fault"] is None

    stored_log = log(run)
    stored_weights = weights(run)
    assert train("pencil", out=run, resume=True, steps=96)["steps"] == 96
    assert [row["steps"] for row in log(run)] == ["32", "64", "96"]
    for stored_row, row in zip(stored_log, log(run), strict=False):
        assert stored_row.items() <= row.items()
    assert weights(run) != stored_weights


def test_accuracy_picks_the_best_of_the_kept_checkpoints(tmp_path, monkeypatch):
    metrics = [
        {"score": 0.9, "accuracy": 0.5},
        {"score": 0.1, "accuracy": 0.7},
        {"score": 1.0, "accuracy": 0.6},
    ]
    monkeypatch.setattr(PencilValidation, "run", lambda self, agent: (metrics.pop(0), ""))
    result = train("pencil", out=tmp_path, keep_checkpoints=True, **TINY_PENCIL_PPO)
    assert result["best"]["steps"] == 64

    kept = {}
    for steps in (32, 64, 96):
        kept[steps] = (tmp_path / f"checkpoints/step-{steps}.safetensors").read_bytes()
    assert len(set(kept.values())) == 3
    assert kept[64] == (tmp_path / "best.safetensors").read_bytes()
    assert kept[96] == weights(tmp_path)

    (tmp_path / "best.safetensors").unlink()
    with pytest.raises(ValueError, match=r"best\.safetensors is missing"):
        train("pencil", out=tmp_path, resume=True)


def test_a_deleted_best_checkpoint_is_remade_if_it_was_the_last(run):
    best = run / "best.safetensors"
    best.unlink()
    assert train("pencil", out=run, resume=True)["checkpoint"] == str(best)
    assert best.read_bytes() == weights(run)


@pytest.mark.parametrize("names_its_run", [True, False], ids=["now", "as 0.1.0 wrote it"])
def test_another_runs_state_is_refused(finished_runs, run, names_its_run):
    foreign = finished_runs / "alphazero/state.safetensors"
    tensors, metadata = load_tensors(foreign, "training-state", 1)
    if not names_its_run:
        del metadata["run"]
    save_tensors(run / "state.safetensors", tensors, metadata)

    before = weights(run)
    with pytest.raises(ValueError, match=r"state\.safetensors does not fit"):
        train("pencil", out=run, resume=True, steps=500)
    assert weights(run) == before


def test_runs_in_threads_are_the_runs_that_they_are_alone(tmp_path):
    def trained_weights(name, seed):
        out = tmp_path / f"{name}-{seed}"
        train("pencil", out=out, seed=seed, **TINY_PENCIL_PPO | {"steps": 64})
        return weights(out)

    alone = [trained_weights("alone", seed) for seed in range(3)]
    with ThreadPoolExecutor(3) as pool:
        futures = [pool.submit(trained_weights, "thread", seed) for seed in range(3)]
    assert [future.result() for future in futures] == alone


def test_only_the_generator_of_the_device_in_use_is_borrowed_and_it_is_given_back(monkeypatch):
    states = {"cuda:0": "untouched", "cuda:1": "the caller's"}
    cpu_generator = torch.Generator

    def set_rng_state(state, device):
        states[str(device)] = state

    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda device: states[str(device)])
    monkeypatch.setattr(torch.cuda, "set_rng_state", set_rng_state)
    monkeypatch.setattr(torch.cuda, "manual_seed_all", states.clear)
    monkeypatch.setattr(torch, "Generator", lambda device: cpu_generator())
    with seeded(torch.device("cuda:1"), 0):
        assert isinstance(states["cuda:1"], torch.Tensor)
    assert states == {"cuda:0": "untouched", "cuda:1": "the caller's"}


def test_progress_true_shows_a_bar(tmp_path, capsys):
    settings = TINY_PENCIL_PPO | ONE_CHECKPOINT
    train_seeds("pencil", seeds=[0], out=tmp_path, progress=True, **settings)
    assert "Training" in capsys.readouterr().err
