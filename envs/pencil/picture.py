"""The pencil game as a picture. The first player's numbers are on blue discs, the second's on orange squares."""

from collections.abc import Iterable

from ...core.arrays import Array
from ..canvas import GOLD, HIGHLIGHT, LINE, MUTED, NIGHT, PANEL, WHITE, Canvas, Point
from ..common import place_name
from . import rules
from .position import Position, parse_circle
from .text import PLAYERS, result

WIDTH, HEIGHT = 640, 704
_MIDDLE = 338
_ROW_HEIGHT = 3**0.5 / 2
_COLOURS, _FADED = ("#5ab4ff", "#ff9f4a"), ("#27436b", "#57403a")


def to_array(position: Position, highlight: Iterable[int | str] = ()) -> Array:
    """An RGB picture. The last move has a white rim, and circles in `highlight` a green ring."""
    rows, hole = position.rows, position.hole
    ringed = {parse_circle(circle, rows) for circle in highlight}
    pitch = min(570 / rows, 160)
    centres = [
        (
            WIDTH / 2 + (place - row / 2) * pitch,
            _MIDDLE + (row - (rows - 1) / 2) * pitch * _ROW_HEIGHT,
        )
        for row, place in rules.coordinates(rows)
    ]
    radius = 0.4 * pitch
    canvas = Canvas(WIDTH, HEIGHT)
    for circle, centre in enumerate(centres):
        for other in position.neighbours(circle):
            if other > circle:
                canvas.line((centre, centres[other]), "#2a3158", pitch / 30)
    scoring = [] if hole is None else position.neighbours(hole)
    if hole is not None:
        for circle in scoring:
            canvas.line((centres[hole], centres[circle]), GOLD, pitch / 16)
        canvas.black_hole(centres[hole], 0.9 * radius, 0.9 * pitch)
    for circle, centre in enumerate(centres):
        seat = position.owner(circle)
        if seat is not None:
            faded = hole is not None and circle not in scoring
            rim = (MUTED if faded else WHITE) if circle == position.moves[-1] else None
            _piece(canvas, centre, radius, seat, str(position.number(circle)), faded, rim)
        elif circle != hole:
            canvas.disc(centre, radius, PANEL, LINE)
            canvas.text(
                (centre[0], centre[1] - 0.07 * radius), place_name(circle), 0.72 * radius, MUTED
            )
    for circle in ringed:
        canvas.disc(centres[circle], 0.5 * pitch, None, HIGHLIGHT, pitch / 22)
    heading = (
        f"{PLAYERS[position.mover]} to write {position.next_number}"
        if hole is None
        else result(position)
    )
    canvas.text((WIDTH / 2, 42), heading, 29, WHITE)
    for seat in (0, 1):
        _player(canvas, position, seat)
    return canvas.to_array()


def _piece(
    canvas: Canvas,
    at: Point,
    radius: float,
    seat: int,
    label: str,
    faded: bool = False,
    rim: str | None = None,
) -> None:
    fill = (_FADED if faded else _COLOURS)[seat]
    if seat:
        canvas.box(at, (1.8 * radius, 1.8 * radius), 0.36 * radius, fill, rim, radius / 8)
    else:
        canvas.disc(at, radius, fill, rim, radius / 8)
    canvas.text(at, label, radius, MUTED if faded else NIGHT, bold=True)


def _player(canvas: Canvas, position: Position, seat: int) -> None:
    """A player's panel: their next number, or at the end their sum."""
    x, y, hole = WIDTH / 2 + (seat - 0.5) * 296, HEIGHT - 54, position.hole
    if hole is None:
        lit = seat == position.mover
        number = (len(position.moves) + 1 - seat) // 2 + 1
        spent = number > rules.circle_count(position.rows) // 2
        label, note = (
            ("", "has written every number")
            if spent
            else (str(number), "to move" if lit else "waiting")
        )
    else:
        lit = seat == position.winner
        terms = [
            str(position.number(at))
            for at in position.neighbours(hole)
            if position.owner(at) == seat
        ]
        label, note = str(position.sums(hole)[seat]), " + ".join(terms) or "nothing by the hole"
    canvas.box((x, y), (280, 68), 14, PANEL, _COLOURS[seat] if lit else None)
    _piece(canvas, (x - 106, y), 23, seat, label)
    canvas.text((x - 72, y - 12), PLAYERS[seat], 19, WHITE, "l")
    canvas.text((x - 72, y + 13), note, 15, MUTED, "l")
