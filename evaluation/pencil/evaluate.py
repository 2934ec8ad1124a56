"""One pencil agent against others."""

from typing import Any

from ...core.checks import InputError
from ...core.progress import Progress, reporting, silent
from ...core.workers import Workers
from ...entrants.entries import entries, one_entry
from ...envs.pencil.game import Pencil
from ..contest import Contest, Options
from ..matches import play_matches
from ..referee import Match
from ..report.notebook import displayed
from . import suite
from .other_boards import DEFAULT_POSITIONS, seeded_accuracy
from .referee import PencilReferee
from .results import Opponent, PencilEvaluation


def evaluate_pencil(
    agent: Any,
    against: Any = None,
    *,
    games: int = 1000,
    seed: int = 0,
    rows: int = 6,
    opening: int | None = None,
    analysis: bool = True,
    positions: int | None = None,
    judge_from: int | None = None,
    move_time: float | None = None,
    own_folder: bool = False,
    keep_going: bool = False,
    network: Any = None,
    workers: int = 1,
    ray: str | None = None,
    progress: Progress | bool = silent,
) -> PencilEvaluation:
    """Play varied openings against each opponent, from both sides.

    Args:
        agent: anything that `load` takes, which "NAME=SPEC" or {NAME: SPEC} labels.
        against: one opponent, a list of them, or a dict of them by name. The default is the
            baselines.
        games: how many against each opponent.
        seed: decides the openings and the agents' random choices.
        rows: of the triangle.
        opening: random moves before the agents take over. The default is 4.
        analysis: whether the solver measures the distance from perfect play.
        positions: how many of the suite's positions analysis asks. The default is all. Only 6 rows
            have a suite, so on other boards it asks 1,000 fixed, seeded positions.
        judge_from: numbers placed, from which blunders are judged. The default leaves 13 empty
            circles.
        move_time: seconds for each move. An agent that takes longer forfeits that game.
        own_folder: whether an agent that is named by file works in that file's folder.
        keep_going: whether an agent that cannot be loaded forfeits its games, in place of stopping
            the job.
        network: for checkpoints of your own network, its class, or "file.py:Class".
        workers: how many processes share the work.
        ray: the address of a Ray cluster to put them on.
        progress: True for a bar, or a function of the work done, the work in all, and a note.

    Returns:
        What `blackhole evaluate pencil --json` prints: totals, `accuracy`, and a row for each of
        the `opponents`.
    """
    game = Pencil(rows)
    entered = [one_entry(agent, network), *entries(against, network)]
    if len(entered) < 2:
        raise InputError("against must name at least one opponent")
    referee = PencilReferee(game, seed, analysis, games, opening, positions, judge_from)
    options = Options(Workers(workers, ray), move_time, keep_going, own_folder)
    contest = Contest(game, entered, seed, options)

    subject = 0
    others = range(1, len(entered))
    matches: list[Match] = [(subject, other) for other in others]
    scoreboard = referee.scoreboard(contest, matches)
    with reporting(progress) as report, contest:
        for played in play_matches(contest, referee, matches, report):
            scoreboard.add(played)
        summaries = scoreboard.summaries()
        totals = scoreboard.totals(subject, scoreboard.cells(summaries), report)
        if referee.analysis and game != suite.VARIANT:
            count = DEFAULT_POSITIONS if positions is None else int(positions)
            totals["accuracy"] = seeded_accuracy(contest, game, subject, count, report)
    # An opponent's unproved moves weaken the result as much as the agent's own.
    totals["unproved_moves"] = sum(usage.unproved_moves for usage in contest.usage)

    opponents = [
        Opponent(
            opponent=contest.names[other],
            **summary,
            opponent_seconds_per_move=contest.usage[other].seconds_per_move,
        )
        for other, summary in zip(others, summaries, strict=True)
    ]
    result: PencilEvaluation = {
        **game.describe(),
        **totals,
        "seed": contest.seed,
        "opening": referee.opening,
        "judged_from": referee.first_judged,
        "opponents": opponents,
    }
    return displayed(result, [totals], opponents)
