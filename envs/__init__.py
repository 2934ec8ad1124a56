"""The two games: their environments, their rules as a forward model, and their positions.

Make an environment by its id, through Gymnasium or PettingZoo; only `PencilSelfPlayEnv` is made
directly. For a search of your own, `make_game` gives the rules as functions of a batch of states.
To look at one game, use a `Position` or a `Board`, which `decode` makes from an observation.
"""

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
