"""The games by name."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ..core.checks import InputError, brief, one_of
from .game import Game
from .pencil.game import Pencil
from .solitaire.game import Solitaire

GAMES: dict[str, type[Game]] = {"pencil": Pencil, "solitaire": Solitaire}


def make_game(game: str, **rules: Any) -> Game:
    """Make the forward model of a game: its rules, as pure functions of a batch of states.

    Example:
        >>> game = make_game("solitaire", hidden=True)
        >>> game.legal(game.initial(1024, seed=0)).shape
        (1024, 18)

    Args:
        game: "pencil" or "solitaire".
        **rules: those of the env's options that change the rules or the spaces. The pencil game
            has `rows`. The solitaire has `hidden`, `wrap`, `cards`, `uniform`, `deals` and
            `encoding`.

    Returns:
        A `Game`, which holds no state and may be shared freely.

    Raises:
        ValueError: if there is no such game or option, or an option's value is wrong.
    """
    game_class = GAMES[one_of("game", game, GAMES)]
    known = [field.name for field in fields(game_class)]
    unknown = [name for name in rules if name not in known]
    if unknown:
        raise InputError(f"{game} has no option {brief(unknown[0])}; it has {', '.join(known)}")
    return game_class(**rules)


def described_game(document: Mapping[str, Any]) -> Game:
    """Make the game that a stored document names, as `Game.describe` wrote it."""
    rules = document.get("rules")
    # A rule called "game" would clash with the first argument of `make_game`.
    if not isinstance(rules, dict) or "game" in rules:
        raise InputError("its rules are missing or damaged")
    return make_game(document.get("game", ""), **rules)
