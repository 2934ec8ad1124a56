"""What evaluations, tournaments and their files hold in either game.

docs/formats.md explains each field.
"""

from typing import Any, NotRequired, TypedDict

from ..entrants.replies import FaultRecord
from ..envs.game import Description


class FirstFault(FaultRecord):
    """A fault, and the game in which it came."""

    moves: list[int]
    deal: NotRequired[int]


class Forfeits(TypedDict):
    """The games that an agent lost by a fault."""

    illegal_moves: int
    errors: int
    first_fault: FirstFault | None


class Mistake(TypedDict):
    """A move that made the result worse, given perfect play from both sides afterwards."""

    ply: int  # moves made before it
    move: int
    better: int
    before: str  # "win", "draw" or "loss", for the mover
    after: str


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


class TournamentGame(Played, Description):
    """A game as results.json holds it. It is a whole record, so it opens as a saved game does."""

    number: int
    agents: list[str]


class DecisiveMistake(Mistake):
    """A mistake that lost its game for good."""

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
