"""The solitaire as a picture: seventeen fans of cards round the black hole.

Lengths are in pixels of the finished picture, and y runs downwards.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PIL import Image

from ...core.arrays import Picture
from ..canvas import GOLD, HIGHLIGHT, LINE, MISTAKE, MUTED, NIGHT, PANEL, WHITE, Canvas, Point
from .board import RANK_NAMES, UNKNOWN, Board, Fan, rank_label
from .rules import adjacent
from .text import FAN_NAMES, cards_left, check_fans

WIDTH = 960
HEIGHT = 720
_MIDDLE = WIDTH / 2
_HOLE_CENTRE = (_MIDDLE, 338)

_CARD_WIDTH = 76
_CARD_HEIGHT = 106
_CARD_SIZE = (_CARD_WIDTH, _CARD_HEIGHT)
_CARD_CORNER = 7
_RIM_ROOM = 4  # on each side of a card's image, for a playable card's rim
_FAN_SPREAD = 25  # pixels from one card of a fan to the next
_FAN_TILT = 7  # degrees from one card of a fan to the next
_PLAYABLE_LIFT = 9

_RED_INK = "#cf2440"
_BLACK_INK = "#1a1c2c"
_PAPER = "#f3f3f7"
_PLAYABLE_PAPER = "#fff6d8"
_CARD_EDGE = "#6b7090"
_EMPTY_FAN_EDGE = "#2a3158"
_BACK = "#4453b8"
_BACK_PATTERN = "#7684dd"
_COURT_PANEL = "#fbe7b5"
_CROWN = "#d9961a"


def _fan_centres() -> list[Point]:
    """An arc of five, two rows of four beside the hole, and an arc of four, in reading order."""
    centres: list[Point] = []
    for step in (-2.0, -1.0, 0.0, 1.0, 2.0):
        centres.append((_MIDDLE + 176 * step, 84 + 5 * step**2))
    for y in (272, 440):
        for across in (-384, -218, 218, 384):
            centres.append((_MIDDLE + across, y))
    for step in (-1.5, -0.5, 0.5, 1.5):
        centres.append((_MIDDLE + 176 * step, 614 - 4 * step**2))
    return centres


def _pairs(*heights: float) -> list[Point]:
    """A pip on the left and one on the right, at each height."""
    return [(side, height) for height in heights for side in (-1, 1)]


_FAN_CENTRES = _fan_centres()

# Where each rank's pips stand, from -1 to 1 across and down the card.
_PIPS: dict[str, list[Point]] = {
    "2": [(0, -1), (0, 1)],
    "3": [(0, -1), (0, 0), (0, 1)],
    "4": _pairs(-1, 1),
    "5": [*_pairs(-1, 1), (0, 0)],
    "6": _pairs(-1, 0, 1),
    "7": [*_pairs(-1, 0, 1), (0, -0.5)],
    "8": [*_pairs(-1, 0, 1), (0, -0.5), (0, 0.5)],
    "9": [*_pairs(-1, -1 / 3, 1 / 3, 1), (0, 0)],
    "T": [*_pairs(-1, -1 / 3, 1 / 3, 1), (0, -2 / 3), (0, 2 / 3)],
}
_CROWN_POINTS = {"J": 2, "Q": 4, "K": 3}


def to_array(
    board: Board, wrap: bool = True, highlight: Iterable[int] = (), mistake: int | None = None
) -> Picture:
    """Draw a board. Playable cards are raised, and rimmed in gold.

    Args:
        board: the position.
        wrap: whether ace and king are one rank apart.
        highlight: fans to draw in a green ring.
        mistake: a fan to draw in a red ring, with a cross.

    Returns:
        An RGB picture, [720, 960, 3].
    """
    playable = board.playable(wrap)
    highlighted = check_fans(highlight)

    canvas = Canvas(WIDTH, HEIGHT)
    canvas.black_hole(_HOLE_CENTRE, radius=84, reach=150)
    canvas.paste(_HOLE_CENTRE, _card_image(board.hole, is_playable=False, tilt=0))

    for fan, cards in enumerate(board.fans):
        x, y = _FAN_CENTRES[fan]
        if fan in highlighted:
            canvas.box((x, y + 9), (160, 164), corner=18, fill=PANEL, edge=HIGHLIGHT, line=3)
        if fan == mistake:
            canvas.box((x, y + 9), (160, 164), corner=18, fill=PANEL, edge=MISTAKE, line=3)
            canvas.cross((x + 56, y + 70), radius=18)
        _draw_fan(canvas, fan, cards, is_playable=fan in playable)
        _draw_fan_name(canvas, fan, cards, is_playable=fan in playable)

    _draw_status(canvas, board, wrap, can_move=bool(playable))
    return canvas.to_array()


def _draw_fan(canvas: Canvas, fan: int, cards: Fan, is_playable: bool) -> None:
    x, y = _FAN_CENTRES[fan]
    if not cards:
        canvas.box((x, y), _CARD_SIZE, corner=_CARD_CORNER, fill=None, edge=_EMPTY_FAN_EDGE)

    top = len(cards) - 1
    for index, card in enumerate(cards):
        from_middle = index - top / 2
        is_lit = is_playable and index == top
        lift = _PLAYABLE_LIFT if is_lit else 0
        centre = (x + _FAN_SPREAD * from_middle, y + 2 * from_middle**2 - lift)
        canvas.paste(centre, _card_image(card, is_playable=is_lit, tilt=-_FAN_TILT * from_middle))


def _draw_fan_name(canvas: Canvas, fan: int, cards: Fan, is_playable: bool) -> None:
    if is_playable:
        ink = NIGHT
    elif cards:
        ink = MUTED
    else:
        ink = LINE
    x, y = _FAN_CENTRES[fan]
    canvas.disc((x, y + 73), radius=12, fill=GOLD if is_playable else PANEL)
    canvas.text((x, y + 72), FAN_NAMES[fan], size=16, colour=ink, bold=True)


def _draw_status(canvas: Canvas, board: Board, wrap: bool, can_move: bool) -> None:
    """Under the hole, say how the game stands and which ranks may be played."""
    status_at = (_MIDDLE, 492)
    if board.cards_left == 0:
        canvas.text(status_at, "Won!", size=24, colour=GOLD)
    elif not can_move:
        canvas.text(status_at, f"Stuck, {cards_left(board)}", size=24, colour=WHITE)
    else:
        canvas.text(status_at, cards_left(board), size=24, colour=WHITE)
        hole = RANK_NAMES.index(board.hole[0])
        wanted = [name for rank, name in enumerate(RANK_NAMES) if adjacent(rank, hole, wrap)]
        advice = "play " + " or ".join(map(rank_label, wanted))
        canvas.text((_MIDDLE, 520), advice, size=17, colour=MUTED)


@lru_cache(maxsize=128)
def _card_image(card: str, is_playable: bool, tilt: float) -> Image.Image:
    """One card on a clear background, turned anticlockwise by `tilt` degrees."""
    canvas = Canvas(_CARD_WIDTH + 2 * _RIM_ROOM, _CARD_HEIGHT + 2 * _RIM_ROOM, colour=None)
    centre = (_CARD_WIDTH / 2 + _RIM_ROOM, _CARD_HEIGHT / 2 + _RIM_ROOM)
    if is_playable:
        canvas.box(centre, (_CARD_WIDTH + 7, _CARD_HEIGHT + 7), corner=10, fill=GOLD)
        canvas.box(centre, _CARD_SIZE, _CARD_CORNER, fill=_PLAYABLE_PAPER, edge=GOLD, line=1)
    else:
        canvas.box(centre, _CARD_SIZE, _CARD_CORNER, fill=_PAPER, edge=_CARD_EDGE, line=1)

    if card == UNKNOWN:
        _draw_back(canvas, centre)
    else:
        _draw_face(canvas, centre, rank=card[0], suit=card[1])
    return canvas.image.rotate(tilt, Image.Resampling.BILINEAR, expand=True)


def _draw_back(canvas: Canvas, centre: Point) -> None:
    x, y = centre
    canvas.box(centre, (_CARD_WIDTH - 9, _CARD_HEIGHT - 9), corner=4, fill=_BACK)
    for across in range(-2, 3):
        for down in range(-3, 4):
            _draw_pip(canvas, (x + 12 * across, y + 13 * down), "D", size=5, ink=_BACK_PATTERN)


def _draw_face(canvas: Canvas, centre: Point, rank: str, suit: str) -> None:
    x, y = centre
    ink = _RED_INK if suit in "HD" else _BLACK_INK
    label = rank_label(rank)

    # A card reads the same from both ends, so twice: draw one corner, and turn the card round.
    label_size = 14 if rank == "T" else 18
    for _ in range(2):
        canvas.text((x - 27.5, y - 40), label, size=label_size, colour=ink, bold=True)
        if suit != "?":
            _draw_pip(canvas, (x - 28, y - 24), suit, size=4.6, ink=ink)
        canvas.image.paste(canvas.image.transpose(Image.Transpose.ROTATE_180))

    if suit == "?":
        canvas.text(centre, label, size=36, colour=ink, bold=True)
    elif rank == "A":
        _draw_pip(canvas, centre, suit, size=18, ink=ink)
    elif rank in _PIPS:
        for across, down in _PIPS[rank]:
            size = -6.2 if down > 0 else 6.2  # the lower half is upside down
            _draw_pip(canvas, (x + 11 * across, y + 29 * down), suit, size, ink)
    else:
        _draw_court(canvas, centre, rank, suit, ink)


def _draw_court(canvas: Canvas, centre: Point, rank: str, suit: str, ink: str) -> None:
    """The middle of a jack, queen or king: a crown, its letter and its suit."""
    x, y = centre
    canvas.box(centre, (35, 72), corner=3, fill=_COURT_PANEL, edge=ink, line=1)

    points = _CROWN_POINTS[rank]
    crown = []
    for corner in range(2 * points - 1):
        is_point = corner % 2 == 0  # the others are the dips between them
        crown.append((x - 12 + 12 * corner / (points - 1), y - 29 if is_point else y - 21))
    crown += [(x + 10, y - 16), (x - 10, y - 16)]
    canvas.polygon(crown, _CROWN)

    canvas.text(centre, rank, size=26, colour=ink, bold=True)
    _draw_pip(canvas, (x, y + 23), suit, size=7.5, ink=ink)


def _draw_pip(canvas: Canvas, centre: Point, suit: str, size: float, ink: str) -> None:
    """Draw a suit's symbol, reaching `size` from its centre; upside down if that is negative."""
    x, y = centre
    for outline in _suit_outlines(suit):
        canvas.polygon([(x + size * across, y + size * down) for across, down in outline], ink)


