"""Filling the reports' templates, which escape every value."""

import base64
import io
from importlib.resources import files
from typing import Any

from PIL import Image

from ...core.arrays import Array
from ...core.checks import printable


def render(template: str, /, **values: Any) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(
            lambda name: files(__package__).joinpath(name).read_text("utf-8")
        ),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)


def picture_address(picture: Array) -> str:
    """An address that holds the picture itself."""
    Image.fromarray(picture).save(buffer := io.BytesIO(), "WEBP", quality=85, method=2)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()
