"""The two measures of distance from perfect play, under validation, `evaluate` and `bench` alike.

A task is some fixed starts, the solver's labels of them, and a rule that says at which starts an
agent succeeded. Its score is the share of successes, so perfect play scores 1.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Actions, Array, Booleans, Floats, States
from ..entrants.entrant import NO_ACTION
from ..envs.game import Game
from ..envs.solitaire.game import Solitaire
from ..solvers.solitaire.solver import Solver


@dataclass(frozen=True)
class Task(ABC):
    """Starts, labels and a score."""

    game: Game
    starts: States

    @abstractmethod
    def successes(self, outcomes: Array) -> Booleans:
        """From an agent's outcome at each start, whether it succeeded at each that counts."""

    def score(self, outcomes: Array) -> float:
        """The share of successes."""
        return float(self.successes(outcomes).mean())


@dataclass(frozen=True)
class BestMoveTask(Task):
    """Make one move in each start. It succeeds if it keeps the best result that was to be had."""

    action_values: Floats  # the labels, [starts, actions], with NaN for an illegal move

    @cached_property
    def best_moves(self) -> Booleans:
        """Whether each move keeps the best result, [starts, actions]."""
        return self.action_values == np.nanmax(self.action_values, axis=1, keepdims=True)

    @property
    def choice_matters(self) -> Booleans:
        """Whether each start has a legal move that is not a best one."""
        legal = ~np.isnan(self.action_values)
        return legal.sum(axis=1) > self.best_moves.sum(axis=1)

    def successes(self, outcomes: Actions) -> Booleans:
        """An outcome is the agent's move, or NO_ACTION for a fault. Every start counts."""
        is_best = self.best_moves[np.arange(len(self.starts)), outcomes]
        return is_best & (outcomes != NO_ACTION)


@dataclass(frozen=True)
class WinTask(Task):
    """Play a solitaire to its end from each start. It succeeds if it wins."""

    game: Solitaire

    @cached_property
    def winnable(self) -> Booleans:
        """The labels: whether each start can be won, by a player who sees every card."""
        solver = Solver(self.game.wrap)
        return np.array([solver.solve(start).verdict == "winnable" for start in self.starts], bool)

    def successes(self, outcomes: Booleans) -> Booleans:
        """An outcome is whether the agent won. Only the starts that can be won count.

        In the hidden game no player could win all of those, so there every start counts, and the
        best score is unknown.
        """
        if self.game.hidden:
            return outcomes
        return outcomes[self.winnable]
