"""The solitaire's `net` and `search` with the network taken out, to show how much of their strength is learned.

    blackhole evaluate solitaire benchmarks/no_learning.py:walk_count_beam

They keep the pruning, the edge budgets and the beam. `ladder.py` plays them beside the trained bots.
"""

import numpy as np
from scipy.special import expit

from blackhole_rl.agents.solitaire.learned import BeamAgent, NetAgent
from blackhole_rl.envs import make_game
from blackhole_rl.networks.solitaire.features import LOG_WEIGHTED_WALKS, NO_WALK, describe_ranks


class Constant:
    """An evaluator that thinks the same of every position."""

    def __init__(self, hidden=False):
        self.game = make_game("solitaire", hidden=hidden)

    def predict(self, states):
        return np.full(len(states), 0.5)


class WalkCount(Constant):
    """Ranks positions by the weighted count of walks, which is one of the network's hand-made features."""

    def predict(self, states):
        summary = describe_ranks(states, self.game.wrap)[2].astype(float)
        return expit(summary[:, LOG_WEIGHTED_WALKS]) * (summary[:, NO_WALK] == 0)


def constant(hidden=False):
    return NetAgent(Constant(hidden))


def walk_count(hidden=False):
    return NetAgent(WalkCount(hidden))


def constant_beam():
    return BeamAgent(Constant())


def walk_count_beam():
    return BeamAgent(WalkCount())
