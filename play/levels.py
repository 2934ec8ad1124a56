"""The bots that a person can choose, and the rules under which each can play."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..core.checks import InputError, brief
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.pencil.rules import ROWS
from ..envs.solitaire.game import Solitaire
from .bots import Bot, built_in_bot
from .opponents import gentle, quick_perfect

_MOST_ROWS_SOLVED = 6  # on a larger board, a proof takes too long to wait for

_PENCILS = tuple(Pencil(rows) for rows in ROWS)
_SOLVED_PENCILS = tuple(game for game in _PENCILS if game.rows <= _MOST_ROWS_SOLVED)
_OPEN_SOLITAIRES = (Solitaire(), Solitaire(wrap=False))
_HIDDEN_SOLITAIRES = (Solitaire(hidden=True), Solitaire(hidden=True, wrap=False))
_SOLITAIRES = _OPEN_SOLITAIRES + _HIDDEN_SOLITAIRES

# The rules for which networks have been trained.
_USUAL_PENCILS = (Pencil(),)
_USUAL_SOLITAIRES = (Solitaire(), Solitaire(hidden=True))
USUAL_GAMES: tuple[Game, ...] = _USUAL_PENCILS + _USUAL_SOLITAIRES

_UNUSUAL_GAMES = tuple(game for game in _PENCILS + _SOLITAIRES if game not in USUAL_GAMES)
ALL_GAMES: tuple[Game, ...] = USUAL_GAMES + _UNUSUAL_GAMES


@dataclass(frozen=True)
class Level:
    """A bot as it is offered to people."""

    id: str  # what requests and saved games call it
    name: str
    about: str
    games: tuple[Game, ...]
    bot: Bot
    proved: bool | None = None  # True if each of its moves is proved best
    alias: str | None = None  # another id that it answers to
    busy: threading.Lock = field(default_factory=threading.Lock)  # held while it moves


def _level(
    id: str,
    name: str,
    about: str,
    games: tuple[Game, ...],
    agent: object = None,
    proved: bool | None = None,
) -> Level:
    """One of our own levels. Its id is its agent's spec, unless `agent` is given."""
    bot = built_in_bot(name, id if agent is None else agent)
    return Level(id=id, name=name, about=about, games=games, bot=bot, proved=proved)


# Each game's levels, easiest first.
LEVELS = (
    _level(
        "gentle",
        "Sleepy",
        "Often picks a poor circle. Good for a first game.",
        _PENCILS,
        agent=gentle,
    ),
    _level("random", "Playful", "Puts its numbers anywhere.", _PENCILS),
    _level("heuristic", "Careful", "Follows the tips, and never looks ahead.", _PENCILS),
    _level("mcts", "Thoughtful", "Imagines a thousand games before each move.", _PENCILS),
    _level("net", "Clever", "A trained network that plays at a glance.", _USUAL_PENCILS),
    _level("search", "Master", "The trained network, looking ahead.", _USUAL_PENCILS),
    _level(
        "perfect",
        "Perfect",
        "Proves its moves, and never slips.",
        _SOLVED_PENCILS,
        agent=quick_perfect,
        proved=True,
    ),
    _level("heuristic", "Careful", "Follows the tips, and never looks ahead.", _SOLITAIRES),
    _level("net", "Clever", "A trained network that plays at a glance.", _USUAL_SOLITAIRES),
    _level("search", "Master", "The trained network, looking ahead.", _USUAL_SOLITAIRES),
    _level("perfect", "Perfect", "Wins whenever that can be done.", _OPEN_SOLITAIRES),
)


def level_ids(game: Game) -> list[str]:
    """The ids of our own levels that play this game."""
    return [level.id for level in LEVELS if game in level.games]


def find_level(levels: Iterable[Level], level_id: str, game: Game) -> Level:
    """The level with this id or alias that plays `game`.

    Raises:
        InputError: if there is none. It lists the levels that do play the game.
    """
    offered = [level for level in levels if game in level.games]
    for level in offered:
        if level_id in (level.id, level.alias):
            return level
    choices = ", ".join(level.id for level in offered)
    raise InputError(f"no bot called {brief(level_id)} plays {game}: choose from {choices}")
