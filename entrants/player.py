"""Calling an agent so that whatever it returns or raises comes back as a typed reply."""

import os
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from ..agents.adapters import FunctionAgent, Unreadable, needs_rules
from ..core.arrays import Mask, Masks, Observation, Observations
from ..core.checks import InputError, UserCodeError, brief
from .clock import SECONDS_TO_LOAD, clock, pause_for_imports, pause_for_numba
from .replies import Batch, Done, Fault, Loaded, Move

LONGEST_TRACEBACK = 2000  # characters
_LONGEST_MESSAGE = 500
_LONGEST_QUOTE = 80
_LARGEST_ACTION = 2**63  # a move must fit an int64

# Frames in these places are left out of an agent's traceback, since they only led to its code.
_PACKAGE = Path(__file__).parents[1]
_OUR_FRAMES = (
    str(_PACKAGE / "entrants"),
    str(_PACKAGE / "agents" / "adapters.py"),
    str(_PACKAGE / "core" / "importing.py"),
    "<frozen",
)


class Player(Protocol):
    """One agent, wherever it runs. No call raises what the agent raised: it gives a `Fault`."""

    seconds: float  # that it has spent on moves, `reseed` and `start_game` so far

    @property
    def unproved_moves(self) -> int:
        """How many moves `perfect` has had no time to prove."""

    def load(self, seed: int) -> Loaded | Fault:
        """Make the agent as new."""

    def reseed(self, seed: int, global_seed: int) -> Done | Fault:
        """Seed the agent and, if it has a process to itself, the global generators."""

    def start_game(self) -> Done | Fault:
        """Tell a stateful agent that a new game begins."""

    def act_each(self, observations: Observations, masks: Masks) -> Iterator[Move | Fault]:
        """Ask for one move at a time. A timeout or a crash is the last reply."""

    def act_batch(self, observations: Observations, masks: Masks) -> Batch | Fault:
        """Ask for all the moves in one call, which has the time limit of them all."""

    def close(self) -> None:
        """Release the agent. Another thread may call this in the middle of a move."""


