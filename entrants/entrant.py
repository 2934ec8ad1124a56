"""An agent under the rules of a contest. A fault forfeits its own game, and no more."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..agents.loading import build
from ..core.arrays import Actions, Mask, Masks, Observations
from ..core.checks import InputError, brief, printable
from ..core.importing import digest
from ..envs.common import place_name
from ..envs.game import Game
from .entries import Entry
from .player import LocalPlayer, Player
from .process import ProcessPlayer
from .replies import Done, Fault, Move
from .retirement import Retirement

NO_ACTION = -1  # in place of the move of an agent at fault
SEED_LIMIT = 2**32  # NumPy's global generator takes seeds below this

_log = logging.getLogger("blackhole_rl")


class Choices(NamedTuple):
    """An entrant's answers to a batch of positions."""

    actions: Actions  # a legal one for each position, or NO_ACTION
    faults: dict[int, Fault]  # for each position that has NO_ACTION, by its index


@dataclass
class Usage:
    """How much an agent has been asked, and how long it has thought."""

    seconds: float = 0.0
    moves: int = 0
    unproved_moves: int = 0

    @staticmethod
    def from_record(record: Mapping[str, float]) -> "Usage":
        """Read a chunk's record, in which a count of zero may be left out."""
        return Usage(
            seconds=record.get("seconds", 0.0),
            moves=int(record.get("moves", 0)),
            unproved_moves=int(record.get("unproved_moves", 0)),
        )

    def add(self, other: "Usage") -> None:
        self.seconds += other.seconds
        self.moves += other.moves
        self.unproved_moves += other.unproved_moves

    @property
    def seconds_per_move(self) -> float:
        return self.seconds / max(self.moves, 1)


