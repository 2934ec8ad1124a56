"""A pencil agent's two scores on the suite.

Its accuracy is how often it finds a best move. Its conversion is how often it turns a won position
into a win against `perfect`.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...core.chunks import Chunks
from ...core.intervals import Share, share
from ...core.progress import Progress
from ...entrants.entrant import NO_ACTION, Entrant
from ...entrants.entries import Entry
from ...envs.pencil.position import Position
from ..contest import ChunkResult, Contest, Work, retired_among
from ..lineup import Lineup
from ..replay import StoredGame
from ..runner import choose_moves, play_games
from . import suite
from .openings import opening_starts
from .results import Accuracy, SuiteScores
from .tally import first_players_margin, margin_for

_POSITIONS_A_CHUNK = 200
_POSITIONS_FOR_EACH_CONVERSION = 16
_FIRST_PLY_TO_CONVERT = 8  # earlier, `perfect` takes seconds to choose how to lose


class SuiteChunk(ChunkResult):
    correct: list[bool]  # for each position
    converted: list[bool]  # for each won position that was played out


def suite_scores(contest: Contest, agent: int, positions: int, progress: Progress) -> SuiteScores:
    """Score one agent of a contest on the first `positions` of the suite."""
    work = Work(
        name=f"suite{agent}",
        chunks=Chunks(range(positions), _POSITIONS_A_CHUNK),
        do=partial(_score_chunk, agent),
        stored_games=partial(_stored_answers, agent),
        version_1_check=_could_be_chunk,
    )
    correct: list[bool] = []
    converted: list[bool] = []
    for result in contest.run(work):
        correct += result["correct"]
        converted += result["converted"]
        progress(len(correct), positions, "positions")

    plies = [len(case.position.moves) for case in suite.cases()[:positions]]
    stages = {}
    for name, stage in suite.STAGES.items():
        in_stage = [right for right, ply in zip(correct, plies, strict=True) if ply in stage]
        stages[name] = _share_of(in_stage)
    return {
        "accuracy": Accuracy(**_share_of(correct), suite_version=suite.VERSION, stages=stages),
        "conversion": _share_of(converted),
    }


def _share_of(successes: list[bool]) -> Share:
    return share(sum(successes), len(successes))


def _score_chunk(agent: int, lineup: Lineup, chunk: range) -> SuiteChunk:
    cases = suite.cases()[chunk.start : chunk.stop]
    task = suite.as_task(cases)
    entrant = lineup.entrant(agent, chunk.start)
    perfect = Entrant(task.game, Entry("perfect", "perfect"))
    perfect.prepare()

    with lineup.seeded([entrant, perfect], chunk.start):
        moves = choose_moves(task.game, entrant, task.starts).actions
        converted = _convert(entrant, perfect, _won_positions(cases))
    return {
        "correct": task.successes(moves).tolist(),
        "converted": converted,
        "retired": retired_among({agent: entrant}),
    }


def _won_positions(cases: Sequence[suite.Case]) -> list[Position]:
    """The few of these positions that are played out."""
    won = []
    for case in cases:
        if case.is_won and len(case.position.moves) >= _FIRST_PLY_TO_CONVERT:
            won.append(case.position)
    wanted = math.ceil(len(cases) / _POSITIONS_FOR_EACH_CONVERSION)
    return won[:wanted]


def _convert(entrant: Entrant, perfect: Entrant, positions: list[Position]) -> list[bool]:
    """Whether the agent wins each position, in which it is to move.

    The results are not in the positions' order: those where it is the first player come first.
    """
    game = suite.VARIANT
    converted = []
    for seat, seated in enumerate([(entrant, perfect), (perfect, entrant)]):
        openings = [position.moves for position in positions if position.mover == seat]
        states, records = opening_starts(game, openings)
        ends = play_games(game, seated, states, records)
        for played, end in zip(records, ends, strict=True):
            margin = margin_for(seat, first_players_margin(game, played, end))
            converted.append(margin > 0)
    return converted


def _stored_answers(agent: int, chunk: range, result: SuiteChunk) -> list[list[StoredGame]]:
    """For each position, the moves that fit the result, which says only whether it was right."""
    task = suite.as_task(suite.cases()[chunk.start : chunk.stop])
    by_position = []
    for start, is_best, correct in zip(
        task.starts, task.best_moves, result["correct"], strict=True
    ):
        if correct:
            fitting = np.flatnonzero(is_best).tolist()
        else:
            fitting = [*np.flatnonzero(~is_best).tolist(), NO_ACTION]
        answer = StoredGame((agent,), (agent, agent), start, fitting[:1], frozenset(fitting))
        by_position.append([answer])
    return by_position


def _could_be_chunk(chunk: range, result: SuiteChunk) -> bool:
    """Whether a result stored by version 1, which had no checksum, fits this chunk."""
    answers = result["correct"] + result["converted"]
    all_booleans = all(isinstance(answer, bool) for answer in answers)
    return all_booleans and len(result["correct"]) == len(chunk)
