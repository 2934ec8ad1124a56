"""From an observation back to circles and cards."""

from collections.abc import Mapping
from typing import Any

from ..core.arrays import State
from ..core.checks import InputError, as_array, brief
from .display import AnyPosition
from .pencil.game import Pencil
from .pencil.position import Position
from .pencil.rules import ROWS
from .solitaire.board import Board
from .solitaire.game import Solitaire

# Each board size and each encoding has observations of a different length.
_PENCIL_GAMES = [Pencil(rows) for rows in ROWS]
_GAME_BY_SHAPE: dict[tuple[int, ...], Pencil | Solitaire] = {
    (game.observation_size,): game for game in _PENCIL_GAMES + Solitaire().encodings()
}


def decode(observation: Any) -> AnyPosition:
    """Turn an observation of either game into a position that can be read, printed and played on.

    The observation's length tells which game it is from. For a batch, and for states that a search
    can step, use `Game.decode`.

    Example:
        >>> observation, mask = Position("a i").observe()
        >>> decode(observation).moves
        (0, 8)

    Args:
        observation: one observation, [observation size], or PettingZoo's dict that holds one.

    Returns:
        A `Position` for the pencil game, and a `Board` for the solitaire. An observation has no
        suits, so cards read "7?", or "??" if they are face down. A compact observation gives its
        fans in its own order.

    Raises:
        ValueError: if this is not one observation of either game.
    """
    game, state = decode_state(observation)
    if isinstance(game, Pencil):
        return Position.from_state(state)
    return Board.from_state(state)


def decode_state(observation: Any) -> tuple[Pencil | Solitaire, State]:
    """The game that an observation's length shows, with default rules, and the visible state."""
    if isinstance(observation, Mapping):
        array = as_array("an observation", observation.get("observation"))
    else:
        array = as_array("an observation", observation)

    game = _GAME_BY_SHAPE.get(array.shape)
    if game is None:
        raise InputError(
            f"{brief(observation)}, of shape {array.shape}, is not one observation of either game"
        )
    return game, game.decode_visible(array[None])[0]
