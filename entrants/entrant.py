"""An agent under the rules of a contest. Whatever goes wrong in it forfeits its own game, and nothing else."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NotRequired, TypedDict, cast

import numpy as np

from ..agents.loading import build
from ..core.arrays import Array
from ..core.checks import InputError, brief, number, printable
from ..core.importing import digest
from ..envs.common import place_name
from ..envs.game import Game
from .entries import Entry
from .guard import Guard, Reply
from .process import SECONDS_TO_LOAD, AgentProcess

MOST_FAILURES_IN_A_ROW, MOST_FAILURES = (
    5,
    20,
)  # timeouts and crashes since `prepare`, at which an agent is retired
_SLOW_MOVE, _SLOW_BATCH = 2.0, 10.0  # seconds, after which an agent with no time limit is named

_log = logging.getLogger("blackhole_rl")


class Fault(TypedDict):
    kind: Literal["illegal", "error", "timeout", "crash"]
    message: str
    traceback: NotRequired[str]
    seat: NotRequired[int]


class ChangedError(InputError):
    """An agent's files are no longer those that it was first loaded from."""


def check_move_time(seconds: Any) -> float | None:
    return None if seconds is None else number("move_time", seconds, 0.001, 10**6)


class Entrant:
    """An agent named by file or module runs in a process of its own, and any other in this one.

    Call `prepare` first, and `close` at the end. One thread may use it at a time, though another may close it.
    """

    stateful = False  # it has `start_game`, so it must be given one game at a time
    retired: Fault | None = None  # why it now forfeits every game at once
    _seeds: tuple[int, int] | None = None
    _seed = _failures = _in_a_row = 0
    _can_batch = _batches = False  # whether it has `act_batch`, and whether that is still tried
    _warn_after = _SLOW_MOVE  # seconds, for the call in progress
    _unseeded: Fault | None = None  # how `reseed` failed
    _unstarted: Fault | None = None  # how `start_game` failed

    def __init__(
        self, game: Game, entry: Entry, move_time: float | None = None, retires: bool = True
    ) -> None:
        self.game, self.entry, self.move_time = game, entry, check_move_time(move_time)
        self._retires = retires
        self._guard: Guard | AgentProcess | None = None
        self._usage: Counter[str] = Counter()
        self._said: set[str] = set()

    def prepare(self, seed: int = 0) -> Fault | None:
        """Load the agent if need be, and forget its failures. Returns the fault, if it cannot be loaded."""
        self._seed, self._failures, self._in_a_row, self._usage = seed, 0, 0, Counter()
        self._seeds = self._unseeded = self._unstarted = None
        self.retired, self._batches = self._load(), True
        return self.retired

    def retire(self, fault: Fault) -> None:
        self.retired = fault
        self.close()

    def reseed(self, seed: int, global_seed: int) -> None:
        """Seed the agent and, in a process of its own, the global generators. If that fails, so do the games after."""
        self._seeds, self._unseeded = (seed, global_seed), None
        if self._guard:  # or else it is seeded when it starts again
            self._unseeded = self._command("reseed", *self._seeds)

    def start_game(self) -> None:
        """Tell a `stateful` agent of a new game. If that fails, so does the game."""
        self._unstarted = None
        if self.stateful and not self._blocking_fault():
            self._unstarted = self._command("start_game", None)

    def choose(self, observations: Array, masks: Array) -> tuple[Array, dict[int, Fault]]:
        """An action for each position [positions], which is -1 for those at fault, and the faults by position."""
        unproved, answers = self._unproved_moves(), list[Any]()
        if self._can_batch and self._batches and not self._blocking_fault():
            (reply,) = self._ask("act_batch", [[observations], [masks]], len(masks))
            if reply.failure or len(reply.value) != len(
                masks
            ):  # ask one by one, to find the games at fault
                if reply.failure in ("timeout", "crash"):
                    self._batches = (
                        False  # for the rest of the chunk, since each try costs a restart
                    )
                    self._say_once(
                        "batch",
                        f"failed on a batch ({reply.message}), and is asked one move at a time",
                    )
            else:
                answers = reply.value
        while len(answers) < len(masks):
            if fault := self._blocking_fault():
                answers += [fault] * (len(masks) - len(answers))
            else:
                replies = self._ask("act", [observations[len(answers) :], masks[len(answers) :]])
                answers += [
                    self._fault(reply) if reply.failure else reply.value for reply in replies
                ]
        self._usage.update(
            moves=len(masks), unproved_moves=max(self._unproved_moves() - unproved, 0)
        )

        actions, faults = np.full(len(masks), -1), dict[int, Fault]()
        for index, answer in enumerate(answers):
            action = self._read(answer, masks[index]) if type(answer) is not int else answer
            if 0 <= action < masks.shape[1] and masks[index, action]:
                actions[index] = action
            elif isinstance(answer, dict):
                faults[index] = cast(Fault, answer)
            else:
                shown = answer[0] if isinstance(answer, list) else brief(answer)
                faults[index] = {"kind": "illegal", "message": f"illegal move {shown}"}
        return actions, faults

    @property
    def seconds(self) -> float:
        """Of thinking, since `take_usage`."""
        return self._usage["seconds"]

    def take_usage(self) -> dict[str, float]:
        """Seconds, moves and unproved moves since the last call."""
        usage, self._usage = self._usage, Counter()
        return dict(usage)

    def close(self) -> None:
        guard, self._guard = self._guard, None
        if guard:
            guard.close()

    def _load(self) -> Fault | None:
        entry = self.entry
        if not entry.code:
            self._guard = Guard(lambda seed: build(self.game, entry.spec, seed, entry.network))
        elif not self._guard:
            self._guard = AgentProcess(*entry.code, self.game.describe(), self._name_if_slow)
        self._warn_after = SECONDS_TO_LOAD / 2
        (reply,) = self._guard.calls(
            "load", [[self._seed]], self.move_time and SECONDS_TO_LOAD + self.move_time
        )
        loaded = reply.value or {}
        sources = loaded.get("sources") or {
            path: digest(path) for path in entry.sources or entry.files()
        }
        if entry.sources is not None and sources != entry.sources:
            changed = next(
                path
                for path in entry.sources | sources
                if entry.sources.get(path) != sources.get(path)
            )
            self.close()
            raise ChangedError(
                f"{changed} has changed since {entry.name} was loaded: put it back, or start again"
            )
        if reply.failure:
            self.close()
            return _as_fault(reply)
        entry.sources, self.stateful, self._can_batch = (
            sources,
            loaded["stateful"],
            loaded["batches"],
        )
        return None

    def _blocking_fault(self) -> Fault | None:
        """Why it cannot be asked for a move, even after being started again."""
        if not (self._guard or self.retired or self._unseeded):
            self.retired = self._load()
            if (
                self._seeds and not self.retired
            ):  # other seeds, or one that fails by chance would fail again alike
                self._unseeded = self._command(
                    "reseed", *((seed + self._failures) % 2**32 for seed in self._seeds)
                )
        return self.retired or self._unseeded or self._unstarted

    def _command(self, method: str, *arguments: Any) -> Fault | None:
        """A call that is not a move, and is given as long as loading is."""
        assert self._guard
        self._warn_after, seconds = (
            SECONDS_TO_LOAD / 2,
            self.move_time and SECONDS_TO_LOAD + self.move_time,
        )
        (reply,) = self._guard.calls(method, [[argument] for argument in arguments], seconds)
        return self._fault(reply) if reply.failure else None

    def _ask(self, method: str, columns: Sequence[Any], moves: int = 1) -> list[Reply]:
        """Replies to calls that each make this many moves. The first timeout or crash ends them."""
        assert self._guard
        self._warn_after, seconds, replies = (
            min(_SLOW_MOVE * moves, _SLOW_BATCH),
            self.move_time,
            [],
        )
        for reply in self._guard.calls(method, columns, seconds and seconds * moves):
            self._usage["seconds"] += reply.seconds  # type: ignore[assignment]
            if seconds and reply.seconds > seconds * moves and not reply.failure:
                reply = Reply(None, reply.seconds, "timeout", f"no answer within {seconds:g} s")
            if not reply.failure:
                self._in_a_row = 0
            replies.append(reply)
            if reply.failure in ("timeout", "crash"):
                if self.entry.code:
                    self.close()
                break
        return replies

    def _fault(self, reply: Reply) -> Fault:
        fault = _as_fault(reply)
        if self.entry.code:
            self._say_once(
                fault["kind"], f"forfeits by {fault['kind']}: {fault['message']}\n{reply.traceback}"
            )
        if fault["kind"] != "error":
            self._failures, self._in_a_row = self._failures + 1, self._in_a_row + 1
            if self._retires and (
                self._failures >= MOST_FAILURES or self._in_a_row >= MOST_FAILURES_IN_A_ROW
            ):
                self.retire(
                    {
                        "kind": fault["kind"],
                        "message": f"retired after {self._failures} timeouts or crashes",
                    }
                )
            elif self.entry.code:
                self.close()
        return fault

    def _read(self, answer: Any, mask: Array) -> int:
        """The action that a letter names. A pass has no letter, so any text will do where it is the only move."""
        if not isinstance(answer, str):
            return -1
        try:
            self.game.parse_move(place_name(only := int(mask.argmax())))
        except ValueError:
            return only
        with suppress(ValueError):
            return self.game.parse_move(answer)
        return -1

    def _unproved_moves(self) -> int:
        return getattr(getattr(self._guard, "agent", None), "unproved_moves", 0)

    def _name_if_slow(self, seconds: float) -> None:
        if self.move_time is None and seconds > self._warn_after:
            self._say_once(
                "slow", f"has taken over {self._warn_after:g} s to answer; --move-time sets a limit"
            )

    def _say_once(self, topic: str, text: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            _log.warning(
                "%s %s", printable(self.entry.name), "\n".join(map(printable, text.splitlines()))
            )


def _as_fault(reply: Reply) -> Fault:
    fault = cast(Fault, {"kind": reply.failure, "message": reply.message})
    return (fault | {"traceback": reply.traceback}) if reply.traceback else fault
