"""Boards as text: `Foundations: AS`, then one fan a line, top card last."""

from .board import CARD_NAMES, Board


def parse_board(text: str) -> Board:
    lines = [line.split() for line in text.upper().splitlines() if line.strip()]
    hole = lines.pop(0)[-1] if lines and lines[0][0] == "FOUNDATIONS:" else "AS"
    board = Board(lines, hole)
    missing = set(CARD_NAMES) - {hole, *(card for fan in board.fans for card in fan)}
    if hole == "AS" and missing:
        raise ValueError(f"missing cards: {' '.join(sorted(missing))}")
    return board
