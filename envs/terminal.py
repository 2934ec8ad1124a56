"""Printing a board as well as this terminal allows."""

import os
import re
import sys

SUIT_SYMBOLS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
# A table for `str.translate`.
SUITS_AS_LETTERS = {ord(symbol): letter for letter, symbol in SUIT_SYMBOLS.items()}

_BLUE = "\x1b[1;34m"
_AMBER = "\x1b[1;33m"
_RED = "\x1b[31m"
_PLAIN = "\x1b[0m"

_COLOUR_BY_PATTERN = {
    r"\(\d+\)": _BLUE,  # the first player's numbers
    r"(?<!\x1b)\[\d+\]": _AMBER,  # the second player's, but not the bracket of a colour code
    r"(?:10|[2-9AJQK])[♥♦]": _RED,  # the red cards
}


def show(text: str) -> None:
    """Print a board: in colour if possible, and with letters for suits if symbols are not."""
    if _has_colour():
        for pattern, colour in _COLOUR_BY_PATTERN.items():
            text = re.sub(pattern, colour + r"\g<0>" + _PLAIN, text)
    if not _can_write_suit_symbols():
        text = text.translate(SUITS_AS_LETTERS)
    print(text, flush=True)


def _has_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout is not None and sys.stdout.isatty()


def _can_write_suit_symbols() -> bool:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        "".join(SUIT_SYMBOLS.values()).encode(encoding)
    except UnicodeEncodeError:
        return False
    return True
