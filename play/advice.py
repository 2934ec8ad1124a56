"""What the coach says, for either game."""

from typing import NamedTuple


class Hint(NamedTuple):
    question: str  # asked before the move is shown
    answers: list[int]  # the circles or fans that answer it
    move: int
    reason: str
    proved: bool
    outlook: str


class Mistake(NamedTuple):
    ply: int  # moves made before it
    seat: int
    move: int
    better: int
    before: str
    after: str
    proved: bool
    text: str


class Review(NamedTuple):
    summary: str
    mistakes: list[Mistake]
