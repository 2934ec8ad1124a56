from functools import reduce

import numpy as np
import pytest
import torch

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs.solitaire.board import Board
from blackhole_rl.envs.solitaire.game import Solitaire
from blackhole_rl.training import train
from blackhole_rl.training.algorithms.td import TDSettings, TDTrainer

# Deals with a choice of first moves, even without wrap
BOARDS = [
    board
    for board in map(Board.deal, range(2_000_001, 2_000_100))
    if len(board.playable(False)) > 1
][:8]


class FixedDeals(TDTrainer):
    starts = None

    def initial(self, count):
        return self.starts[self.rng.integers(len(self.starts), size=count)]


def cards_played(agent, boards):
    played, game = [], agent.game
    agent.reseed(0)
    for board in boards:
        while board.playable(game.wrap):
            board = board.play(agent.act(*board.observe(game.hidden, game.wrap)), game.wrap)
        played.append(board.cards_played)
    return played


@pytest.mark.parametrize(
    "game", [Solitaire(), Solitaire(hidden=True), Solitaire(wrap=False)], ids=str
)
def test_it_learns_a_few_fixed_deals(game):
    boards = BOARDS
    if game.hidden:  # start part of the way along a win, or so short a run would never see one
        boards = [reduce(Board.play, solve_solitaire(board).moves[:20], board) for board in BOARDS]
    settings = TDSettings(
        steps=200_000, width=32, envs=128, rollout_steps=8, batch_size=128, learning_rate=5e-3
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        trainer = FixedDeals(game, settings, FixedDeals.built_in_network(game, settings))
    trainer.starts = np.array([board.state() for board in boards])
    trainer.begin_interval(np.random.default_rng(0))
    before = cards_played(trainer.agent(), boards)
    while trainer.steps < settings.steps:
        trainer.train_iteration()
    after = cards_played(trainer.agent(), boards)
    assert sum(after) > sum(before) + 20, (before, after)
    assert not game.wrap or after.count(51) >= before.count(51) + 2, (before, after)


class Exact(torch.nn.Linear):
    """The true values of the open game."""

    def predict(self, states):
        return np.array(
            [solve_solitaire(Board.from_state(state)).verdict == "winnable" for state in states],
            float,
        )


def test_true_values_are_their_own_targets_across_forced_moves_and_games_cut_short():
    trainer = TDTrainer(Solitaire(cards=15), TDSettings(envs=16, rollout_steps=20), Exact(1, 1))
    trainer.begin_interval(np.random.default_rng(0))
    afterstates, targets, errors = trainer._gather()
    assert 20 < len(afterstates) < 16 * 20 / 2
    assert np.array_equal(targets, trainer.network.predict(afterstates)) and not errors.any()


def interrupt_halfway(done, total, note):
    if done > 0.55 * total:
        raise KeyboardInterrupt


@pytest.mark.parametrize("hidden", [False, True])
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, hidden):
    small = {
        "steps": 1024,
        "checkpoint_every": 256,
        "evaluation_games": 4,
        "width": 8,
        "envs": 16,
        "hidden": hidden,
    }
    train("solitaire", "selfplay", out=tmp_path / "whole", **small)
    with pytest.raises(KeyboardInterrupt):
        train("solitaire", "selfplay", out=tmp_path / "cut", progress=interrupt_halfway, **small)
    whole, cut = tmp_path / "whole/latest.safetensors", tmp_path / "cut/latest.safetensors"
    assert cut.read_bytes() != whole.read_bytes()
    train("solitaire", out=tmp_path / "cut", resume=True)
    assert cut.read_bytes() == whole.read_bytes()
