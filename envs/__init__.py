"""The two games as environments. Make them by id, through Gymnasium or PettingZoo."""

from .common import IllegalMoveError
from .decoding import decode
from .pencil.position import Position
from .pencil.vector import PencilSelfPlayEnv
from .solitaire.board import Board
from .solitaire.boardfile import format_board, parse_board, read_board

__all__ = [
    "Board",
    "IllegalMoveError",
    "PencilSelfPlayEnv",
    "Position",
    "decode",
    "format_board",
    "parse_board",
    "read_board",
]
