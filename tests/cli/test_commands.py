from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from blackhole_rl.training import run_demo

TINY = "--steps 64 --envs 4 --width=4 --batch-size 32 --evaluation-games 4"


def test_train_then_evaluate_the_checkpoint(blackhole):
    trained = blackhole(f"train pencil --algo ppo {TINY} --seed 1 --out run --json").json
    options = "--against random --games 10 --positions 20 --json"
    checkpoint = Path(trained["checkpoint"]).as_posix()
    result = blackhole(f"evaluate pencil {checkpoint} {options}").json
    assert result["wins"] + result["draws"] + result["losses"] == result["games"] == 10
    assert "was trained for the pencil game" in blackhole("evaluate solitaire run").err


def test_tables_show_the_figures_of_the_json(blackhole):
    command = "evaluate pencil greedy --against random --games 20 --positions 20"
    result = blackhole(f"{command} --json").json
    assert "{wins}-{draws}-{losses}".format(**result) in blackhole(command).out
    result = blackhole("evaluate solitaire heuristic --deals 1-20 --json").json
    assert f"{result['win_rate']:.1%}" in blackhole("evaluate solitaire heuristic --deals 1-20").out


@pytest.mark.slow
def test_the_demo_trains_both_games_and_shows_the_baselines(blackhole, monkeypatch):
    monkeypatch.setattr("blackhole_rl.training.demo._STEPS", {"pencil": 1, "solitaire": 1})
    monkeypatch.setattr("blackhole_rl.training.demo._GAMES", 4)
    out = blackhole("demo").out
    assert out.count(" heuristic  ") == 2
    assert f"--against {Path('runs/demo-1/pencil')}" in out

    # The command trains the pencil game in a second process, which must change nothing.
    run_demo("serial")
    for game in ("pencil", "solitaire"):
        parallel = load_file(f"runs/demo-1/{game}/latest.safetensors")
        serial = load_file(f"serial/{game}/latest.safetensors")
        np.testing.assert_equal(parallel, serial)


@pytest.mark.parametrize("used", ["pencil", "solitaire"])
def test_the_demo_refuses_a_used_folder_before_it_trains_either_game(blackhole, used):
    Path("demo", used).mkdir(parents=True)
    Path("demo", used, "notes.txt").write_text("mine")
    assert "already exists" in blackhole("demo --out demo").err
    assert [path.name for path in Path("demo").iterdir()] == [used]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train chess", "game must be"),
        ("train pencil --algo magic", "algo must be"),
        ("train pencil --speed 3", "--speed"),
        ("train pencil --steps 0", "steps must be"),
        ("train pencil --learning-rate nan", "learning_rate must be"),
        ("train pencil --device cuda:99", "'cuda:99' is not available"),
        ("train pencil --config missing.toml", "missing.toml"),
        ("train pencil --out nowhere --resume", "not a run folder"),
        ("train solitaire --rows 5", "no option 'rows'"),
        ("evaluate pencil random --games -1", "games must be"),
        ("evaluate pencil random --games many", "--games"),
        ("evaluate pencil random --rows 4", "rows must be"),
        ("evaluate solitaire random --deals 9-1", "rising range"),
        ("play solitaire --deal 0", "deal number"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_writes_nothing(blackhole, tmp_path, command, cause):
    result = blackhole(command)
    assert result.status == 2
    assert result.out == ""
    assert result.err.count("\n") == 1
    assert cause in result.err
    assert not list(tmp_path.iterdir())


def test_set_gives_a_setting_that_has_no_flag(blackhole):
    assert "unknown setting 'target_every'" in blackhole("train pencil --set target_every=3").err
    assert "NAME=VALUE" in blackhole("train pencil --set out=elsewhere").err
