"""What a coach says, for either game. The terminal and the server both ask it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypedDict

from ...core.checks import InputError
from ...envs.record import Record


class Hint(TypedDict):
    question: str  # asked before the move is shown
    answers: list[int]  # the circles or fans that answer it; none is a move known to be a mistake
    follow_up: str  # said once the question is answered
    move: int
    reason: str
    proved: bool
    outlook: str


class Step(TypedDict):
    """One position of a reviewed game."""

    result: str  # for the first seat, with best play: "win", "draw", "loss" or "unknown"
    cards: (
        int | None
    )  # in a solitaire that could never be won, the most that the game can still come to
    text: str


class Remark(TypedDict):
    """A move worth a second look."""

    ply: int  # moves made before it
    seat: int
    move: int
    better: int | None  # None if the move is praised
    text: str
    why: str  # said to whoever made the move; it does not give `better` away


class Mistake(Remark):
    before: str
    after: str
    proved: bool


class Review(TypedDict):
    summary: str
    mistakes: list[Mistake]  # the moves that changed the result
    remarks: list[Remark]  # what else was good or bad
    steps: list[Step]  # from the end of the record's opening to its last position


class Winnable(TypedDict):
    verdict: str
    last_winnable: int | None  # how many moves to keep, to get back to a position that can be won
    text: str


class Question(NamedTuple):
    text: str
    answers: list[int]
    follow_up: str


class Coach(ABC):
    @abstractmethod
    def hint(self, record: Record) -> Hint:
        """A question about the record's last position, and a move with its reason."""

    @abstractmethod
    def review(self, record: Record) -> Review:
        """How the result stood at each position after the record's opening, and the moves that mattered."""

    def winnable(self, record: Record) -> Winnable:
        """Whether the record's last position can be won."""
        raise InputError("only the solitaire can be asked whether it can still be won")


def sound_question(questions: Iterable[Question], mistakes: Collection[int]) -> Question:
    """The first question that has answers, none of them among `mistakes`. Rules of thumb often fail that."""
    sound = (each for each in questions if each.answers and set(each.answers).isdisjoint(mistakes))
    return next(sound, Question("Which move would leave you the most to choose from?", [], ""))


def make_hint(question: Question, move: int, reason: str, proved: bool, outlook: str) -> Hint:
    text, answers, follow_up = question
    return {
        "question": text,
        "answers": answers,
        "follow_up": follow_up,
        "move": move,
        "reason": reason,
        "proved": proved,
        "outlook": outlook,
    }


def listing(words: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
