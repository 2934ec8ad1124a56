"""Smooth drawing with Pillow, which has no antialiasing of its own: draw large, then shrink."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..core.arrays import Array

SCALE = 3
NIGHT, PANEL, LINE, MUTED, WHITE = "#12162b", "#1c2240", "#4a5488", "#a3acd6", "#ffffff"
GOLD, HIGHLIGHT = "#ffc857", "#5ef2b8"

Point = tuple[float, float]


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * SCALE)


class Canvas:
    """A picture, in the pixels of the finished array. Shapes are placed by their centres."""

    def __init__(self, width: int, height: int, colour: str | None = NIGHT) -> None:
        self.image = Image.new(
            "RGB" if colour else "RGBA", (width * SCALE, height * SCALE), colour or 0
        )
        self._pen = ImageDraw.Draw(self.image)

    def disc(
        self, at: Point, radius: float, fill: str | None, edge: str | None = None, line: float = 2
    ) -> None:
        self._pen.ellipse(_bounds(at, radius, radius), fill, edge, round(line * SCALE))

    def box(
        self,
        at: Point,
        size: Point,
        corner: float,
        fill: str | None,
        edge: str | None = None,
        line: float = 2,
    ) -> None:
        bounds = _bounds(at, size[0] / 2, size[1] / 2)
        self._pen.rounded_rectangle(bounds, round(corner * SCALE), fill, edge, round(line * SCALE))

    def polygon(self, points: Iterable[Point], fill: str) -> None:
        self._pen.polygon([(x * SCALE, y * SCALE) for x, y in points], fill)

    def line(self, points: Iterable[Point], colour: str, width: float) -> None:
        self._pen.line([(x * SCALE, y * SCALE) for x, y in points], colour, round(width * SCALE))

    def text(
        self, at: Point, words: str, size: float, colour: str, anchor: str = "m", bold: bool = False
    ) -> None:
        """Capitals and digits are centred on `at` in height; `anchor` is l, m or r for the width."""
        baseline = (at[0] * SCALE, (at[1] + 0.35 * size) * SCALE)
        stroke = max(1, round(size * SCALE / 45)) if bold else 0
        self._pen.text(baseline, words, colour, _font(size), anchor + "s", stroke_width=stroke)

    def paste(self, at: Point, sprite: Image.Image) -> None:
        corner = (round(at[0] * SCALE - sprite.width / 2), round(at[1] * SCALE - sprite.height / 2))
        self.image.paste(sprite, corner, sprite)

    def black_hole(self, at: Point, radius: float, reach: float) -> None:
        """A black disc, whose glow fades out at `reach`."""
        self.paste(at, _glow(radius, reach))
        self.disc(at, radius, "#000000", "#ffe9c4", 1.5)

    def to_array(self) -> Array:
        return np.array(self.image.reduce(SCALE))


def _bounds(at: Point, across: float, down: float) -> tuple[int, int, int, int]:
    x, y = at
    left, top, right, bottom = (
        round(edge * SCALE) for edge in (x - across, y - down, x + across, y + down)
    )
    return left, top, right, bottom


@cache
def _glow(radius: float, reach: float) -> Image.Image:
    steps = np.linspace(-reach, reach, round(2 * reach * SCALE))
    outwards = np.clip((np.hypot(steps, steps[:, None]) - radius) / (reach - radius), 0, 1)
    colours = np.array(
        [(255, 214, 150, 255), (240, 110, 110, 190), (130, 70, 220, 90), (70, 50, 180, 0)]
    )
    channels = [np.interp(outwards, (0, 0.15, 0.45, 1), channel) for channel in colours.T]
    return Image.fromarray(np.dstack(channels).astype(np.uint8))
