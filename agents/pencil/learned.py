"""The pencil game's trained agents."""

import numpy as np

from ...core.arrays import Array
from ...core.checks import whole_number
from ...envs.pencil.game import Pencil
from ..base import ScoringAgent
from ..search import gumbel
from ..search.evaluator import PolicyValueEvaluator, finite

_NODES_AT_ONCE = 200_000
_SMALL_BUDGET = 600  # evaluations, too few to share among rounds
_ROUNDS = (
    (1, 0.075),
    (6, 0.395),
    (2, 0.53),
)  # how many moves are put to the test, and the round's share of the budget
_CLEAR_VALUE = 0.95  # a Q-value this far from zero needs no more search
_ONE_PLY_WEIGHT = 0.25  # in ranking the tested moves, since a short search is noisy too


class NetAgent(ScoringAgent[Pencil]):
    """One-ply lookahead: evaluates the position after each legal move, once, and takes the best."""

    def __init__(self, network: PolicyValueEvaluator) -> None:
        super().__init__(network.game)
        self.network = network

    def scores(self, states: Array) -> Array:
        """Q-values from -1 to 1, [games, actions], with -inf for illegal actions."""
        parents, actions = self.game.legal(states).nonzero()
        children, values, done = self.game.step(states[parents], actions)
        values[~done] = -finite(self.network.predict(children[~done])[1])
        scores = np.full((len(states), self.game.actions), -np.inf)
        scores[parents, actions] = values
        return scores


class SearchAgent(NetAgent):
    """Tries to refute the best moves of a one-ply lookahead, with at most `evaluations` a move.

    A move is tested by a Gumbel search for the opponent, whose root is wide. One search for the mover would skip the
    replies that the policy underrates. A won game needs only one move that holds, so the best is tested first and,
    until one clearly wins, then the best six, and then two of those at length. A clearly lost game is not searched.
    """

    def __init__(self, network: PolicyValueEvaluator, evaluations: int = 2000) -> None:
        super().__init__(network)
        self.evaluations = whole_number("evaluations", evaluations, 2, _NODES_AT_ONCE)

    def scores(self, states: Array) -> Array:
        """1 for the chosen action and 0 for the others, [games, actions]."""
        actions, together = np.empty(len(states), int), _NODES_AT_ONCE // self.evaluations
        for start in range(0, len(states), together):
            actions[start : start + together] = self._best_moves(states[start : start + together])
        return np.eye(self.game.actions)[actions]

    def _best_moves(self, states: Array) -> Array:
        game = self.game
        if self.evaluations <= _SMALL_BUDGET:
            return gumbel.search(self.network, states, self.evaluations - 1, game.actions).actions
        one_ply, legal = super().scores(states), game.legal(states)
        q_values = one_ply.copy()
        is_last_move = legal.sum(axis=1) <= 2  # whose values are exact
        unclear = (q_values.max(axis=1) > -_CLEAR_VALUE) & ~is_last_move
        for moves, share in _ROUNDS:
            ranks = (-q_values).argsort(axis=1, kind="stable").argsort(axis=1)
            parents, actions = (unclear[:, None] & legal & (ranks < moves)).nonzero()
            if not len(parents):
                break
            afterstates, budget = (
                game.step(states[parents], actions)[0],
                (self.evaluations - game.actions) * share,
            )
            replies = gumbel.search(
                self.network, afterstates, int(budget / moves) - 1, game.actions
            )
            tested = np.full(q_values.shape, -np.inf)
            tested[parents, actions] = -replies.values
            if moves > 1:  # one move's test ranks nothing, so the one-ply values stand
                q_values[unclear] = (_ONE_PLY_WEIGHT * one_ply + (1 - _ONE_PLY_WEIGHT) * tested)[
                    unclear
                ]
            unclear &= tested[np.arange(len(states)), q_values.argmax(axis=1)] < _CLEAR_VALUE
        return q_values.argmax(axis=1)
