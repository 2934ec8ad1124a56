"""How often a pencil agent finds a best move in the suite, and turns a won start into a win against `perfect`."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from ...core.checks import whole_number
from ...core.chunks import Chunks
from ...core.intervals import share
from ...core.progress import Progress
from ...entrants.entrant import Entrant
from ...entrants.entries import Entry
from ...envs.pencil.game import Pencil
from ..contest import Contest, retirements
from ..lineup import Lineup
from ..runner import choose_moves, play_games
from . import suite
from .openings import opening_starts
from .results import Accuracy, SuiteScores
from .tally import margin

_CHUNK = 200
_SUITE_POSITIONS_FOR_EACH_START = 16
_FIRST_START_PLY = 8  # earlier, `perfect` takes seconds to choose how to lose


def suite_size(positions: int | None) -> int:
    return suite.SIZE if positions is None else whole_number("positions", positions, 1, suite.SIZE)


def measure(contest: Contest, agent: int, positions: int, progress: Progress) -> SuiteScores:
    """`accuracy` on the suite's first `positions`, and `conversion` of one won start for every sixteen."""
    if contest.game != Pencil() or not contest.analysis:
        return {"accuracy": None, "conversion": None}
    chunks = Chunks(range(positions), _CHUNK)
    asked, right, starts = Counter[int](), Counter[int](), Counter[bool]()
    for chunk, result in zip(
        chunks,
        contest.run(partial(_evaluate_suite, agent), chunks, f"suite{agent}", _fits),
        strict=True,
    ):
        progress(chunk.stop, positions, "positions")
        for index, correct in zip(chunk, result["correct"], strict=True):
            ply = len(suite.cases()[index].position.moves)
            asked[ply] += 1
            right[ply] += correct
        starts.update(result["converted"])
    stages = {
        name: share(sum(right[ply] for ply in plies), sum(asked[ply] for ply in plies))
        for name, plies in suite.STAGES.items()
    }
    return {
        "accuracy": Accuracy(
            **share(right.total(), asked.total()), suite_version=suite.VERSION, stages=stages
        ),
        "conversion": share(starts[True], starts.total()),
    }


def _evaluate_suite(agent: int, lineup: Lineup, chunk: range) -> dict[str, Any]:
    game, cases = Pencil(), [suite.cases()[index] for index in chunk]
    player, perfect = lineup.entrant(agent, chunk.start), Entrant(game, Entry("perfect", "perfect"))
    perfect.prepare()
    won = [
        case.position
        for case in cases
        if case.best == "W" and len(case.position.moves) >= _FIRST_START_PLY
    ]
    won = won[: -(-len(cases) // _SUITE_POSITIONS_FOR_EACH_START)]
    converted = []
    with lineup.seeded([player, perfect], chunk.start):
        moves = choose_moves(game, player, np.stack([case.position.state() for case in cases]))
        for seat, players in enumerate([(player, perfect), (perfect, player)]):
            starts = opening_starts(game, [start.moves for start in won if start.mover == seat])
            ends = play_games(game, players, *starts)
            converted += [
                margin(game, *end) * (1 - 2 * seat) > 0 for end in zip(starts[1], ends, strict=True)
            ]
    correct = [case.is_best(move) for case, move in zip(cases, moves.tolist(), strict=True)]
    return {"correct": correct, "converted": converted, **retirements({agent: player})}


def _fits(chunk: range, result: Any) -> bool:
    return len(result["correct"]) == len(chunk) and {
        *map(type, result["correct"] + result["converted"])
    } == {bool}
