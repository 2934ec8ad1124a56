"""The measures of distance from perfect play, under validation, `evaluate` and `bench` alike.

A task is some fixed starts, the solver's labels of them, and a rule that says how far an agent
succeeded at each. Its score is the mean success, and perfect play scores 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core.arrays import Actions, Array, Booleans, Floats, Integers, States
from ..entrants.entrant import NO_ACTION
from ..envs.game import Game
from ..envs.pencil.rules import PLY
from ..envs.solitaire.game import Solitaire
from ..envs.solitaire.rules import CARDS, LEFT
from ..solvers.move_values import action_values
from ..solvers.pencil.solver import LOSS
from ..solvers.solitaire.hidden import HiddenSolver, win_probabilities
from ..solvers.solitaire.odds import TIE
from ..solvers.solitaire.solver import Solver
from .solitaire.chances import DEFAULT_REACH
from .solitaire.regret import chances_along, regret


class Attempt(NamedTuple):
    """What an agent did from one of a task's starts."""

    start: int  # its index
    actions: Sequence[int]  # every answer, of which the last is NO_ACTION if it forfeited


class Decisions(NamedTuple):
    """The positions in which agents were asked to move, in the order of the attempts and of play.

    Each field has a row for each decision.
    """

    attempts: Integers  # the index of the attempt that it belongs to
    states: States
    plies: Integers  # the moves made since the start of a whole game
    actions: Actions
    action_values: Floats  # [decisions, actions]; NaN if illegal, or out of the solver's reach
    best_values: Floats
    regrets: Floats


@dataclass(frozen=True)
class Task(ABC):
    """Starts, labels and a score."""

    game: Game
    starts: States

    @abstractmethod
    def successes(self, outcomes: Array) -> Booleans | Floats:
        """From an agent's outcome at each start, how far it succeeded at each that counts."""

    def score(self, outcomes: Array) -> float:
        """The mean success, which for a task that is passed or failed is the share passed."""
        return float(self.successes(outcomes).mean())

    @property
    def lowest_value(self) -> float:
        """The value of a sure loss, and so of a forfeit. A sure win has 1."""
        return 0 if self.game.rules.get("hidden") else LOSS

    def decisions(self, attempts: Sequence[Attempt]) -> Decisions:
        """Replay some attempts, and label each decision in them with the exact values.

        Attempts at one start share most of their solving, if they are next to each other.
        """
        lengths = [len(attempt.actions) for attempt in attempts]
        actions = np.concatenate([attempt.actions for attempt in attempts])
        owners = np.repeat(np.arange(len(attempts)), lengths)
        starts = np.array([attempt.start for attempt in attempts])[owners]
        moves_made = np.concatenate([np.arange(length) for length in lengths])

        states = self.starts[starts]
        for count in range(1, max(lengths)):
            rows = np.flatnonzero(moves_made == count)
            states[rows], _, _ = self.game.step(states[rows - 1], actions[rows - 1])

        values = self._action_values(states, starts, moves_made)
        best_values = np.fmax.reduce(values, axis=1)  # NaN only if they all are
        chosen_values = values[np.arange(len(actions)), actions]
        regrets = best_values - np.where(actions == NO_ACTION, self.lowest_value, chosen_values)
        regrets[regrets <= TIE] = 0
        return Decisions(owners, states, self._plies(states), actions, values, best_values, regrets)

    @abstractmethod
    def _action_values(self, states: States, starts: Integers, moves_made: Integers) -> Floats:
        """The labels [decisions, actions], given each decision's start and its moves since."""

    def _plies(self, states: States) -> Integers:
        if isinstance(self.game, Solitaire):
            return CARDS - states[:, LEFT].astype(np.int64)
        return states[:, PLY].astype(np.int64)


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

    def _action_values(self, states: States, starts: Integers, moves_made: Integers) -> Floats:
        return self.action_values[starts]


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

    def _action_values(self, states: States, starts: Integers, moves_made: Integers) -> Floats:
        if self.game.hidden:
            return _chances_in_reach(self.game, states)

        # Once every move loses, so do all the later ones, which need no solving.
        values = np.where(self.game.legal(states), LOSS, np.nan).astype(np.float32)
        for count in range(moves_made.max() + 1):
            rows = np.flatnonzero(moves_made == count)
            if count > 0:
                rows = rows[np.nanmax(values[rows - 1], axis=1) > LOSS]
            values[rows] = action_values(self.game, states[rows])
        return values


@dataclass(frozen=True)
class RegretTask(Task):
    """Play the hidden solitaire to its end, and give up as little of the chance to win as may be.

    A move's regret is the best move's chance of winning less its own. On average, an agent wins a
    start's optimal chance less its regrets. So the score estimates its win rate as a share of the
    optimal one, with most of the luck of the cards taken out.

    The starts' face-down cards must be uniform, given what shows, or the chances are not true.
    """

    game: Solitaire

    def judge(self, games: Sequence[Sequence[Sequence[int]]]) -> Floats:
        """Solve the starts, and find what each game from them gave up.

        Args:
            games: for each start, the moves of each agent's game. A game that stops before it is
                over was forfeited.

        Returns:
            The outcomes, [agents, starts, 2]: the start's optimal chance, and the game's regret.
        """
        solver = HiddenSolver(self.game.wrap)
        by_start = []
        # Start by start, since solving one leaves most of what follows it in the solver's table.
        for start, agents_moves in zip(self.starts, games, strict=True):
            optimum = np.nanmax(solver.move_chances(start))
            regrets = [regret(chances_along(solver, start, moves), moves) for moves in agents_moves]
            by_start.append([(optimum, given_up) for given_up in regrets])
        return np.array(by_start).swapaxes(0, 1)

    def score(self, outcomes: Floats) -> float:
        """The share of the starts' optimal chances that was kept. It is never above 1."""
        optima, regrets = outcomes.T
        return float(1 - regrets.sum() / optima.sum())

    def successes(self, outcomes: Floats) -> Floats:
        """An outcome is a start's optimal chance and the agent's regret, as `judge` gives them.

        The score is a ratio of two sums, and other starts would move both. So these are its linear
        terms (the delta method): their mean is the score, and their spread gives its error. They
        may lie on either side of 0 and 1, and clipping them would bias the score.
        """
        optima, regrets = outcomes.T
        score = self.score(outcomes)
        expected_regrets = (1 - score) * optima
        return score + (expected_regrets - regrets) / optima.mean()

    def _action_values(self, states: States, starts: Integers, moves_made: Integers) -> Floats:
        return win_probabilities(self.game, states)


def _chances_in_reach(game: Solitaire, states: States) -> Floats:
    """Each move's chance of winning, [states, actions]. Earlier positions' are unknown, so NaN."""
    chances = np.full((len(states), game.actions), np.nan)
    in_reach = states[:, LEFT] <= DEFAULT_REACH
    chances[in_reach] = win_probabilities(game, states[in_reach])
    return chances
