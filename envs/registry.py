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
    """The forward model of a game.

    Args:
        game: "pencil" or "solitaire".
        rules: the env's rule options: `rows` for the pencil game; `hidden`, `wrap`, `cards` and `encoding` for the
            solitaire.

    Returns:
        A `Game`, which holds no state and may be shared freely.
    """
    kind = GAMES[one_of("game", game, GAMES)]
    known = [field.name for field in fields(kind)]
    for name in rules:
        if name not in known:
            raise InputError(f"{game} has no option {brief(name)}; it has {', '.join(known)}")
    return kind(**rules)


def described_game(document: Mapping[str, Any]) -> Game:
    """The game that a stored document names, as `Game.describe` wrote it."""
    if not isinstance(document.get("rules"), dict) or "game" in document["rules"]:
        raise InputError("its rules are missing or damaged")
    return make_game(document.get("game", ""), **document["rules"])
