"""Each game's referee."""

from inspect import signature
from typing import Any

from ..core.checks import InputError
from ..envs.game import Game
from .pencil.referee import PencilReferee
from .referee import Referee
from .solitaire.referee import SolitaireReferee

REFEREES: dict[str, Any] = {"pencil": PencilReferee, "solitaire": SolitaireReferee}


def make_referee(game: Game, seed: int, **options: Any) -> Referee:
    """Options that are None were not given. Any other that belongs to another game is refused."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() - signature(REFEREES[game.name]).parameters.keys()):
        raise InputError(f"a {game.name} tournament has no option {name}")
    return REFEREES[game.name](game, seed, **given)
