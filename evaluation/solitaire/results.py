"""What evaluations and tournaments of the solitaire give.

docs/evaluation.md explains each field.
"""

from typing import NotRequired, TypedDict

from ...core.intervals import Interval, Share
from ...envs.game import Description
from ..results import Forfeits, Loss, Mistake, Origin


class WinnableShare(Share):
    """A share that counts the deals that can be won with every card in view."""

    hindsight: NotRequired[bool]  # True in the hidden game, where no player has that view


class Regret(TypedDict):
    """The chance of winning that an agent gave up in the hidden game, by the exact odds."""

    reach: int  # moves were judged from this many cards left
    mean: float  # over all its games, won or lost
    interval: Interval
    mean_chance: float  # what it had to lose on coming into reach, over all its games too
    games_in_reach: int
    mistakes: int
    bad_luck: int  # winnable deals that it lost by a move that was best by the odds


class HiddenStanding(TypedDict, total=False):
    """What a standing has in the hidden game alone."""

    redealt: bool
    regret: Regret | None


class SolitaireStanding(Forfeits, HiddenStanding):
    agent: str
    games: int
    wins: int
    win_rate: float
    win_rate_interval: Interval
    mean_cards: float
    mean_cards_interval: Interval
    ceiling: WinnableShare | None
    of_winnable: WinnableShare | None
    seconds_per_move: float


class SolitaireCell(TypedDict):
    agent: str
    opponent: str
    win_rate_difference: float
    win_rate_difference_interval: Interval
    mean_cards_difference: float
    mean_cards_difference_interval: Interval


class LostDeal(Loss, Origin):
    moves: NotRequired[list[int]]  # the whole game, for a short start


class DealMistake(Mistake, Origin):
    moves: NotRequired[list[int]]


class HiddenEvaluation(TypedDict, total=False):
    """What an evaluation has in the hidden game alone."""

    redeal: int | None
    mistakes: list[DealMistake] | None


class SolitaireEvaluation(Description, SolitaireStanding, HiddenEvaluation):
    deals: str
    seed: int
    beside: list[SolitaireStanding]
    lost_deals: list[LostDeal] | None
