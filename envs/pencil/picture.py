"""The pencil game as a picture: a heading, the triangle, and a panel for each player.

The first player's numbers are on blue discs, and the second's on orange squares.
"""

from collections.abc import Iterable

from ...core.arrays import Picture
from ..canvas import GOLD, HIGHLIGHT, LINE, MISTAKE, MUTED, NIGHT, PANEL, WHITE, Canvas, Point
from ..common import place_name
from . import rules
from .position import Position, parse_circle
from .text import PLAYERS, result

WIDTH = 640
HEIGHT = 704

_HEADING_AT = (WIDTH / 2, 42)
_TRIANGLE_MIDDLE = 338  # from the top
_TRIANGLE_WIDTH = 570

# The pitch is the distance between the centres of two neighbours.
_WIDEST_PITCH = 160
_ROW_HEIGHT = 3**0.5 / 2  # in pitches
_CIRCLE_RADIUS = 0.4  # in pitches

_PANEL_SIZE = (280, 68)
_PANEL_SPACING = 296  # between the two panels' centres
_PANEL_MIDDLE = HEIGHT - 54

_SEAT_COLOURS = ("#5ab4ff", "#ff9f4a")
_FADED_SEAT_COLOURS = ("#27436b", "#57403a")
_LINK_COLOUR = "#2a3158"


def to_array(
    position: Position, highlight: Iterable[int | str] = (), mistake: int | None = None
) -> Picture:
    """Draw a position. The last move has a white rim.

    Args:
        position: what to draw.
        highlight: circles to ring in green.
        mistake: a circle to ring in red, with a cross.

    Returns:
        An RGB picture, [HEIGHT, WIDTH, 3].
    """
    highlighted = {parse_circle(circle, position.rows) for circle in highlight}
    pitch = min(_TRIANGLE_WIDTH / position.rows, _WIDEST_PITCH)
    centres = _centres(position.rows, pitch)
    canvas = Canvas(WIDTH, HEIGHT)

    _draw_links(canvas, position, centres, pitch)
    if position.hole is not None:
        _draw_hole(canvas, position, position.hole, centres, pitch)
    for circle, centre in enumerate(centres):
        if circle != position.hole:
            _draw_circle(canvas, position, circle, centre, _CIRCLE_RADIUS * pitch)
    for circle in highlighted:
        canvas.disc(centres[circle], 0.5 * pitch, fill=None, edge=HIGHLIGHT, line=pitch / 22)
    if mistake is not None:
        x, y = centres[mistake]
        canvas.disc((x, y), 0.5 * pitch, fill=None, edge=MISTAKE, line=pitch / 22)
        canvas.cross((x + 0.34 * pitch, y - 0.34 * pitch), radius=0.17 * pitch)

    canvas.text(_HEADING_AT, _heading(position), size=29, colour=WHITE)
    for seat in (0, 1):
        _draw_panel(canvas, position, seat)
    return canvas.to_array()


def _centres(rows: int, pitch: float) -> list[Point]:
    centres = []
    middle_row = (rows - 1) / 2
    for row, place in rules.coordinates(rows):
        x = WIDTH / 2 + (place - row / 2) * pitch
        y = _TRIANGLE_MIDDLE + (row - middle_row) * pitch * _ROW_HEIGHT
        centres.append((x, y))
    return centres


def _heading(position: Position) -> str:
    if position.hole is None:
        return f"{PLAYERS[position.mover]} to write {position.next_number}"
    return result(position)


def _draw_links(canvas: Canvas, position: Position, centres: list[Point], pitch: float) -> None:
    """Join each pair of neighbours."""
    for circle, centre in enumerate(centres):
        for neighbour in position.neighbours(circle):
            if neighbour > circle:
                canvas.line((centre, centres[neighbour]), _LINK_COLOUR, width=pitch / 30)


def _draw_hole(
    canvas: Canvas, position: Position, hole: int, centres: list[Point], pitch: float
) -> None:
    """Draw the black hole, with gold lines to the circles that score."""
    for neighbour in position.neighbours(hole):
        canvas.line((centres[hole], centres[neighbour]), GOLD, width=pitch / 16)
    circle_radius = _CIRCLE_RADIUS * pitch
    canvas.black_hole(centres[hole], radius=0.9 * circle_radius, reach=0.9 * pitch)


def _draw_circle(canvas: Canvas, position: Position, circle: int, at: Point, radius: float) -> None:
    """Draw a circle's number, or its letter if it is empty."""
    seat = position.owner(circle)
    if seat is None:
        x, y = at
        letter_at = (x, y - 0.07 * radius)  # small letters sit lower than capitals
        canvas.disc(at, radius, fill=PANEL, edge=LINE)
        canvas.text(letter_at, place_name(circle), size=0.72 * radius, colour=MUTED)
        return

    # Once the game is over, the numbers that do not score fade.
    hole = position.hole
    faded = hole is not None and circle not in position.neighbours(hole)
    rim = None
    if circle == position.moves[-1]:
        rim = MUTED if faded else WHITE
    _draw_piece(canvas, at, radius, seat, str(position.number(circle)), faded=faded, rim=rim)


def _draw_piece(
    canvas: Canvas,
    at: Point,
    radius: float,
    seat: int,
    label: str,
    faded: bool = False,
    rim: str | None = None,
) -> None:
    """Draw a label on a seat's shape: a disc or a square."""
    fill = _FADED_SEAT_COLOURS[seat] if faded else _SEAT_COLOURS[seat]
    rim_width = radius / 8
    if seat == 0:
        canvas.disc(at, radius, fill=fill, edge=rim, line=rim_width)
    else:
        side = 1.8 * radius
        canvas.box(at, (side, side), corner=0.36 * radius, fill=fill, edge=rim, line=rim_width)
    canvas.text(at, label, size=radius, colour=MUTED if faded else NIGHT, bold=True)


def _draw_panel(canvas: Canvas, position: Position, seat: int) -> None:
    """Draw a player's panel. It is outlined for the player to move, or for the winner."""
    if position.hole is None:
        is_outlined = seat == position.mover
        label, note = _turn_words(position, seat)
    else:
        is_outlined = seat == position.winner
        label, note = _score_words(position, position.hole, seat)

    x = WIDTH / 2 + (seat - 0.5) * _PANEL_SPACING
    y = _PANEL_MIDDLE
    edge = _SEAT_COLOURS[seat] if is_outlined else None
    canvas.box((x, y), _PANEL_SIZE, corner=14, fill=PANEL, edge=edge)
    _draw_piece(canvas, (x - 106, y), radius=23, seat=seat, label=label)
    canvas.text((x - 72, y - 12), PLAYERS[seat], size=19, colour=WHITE, anchor="l")
    canvas.text((x - 72, y + 13), note, size=15, colour=MUTED, anchor="l")


def _turn_words(position: Position, seat: int) -> tuple[str, str]:
    """A panel's label and note during the game: the player's next number, and whose turn it is."""
    numbers_written = (len(position.moves) + 1 - seat) // 2
    highest_number = rules.circle_count(position.rows) // 2
    if numbers_written == highest_number:
        return "", "has written every number"
    note = "to move" if seat == position.mover else "waiting"
    return str(numbers_written + 1), note


def _score_words(position: Position, hole: int, seat: int) -> tuple[str, str]:
    """A panel's label and note after the game: the player's sum, and its terms."""
    owned = [circle for circle in position.neighbours(hole) if position.owner(circle) == seat]
    terms = " + ".join(str(position.number(circle)) for circle in owned)
    total = position.sums(hole)[seat]
    return str(total), terms or "nothing by the hole"
