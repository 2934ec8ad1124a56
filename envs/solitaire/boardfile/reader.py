"""Board files: the format of Shlomi Fish's solver, and Solvitaire's JSON. See docs/boards.md."""

import json
import re
import sys
from typing import Any

import charset_normalizer

from ....core.checks import InputError, brief, one_of
from ....core.files import PathLike, as_path
from ..board import CARD_NAMES, RANK_NAMES, Board
from ..rules import DEPTH, FANS, RANKS
from .lines import normalize
from .table import Pile, read_table

STYLES = ("fish", "solvitaire")
LARGEST_FILE = 64 * 1024

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_PASTED = re.compile(
    r"\x1b\[[0-9;]*m|^```\w*", re.M
)  # a terminal's colours, and a chat's code fence
_COMMENT_LINE = re.compile(r"^[ \t]*(?:#|//)[^\r\n]*", re.M)
_DOS_SUITS = str.maketrans("\x03\x04\x05\x06", "♥♦♣♠")
# Only in JSON, where Solvitaire has them. In typed text, "1D" is as likely a slip for "10D".
_RANK_NUMBERED = {str(number): rank for number, rank in enumerate(RANK_NAMES, 1)}


def read_board(path: PathLike) -> Board:
    """Read a board file.

    Args:
        path: The file, or "-" for standard input.

    Returns:
        The board, as `parse_board` gives it.
    """
    # One byte too many is enough to refuse a file, even an endless one.
    if path == "-":
        if sys.stdin is None:
            raise InputError("standard input is closed")
        source, contents = (
            "standard input",
            getattr(sys.stdin, "buffer", sys.stdin).read(LARGEST_FILE + 1),
        )
    else:
        with as_path(path).open("rb") as file:
            source, contents = str(path), file.read(LARGEST_FILE + 1)
    try:
        return parse_board(contents)
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None


def parse_board(text: str | bytes) -> Board:
    """Read the contents of a board file. What might be misread is refused, with its line.

    Args:
        text: Fish's format, as people type it, or Solvitaire's JSON. Bytes may be in any common encoding.

    Returns:
        A whole deal, or a position in progress, in which the cards that are not listed count as played.
    """
    if not isinstance(text, str | bytes):
        raise InputError(f"a board must be text or bytes, not {brief(text)}")
    if len(text) > LARGEST_FILE:
        raise InputError(f"too large for a board: over {LARGEST_FILE // 1024} KB")
    text = (_decode(text) if isinstance(text, bytes) else text).lstrip("\ufeff").rstrip("\x1a")
    text = _PASTED.sub("", text)
    if _CONTROL.search(text):
        raise InputError(
            "this is binary data, or text in an unknown encoding: save it as plain text in UTF-8"
        )
    document = _COMMENT_LINE.sub("", text)
    is_json = re.match(r'\s*(\{|\[\s*\[\s*["\]])', document)
    return _assemble(*(_read_json(document) if is_json else read_table(text)))


def format_board(board: Board, style: str = "fish") -> str:
    """Write a board as the text of a board file.

    Args:
        board: A board with every card face up. Emptied fans keep their places.
        style: "fish" or "solvitaire".

    Returns:
        Text that `parse_board` reads back as the same board.
    """
    if not isinstance(board, Board):
        raise InputError(f"board must be a Board, not {brief(board)}")
    if any("?" in card for cards in (*board.fans, [board.hole]) for card in cards):
        raise InputError("a board file needs the rank and suit of every card")
    if one_of("style", style, STYLES) == "fish":
        return "".join(
            f"{line}\n" for line in (f"Foundations: {board.hole}", *map(" ".join, board.fans))
        )
    piles = [[card.replace("T", "10") for card in fan] for fan in board.fans]
    return json.dumps({"tableau piles": piles, "hole": board.hole.replace("T", "10")}) + "\n"


def _decode(contents: bytes) -> str:
    # The detector takes UTF-8 that is dense with suit symbols, such as our own drawing, for a legacy encoding.
    text = contents.decode(errors="replace")
    if "\ufffd" in text or "\0" in text:
        text = str(charset_normalizer.from_bytes(contents).best() or "\0")
    return re.sub(r"(?<=[0-9ATJQK])[\x03-\x06]", lambda suit: suit[0].translate(_DOS_SUITS), text)


def _read_json(text: str) -> tuple[Pile | None, dict[int, Pile]]:
    try:
        document = json.loads(text, object_pairs_hook=_fields, parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
        ) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply for a board") from None
    if isinstance(document, list):
        document = {"tableau piles": document}
    piles = document.get("tableau piles")
    if not isinstance(piles, list):
        raise InputError("a board in JSON must hold 'tableau piles', a list of lists of cards")
    if len(piles) > FANS:
        raise InputError(f"fan {FANS + 1}: more than {FANS} fans")
    hole = _json_pile("the hole", [document["hole"]]) if "hole" in document else None
    return hole, {index: _json_pile(f"fan {index + 1}", pile) for index, pile in enumerate(piles)}


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict[str, Any]()
    for key, value in pairs:
        name = key.strip().lower().replace("_", " ")
        if name in fields:
            raise InputError(f"the JSON gives {brief(name)} twice")
        fields[name] = value
    return fields


def _json_pile(where: str, words: Any) -> Pile:
    if not isinstance(words, list):
        raise InputError(f"{where} must be a list of cards, not {brief(words)}")
    cards = []
    for word in words:
        spelt = normalize(word).upper() if isinstance(word, str) else ""
        cards.append(_RANK_NUMBERED.get(spelt[:-1], spelt[:-1]) + spelt[-1:])
        if cards[-1] not in CARD_NAMES:
            raise InputError(
                f'{where}: unknown card {brief(word)}; write a card as "QD", "10D" or "12D"'
            )
    return Pile(where, tuple(cards))


def _assemble(hole: Pile | None, given: dict[int, Pile]) -> Board:
    fans = [given.get(index, Pile("", ())) for index in range(FANS)]
    if not any(fan.cards for fan in fans) and not (
        hole and len(given) == FANS
    ):  # a won game lists its emptied fans
        raise InputError(
            "the board is empty: write one fan a line, top card last, as in 'QD JC 10C'"
        )
    top = hole or Pile("the hole, since no 'Foundations:' line names another card", ("AS",))
    seen = dict[str, str]()
    for pile in (top, *fans):
        if len(pile.cards) > DEPTH:
            raise InputError(
                f"{pile.where}: {len(pile.cards)} cards in a fan, which holds at most {DEPTH}"
            )
        for card in pile.cards:
            if card in seen:
                raise InputError(f"{pile.where}: duplicate card {card} (also on {seen[card]})")
            seen[card] = pile.where
    board = Board((fan.cards for fan in fans), top.cards[0])
    missing = [card for card in CARD_NAMES if card not in seen]
    if missing and (reason := _why_unplayed(board, missing)):
        advice = "" if hole else "; a position in progress must name the card on its hole"
        raise InputError(
            f"missing cards: {' '.join(missing)} ({reason}, so nothing has been played{advice})"
        )
    return board


def _why_unplayed(board: Board, missing: list[str]) -> str | None:
    """Why the missing cards cannot lie under the hole's top card, if they cannot."""
    if board.hole == "AS":
        return "the ace of spades is on the hole"
    steps = {
        (RANK_NAMES.index(card[0]) - RANK_NAMES.index(board.hole[0])) % RANKS for card in missing
    }
    if "AS" not in missing and not steps & {1, RANKS - 1}:  # a game that began with another card
        return f"{board.hole} goes on none of them"
    return None
