"""The solitaire's agents that play by a network's values."""

import numpy as np

from ...core.arrays import Floats, State, States
from ...core.checks import whole_number
from ...envs.solitaire import rules
from ...envs.solitaire.afterstates import MOST_MOVES
from ...envs.solitaire.game import Solitaire
from ..base import ScoringAgent, one_hot
from ..search.evaluator import ValueEvaluator
from . import beam, expectimax
from .heuristics import HeuristicAgent
from .values import value_moves

_MOST_EVALUATIONS = 1_000_000
_POSITIONS_REMEMBERED = 200_000  # by the beam search, at the least
_NODES_AT_ONCE = 250_000  # bounds the memory of a batch's expectimax trees


class NetAgent(ScoringAgent[Solitaire]):
    """Evaluates the position after each legal move, at most once, and takes the best.

    Once the game is known to be lost, the rules of thumb play on.
    """

    def __init__(self, network: ValueEvaluator) -> None:
        super().__init__(network.game)
        self.network = network
        self._heuristic = HeuristicAgent(network.game)

    def scores(self, states: States) -> Floats:
        scores = self._q_values(states)
        is_lost = scores.max(axis=1) <= 0
        scores[is_lost] = self._heuristic.scores(states[is_lost])
        return scores

    def _q_values(self, states: States) -> Floats:
        """The value of each move, [games, actions], with -inf for illegal and dominated ones."""
        moves = value_moves(self.network, states)
        return moves.after.by_action(moves.values, len(states))


class BeamAgent(NetAgent):
    """Searches a deal of the open game once, before its first choice, and follows the line found.

    Args:
        network: ranks the positions in the beam.
        evaluations: the budget of a whole deal.
    """

    def __init__(self, network: ValueEvaluator, evaluations: int = 5000) -> None:
        self.evaluations = whole_number("evaluations", evaluations, rules.CARDS, _MOST_EVALUATIONS)
        super().__init__(network)

    def reseed(self, seed: int | None) -> None:
        """Start afresh, and forget the lines found so far."""
        super().reseed(seed)
        self._planned_moves: dict[bytes, int] = {}  # by state, oldest first

    def scores(self, states: States) -> Floats:
        self._forget_old_plans(len(states))

        is_new = [state.tobytes() not in self._planned_moves for state in states]
        starts = states[is_new]
        lines = beam.plan(self.network, starts, self.evaluations)
        for start, line in zip(starts, lines, strict=True):
            self._remember(start, line)

        moves = [self._planned_moves[state.tobytes()] for state in states]
        return one_hot(moves, rules.ACTIONS)

    def _remember(self, start: State, line: beam.Line) -> None:
        """Store the move for each state along a line.

        Rules of thumb carry a losing line on to the end, so that no deal is searched twice.
        """
        state = start.copy()
        fans = iter(line)
        done = False
        while not done:
            fan = next(fans, None)
            if fan is None:
                fan = int(self._heuristic.scores(state[None]).argmax())
            self._planned_moves[state.tobytes()] = fan
            _, done = rules.step(state, fan, self.game.wrap)

    def _forget_old_plans(self, game_count: int) -> None:
        """Bound the memory. The newest moves are kept, so that games in progress keep theirs."""
        two_batches = 2 * rules.CARDS * game_count
        keep = max(_POSITIONS_REMEMBERED, two_batches)
        if len(self._planned_moves) > 2 * keep:  # with room to grow, so that this is rare
            newest = list(self._planned_moves.items())[-keep:]
            self._planned_moves = dict(newest)


class ExpectimaxAgent(NetAgent):
    """Searches each move of the hidden game, weighing what the unseen cards could be.

    Args:
        network: values the leaves.
        evaluations: the budget of one move.
    """

    def __init__(self, network: ValueEvaluator, evaluations: int = 600) -> None:
        self.evaluations = whole_number("evaluations", evaluations, MOST_MOVES, _MOST_EVALUATIONS)
        super().__init__(network)

    def _q_values(self, states: States) -> Floats:
        q_values = np.empty((len(states), rules.ACTIONS))
        games_at_once = max(_NODES_AT_ONCE // self.evaluations, 1)
        for start in range(0, len(states), games_at_once):
            part = slice(start, start + games_at_once)
            q_values[part] = expectimax.search(self.network, states[part], self.evaluations)
        return q_values


def search_agent(network: ValueEvaluator, evaluations: int | None = None) -> NetAgent:
    """The search that suits the network's game, with its own default budget if none is given."""
    kind = ExpectimaxAgent if network.game.hidden else BeamAgent
    if evaluations is None:
        return kind(network)
    return kind(network, evaluations)
