"""What evaluations and tournaments of the solitaire give.

docs/evaluation.md explains each field.
"""

from typing import NotRequired, TypedDict

from ...core.intervals import Interval, Share
from ...envs.game import Description
from ..results import Forfeits


class SolitaireStanding(Forfeits):
    agent: str
    games: int
    wins: int
    win_rate: float
    win_rate_interval: Interval
    mean_cards: float
    mean_cards_interval: Interval
    ceiling: Share | None
    of_winnable: Share | None
    seconds_per_move: float


class SolitaireCell(TypedDict):
    agent: str
    opponent: str
    win_rate_difference: float
    win_rate_difference_interval: Interval
    mean_cards_difference: float
    mean_cards_difference_interval: Interval


class LostDeal(TypedDict):
    deal: int
    ply: int
    move: int | None  # None for a forfeit
    better: int | None
    before: NotRequired[str]
    after: NotRequired[str]


class SolitaireEvaluation(Description, SolitaireStanding):
    deals: str
    seed: int
    beside: list[SolitaireStanding]
    lost_deals: list[LostDeal] | None
