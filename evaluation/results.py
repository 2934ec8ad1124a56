"""What evaluations, tournaments and their files hold in either game. docs/formats.md explains each field."""

from typing import Any, NotRequired, TypedDict

from ..entrants.entrant import Fault
from ..envs.game import Description


class FirstFault(Fault):
    moves: list[int]
    deal: NotRequired[int]


class Forfeits(TypedDict):
    illegal_moves: int
    errors: int
    first_fault: FirstFault | None


class Mistake(TypedDict):
    ply: int  # moves made before it
    move: int
    better: int
    before: str
    after: str


class Played(TypedDict):
    """One game, from its start to its result."""

    moves: list[int]
    fault: NotRequired[Fault]
    mistakes: NotRequired[list[Mistake]]
    opening: NotRequired[int]  # the pencil game's
    margin: NotRequired[int]
    deal: NotRequired[int]  # the solitaire's
    won: NotRequired[bool]
    winnable: NotRequired[bool]


Round = list[list[Played]]  # one start: for each match, its game from each seat


class TournamentGame(Played, Description):
    """Also a whole game record, so it opens as a saved game does."""

    number: int
    agents: list[str]


class DecisiveMistake(Mistake):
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
