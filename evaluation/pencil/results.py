"""What evaluations and tournaments of the pencil game give.

docs/evaluation.md explains each field.
"""

from typing import TypedDict

from ...core.intervals import Interval, Share
from ...envs.game import Description
from ..results import Forfeits


class Counts(TypedDict):
    games: int
    wins: int
    draws: int
    losses: int


class Results(Counts):
    win_rate: float
    score: float
    mean_margin: float


class SeatSummary(Results):
    win_rate_interval: Interval
    score_interval: Interval
    distinct_games: int


class Blunders(TypedDict):
    """How many games had a move that gave up a win, and how many one that gave up a draw."""

    wins: int
    draws: int


class PairingSummary(SeatSummary, Forfeits):
    """One agent's games against one opponent."""

    mean_margin_interval: Interval
    distinct_pairs: int
    seats: dict[str, SeatSummary]
    thrown: Blunders | None
    opponent_thrown: Blunders | None
    opponent_faults: Forfeits


class Opponent(PairingSummary):
    opponent: str
    opponent_seconds_per_move: float


class Accuracy(Share):
    suite_version: int | None  # None on a board that has no suite
    stages: dict[str, Share]


class SuiteScores(TypedDict):
    accuracy: Accuracy | None
    conversion: Share | None


class Totals(Counts, Forfeits, SuiteScores):
    """One agent's games against all its opponents, and its scores on the suite."""

    agent: str
    score: float
    thrown: Blunders | None
    seconds_per_move: float
    unproved_moves: int


class PencilEvaluation(Description, Totals):
    seed: int
    opening: int
    judged_from: int  # numbers placed
    opponents: list[Opponent]


class PencilStanding(Totals):
    rating: float
    rating_interval: Interval


class PencilCell(Counts, Forfeits):
    agent: str
    opponent: str
    score: float
    score_interval: Interval
    mean_margin: float
    distinct_games: int
    thrown: Blunders | None
