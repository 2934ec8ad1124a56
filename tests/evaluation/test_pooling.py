"""`bench` and the plots average only seeds of one method, and count none twice."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from blackhole_rl.evaluation import bench, plot_curves
from blackhole_rl.evaluation.stats.seeds import mean_score
from blackhole_rl.training import train

TINY = {
    "network": "mlp",
    "width": 4,
    "steps": 64,
    "checkpoint_every": 32,
    "envs": 4,
    "rollout_steps": 8,
    "batch_size": 16,
    "evaluation_games": 2,
}


def stop(row):
    raise InterruptedError


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Two finished seeds, and a third that stopped half way."""
    folder = tmp_path_factory.mktemp("runs")
    for seed in (0, 1):
        train("pencil", "ppo", seed=seed, out=folder / f"seed-{seed}", **TINY)
    with suppress(InterruptedError):
        train("pencil", "ppo", seed=2, out=folder / "seed-2", callback=stop, **TINY)
    return folder


@pytest.fixture(autouse=True)
def _with_a_copy_of_the_runs(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained, "runs")


def edit_plan(folder, change):
    path = Path(folder, "run.json")
    plan = json.loads(path.read_text())
    change(plan)
    path.write_text(json.dumps(plan))


def legend(runs):
    (axes,) = plot_curves(runs).axes
    return [text.get_text() for text in axes.get_legend().get_texts()]


def test_an_unfinished_seed_is_named_everywhere(blackhole, caplog):
    warning = f"{Path('runs/seed-2')} is unfinished, at 32 of 64 steps"
    (method,) = blackhole("bench pencil runs --out b --json").json["methods"]
    assert method["warnings"] == [warning]
    assert warning in caplog.text
    report = Path("b/report.html").read_text(encoding="utf-8")
    assert warning in report
    for score in method["seed_scores"]:
        assert f"{score:.3f}" in report
    assert legend("runs") == ["ppo: mean and range of 3 runs (seed-2 unfinished)"]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda plan: plan.update(algo="distill"), "algo"),
        (lambda plan: plan.update(network_kwargs={"relu": False}), "network_kwargs"),
        (lambda plan: plan["settings"].update(learning_rate=0.5), "learning_rate"),
    ],
)
def test_a_run_of_another_method_is_kept_apart(change, name):
    edit_plan("runs/seed-1", change)
    checkpoints = [f"net:weights=runs/seed-{seed}/latest.safetensors" for seed in (0, 1)]
    for seeds in ("runs", ["runs/seed-0", "runs/seed-1"], checkpoints):
        with pytest.raises(ValueError, match=f"not seeds of one method, since their {name} is"):
            bench("pencil", {"mine": seeds})
    assert len(legend(["runs/seed-0", "runs/seed-1"])) == 2


def test_networks_of_one_name_with_other_layers_are_kept_apart():
    edit_plan("runs/seed-1", lambda plan: plan.update(network_layout="relu"))
    edit_plan("runs/seed-2", lambda plan: plan.update(network_layout="tanh"))
    with pytest.raises(ValueError, match="networks have different layers"):
        bench("pencil", "runs")

    shutil.move("runs/seed-2", "tanh")
    with_an_old_run, tanh = legend(["runs", "tanh"])
    assert with_an_old_run == "ppo (runs): mean and range of 2 runs"
    assert tanh.startswith("ppo (tanh)")


def test_an_agent_made_of_several_runs_is_one_seed():
    edit_plan("runs/seed-1", lambda plan: plan.update(algo="distill"))
    Path("bot.py").write_text("def choose(observation, mask, a, b):\n    return mask.argmax()\n")
    (method,) = bench("pencil", "bot.py:choose:a=runs/seed-0,b=runs/seed-1")["methods"]
    assert method["seeds"] == 1


def first_legal(observation, mask):
    return mask.argmax()


@pytest.mark.parametrize(
    "seeds",
    [
        ["greedy", "random", "greedy"],
        [first_legal, first_legal],
        ["runs/seed-0", "runs/../runs/seed-0"],
        ["runs/seed-0", "copy.safetensors"],
        ["ppo:weights=runs/seed-0", "ppo:weights=copy.safetensors"],
        ["bot.py:choose", "./bot.py:choose"],
    ],
)
def test_an_agent_given_twice_is_refused(seeds):
    shutil.copy("runs/seed-0/best.safetensors", "copy.safetensors")
    with pytest.raises(ValueError, match="mine has one agent twice"):
        bench("pencil", {"mine": seeds})


def test_two_runs_with_one_seed_are_not_two_seeds():
    edit_plan("runs/seed-1", lambda plan: plan.update(seed=0))
    with pytest.raises(ValueError, match="both trained with seed 0"):
        bench("pencil", {"mine": ["runs/seed-0", "runs/seed-1"]})


def test_agents_that_do_exactly_alike_are_named():
    twin = lambda observation, mask: mask.argmax()  # noqa: E731
    (method,) = bench("pencil", {"mine": [first_legal, "greedy", twin]})["methods"]
    (warning,) = method["warnings"]
    assert "agents 1 and 3" in warning


def test_a_copy_of_a_run_is_drawn_once(caplog):
    shutil.copytree("runs/seed-0", "copy")
    assert legend(["runs/seed-0", "runs/seed-1", "copy"]) == ["ppo: mean and range of 2 runs"]
    assert "copy repeats another run" in caplog.text


def test_a_run_that_has_logged_nothing_has_no_cost():
    log = Path("runs/seed-0/progress.csv")
    headings = log.read_text().splitlines()[0]
    log.write_text(headings + "\n")
    (method,) = bench("pencil", ["runs/seed-0"])["methods"]
    assert method["training_steps"] is None


@pytest.mark.parametrize(("seeds", "stated"), [(3, 1 / 2), (5, 2 / 3)])
def test_the_coverage_is_as_stated_when_one_seed_in_five_fails(seeds, stated):
    rng = np.random.default_rng(seeds)
    truth = 0.8 * 0.9 + 0.2 * 0.1
    covered = []
    for _ in range(400):
        skills = rng.choice([0.9, 0.1], size=(seeds, 1), p=[0.8, 0.2])
        successes = rng.random((seeds, 200)) < skills
        _, (low, high) = mean_score(successes.astype(float))
        covered.append(low <= truth <= high)
    assert np.mean(covered) == pytest.approx(stated, abs=0.06)
