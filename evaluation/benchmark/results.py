"""What `bench` gives, and stores as bench.json. docs/benchmark.md explains each field."""

from typing import NotRequired, TypedDict

from ...core.intervals import Interval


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
    training_steps: float | None  # the mean over seeds, where they are run folders
    training_seconds: float | None
    seconds_per_move: float
    warnings: NotRequired[list[str]]  # about its seeds, if there are any


class Comparison(TypedDict):
    method: str
    other: str
    difference: float
    difference_interval: Interval
    probability_of_improvement: float
    probability_interval: Interval
    enough_seeds: bool


class Bench(TypedDict):
    protocol: int
    task: str
    score: str
    positions: int  # that were scored
    redeal: NotRequired[int]  # the seed of the face-down cards, if they were redealt
    methods: list[MethodScore]
    comparisons: list[Comparison]
    versions: dict[str, str]
