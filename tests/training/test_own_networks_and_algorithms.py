import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from blackhole_rl.agents import learned, load
from blackhole_rl.envs import make_game
from blackhole_rl.evaluation import plot_curves
from blackhole_rl.evaluation.runs import read_log
from blackhole_rl.networks.user_module import make_module, wrap
from blackhole_rl.training import Settings, Trainer, train, train_seeds

ROOT = Path(__file__).parents[2]
DQN, RESIDUAL = f"{ROOT}/examples/dqn.py:DQN", f"{ROOT}/examples/own_network.py:Residual"
TINY = {"steps": 128, "checkpoint_every": 64, "evaluation_games": 2, "batch_size": 16}
ROLLOUTS = TINY | {"envs": 8, "rollout_steps": 4}
RUNS = {
    "pencil ppo": ROLLOUTS | {"rows": 5},
    "pencil alphazero": TINY | {"rows": 5, "games": 4, "simulations": 4, "replay_ratio": 1},
    "pencil distill": TINY | {"rows": 5, "positions": 32, "most_empty": 5, "replay_ratio": 1},
    "solitaire ppo": ROLLOUTS | {"encoding": "compact", "cards": "6,12,all"},
    "solitaire td": ROLLOUTS | {"encoding": "compact", "cards": [9, 18], "hidden": True},
}


class Awkward(nn.Module):
    """Has dropout, batch norm, tied weights, a tensor that is no buffer, and values [batch, 1]."""

    def __init__(self, observation_size, actions):
        super().__init__()
        self.scale = torch.full((8,), 0.5)
        self.body = nn.Sequential(
            nn.Linear(observation_size, 8), nn.BatchNorm1d(8), nn.Dropout(0.3), nn.Linear(8, 8)
        )
        self.again, self.policy, self.value = self.body[3], nn.Linear(8, actions), nn.Linear(8, 1)

    def forward(self, observations):
        hidden = self.again(self.body(observations) * self.scale)
        return self.policy(hidden), self.value(hidden)


def stop(row):
    raise KeyboardInterrupt


def weights(folder):
    return Path(folder, "latest.safetensors").read_bytes()


@pytest.mark.parametrize("run", RUNS)
def test_every_algorithm_trains_resumes_and_plays_a_users_network(tmp_path, run):
    (name, algo), options = run.split(), RUNS[run]
    train(name, algo, out=tmp_path / "whole", network=Awkward, **options)
    with pytest.raises(KeyboardInterrupt):
        train(name, algo, out=tmp_path / "cut", network=Awkward, callback=stop, **options)
    assert weights(tmp_path / "cut") != weights(tmp_path / "whole")
    with pytest.raises(ValueError, match="'Awkward': name it again"):
        train(name, out=tmp_path / "cut", resume=True)
    train(name, out=tmp_path / "cut", resume=True, network=Awkward)
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")

    game, folder = (
        make_game(name, **{key: options[key] for key in ("rows", "hidden") if key in options}),
        tmp_path / "cut",
    )
    observations, masks = game.view(game.initial(3, seed=0))
    for agent in (
        learned.from_checkpoint(game, folder, Awkward),
        learned.net(game, folder, network=Awkward),
        learned.search(game, folder, 60, network=Awkward),
    ):
        assert masks[range(3), agent.act_batch(observations, masks)].all()


def test_a_checkpoint_loads_only_when_its_class_is_named_and_plays_as_the_module_does(tmp_path):
    train("pencil", out=tmp_path, network=RESIDUAL, rows=5, **ROLLOUTS)
    game, before = make_game("pencil", rows=5), torch.get_rng_state()
    with pytest.raises(ValueError, match="'Residual', whose class you must name"):
        load("pencil", tmp_path, rows=5)
    with pytest.raises(ValueError, match="'Residual', not 'Awkward'"):
        learned.from_checkpoint(game, tmp_path, Awkward)
    with pytest.raises(ValueError, match="does not fit Residual as it is now written"):
        learned.from_checkpoint(game, tmp_path, type("Residual", (Awkward,), {}))
    with pytest.raises(ValueError, match="started with network Residual, not mlp"):
        train("pencil", out=tmp_path, resume=True, network="mlp")
    agent = learned.from_checkpoint(game, tmp_path, RESIDUAL)
    assert torch.equal(before, torch.get_rng_state())
    observations, masks = game.view(game.step(game.initial(15), range(15))[0])
    logits = agent.network.module(torch.from_numpy(observations))[0].detach().numpy()
    assert np.array_equal(
        agent.act_batch(observations, masks), np.where(masks, logits, -np.inf).argmax(1)
    )


