"""Training from the rules alone: `network="graph"`, `augment` and `deals`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from tiny_runs import TINY_ALPHAZERO, TINY_DISTILL, TINY_PENCIL_PPO, TINY_ROLLOUTS, log, weights
from torch import nn

from blackhole_rl import networks
from blackhole_rl.agents import action_values, load
from blackhole_rl.envs import Board, make_game
from blackhole_rl.evaluation import evaluate_solitaire, pooling, runs
from blackhole_rl.evaluation.pencil.holdout import kept_from_training
from blackhole_rl.training import Settings, Trainer, train, train_seeds
from blackhole_rl.training.algorithms.replay import Examples
from blackhole_rl.training.plan import read_run_config

POOL = "20001-20003"
RUNS = {
    "pencil ppo": ("pencil", "ppo", TINY_PENCIL_PPO),
    "alphazero": ("pencil", "alphazero", TINY_ALPHAZERO),
    "distill": ("pencil", "distill", TINY_DISTILL),
    "solitaire ppo": ("solitaire", "ppo", TINY_ROLLOUTS | {"deals": POOL}),
    "td": ("solitaire", "td", TINY_ROLLOUTS | {"deals": POOL}),
    "hidden td": ("solitaire", "td", TINY_ROLLOUTS | {"hidden": True}),
}


def interrupt(row):
    raise KeyboardInterrupt


def new_trainer(name, **options):
    game, algo, settings = RUNS[name]
    run = read_run_config(game, settings | {"algo": algo, "network": "mlp"} | options)
    trainer = run.trainer_type(run.stages[0], run.settings, run.make_network())
    trainer.begin_interval(np.random.default_rng(0))
    return trainer


@pytest.mark.parametrize("name", RUNS)
def test_an_augmented_graph_run_resumes_exactly_and_loads_unnamed(tmp_path, name):
    game, algo, settings = RUNS[name]
    options = settings | {"network": "graph", "augment": True, "steps": 64}
    whole = train(game, algo, out=tmp_path / "whole", **options)
    with pytest.raises(KeyboardInterrupt):
        train(game, algo, out=tmp_path / "cut", callback=interrupt, **options)
    train(game, out=tmp_path / "cut", resume=True)
    assert whole["network"] == "graph"
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")
    assert log(tmp_path / "cut") == log(tmp_path / "whole")

    ordinary = make_game(game, **whole["rules"]).standard
    observations, masks = ordinary.view(ordinary.initial(4, seed=0))
    moves = load(game, whole["run"], **ordinary.rules).act_batch(observations, masks)
    assert masks[np.arange(4), moves].all()


@pytest.mark.parametrize("name", ["pencil ppo", "td"])
def test_a_copy_of_the_graph_network_trains_as_a_users_own(tmp_path, name):
    game, algo, settings = RUNS[name]
    copy = shutil.copy(Path(networks.__file__).parent / game / "graph.py", tmp_path / "mine.py")
    network = f"{copy}:{game.title()}Graph"
    train(game, algo, network=network, out=tmp_path / "run", **settings)
    rules = {"rows": settings["rows"]} if game == "pencil" else {}
    agent = load(game, tmp_path / "run", network=network, **rules)
    assert agent.network.name == f"{game.title()}Graph"


def test_graph_refuses_the_compact_encoding(blackhole, tmp_path):
    refusal = blackhole("train solitaire --network graph --encoding compact --out run")
    assert refusal.status == 2
    assert "graph cannot read the compact encoding" in refusal.err
    assert not (tmp_path / "run").exists()


def test_seeds_pool_only_with_the_same_network_augmentation_and_deals(tmp_path):
    options = RUNS["td"][2] | {"network": "graph", "steps": 16}
    train_seeds("solitaire", algo="td", out=tmp_path, seeds=[0], **options)
    train_seeds("solitaire", out=tmp_path, seeds=[0, 1], resume=True)
    first, second = map(runs.read_plan, runs.run_folders(tmp_path))
    assert pooling.difference(first, second) is None

    for name, value in {"network": "mlp", "augment": True, "deals": "20001-20002"}.items():
        train("solitaire", "td", out=tmp_path / name, **options | {name: value})
        assert name in pooling.difference(first, runs.read_plan(tmp_path / name))


# Augmentation


def test_replayed_targets_follow_their_positions():
    trainer = new_trainer("distill", augment=True, batch_size=200)
    game = trainer.game
    rng = np.random.default_rng(0)
    states = game.initial(40)
    for _ in range(8):
        states, _, _ = game.step(states, (game.legal(states) * rng.random((40, 15))).argmax(axis=1))
    labels = action_values(game, states)
    trainer.remember([Examples(states, labels, np.nanmax(labels, axis=1))])

    batch = trainer.draw_batch()
    assert len(np.unique(batch.states, axis=0)) > len(states)
    assert not kept_from_training(batch.states, game.rows).any()
    np.testing.assert_array_equal(batch.targets, action_values(game, batch.states))
    np.testing.assert_array_equal(batch.values, np.nanmax(batch.targets, axis=1))


@pytest.mark.parametrize("name", ["pencil ppo", "solitaire ppo"])
def test_augmented_ppo_stays_on_policy(name):
    trainer = new_trainer(name, augment=True, learning_rate=0, envs=32)
    metrics = trainer.train_iteration()  # whose env raises at an illegal move
    assert metrics["approx_kl"] < 1e-9

    rollout = trainer.model.rollout_buffer
    masks = trainer.game.legal(trainer.game.decode_visible(rollout.observations))
    assert (rollout.action_masks == masks).all()


def test_augmented_ppo_plays_the_move_that_it_chose():
    trainer = new_trainer("solitaire ppo", augment=True, envs=64)
    game = trainer.game
    states = game.decode(trainer.env.reset())
    assert len(np.unique(states, axis=0)) == 64
    moves = game.legal(states).argmax(axis=1)
    expected, _, done = game.step(states, moves)
    observations, _, ended, _ = trainer.env.step(moves)
    assert (ended == done).all()
    assert (game.key(game.decode(observations)) == game.key(expected))[~done].all()


class Watcher(nn.Module):
    """Keeps the observations that it learns from."""

    def __init__(self, observation_size, actions):
        super().__init__()
        self.linear = nn.Linear(observation_size, actions + 1)
        self.learned = []

    def forward(self, observations):
        if self.training:
            self.learned.append(observations.numpy())
        outputs = self.linear(observations)
        return outputs[:, 1:], outputs[:, 0]


def test_augmented_td_learns_from_images_of_its_afterstates():
    game = make_game("solitaire")
    first_batches = []
    for augment in (False, True):
        trainer = new_trainer("td", augment=augment, network=Watcher, batch_size=1000, envs=16)
        trainer.network.module.linear.weight.data.zero_()
        trainer.network.module.linear.bias.data.zero_()
        trainer.train_iteration()
        first_batches.append(game.decode(trainer.network.module.learned[0]))
    plain, images = first_batches
    assert (game.key(images) == game.key(plain)).all()
    assert (images != plain).any(axis=1).all()


# Pools


@pytest.mark.parametrize("name", ["solitaire ppo", "td"])
def test_a_trainer_starts_only_from_its_pool(name):
    trainer = new_trainer(name, envs=64)
    starts = trainer.states if name == "td" else trainer.game.decode(trainer.env.reset())
    pool = {Board.deal(number).state().tobytes() for number in (20001, 20002, 20003)}
    assert {start.tobytes() for start in starts} == pool


def test_a_run_logs_its_pool_as_evaluate_scores_it(blackhole, caplog):
    flags = "--steps 16 --envs 4 --rollout-steps 4 --evaluation-games 20 --network mlp --augment"
    result = blackhole(f"train solitaire --deals 20001-20010 {flags} --out run --json").json
    assert "overlaps" not in caplog.text
    scored = evaluate_solitaire("run", "20001-20010", beside=(), analysis=False)
    assert result["best"]["evaluation/pool_win_rate"] == scored["win_rate"]
    assert result["best"]["evaluation/pool_mean_cards"] == pytest.approx(scored["mean_cards"])

    train("solitaire", out="run", resume=True, deals=range(20001, 20011))
    with pytest.raises(ValueError, match="started with deals '20001-20010', not '1-5'"):
        train("solitaire", out="run", resume=True, deals="1-5")


@pytest.mark.parametrize(
    ("deal", "tests"),
    [(4000, {"benchmark", "published"}), (10_000, {"published"}), (2_000_002, {"validation"})],
)
def test_a_pool_that_overlaps_a_test_is_warned_of(tmp_path, caplog, deal, tests):
    train("solitaire", "td", out=tmp_path, **TINY_ROLLOUTS | {"steps": 16}, deals=[deal, 50_000])
    names = ("benchmark", "published", "validation")
    assert {name for name in names if name in caplog.messages[0]} == tests


def test_a_number_that_may_be_meant_as_a_pools_size_is_warned_of(tmp_path, caplog):
    train("solitaire", "td", out=tmp_path, **TINY_ROLLOUTS | {"steps": 16}, deals="50000")
    assert "deal 50000 alone" in caplog.text


class OwnSettings(Settings):
    augment: str = "no"
    deals: int = 1


class OwnTrainer(Trainer):
    settings_type = OwnSettings

    def train_iteration(self):
        self.steps += 1
        return {"deals": self.settings.deals}


def test_a_users_settings_keep_the_new_names(blackhole, tmp_path):
    command = f"train solitaire --algo {__file__}:OwnTrainer --out run --set deals=7"
    assert blackhole(f"{command} --set augment=x --steps 1 --evaluation-games 2").status == 0
    assert blackhole(f"{command} --resume --steps 2 --json").json["best"]["train/deals"] == 7
    plan = json.loads((tmp_path / "run/run.json").read_text())
    assert plan["settings"]["augment"] == "x"
    assert "deals" not in plan["rules"]
