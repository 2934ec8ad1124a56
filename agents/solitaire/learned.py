"""The solitaire's trained agents."""

import numpy as np

from ...core.arrays import Array
from ...core.checks import whole_number
from ...envs.solitaire import rules
from ...envs.solitaire.afterstates import MOST_MOVES
from ...envs.solitaire.game import Solitaire
from ..base import ScoringAgent
from ..search.evaluator import ValueEvaluator
from . import beam, expectimax
from .heuristics import HeuristicAgent
from .values import value_moves

MOST_EVALUATIONS = 1_000_000
_POSITIONS_REMEMBERED = 100_000
_NODES_AT_ONCE = 250_000


class NetAgent(ScoringAgent[Solitaire]):
    """Evaluates the position after each legal move, at most once, and takes the best."""

    def __init__(self, network: ValueEvaluator) -> None:
        super().__init__(network.game)
        self.network, self._fallback = network, HeuristicAgent(network.game)

    def scores(self, states: Array) -> Array:
        scores = self._values(states)
        lost = scores.max(axis=1) <= 0
        scores[lost] = self._fallback.scores(states[lost])
        return scores

    def _values(self, states: Array) -> Array:
        after, values, _ = value_moves(self.network, states)
        return after.by_action(values, len(states))


class BeamAgent(NetAgent):
    """Spends at most `evaluations` on a deal, before its first choice, then follows the line that it found."""

    def __init__(self, network: ValueEvaluator, evaluations: int = 5000) -> None:
        self.evaluations = whole_number("evaluations", evaluations, rules.CARDS, MOST_EVALUATIONS)
        super().__init__(network)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self._moves: dict[bytes, int] = {}

    def scores(self, states: Array) -> Array:
        room = max(_POSITIONS_REMEMBERED, rules.CARDS * len(states))
        if len(self._moves) > 4 * room:
            self._moves = dict(
                list(self._moves.items())[-2 * room :]
            )  # the newest, so games in progress keep theirs
        self._plan(states[[state.tobytes() not in self._moves for state in states]])
        return np.eye(rules.ACTIONS)[[self._moves[state.tobytes()] for state in states]]

    def _plan(self, states: Array) -> None:
        """Rules of thumb carry a losing line on to the end of the game, so that no deal is searched twice."""
        for state, line in zip(
            states, beam.plan(self.network, states, self.evaluations), strict=True
        ):
            done = False
            while not done:
                fan = line.pop(0) if line else int(self._fallback.scores(state[None]).argmax())
                self._moves[state.tobytes()] = fan
                _, done = rules.step(state, fan, self.game.wrap)


class ExpectimaxAgent(NetAgent):
    """For the hidden variant. Spends at most `evaluations` on a move, weighing what the unseen cards could be."""

    def __init__(self, network: ValueEvaluator, evaluations: int = 600) -> None:
        self.evaluations = whole_number("evaluations", evaluations, MOST_MOVES, MOST_EVALUATIONS)
        super().__init__(network)

    def _values(self, states: Array) -> Array:
        together = max(_NODES_AT_ONCE // self.evaluations, 1)
        parts = [states[start : start + together] for start in range(0, len(states), together)]
        return np.concatenate(
            [expectimax.search(self.network, part, self.evaluations) for part in parts]
        )