def _suit_outlines(suit: str) -> list[list[Point]]:
    """The polygons that make up a suit's symbol, from about -1 to 1 each way."""
    if suit == "D":
        return [[(0, -1.1), (0.8, 0), (0, 1.1), (-0.8, 0)]]

    def outline(across: Iterable[float], down: Iterable[float]) -> list[Point]:
        return list(zip(across, down, strict=True))

    angles = np.linspace(0, 2 * np.pi, 49)
    sine = np.sin(angles)
    cosine = np.cos(angles)
    # The height of the well-known heart curve, centred and scaled.
    heart = 13 * cosine - 5 * np.cos(2 * angles) - 2 * np.cos(3 * angles) - np.cos(4 * angles)
    heart = (heart + 2.5) / 14.5
    stem: list[Point] = [(0, -0.1), (0.12, 0.7), (0.38, 1.05), (-0.38, 1.05), (-0.12, 0.7)]

    if suit == "H":
        return [outline(0.95 * sine**3, -heart)]
    if suit == "S":
        return [outline(0.88 * sine**3, 0.88 * heart - 0.22), stem]

    leaf_centres = [(0.0, -0.58), (-0.5, 0.18), (0.5, 0.18)]
    leaves = [outline(x + 0.44 * sine, y + 0.44 * cosine) for x, y in leaf_centres]
    return [*leaves, outline(0.25 * sine, 0.25 * cosine), stem]
