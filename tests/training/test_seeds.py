from pathlib import Path

import pytest

from blackhole_rl.core.jobs import Workers
from blackhole_rl.training import train, train_seeds
from blackhole_rl.training.algorithms import distill

TINY = {
    "checkpoint_every": 160,
    "evaluation_games": 2,
    "width": 8,
    "layers": 1,
    "envs": 16,
    "batch_size": 64,
}


def weights(folder):
    return Path(folder, "latest.safetensors").read_bytes()


@pytest.mark.slow
def test_seeds_resume_in_workers_to_the_runs_they_would_be_alone(blackhole):
    train_seeds("pencil", seeds=[0], out="many", steps=320, **TINY)
    assert "--resume" in blackhole("train pencil --seeds 0-1 --out many").err
    assert (
        "was started with width"
        in blackhole("train pencil --seeds 0-1 --out many --resume --width 9").err
    )
    result = blackhole("train pencil --seeds 0-1 --out many --resume --workers 2 --json").json
    assert [run["seed"] for run in result["runs"]] == [0, 1]
    train("pencil", out="alone", seed=1, steps=320, **TINY)
    assert weights("many/seed-0") != weights("many/seed-1") == weights("alone")


@pytest.mark.parametrize(
    "flags", ["--seeds 4-0", "--seeds x", "--seeds 0-99999999999", "--seeds 0-1 --seed 2"]
)
def test_bad_seeds_are_refused_before_anything_is_written(blackhole, flags):
    done = blackhole(f"train pencil --out many {flags}")
    assert done.status == 2 and "seeds" in done.err and not Path("many").exists()


def test_with_one_seed_the_workers_do_the_labelling(blackhole, monkeypatch):
    def label(game, states, workers):
        raise ValueError(f"labelled by {workers}")

    monkeypatch.setattr(distill, "label", label)
    assert (
        str(Workers(3))
        in blackhole("train pencil --algo distill --rows 5 --positions 10 --workers 3").err
    )


@pytest.mark.parametrize("line", ['out = "there"', "resume = true", 'device = "cuda"'])
def test_a_config_holds_only_settings(tmp_path, line):
    (tmp_path / "settings.toml").write_text(line)
    with pytest.raises(ValueError, match="unknown setting"):
        train_seeds("pencil", seeds="0-1", out=tmp_path / "runs", config=tmp_path / "settings.toml")
