"""Reading and writing board files, in Shlomi Fish's format or in Solvitaire's JSON."""

import json
import re
import sys

from ....core.checks import InputError, brief, one_of
from ....core.files import PathLike, as_path
from ..board import Board, has_every_suit
from . import fish, solvitaire
from .lines import UNDECODABLE
from .piles import to_board

STYLES = ("fish", "solvitaire")
LARGEST_FILE = 64 * 1024

_BYTE_ORDER_MARK = "\ufeff"
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
_NOT_TEXT = "this is binary data, or text in an unknown encoding: save it as plain text in UTF-8"

# DOS ends a file with one control character, and shows four others as suits.
_DOS_END_OF_FILE = "\x1a"
_DOS_SUIT = re.compile(r"(?<=[0-9ATJQK])[\x03-\x06]")
_DOS_SUIT_SYMBOLS = {"\x03": "♥", "\x04": "♦", "\x05": "♣", "\x06": "♠"}

# What comes along with pasted text: a terminal's colours, and a chat's code fence.
_PASTED_MARKUP = re.compile(r"\x1b\[[0-9;]*m|^```\w*", re.MULTILINE)
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|//)[^\r\n]*", re.MULTILINE)
_JSON_OPENING = re.compile(r'\s*(\{|\[\s*\[\s*["\]])')  # an object, or a list of lists of strings


def read_board(path: PathLike) -> Board:
    """Read a board file.

    Args:
        path: the file, or "-" for standard input.

    Returns:
        The board, as `parse_board` gives it.

    Raises:
        ValueError: if the file holds no board. The message names the file and the line.
        OSError: if the file cannot be read.
    """
    most_bytes = LARGEST_FILE + 1  # one too many is enough to refuse a file, even an endless one
    if path == "-":
        if sys.stdin is None:
            raise InputError("standard input is closed")
        source = "standard input"
        stream = getattr(sys.stdin, "buffer", sys.stdin)  # a stand-in may have only text
        contents = stream.read(most_bytes)
    else:
        source = str(path)
        with as_path(path).open("rb") as file:
            contents = file.read(most_bytes)

    try:
        return parse_board(contents)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def parse_board(text: str | bytes) -> Board:
    """Read the contents of a board file. docs/boards.md lists the forms that are understood.

    Args:
        text: Fish's format, as people type it, or Solvitaire's JSON. Bytes may be in any common
            encoding.

    Returns:
        A whole deal; or a position in progress, whose unlisted cards count as played.

    Raises:
        ValueError: for anything that might be misread. The message names its line.
    """
    if not isinstance(text, str | bytes):
        raise InputError(f"a board must be text or bytes, not {brief(text)}")
    if len(text) > LARGEST_FILE:
        raise InputError(f"too large for a board: over {LARGEST_FILE // 1024} KB")

    if isinstance(text, bytes):
        # Cards need no legacy encoding, and a detector of those misreads UTF-8's suit symbols.
        text = text.decode(json.detect_encoding(text), errors="replace")
    text = _DOS_SUIT.sub(lambda suit: _DOS_SUIT_SYMBOLS[suit[0]], text)
    text = text.lstrip(_BYTE_ORDER_MARK).rstrip(_DOS_END_OF_FILE)
    text = _PASTED_MARKUP.sub("", text)
    if _CONTROL_CHARACTER.search(text):
        raise InputError(_NOT_TEXT)

    without_comments = _COMMENT_LINE.sub("", text)
    if _JSON_OPENING.match(without_comments):
        return to_board(solvitaire.read_piles(without_comments))
    try:
        return to_board(fish.read_piles(text))
    except InputError as error:
        if UNDECODABLE not in text:
            raise
        raise InputError(f"{error}; some of the file cannot be read: save it in UTF-8") from None


def format_board(board: Board, style: str = "fish") -> str:
    """Write a board as the text of a board file.

    Args:
        board: a board with the rank and suit of every card. Emptied fans keep their places.
        style: "fish" or "solvitaire".

    Returns:
        Text that `parse_board` reads back as the same board.
    """
    if not isinstance(board, Board):
        raise InputError(f"board must be a Board, not {brief(board)}")
    if not has_every_suit(board):
        raise InputError("a board file needs the rank and suit of every card")
    if one_of("style", style, STYLES) == "fish":
        return fish.write_board(board)
    return solvitaire.write_board(board)
