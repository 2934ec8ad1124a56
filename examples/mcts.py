"""Monte Carlo tree search on the forward model. It plays both games, the hidden solitaire too.

    blackhole evaluate pencil examples/mcts.py:MCTS --games 20
    blackhole evaluate solitaire examples/mcts.py:MCTS --deals 1-20 --hidden

This is UCT (Kocsis and Szepesvári, 2006). Each simulation draws the face-down cards anew, so the
search never knows more than the player does.
"""

import math
from collections import Counter

import numpy as np

from blackhole_rl.envs import make_game

ROOT = ()  # a node of the tree is the tuple of the actions that lead to it

# The weight of exploring is about the spread of a game's returns.
PENCIL_EXPLORATION = 1  # from -1 for a loss to 1 for a win
SOLITAIRE_EXPLORATION = 8  # cards


class MCTS:
    """An agent that searches a new tree for each move.

    Whoever loads it passes the game's name, its rules and a seed, since it has those parameters.
    """

    def __init__(self, game, rows=6, hidden=False, wrap=True, seed=None, simulations=200):
        if game == "pencil":
            self.game = make_game(game, rows=rows)
            self.exploration = PENCIL_EXPLORATION
        else:
            self.game = make_game(game, hidden=hidden, wrap=wrap)
            self.exploration = SOLITAIRE_EXPLORATION
        self.simulations = simulations
        self.reseed(seed)

    def reseed(self, seed):
        self.rng = np.random.default_rng(seed)

    def act(self, observation, action_mask):
        """Search, and choose the action that was tried most."""
        self.visits = Counter()  # by node
        self.returns = Counter()  # by node, the sum for the player who moved into it

        # A state for each simulation, with its own guess at the face-down cards.
        observations = np.tile(observation, (self.simulations, 1))
        guesses = self.game.decode(observations, seed=self.rng.integers(2**32))
        for guess in guesses:
            self.visits[ROOT] += 1
            self.simulate(guess[None], ROOT)

        actions = np.flatnonzero(action_mask)
        return max(actions, key=lambda action: self.visits[child_of(ROOT, action)])

    def simulate(self, state, node):
        """Play to the end, by UCB in the tree and at random beyond it.

        Args:
            state: a batch of one, [1, state size].
            node: the actions that led to it.

        Returns:
            What the player to move earns from here on.
        """
        if self.game.done(state)[0]:
            return 0

        in_tree = self.visits[node] > 0
        action = self.choose(state, node, in_tree)
        child = child_of(node, action)
        next_state, rewards, _ = self.game.step(state, [action])
        earned_later = self.simulate(next_state, child)
        if self.game.player(next_state)[0] != self.game.player(state)[0]:
            earned_later = -earned_later  # the opponent's gain is our loss
        earned = rewards[0] + earned_later

        if in_tree:
            self.visits[child] += 1
            self.returns[child] += earned
        return earned

    def choose(self, state, node, in_tree):
        """The action for a simulation to try. The shuffle also breaks ties at random."""
        legal_actions = np.flatnonzero(self.game.legal(state))
        shuffled = self.rng.permutation(legal_actions)
        if not in_tree:
            return shuffled[0]
        return max(shuffled, key=lambda action: self.upper_bound(node, action))

    def upper_bound(self, node, action):
        """UCB1: an action's mean return, plus a bonus that shrinks the more it is tried."""
        child = child_of(node, action)
        if self.visits[child] == 0:
            return math.inf
        mean_return = self.returns[child] / self.visits[child]
        uncertainty = math.sqrt(math.log(self.visits[node]) / self.visits[child])
        return mean_return + self.exploration * uncertainty


def child_of(node, action):
    return (*node, action)
