"""The solitaire as a picture: seventeen fans of cards round the black hole."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PIL import Image

from ...core.arrays import Array
from ..canvas import GOLD, HIGHLIGHT, LINE, MUTED, NIGHT, PANEL, WHITE, Canvas, Point
from .board import RANK_NAMES, UNKNOWN, Board, rank_label
from .rules import adjacent
from .text import FAN_NAMES, cards_left, check_fans

WIDTH, HEIGHT = 960, 720
_CARD_WIDTH, _CARD_HEIGHT = _CARD = (76, 106)
_SPREAD, _TILT = 25, 7  # pixels and degrees from one card of a fan to the next
_HOLE = (WIDTH / 2, 338)
_PLACES = [  # in reading order, as in the text
    *((WIDTH / 2 + 176 * step, 84 + 5 * step**2) for step in (-2, -1, 0, 1, 2)),
    *((WIDTH / 2 + across, y) for y in (272, 440) for across in (-384, -218, 218, 384)),
    *((WIDTH / 2 + 176 * step, 614 - 4 * step**2) for step in (-1.5, -0.5, 0.5, 1.5)),
]
_RED, _BLACK, _PAPER, _PLAYABLE, _BACK = "#cf2440", "#1a1c2c", "#f3f3f7", "#fff6d8", "#4453b8"


def _pairs(*heights: float) -> list[Point]:
    return [(side, height) for height in heights for side in (-1, 1)]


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


def to_array(board: Board, wrap: bool = True, highlight: Iterable[int] = ()) -> Array:
    """An RGB picture. Playable cards are raised and rimmed in gold, and fans in `highlight` have a green ring."""
    playable, ringed = board.playable(wrap), check_fans(highlight)
    canvas = Canvas(WIDTH, HEIGHT)
    canvas.black_hole(_HOLE, 84, 150)
    canvas.paste(_HOLE, _card(board.hole, False, 0))
    for fan, (cards, (x, y)) in enumerate(zip(board.fans, _PLACES, strict=True)):
        if fan in ringed:
            canvas.box((x, y + 9), (160, 164), 18, PANEL, HIGHLIGHT, 3)
        if not cards:
            canvas.box((x, y), _CARD, 7, None, "#2a3158")
        for index, card in enumerate(cards):
            step = index - (len(cards) - 1) / 2
            lit = fan in playable and index == len(cards) - 1
            canvas.paste(
                (x + _SPREAD * step, y + 2 * step**2 - 9 * lit), _card(card, lit, -_TILT * step)
            )
        canvas.disc((x, y + 73), 12, GOLD if fan in playable else PANEL)
        colour = NIGHT if fan in playable else MUTED if cards else LINE
        canvas.text((x, y + 72), FAN_NAMES[fan], 16, colour, bold=True)
    status = (
        cards_left(board)
        if playable
        else f"Stuck, {cards_left(board)}"
        if board.cards_left
        else "Won!"
    )
    canvas.text((WIDTH / 2, 492), status, 24, WHITE if board.cards_left else GOLD)
    if playable:
        hole = RANK_NAMES.index(board.hole[0])
        wanted = [name for rank, name in enumerate(RANK_NAMES) if adjacent(rank, hole, wrap)]
        canvas.text((WIDTH / 2, 520), "play " + " or ".join(map(rank_label, wanted)), 17, MUTED)
    return canvas.to_array()


@lru_cache(maxsize=128)
def _card(card: str, lit: bool, tilt: float) -> Image.Image:
    canvas = Canvas(_CARD_WIDTH + 8, _CARD_HEIGHT + 8, None)
    centre = (_CARD_WIDTH / 2 + 4, _CARD_HEIGHT / 2 + 4)
    if lit:
        canvas.box(centre, (_CARD_WIDTH + 7, _CARD_HEIGHT + 7), 10, GOLD)
    canvas.box(centre, _CARD, 7, _PLAYABLE if lit else _PAPER, GOLD if lit else "#6b7090", 1)
    if card == UNKNOWN:
        _back(canvas, centre)
    else:
        _face(canvas, centre, card)
    return canvas.image.rotate(tilt, Image.Resampling.BILINEAR, expand=True)


def _back(canvas: Canvas, centre: Point) -> None:
    canvas.box(centre, (_CARD_WIDTH - 9, _CARD_HEIGHT - 9), 4, _BACK)
    for across in range(-2, 3):
        for down in range(-3, 4):
            _pip(canvas, (centre[0] + 12 * across, centre[1] + 13 * down), "D", 5, "#7684dd")


def _face(canvas: Canvas, centre: Point, card: str) -> None:
    (x, y), (rank, suit) = centre, (card[0], card[1])
    ink = _RED if suit in "HD" else _BLACK
    for _ in range(2):  # a card reads the same from both ends
        canvas.text((x - 27.5, y - 40), rank_label(card), 14 if rank == "T" else 18, ink, bold=True)
        if suit != "?":
            _pip(canvas, (x - 28, y - 24), suit, 4.6, ink)
        canvas.image.paste(canvas.image.transpose(Image.Transpose.ROTATE_180))
    if suit == "?":
        canvas.text(centre, rank_label(card), 36, ink, bold=True)
    elif rank == "A":
        _pip(canvas, centre, suit, 18, ink)
    elif rank in _PIPS:
        for across, down in _PIPS[rank]:
            _pip(canvas, (x + 11 * across, y + 29 * down), suit, -6.2 if down > 0 else 6.2, ink)
    else:
        canvas.box(centre, (35, 72), 3, "#fbe7b5", ink, 1)
        points = {"J": 2, "Q": 4, "K": 3}[rank]
        teeth = [
            (x - 12 + 12 * step / (points - 1), y - 21 if step % 2 else y - 29)
            for step in range(2 * points - 1)
        ]
        canvas.polygon([*teeth, (x + 10, y - 16), (x - 10, y - 16)], "#d9961a")
        canvas.text(centre, rank, 26, ink, bold=True)
        _pip(canvas, (x, y + 23), suit, 7.5, ink)


def _pip(canvas: Canvas, at: Point, suit: str, size: float, ink: str) -> None:
    """A suit's symbol, reaching `size` from its centre; upside down if that is negative."""

    def shape(across: Iterable[float], down: Iterable[float]) -> None:
        canvas.polygon(
            [(at[0] + size * x, at[1] + size * y) for x, y in zip(across, down, strict=True)], ink
        )

    turn = np.linspace(0, 2 * np.pi, 49)
    sine, cosine = np.sin(turn), np.cos(turn)
    heart = (
        13 * cosine - 5 * np.cos(2 * turn) - 2 * np.cos(3 * turn) - np.cos(4 * turn) + 2.5
    ) / 14.5
    if suit == "D":
        shape((0, 0.8, 0, -0.8), (-1.1, 0, 1.1, 0))
    elif suit == "H":
        shape(0.95 * sine**3, -heart)
    elif suit == "S":
        shape(0.88 * sine**3, 0.88 * heart - 0.22)
    else:
        for x, y in ((0, -0.58), (-0.5, 0.18), (0.5, 0.18)):
            shape(x + 0.44 * sine, y + 0.44 * cosine)
        shape(0.25 * sine, 0.25 * cosine)
    if suit in "SC":
        shape((0, 0.12, 0.38, -0.38, -0.12), (-0.1, 0.7, 1.05, 1.05, 0.7))
