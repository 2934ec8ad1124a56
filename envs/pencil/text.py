"""The pencil game as plain ASCII."""

from collections.abc import Iterable

from ...core.checks import InputError
from ..common import place_name
from . import rules
from .position import Position, parse_circle

PLAYERS = ("First player", "Second player")

_CELL_WIDTH = len(">[27]<")  # the highest number of the largest board, highlighted
_LABEL_WIDTH = len("Second player: ")


def to_text(position: Position, highlight: Iterable[int | str] = ()) -> str:
    """Draw the triangle, and say who is next or how the game ended.

    Args:
        position: what to draw.
        highlight: circles to stand between > and <.
    """
    highlighted = {parse_circle(circle, position.rows) for circle in highlight}
    lines = []
    for row in range(position.rows):
        lines.append(_row(position, row, highlighted))
        lines.append("")

    hole = position.hole
    if hole is None:
        lines += _turn_lines(position)
    else:
        lines += _score_lines(position, hole)
    return "\n".join(lines) + "\n"


def mark(seat: int, number: int | None) -> str:
    """A number as it is drawn: (7) is the first player's, and [7] the second's."""
    return f"({number})" if seat == 0 else f"[{number}]"


def result(position: Position) -> str:
    """Say how a finished game ended, such as "First player wins, 3 to 11"."""
    if position.hole is None:
        raise InputError("the game is not over")
    low, high = sorted(position.sums(position.hole))
    if position.winner is None:
        return f"A draw, {low} each"
    return f"{PLAYERS[position.winner]} wins, {low} to {high}"


def _row(position: Position, row: int, highlighted: set[int]) -> str:
    rows_below = position.rows - 1 - row
    line = " " * (_CELL_WIDTH // 2 * rows_below)
    for circle in range(rules.circle_count(row), rules.circle_count(row + 1)):
        cell = _cell(position, circle)
        if circle in highlighted:
            cell = f">{cell}<"
        line += f"{cell:^{_CELL_WIDTH}}"
    return line.rstrip()


def _cell(position: Position, circle: int) -> str:
    """What a circle shows: its number, @ for the hole, or else its letter."""
    seat = position.owner(circle)
    if seat is not None:
        return mark(seat, position.number(circle))
    if circle == position.hole:
        return "@"
    return place_name(circle)


def _turn_lines(position: Position) -> list[str]:
    lines = ["(n) first player   [n] second player"]
    if position.moves:
        last_move = position.moves[-1]
        lines.append(f"Last move: {_cell(position, last_move)} in {place_name(last_move)}.")
    next_mark = mark(position.mover, position.next_number)
    lines.append(f"{PLAYERS[position.mover]} to write {next_mark}.")
    return lines


def _score_lines(position: Position, hole: int) -> list[str]:
    lines = [f"The black hole @ is {place_name(hole)}. The lower sum round it wins."]
    for seat, total in enumerate(position.sums(hole)):
        owned = [circle for circle in position.neighbours(hole) if position.owner(circle) == seat]
        terms = " + ".join(_cell(position, circle) for circle in owned) or "nothing"
        label = f"{PLAYERS[seat]}:".ljust(_LABEL_WIDTH)
        lines.append(f"{label}{terms} = {total}")
    lines.append(f"{result(position)}.")
    return lines
