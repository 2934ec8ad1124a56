"""Compiling kernels and loading networks behind a server that is already answering.

Numba compiles one kernel at a time, so a request that needs a new one waits its turn. What a first
visit needs therefore comes first, and whatever is ready never waits for the rest.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.record import Record
from ..envs.solitaire.board import Board
from ..envs.solitaire.game import Solitaire
from .bots import log
from .levels import LEVELS, USUAL_GAMES, Level
from .playable import make_playable

_SECONDS_FOR_THE_PAGE = 2  # to load undisturbed, if a browser is opening it
_FACE_DOWN_ENDGAME = Board([["2D"], ["AD", "3H", "2H"]], hole="AH")  # within reach of the odds


class _Stage(NamedTuple):
    name: str  # as a player knows what it makes ready
    work: Callable[[], object]


class WarmUp:
    """Does once each thing that is slow the first time, in a thread of its own."""

    def __init__(self) -> None:
        self._stages: list[_Stage] = []  # those that are not done yet
        self._is_stopping = False
        self._has_been_asked = threading.Event()  # as the page does once it has loaded

    def start(self) -> None:
        self._stages = _stages()
        threading.Thread(target=self._run, name="warm-up", daemon=True).start()

    def stop(self) -> None:
        """Begin no further stage."""
        self._is_stopping = True

    def preparing(self) -> list[str]:
        """The names of what is not ready yet, in the order in which it will be."""
        self._has_been_asked.set()
        names = [stage.name for stage in self._stages]
        return list(dict.fromkeys(names))

    def _run(self) -> None:
        self._has_been_asked.wait(_SECONDS_FOR_THE_PAGE)
        while self._stages and not self._is_stopping:
            stage = self._stages[0]
            try:
                stage.work()
            except Exception:  # the request that needs it will fail too, and the rest may work
                log.exception("%s could not be made ready", stage.name)
            self._stages = self._stages[1:]


def _stages() -> list[_Stage]:
    easiest, *others = LEVELS
    stages = [
        _Stage("the pencil game", partial(_show_a_move, Pencil())),
        _Stage(easiest.name, partial(_make_moves, easiest)),
        _Stage("the solitaire", partial(_show_a_move, Solitaire())),
        _Stage("the solitaire", partial(_set_a_puzzle, Solitaire())),
        _Stage("the coach", partial(_set_a_puzzle, Pencil())),
    ]
    for level in others:
        # Both games have levels of these names.
        name = level.name if level.games[0].name == "pencil" else f"the solitaire's {level.name}"
        stages.append(_Stage(name, partial(_make_moves, level)))
    stages.append(_Stage("the odds of hidden cards", _give_odds))
    return stages


def _show_a_move(game: Game) -> None:
    playable = make_playable(game)
    record = playable.sample()
    legal_moves = game.legal(record.position.state()[None])[0]
    playable.view(record.play(int(legal_moves.argmax())))


def _set_a_puzzle(game: Game) -> None:
    """This needs all of the game's solver, as do a winnable deal, a hint and a review."""
    playable = make_playable(game)
    playable.coach.explain(playable.start(puzzle=2, seed=0))


def _make_moves(level: Level) -> None:
    for game in level.games:
        if game in USUAL_GAMES:
            with level.busy:
                level.bot.move(make_playable(game).sample())


def _give_odds() -> None:
    game = Solitaire(hidden=True)
    make_playable(game).coach.explain(Record(game, start=_FACE_DOWN_ENDGAME))
