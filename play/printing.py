"""The coach's explanations and charts, as text for the terminal."""

import textwrap

from ..envs.record import Record
from .coach.base import Explanation, Line, Review, Step
from .playable import make_playable

_RESULT_LETTERS = {"win": "W", "draw": "D", "loss": "L", "unknown": "?"}
_INDENT = "    "
_WIDTH = 80


# Explanations. In each function, `moment` is the game up to the position that is explained.


def moment_text(moment: Record, marked_moves: list[int]) -> str:
    """The board at the moment, as its player saw it, under a heading."""
    board = moment.game.text(moment.position, marked_moves).rstrip()
    return f"\nBefore move {len(moment.moves) + 1}:\n{board}"


def explanation_text(moment: Record, explanation: Explanation, *, endings: bool = False) -> str:
    """The tempting line, the right one, and the reason. With `endings`, their last boards too."""
    parts = [line_text(moment, line, ending=endings) for line in lines_of(explanation)]
    if explanation["reason"]:
        parts.append(explanation["reason"])
    return "\n".join(parts)


def lines_of(explanation: Explanation) -> list[Line]:
    """The tempting line, if there is one, and then the right one."""
    tempting = explanation["tempting"]
    right = explanation["right"]
    return [right] if tempting is None else [tempting, right]


def line_text(moment: Record, line: Line, *, ending: bool = False) -> str:
    """A line's verdict, its moves and how it ends. With `ending`, its last board too."""
    if not line["moves"]:
        return line["verdict"]

    playable = make_playable(moment.game)
    finished = moment.with_moves([*moment.moves, *line["moves"]])
    positions = finished.positions()[len(moment.moves) : -1]
    names = map(playable.name_move, positions, line["moves"])

    steps = textwrap.fill(" ".join(names), _WIDTH - len(_INDENT))
    if ending:
        steps += "\n" + playable.text(finished).rstrip()
    return line["verdict"] + "\n" + textwrap.indent(f"{steps}\n{line['ending']}", _INDENT)


# Reviews


def chart(review: Review, first_seat: str) -> list[str]:
    """A heading, and a label for each position. The page's strip makes the same choice."""
    steps = review["steps"]
    if any(step.get("chance") for step in steps):
        heading = "The chance of winning with best play, move by move (? is too early to tell):"
        return [heading, " ".join(_chance_label(step) for step in steps)]

    if review.get("hindsight"):
        heading = "In hindsight, with every card face up, the best result, move by move:"
    else:
        heading = f"{first_seat}'s result with best play, move by move:"
    return [heading, " ".join(_step_label(step) for step in steps)]


def _chance_label(step: Step) -> str:
    """A position's chance in percent, which is 0 or 100 only if that is exact."""
    if "chance" not in step:
        return "?"
    chance = step["chance"]
    if 0 < chance < 0.01:
        return "<1%"
    if 0.99 < chance < 1:
        return ">99%"
    return f"{chance:.0%}"


def _step_label(step: Step) -> str:
    """The result at one position of a review: the cards that can be reached, or else a letter."""
    if step["cards"]:
        return str(step["cards"])
    return _RESULT_LETTERS[step["result"]]
