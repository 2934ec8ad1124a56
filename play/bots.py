"""Asking an agent for its move in a recorded game."""

import logging
import secrets
from typing import Any

from ..core.checks import InputError, printable, whole_number
from ..entrants.entrant import Entrant, Fault, check_move_time
from ..entrants.entries import Entry
from ..envs.game import Game
from ..envs.record import Record

_LONGEST_CAUSE = 240  # characters; the traceback goes to the log

log = logging.getLogger("blackhole_rl")


class BotError(InputError):
    """An agent could not be loaded, failed, overran its time, or made an illegal move."""

    def __init__(self, name: str, fault: Fault, failed_to: str = "move") -> None:
        self.fault = fault
        message = " ".join(fault["message"].split())
        self.cause = message if len(message) <= _LONGEST_CAUSE else f"{message[:_LONGEST_CAUSE]}..."
        super().__init__(f"{name} could not {failed_to}: {self.cause}")


class Bot:
    """One agent, for any game and position. It runs in a process of its own if it is named by file or module.

    One thread may use it at a time, though another may close it.
    """

    def __init__(
        self, entry: Entry, move_time: float | None = None, seed: int | None = None
    ) -> None:
        self.name, self._entry, self._move_time = entry.name, entry, check_move_time(move_time)
        self._seed = seed if seed is None else whole_number("seed", seed, 0)
        self._entrants: dict[Game, Entrant] = {}
        self._last_played: Record | None = None  # the game as it stood after its last move
        self._closed = False

    def load(self, game: Game) -> Entrant:
        """Load the agent for these rules, unless it is ready. Raises `BotError` if it cannot be."""
        if self._closed:
            raise InputError(f"{self.name} has been stopped")
        if game not in self._entrants or self._entrants[game].retired:
            entrant = self._entrants[game] = Entrant(
                game, self._entry, self._move_time, retires=False
            )
            if fault := entrant.prepare(secrets.randbits(32) if self._seed is None else self._seed):
                raise BotError(self.name, fault, "be loaded")
            if self._seed is not None:
                entrant.reseed(self._seed, self._seed % 2**32)
        return self._entrants[game]

    def move(self, record: Record) -> int:
        """Its legal move in the record's last position. Raises `BotError` if it makes none."""
        position, entrant = record.position_to_play(), self.load(record.game)
        seats, ply = len(record.game.seats), len(record.moves)
        last_played, self._last_played = self._last_played, None
        if entrant.stateful and (ply < seats or record.until(ply - seats + 1) != last_played):
            # A new game, an undo, or another player's game: it is shown its earlier turns in this one.
            entrant.start_game()
            for earlier in record.positions()[ply % seats : ply : seats]:
                self._ask(entrant, earlier)
        move = self._ask(entrant, position)
        self._last_played = record.play(move)
        return move

    def unload(self, game: Game) -> None:
        """Free what it holds for these rules. It is loaded again when it is needed."""
        if entrant := self._entrants.pop(game, None):
            entrant.close()

    def close(self) -> None:
        """Stop it for good, even in the middle of a move."""
        self._closed = True
        for game in list(self._entrants):
            self.unload(game)

    def _ask(self, entrant: Entrant, position: Any) -> int:
        actions, faults = entrant.choose(*entrant.game.view(position.state()[None]))
        if fault := faults.get(0):
            if (
                "traceback" in fault and not self._entry.code
            ):  # a process of its own has logged it already
                log.warning("%s", "\n".join(map(printable, fault["traceback"].splitlines())))
            raise BotError(self.name, fault)
        return int(actions[0])
