"""A contest's agents, as one chunk of work meets them, here or in a worker.

A chunk seeds the agents from its own place in the job, so no result depends on the workers.
"""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ..core.global_rngs import borrowed_globals
from ..entrants.entrant import Entrant, Fault
from ..entrants.entries import Entry
from ..envs.game import Game

_entrants: dict[
    str, dict[int, Entrant]
] = {}  # by contest and agent, so that their processes last between chunks


@dataclass
class Lineup:
    game: Game
    entries: list[Entry]
    seed: int
    move_time: float | None
    retired: dict[int, Fault] = field(default_factory=dict)  # in chunks before this one
    _key: str = field(default_factory=lambda: uuid.uuid4().hex)
    _home: int = field(default_factory=os.getpid)

    def entrant(self, agent: int, first: int) -> Entrant:
        """The agent, made anew for the chunk that begins with start number `first`, since a class may take a seed."""
        for earlier in (
            set(_entrants) - {self._key} if os.getpid() != self._home else ()
        ):  # a worker has one job
            _close(earlier)
        entry, known = self.entries[agent], _entrants.setdefault(self._key, {})
        entrant = known.get(agent) or Entrant(self.game, entry, self.move_time)
        if entry.code:
            known[agent] = entrant
        if agent in self.retired:
            entrant.retire(self.retired[agent])
        else:
            entrant.prepare(int(np.random.SeedSequence([self.seed, first, 1]).generate_state(1)[0]))
        return entrant

    @contextmanager
    def seeded(self, players: Sequence[Entrant], first: int) -> Iterator[None]:
        """Users' strategies may draw from the global generators, so those are seeded too, and put back after."""
        global_seed, *seeds = (
            np.random.SeedSequence([self.seed, first]).generate_state(len(players) + 1).tolist()
        )
        with borrowed_globals(global_seed):
            for player, seed in zip(players, seeds, strict=True):
                player.reseed(seed, global_seed)
                global_seed = (
                    global_seed + bool(player.entry.code)
                ) % 2**32  # no two processes draw alike
            yield

    def close(self) -> None:
        """End the agents' processes that this process started."""
        _close(self._key)


def _close(key: str) -> None:
    for entrant in _entrants.pop(key, {}).values():
        entrant.close()
