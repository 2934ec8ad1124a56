"""Training a user's own torch module, and a user's own Trainer."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from tiny_runs import (
    FORMATS,
    ROOT,
    TINY_ALPHAZERO,
    TINY_DISTILL,
    TINY_PENCIL_PPO,
    TINY_ROLLOUTS,
    weights,
)
from torch import nn

from blackhole_rl.agents import learned, load
from blackhole_rl.envs import make_game
from blackhole_rl.evaluation import plot_curves
from blackhole_rl.evaluation.runs import read_log
from blackhole_rl.networks.user_module import make_module, wrap
from blackhole_rl.training import Settings, Trainer, train, train_seeds

DQN = f"{ROOT}/examples/dqn.py:DQN"
RESIDUAL = f"{ROOT}/examples/own_network.py:Residual"

SMALL_BOARD = make_game("pencil", rows=5)
COMPACT = TINY_ROLLOUTS | {"encoding": "compact"}
RUNS = {
    "pencil ppo": (SMALL_BOARD, "ppo", TINY_PENCIL_PPO),
    "alphazero": (SMALL_BOARD, "alphazero", TINY_ALPHAZERO),
    "distill": (SMALL_BOARD, "distill", TINY_DISTILL),
    "solitaire ppo": (make_game("solitaire"), "ppo", COMPACT | {"cards": "6,12,all"}),
    "td": (
        make_game("solitaire", hidden=True),
        "td",
        COMPACT | {"cards": [9, 18], "hidden": True, "envs": 8},
    ),
}


# Networks


class Awkward(nn.Module):
    """Has dropout, batch norm, tied weights, a tensor that is no buffer, and values [batch, 1]."""

    def __init__(self, observation_size, actions):
        super().__init__()
        self.scale = torch.full((8,), 0.5)
        self.body = nn.Sequential(
            nn.Linear(observation_size, 8), nn.BatchNorm1d(8), nn.Dropout(0.3), nn.Linear(8, 8)
        )
        self.again = self.body[3]
        self.policy = nn.Linear(8, actions)
        self.value = nn.Linear(8, 1)

    def forward(self, observations):
        hidden = self.again(self.body(observations) * self.scale)
        return self.policy(hidden), self.value(hidden)


def stop(row):
    raise KeyboardInterrupt


def best_legal_actions(module, observations, masks):
    logits, _ = module(torch.from_numpy(observations))
    return np.where(masks, logits.detach().numpy(), -np.inf).argmax(1)


@pytest.mark.parametrize(("game", "algo", "options"), RUNS.values(), ids=RUNS)
def test_every_algorithm_trains_resumes_and_plays_a_users_network(tmp_path, game, algo, options):
    whole = tmp_path / "whole"
    cut = tmp_path / "cut"
    train(game.name, algo, out=whole, network=Awkward, **options)
    with pytest.raises(KeyboardInterrupt):
        train(game.name, algo, out=cut, network=Awkward, callback=stop, **options)
    assert weights(cut) != weights(whole)

    with pytest.raises(ValueError, match="'Awkward': name it again"):
        train(game.name, out=cut, resume=True)
    train(game.name, out=cut, resume=True, network=Awkward)
    assert weights(cut) == weights(whole)

    agents = [
        learned.from_checkpoint(game, cut, Awkward),
        learned.net(game, cut, network=Awkward),
        learned.search(game, cut, evaluations=60, network=Awkward),
    ]
    observations, masks = game.view(game.initial(3, seed=0))
    for agent in agents:
        moves = agent.act_batch(observations, masks)
        assert masks[range(3), moves].all()


@pytest.fixture(scope="module")
def residual_run(tmp_path_factory):
    out = tmp_path_factory.mktemp("residual")
    train("pencil", out=out, network=RESIDUAL, **TINY_PENCIL_PPO | {"steps": 32})
    return out


def test_a_checkpoint_loads_only_when_its_class_is_named(residual_run):
    namesake = type("Residual", (Awkward,), {})
    rng_state = torch.get_rng_state()
    with pytest.raises(ValueError, match="'Residual', whose class you must name"):
        load("pencil", residual_run, rows=5)
    with pytest.raises(ValueError, match="'Residual', not 'Awkward'"):
        load("pencil", residual_run, rows=5, network=Awkward)
    with pytest.raises(ValueError, match="does not fit Residual as it is now written"):
        load("pencil", residual_run, rows=5, network=namesake)
    with pytest.raises(ValueError, match="started with network Residual, not mlp"):
        train("pencil", out=residual_run, resume=True, network="mlp")
    assert torch.equal(rng_state, torch.get_rng_state())


def test_a_loaded_checkpoint_plays_as_its_module_does(residual_run):
    rng_state = torch.get_rng_state()
    agent = learned.from_checkpoint(SMALL_BOARD, residual_run, RESIDUAL)
    assert torch.equal(rng_state, torch.get_rng_state())

    after_each_first_move, _, _ = SMALL_BOARD.step(SMALL_BOARD.initial(15), range(15))
    observations, masks = SMALL_BOARD.view(after_each_first_move)
    expected = best_legal_actions(agent.network.module, observations, masks)
    assert np.array_equal(agent.act_batch(observations, masks), expected)


@pytest.mark.parametrize("hidden", [False, True])
def test_a_compact_networks_best_action_is_the_move_that_is_played(hidden):
    compact = make_game("solitaire", encoding="compact", hidden=hidden, cards=30)
    states = compact.initial(200, seed=0)
    module = make_module(compact, "mlp")
    expected, _, _ = compact.step(states, best_legal_actions(module, *compact.view(states)))

    standard = compact.standard
    agent = learned.network_agent(wrap(compact, "policy", module), "policy")
    played, _, _ = standard.step(states, agent.act_batch(*standard.view(states)))
    assert np.array_equal(compact.key(played), compact.key(expected))


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        ("resnet", "mlp, graph or file.py:Class"),
        ("nowhere.py:Net", "cannot import"),
        (3, "not 3"),
        (nn.ReLU, r"made by ReLU\(observation_size, actions\)"),
        (
            nn.Linear,
            r"must return logits \[batch, 21\] and values \[batch\], .* returned \[3, 21\]",
        ),
    ],
)
def test_a_bad_network_is_refused_before_anything_is_written(tmp_path, network, cause):
    with pytest.raises(ValueError, match=cause):
        train("pencil", out=tmp_path / "run", network=network)
    assert not list(tmp_path.iterdir())


def test_an_encoding_brings_the_mlp_which_needs_no_naming_again(blackhole):
    start = "train solitaire --cards 18 --steps 32 --envs 8 --rollout-steps 4"
    start += " --evaluation-games 2 --width 8"
    assert blackhole(f"{start} --encoding compact --out run").status == 0

    resume = "train solitaire --out run --resume"
    resumed = blackhole(f"{resume} --cards 18 --steps 64 --json").json
    assert resumed["rules"]["cards"] == 18
    assert resumed["rules"]["encoding"] == "compact"
    assert resumed["steps"] == 64
    assert "cards [18], not [18, None]" in blackhole(f"{resume} --cards 18,all").err

    for agent in ("run", "net:weights=run"):
        flags = "--deals 1-3 --no-baselines --no-analysis --json"
        result = blackhole(f"evaluate solitaire {agent} {flags}").json
        assert result["errors"] == 0
        assert result["illegal_moves"] == 0

    assert blackhole(f"{start} --out built-in").status == 0
    (axes,) = plot_curves(["run", "built-in"], metric="of_winnable").axes
    assert "network=mlp" in axes.get_legend().get_texts()[0].get_text()


def test_a_stored_run_of_a_users_network_loads_and_resumes(tmp_path):
    run = shutil.copytree(FORMATS / "run-v1-network", tmp_path / "run")
    assert learned.from_checkpoint(make_game("solitaire"), run, Awkward).network.name == "Awkward"
    assert train("solitaire", out=run, resume=True, network=Awkward, steps=96)["steps"] == 96


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"algo": "code.py:Thing"}, "name it again"),
        ({"network": "code.py:Thing"}, "name it again"),
        ({"settings": {"network": "code.py:Thing"}}, "a setting that ppo does not"),
    ],
)
def test_nothing_that_a_run_folder_names_is_imported(blackhole, change, cause):
    shutil.copytree(FORMATS / "run-v1", "run")
    Path("code.py").write_text("open('imported', 'w').close()")
    plan = Path("run/run.json")
    plan.write_text(json.dumps(json.loads(plan.read_text()) | change))

    assert cause in blackhole("train pencil --out run --resume").err
    assert not Path("imported").exists()


# Algorithms


class RecorderSettings(Settings):
    betas: tuple[float, float] = (0.9, 0.99)


class Recorder(Trainer):
    """Logs how many cards its games start with. It learns nothing, and has no optimizer."""

    settings_type = RecorderSettings

    def train_iteration(self):
        self.steps += 1
        (observation,) = self.game.observe(self.initial(1))
        return {"cards": np.count_nonzero(observation[:51])}


def test_a_curriculum_shares_the_steps_and_its_last_stage_is_evaluated(tmp_path):
    rows = []
    options = {"steps": 6, "checkpoint_every": 1, "evaluation_games": 20, "width": 4}
    train("solitaire", Recorder, out=tmp_path, cards=[30, None, 1], callback=rows.append, **options)

    assert [row["train/cards"] for row in rows] == [30, 30, 51, 51, 1, 1]
    for row in rows:
        assert row["evaluation/of_winnable"] == 1
        assert row["evaluation/mean_cards"] == 1
    assert rows == read_log(tmp_path)


def test_seeds_of_a_users_algorithm_resume(tmp_path):
    options = {"out": tmp_path, "network": Awkward, "evaluation_games": 2, "betas": (0.5, 0.6)}
    train_seeds("solitaire", Recorder, seeds=[0], steps=1, cards="3,4", **options)
    result = train_seeds("solitaire", Recorder, seeds=[0, 1], steps=2, resume=True, **options)

    assert len(result["runs"]) == 2
    for run in result["runs"]:
        assert run["algo"] == "Recorder"
        assert run["steps"] == 2
        assert run["rules"]["cards"] == 4


class Idle(Trainer):
    def train_iteration(self):
        return {}


def test_an_algorithm_that_takes_no_step_is_stopped(tmp_path):
    with pytest.raises(ValueError, match=r"must add to self\.steps"):
        train("pencil", Idle, out=tmp_path, rows=2)


@pytest.mark.parametrize("algo", [Trainer, dict, 3])
def test_an_algorithm_must_be_a_whole_trainer(tmp_path, algo):
    with pytest.raises(ValueError, match="algo must be"):
        train("pencil", algo, out=tmp_path)


FAULTY_CODE = """
import numpy as np
from torch import nn
from blackhole_rl.training import Trainer

