"""Calling an agent so that whatever it returns or raises comes back as plain data, with its time."""

import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..agents.adapters import FunctionAgent
from ..core.checks import brief
from .clock import clock, pause_for_numba

_LONGEST_MESSAGE, LONGEST_TRACEBACK = 500, 2000
_PACKAGE = Path(__file__).parents[1]
_OUR_FILES = tuple(
    str(_PACKAGE / part) for part in ("entrants", "agents/adapters.py", "core/importing.py")
)


class Reply(NamedTuple):
    value: Any
    seconds: float
    failure: str = ""  # a fault's kind
    message: str = ""
    traceback: str = ""


class Guard:
    """`make` builds the agent from a seed."""

    agent: Any = None
    shares_process = True  # so Ctrl-C is meant for us, and the working folder is ours

    def __init__(self, make: Callable[[int], Any]) -> None:
        self._make = make
        pause_for_numba()

    def calls(
        self, method: str, columns: Sequence[Sequence[Any]], seconds: float | None = None
    ) -> Iterator[Reply]:
        """Call one of the methods below with each row of the columns. Nothing here can stop a call after `seconds`."""
        function, folder = getattr(self, method), self.shares_process and Path.cwd()
        try:
            for arguments in zip(*columns, strict=True):
                started = clock.now()
                try:
                    reply = Reply(function(*arguments), clock.now() - started)
                except BaseException as error:
                    if isinstance(error, KeyboardInterrupt) and self.shares_process:
                        raise
                    reply = _failed(error, clock.now() - started, loading=method == "load")
                yield reply
        finally:
            if folder:
                os.chdir(folder)

    def load(self, seed: int) -> dict[str, Any]:
        """Make the agent as new, and say what it can do."""
        self.agent = self._make(seed)
        stateful = callable(getattr(self.agent, "start_game", None))
        return {
            "stateful": stateful,
            "batches": not stateful and not isinstance(self.agent, FunctionAgent),
        }

    def reseed(self, seed: int, global_seed: int) -> None:
        if hasattr(self.agent, "reseed"):
            self.agent.reseed(seed)

    def start_game(self, _: None) -> None:
        self.agent.start_game()

    def act(self, observation: Any, mask: Any) -> Any:
        return _plain(self.agent.act(observation, mask.copy()))

    def act_batch(self, observations: Any, masks: Any) -> Any:
        moves = self.agent.act_batch(observations.copy(), masks.copy())
        return [_plain(move) for move in (moves.tolist() if hasattr(moves, "tolist") else moves)]

    def close(self) -> None:
        """There is nothing to release, as there is for an agent in a process of its own."""


def _plain(move: Any) -> Any:
    """A small whole number or short text as it is, and anything else as a list that holds its description."""
    move = move.item() if hasattr(move, "item") else move
    is_move = (type(move) is int and abs(move) < 2**63) or (
        isinstance(move, str) and len(move) < _LONGEST_MESSAGE
    )
    return move if is_move else [brief(move)]


def _failed(error: BaseException, seconds: float, loading: bool) -> Reply:
    explained = loading and isinstance(
        error, ValueError
    )  # by us, with the user's own error as its cause
    raised = traceback.TracebackException.from_exception(
        error.__cause__ or error if explained else error
    )
    raised.stack[:] = [
        frame for frame in raised.stack if not frame.filename.startswith((*_OUR_FILES, "<frozen"))
    ]
    message = str(error) if explained else f"{type(error).__name__}: {raised}"
    lines = (
        line[:_LONGEST_MESSAGE].rstrip("\n") for line in raised.format()
    )  # or a long message would fill it
    trace = "\n".join(lines)[-LONGEST_TRACEBACK:] if raised.stack else ""
    return Reply(None, seconds, "error", message[:_LONGEST_MESSAGE], trace)
