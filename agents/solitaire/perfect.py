"""The solver as a player."""

from collections import OrderedDict
from functools import partial

import numpy as np

from ...core.arrays import Array
from ...core.checks import InputError
from ...envs.solitaire import rules
from ...envs.solitaire.game import Solitaire
from ...solvers.solitaire.solver import Solver
from ..base import BaseAgent
from ..per_thread import PerThread

_GAMES_REMEMBERED = 50_000
_NODES_WHEN_LOST = 100_000


class PerfectAgent(BaseAgent[Solitaire]):
    """Wins whenever a win is possible. Otherwise it plays the longest line that a short search finds."""

    def __init__(self, game: Solitaire, memory_mb: float = 256) -> None:
        if game.hidden:
            raise InputError(
                "perfect cannot play the hidden solitaire: it needs every card, and an agent sees only the top ones"
            )
        super().__init__(game)
        self._solver = PerThread(partial(Solver, game.wrap, memory_mb))
        _ = self._solver.value  # refuses a bad `memory_mb` now, and not at the first move
        self._plans = OrderedDict[
            bytes, tuple[int, ...]
        ]()  # for the position that each game will show next

    def _choose(self, observations: Array, masks: Array) -> Array:
        scores = np.zeros(masks.shape)
        for index, state in enumerate(self.game.decode_visible(observations)):
            scores[index, self._move(state)] = 1
        return self._best(scores, masks)

    def _move(self, state: Array) -> int:
        plan = (
            self._plans.pop(state.tobytes(), ())
            or self._solver.value.solve(state).moves
            or self._solver.value.long_line(state, _NODES_WHEN_LOST)
        )
        if not plan:
            return rules.NO_MOVE
        if len(plan) > 1:
            rules.step(state, plan[0], self.game.wrap)
            self._plans[state.tobytes()] = plan[1:]
            if len(self._plans) > _GAMES_REMEMBERED:
                self._plans.popitem(last=False)
        return plan[0]
