"""The evaluation at each checkpoint. It picks the best network, so it keeps away from the published deals and suite."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from ..agents.base import Agent
from ..agents.loading import load_for
from ..core.arrays import Array
from ..core.checks import InputError
from ..entrants.entrant import Entrant
from ..entrants.entries import one_entry
from ..envs.pencil.game import Pencil
from ..envs.solitaire.deals import deal_states
from ..envs.solitaire.game import Solitaire
from ..envs.solitaire.rules import CARDS, LEFT
from ..evaluation import evaluate_pencil
from ..evaluation.pencil import suite
from ..evaluation.pencil.holdout import FIRST_PLY, held_out
from ..evaluation.pencil.labelling import sample_positions
from ..evaluation.results import Played
from ..evaluation.runner import play_games
from ..evaluation.runs import Row
from ..solvers.move_values import action_values
from ..solvers.solitaire.solver import Solver

_SEED = 2_000_000_001
_FIRST_DEAL = 2_000_001
_FEWEST_EMPTY, _MOST_EMPTY = 4, 15  # circles, as in the suite
_CHEAP_TO_SOLVE = 13  # positions with more empty circles are rarer, also as in the suite
_MOST_POSITIONS = 10_000


class Validation(Protocol):
    def run(self, agent: Agent) -> tuple[Row, str]:
        """Figures for the log, and a note for the progress bar."""


class PencilValidation:
    """Accuracy on held-out positions, and games against two baselines."""

    def __init__(self, game: Pencil, games: int) -> None:
        self.game, self.games = game, games
        self.states, self.best = validation_positions(game, min(games, _MOST_POSITIONS))

    def run(self, agent: Agent) -> tuple[Row, str]:
        against = ["random", "heuristic"]
        result = evaluate_pencil(
            agent, against, games=self.games, seed=_SEED, rows=self.game.rows, analysis=False
        )
        random, heuristic = result["opponents"]
        figures = {"score": heuristic["score"], "mean_margin": heuristic["mean_margin"]}
        figures |= {
            f"wins_against_random_as_{seat}": row["win_rate"]
            for seat, row in random["seats"].items()
        }
        figures["illegal_moves"] = result["illegal_moves"]
        note = f"scores {heuristic['score']:.0%} against heuristic"
        if len(self.states):
            moves = load_for(self.game, agent, _SEED).act_batch(*self.game.view(self.states))
            figures["accuracy"] = float(self.best[np.arange(len(moves)), moves].mean())
            note = f"accuracy {figures['accuracy']:.1%}, {note}"
        return figures, note


class SolitaireValidation:
    """One game from each of a fixed set of starts."""

    def __init__(self, game: Solitaire, games: int) -> None:
        self.game = game.standard
        self.starts, self.winnable = validation_starts(game, games)

    def run(self, agent: Agent) -> tuple[Row, str]:
        game, player = self.game, Entrant(self.game, one_entry(agent))
        player.prepare(_SEED)
        records = [Played(moves=[]) for _ in self.starts]
        states = play_games(game, [player], self.starts, records)
        faults = [played["fault"] for played in records if "fault" in played]
        if errors := [fault["message"] for fault in faults if fault["kind"] != "illegal"]:
            raise InputError(f"the trained agent failed in validation: {errors[0]}")
        wins, cards = (
            int((states[:, LEFT] == 0).sum()),
            float((self.starts[:, LEFT] - states[:, LEFT]).mean()),
        )
        win_rate = wins / len(states)
        # Without wrap no deal can be won, so cards are the measure.
        score = win_rate if game.wrap else cards / CARDS
        figures = {
            "score": score,
            "win_rate": win_rate,
            "mean_cards": cards,
            "illegal_moves": len(faults),
        }
        if self.winnable and not game.hidden:  # face down, the ceiling is unknown
            figures["of_winnable"] = wins / self.winnable
        return figures, f"wins {win_rate:.1%}, plays {cards:.1f} cards"


VALIDATIONS: dict[str, Callable[[Any, int], Validation]] = {
    "pencil": PencilValidation,
    "solitaire": SolitaireValidation,
}


@lru_cache(8)  # so that a sweep labels them once
def validation_positions(game: Pencil, count: int) -> tuple[Array, Array]:
    """`count` positions in which the choice matters, and which moves keep the best result, [count, actions].

    Trainers leave out held-out positions, and these are held-out positions that the suite does not have. A board too
    small to have any gives none.
    """
    rng = np.random.default_rng(_SEED)
    plies = np.arange(max(game.actions - _MOST_EMPTY, FIRST_PLY), game.actions - _FEWEST_EMPTY + 1)
    weights = np.where(game.actions - plies > _CHEAP_TO_SOLVE, 1, 4)
    states, best = game.initial(0), np.empty((0, game.actions), bool)
    tested = (
        np.stack([case.position.state() for case in suite.cases()])
        if game == suite.VARIANT
        else states
    )
    while len(plies) and len(states) < count:
        new = sample_positions(
            game, rng.choice(plies.repeat(weights), 16 * (count - len(states) + 4)), rng
        )
        new = new[held_out(new, game.rows)]
        new = new[~np.isin(game.key(new), game.key(np.concatenate([tested, states])))]
        values = action_values(game, new)
        highest = np.nanmax(values, axis=1, keepdims=True)
        matters = (values < highest).any(axis=1)
        states, best = (
            np.concatenate([states, new[matters]]),
            np.concatenate([best, (values == highest)[matters]]),
        )
    return states[:count], best[:count]


@lru_cache(8)
def validation_starts(game: Solitaire, count: int) -> tuple[Array, int]:
    """`count` starts, and how many of them can be won with every card face up."""
    if game.cards is not None:
        return game.initial(count, seed=_SEED), count
    starts, solver = deal_states(range(_FIRST_DEAL, _FIRST_DEAL + count)), Solver(game.wrap)
    return starts, sum(solver.solve(state).verdict == "winnable" for state in starts)
