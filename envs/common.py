"""What the envs of both games share: the names of places, checks of options, seeding, drawing."""

import io
import string
from collections.abc import Mapping
from importlib import import_module
from typing import Any, ClassVar, Protocol

import numpy as np

from ..core.checks import InputError, brief, one_of

RENDER_MODES = ("ansi", "human", "rgb_array")
METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}
MAX_ENVS = 2**20  # the most games in one batch

# People know circles and fans by letters, which run as a spreadsheet's columns do: a to z, aa...
PLACE_NAMES = [prefix + letter for prefix in ("", "a", "b") for letter in string.ascii_lowercase]

_UNKNOWN_SEED = -1  # Gymnasium's `np_random_seed` once a generator is assigned to `np_random`


class IllegalMoveError(InputError):
    """A move that is inside the action space, but that the rules forbid in this position.

    `Game.step`, `Position` and `Board` raise it. An env does so only with `on_illegal="raise"`, and
    otherwise ends the game as a forfeit. It is a `ValueError`.
    """


def place_name(place: int) -> str:
    """The letter by which people know a circle or a fan."""
    return PLACE_NAMES[place]


def raises_on_illegal(on_illegal: str) -> bool:
    """Check an env's `on_illegal` option, and say whether it asks for an error."""
    return one_of("on_illegal", on_illegal, ("forfeit", "raise")) == "raise"


def check_render_mode(mode: str | None) -> str | None:
    """Check an env's `render_mode` option."""
    return one_of("render_mode", mode, (None, *RENDER_MODES))


def check_options(options: object) -> Mapping[str, Any]:
    """Check the `options` of a reset. None counts as no options."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise InputError(f"reset options must be a dict, not {brief(options)}")
    return options


class Seedable(Protocol):
    """A Gymnasium env, single or batched, as far as seeding goes."""

    @property
    def np_random(self) -> np.random.Generator: ...

    @property
    def np_random_seed(self) -> int | None: ...


def has_assigned_generator(env: Seedable) -> bool:
    """Whether the user has set `env.np_random` to a generator of their own."""
    return env.np_random_seed == _UNKNOWN_SEED


def seed_from_np_random(env: Seedable, started: bool) -> int | None:
    """Choose the seed for a reset that was given none.

    Kernels cannot draw from `np_random`. So an env's first reset seeds them with `np_random_seed`,
    and once the user has assigned a generator, each reset takes a seed from that.

    Args:
        env: the env that is being reset.
        started: whether it has been reset before.

    Returns:
        The seed, or None if the kernels' RNGs should run on.
    """
    if has_assigned_generator(env):
        return int(env.np_random.integers(2**63))
    if started:
        return None
    return env.np_random_seed


def draw(game: str, position: object, mode: str | None, **details: object) -> Any:
    """Render a position, by its game's `text` or `picture` module.

    Those are imported on first use, since they import the positions' classes, and Pillow.

    Args:
        game: the game's name, which is also its folder's.
        position: a `Position` or a `Board`.
        mode: a render mode. "human" prints to the terminal, so that no mode needs a display.
        **details: passed on to `to_text` or `to_array`, such as `highlight`.

    Returns:
        Text for "ansi", a picture [height, width, 3] for "rgb_array", and otherwise None.
    """
    if mode is None:
        return None
    if mode == "rgb_array":
        picture_module = import_module(f".{game}.picture", __package__)
        return picture_module.to_array(position, **details)

    text_module = import_module(f".{game}.text", __package__)
    text = text_module.to_text(position, **details)
    if mode == "ansi":
        return text

    from .terminal import show

    show(text)
    return None


class Drawable:
    """A position whose `str` is its drawing, and which a notebook shows as a picture."""

    _game: ClassVar[str]  # the name of the game that draws it

    def __str__(self) -> str:
        return draw(self._game, self, "ansi")

    def _repr_png_(self) -> bytes:
        from PIL import Image

        picture = draw(self._game, self, "rgb_array")
        png = io.BytesIO()
        Image.fromarray(picture).save(png, "PNG")
        return png.getvalue()
