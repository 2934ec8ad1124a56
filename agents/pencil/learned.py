"""The pencil game's agents that play by a network's values."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Actions, Booleans, Floats, States
from ...core.checks import whole_number
from ...envs.game import Game
from ..base import ScoringAgent, one_hot
from ..search import gumbel
from ..search.evaluator import PolicyValueEvaluator, finite


class _Round(NamedTuple):
    """One round of putting moves to the test."""

    moves: int  # how many of the best are tested
    share: float  # of the budget


_ROUNDS = (
    _Round(moves=1, share=0.075),
    _Round(moves=6, share=0.395),
    _Round(moves=2, share=0.53),
)
_SMALL_BUDGET = 600  # evaluations, too few to share among rounds
_CLEAR_VALUE = 0.95  # a Q-value this far from zero needs no more search
_ONE_PLY_WEIGHT = 0.25  # in ranking the tested moves, since a short search is noisy too
_NODES_AT_ONCE = 200_000  # bounds the memory of a batch's trees


class NetAgent(ScoringAgent[Game]):
    """One-ply lookahead: evaluates the position after each legal move, once, and takes the best."""

    def __init__(self, network: PolicyValueEvaluator) -> None:
        super().__init__(network.game)
        self.network = network

    def scores(self, states: States) -> Floats:
        """Q-values from -1 to 1, [games, actions], with -inf for illegal actions."""
        games, actions = self.game.legal(states).nonzero()
        afterstates, q_values, done = self.game.step(states[games], actions)

        # A finished game is worth its reward. Any other is worth what the opponent loses by it.
        _, opponents_values = self.network.predict(afterstates[~done])
        q_values[~done] = -finite(opponents_values)

        scores = np.full((len(states), self.game.actions), -np.inf)
        scores[games, actions] = q_values
        return scores


class SearchAgent(NetAgent):
    """Tries to refute the best moves of a one-ply lookahead, with at most `evaluations` a move.

    A move is tested by a Gumbel search for the opponent, whose root is wide. One search for the
    mover would skip the replies that the policy underrates.

    A won game needs only one move that holds. So the best is tested first and, until one clearly
    wins, then the best six, and then two of those at length. A clearly lost game is not searched.
    """

    def __init__(self, network: PolicyValueEvaluator, evaluations: int = 2000) -> None:
        super().__init__(network)
        self.evaluations = whole_number("evaluations", evaluations, 2, _NODES_AT_ONCE)

    def scores(self, states: States) -> Floats:
        """1 for the chosen action and 0 for the others, [games, actions]."""
        actions = np.empty(len(states), int)
        games_at_once = _NODES_AT_ONCE // self.evaluations
        for start in range(0, len(states), games_at_once):
            part = slice(start, start + games_at_once)
            if self.evaluations <= _SMALL_BUDGET:
                actions[part] = self._search(states[part], self.evaluations).actions
            else:
                actions[part] = self._search_in_rounds(states[part])
        return one_hot(actions, self.game.actions)

    def _search_in_rounds(self, states: States) -> Actions:
        """The best move [games] in each of `states` [games, state size]."""
        # Look one ply ahead, which costs at most one evaluation for each action.
        legal = self.game.legal(states)
        one_ply_values = super().scores(states)
        q_values = one_ply_values.copy()
        budget = self.evaluations - self.game.actions

        # Leave out games that are clearly lost, and last moves, whose values are exact.
        is_last_move = legal.sum(axis=1) <= 2  # one circle to fill, and the black hole
        is_unclear = (q_values.max(axis=1) > -_CLEAR_VALUE) & ~is_last_move

        for this_round in _ROUNDS:
            # Test the best moves so far.
            ranks = (-q_values).argsort(axis=1, kind="stable").argsort(axis=1)
            to_test = is_unclear[:, None] & legal & (ranks < this_round.moves)
            if not to_test.any():
                break
            evaluations_each = int(budget * this_round.share / this_round.moves)
            tested_values = self._test_moves(states, to_test, evaluations_each)

            # Rank them anew, and drop the rest. One move's test ranks nothing, so then the one-ply
            # values stand.
            if this_round.moves > 1:
                blended = _ONE_PLY_WEIGHT * one_ply_values + (1 - _ONE_PLY_WEIGHT) * tested_values
                q_values[is_unclear] = blended[is_unclear]

            # Stop in the games whose best move has proved to win clearly.
            best_moves = q_values.argmax(axis=1)
            is_unclear &= tested_values[np.arange(len(states)), best_moves] < _CLEAR_VALUE

        return q_values.argmax(axis=1)

    def _test_moves(self, states: States, to_test: Booleans, evaluations: int) -> Floats:
        """Search for the best reply to each move in `to_test` [games, actions].

        Returns the moves' Q-values [games, actions], with -inf for those that were not tested.
        """
        games, actions = to_test.nonzero()
        afterstates, _, _ = self.game.step(states[games], actions)
        replies = self._search(afterstates, evaluations)

        q_values = np.full(to_test.shape, -np.inf)
        q_values[games, actions] = -replies.values
        return q_values

    def _search(self, states: States, evaluations: int) -> gumbel.PolicyOutput:
        """A Gumbel search of every legal move. The root takes one of the evaluations."""
        return gumbel.search(
            self.network, states, simulations=evaluations - 1, considered=self.game.actions
        )
