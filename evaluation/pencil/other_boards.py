"""Accuracy on the boards that have no suite.

Their positions are chosen as the suite's were, from a fixed seed, and are solved when they are
needed. They are held out from training.
"""

from functools import lru_cache, partial

import numpy as np

from ...core.chunks import Chunks
from ...core.intervals import share
from ...core.progress import Progress
from ...envs.pencil.game import Pencil
from ...envs.pencil.rules import PLY
from ...solvers.move_values import action_values
from ..contest import ChunkResult, Contest, Work, retired_among
from ..lineup import Lineup
from ..runner import choose_moves
from ..task import BestMoveTask
from . import suite
from .holdout import FIRST_PLY, ONE_IN, held_out
from .labelling import sample_positions
from .results import Accuracy

DEFAULT_POSITIONS = 1000

_SEED = 3_000_000_019
_FEWEST_EMPTY = 4  # circles, as in the suite
_MOST_EMPTY = 13  # each further one takes about three times as long to solve
_POSITIONS_A_BATCH = 50  # about. It is fixed, so that fewer positions are the first of more
_POSITIONS_A_CHUNK = 200
_BATCHES_KEPT = 256


class _AnswersChunk(ChunkResult):
    moves: list[int]


def seeded_accuracy(
    contest: Contest, game: Pencil, agent: int, positions: int, progress: Progress
) -> Accuracy | None:
    """Score one agent of a contest on the first `positions` of its board's.

    Returns:
        The accuracy, or None on a board that is too small to hold any position out.
    """
    plies = _plies(game)
    if not plies:
        return None
    task = seeded_task(game, positions, progress)
    work = Work(
        name=f"positions{agent}",
        chunks=Chunks(range(positions), _POSITIONS_A_CHUNK),
        do=partial(_answer_chunk, agent, task),
        stored_games=lambda chunk, result: [],  # only `evaluate` asks, and it stores nothing
    )
    moves: list[int] = []
    for result in contest.run(work):
        moves += result["moves"]
        progress(len(moves), positions, "positions")
    correct = task.successes(np.array(moves))

    stages = {}
    for name, stage in zip(suite.STAGES, np.array_split(plies, len(suite.STAGES)), strict=True):
        in_stage = correct[np.isin(task.starts[:, PLY], stage)]
        stages[name] = share(int(in_stage.sum()), len(in_stage))
    return Accuracy(**share(int(correct.sum()), positions), suite_version=None, stages=stages)


def seeded_task(game: Pencil, positions: int, progress: Progress) -> BestMoveTask:
    """A board's first `positions`: held out, distinct, and with a choice that matters."""
    starts = game.initial(0)
    values = np.empty((0, game.actions), np.float32)
    batch_number = 0
    while len(starts) < positions:
        progress(len(starts), positions, "positions solved")
        batch = _solved_batch(game, batch_number)
        keys = game.key(batch.starts)
        _, firsts = np.unique(keys, return_index=True)
        is_first = np.isin(np.arange(len(keys)), firsts)
        wanted = batch.choice_matters & is_first & ~np.isin(keys, game.key(starts))

        starts = np.concatenate([starts, batch.starts[wanted]])
        values = np.concatenate([values, batch.action_values[wanted]])
        batch_number += 1
    return BestMoveTask(game, starts[:positions], values[:positions])


def _plies(game: Pencil) -> range:
    first = max(game.actions - _MOST_EMPTY, FIRST_PLY)
    return range(first, game.actions - _FEWEST_EMPTY + 1)


@lru_cache(_BATCHES_KEPT)
def _solved_batch(game: Pencil, number: int) -> BestMoveTask:
    rng = np.random.default_rng([_SEED, game.rows, number])
    plies = rng.choice(_plies(game), ONE_IN * _POSITIONS_A_BATCH)
    states = sample_positions(game, plies, rng)
    states = states[held_out(states, game.rows)]
    return BestMoveTask(game, states, action_values(game, states))


def _answer_chunk(agent: int, task: BestMoveTask, lineup: Lineup, chunk: range) -> _AnswersChunk:
    entrant = lineup.entrant(agent, chunk.start)
    with lineup.seeded([entrant], chunk.start):
        choices = choose_moves(task.game, entrant, task.starts[chunk.start : chunk.stop])
    return {"moves": choices.actions.tolist(), "retired": retired_among({agent: entrant})}
