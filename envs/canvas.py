"""Smooth drawing with Pillow, which has no antialiasing of its own: draw large, then shrink."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..core.arrays import Picture

SCALE = 3  # how many times larger than the finished picture we draw

# The colours that both games' pictures share.
NIGHT = "#12162b"
PANEL = "#1c2240"
LINE = "#4a5488"
MUTED = "#a3acd6"
WHITE = "#ffffff"
GOLD = "#ffc857"
HIGHLIGHT = "#5ef2b8"
MISTAKE = "#ff5c7a"

_HALF_CAPITAL_HEIGHT = 0.35  # as a share of the font's size
_SIZE_PER_BOLD_STROKE = 45  # Pillow's font has no bold, so letters are outlined instead

_HOLE_COLOUR = "#000000"
_HOLE_RIM = "#ffe9c4"
# The glow's RGBA colour, by the share of the way from the hole's rim to the glow's edge.
_GLOW = {
    0.0: (255, 214, 150, 255),
    0.15: (240, 110, 110, 190),
    0.45: (130, 70, 220, 90),
    1.0: (70, 50, 180, 0),
}

Point = tuple[float, float]  # across from the left, and down from the top


class Canvas:
    """A picture to draw on. Lengths are in finished pixels, and shapes are placed by their centres.

    Args:
        width: of the finished picture.
        height: of the finished picture.
        colour: the background, or None for a transparent one, as a sprite needs.
    """

    def __init__(self, width: int, height: int, colour: str | None = NIGHT) -> None:
        size = (width * SCALE, height * SCALE)
        if colour is None:
            self.image = Image.new("RGBA", size)
        else:
            self.image = Image.new("RGB", size, colour)
        self._pen = ImageDraw.Draw(self.image)

    def disc(
        self, at: Point, radius: float, fill: str | None, edge: str | None = None, line: float = 2
    ) -> None:
        """Draw a circle. `edge` is its outline's colour, and `line` that outline's width."""
        bounds = _bounds(at, radius, radius)
        self._pen.ellipse(bounds, fill=fill, outline=edge, width=_pixels(line))

    def box(
        self,
        at: Point,
        size: Point,
        corner: float,
        fill: str | None,
        edge: str | None = None,
        line: float = 2,
    ) -> None:
        """Draw a rectangle whose corners have the radius `corner`, outlined as `disc` is."""
        width, height = size
        bounds = _bounds(at, width / 2, height / 2)
        self._pen.rounded_rectangle(
            bounds, radius=_pixels(corner), fill=fill, outline=edge, width=_pixels(line)
        )

    def polygon(self, points: Iterable[Point], fill: str) -> None:
        self._pen.polygon(_scaled(points), fill)

    def line(self, points: Iterable[Point], colour: str, width: float) -> None:
        self._pen.line(_scaled(points), colour, _pixels(width))

    def text(
        self, at: Point, words: str, size: float, colour: str, anchor: str = "m", bold: bool = False
    ) -> None:
        """Write one line.

        Args:
            at: where. Capitals and digits are centred on it in height.
            words: what to write.
            size: the font's size.
            colour: the letters' colour.
            anchor: "l", "m" or "r": whether `at` is the line's left end, middle or right end.
            bold: whether to thicken the letters.
        """
        x, y = at
        baseline = y + _HALF_CAPITAL_HEIGHT * size
        stroke = max(1, round(size * SCALE / _SIZE_PER_BOLD_STROKE)) if bold else 0
        self._pen.text(
            (x * SCALE, baseline * SCALE),
            words,
            fill=colour,
            font=_font(size),
            anchor=anchor + "s",  # Pillow's letter for the baseline
            stroke_width=stroke,
        )

    def cross(self, at: Point, radius: float) -> None:
        """Draw the badge of a mistake, which does not rely on its colour."""
        x, y = at
        arm = 0.45 * radius
        self.disc(at, radius, fill=MISTAKE)
        self.line([(x - arm, y - arm), (x + arm, y + arm)], NIGHT, width=radius / 4)
        self.line([(x - arm, y + arm), (x + arm, y - arm)], NIGHT, width=radius / 4)

    def paste(self, at: Point, sprite: Image.Image) -> None:
        """Lay on an RGBA image that was drawn at the same scale, such as another canvas's."""
        x, y = at
        left = round(x * SCALE - sprite.width / 2)
        top = round(y * SCALE - sprite.height / 2)
        self.image.paste(sprite, (left, top), mask=sprite)

    def black_hole(self, at: Point, radius: float, reach: float) -> None:
        """Draw a black disc, whose glow fades out at `reach` from its centre."""
        self.paste(at, _glow(radius, reach))
        self.disc(at, radius, _HOLE_COLOUR, edge=_HOLE_RIM, line=1.5)

    def to_array(self) -> Picture:
        """Shrink the drawing into the finished picture."""
        return np.array(self.image.reduce(SCALE))


def _pixels(length: float) -> int:
    """A length in the pixels of the large drawing."""
    return round(length * SCALE)


def _scaled(points: Iterable[Point]) -> list[Point]:
    return [(x * SCALE, y * SCALE) for x, y in points]


def _bounds(at: Point, half_width: float, half_height: float) -> tuple[int, int, int, int]:
    x, y = at
    left = _pixels(x - half_width)
    top = _pixels(y - half_height)
    right = _pixels(x + half_width)
    bottom = _pixels(y + half_height)
    return left, top, right, bottom


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * SCALE)


@cache
def _glow(radius: float, reach: float) -> Image.Image:
    """A square sprite of the glow round a black hole."""
    offsets = np.linspace(-reach, reach, _pixels(2 * reach))
    distances = np.hypot(offsets, offsets[:, None])
    outwards = np.clip((distances - radius) / (reach - radius), 0, 1)

    stops = list(_GLOW)
    colours = np.array(list(_GLOW.values()))
    channels = [np.interp(outwards, stops, channel) for channel in colours.T]
    return Image.fromarray(np.dstack(channels).astype(np.uint8))
