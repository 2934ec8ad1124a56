"""The bots that a person can choose, easiest first."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..core.checks import InputError, brief
from ..entrants.entries import Entry
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.pencil.rules import ROWS
from ..envs.solitaire.game import Solitaire
from .bots import Bot
from .opponents import gentle, quick_perfect

PENCILS: tuple[Game, ...] = tuple(Pencil(rows) for rows in ROWS)
SOLITAIRES: tuple[Game, ...] = tuple(
    Solitaire(hidden, wrap) for hidden in (False, True) for wrap in (True, False)
)
USUAL_GAMES: tuple[Game, ...] = (
    Pencil(),
    Solitaire(),
    Solitaire(hidden=True),
)  # those that have trained networks


@dataclass(frozen=True)
class Level:
    id: str
    name: str
    about: str
    games: tuple[Game, ...]
    bot: Bot
    proved: bool | None = None  # True if each of its moves is proved best
    alias: str | None = None  # another id that it answers to
    busy: threading.Lock = field(default_factory=threading.Lock)  # held while it moves


def _level(
    id: str, name: str, about: str, games: tuple[Game, ...], spec: Any = None, **more: Any
) -> Level:
    return Level(id, name, about, games, Bot(Entry(name, spec or id)), **more)


LEVELS = (
    _level(
        "gentle", "Sleepy", "Often picks a poor circle. Good for a first game.", PENCILS, gentle
    ),
    _level("random", "Playful", "Puts its numbers anywhere.", PENCILS),
    _level("heuristic", "Careful", "Follows the tips, and never looks ahead.", PENCILS),
    _level("mcts", "Thoughtful", "Imagines a thousand games before each move.", PENCILS),
    _level("net", "Clever", "A trained network that plays at a glance.", USUAL_GAMES[:1]),
    _level("search", "Master", "The trained network, looking ahead.", USUAL_GAMES[:1]),
    _level(
        "perfect",
        "Perfect",
        "Proves its moves, and never slips.",
        PENCILS[:3],
        quick_perfect,
        proved=True,
    ),
    _level("heuristic", "Careful", "Follows the tips, and never looks ahead.", SOLITAIRES),
    _level("net", "Clever", "A trained network that plays at a glance.", USUAL_GAMES[1:]),
    _level("search", "Master", "The trained network, looking ahead.", USUAL_GAMES[1:]),
    _level("perfect", "Perfect", "Wins whenever that can be done.", SOLITAIRES[:2]),
)


def find_level(levels: Iterable[Level], name: str, game: Game) -> Level:
    """The level with this id that plays `game`. Raises ValueError, listing those that do, if there is none."""
    offered = [level for level in levels if game in level.games]
    for level in offered:
        if name in (level.id, level.alias):
            return level
    raise InputError(
        f"no bot called {brief(name)} plays {game}: choose from {', '.join(level.id for level in offered)}"
    )
