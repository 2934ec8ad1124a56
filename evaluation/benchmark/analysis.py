"""Where each method goes wrong: regret by stage, its values against the exact, its worst moves."""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers
from ...entrants.entrant import NO_ACTION
from ...solvers.solitaire.odds import TIE
from ..task import Attempt, Decisions, Task
from .insight import Insight
from .results import Analysis, Stage, ValueBin, WorstMove
from .tasks import Answers

_PLIES_A_STAGE = {"pencil": 2, "solitaire": 3}
_VALUE_BINS = 10
_WORST_MOVES = 6  # of each method


class Seed(NamedTuple):
    """One of a method's agents, once it has played."""

    answers: Answers
    insight: Insight


def analyse(task: Task, methods: dict[str, list[Seed]], sample: int) -> list[Analysis]:
    """Label each method's games from the task's first starts, and sum them up.

    A method's seeds take those starts in turn, so more seeds need no more solving.

    Args:
        task: the starts that were played.
        methods: each one's seeds, by its name.
        sample: how many starts to take.
    """
    starts = min(sample, len(task.starts))
    attempts = []
    for start in range(starts):  # the outer loop, so that methods share a start's solving
        for seeds in methods.values():
            seed = seeds[start % len(seeds)]
            attempts.append(Attempt(start, seed.answers.actions[start]))
    decisions = task.decisions(attempts)
    start_of_row, method_of_row = np.divmod(decisions.attempts, len(methods))

    analyses = []
    for index, (name, seeds) in enumerate(methods.items()):
        rows = np.flatnonzero(method_of_row == index)
        own = Decisions._make(column[rows] for column in decisions)
        own_starts = start_of_row[rows]
        predicted = _predicted_values(own, own_starts, seeds)
        analysis = Analysis(
            method=name,
            starts=starts,
            stages=_stages(task, own),
            values=_value_bins(task, predicted, own.best_values),
            worst=_worst_moves(own, own_starts, len(seeds)),
        )
        analyses.append(analysis)
    return analyses


def _stages(task: Task, decisions: Decisions) -> list[Stage]:
    """Lost positions are left out, or an agent that loses early would seem flawless later."""
    width = _PLIES_A_STAGE[task.game.name]
    has_stakes = decisions.best_values > task.lowest_value  # false if out of the solver's reach
    stage_of_row = decisions.plies[has_stakes] // width
    regrets = decisions.regrets[has_stakes]

    stages = []
    for stage in np.unique(stage_of_row).tolist():
        own = regrets[stage_of_row == stage]
        plies = [stage * width, (stage + 1) * width - 1]
        stages.append(Stage(plies=plies, decisions=len(own), regret=float(own.mean())))
    return stages


def _predicted_values(decisions: Decisions, starts: Integers, seeds: list[Seed]) -> Floats:
    """What the seed that made each decision took the position to be worth, or NaN."""
    predicted = np.full(len(starts), np.nan)
    is_labelled = ~np.isnan(decisions.best_values)
    for index, seed in enumerate(seeds):
        if not seed.insight.estimates_results():
            continue
        rows = is_labelled & (starts % len(seeds) == index)
        values = seed.insight.values(decisions.states[rows], decisions.actions[rows] != NO_ACTION)
        if values is not None:
            predicted[rows] = values
    return predicted


def _value_bins(task: Task, predicted: Floats, exact: Floats) -> list[ValueBin]:
    is_estimate = ~np.isnan(predicted)
    if task.game.name == "solitaire":
        # A certain value comes from the rules, and would make any network look calibrated.
        is_estimate &= (predicted > task.lowest_value) & (predicted < 1)
    exact = exact[is_estimate]
    predicted = predicted[is_estimate]
    inner_edges = np.linspace(task.lowest_value, 1, _VALUE_BINS + 1)[1:-1]
    bin_of_row = np.digitize(predicted, inner_edges)

    bins = []
    for index in np.unique(bin_of_row):
        rows = bin_of_row == index
        value_bin = ValueBin(
            decisions=int(rows.sum()),
            predicted=float(predicted[rows].mean()),
            exact=float(exact[rows].mean()),
        )
        bins.append(value_bin)
    return bins


def _worst_moves(decisions: Decisions, starts: Integers, seed_count: int) -> list[WorstMove]:
    """The moves of most regret. Of equals the latest come first, as the plainest to see."""
    mistakes = np.flatnonzero((decisions.regrets > 0) & (decisions.actions != NO_ACTION))
    order = np.lexsort((-decisions.plies[mistakes], -decisions.regrets[mistakes]))

    worst = []
    for row in mistakes[order[:_WORST_MOVES]]:
        start = int(starts[row])
        move = int(decisions.actions[row])
        values = decisions.action_values[row]
        best_value = float(decisions.best_values[row])
        worst_move = WorstMove(
            seed=start % seed_count,
            start=start,
            moves=decisions.actions[:row][starts[:row] == start].tolist(),
            move=move,
            best_moves=np.flatnonzero(best_value - values <= TIE).tolist(),
            value=float(values[move]),
            best_value=best_value,
        )
        worst.append(worst_move)
    return worst
