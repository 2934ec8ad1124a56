"""What a player can reply, and how a reply travels from an agent's process."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

FaultKind = Literal["illegal", "unreadable", "error", "timeout", "crash"]


class FaultRecord(TypedDict):
    """A fault as results and files hold it."""

    kind: FaultKind
    message: str
    traceback: NotRequired[str]
    seat: NotRequired[int]


@dataclass(frozen=True)
class Fault:
    """Why an agent gave no legal move, or failed in another call."""

    kind: FaultKind
    message: str
    traceback: str = ""

    @property
    def is_breakdown(self) -> bool:
        """Whether it is a timeout or a crash, after which an agent's process is started again."""
        return self.kind in ("timeout", "crash")

    def to_record(self) -> FaultRecord:
        record = FaultRecord(kind=self.kind, message=self.message)
        if self.traceback:
            record["traceback"] = self.traceback
        return record

    @staticmethod
    def from_record(record: FaultRecord) -> "Fault":
        return Fault(record["kind"], record["message"], record.get("traceback", ""))


@dataclass
class Move:
    """What an agent chose: an action, or a letter that may name one. It may still be illegal."""

    choice: int | str


@dataclass
class Batch:
    """What an agent's `act_batch` returned, in order."""

    moves: list[Move | Fault]


@dataclass
class Loaded:
    """The agent is ready, and this is how it can be asked."""

    stateful: bool  # it has `start_game`, so it must be given one game at a time
    takes_batches: bool
    sources: dict[str, str] = field(default_factory=dict)  # a hash of each file that it imported
    plays_any_game: bool = False  # it is told the rules, so it need not be tried under them


@dataclass
class Done:
    """A call that has no answer went well."""


@dataclass
class ClockChange:
    """No reply, but word that the agent's clock has paused, or goes on."""

    paused: bool


Reply = Move | Batch | Loaded | Done | Fault

# Replies travel as lines of JSON, and not as pickles, since a user's code could write to the pipe.
LINE_START = b'{"type": '
_TYPES = {kind.__name__: kind for kind in (Move, Batch, Loaded, Done, Fault, ClockChange)}


def to_line(message: Reply | ClockChange, seconds: float) -> bytes:
    """A message as one line, with the seconds that its agent has thought so far."""
    fields = _to_json(message)
    fields["seconds"] = seconds
    return json.dumps(fields).encode() + b"\n"


def from_line(line: bytes) -> tuple[Reply | ClockChange, float]:
    """The message and the seconds that `to_line` was given."""
    fields = json.loads(line.decode())
    seconds = fields.pop("seconds")
    return _from_json(fields), seconds


def _to_json(message: Reply | ClockChange) -> dict[str, Any]:
    fields = {"type": type(message).__name__, **vars(message)}
    if isinstance(message, Batch):
        fields["moves"] = [_to_json(move) for move in message.moves]
    return fields


def _from_json(fields: dict[str, Any]) -> Reply | ClockChange:
    kind = _TYPES[fields.pop("type")]
    if kind is Batch:
        fields["moves"] = [_from_json(move) for move in fields["moves"]]
    return kind(**fields)
