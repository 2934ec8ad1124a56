"""The protocol's tasks. Any change to their starts or scores needs a new `VERSION`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.chunks import Chunks
from ...core.files import parse_document
from ...core.progress import Progress
from ...envs.game import Game
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ...envs.solitaire.game import Solitaire
from ...solvers.solitaire.solver import Solver
from ..contest import Contest, retirements
from ..lineup import Lineup
from ..pencil import suite
from ..results import Played
from ..runner import choose_moves
from ..solitaire.referee import SolitaireReferee

VERSION = 1
OPENINGS = Path(__file__).with_name(
    "openings.json"
)  # in the suite's format, with 4 and 5 numbers placed
_STARTS = 4000
_FIRST_SEED = 2**63  # of short starts. Trainers draw their seeds from below this
_POSITIONS_A_CHUNK = 200


class Outcomes(NamedTuple):
    successes: Array  # [agents, positions or starts]
    forfeits: Array  # [agents]


class Task(NamedTuple):
    game: Game
    score: str  # what a score is, for people
    measure: Callable[[Contest, Progress], Outcomes]


@cache
def pencil_cases() -> list[suite.Case]:
    stored = parse_document(OPENINGS.read_bytes(), "suite", suite.VERSION, OPENINGS)["positions"]
    return [*(suite.Case(Position(moves), results) for moves, results in stored), *suite.cases()]


def _measure_pencil(contest: Contest, progress: Progress) -> Outcomes:
    cases, moves = pencil_cases(), []
    for result in contest.run(
        _ask_positions, Chunks(range(len(cases)), _POSITIONS_A_CHUNK), "positions"
    ):
        moves += result["moves"]
        progress(len(moves), len(cases), "positions")
    kept = [[case.is_best(move) for move in row] for case, row in zip(cases, moves, strict=True)]
    return Outcomes(np.array(kept).T, (np.array(moves) < 0).sum(axis=0))


def _ask_positions(lineup: Lineup, chunk: range) -> dict[str, Any]:
    states, moves = np.stack([pencil_cases()[index].position.state() for index in chunk]), []
    players = [lineup.entrant(agent, chunk.start) for agent in range(len(lineup.entries))]
    for player in players:
        with lineup.seeded([player], chunk.start):
            moves.append(choose_moves(lineup.game, player, states))
    usage = [player.take_usage() for player in players]
    return {
        "moves": np.transpose(moves).tolist(),
        "usage": usage,
        **retirements(dict(enumerate(players))),
    }


class StartsReferee(SolitaireReferee):
    """Deals 1 to 4,000 or, with `cards`, as many fixed starts that far from the end."""

    def __init__(self, game: Solitaire, cards: int | None) -> None:
        super().__init__(game, 0, games=_STARTS)
        self._cards = cards

    def starts(self, chunk: range, rotation: int) -> tuple[Array, list[Played]]:
        if self._cards is None:
            return super().starts(chunk, rotation)
        seed = _FIRST_SEED + self._cards * 10**6 + chunk.start - 1
        return Solitaire(cards=self._cards).initial(len(chunk), seed), [
            {"moves": []} for _ in chunk
        ]


def _solitaire_task(game: Solitaire, cards: int | None, score: str) -> Task:
    def measure(contest: Contest, progress: Progress) -> Outcomes:
        referee = StartsReferee(game, cards)
        rounds = contest.rounds(
            referee, [(agent,) for agent in range(len(contest.names))], progress
        )
        won, forfeited = np.transpose(
            [[(each["won"], "fault" in each) for (each,) in games] for games in rounds]
        )
        if not game.hidden:
            solver, starts = (
                Solver(),
                np.concatenate([referee.starts(chunk, 0)[0] for chunk in referee.chunks]),
            )
            won = won[:, [solver.solve(start).verdict == "winnable" for start in starts]]
        return Outcomes(won, forfeited.sum(axis=1))

    return Task(game, score, measure)


TASKS = {
    "pencil": Task(
        Pencil(),
        "the share of moves that keep the best result; perfect play scores 1",
        _measure_pencil,
    ),
    **{
        name: _solitaire_task(
            Solitaire(), cards, "the share of winnable starts that are won; perfect play scores 1"
        )
        for name, cards in (("solitaire-18", 18), ("solitaire-33", 33), ("solitaire", None))
    },
    "solitaire-hidden": _solitaire_task(
        Solitaire(hidden=True), None, "the win rate, whose ceiling is unknown"
    ),
}
