"""The evaluation at each checkpoint.

Its metrics decide which checkpoint is the best. So it keeps away from the published deals and from
the suite, which must stay a fair test of that checkpoint.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from ..agents.base import Agent
from ..agents.loading import load_for
from ..core.arrays import States
from ..core.checks import InputError, UserCodeError
from ..entrants.entrant import Entrant
from ..entrants.entries import one_entry
from ..entrants.replies import FaultRecord
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.solitaire.deals import deal_states
from ..envs.solitaire.game import Solitaire
from ..envs.solitaire.pool import dealt_pool, pool_spans
from ..envs.solitaire.ranges import range_text
from ..envs.solitaire.rules import CARDS, LEFT
from ..evaluation import evaluate_pencil
from ..evaluation.contest import AgentTraceback
from ..evaluation.pencil import suite
from ..evaluation.pencil.holdout import FIRST_PLY, ONE_IN, held_out
from ..evaluation.pencil.labelling import sample_positions
from ..evaluation.results import Played
from ..evaluation.runner import play_games
from ..evaluation.runs import Row
from ..evaluation.task import BestMoveTask, RegretTask, WinTask
from ..solvers.move_values import action_values

_SEED = 2_000_000_001  # not the run's, so that every checkpoint of every run meets the same games
_FIRST_DEAL = 2_000_001  # beyond the deals of any published figure
_BENCHMARK_DEALS = range(1, 4001)
_PUBLISHED_DEALS = range(1, 10_001)
_MOST_POSITIONS = 10_000  # since the solver must label each before training starts
_SPARE_POSITIONS = 4  # sampled beyond those still wanted, since in some the choice does not matter
_TASKS_KEPT = 8  # so that a sweep labels its starts once

# Positions have as many empty circles as the suite's, and those that are slow to solve are rarer.
_FEWEST_EMPTY = 4
_MOST_EMPTY = 15
_MOST_EMPTY_IF_CHEAP = 13
_WEIGHT_IF_CHEAP = 4

# Regret needs the solver at every checkpoint, and each further card nearly triples its time. Beyond
# these limits, the starts that it could solve in seconds would tell less than the win rate does.
_MOST_CARDS_FOR_REGRET = 24
_MOST_STARTS_FOR_REGRET = 500

_log = logging.getLogger(__name__)


class Validation(Protocol):
    """One game's evaluation. It is made from the game and the `evaluation_games` setting."""

    def run(self, agent: Agent) -> tuple[Row, str]:
        """Metrics for the log, and a note for the progress bar."""


class PencilValidation:
    """Accuracy on held-out positions, and games against two baselines."""

    def __init__(self, game: Pencil, games: int) -> None:
        self.game = game
        self.games = games
        self.task = pencil_validation_task(game, min(games, _MOST_POSITIONS))

    def run(self, agent: Agent) -> tuple[Row, str]:
        result = evaluate_pencil(
            agent,
            against=["random", "heuristic"],
            games=self.games,
            seed=_SEED,
            rows=self.game.rows,
            analysis=False,
        )
        random, heuristic = result["opponents"]
        metrics = {
            "score": heuristic["score"],
            "mean_margin": heuristic["mean_margin"],
            "wins_against_random_as_first": random["seats"]["first"]["win_rate"],
            "wins_against_random_as_second": random["seats"]["second"]["win_rate"],
            "illegal_moves": result["illegal_moves"],
        }
        note = f"scores {heuristic['score']:.0%} against heuristic"

        if len(self.task.starts) > 0:
            observations, masks = self.game.view(self.task.starts)
            moves = load_for(self.game, agent, _SEED).act_batch(observations, masks)
            metrics["accuracy"] = self.task.score(np.asarray(moves))
            note = f"accuracy {metrics['accuracy']:.1%}, {note}"

        for opponent in result["opponents"]:
            if opponent["first_fault"]:
                _raise_unless_illegal_move(opponent["first_fault"])
        return metrics, note


class SolitaireValidation:
    """One game from each of a fixed set of starts, and from as many deals of any training pool."""

    def __init__(self, game: Solitaire, games: int) -> None:
        self.task = solitaire_validation_task(replace(game, deals=None), games)
        self.pool_task = None
        if game.deals is not None:
            self.pool_task = WinTask(game.standard, dealt_pool(game.deals).states[:games])
        self.regret_task = None
        if game.uniform and game.cards is not None and game.cards <= _MOST_CARDS_FOR_REGRET:
            starts = self.task.starts[:_MOST_STARTS_FOR_REGRET]
            self.regret_task = RegretTask(self.task.game, starts)

    def run(self, agent: Agent) -> tuple[Row, str]:
        game = self.task.game
        starts = self.task.starts
        records, ends = _play_solitaires(agent, self.task)

        won = ends[:, LEFT] == 0
        win_rate = float(won.mean())
        mean_cards = float((starts[:, LEFT] - ends[:, LEFT]).mean())
        metrics = {
            "score": win_rate if game.wrap else mean_cards / CARDS,  # no deal is won without wrap
            "win_rate": win_rate,
            "mean_cards": mean_cards,
            "illegal_moves": sum("fault" in played for played in records),
        }
        if not game.hidden and self.task.winnable.any():  # face down, the ceiling is unknown
            metrics["of_winnable"] = self.task.score(won)
        note = f"wins {win_rate:.1%}, plays {mean_cards:.1f} cards"

        if self.regret_task is not None:
            judged = records[: len(self.regret_task.starts)]
            (outcomes,) = self.regret_task.judge([[played["moves"]] for played in judged])
            metrics["of_optimum"] = self.regret_task.score(outcomes)
            note = f"keeps {metrics['of_optimum']:.1%} of the optimal chance, {note}"

        if self.pool_task is not None:
            metrics |= _pool_metrics(agent, self.pool_task)
            note = f"{note}, wins {metrics['pool_win_rate']:.1%} in its pool"
        return metrics, note


