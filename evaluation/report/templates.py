"""Filling the reports' Jinja templates, which escape every value."""

import base64
import io
from importlib.resources import files

from PIL import Image

from ...core.arrays import Picture
from ...core.checks import printable

_WEBP_QUALITY = 85
_WEBP_EFFORT = 2  # from 0, the quickest, to 6, the smallest


def render(template: str, /, **values: object) -> str:
    """Fill the template of this name, which is a file in this folder."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_read_template),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_escape_control_characters,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)


def _read_template(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _escape_control_characters(value: object) -> object:
    # Not isinstance: a macro's output is a subclass of str, and must keep its line breaks.
    if type(value) is str:
        return printable(value)
    return value


def picture_address(picture: Picture) -> str:
    """A `data:` address that holds the picture itself, so that a page needs no other file."""
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, "WEBP", quality=_WEBP_QUALITY, method=_WEBP_EFFORT)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()
