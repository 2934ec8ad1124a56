"""The built-in networks, by game."""

from typing import Any, Literal

from .pencil.network import ChanceGraph, CircleGraph
from .solitaire.fan_scorer import FanScorer
from .solitaire.network import PositionValue

# How an agent chooses: the move with the highest logit, or the one that leads to the position of highest value.
ActsBy = Literal["policy", "value"]

BUILT_IN: dict[str, dict[ActsBy, Any]] = {
    "pencil": {"policy": CircleGraph, "value": CircleGraph},
    "solitaire": {"policy": FanScorer, "value": PositionValue},
}


# Every class that a checkpoint may name
ARCHITECTURES: dict[str, list[Any]] = {
    "pencil": [CircleGraph, ChanceGraph],
    "solitaire": [FanScorer, PositionValue],
}