def _play_solitaires(agent: Agent, task: WinTask) -> tuple[list[Played], States]:
    """The record of a game from each of a task's starts, and the state at which it stopped."""
    entrant = Entrant(task.game, one_entry(agent))
    entrant.prepare(_SEED)
    entrant.reseed(_SEED, global_seed=_SEED)  # since ties between moves fall at random
    records = [Played(moves=[]) for _ in task.starts]
    ends = play_games(task.game, [entrant], task.starts, records)

    for played in records:
        if "fault" in played:
            _raise_unless_illegal_move(played["fault"])
    return records, ends


def _pool_metrics(agent: Agent, task: WinTask) -> Row:
    """How the agent does on deals that it trains on. These never choose the best checkpoint."""
    _, ends = _play_solitaires(agent, task)
    won = ends[:, LEFT] == 0
    metrics = {
        "pool_win_rate": float(won.mean()),
        "pool_mean_cards": float((CARDS - ends[:, LEFT]).mean()),
    }
    if not task.game.hidden and task.winnable.any():
        metrics["pool_of_winnable"] = task.score(won)
    return metrics


def warn_of_pool(game: Game, evaluation_games: int) -> None:
    """Warn if a game's pool is one deal, or holds any of those that agents are tested on."""
    if not isinstance(game, Solitaire) or game.deals is None:
        return
    spans = pool_spans(game.deals)
    if sum(len(span) for span in spans) == 1:
        _log.warning(
            "the training pool is deal %d alone. For more, give a range such as 100001-101000",
            spans[0].start,
        )

    tests = {
        "the benchmark's deals": _BENCHMARK_DEALS,
        "the deals of the published results": _PUBLISHED_DEALS,
        "this run's validation deals": range(_FIRST_DEAL, _FIRST_DEAL + evaluation_games),
    }
    overlaps = []
    for name, deals in tests.items():
        if any(span.start < deals.stop and deals.start < span.stop for span in spans):
            overlaps.append(f"{name} ({range_text(deals)})")
    if overlaps:
        _log.warning(
            "the training pool overlaps %s, so scores on those are not scores on new deals. "
            "Deals %d-%d are clear of every test",
            " and ".join(overlaps),
            _PUBLISHED_DEALS.stop,
            _FIRST_DEAL - 1,
        )


def _raise_unless_illegal_move(fault: FaultRecord) -> None:
    """An illegal move only loses its game. Any other fault is a bug, and stops the run."""
    if fault["kind"] == "illegal":
        return
    message = f"the trained agent failed in validation: {fault['message']}"
    if "traceback" not in fault:
        raise InputError(message)
    raise UserCodeError(message) from AgentTraceback(f"\n{fault['traceback'].rstrip()}")


VALIDATIONS: dict[str, Callable[[Any, int], Validation]] = {
    "pencil": PencilValidation,
    "solitaire": SolitaireValidation,
}


@lru_cache(_TASKS_KEPT)
def pencil_validation_task(game: Pencil, count: int) -> BestMoveTask:
    """`count` held-out positions that the suite does not have, and in which the choice matters.

    Trainers leave out held-out positions. A board too small to have any gives a task with none.
    """
    rng = np.random.default_rng(_SEED)
    weighted_plies = _weighted_plies(game)
    starts = game.initial(0)
    values = np.empty((0, game.actions), np.float32)
    in_suite = suite.as_task(suite.cases()).starts if game == suite.VARIANT else game.initial(0)

    while weighted_plies and len(starts) < count:
        # Only one position in `ONE_IN` is held out.
        samples = ONE_IN * (count - len(starts) + _SPARE_POSITIONS)
        states = sample_positions(game, rng.choice(weighted_plies, samples), rng)
        states = states[held_out(states, game.rows)]
        taken = game.key(np.concatenate([in_suite, starts]))
        states = states[~np.isin(game.key(states), taken)]

        found = BestMoveTask(game, states, action_values(game, states))
        starts = np.concatenate([starts, found.starts[found.choice_matters]])
        values = np.concatenate([values, found.action_values[found.choice_matters]])
    return BestMoveTask(game, starts[:count], values[:count])


def _weighted_plies(game: Pencil) -> list[int]:
    """The plies to sample from, each as many times as its weight."""
    first = max(game.actions - _MOST_EMPTY, FIRST_PLY)
    last = game.actions - _FEWEST_EMPTY
    plies = []
    for ply in range(first, last + 1):
        is_cheap = game.actions - ply <= _MOST_EMPTY_IF_CHEAP
        plies += [ply] * (_WEIGHT_IF_CHEAP if is_cheap else 1)
    return plies


@lru_cache(_TASKS_KEPT)
def solitaire_validation_task(game: Solitaire, count: int) -> WinTask:
    """`count` deals that no published figure uses or, for a game with `cards`, short starts."""
    if game.cards is None:
        starts = deal_states(range(_FIRST_DEAL, _FIRST_DEAL + count))
    else:
        starts = game.initial(count, seed=_SEED)
    return WinTask(game.standard, starts)
