"""The two games as environments. Make them by id, through Gymnasium or PettingZoo."""

from .common import IllegalMoveError
from .decoding import decode
from .game import Game
from .pencil.position import Position
from .pencil.selfplay import PencilSelfPlayEnv
from .registry import make_game
from .solitaire.board import Board
from .solitaire.boardfile.reader import format_board, parse_board, read_board

__all__ = [
    "Board",
    "Game",
    "IllegalMoveError",
    "PencilSelfPlayEnv",
    "Position",
    "decode",
    "format_board",
    "make_game",
    "parse_board",
    "read_board",
]
