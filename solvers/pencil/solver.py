"""Exact answers for the pencil game, made of yes-or-no questions. docs/solvers.md explains the method."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from ...core.arrays import Array
from ...core.checks import whole_number
from ...envs.pencil import rules
from ...envs.pencil.position import Position
from . import proof, table
from .book import PLIES, Book, bundled
from .outlook import outlook

WIN, DRAW, LOSS = 1, 0, -1
VALUE_NAMES = {WIN: "win", DRAW: "draw", LOSS: "loss", None: "unknown"}
_MOST_MEMORY_MB = 32_768
_SLICE = 20_000  # nodes between looks at the clock, and chances for Ctrl-C
_FIRST_ENTRIES = (
    4096  # most searches are small, so the table starts small, and grows with the nodes searched
)


class OutOfTime(Exception):
    """A limit was reached before the answer."""


class Solver:
    """Values are for the player to move. What it proves for one position helps with the next.

    Each thread needs its own. It takes early values from the bundled book, unless it is given another, or `Book()`.
    """

    def __init__(self, rows: int = 6, memory_mb: int = 256, book: Book | None = None) -> None:
        self.rows = rows
        self.nodes = 0
        self.book = book or bundled()
        self._search, self._outlook = proof.new_search(rows), outlook(rows)
        size = whole_number("memory_mb", memory_mb, 1, _MOST_MEMORY_MB) << 20
        self._memory = table.reserve(size, like=self._search.surpluses)
        self._table = table.grown(self._memory, _FIRST_ENTRIES, _FIRST_ENTRIES)
        self._deadline = self._last_node = math.inf

    @contextmanager
    def within(self, seconds: float | None = None, nodes: float = math.inf) -> Iterator[None]:
        """Leave the block, quietly, when it has used this much."""
        outer = self._deadline, self._last_node
        self._deadline = min(
            self._deadline, math.inf if seconds is None else time.monotonic() + seconds
        )
        self._last_node = min(self._last_node, self.nodes + nodes)
        try:
            with suppress(OutOfTime):
                yield
        finally:
            self._deadline, self._last_node = outer

    def can_force(self, state: Array, margin: int) -> bool:
        """Whether the mover can be sure of winning by at least `margin`, which may be zero or less."""
        in_book = margin in (0, 1) and state[rules.PLY] < PLIES
        if in_book and (value := self.book.value(Position.from_state(state))) is not None:
            return value >= margin
        root = ply = self._begin(state, margin)
        answer = table.OPEN
        while answer == table.OPEN:
            if self.nodes >= self._last_node or time.monotonic() > self._deadline:
                raise OutOfTime
            if len(self._table.keys) < (wanted := min(self.nodes // 2, len(self._memory))):
                self._table = table.grown(self._memory, len(self._table.keys), wanted)
            answer, ply, nodes = proof.prove(
                self._search, self._outlook, self._table, root, ply, _SLICE
            )
            self.nodes += nodes
        return answer == table.YES

    def value(self, state: Array, guess: int = WIN) -> int:
        """A right guess of a win or a loss saves the second question."""
        if guess == LOSS:
            return int(self.can_force(state, 1)) if self.can_force(state, 0) else LOSS
        return WIN if self.can_force(state, 1) else self.can_force(state, 0) - 1

    def margin(self, state: Array) -> int:
        """What the mover wins by when both play for the margin. Most are small, so it steps outwards from zero."""
        margin = self.value(state)
        while margin > 0 and self.can_force(state, margin + 1):
            margin += 1
        while margin < 0 and not self.can_force(state, margin):
            margin -= 1
        return margin

    def moves(self, state: Array) -> list[int]:
        """The legal moves, most promising first."""
        if state[rules.PLY] == rules.circle_count(self.rows) - 1:
            return []
        ply = self._begin(state, 1)
        empty = np.flatnonzero(state[rules.EMPTY * len(self._search.touching) : rules.PLY])
        return empty[np.argsort(self._search.costs[ply, empty], kind="stable")].tolist()

    def after(self, state: Array, circle: int) -> Array:
        child = state.copy()
        rules.play(child, rules.neighbour_table(self.rows), circle)
        return child

    def move_values(self, state: Array) -> Iterator[tuple[int, int]]:
        """Each legal move with its value, most promising first. Moves that are alike by symmetry are solved once."""
        planes, symmetries = (
            state[: rules.PLY].reshape(rules.PLANES, -1),
            rules.symmetries(self.rows),
        )
        keeping = symmetries[(planes[:, symmetries] == planes[:, None]).all(axis=(0, 2))]
        values: dict[int, int] = {}
        value = WIN
        for circle in self.moves(state):
            twin = int(keeping[:, circle].min())
            if twin not in values:
                values[twin] = -self.value(self.after(state, circle), guess=-value)
            value = values[twin]
            yield circle, value

    def move_forcing(self, state: Array, margin: int) -> int | None:
        """A move that makes sure of `margin`, if there is one."""
        return next(
            (
                move
                for move in self.moves(state)
                if not self.can_force(self.after(state, move), 1 - margin)
            ),
            None,
        )

    def traps(self, state: Array) -> Iterator[int]:
        """For a lost position: ever better moves, ending with the one after which most replies throw the win away."""
        fewest = math.inf
        for move in self.moves(state):
            child, winning_replies = self.after(state, move), 0
            for reply in self.moves(child):
                winning_replies += not self.can_force(self.after(child, reply), 0)
                if winning_replies >= fewest:
                    break
            else:
                fewest = winning_replies
                yield move
                if fewest <= 1:  # the position is lost, so one is the least possible
                    return

    def _begin(self, state: Array, margin: int) -> int:
        proof.begin(self._search, self._outlook, state, margin)
        return int(state[rules.PLY])
