"""From an observation back to circles and cards."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.checks import InputError, brief
from .pencil.game import Pencil
from .pencil.position import Position
from .pencil.rules import ROWS
from .solitaire.board import Board
from .solitaire.game import Solitaire

_BY_SHAPE: dict[tuple[int, ...], tuple[Pencil | Solitaire, type[Position | Board]]] = {
    **{(game.observation_size,): (game, Position) for game in map(Pencil, ROWS)},
    **{(game.observation_size,): (game, Board) for game in Solitaire().encodings()},
}


def decode(observation: Any) -> Any:
    """The position that an observation shows.

    Args:
        observation: one observation of either game, [observation size], or PettingZoo's dict that holds one.

    Returns:
        A `Position` or a `Board`. An observation has no suits, so cards read "7?", or "??" if they are face down.
        A compact observation gives its fans in its own order.
    """
    seen = np.asarray(
        observation.get("observation") if isinstance(observation, Mapping) else observation
    )
    if seen.shape not in _BY_SHAPE:
        raise InputError(
            f"{brief(observation)}, of shape {seen.shape}, is not one observation of either game"
        )
    game, kind = _BY_SHAPE[seen.shape]
    return kind.from_state(game.decode_visible(seen[None])[0])