class LocalPlayer:
    """A `Player` in this process. It cannot be interrupted, so it times out by answering late.

    Args:
        make_agent: builds the agent from a seed.
        move_time: seconds for each move, or None for no limit.
    """

    shares_process = True  # so Ctrl-C is meant for us, and the working folder is ours

    def __init__(self, make_agent: Callable[[int], Any], move_time: float | None) -> None:
        self.seconds = 0.0
        self._make_agent = make_agent
        self._move_time = move_time
        self._agent: Any = None  # a user's object, which may lack any method or return anything
        self._warmed_up: set[str] = set()  # the methods that have been called since it was made
        pause_for_numba()
        if move_time is not None:  # or else the caller's imports are better left alone
            pause_for_imports()

    @property
    def unproved_moves(self) -> int:
        return getattr(self._agent, "unproved_moves", 0)

    def load(self, seed: int) -> Loaded | Fault:
        self._warmed_up.clear()
        with self._keeping_folder():
            try:
                self._agent = self._make_agent(seed)
                stateful = callable(getattr(self._agent, "start_game", None))
            except UserCodeError as error:
                return _error_fault(str(error), error.__cause__)
            except InputError as error:
                return _error_fault(str(error), None)
            except BaseException as error:
                return self._raised(error)
        takes_batches = not stateful and not isinstance(self._agent, FunctionAgent)
        return Loaded(stateful, takes_batches, plays_any_game=needs_rules(self._agent))

    def reseed(self, seed: int, global_seed: int) -> Done | Fault:
        return self._call_if_present("reseed", seed)

    def start_game(self) -> Done | Fault:
        return self._call_if_present("start_game")

    def act_each(self, observations: Observations, masks: Masks) -> Iterator[Move | Fault]:
        with self._keeping_folder():
            for observation, mask in zip(observations, masks, strict=True):
                reply = self._act(observation, mask)
                yield reply
                if isinstance(reply, Fault) and reply.is_breakdown:
                    return

    def act_batch(self, observations: Observations, masks: Masks) -> Batch | Fault:
        with self._keeping_folder():
            started = clock.now()
            try:
                answers = self._agent.act_batch(observations.copy(), masks.copy())
                if hasattr(answers, "tolist"):
                    answers = answers.tolist()
                batch = Batch([_as_move(answer) for answer in answers])
            except BaseException as error:
                self.seconds += clock.now() - started
                return self._raised(error)
        timeout = self._stop_clock(started, moves=len(masks))
        return timeout or batch

    def close(self) -> None:
        """There is nothing to release in this process."""

    def _act(self, observation: Observation, mask: Mask) -> Move | Fault:
        started = clock.now()
        try:
            # The mask is copied, since the move is checked against it afterwards.
            move = _as_move(self._agent.act(observation, mask.copy()))
        except BaseException as error:
            self.seconds += clock.now() - started
            return self._raised(error)
        timeout = self._stop_clock(started, moves=1)
        return timeout or move

    def _stop_clock(self, started: float, moves: int) -> Fault | None:
        """Count the time that some moves took. Returns a timeout if it was too long."""
        seconds = clock.now() - started
        self.seconds += seconds
        if self._move_time is not None and seconds > self._move_time * moves:
            return Fault("timeout", f"no answer within {self._move_time:g} s")
        return None

    def _call_if_present(self, method: str, *arguments: int) -> Done | Fault:
        """Call `reseed` or `start_game`, which is timed as a move is."""
        with self._keeping_folder():
            started = clock.now()
            try:
                if not hasattr(self._agent, method):
                    return Done()
                getattr(self._agent, method)(*arguments)
            except BaseException as error:
                self.seconds += clock.now() - started
                return self._raised(error)
        seconds = clock.now() - started
        self.seconds += seconds

        limit = self._limit_for(method)
        self._warmed_up.add(method)
        if limit is not None and seconds > limit:
            return Fault("timeout", f"{method} did not return within {limit:g} s")
        return Done()

    def _limit_for(self, method: str) -> float | None:
        """The first call has as long as loading, since that is where many agents read a model."""
        if self._move_time is None or method in self._warmed_up:
            return self._move_time
        return self._move_time + SECONDS_TO_LOAD

    def _raised(self, error: BaseException) -> Fault:
        """The fault for what the agent raised. That may be any exception, even SystemExit."""
        if isinstance(error, KeyboardInterrupt) and self.shares_process:
            raise error
        # This gives the message even of an exception whose own __str__ fails.
        message = traceback.TracebackException.from_exception(error, limit=0)
        return _error_fault(f"{type(error).__name__}: {message}", error)

    @contextmanager
    def _keeping_folder(self) -> Iterator[None]:
        """Undo any change that the agent makes to our working folder."""
        if not self.shares_process:
            yield
            return
        folder = Path.cwd()
        try:
            yield
        finally:
            os.chdir(folder)


def _as_move(answer: Any) -> Move | Fault:
    """Only a whole number or a short text can be a move."""
    if isinstance(answer, Unreadable):
        ending = answer.reply[-_LONGEST_QUOTE:]
        return Fault("unreadable", f"no move could be read in the reply that ends {ending!r}")
    if hasattr(answer, "item"):  # a NumPy or torch scalar
        answer = answer.item()
    if type(answer) is int and abs(answer) < _LARGEST_ACTION:  # which leaves out True and False
        return Move(answer)
    if isinstance(answer, str) and len(answer) < _LONGEST_MESSAGE:
        return Move(answer)
    return Fault("illegal", f"illegal move {brief(answer)}")


def _error_fault(message: str, error: BaseException | None) -> Fault:
    trace = "" if error is None else _agents_traceback(error)
    return Fault("error", message[:_LONGEST_MESSAGE], trace)


def _agents_traceback(error: BaseException) -> str:
    """The end of the traceback without our own frames, or nothing if it has no others."""
    raised = traceback.TracebackException.from_exception(error)
    raised.stack[:] = [
        frame for frame in raised.stack if not frame.filename.startswith(_OUR_FRAMES)
    ]
    # A syntax error has its place in its message, and no frame.
    if not raised.stack and not isinstance(error, SyntaxError):
        return ""
    # Each part is cut short, or one long message would crowd out the frames.
    parts = [part[:_LONGEST_MESSAGE].rstrip("\n") for part in raised.format()]
    return "\n".join(parts)[-LONGEST_TRACEBACK:]
