"""A contest's agents, as one chunk of work meets them, here or in a worker.

A chunk seeds the agents from its own place in the job, so no result depends on the workers.
"""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..agents.adapters import portable
from ..core.global_rngs import borrowed_globals
from ..entrants.entrant import SEED_LIMIT, Entrant, Usage
from ..entrants.entries import Entry
from ..entrants.replies import Fault
from ..envs.game import Game

_LOADING = 1  # sets the seeds for loading apart from those for playing


@dataclass
class Lineup:
    """Makes and seeds the entrants that a chunk needs. It can be sent to a worker."""

    game: Game
    entries: list[Entry]
    seed: int
    move_time: float | None
    own_folder: bool
    retired: dict[int, Fault] = field(default_factory=dict)  # in chunks before this one
    _contest_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    # The entrants that have processes of their own, which are too slow to start for each chunk.
    _running: dict[int, Entrant] = field(default_factory=dict)

    def entrant(self, agent: int, first_start: int) -> Entrant:
        """One agent, made anew for the chunk that begins with this start."""
        sequence = np.random.SeedSequence([self.seed, first_start, _LOADING])
        return self.entrant_from_seed(agent, int(sequence.generate_state(1)[0]))

    def entrant_from_seed(self, agent: int, seed: int) -> Entrant:
        """One agent, made anew. A factory that asks for a seed is given this one."""
        entry = self.entries[agent]
        entrant = self._running.get(agent)
        if entrant is None:
            entrant = Entrant(self.game, entry, self.move_time, own_folder=self.own_folder)
        if entry.code:
            self._running[agent] = entrant

        if agent in self.retired:
            entrant.retire(self.retired[agent])
            entrant.usage = Usage()
        else:
            entrant.prepare(seed)
        return entrant

    def entrants(self, first_start: int) -> list[Entrant]:
        """Every agent, made anew for the chunk that begins with this start."""
        return [self.entrant(agent, first_start) for agent in range(len(self.entries))]

    @contextmanager
    def seeded(self, entrants: Sequence[Entrant], first_start: int) -> Iterator[None]:
        """Seed the entrants that are about to play.

        Users' agents may draw from the global generators, so those are seeded too, and put back
        afterwards.
        """
        sequence = np.random.SeedSequence([self.seed, first_start])
        global_seed, *seeds = sequence.generate_state(len(entrants) + 1).tolist()
        with borrowed_globals(global_seed):
            for entrant, seed in zip(entrants, seeds, strict=True):
                entrant.reseed(seed, global_seed)
                if entrant.entry.code:  # so that no two processes draw alike
                    global_seed = (global_seed + 1) % SEED_LIMIT
            yield

    def for_workers(self) -> Self:
        """A copy that can be pickled, and that later retirements leave as it is."""
        entries = [replace(entry, spec=portable(entry.spec)) for entry in self.entries]
        return replace(self, entries=entries, retired=dict(self.retired))

    def close(self) -> None:
        """End the agents' processes that this process started."""
        _close_all(self._running)

    # A worker unpickles the lineup afresh for each chunk, so it keeps the running entrants itself.

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_running": {}}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._running = _this_worker.running_for(self._contest_id)


@dataclass
class _Worker:
    """What a worker process keeps between chunks. It serves one contest at a time."""

    contest_id: str = ""
    running: dict[int, Entrant] = field(default_factory=dict)

    def running_for(self, contest_id: str) -> dict[int, Entrant]:
        if contest_id != self.contest_id:
            _close_all(self.running)
            self.contest_id = contest_id
        return self.running


_this_worker = _Worker()


def _close_all(running: dict[int, Entrant]) -> None:
    for entrant in running.values():
        entrant.close()
    running.clear()
