"""Monte Carlo tree search on the forward model. It plays both games, the hidden solitaire too.

blackhole evaluate pencil examples/mcts.py:MCTS --games 20
blackhole evaluate solitaire examples/mcts.py:MCTS --deals 1-20 --hidden

This is UCT (Kocsis and Szepesvári, 2006), with a node for each sequence of moves. Each simulation draws the face-down
cards anew, so the search never knows more than the player does.
"""

import math
from collections import Counter

import numpy as np

from blackhole_rl.envs import make_game


class MCTS:
    def __init__(self, game, rows=6, hidden=False, wrap=True, seed=None, simulations=200):
        self.game = (
            make_game(game, rows=rows)
            if game == "pencil"
            else make_game(game, hidden=hidden, wrap=wrap)
        )
        self.simulations = simulations
        self.exploration = 1 if game == "pencil" else 8  # about the spread of the returns
        self.reseed(seed)

    def reseed(self, seed):
        self.rng = np.random.default_rng(seed)

    def act(self, observation, action_mask):
        self.visits, self.returns = Counter(), Counter()
        roots = self.game.decode(
            np.tile(observation, (self.simulations, 1)), seed=self.rng.integers(2**32)
        )
        for root in roots:
            self.visits[()] += 1
            self.simulate(root[None], ())
        return max(np.flatnonzero(action_mask), key=lambda action: self.visits[(action,)])

    def simulate(self, state, path):
        """Play to the end, by UCB in the tree and at random beyond it. Returns what the player to move earns."""
        if self.game.done(state)[0]:
            return 0
        actions, in_tree = (
            self.rng.permutation(np.flatnonzero(self.game.legal(state))),
            self.visits[path] > 0,
        )
        action = (
            max(actions, key=lambda action: self.bound(path, action)) if in_tree else actions[0]
        )
        after, reward, _ = self.game.step(state, [action])
        sign = 1 if self.game.player(after) == self.game.player(state) else -1
        earned = reward[0] + sign * self.simulate(after, (*path, action))
        if in_tree:
            self.visits[(*path, action)] += 1
            self.returns[(*path, action)] += earned
        return earned

    def bound(self, path, action):
        visits = self.visits[(*path, action)]
        if not visits:
            return math.inf
        return self.returns[(*path, action)] / visits + self.exploration * math.sqrt(
            math.log(self.visits[path]) / visits
        )
