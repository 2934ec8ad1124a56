"""Boards as text: `Foundations: AS`, then one fan a line, top card last. Solvitaire's JSON is read too."""

import json
import re

from ...core.checks import brief
from .board import CARD_NAMES, Board
from .rules import DEPTH, FANS

_SYMBOLS = str.maketrans("♠♥♦♣♤♡♢♧,", "SHDCSHDC ", "\ufe0e\ufe0f")  # phones put a style mark after a suit
_HEADER = re.compile(r"\s*foundations?\s*:", re.IGNORECASE)
_FAN_NUMBER = re.compile(r"\s*[0-9]+\s*[:.)]")


def parse_board(text: str) -> Board:
    """Read a board. With the ace of spades on the hole it is a whole deal, and must have every card."""
    if not isinstance(text, str):
        raise ValueError(f"a board must be text, not {brief(text)}")
    text = text.removeprefix("\ufeff")
    board = _read_json(text) if text.lstrip().startswith("{") else _read_lines(text.splitlines())
    present = {board.hole, *(card for fan in board.fans for card in fan)}
    missing = [card for card in CARD_NAMES if card not in present]
    if board.hole == "AS" and missing:
        raise ValueError(f"missing cards: {' '.join(missing)}" if board.cards_left else "the board is empty")
    return board


def _read_lines(lines: list[str]) -> Board:
    header = next((number for number, line in enumerate(lines, 1) if _HEADER.match(line)), 0)
    hole, fans = "AS", list[list[str]]()
    for number, line in enumerate(lines, 1):
        label = (_HEADER if number == header else _FAN_NUMBER).match(line)
        words = line[label.end() if label else 0 :].translate(_SYMBOLS).split()
        cards = [] if words == ["-"] else [_card(word) for word in words]
        unknown = [word for word, card in zip(words, cards, strict=False) if card not in CARD_NAMES]
        # Without a header to end it, a title is told from a mistyped fan by having no card at all.
        is_title = not fans and unknown and (number < header or (not header and unknown == words))
        if is_title or not line.strip():
            continue
        if unknown:
            raise ValueError(f"line {number}: unknown card {brief(unknown[0])}")
        if number == header:
            if len(cards) != 1:
                raise ValueError(f"line {number}: the hole must show one card, as in 'Foundations: AS'")
            hole = cards[0]
        elif len(cards) > DEPTH:
            raise ValueError(f"line {number}: {len(cards)} cards in a fan, which holds at most {DEPTH}")
        elif len(fans) == FANS:
            raise ValueError(f"line {number}: more than {FANS} fans")
        else:
            fans.append(cards)
    return Board(fans, hole)


def _read_json(text: str) -> Board:
    try:
        document = json.loads(text)
        fans = [[_card(word) for word in fan] for fan in document["tableau piles"]]
        hole = _card(document.get("hole", "AS"))
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise ValueError("a board in JSON must hold 'tableau piles', a list of lists of cards") from None
    return Board(fans, hole)


def _card(word: str) -> str:
    return word.upper().replace("10", "T")
