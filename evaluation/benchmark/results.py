"""What `bench` gives, and stores as bench.json. docs/benchmark.md explains each field."""

from typing import NotRequired, TypedDict

from ...core.intervals import Interval


class CurvePoint(TypedDict):
    steps: float  # the mean over seeds, whose checkpoints may fall a little apart
    score: float
    interval: Interval


class MethodScore(TypedDict):
    name: str
    seeds: int
    score: float
    interval: Interval
    iqm: float
    iqm_interval: Interval
    seed_scores: list[float]
    enough_seeds: bool
    forfeits: int
    illegal_moves: int  # of those
    unreadable_answers: int
    training_steps: float | None  # the mean over seeds, where it is known
    training_seconds: float | None
    seconds_per_move: float
    plays_by: NotRequired[str]  # "policy", "look-ahead" or "search", if it has a network
    curve: NotRequired[list[CurvePoint]]  # if its seeds have checkpoints
    warnings: NotRequired[list[str]]  # about its seeds, if there are any


class Comparison(TypedDict):
    method: str
    other: str
    difference: float
    difference_interval: Interval
    probability_of_improvement: float
    probability_interval: Interval
    enough_seeds: bool  # whether both have enough. A baseline never has, and needs none
    winner: str | None  # the better method, if the seeds and the interval show one


class Stage(TypedDict):
    """A method's decisions in one part of the game, where there was something to lose."""

    plies: list[int]  # the first and the last
    decisions: int
    regret: float  # their mean


class ValueBin(TypedDict):
    """The decisions at which a method predicted about the same value."""

    decisions: int
    predicted: float  # their mean
    exact: float


class WorstMove(TypedDict):
    seed: int  # its place among the method's seeds, from 0
    start: int  # its place among the task's starts, from 0
    moves: list[int]  # from the start to the position
    move: int
    best_moves: list[int]
    value: float
    best_value: float


class Analysis(TypedDict):
    """Where one method goes wrong, in its games from the task's first few starts."""

    method: str
    starts: int
    stages: list[Stage]
    values: list[ValueBin]  # empty if it predicts none
    worst: list[WorstMove]


class Sample(TypedDict):
    """The part of a task that was played."""

    starts: int
    of: int


class Bench(TypedDict):
    protocol: int
    task: str
    score: str
    positions: int  # that were scored
    sample: NotRequired[Sample]  # if it was not the whole task
    redeal: NotRequired[int]  # the seed of the face-down cards, if they were redealt
    methods: list[MethodScore]
    baselines: list[str]  # the methods that are fixed, and so need no seeds
    comparisons: list[Comparison]
    analysis: NotRequired[list[Analysis]]
    versions: dict[str, str]
