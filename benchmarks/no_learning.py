"""The solitaire's `net` and `search` with no network, to show how much of their skill is learned.

    blackhole evaluate solitaire benchmarks/no_learning.py:walk_count_beam

They keep the pruning, the edge budgets and the beam. `ladder.py` plays them beside the trained
bots.
"""

import numpy as np
from scipy.special import expit

from blackhole_rl.agents.solitaire.learned import BeamAgent, NetAgent
from blackhole_rl.core.arrays import Floats, States
from blackhole_rl.envs import make_game
from blackhole_rl.networks.solitaire.features import LOG_WEIGHTED_WALKS, NO_WALK, describe_ranks


class Constant:
    """Stands in for a network, and thinks the same of every position."""

    def __init__(self, hidden: bool = False) -> None:
        self.game = make_game("solitaire", hidden=hidden)

    def predict(self, states: States) -> Floats:
        """Values [games] from 0 to 1, for states [games, state size]."""
        return np.full(len(states), 0.5)


class WalkCount(Constant):
    """Ranks positions by the weighted count of walks, one of the network's hand-made features."""

    def predict(self, states: States) -> Floats:
        summary = describe_ranks(states, self.game.wrap).summary.astype(float)
        values = expit(summary[:, LOG_WEIGHTED_WALKS])
        has_a_walk = summary[:, NO_WALK] == 0
        return np.where(has_a_walk, values, 0.0)


def constant(hidden: bool = False) -> NetAgent:
    return NetAgent(Constant(hidden))


def walk_count(hidden: bool = False) -> NetAgent:
    return NetAgent(WalkCount(hidden))


def constant_beam() -> BeamAgent:
    return BeamAgent(Constant())


def walk_count_beam() -> BeamAgent:
    return BeamAgent(WalkCount())
