"""The scripts in benchmarks/ fit the library, and the published results fit their files."""

import importlib
import json
import runpy
import sys
from pathlib import Path

import pytest

from blackhole_rl.evaluation.runs import read_log, read_plan
from blackhole_rl.training import train_seeds

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
SCRIPTS = sorted(BENCHMARKS.glob("*.py"))


@pytest.fixture(autouse=True)
def scripts_can_import_each_other(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)


@pytest.fixture
def reference():
    return importlib.import_module("reference")


def run_reference(reference, monkeypatch, *flags):
    monkeypatch.setattr(sys, "argv", ["reference.py", *flags])
    reference.main()


def test_every_script_finds_the_names_that_it_imports():
    for script in SCRIPTS:
        runpy.run_path(str(script))


def test_the_results_page_is_what_the_published_files_give(reference, tmp_path, monkeypatch):
    published_page = reference.results_page.PAGE.read_text("utf-8")
    page = tmp_path / "results.md"
    page.write_text(
        "<!-- reference -->\nold\n<!-- end -->\n\n<!-- exploit -->\nold\n<!-- end -->", "utf-8"
    )
    (tmp_path / "images").mkdir()
    monkeypatch.setattr(reference.results_page, "PAGE", page)

    run_reference(reference, monkeypatch, "--only")
    scores, exploits = page.read_text("utf-8").split("<!-- end -->\n\n")
    assert f"{scores}<!-- end -->" in published_page
    assert exploits in published_page
    assert (tmp_path / "images" / "reference.png").exists()


def test_the_published_runs_are_those_that_the_script_trains(reference, tmp_path, monkeypatch):
    unpacked = tmp_path / "unpacked"
    run_reference(reference, monkeypatch, "--unpack", str(unpacked))

    for task in reference.TASKS:
        for method, options in reference.methods(task).items():
            for seed in range(5):
                run = unpacked / task / method / f"seed-{seed}"
                plan = read_plan(run)
                assert plan["algo"] == options["algo"]
                assert plan["seed"] == seed
                assert plan["settings"]["steps"] == options["steps"]
                assert len(read_log(run)) == reference.CHECKPOINTS


def test_unpacking_refuses_a_folder_that_exists(reference, tmp_path, monkeypatch, capsys):
    with pytest.raises(SystemExit):
        run_reference(reference, monkeypatch, "--unpack", str(tmp_path))
    assert "exists already" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_publishing_a_task_keeps_every_figure_in_three_files(reference, tmp_path, monkeypatch):
    runs = tmp_path / "runs"
    tiny = {"steps": 32, "checkpoint_every": 16, "evaluation_games": 2, "cards": 6}
    tiny_network = {"network": "mlp", "width": 8, "envs": 4, "rollout_steps": 4, "batch_size": 16}
    for algo in ("ppo", "td"):  # which log different metrics
        train_seeds("solitaire", algo, seeds="0-1", out=runs / algo, **tiny, **tiny_network)
    (runs / "bench").mkdir()
    (runs / "bench" / "bench.json").write_text(json.dumps({"task": "tiny"}))
    monkeypatch.setattr(reference, "PUBLISHED", tmp_path / "published")

    reference.publish_task("tiny", runs)
    published = tmp_path / "published" / "tiny"
    files = sorted(path.name for path in published.iterdir())
    assert files == ["bench.json", "progress.csv", "runs.json"]

    unpacked = tmp_path / "unpacked"
    reference.reference_logs.unpack(published, unpacked)
    for run in ("ppo/seed-0", "ppo/seed-1", "td/seed-0", "td/seed-1"):
        assert read_plan(unpacked / run) == read_plan(runs / run)
        assert read_log(unpacked / run) == read_log(runs / run)
