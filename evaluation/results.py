"""What evaluations, tournaments and their files hold in either game.

docs/formats.md explains each field.
"""

from typing import Any, Literal, NotRequired, TypedDict

from ..entrants.replies import FaultRecord
from ..envs.game import Description


class Origin(TypedDict, total=False):
    """Where a solitaire began: at a `deal`, or at a short `start`, which `board` spells out."""

    deal: int
    start: int
    board: str  # as the text of a board file


class FirstFault(FaultRecord, Origin):
    """A fault, and the game in which it came."""

    moves: list[int]


class Forfeits(TypedDict):
    """The games that an agent lost by a fault."""

    illegal_moves: int
    unreadable_answers: int  # replies in which a `TextAgent` found no move
    errors: int
    first_fault: FirstFault | None


class Mistake(TypedDict):
    """A move that made the result worse, given perfect play from both sides afterwards.

    In the hidden solitaire it is one that made a win less likely, and a result is a "win" as long
    as one is possible.
    """

    ply: int  # moves made before it
    move: int
    better: int
    before: str  # "win", "draw" or "loss", for the mover
    after: str
    chance: NotRequired[float]  # the hidden solitaire's: of winning after `move`
    best_chance: NotRequired[float]  # and after `better`


class Loss(TypedDict):
    """Where a solitaire that could have been won, with every card in view, was lost."""

    ply: int
    move: int | None  # None for a forfeit
    better: int | None
    before: NotRequired[str]
    after: NotRequired[str]
    # The hidden game's. Only a move in the solver's reach has chances, and may be a "mistake".
    verdict: NotRequired[Literal["mistake", "bad luck", "hindsight", "forfeit"]]
    chance: NotRequired[float]
    best_chance: NotRequired[float]
    best_by_odds: NotRequired[int]  # the move with that chance, while `better` is hindsight's


class Played(TypedDict):
    """One game, from its start to its result."""

    moves: list[int]
    fault: NotRequired[FaultRecord]
    mistakes: NotRequired[list[Mistake]]
    opening: NotRequired[int]  # the pencil game's
    margin: NotRequired[int]
    deal: NotRequired[int]  # the solitaire's
    won: NotRequired[bool]
    winnable: NotRequired[bool]
    redealt: NotRequired[bool]  # the hidden solitaire's
    regret: NotRequired[float]  # the chance of winning that was given up in the solver's reach
    chance_in_reach: NotRequired[float | None]  # the best there was, if the game got that far
    lost_at: NotRequired[Loss]


class TournamentGame(Played, Description):
    """A game as results.json holds it. It is a whole record, so it opens as a saved game does."""

    number: int
    agents: list[str]


class DecisiveMistake(Mistake):
    """A mistake that lost its game for good or, in the hidden solitaire, one of the costliest."""

    agent: str
    game: TournamentGame


class Tables(TypedDict):
    standings: list[Any]  # of `PencilStanding` or `SolitaireStanding`
    cross_table: list[Any]  # of `PencilCell` or `SolitaireCell`


class Tournament(Description, Tables):
    settings: dict[str, Any]
    versions: dict[str, str]
    mistakes: list[DecisiveMistake]


class StoredTournament(Tournament):
    results: str  # the path of results.json