@pytest.mark.parametrize("hidden", [False, True])
def test_a_compact_networks_best_action_is_the_move_that_is_played(hidden):
    compact = make_game("solitaire", encoding="compact", hidden=hidden, cards=30)
    states, module = compact.initial(200, seed=0), make_module(compact, "mlp")
    logits = module(torch.from_numpy(compact.observe(states)))[0].detach().numpy()
    expected = compact.step(states, np.where(compact.legal(states), logits, -np.inf).argmax(1))[0]
    agent = learned.network_agent(wrap(compact, "policy", module), "policy")
    played = compact.standard.step(states, agent.act_batch(*compact.standard.view(states)))[0]
    assert np.array_equal(compact.key(played), compact.key(expected))


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        ("resnet", "mlp or file.py:Class"),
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
    flags = "--steps 32 --envs 8 --rollout-steps 4 --evaluation-games 2 --width 8"
    assert blackhole(f"train solitaire --encoding compact --cards 18 {flags} --out run").status == 0
    resumed = blackhole("train solitaire --out run --resume --cards 18 --steps 64 --json").json
    assert (resumed["rules"]["cards"], resumed["rules"]["encoding"], resumed["steps"]) == (
        18,
        "compact",
        64,
    )
    assert (
        "cards [18], not [18, None]"
        in blackhole("train solitaire --out run --resume --cards 18,all").err
    )
    for agent in ("run", "net:weights=run"):
        result = blackhole(
            f"evaluate solitaire {agent} --deals 1-3 --no-baselines --no-analysis --json"
        ).json
        assert result["errors"] == result["illegal_moves"] == 0
    assert blackhole(f"train solitaire --cards 18 {flags} --out ours").status == 0
    (axes,) = plot_curves(["run", "ours"], metric="of_winnable").axes
    assert "network=mlp" in axes.get_legend().get_texts()[0].get_text()


def test_a_stored_run_of_a_users_network_loads_and_resumes(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/formats/run-v1-network", tmp_path / "run")
    assert learned.from_checkpoint(make_game("solitaire"), run, Awkward).network.name == "Awkward"
    assert train("solitaire", out=run, resume=True, network=Awkward, steps=96)["steps"] == 96


class RecorderSettings(Settings):
    betas: tuple[float, float] = (0.9, 0.99)


class Recorder(Trainer):
    """Learns nothing, and has no optimizer."""

    settings_type = RecorderSettings

    def train_iteration(self):
        self.steps += 1
        return {"cards": int(self.game.observe(self.initial(1))[0, :51].astype(bool).sum())}


def test_a_curriculum_shares_the_steps_and_its_last_stage_is_evaluated(tmp_path):
    rows, options = [], {"steps": 6, "checkpoint_every": 1, "evaluation_games": 20, "width": 4}
    train("solitaire", Recorder, out=tmp_path, cards=[30, None, 1], callback=rows.append, **options)
    assert [row["train/cards"] for row in rows] == [30, 30, 51, 51, 1, 1]
    assert {(row["evaluation/of_winnable"], row["evaluation/mean_cards"]) for row in rows} == {
        (1, 1)
    }
    assert rows == read_log(tmp_path)


def test_seeds_of_a_users_algorithm_resume(tmp_path):
    options = {"out": tmp_path, "network": Awkward, "evaluation_games": 2, "betas": (0.5, 0.6)}
    train_seeds("solitaire", Recorder, seeds=[0], steps=1, cards="3,4", **options)
    runs = train_seeds("solitaire", Recorder, seeds=[0, 1], steps=2, resume=True, **options)["runs"]
    assert [(run["algo"], run["steps"], run["rules"]["cards"]) for run in runs] == [
        ("Recorder", 2, 4)
    ] * 2


def test_an_algorithm_that_takes_no_step_is_stopped(tmp_path):
    idle = type("Idle", (Trainer,), {"train_iteration": lambda self: {}})
    with pytest.raises(ValueError, match=r"must add to self\.steps"):
        train("pencil", idle, out=tmp_path, rows=2)
    for algo in (Trainer, dict, 3):
        with pytest.raises(ValueError, match="algo must be"):
            train("pencil", algo, out=tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"algo": "code.py:Thing"}, "name it again"),
        ({"network": "code.py:Thing"}, "name it again"),
        ({"settings": {"network": "code.py:Thing"}}, "a setting that ppo does not"),
    ],
)
def test_nothing_that_a_run_folder_names_is_imported(blackhole, change, cause):
    shutil.copytree(ROOT / "tests/fixtures/formats/run-v1", "run")
    Path("code.py").write_text("open('imported', 'w').close()")
    Path("run/run.json").write_text(
        json.dumps(json.loads(Path("run/run.json").read_text()) | change)
    )
    assert cause in blackhole("train pencil --out run --resume").err
    assert not Path("imported").exists()


def test_the_dqn_example_learns_and_resumes_exactly(tmp_path):
    options = {
        "encoding": "compact",
        "cards": 18,
        "steps": 16_000,
        "checkpoint_every": 8000,
        "evaluation_games": 300,
    }
    options |= {"envs": 32, "updates": 6, "batch_size": 128, "learning_rate": 0.01}
    best = train("solitaire", DQN, out=tmp_path / "whole", width=64, **options)["best"]
    with pytest.raises(KeyboardInterrupt):
        train("solitaire", DQN, out=tmp_path / "cut", width=64, callback=stop, **options)
    train("solitaire", DQN, out=tmp_path / "cut", resume=True)
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")
    assert best["evaluation/of_winnable"] > 0.3  # random play wins 17%
    assert isinstance(load("solitaire", tmp_path / "whole"), learned.PolicyAgent)
