"""The pencil game as plain ASCII."""

from collections.abc import Iterable

from ...core.checks import InputError
from ..common import place_name
from . import rules
from .position import Position, parse_circle

PLAYERS = ("First player", "Second player")
_CELL = 6  # room for ">[27]<"


def mark(seat: int, number: int | None) -> str:
    return f"[{number}]" if seat else f"({number})"


def result(position: Position) -> str:
    """How a finished game ended."""
    if position.hole is None:
        raise InputError("the game is not over")
    low, high = sorted(position.sums(position.hole))
    if position.winner is None:
        return f"A draw, {low} each"
    return f"{PLAYERS[position.winner]} wins, {low} to {high}"


def to_text(position: Position, highlight: Iterable[int | str] = ()) -> str:
    """The triangle, and who is next or how it ended. Circles in `highlight` stand between > and <."""
    ringed = {parse_circle(circle, position.rows) for circle in highlight}
    lines = []
    for row in range(position.rows):
        circles = range(rules.circle_count(row), rules.circle_count(row + 1))
        cells = [
            f">{_cell(position, at)}<" if at in ringed else _cell(position, at) for at in circles
        ]
        indent = " " * (_CELL // 2 * (position.rows - 1 - row))
        lines += [(indent + "".join(f"{cell:^{_CELL}}" for cell in cells)).rstrip(), ""]
    return "\n".join([*lines, *_status(position), ""])


def _cell(position: Position, circle: int) -> str:
    seat = position.owner(circle)
    if seat is not None:
        return mark(seat, position.number(circle))
    return "@" if circle == position.hole else place_name(circle)


def _status(position: Position) -> list[str]:
    hole = position.hole
    if hole is None:
        lines = ["(n) first player   [n] second player"]
        if position.moves:
            last = position.moves[-1]
            lines.append(f"Last move: {_cell(position, last)} in {place_name(last)}.")
        return [
            *lines,
            f"{PLAYERS[position.mover]} to write {mark(position.mover, position.next_number)}.",
        ]
    lines = [f"The black hole @ is {place_name(hole)}. The lower sum round it wins."]
    for seat, total in enumerate(position.sums(hole)):
        terms = [
            _cell(position, circle)
            for circle in position.neighbours(hole)
            if position.owner(circle) == seat
        ]
        lines.append(f"{PLAYERS[seat] + ':':<15}{' + '.join(terms) or 'nothing'} = {total}")
    return [*lines, result(position) + "."]
