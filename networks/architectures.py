"""The built-in networks of each game."""

from typing import Literal, TypedDict

from .base import Network
from .pencil.network import ChanceGraph, CircleGraph
from .solitaire.network import FanScorer, PositionValue
from .solitaire.ring import RingValue

# How an agent chooses: the move with the highest logit, or the move that leads to the position of
# highest value.
ActsBy = Literal["policy", "value"]


class GameNetworks(TypedDict):
    """One game's built-in networks. The first two keys are the values of `ActsBy`."""

    policy: type[Network]  # the default for an agent that acts by policy
    value: type[Network]  # the default for an agent that acts by value
    loadable: list[type[Network]]  # every class that a checkpoint may name


BUILT_IN: dict[str, GameNetworks] = {
    "pencil": GameNetworks(
        policy=CircleGraph,
        value=CircleGraph,
        loadable=[CircleGraph, ChanceGraph],
    ),
    "solitaire": GameNetworks(
        policy=FanScorer,
        value=PositionValue,
        loadable=[FanScorer, PositionValue, RingValue],
    ),
}
