"""Training several seeds, and sharing the work."""

from pathlib import Path

import pytest
from tiny_runs import TINY_PENCIL_PPO, weights

from blackhole_rl.core.checks import InputError
from blackhole_rl.core.workers import Workers
from blackhole_rl.training import train, train_seeds
from blackhole_rl.training.algorithms import distill


@pytest.mark.slow
def test_seeds_resume_in_workers_to_the_runs_they_would_be_alone(blackhole):
    train_seeds("pencil", seeds=[0], out="many", **TINY_PENCIL_PPO)
    command = "train pencil --seeds 0-1 --out many"
    assert "--resume" in blackhole(command).err
    assert "was started with width" in blackhole(f"{command} --resume --width 9").err

    result = blackhole(f"{command} --resume --workers 2 --json").json
    assert [run["seed"] for run in result["runs"]] == [0, 1]

    train("pencil", out="alone", seed=1, **TINY_PENCIL_PPO)
    assert weights("many/seed-1") == weights("alone")
    assert weights("many/seed-1") != weights("many/seed-0")


@pytest.mark.parametrize(
    "flags", ["--seeds 4-0", "--seeds x", "--seeds 0-99999999999", "--seeds 0-1 --seed 2"]
)
def test_bad_seeds_are_refused_before_anything_is_written(blackhole, flags):
    result = blackhole(f"train pencil --out many {flags}")
    assert result.status == 2
    assert "seeds" in result.err
    assert not Path("many").exists()


def test_with_one_seed_the_workers_do_the_labelling(blackhole, monkeypatch):
    def label(game, states, workers):
        raise InputError(f"labelled by {workers}")

    monkeypatch.setattr(distill, "label", label)
    flags = "--rows 5 --positions 10 --evaluation-games 2 --workers 3"
    assert str(Workers(3)) in blackhole(f"train pencil --algo distill {flags}").err


@pytest.mark.parametrize("line", ['out = "there"', "resume = true", 'device = "cuda"'])
def test_a_config_holds_only_settings(tmp_path, line):
    config = tmp_path / "settings.toml"
    config.write_text(line)
    with pytest.raises(ValueError, match="unknown setting"):
        train_seeds("pencil", seeds="0-1", out=tmp_path / "runs", config=config)
