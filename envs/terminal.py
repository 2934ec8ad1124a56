"""Print a board as well as this terminal allows."""

import os
import re
import sys

SUIT_SYMBOLS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}
SUITS_AS_LETTERS = {ord(symbol): letter for letter, symbol in SUIT_SYMBOLS.items()}
_COLOURS = {
    r"\(\d+\)": "1;34",
    r"(?<!\x1b)\[\d+\]": "1;33",
    r"(?:10|[2-9AJQK])[♥♦]": "31",
}  # blue, amber, red


def show(text: str) -> None:
    """Print a board, in colour on a colour terminal, and with letters for suits where symbols cannot be written."""
    if _has_colour():
        for pattern, code in _COLOURS.items():
            text = re.sub(pattern, f"\x1b[{code}m\\g<0>\x1b[0m", text)
    try:
        "".join(SUIT_SYMBOLS.values()).encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        text = text.translate(SUITS_AS_LETTERS)
    print(text, flush=True)


def _has_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout is not None and sys.stdout.isatty()
