"""The protocol's tasks, and how a contest attempts them. Their starts and scores never change."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.arrays import Booleans, Integers
from ...core.chunks import Chunks
from ...core.progress import Progress
from ...entrants.entrant import NO_ACTION
from ...envs.game import Game
from ...envs.solitaire.deals import deal_states
from ...envs.solitaire.game import Solitaire
from ..contest import ChunkResult, Contest, Work, retired_among, usage_of
from ..lineup import Lineup
from ..matches import play_matches
from ..pencil import suite
from ..referee import Match, Starts
from ..replay import StoredGame
from ..results import Played
from ..runner import choose_moves
from ..solitaire.referee import SolitaireReferee
from ..task import BestMoveTask, WinTask

VERSION = 1
OPENINGS = Path(__file__).with_name("openings.json")  # cases with 4 and 5 numbers placed

_POSITIONS_A_CHUNK = 200
_SOLITAIRE_STARTS = range(1, 4001)  # their numbers, which for whole deals are the deals'
_FIRST_SEED = 2**63  # of short starts. Trainers draw their seeds from below this
_SEEDS_A_LENGTH = 10**6


class Outcomes(NamedTuple):
    """How a contest's agents did."""

    successes: Booleans  # [agents, starts that count]
    forfeits: Integers  # [agents]


class BenchTask(NamedTuple):
    """A task of the protocol. Its starts are made only when it is attempted."""

    game: Game
    score: str  # what a score is, for people
    attempt: Callable[[Contest, Progress], Outcomes]


# The pencil game.


class MovesChunk(ChunkResult):
    moves: list[list[int]]  # [positions, agents]


@cache
def pencil_task() -> BestMoveTask:
    """The openings, and then the whole suite."""
    return suite.as_task([*suite.read_cases(OPENINGS), *suite.cases()])


def _attempt_pencil(contest: Contest, progress: Progress) -> Outcomes:
    task = pencil_task()
    positions = len(task.starts)
    chunks = Chunks(range(positions), _POSITIONS_A_CHUNK)
    work = Work("positions", chunks, _ask_positions, _stored_moves)
    rows = []
    for result in contest.run(work):
        rows += result["moves"]
        progress(len(rows), positions, "positions")

    moves = np.transpose(rows)  # [agents, positions]
    successes = np.array([task.successes(agents_moves) for agents_moves in moves])
    return Outcomes(successes, forfeits=(moves == NO_ACTION).sum(axis=1))


def _ask_positions(lineup: Lineup, chunk: range) -> MovesChunk:
    states = pencil_task().starts[chunk.start : chunk.stop]
    entrants = lineup.entrants(chunk.start)
    moves = []
    for entrant in entrants:
        with lineup.seeded([entrant], chunk.start):
            moves.append(choose_moves(lineup.game, entrant, states))
    return {
        "moves": np.transpose(moves).tolist(),
        "usage": usage_of(entrants),
        "retired": retired_among(dict(enumerate(entrants))),
    }


def _stored_moves(chunk: range, result: MovesChunk) -> list[list[StoredGame]]:
    """For each position, each agent's move in it."""
    states = pencil_task().starts[chunk.start : chunk.stop]
    by_position = []
    for start, moves in zip(states, result["moves"], strict=True):
        answers = []
        for agent, move in enumerate(moves):
            answers.append(StoredGame((agent,), (agent, agent), start, [move]))
        by_position.append(answers)
    return by_position


# The solitaire.


def solitaire_task(game: Solitaire, cards: int | None) -> WinTask:
    """Deals 1 to 4,000 or, with `cards`, as many fixed starts that far from the end."""
    if cards is None:
        return WinTask(game, deal_states(_SOLITAIRE_STARTS))
    seed = _FIRST_SEED + cards * _SEEDS_A_LENGTH
    return WinTask(game, Solitaire(cards=cards).initial(len(_SOLITAIRE_STARTS), seed))


class _TaskReferee(SolitaireReferee):
    """Starts a task's games, and judges none."""

    def __init__(self, task: WinTask, are_deals: bool) -> None:
        super().__init__(task.game, seed=0, analysis=False, deals=_SOLITAIRE_STARTS)
        self._states = task.starts
        self._are_deals = are_deals

    def starts(self, chunk: range, rotation: int) -> Starts:
        first = _SOLITAIRE_STARTS.index(chunk.start)
        states = self._states[first : first + len(chunk)]
        if self._are_deals:
            return Starts(states, [Played(moves=[], deal=deal) for deal in chunk])
        return Starts(states, [Played(moves=[]) for _ in chunk])


def _attempt_solitaire(
    game: Solitaire, cards: int | None, contest: Contest, progress: Progress
) -> Outcomes:
    task = solitaire_task(game, cards)
    referee = _TaskReferee(task, are_deals=cards is None)
    matches: list[Match] = [(agent,) for agent in range(len(contest.names))]

    won = np.zeros((len(matches), len(task.starts)), bool)
    forfeits = np.zeros(len(matches), int)
    for start, games in enumerate(play_matches(contest, referee, matches, progress)):
        for agent, match_game in enumerate(games):
            played = match_game.record
            won[agent, start] = played["won"]
            if "fault" in played:
                forfeits[agent] += 1

    successes = np.array([task.successes(agents_wins) for agents_wins in won])
    return Outcomes(successes, forfeits)


def _solitaire(game: Solitaire, cards: int | None, score: str) -> BenchTask:
    return BenchTask(game, score, partial(_attempt_solitaire, game, cards))


_ACCURACY = "the share of moves that keep the best result; perfect play scores 1"
_OF_WINNABLE = "the share of winnable starts that are won; perfect play scores 1"
_WIN_RATE = "the win rate, whose ceiling is unknown"

TASKS = {
    "pencil": BenchTask(suite.VARIANT, _ACCURACY, _attempt_pencil),
    "solitaire-18": _solitaire(Solitaire(), cards=18, score=_OF_WINNABLE),
    "solitaire-33": _solitaire(Solitaire(), cards=33, score=_OF_WINNABLE),
    "solitaire": _solitaire(Solitaire(), cards=None, score=_OF_WINNABLE),
    "solitaire-hidden": _solitaire(Solitaire(hidden=True), cards=None, score=_WIN_RATE),
}
