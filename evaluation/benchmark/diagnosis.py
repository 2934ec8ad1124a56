"""Every decision that an agent makes in a task, beside the exact values."""

import logging
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.checks import one_of
from ...core.progress import Progress, reporting, silent
from ...core.workers import Workers
from ...entrants.entrant import NO_ACTION
from ...entrants.entries import one_entry
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import LEFT
from ..contest import Contest, Options
from ..task import Attempt, Decisions, Task
from .insight import Insight
from .tasks import SEED, TASKS, Answers, checked_redeal

_STARTS_AT_ONCE = 250  # between reports of progress
_LARGEST_RESULT = 1.5  # a linear value head may overshoot 1 a little

_log = logging.getLogger("blackhole_rl")


class Diagnosis(dict[str, Array]):
    """A dict of arrays, each with a row for each decision."""

    def columns(self) -> dict[str, Array]:
        """The same rows, for `pandas.DataFrame`, which refuses an array of two dimensions.

        Each of those becomes numbered columns, such as "action_values_0".
        """
        columns = {}
        for name, array in self.items():
            if array.ndim == 1:
                columns[name] = array
            else:
                columns |= {f"{name}_{index}": column for index, column in enumerate(array.T)}
        return columns


def diagnose(
    task: str,
    agent: Any,
    *,
    redeal: int | None = None,
    move_time: float | None = None,
    own_folder: bool = False,
    network: Any = None,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = silent,
) -> Diagnosis:
    """Let an agent play one of `bench`'s tasks, and label each decision with the exact values.

    The agent makes the same moves as in `bench`, so the rows add up to its score there.

    Args:
        task: as for `bench`.
        agent: anything that `load` takes.
        redeal, move_time, own_folder, network, workers, ray, progress: as for `bench`.

    Returns:
        A dict of arrays, with a row for each decision. `pandas.DataFrame(rows.columns())` takes it.
        Values run from -1 to 1, or in the hidden solitaire from 0 to 1. In `solitaire-hidden`
        they and the regrets are NaN until 24 cards are left.

        starts: the index of the task's start that the decision follows from.
        plies: the moves made since the start of a whole game.
        observations: [decisions, observation size].
        action_masks: bool [decisions, actions].
        action_values: [decisions, actions], with NaN for an illegal action.
        actions: the agent's move, or -1 for a forfeit.
        faults: why it forfeited: "illegal", "unreadable", "error", "timeout" or "crash"; and
            otherwise "".
        best_values: the best action's value, which is the position's.
        regrets: that value less the chosen action's. A forfeit has the value of a loss.
        won: in a solitaire, whether the decision's game was won in the end.
        values: the agent's own, if it has any. A warning says if they are on another scale.
    """
    chosen = TASKS[one_of("task", task, TASKS)]
    redeal = checked_redeal(task, redeal)
    options = Options(Workers(workers, ray), move_time, own_folder=own_folder)
    contest = Contest(chosen.game, [one_entry(agent, network)], SEED, options)

    with reporting(progress) as report:
        with contest:
            starts = chosen.make(redeal)
            (answers,) = chosen.play(starts, contest, report)
        rows, states = _labelled(starts, answers, report)

    insight = Insight(contest, agent=0)
    values = insight.values(states, answered=rows["actions"] != NO_ACTION)
    if values is not None:
        rows["values"] = values
        if not insight.estimates_results() or np.nanmax(np.abs(values)) > _LARGEST_RESULT:
            _log.warning(
                "this agent's values are as its network gives them, and do not seem to predict "
                "the game's result: do not compare them with best_values as they are"
            )
    return rows


def _labelled(task: Task, answers: Answers, progress: Progress) -> tuple[Diagnosis, Array]:
    """The rows that follow from an agent's answers, and their states."""
    attempts = [Attempt(start, actions) for start, actions in enumerate(answers.actions)]
    parts = []
    for first in range(0, len(attempts), _STARTS_AT_ONCE):
        some = attempts[first : first + _STARTS_AT_ONCE]
        parts.append(task.decisions(some))
        progress(first + len(some), len(attempts), "starts solved")
    decisions = Decisions._make(np.concatenate(column) for column in zip(*parts, strict=True))

    lengths = np.array([len(actions) for actions in answers.actions])
    starts = np.repeat(np.arange(len(attempts)), lengths)
    fault_of_start = np.array([answers.faults.get(start, "") for start in range(len(attempts))])
    observations, masks = task.game.view(decisions.states)
    rows = Diagnosis(
        starts=starts,
        plies=decisions.plies,
        observations=observations,
        action_masks=masks.astype(bool),
        action_values=decisions.action_values,
        actions=decisions.actions,
        faults=np.where(decisions.actions == NO_ACTION, fault_of_start[starts], ""),
        best_values=decisions.best_values,
        regrets=decisions.regrets,
    )
    if isinstance(task.game, Solitaire):
        played_every_card = (lengths == task.starts[:, LEFT]) & (fault_of_start == "")
        rows["won"] = played_every_card[starts]
    return rows, decisions.states
