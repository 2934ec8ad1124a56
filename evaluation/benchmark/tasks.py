"""The protocol's tasks, and how a contest attempts them. Their starts and scores never change."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core.arrays import Booleans, Floats, Integers, States
from ...core.chunks import Chunks
from ...core.progress import Progress
from ...entrants.entrant import NO_ACTION
from ...envs.game import Game
from ...envs.solitaire.deals import deal_states, redealt
from ...envs.solitaire.game import Solitaire
from ..contest import ChunkResult, Contest, Work, retired_among, usage_of
from ..lineup import Lineup
from ..matches import play_matches
from ..pencil import suite
from ..referee import Match, Round, Starts
from ..replay import StoredGame
from ..results import Played
from ..runner import choose_moves
from ..solitaire.referee import SolitaireReferee
from ..task import BestMoveTask, RegretTask, WinTask

VERSION = 1
OPENINGS = Path(__file__).with_name("openings.json")  # cases with 4 and 5 numbers placed

_POSITIONS_A_CHUNK = 200
_SOLITAIRE_STARTS = range(1, 4001)  # their numbers, which for whole deals are the deals'
_FIRST_SEED = 2**63  # of short starts. Trainers draw their seeds from below this
_SEEDS_A_LENGTH = 10**6

_ENDGAMES = Solitaire(hidden=True, cards=24, uniform=True)
_ENDGAME_STARTS = 1500


class Outcomes(NamedTuple):
    """How a contest's agents did."""

    successes: Booleans | Floats  # [agents, starts that count]
    forfeits: Integers  # [agents]


class BenchTask(NamedTuple):
    """A task of the protocol. Its starts are made only when it is attempted."""

    game: Game
    score: str  # what a score is, for people
    attempt: Callable[[Contest, Progress, int | None], Outcomes]  # given any seed to redeal by
    binary: bool = True  # whether each start is passed or failed

    @property
    def has_face_down_cards(self) -> bool:
        return isinstance(self.game, Solitaire) and self.game.hidden


# The pencil game.


class MovesChunk(ChunkResult):
    moves: list[list[int]]  # [positions, agents]


@cache
def pencil_task() -> BestMoveTask:
    """The openings, and then the whole suite."""
    return suite.as_task([*suite.read_cases(OPENINGS), *suite.cases()])


def _attempt_pencil(contest: Contest, progress: Progress, redeal: int | None) -> Outcomes:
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


def solitaire_task(game: Solitaire, cards: int | None, redeal: int | None = None) -> WinTask:
    """Deals 1 to 4,000 or, with `cards`, as many fixed starts that far from the end."""
    if cards is None:
        starts = deal_states(_SOLITAIRE_STARTS)
    else:
        starts = _short_starts(Solitaire(cards=cards), len(_SOLITAIRE_STARTS))
    return WinTask(game, _maybe_redealt(starts, redeal))


def endgame_task(redeal: int | None = None) -> RegretTask:
    """Fixed starts of the hidden game, with 24 cards left and uniform face-down cards."""
    starts = _short_starts(_ENDGAMES, _ENDGAME_STARTS)
    return RegretTask(_ENDGAMES.standard, _maybe_redealt(starts, redeal))


def _short_starts(game: Solitaire, count: int) -> States:
    assert game.cards is not None
    return game.initial(count, seed=_FIRST_SEED + game.cards * _SEEDS_A_LENGTH)


def _numbers(starts: States) -> range:
    return range(1, len(starts) + 1)


def _maybe_redealt(starts: States, seed: int | None) -> States:
    return starts if seed is None else redealt(starts, _numbers(starts), seed)


class _TaskReferee(SolitaireReferee):
    """Starts a task's games, and judges none."""

    def __init__(self, task: WinTask | RegretTask, are_deals: bool) -> None:
        super().__init__(task.game, seed=0, analysis=False, deals=_numbers(task.starts))
        self._states = task.starts
        self._are_deals = are_deals

    def starts(self, chunk: range, rotation: int) -> Starts:
        first = self.deals.index(chunk.start)
        states = self._states[first : first + len(chunk)]
        if self._are_deals:
            return Starts(states, [Played(moves=[], deal=deal) for deal in chunk])
        return Starts(states, [Played(moves=[]) for _ in chunk])


class _RegretReferee(_TaskReferee):
    """Also finds each game's regret. So the workers do the solving, and the chunks keep it."""

    unit = "starts"

    def __init__(self, task: RegretTask) -> None:
        super().__init__(task, are_deals=False)
        self.analysis = True

    def judge(self, chunk: range, rounds: list[Round]) -> None:
        task = RegretTask(self.game, self.starts(chunk, rotation=0).states)
        outcomes = task.judge([[game.record["moves"] for game in games] for games in rounds])
        for start, games in enumerate(rounds):
            for agent, game in enumerate(games):
                optimum, regret = outcomes[agent, start].tolist()
                game.record["chance_in_reach"] = optimum
                game.record["regret"] = regret


def _records(contest: Contest, referee: _TaskReferee, progress: Progress) -> list[list[Played]]:
    """Let each agent play every start, and give the records, by agent and then by start."""
    matches: list[Match] = [(agent,) for agent in range(len(contest.names))]
    by_agent: list[list[Played]] = [[] for _ in matches]
    for games in play_matches(contest, referee, matches, progress):
        for records, game in zip(by_agent, games, strict=True):
            records.append(game.record)
    return by_agent


def _count_forfeits(by_agent: list[list[Played]]) -> Integers:
    return np.array([sum("fault" in played for played in records) for records in by_agent])


def _attempt_solitaire(
    game: Solitaire, cards: int | None, contest: Contest, progress: Progress, redeal: int | None
) -> Outcomes:
    task = solitaire_task(game, cards, redeal)
    by_agent = _records(contest, _TaskReferee(task, are_deals=cards is None), progress)
    successes = []
    for records in by_agent:
        won = np.array([played["won"] for played in records])
        successes.append(task.successes(won))
    return Outcomes(np.array(successes), _count_forfeits(by_agent))


def _attempt_endgames(contest: Contest, progress: Progress, redeal: int | None) -> Outcomes:
    task = endgame_task(redeal)
    by_agent = _records(contest, _RegretReferee(task), progress)
    successes = []
    for records in by_agent:
        outcomes = np.array([(played["chance_in_reach"], played["regret"]) for played in records])
        successes.append(task.successes(outcomes))
    return Outcomes(np.array(successes), _count_forfeits(by_agent))


def _solitaire(game: Solitaire, cards: int | None, score: str) -> BenchTask:
    return BenchTask(game, score, partial(_attempt_solitaire, game, cards))


_ACCURACY = "the share of moves that keep the best result; perfect play scores 1"
_OF_WINNABLE = "the share of winnable starts that are won; perfect play scores 1"
_WIN_RATE = "the win rate, whose ceiling is unknown"
_OF_OPTIMUM = "the share of the optimal chance of winning that is kept; perfect play scores 1"

TASKS = {
    "pencil": BenchTask(suite.VARIANT, _ACCURACY, _attempt_pencil),
    "solitaire-18": _solitaire(Solitaire(), cards=18, score=_OF_WINNABLE),
    "solitaire-33": _solitaire(Solitaire(), cards=33, score=_OF_WINNABLE),
    "solitaire": _solitaire(Solitaire(), cards=None, score=_OF_WINNABLE),
    "solitaire-hidden": _solitaire(Solitaire(hidden=True), cards=None, score=_WIN_RATE),
    "solitaire-hidden-24": BenchTask(
        _ENDGAMES.standard, _OF_OPTIMUM, _attempt_endgames, binary=False
    ),
}
