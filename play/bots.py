"""Asking an agent for its move in a recorded game.

This is the only module of `play` that knows how agents are named, loaded and timed.
"""

import logging
import secrets

from ..core.checks import InputError, flag, printable, whole_number
from ..entrants.clock import check_move_time
from ..entrants.entrant import SEED_LIMIT, Entrant
from ..entrants.entries import Entry, entries, one_entry, unused_name
from ..entrants.replies import Fault
from ..envs.game import Game
from ..envs.pencil.position import Position
from ..envs.record import Record
from ..envs.solitaire.board import Board

_LONGEST_CAUSE = 240  # characters; the whole traceback goes to the log

log = logging.getLogger("blackhole_rl")


class BotError(InputError):
    """A user's agent could not be loaded, failed, overran its time, or made an illegal move.

    Attributes:
        cause: what went wrong, in one short line.
        timed_out: whether the agent overran its time.
        traceback: where in the agent's code it happened, or "" if nowhere.
    """

    def __init__(self, name: str, fault: Fault, failed_to: str) -> None:
        cause = " ".join(fault.message.split())
        if len(cause) > _LONGEST_CAUSE:
            cause = cause[:_LONGEST_CAUSE] + "..."
        super().__init__(f"{name} could not {failed_to}: {cause}")
        self.cause = cause
        self.timed_out = fault.kind == "timeout"
        self.traceback = fault.traceback


class Bot:
    """One agent, for any game and position. Make it with one of the functions below.

    An agent that is named by file or module runs in a process of its own. One thread may use a
    bot at a time, though another may close it.

    Args:
        entry: the agent and its name.
        move_time: the seconds that it has for a move, or None for no limit.
        seed: makes its moves repeatable.
        own_folder: whether an agent that is named by file works in that file's folder.
        is_built_in: whether we chose the agent, so that its failure is a bug and not a `BotError`.
    """

    def __init__(
        self,
        entry: Entry,
        *,
        move_time: float | None = None,
        seed: int | None = None,
        own_folder: bool = False,
        is_built_in: bool = False,
    ) -> None:
        self.name = entry.name
        self._entry = entry
        self._move_time = check_move_time(move_time)
        self._seed = None if seed is None else whole_number("seed", seed, 0)
        self._own_folder = flag("own_folder", own_folder)
        self._is_built_in = is_built_in
        self._entrants: dict[Game, Entrant] = {}  # the agent, as loaded for each set of rules
        self._last_played: Record | None = None  # the game as it stood after its last move
        self._is_closed = False

    def load(self, game: Game) -> None:
        """Load the agent for these rules now, and not at its first move.

        Raises:
            BotError: if it cannot be loaded.
        """
        self._entrant_for(game)

    def plays_any_game(self, game: Game) -> bool:
        """Whether the agent, once loaded for these rules, says that it can play under any.

        Raises:
            BotError: if it cannot be loaded.
        """
        return self._entrant_for(game).plays_any_game

    def move(self, record: Record) -> int:
        """The agent's legal move in the record's last position.

        Raises:
            BotError: if it makes none.
        """
        position = record.position_to_play()
        entrant = self._entrant_for(record.game)

        is_following = self._is_following(record)
        self._last_played = None  # if the agent fails now, nobody knows what it remembers
        if entrant.stateful and not is_following:
            self._catch_up(entrant, record)

        move = self._ask(entrant, position)
        self._last_played = record.play(move)
        return move

    def unload(self, game: Game) -> None:
        """Free what the agent holds for these rules. It is loaded again when it is needed."""
        entrant = self._entrants.pop(game, None)
        if entrant is not None:
            entrant.close()

    def close(self) -> None:
        """Stop the agent for good, even in the middle of a move."""
        self._is_closed = True
        for game in list(self._entrants):
            self.unload(game)

    def _entrant_for(self, game: Game) -> Entrant:
        """The agent for these rules, which is loaded unless it is ready."""
        if self._is_closed:
            raise InputError(f"{self.name} has been stopped")
        entrant = self._entrants.get(game)
        if entrant is not None and not entrant.retired:
            return entrant

        entrant = Entrant(
            game, self._entry, self._move_time, retires=False, own_folder=self._own_folder
        )
        self._entrants[game] = entrant  # before it loads, so that `close` can stop that too
        seed = secrets.randbits(32) if self._seed is None else self._seed
        fault = entrant.prepare(seed)
        if fault:
            log_traceback(fault.traceback)
            raise self._error(fault, failed_to="be loaded")
        if self._seed is not None:
            entrant.reseed(seed, seed % SEED_LIMIT)
        return entrant

    def _is_following(self, record: Record) -> bool:
        """Whether the agent's last move was this seat's last move in this very game.

        It was not in a new game, after an undo, or when another player's game came between.
        """
        previous_turn = len(record.moves) - len(record.game.seats)
        if previous_turn < 0:
            return False
        return record.until(previous_turn + 1) == self._last_played

    def _catch_up(self, entrant: Entrant, record: Record) -> None:
        """Take an agent that has a memory through its earlier turns in this game."""
        seats = len(record.game.seats)
        ply = len(record.moves)
        positions = record.positions()
        entrant.start_game()
        for earlier_ply in range(ply % seats, ply, seats):
            self._ask(entrant, positions[earlier_ply])

    def _ask(self, entrant: Entrant, position: Position | Board) -> int:
        observations, masks = entrant.game.view(position.state()[None])
        actions, faults = entrant.choose(observations, masks)
        if not faults:
            return int(actions[0])

        fault = faults[0]
        # An agent in a process of its own has had its traceback logged already.
        if not self._entry.code:
            log_traceback(fault.traceback)
        raise self._error(fault, failed_to="move")

    def _error(self, fault: Fault, failed_to: str) -> Exception:
        error = BotError(self.name, fault, failed_to)
        if self._is_built_in:
            return RuntimeError(f"{error}\n{fault.traceback}")
        return error


def log_traceback(traceback: str) -> None:
    """Show a user where their agent failed. A `BotError` has room only for the cause."""
    if traceback:
        lines = [printable(line) for line in traceback.splitlines()]
        log.warning("%s", "\n".join(lines))


def built_in_bot(name: str, agent: object) -> Bot:
    """A bot for one of our own agents, given as a spec or a factory. It has no time limit."""
    return Bot(Entry(name, agent), is_built_in=True)


def opponent_bot(
    agent: object,
    move_time: float | None = None,
    seed: int | None = None,
    network: object = None,
    own_folder: bool = False,
) -> Bot:
    """A bot for the agent that a user chose to play against, in any form that `evaluate` takes."""
    return Bot(one_entry(agent, network), move_time=move_time, seed=seed, own_folder=own_folder)


def guest_bots(
    agents: object, move_time: float | None, network: object, own_folder: bool
) -> list[Bot]:
    """A bot for each agent, in any form that `tournament` takes. No two get the same name."""
    move_time = check_move_time(move_time)
    bots: list[Bot] = []
    for entry in entries(() if agents is None else agents, network):
        taken = [bot.name for bot in bots]
        entry.name = unused_name(entry.name, taken)
        bots.append(Bot(entry, move_time=move_time, own_folder=own_folder))
    return bots


def saved_name(agent: object) -> str:
    """What a saved game calls an agent. For a spec, that is the spec itself, label and all."""
    return agent if isinstance(agent, str) else one_entry(agent).name
