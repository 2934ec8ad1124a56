"""Agents at work on one job, chunk by chunk. `evaluate`, `tournament` and `bench` are contests."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import NotRequired, Self, TypedDict, TypeVar

from ..core.checks import InputError, UserCodeError, flag, printable, whole_number
from ..core.chunks import Version1Check
from ..core.files import PathLike
from ..core.jobs import job_folder, run_chunks
from ..core.workers import Workers
from ..entrants.clock import check_move_time
from ..entrants.entrant import Entrant, Usage
from ..entrants.entries import Entry
from ..entrants.identity import identities
from ..entrants.replies import Fault, FaultRecord
from ..envs.game import Game
from .lineup import Lineup

_log = logging.getLogger("blackhole_rl")


@dataclass
class Options:
    """How a contest is run.

    Args:
        workers: who does the work.
        move_time: seconds for each move, or None for no limit.
        keep_going: whether an agent that cannot be loaded forfeits, in place of stopping the job.
    """

    workers: Workers = field(default_factory=Workers)
    move_time: float | None = None
    keep_going: bool = False

    def __post_init__(self) -> None:
        self.keep_going = flag("keep_going", self.keep_going)
        self.move_time = check_move_time(self.move_time)


class ChunkResult(TypedDict):
    """What the result of any chunk says about the agents. Each kind of work adds its own fields."""

    usage: NotRequired[list[dict[str, float]]]  # each agent's `Usage`, if the work is timed
    retired: NotRequired[list[tuple[int, FaultRecord]]]  # agents that forfeit from here on


Result = TypeVar("Result", bound=ChunkResult)


def usage_of(entrants: Sequence[Entrant]) -> list[dict[str, float]]:
    """A chunk's `usage` field."""
    return [asdict(entrant.usage) for entrant in entrants]


def retired_among(entrants: Mapping[int, Entrant]) -> list[tuple[int, FaultRecord]]:
    """A chunk's `retired` field, from its entrants by their places in the contest."""
    return [
        (agent, entrant.retired.to_record())
        for agent, entrant in entrants.items()
        if entrant.retired
    ]


class Contest:
    """The agents of one job, which it knows by their places in `entries`.

    Entering it loads the agents, and leaving it ends every process that they ran in.

    Args:
        game: the standard game, which the agents are shown.
        entries: the agents.
        seed: decides their random choices.
        options: how they are run.
    """

    def __init__(self, game: Game, entries: list[Entry], seed: int, options: Options) -> None:
        self.game = game
        self.entries = entries
        self.names = [entry.name for entry in entries]
        self.seed = whole_number("seed", seed, 0)
        self.options = options
        self.usage = [Usage() for _ in entries]
        self.lineup = Lineup(game, entries, self.seed, options.move_time)
        self._folder: Path | None = None

    def __enter__(self) -> Self:
        try:
            for agent in range(len(self.entries)):
                self._load(agent)
        except BaseException:
            self.lineup.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.lineup.close()
        if any(entry.code for entry in self.entries):
            self.options.workers.stop()  # idle workers would keep their agents' processes

    @contextmanager
    def stored_in(
        self, out: PathLike | None, settings: Mapping[str, object]
    ) -> Iterator[Path | None]:
        """Keep finished chunks in the folder `out`, and reuse those that it has.

        Args:
            out: the job's folder, or None to keep nothing.
            settings: all that decides the job's result, apart from the agents themselves.
        """
        with job_folder(out, {**settings, **identities(self.entries)}) as folder:
            self._folder = folder
            yield folder

    def run(
        self,
        work: Callable[[Lineup, range], Result],
        chunks: Sequence[range],
        name: str,
        version_1_check: Version1Check = lambda chunk, result: False,
    ) -> Iterator[Result]:
        """Yield each chunk's result, in order.

        When a chunk retires an agent, the later ones are begun again without it, and stored under
        another name. So the result does not depend on how far ahead other workers had got.

        Args:
            work: gives a chunk's result, as JSON values.
            chunks: ranges of the starts' numbers.
            name: what the chunks' files are called.
            version_1_check: as for `ChunkFiles`. The default suits work that version 1 never held.
        """
        done = 0
        while done < len(chunks):
            lineup = self.lineup.for_workers()
            results = run_chunks(
                partial(work, lineup),
                chunks,
                self.options.workers,
                self._folder,
                _series_name(name, lineup.retired),
                first=done,
                version_1_check=version_1_check,
            )
            with closing(results):
                for result in results:
                    done += 1
                    self._take_note(result)
                    yield result
                    if self.lineup.retired != lineup.retired:
                        break

    def _load(self, agent: int) -> None:
        """Find out before any game is played whether the agent can be loaded."""
        fault = self.lineup.entrant(agent, first_start=0).retired
        if fault and not self.options.keep_going:
            raise _loading_error(self.entries[agent], fault)
        if fault:
            message = f"could not be loaded: {fault.message}"
            self._retire(agent, Fault(fault.kind, message, fault.traceback))
        if not self.options.workers.are_this_process:
            self.lineup.close()  # each worker starts the agent for itself

    def _take_note(self, result: ChunkResult) -> None:
        """Add a chunk's usage to the totals, and retire the agents that it retired."""
        for agent, usage in enumerate(result.get("usage", [])):
            self.usage[agent].add(Usage.from_record(usage))
        for agent, record in result.get("retired", []):
            self._retire(agent, Fault.from_record(record))

    def _retire(self, agent: int, fault: Fault) -> None:
        if agent in self.lineup.retired:
            return
        self.lineup.retired[agent] = fault
        text = f"{self.names[agent]} forfeits all its games from here on: {fault.message}"
        _log.warning("%s", printable(text))


def _series_name(name: str, retired: Mapping[int, Fault]) -> str:
    """The name of the chunks that are played without these agents, with a bit for each."""
    if not retired:
        return name
    bits = sum(1 << agent for agent in retired)
    return f"{name}-without-{bits:x}"


class AgentTraceback(Exception):
    """Carries the text of a traceback, whose exception may have been raised in another process."""


def _loading_error(entry: Entry, fault: Fault) -> InputError:
    message = fault.message
    # The files of a class of students often have one name, so say whose it was.
    if entry.code and entry.code.place not in message:
        message = f"{entry.name} could not be loaded: {message}"
    if not fault.traceback:
        return InputError(message)
    error = UserCodeError(message)
    error.__cause__ = AgentTraceback(f"\n{fault.traceback.rstrip()}")
    return error
