"""`blackhole deal`: write or draw a numbered deal."""

import io
import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from ..core.checks import InputError, one_of
from .options import Json
from .output import report, say

commands = Typer()
_FORMATS = ("fish", "solvitaire", "text", "png")
_BY_SUFFIX = {".json": "solvitaire", ".png": "png"}
_OTHER_PICTURES = (".bmp", ".gif", ".jpeg", ".jpg", ".pdf", ".svg", ".webp")
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


@commands.command()
def deal(
    number: Annotated[int, Argument(help="A PySolFC deal number, of any size.")],
    style: Annotated[
        str | None,
        Option(
            "--format",
            help="fish, solvitaire, text or png. Default: fish, unless --out ends in .json or .png.",
        ),
    ] = None,
    out: Annotated[Path | None, Option(help="Write to this file.")] = None,
    as_json: Json = False,
    force: Annotated[
        bool, Option("--force", help="Replace --out even if it is not a board or a picture.")
    ] = False,
) -> None:
    """Write a solitaire deal as a board file, or draw it."""
    from ..core.files import write_file
    from ..envs.solitaire.board import Board
    from ..envs.solitaire.boardfile.reader import format_board
    from ..envs.solitaire.text import to_text

    out = None if out == Path("-") else out
    if out and (out.is_char_device() or out.is_block_device()):
        raise InputError(f"{out} is a device: leave out --out to print the deal")
    if style is None:
        suffix = out.suffix.lower() if out else ""
        if suffix in _OTHER_PICTURES:
            raise InputError(f"a picture's name must end in .png, not {suffix}")
        style = _BY_SUFFIX.get(suffix, "fish")
    style = one_of("--format", style.lower(), _FORMATS)
    if style == "png" and not out:
        raise InputError("a picture needs a file: add --out deal.png")
    if out and not force and not _may_replace(out):
        raise InputError(
            f"{out} exists, and is not a board file or a picture: add --force to replace it"
        )
    board = Board.deal(number)
    contents: str | bytes
    if style == "png":
        from PIL import Image

        from ..envs.solitaire.picture import to_array

        picture = io.BytesIO()
        Image.fromarray(to_array(board)).save(picture, "PNG")
        contents = picture.getvalue()
    else:
        contents = to_text(board) if style == "text" else format_board(board, style)
    if out:
        write_file(out, contents)
    # We read this back as a board file. Solvitaire itself refuses the two added keys.
    result = {
        "deal": number,
        **json.loads(format_board(board, "solvitaire")),
        "out": str(out) if out else None,
    }
    report(
        result,
        as_json,
        lambda _: say(f"Wrote deal {number} to {out}") if out else print(contents, end=""),
    )


def _may_replace(path: Path) -> bool:
    """Whether the path is free, or is a plain file that is empty or of a kind that this command writes."""
    from ..envs.solitaire.boardfile.reader import read_board

    if path.is_symlink() or path.is_fifo() or path.is_socket():
        return False
    if not path.exists():
        return True
    with path.open("rb") as file:
        if file.read(len(_PNG_SIGNATURE)) in (b"", _PNG_SIGNATURE):
            return True
    try:
        read_board(path)
    except ValueError:
        return False
    return True
