"""Looking inside one of a contest's agents, for what its moves do not show."""

import logging
import sys
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...agents.loading import build
from ...core.arrays import Booleans, Floats, States
from ...core.checks import printable
from ...core.global_rngs import borrowed_globals
from ..contest import Contest

if TYPE_CHECKING:
    from ...agents.base import Agent

_log = logging.getLogger("blackhole_rl")


class Insight:
    """Reads an agent's network, if it has one in this process.

    An agent that is named by file has a process of its own so that its code never runs in ours.
    It tells us its moves alone.

    Args:
        contest: one that has been entered, so that it has loaded its agents.
        agent: the agent's place in it.
    """

    def __init__(self, contest: Contest, agent: int) -> None:
        self._game = contest.game
        self._seed = contest.seed
        self._entry = contest.entries[agent]
        self._is_retired = agent in contest.lineup.retired

    def plays_by(self) -> str | None:
        """As `agents.outputs.plays_by`."""
        if self._agent is None:
            return None
        from ...agents.outputs import plays_by

        return plays_by(self._agent)

    def estimates_results(self) -> bool:
        """As `agents.outputs.estimates_results`."""
        if self._agent is None:
            return False
        from ...agents.outputs import estimates_results

        return estimates_results(self._agent)

    def values(self, states: States, answered: Booleans) -> Floats | None:
        """As `agents.outputs.own_values`: [states], or None if the agent has none.

        Args:
            states: [states, state size].
            answered: where it gave a move. Elsewhere it is not asked again, and has NaN.
        """
        if self._agent is None or not answered.any():
            return None
        from ...agents.outputs import own_values

        seen = self._game.decode_visible(self._game.observe(states[answered]))
        try:
            with borrowed_globals(self._seed):
                predicted = own_values(self._agent, seen)
        except Exception as error:  # it may be a user's module, whose games are already played
            _log.warning("%s", printable(f"{self._entry.name} gave no values: {error}"))
            return None
        if predicted is None:
            return None

        values = np.full(len(states), np.nan)
        values[answered] = predicted
        return values

    @cached_property
    def _agent(self) -> "Agent | None":
        has_no_network = "torch" not in sys.modules  # loading one would have imported it
        if has_no_network or self._entry.code or self._is_retired:
            return None
        with borrowed_globals(self._seed):
            return build(self._game, self._entry.spec, self._seed, self._entry.network)
