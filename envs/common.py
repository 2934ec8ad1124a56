"""What every env shares: its errors, its letters, and its ways to render."""

import io
import string
from collections.abc import Mapping
from importlib import import_module
from typing import Any, ClassVar

from ..core.checks import InputError, brief, one_of

METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 2}
MAX_ENVS = 2**20
_LETTERS = string.ascii_lowercase
PLACE_NAMES = [
    *_LETTERS,
    *(first + second for first in "ab" for second in _LETTERS),
]  # as spreadsheet columns run


class IllegalMoveError(InputError):
    """A move inside the action space that the rules forbid here."""


def place_name(place: int) -> str:
    """The letter by which people know a circle or a fan."""
    return PLACE_NAMES[place]


def raises_on_illegal(on_illegal: str) -> bool:
    return one_of("on_illegal", on_illegal, ("forfeit", "raise")) == "raise"


def check_render_mode(mode: str | None) -> str | None:
    return one_of("render_mode", mode, (None, *METADATA["render_modes"]))


def check_options(options: Any) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise InputError(f"reset options must be a dict, not {brief(options)}")
    return options or {}


def seed_from_np_random(env: Any, started: bool) -> int | None:
    """The seed for a reset that was given none, or None if the kernels' RNGs should run on.

    Kernels cannot draw from `np_random`. So an env starts from its `np_random_seed`, and once the user has assigned a
    generator, each reset takes a seed from that.
    """
    if env.np_random_seed == -1:  # Gymnasium's mark of an assigned generator
        return int(env.np_random.integers(2**63))
    return None if started else env.np_random_seed


def draw(game: str, position: Any, mode: str | None, **details: Any) -> Any:
    """Render a position. `human` prints to the terminal, so that no mode needs a display."""
    if mode == "rgb_array":
        return import_module(f".{game}.picture", __package__).to_array(position, **details)
    if mode is not None:
        text = import_module(f".{game}.text", __package__).to_text(position, **details)
        if mode == "ansi":
            return text
        import_module(".terminal", __package__).show(text)
    return None


class Drawable:
    """A position whose `str` is its drawing, and which a notebook shows as a picture."""

    _game: ClassVar[str]

    def __str__(self) -> str:
        return draw(self._game, self, "ansi")

    def _repr_png_(self) -> bytes:
        from PIL import Image

        Image.fromarray(draw(self._game, self, "rgb_array")).save(png := io.BytesIO(), "PNG")
        return png.getvalue()
