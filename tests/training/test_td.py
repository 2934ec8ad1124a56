"""TD(λ) on the solitaire: that its targets are right, and that it learns."""

import numpy as np
import pytest
import torch

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import Board, make_game
from blackhole_rl.training.algorithms.td import TDTrainer
from blackhole_rl.training.settings import TDSettings

ALL_CARDS = 51
GAMES = {
    "open": make_game("solitaire"),
    "hidden": make_game("solitaire", hidden=True),
    "no wrap": make_game("solitaire", wrap=False),
}


@pytest.fixture(scope="module")
def boards():
    """Eight deals that have a choice of first moves, even without wrap."""
    deals = [Board.deal(number) for number in range(2_000_001, 2_000_100)]
    return [board for board in deals if len(board.playable(False)) > 1][:8]


class FixedDeals(TDTrainer):
    """Plays only from `starts`."""

    starts = None

    def initial(self, count):
        return self.starts[self.rng.integers(len(self.starts), size=count)]


def along_a_win(board, moves):
    for move in solve_solitaire(board).moves[:moves]:
        board = board.play(move)
    return board


def cards_played(agent, boards):
    game = agent.game
    agent.reseed(0)
    played = []
    for board in boards:
        while board.playable(game.wrap):
            move = agent.act(*board.observe(game.hidden, game.wrap))
            board = board.play(move, game.wrap)
        played.append(board.cards_played)
    return played


def has_learned(game, before, after):
    plays_more_cards = sum(after) > sum(before) + 20
    if not game.wrap:  # no deal can be won
        return plays_more_cards
    return plays_more_cards and after.count(ALL_CARDS) >= before.count(ALL_CARDS) + 2


@pytest.mark.parametrize(
    ("variant", "steps"), [("open", 200_000), ("hidden", 100_000), ("no wrap", 100_000)]
)
def test_it_learns_a_few_fixed_deals(variant, steps, boards):
    game = GAMES[variant]
    if game.hidden:  # from the start, so short a run would never see a win
        boards = [along_a_win(board, moves=20) for board in boards]
    settings = TDSettings(
        steps=steps, width=32, envs=128, rollout_steps=8, batch_size=128, learning_rate=5e-3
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
    assert has_learned(game, before, after), (before, after)


class ExactValues(torch.nn.Linear):
    """The true values of the open game. It is a Linear so that the optimizer has parameters."""

    def predict(self, states):
        verdicts = [solve_solitaire(Board.from_state(state)).verdict for state in states]
        return np.array([verdict == "winnable" for verdict in verdicts], float)


def test_true_values_are_their_own_targets_across_forced_moves_and_games_cut_short():
    settings = TDSettings(envs=16, rollout_steps=20)
    trainer = TDTrainer(make_game("solitaire", cards=15), settings, ExactValues(1, 1))
    trainer.begin_interval(np.random.default_rng(0))
    examples = trainer.gather()

    moves_made = settings.envs * settings.rollout_steps
    assert 20 < len(examples.afterstates) < moves_made / 2  # most moves are forced, or the last
    assert np.array_equal(examples.targets, trainer.network.predict(examples.afterstates))
    assert not examples.errors.any()
