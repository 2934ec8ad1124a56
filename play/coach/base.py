"""What a coach says, for either game. The terminal prints it, and the server sends it as JSON."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple, NotRequired, TypedDict

from ...core.checks import InputError
from ...envs.record import Record


class Line(TypedDict):
    """One move, and the game that follows it with best play."""

    move: int
    verdict: str  # what the move comes to, said of the position before it
    moves: list[int]  # the move, and the rest of the game; empty if that would turn up a card
    ending: str  # said of the position after those moves


class Explanation(TypedDict):
    """Why one move is right and another is not, as two lines to step through."""

    right: Line
    tempting: Line | None  # None if every move is as good as the right one
    reason: str  # said to the mover: true of the right move, and not of the other. It may be empty


class Hint(TypedDict):
    """Help with the next move: first a question, and then a move with its reason."""

    question: str
    answers: list[int]  # the circles or fans that answer it; none is a move known to be a mistake
    follow_up: str  # said once the question is answered
    move: int
    reason: str
    proved: bool  # whether the move is proved best
    outlook: str  # how the game stands
    chance: NotRequired[float]  # of winning after the move, if that is known with cards face down


class Step(TypedDict):
    """One position of a reviewed game. In a hidden one, `result` and `cards` are hindsight."""

    result: str  # for the first seat, with best play: "win", "draw", "loss" or "unknown"
    cards: int | None  # in a solitaire that could never be won, the most that it can still come to
    text: str
    chance: NotRequired[float]  # in a hidden game, of winning with best play, if that is known


class Remark(TypedDict):
    """A move worth a second look."""

    ply: int  # moves made before it
    seat: int
    move: int
    better: int | None  # None if the move is praised, or no better one could be known
    text: str
    why: str  # said to whoever made the move; it does not give `better` away
    kind: NotRequired[Literal["slip", "luck", "hindsight"]]  # if it is neither praise nor blame


class Mistake(Remark):
    """A move that changed the result or, with cards face down, gave up much of the chance."""

    before: str  # with best play before the move, such as "win", "48 cards" or "6 in 10"
    after: str
    proved: bool


class Review(TypedDict):
    """A look back over a game."""

    summary: str
    mistakes: list[Mistake]
    remarks: list[Remark]  # what else was good or bad
    steps: list[Step]  # from the end of the record's opening to its last position
    hindsight: NotRequired[bool]  # True if the steps' results rest on cards that were face down


class Winnable(TypedDict):
    """Whether a solitaire can still be won."""

    verdict: str  # "winnable", "unwinnable" or "unknown"
    last_winnable: int | None  # how many moves to keep, to get back to a position that can be won
    text: str


class Coach(ABC):
    """Advises on one of the games. It remembers nothing, so any number of threads may share it."""

    @abstractmethod
    def hint(self, record: Record) -> Hint:
        """A question about the record's last position, and a move with its reason."""

    @abstractmethod
    def review(self, record: Record) -> Review:
        """How the result stood at each position after the opening, and the moves that mattered."""

    @abstractmethod
    def explain(
        self, record: Record, move: int | None = None, better: int | None = None
    ) -> Explanation | None:
        """Set a best move in the record's last position beside a worse one.

        Args:
            record: the game up to the moment.
            move: a legal move to judge. It is the right one or the tempting one, as it deserves.
            better: the best move to show. It is passed over if it is not one of the best.

        Returns:
            With neither move given, the hint's move beside the most tempting mistake. None if
            nothing can be proved.
        """

    def winnable(self, record: Record) -> Winnable:
        """Whether the record's last position can be won."""
        raise InputError("only the solitaire can be asked whether it can still be won")


class Question(NamedTuple):
    """What a teacher might ask, to lead the player to a good move."""

    text: str
    answers: list[int]  # the moves that answer it
    follow_up: str  # said once it is answered


def first_sound_question(questions: Iterable[Question], mistakes: Collection[int]) -> Question:
    """The first question that has answers, none of which is a mistake.

    Rules of thumb often fail that test. If every question does, this gives an open one.
    """
    for question in questions:
        if question.answers and set(question.answers).isdisjoint(mistakes):
            return question
    return Question("Which move would leave you the most to choose from?", answers=[], follow_up="")


def first_best(wanted: Iterable[int | None], best_moves: Sequence[int]) -> int:
    """The first wanted move that is one of the best, or else the first of the best."""
    for move in wanted:
        if move is not None and move in best_moves:
            return move
    return best_moves[0]


def make_hint(question: Question, *, move: int, reason: str, proved: bool, outlook: str) -> Hint:
    return Hint(
        question=question.text,
        answers=question.answers,
        follow_up=question.follow_up,
        move=move,
        reason=reason,
        proved=proved,
        outlook=outlook,
    )


def make_mistake(remark: Remark, *, before: str, after: str) -> Mistake:
    """The remark on a move that is proved to be a mistake."""
    return {**remark, "before": before, "after": after, "proved": True}
