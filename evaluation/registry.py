"""Each game's referee."""

from collections.abc import Callable
from inspect import signature

from ..core.checks import InputError
from ..envs.game import Game
from .pencil.referee import PencilReferee
from .referee import Referee
from .solitaire.referee import SolitaireReferee

REFEREES: dict[str, type[Referee]] = {"pencil": PencilReferee, "solitaire": SolitaireReferee}


def make_referee(game: Game, seed: int, analysis: bool, **options: object) -> Referee:
    """Make the game's referee with the options that are not None. Another game's are refused."""
    referee_type: Callable[..., Referee] = REFEREES[game.name]
    given = {name: value for name, value in options.items() if value is not None}
    unknown = given.keys() - signature(referee_type).parameters.keys()
    if unknown:
        raise InputError(f"a {game.name} tournament has no option {min(unknown)}")
    return referee_type(game, seed, analysis, **given)
