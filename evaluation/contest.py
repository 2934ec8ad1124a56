"""Agents at work on one job, chunk by chunk. `evaluate`, `tournament` and `bench` are contests."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, NotRequired, Self, TypedDict, TypeVar

from ..agents.loading import name_of
from ..core.checks import (
    InputError,
    UserCodeError,
    flag,
    one_of,
    printable,
    shell_words,
    whole_number,
)
from ..core.chunks import ChunkFiles, Version1Check
from ..core.files import PathLike
from ..core.jobs import announce_reuse, job_folder, read_job, run_chunks
from ..core.workers import Workers
from ..entrants.clock import check_move_time
from ..entrants.entrant import Entrant, Usage
from ..entrants.entries import Entry
from ..entrants.identity import hashes, what_changed
from ..entrants.replies import Fault, FaultRecord
from ..envs.game import Game
from .lineup import Lineup
from .replay import StoredGame, changed_agent

_log = logging.getLogger("blackhole_rl")


@dataclass
class Options:
    """How a contest is run.

    Args:
        workers: who does the work.
        move_time: seconds for each move, or None for no limit.
        keep_going: whether an agent that cannot be loaded forfeits, in place of stopping the job.
        own_folder: whether an agent that is named by file works in that file's folder.
        trust: the names of agents whose stored games are reused without being replayed.
    """

    workers: Workers = field(default_factory=Workers)
    move_time: float | None = None
    keep_going: bool = False
    own_folder: bool = False
    trust: str | Sequence[str] = ()

    def __post_init__(self) -> None:
        self.keep_going = flag("keep_going", self.keep_going)
        self.move_time = check_move_time(self.move_time)
        self.own_folder = flag("own_folder", self.own_folder)

    def job_settings(self) -> dict[str, object]:
        """Those options that can change a result. A job that lacks one matches a None."""
        return {"move_time": self.move_time, "own_folder": self.own_folder or None}


class ChunkResult(TypedDict):
    """What the result of any chunk says about the agents. Each kind of work adds its own fields."""

    usage: NotRequired[list[dict[str, float]]]  # each agent's `Usage`, if the work is timed
    retired: NotRequired[list[tuple[int, FaultRecord]]]  # agents that forfeit from here on


Result = TypeVar("Result", bound=ChunkResult)


@dataclass(frozen=True)
class Work(Generic[Result]):
    """One kind of work that a contest does, chunk by chunk.

    Args:
        name: what the chunks' files are called.
        chunks: ranges of the starts' numbers.
        do: gives a chunk's result, as JSON values. It may run in a worker.
        stored_games: from a chunk and its result, the games from each start, for replaying them.
        version_1_check: as for `ChunkFiles`. The default suits work that version 1 never held.
    """

    name: str
    chunks: Sequence[range]
    do: Callable[[Lineup, range], Result]
    stored_games: Callable[[range, Result], list[list[StoredGame]]]
    version_1_check: Version1Check = lambda chunk, result: False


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
        self.lineup = Lineup(game, entries, self.seed, options.move_time, options.own_folder)
        self.trusted = _trusted_names(options.trust, self.names)
        self._folder: Path | None = None
        self._has_announced_reuse = False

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
        # A label could hide a change of spec.
        labelled_specs = [name_of(entry.spec) for entry in self.entries if entry.labelled]
        settings = {**settings, "labelled_specs": labelled_specs or None}
        if out is None:
            yield None
            return
        with job_folder(out, settings, notes=hashes(self.entries), announce=False) as folder:
            assert folder is not None
            self._check_hashes(folder)
            self._folder = folder
            yield folder

    def run(self, work: Work[Result]) -> Iterator[Result]:
        """Yield each chunk's result, in order.

        When a chunk retires an agent, the later ones are begun again without it, and stored under
        another name. So the result does not depend on how far ahead other workers had got.
        """
        done = 0
        while done < len(work.chunks):
            lineup = self.lineup.for_workers()
            series = _series_name(work.name, lineup.retired)
            if self._folder:
                self._check_stored_games(self._folder, work, series, first=done)
            results = run_chunks(
                partial(work.do, lineup),
                work.chunks,
                self.options.workers,
                self._folder,
                series,
                first=done,
                version_1_check=work.version_1_check,
            )
            with closing(results):
                for result in results:
                    done += 1
                    self._take_note(result)
                    yield result
                    if self.lineup.retired != lineup.retired:
                        break

    def _check_hashes(self, folder: Path) -> None:
        job = read_job(folder)
        for agent, entry in enumerate(self.entries):
            try:
                part = what_changed(entry, agent, job)
            except (LookupError, TypeError):
                raise InputError(f"{folder} is damaged: its job lacks the agents' hashes") from None
            if part:
                raise InputError(
                    f"{entry.name} is not the agent whose games {folder} holds, since {part} "
                    "has changed: put it back, or choose another folder"
                )

    def _check_stored_games(
        self, folder: Path, work: Work[Result], series: str, first: int
    ) -> None:
        """Refuse a series' stored chunks, from `first` on, unless the agents play them again."""
        files = ChunkFiles(folder, series, work.version_1_check)
        wanted = range(first, len(work.chunks))
        stored = {index: work.chunks[index] for index in files.stored_indices() if index in wanted}
        if not stored:
            return

        def read_games(index: int) -> list[list[StoredGame]]:
            return work.stored_games(stored[index], files.read(index, stored[index]))

        checked = []
        for agent, name in enumerate(self.names):
            if name not in self.trusted and agent not in self.lineup.retired:
                checked.append(agent)
        changed = changed_agent(self.lineup, checked, stored, read_games)
        self._leave_agents_to_workers()
        if changed is not None:
            raise _changed_error(self.names[changed], folder)

        if not self._has_announced_reuse:
            self._has_announced_reuse = True
            announce_reuse(folder, _how_checked(self.trusted))

    def _leave_agents_to_workers(self) -> None:
        """End the agents' processes here, if each worker is to start its own."""
        if not self.options.workers.are_this_process:
            self.lineup.close()

    def _load(self, agent: int) -> None:
        """Find out before any game is played whether the agent can be loaded."""
        fault = self.lineup.entrant(agent, first_start=0).retired
        if fault and not self.options.keep_going:
            raise _loading_error(self.entries[agent], fault)
        if fault:
            message = f"could not be loaded: {fault.message}"
            self._retire(agent, Fault(fault.kind, message, fault.traceback))
        self._leave_agents_to_workers()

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


def _trusted_names(trust: object, names: list[str]) -> list[str]:
    given = trust if isinstance(trust, list | tuple) else [trust]
    return [one_of("trust", name, names) for name in given]


def _how_checked(trusted: list[str]) -> str:
    """The end of the line that announces reuse."""
    if trusted:
        return f", with {', '.join(trusted)} taken on trust"
    return ", of which each agent has played a sample again"


def _changed_error(name: str, folder: Path) -> InputError:
    return InputError(
        f"{name} did not repeat the moves stored in {folder}. If it has changed, choose another "
        "folder. If it cannot repeat itself, as with timeouts or a remote model, resume with "
        f"--trust {shell_words(name)} (trust= in Python)"
    )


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
    return error_for(fault, message)


def error_for(fault: Fault, message: str) -> InputError:
    """The error that ends a job at an agent's fault. A command prints the fault's traceback."""
    if not fault.traceback:
        return InputError(message)
    error = UserCodeError(message)
    error.__cause__ = AgentTraceback(f"\n{fault.traceback.rstrip()}")
    return error
