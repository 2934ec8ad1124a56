import shlex

from blackhole_rl.agents.base import RandomAgent
from blackhole_rl.training.algorithms.ppo import PPOTrainer


def stop(*arguments):
    raise KeyboardInterrupt


def test_the_command_shown_after_ctrl_c_resumes_the_run(blackhole, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(PPOTrainer, "train_iteration", stop)
        stopped = blackhole("train pencil --steps 64 --envs 4 --evaluation-games 2 --out 'my run'")
    assert stopped.status == 130
    again = shlex.split(stopped.err.partition("To go on: blackhole")[2])
    assert blackhole(shlex.join([*again, "--json"])).json["run"] == "my run"


def test_a_crashing_agent_is_named_under_the_table(blackhole, monkeypatch):
    monkeypatch.setattr(RandomAgent, "_choose", lambda *_: 1 / 0)
    for command in (
        "pencil random --against greedy --games 4",
        "pencil greedy --against random --games 4",
        "solitaire random --deals 1-4 --no-baselines",
    ):
        out = blackhole(f"evaluate {command}").out
        assert "random forfeited 4 of its games. The first: ZeroDivisionError" in out


def test_the_pencil_table_fits_80_columns(blackhole):
    out = blackhole("evaluate pencil heuristic --against heuristic").out
    assert "as first" in out
    assert "as second" in out
    assert max(map(len, out.splitlines())) <= 80