class BadShapes(Trainer):
    def train_iteration(self):
        return np.zeros(2) + np.zeros(3)

class BadAction(Trainer):
    def train_iteration(self):
        return self.game.step(self.initial(1), [99])

class BadMemory(Trainer):
    def train_iteration(self):
        self.steps += 1
        return {}

    def restore_memory(self, memory):
        self.buffer = memory["bufer"]

class BadInUpdates(nn.Linear):
    def forward(self, observations):
        if self.training and len(observations) > 20:  # so that it passes the opening checks
            raise ValueError("a slip")
        logits = super().forward(observations)
        return logits, logits[:, 0]
"""
TRAIN_FAULTY_CODE = "train pencil --rows 2 --steps 1 --evaluation-games 2 --out run"


@pytest.mark.parametrize(
    "flags", ["--algo faulty.py:BadShapes", "--network faulty.py:BadInUpdates --envs 2"]
)
def test_a_users_own_error_is_not_taken_for_bad_input(blackhole, flags):
    Path("faulty.py").write_text(FAULTY_CODE)
    with pytest.raises(ValueError) as raised:
        blackhole(f"{TRAIN_FAULTY_CODE} {flags}")
    assert raised.traceback[-1].path.name == "faulty.py"


def test_our_refusal_of_a_trainers_call_shows_its_line(blackhole):
    Path("faulty.py").write_text(FAULTY_CODE)
    result = blackhole(f"{TRAIN_FAULTY_CODE} --algo faulty.py:BadAction")
    assert result.status == 2
    assert "self.game.step(self.initial(1), [99])" in result.err


def test_an_error_in_restoring_a_trainers_memory_shows_its_line(blackhole):
    Path("faulty.py").write_text(FAULTY_CODE)
    command = f"{TRAIN_FAULTY_CODE} --algo faulty.py:BadMemory"
    assert blackhole(command).status == 0
    result = blackhole(f"{command} --resume")
    assert result.status == 2
    assert 'memory["bufer"]' in result.err


def test_the_dqn_example_learns_and_resumes_exactly(tmp_path):
    whole = tmp_path / "whole"
    halfway = tmp_path / "halfway"

    def copy_the_first_checkpoint(row):
        if not halfway.exists():
            shutil.copytree(whole, halfway, ignore=shutil.ignore_patterns(".lock"))

    options = {"encoding": "compact", "cards": 18, "evaluation_games": 300}
    options |= {"steps": 16_000, "checkpoint_every": 8000, "width": 64}
    options |= {"envs": 32, "updates": 6, "batch_size": 128, "learning_rate": 0.01}
    result = train("solitaire", DQN, out=whole, callback=copy_the_first_checkpoint, **options)
    assert result["best"]["evaluation/of_winnable"] > 0.3  # random play wins 17%
    assert isinstance(load("solitaire", whole), learned.PolicyAgent)

    assert weights(halfway) != weights(whole)
    train("solitaire", DQN, out=halfway, resume=True)
    assert weights(halfway) == weights(whole)
