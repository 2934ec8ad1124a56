"""`blackhole deal`: write or draw a numbered deal."""

import io
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from ..core.checks import InputError, one_of
from .options import Json
from .output import print_json, say

if TYPE_CHECKING:
    from ..envs import Board

_FORMATS = ("fish", "solvitaire", "text", "png")
_DEFAULT_FORMAT = "fish"
_FORMAT_BY_SUFFIX = {".json": "solvitaire", ".png": "png"}
_OTHER_PICTURE_SUFFIXES = (".bmp", ".gif", ".jpeg", ".jpg", ".pdf", ".svg", ".webp")
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"

commands = Typer()


@commands.command()
def deal(
    number: Annotated[int, Argument(help="A PySolFC deal number, of any size.")],
    style: Annotated[
        str | None,
        Option(
            "--format",
            help="fish, solvitaire, text or png. "
            "Default: fish, unless --out ends in .json or .png.",
        ),
    ] = None,
    out: Annotated[Path | None, Option(help="Write to this file.")] = None,
    as_json: Json = False,
    force: Annotated[
        bool,
        Option("--force", help="Replace --out even if it is not a board or a picture."),
    ] = False,
) -> None:
    """Write a solitaire deal as a board file, or draw it."""
    from ..core.files import write_file
    from ..envs import Board

    if out == Path("-"):
        out = None
    if out and (out.is_char_device() or out.is_block_device()):
        raise InputError(f"{out} is a device: leave out --out to print the deal")
    style = _chosen_format(style, out)
    if out and not force and not _may_replace(out):
        raise InputError(
            f"{out} exists, and is not a board file or a picture: add --force to replace it"
        )

    board = Board.deal(number)
    contents = _as_png(board) if style == "png" else _as_text(board, style)
    if out:
        write_file(out, contents)

    if as_json:
        # We read this back as a board file. Solvitaire itself refuses the two added keys.
        fields = json.loads(_as_text(board, "solvitaire"))
        print_json({"deal": number, **fields, "out": str(out) if out else None})
    elif out:
        say(f"Wrote deal {number} to {out}")
    else:
        print(contents, end="")


def _chosen_format(asked: str | None, out: Path | None) -> str:
    """The format that was asked for, or else the one that the file's name implies."""
    if asked is not None:
        style = one_of("--format", asked.lower(), _FORMATS)
        if style == "png" and out is None:
            raise InputError("a picture needs a file: add --out deal.png")
        return style
    if out is None:
        return _DEFAULT_FORMAT

    suffix = out.suffix.lower()
    if suffix in _OTHER_PICTURE_SUFFIXES:
        raise InputError(f"a picture's name must end in .png, not {suffix}")
    return _FORMAT_BY_SUFFIX.get(suffix, _DEFAULT_FORMAT)


def _as_text(board: "Board", style: str) -> str:
    from ..envs import format_board
    from ..envs.solitaire.text import to_text

    if style == "text":
        return to_text(board)
    return format_board(board, style)


def _as_png(board: "Board") -> bytes:
    from PIL import Image

    from ..envs.solitaire.picture import to_array

    buffer = io.BytesIO()
    Image.fromarray(to_array(board)).save(buffer, "PNG")
    return buffer.getvalue()


def _may_replace(path: Path) -> bool:
    """Whether the path is free, or is a plain file that is empty, a picture or a board."""
    from ..envs import read_board

    if path.is_symlink() or path.is_fifo() or path.is_socket():
        return False
    if not path.exists():
        return True

    with path.open("rb") as file:
        start = file.read(len(_PNG_SIGNATURE))
    if start in (b"", _PNG_SIGNATURE):
        return True

    try:
        read_board(path)
    except InputError:
        return False
    return True