class Entrant:
    """Asks an agent for moves, checks them, and starts the agent again after a breakdown.

    Call `prepare` first, and `close` at the end. One thread may use it at a time, though another
    may close it.

    Args:
        game: the standard game, which the agent is shown.
        entry: the agent. One named by file or module runs in a process of its own.
        move_time: seconds for each move, or None for no limit.
        retires: whether too many timeouts and crashes make it forfeit everything after.
        own_folder: whether a process of its own works in the folder of the agent's file.
    """

    # These belong to one chunk of work, so `prepare` resets them.
    usage: Usage
    retired: Fault | None  # why it now forfeits every game at once
    _seeds: tuple[int, int] | None  # as last given to `reseed`
    _reseed_fault: Fault | None
    _start_fault: Fault | None

    def __init__(
        self,
        game: Game,
        entry: Entry,
        move_time: float | None = None,
        retires: bool = True,
        *,
        own_folder: bool = False,
    ) -> None:
        self.game = game
        self.entry = entry
        self.stateful = False  # it has `start_game`, so it must be given one game at a time
        self.plays_any_game = False
        self._move_time = move_time
        self._retires = retires
        self._own_folder = own_folder
        self._player: Player | None = None  # None while the agent is not running
        self._takes_batches = False
        self._topics_warned_of: set[str] = set()
        self._forget(seed=0)

    def prepare(self, seed: int = 0) -> Fault | None:
        """Make the agent as new, and forget its faults. Returns why, if it cannot be loaded."""
        self._forget(seed)
        self.retired = self._load()
        return self.retired

    def reseed(self, seed: int, global_seed: int) -> None:
        """Seed the agent and, in a process of its own, the global generators.

        If that fails, so does every game until it is seeded again.
        """
        self._seeds = (seed, global_seed)
        self._reseed_fault = None
        if self._player:  # or else it is seeded when it starts again
            self._reseed(self._player, seed, global_seed)

    def start_game(self) -> None:
        """Tell a stateful agent of a new game. If that fails, so does the game."""
        self._start_fault = None
        if not self.stateful:
            return
        player = self._ready_player()
        if isinstance(player, Fault):
            return
        before = _usage_so_far(player)
        reply = player.start_game()
        self._count_usage(player, before)
        self._start_fault = self._note_result(reply)

    def choose(self, observations: Observations, masks: Masks) -> Choices:
        """The agent's legal move in each position, or else its fault.

        Args:
            observations: [positions, observation size].
            masks: [positions, actions].
        """
        replies = self._ask_as_batch(observations, masks)
        if replies is None:
            replies = self._ask_one_by_one(observations, masks)
        self.usage.moves += len(masks)

        actions = []
        faults = {}
        for index, reply in enumerate(replies):
            if isinstance(reply, Fault):
                action = NO_ACTION
                faults[index] = reply
            else:
                action = self._legal_action(reply, masks[index])
                if action == NO_ACTION:
                    faults[index] = Fault("illegal", f"illegal move {brief(reply.choice)}")
            actions.append(action)
        return Choices(np.array(actions, np.int64), faults)

    def retire(self, reason: Fault) -> None:
        """Stop the agent. It forfeits every game at once, until it is prepared again."""
        self.retired = reason
        self.close()

    def close(self) -> None:
        """Stop the agent. Unless it is retired, it starts again when it is next asked."""
        player = self._player
        self._player = None
        if player:
            player.close()

    # Starting the agent.

    def _forget(self, seed: int) -> None:
        """Reset all that belongs to one chunk of work."""
        self.usage = Usage()
        self.retired = None
        self._retirement = Retirement()
        self._load_seed = seed
        self._seeds = None
        self._reseed_fault = None
        self._start_fault = None
        self._batch_broke_down = False

    def _load(self) -> Fault | None:
        """Make the agent as new, starting its player if need be. Returns why, if that fails."""
        player = self._player or self._new_player()
        self._player = player
        reply = player.load(self._load_seed)

        if isinstance(reply, Fault):
            self.close()
            self._check_unchanged(self._hash_files())  # an edit may be why it no longer loads
            return reply
        sources = reply.sources or self._hash_files()
        self._check_unchanged(sources)
        self.entry.sources = sources
        self.stateful = reply.stateful
        self.plays_any_game = reply.plays_any_game
        self._takes_batches = reply.takes_batches
        return None

    def _new_player(self) -> Player:
        entry = self.entry
        if entry.code is None:
            return LocalPlayer(
                lambda seed: build(self.game, entry.spec, seed, entry.network), self._move_time
            )
        place, name = entry.code
        return ProcessPlayer(
            place,
            name,
            self.game.describe(),
            self._move_time,
            self._warn_slow,
            own_folder=self._own_folder,
        )

    def _hash_files(self) -> dict[str, str]:
        paths = self.entry.sources or self.entry.files()
        return {path: digest(path) for path in paths}

    def _check_unchanged(self, sources: dict[str, str]) -> None:
        """Refuse to go on with other code or weights than the agent was first loaded from."""
        first_sources = self.entry.sources
        if first_sources is None or sources == first_sources:
            return
        self.close()
        paths = first_sources | sources
        changed = [path for path in paths if first_sources.get(path) != sources.get(path)]
        raise InputError(
            f"{changed[0]} has changed since {self.entry.name} was loaded: "
            "put it back, or start again"
        )

    def _ready_player(self) -> Player | Fault:
        """The player, started again if need be, or else why the agent cannot be asked."""
        if self._player is None and self.retired is None and self._reseed_fault is None:
            self._restart()
        fault = self.retired or self._reseed_fault or self._start_fault
        return fault or self._player or Fault("crash", "it was stopped")

    def _restart(self) -> None:
        self.retired = self._load()
        if self._player and self._seeds:
            # With the same seeds, an agent that broke down by chance would do so again.
            seeds = [(seed + self._retirement.breakdowns) % SEED_LIMIT for seed in self._seeds]
            self._reseed(self._player, *seeds)

    def _reseed(self, player: Player, seed: int, global_seed: int) -> None:
        before = _usage_so_far(player)
        reply = player.reseed(seed, global_seed)
        self._count_usage(player, before)
        self._reseed_fault = self._note_result(reply)

    # Asking it for moves.

    def _ask_as_batch(self, observations: Observations, masks: Masks) -> list[Move | Fault] | None:
        """A reply for each position from one call, or None if they must be asked one by one."""
        if not self._takes_batches or self._batch_broke_down:
            return None
        player = self._ready_player()
        if isinstance(player, Fault):
            return None

        before = _usage_so_far(player)
        reply = player.act_batch(observations, masks)
        self._count_usage(player, before)

        if not isinstance(reply, Fault):
            self._retirement.note_answer()
            return reply.moves if len(reply.moves) == len(masks) else None

        # A failed batch forfeits nothing: asking one by one finds which games are at fault.
        if reply.is_breakdown:
            self._batch_broke_down = True  # for the rest of the chunk, as each try costs a restart
            self._warn_once(
                "batch", f"failed on a batch ({reply.message}), and is asked one move at a time"
            )
            self._stop_own_process()
        return None

    def _ask_one_by_one(self, observations: Observations, masks: Masks) -> list[Move | Fault]:
        replies: list[Move | Fault] = []
        # A breakdown ends the player's replies, so each turn of this loop goes on after one.
        while len(replies) < len(masks):
            answered = len(replies)
            player = self._ready_player()
            if isinstance(player, Fault):
                return replies + [player] * (len(masks) - answered)

            before = _usage_so_far(player)
            replies += player.act_each(observations[answered:], masks[answered:])
            self._count_usage(player, before)

            for reply in replies[answered:]:
                if isinstance(reply, Move) or reply.kind in ("illegal", "unreadable"):
                    self._retirement.note_answer()
                else:
                    self._note_fault(reply)
        return replies

    def _count_usage(self, player: Player, before: Usage) -> None:
        self.usage.seconds += player.seconds - before.seconds
        self.usage.unproved_moves += max(player.unproved_moves - before.unproved_moves, 0)

    def _legal_action(self, move: Move, mask: Mask) -> int:
        """The action that a move names, if the mask allows it, or else NO_ACTION."""
        action = move.choice
        if isinstance(action, str):
            action = self._action_of_letter(action, mask)
        if 0 <= action < len(mask) and mask[action]:
            return action
        return NO_ACTION

    def _action_of_letter(self, letter: str, mask: Mask) -> int:
        """The action that a letter names, or NO_ACTION.

        A pass has no letter, so where it is the only move, any text names it.
        """
        first_legal = int(mask.argmax())
        must_pass = self._parse(place_name(first_legal)) == NO_ACTION
        if must_pass:
            return first_legal
        return self._parse(letter)

    def _parse(self, letter: str) -> int:
        try:
            return self.game.parse_move(letter)
        except InputError:
            return NO_ACTION

    # Dealing with its faults.

    def _note_result(self, reply: Done | Fault) -> Fault | None:
        if isinstance(reply, Done):
            return None
        self._note_fault(reply)
        return reply

    def _note_fault(self, fault: Fault) -> None:
        """Warn of a fault in the agent's own process, and count a breakdown towards retirement."""
        if self.entry.code:
            text = f"forfeits by {fault.kind}: {fault.message}\n{fault.traceback}"
            self._warn_once(fault.kind, text)
        if fault.is_breakdown:
            self._stop_own_process()
            reason = self._retirement.note_breakdown(fault)
            if reason and self._retires:
                self.retire(reason)

    def _stop_own_process(self) -> None:
        """After a breakdown a process is started afresh. An agent in ours goes on as it is."""
        if self.entry.code:
            self.close()

    def _warn_slow(self, seconds: float) -> None:
        self._warn_once("slow", f"has taken over {seconds:g} s to answer; --move-time sets a limit")

    def _warn_once(self, topic: str, text: str) -> None:
        if topic not in self._topics_warned_of:
            self._topics_warned_of.add(topic)
            lines = [printable(line) for line in text.splitlines()]
            _log.warning("%s %s", printable(self.entry.name), "\n".join(lines))


def _usage_so_far(player: Player) -> Usage:
    return Usage(seconds=player.seconds, unproved_moves=player.unproved_moves)
