"""The solitaire's solver, as a player."""

from collections import OrderedDict
from functools import partial

from ...core.arrays import Actions, Booleans, Observations, State
from ...core.checks import InputError
from ...envs.solitaire import rules
from ...envs.solitaire.game import Solitaire
from ...solvers.solitaire.solver import Solver
from ..base import BaseAgent, PerThread, one_hot

_GAMES_REMEMBERED = 50_000
_NODES_WHEN_LOST = 100_000  # for finding a long line in a game that cannot be won


class PerfectAgent(BaseAgent[Solitaire]):
    """Wins whenever it can. Otherwise it plays the longest line that a short search finds."""

    def __init__(self, game: Solitaire, memory_mb: float = 256) -> None:
        if game.hidden:
            raise InputError(
                "perfect cannot play the hidden solitaire: it needs every card, and an agent sees "
                "only the top ones"
            )
        super().__init__(game)
        self._solver = PerThread(partial(Solver, game.wrap, memory_mb))
        _ = self._solver.value  # refuses a bad `memory_mb` now, and not at the first move

        # The moves still to make in each game, by the state that it will show next; oldest first.
        self._plans: OrderedDict[bytes, tuple[int, ...]] = OrderedDict()

    def _choose(self, observations: Observations, masks: Booleans) -> Actions:
        # Forced moves are asked for too, since each move carries its game's plan forward.
        states = self.game.decode_visible(observations)
        moves = [self._move(state) for state in states]
        return self._best(one_hot(moves, self.game.actions), masks)

    def _move(self, state: State) -> int:
        """The next move of the game's plan. The rest is kept for the state that it leads to."""
        plan = self._plans.pop(state.tobytes(), None)
        if plan is None:
            plan = self._new_plan(state)
        if not plan:
            return rules.NO_MOVE

        move = plan[0]
        rest = plan[1:]
        if rest:
            next_state = state.copy()
            rules.step(next_state, move, self.game.wrap)
            self._plans[next_state.tobytes()] = rest
            if len(self._plans) > _GAMES_REMEMBERED:
                self._plans.popitem(last=False)
        return move

    def _new_plan(self, state: State) -> tuple[int, ...]:
        solver = self._solver.value
        winning_line = solver.solve(state).moves
        if winning_line:
            return winning_line
        return solver.long_line(state, _NODES_WHEN_LOST)
