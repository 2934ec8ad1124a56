"""From an observation back to circles and cards."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .pencil import observation as pencil_observation
from .pencil.position import Position
from .pencil.rules import ROWS
from .solitaire import observation as solitaire_observation
from .solitaire.board import Board
from .variants import Pencil

_ROWS_BY_SHAPE: dict[tuple[int, ...], int] = {(Pencil(rows).observation_size,): rows for rows in ROWS}


def decode(observation: Any) -> Any:
    """The `Position` or `Board` in one observation. With no suits in it, cards read "7?", or "??" face down."""
    seen = np.array(observation["observation"] if isinstance(observation, Mapping) else observation, np.float32)
    if seen.shape in _ROWS_BY_SHAPE:
        return Position.from_state(pencil_observation.decode(seen[None], _ROWS_BY_SHAPE[seen.shape])[0])
    if seen.shape == (solitaire_observation.SIZE,):
        return Board.from_state(solitaire_observation.decode(seen[None])[0])
    raise ValueError(f"an array of shape {seen.shape} is not one observation of either game")
