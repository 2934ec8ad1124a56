"""Exact answers for the pencil game, all made from one question: can the mover force this margin?

proof.py searches for the answer, and docs/solvers.md explains the method.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from ...core.arrays import Integers, State
from ...core.checks import whole_number
from ...envs.pencil import rules
from ...envs.pencil.position import Position
from . import proof, table
from .book import PLIES, Book, bundled
from .outlook import outlook

# A value is the sign of the margin that perfect play gives.
WIN = 1
DRAW = 0
LOSS = -1
VALUE_NAMES = {WIN: "win", DRAW: "draw", LOSS: "loss", None: "unknown"}

_MOST_MEMORY_MB = 32_768
_NODES_IN_A_SLICE = 20_000  # between slices, Python sees the clock and Ctrl-C

# Most searches are small, so the table starts small, and grows with the nodes searched.
_FIRST_ENTRIES = 4096
_NODES_PER_ENTRY = 2


class OutOfTime(Exception):
    """A limit was reached before the answer. `Solver.within` sets the limits, and catches this."""


class Solver:
    """Solves positions on one size of board. What it proves for one helps with the next.

    Values and margins are for the player to move. Each thread needs a solver of its own.

    Args:
        rows: the size of the board.
        memory_mb: the most memory for the transposition table.
        book: where to take early values from. None is the bundled book; with `Book()`, everything
            is proved.

    Attributes:
        nodes: how many it has searched in all.
    """

    def __init__(self, rows: int = 6, memory_mb: int = 256, book: Book | None = None) -> None:
        self.rows = rows
        self.nodes = 0
        self.book = bundled() if book is None else book
        self._circles = rules.circle_count(rows)
        self._search = proof.new_search(rows)
        self._outlook = outlook(rows)

        most_bytes = whole_number("memory_mb", memory_mb, 1, _MOST_MEMORY_MB) * 2**20
        self._memory = table.reserve(most_bytes, like=self._search.surpluses)
        self._table = table.grown(self._memory, used=_FIRST_ENTRIES, wanted=_FIRST_ENTRIES)

        self._deadline = math.inf
        self._node_limit = math.inf

    @contextmanager
    def within(self, seconds: float | None = None, nodes: float = math.inf) -> Iterator[None]:
        """Limit the searches in a `with` block, which is left quietly when a limit is reached.

        Args:
            seconds: for the whole block, or None.
            nodes: for the whole block. The limits of an outer block hold too.
        """
        outer_deadline = self._deadline
        outer_node_limit = self._node_limit
        if seconds is not None:
            self._deadline = min(outer_deadline, time.monotonic() + seconds)
        self._node_limit = min(outer_node_limit, self.nodes + nodes)
        try:
            with suppress(OutOfTime):
                yield
        finally:
            self._deadline = outer_deadline
            self._node_limit = outer_node_limit

    def can_force(self, state: State, margin: int) -> bool:
        """Whether the mover can be sure of winning by `margin` or more. It may be zero or less."""
        # The book holds values, which settle only the margins of a draw and of the least win.
        if margin in (0, 1) and state[rules.PLY] < PLIES:
            value = self.book.value(Position.from_state(state))
            if value is not None:
                return value >= margin
        return self._prove(state, margin)

    def value(self, state: State, guess: int = WIN) -> int:
        """WIN, DRAW or LOSS. If `guess` is rightly a win or a loss, one search is enough."""
        if guess == LOSS:
            if not self.can_force(state, 0):
                return LOSS
            return WIN if self.can_force(state, 1) else DRAW
        if self.can_force(state, 1):
            return WIN
        return DRAW if self.can_force(state, 0) else LOSS

    def margin(self, state: State) -> int:
        """What the mover wins by, when both play for the margin."""
        # Most margins are small, so this steps outwards from the value.
        margin = self.value(state)
        while margin > 0 and self.can_force(state, margin + 1):
            margin += 1
        while margin < 0 and not self.can_force(state, margin):
            margin -= 1
        return margin

    def moves(self, state: State) -> list[int]:
        """The legal moves, the most promising first. Nothing is searched."""
        ply = int(state[rules.PLY])
        if ply == self._circles - 1:
            return []
        proof.begin(self._search, self._outlook, state, 1)  # this costs the moves, as for a win
        empty = np.flatnonzero(_planes(state)[rules.EMPTY])
        order = np.argsort(self._search.costs[ply, empty], kind="stable")
        return empty[order].tolist()

    def after(self, state: State, circle: int) -> State:
        """A new state, in which the mover has written in `circle`."""
        child = state.copy()
        rules.play(child, rules.neighbour_table(self.rows), circle)
        return child

    def move_values(self, state: State) -> Iterator[tuple[int, int]]:
        """Yield each legal move with its value, the most promising first, as each is proved."""
        symmetries = self._symmetries_of(state)
        proved: dict[int, int] = {}
        value = WIN
        for move in self.moves(state):
            # Moves that are alike by symmetry are solved once, and kept under the lowest of them.
            lowest_alike = int(symmetries[:, move].min())
            if lowest_alike not in proved:
                # The guess is that this move is as good as the last.
                proved[lowest_alike] = -self.value(self.after(state, move), guess=-value)
            value = proved[lowest_alike]
            yield move, value

    def move_forcing(self, state: State, margin: int) -> int | None:
        """A move that makes sure of winning by `margin` or more, or None if there is none."""
        margin_that_stops_it = 1 - margin  # for the opponent
        for move in self.moves(state):
            if not self.can_force(self.after(state, move), margin_that_stops_it):
                return move
        return None

    def traps(self, state: State) -> Iterator[int]:
        """Yield ever better moves in a lost position. The last leaves fewest winning replies."""
        fewest = math.inf
        for move in self.moves(state):
            winning_replies = self._count_winning_moves(self.after(state, move), stop_at=fewest)
            if winning_replies < fewest:
                fewest = winning_replies
                yield move
            if fewest <= 1:  # the position is lost, so no move leaves fewer
                return

    def _count_winning_moves(self, state: State, stop_at: float) -> int:
        count = 0
        for move in self.moves(state):
            if not self.can_force(self.after(state, move), 0):
                count += 1
            if count >= stop_at:
                break
        return count

    def _symmetries_of(self, state: State) -> Integers:
        """The symmetries of the board that leave this position as it is, [symmetries, circles]."""
        symmetries = rules.symmetries(self.rows)
        planes = _planes(state)
        images = planes[:, symmetries]  # [planes, symmetries, circles]
        changes_nothing = (images == planes[:, None]).all(axis=(0, 2))
        return symmetries[changes_nothing]

    def _prove(self, state: State, margin: int) -> bool:
        """Search for the answer to `can_force`, a slice at a time."""
        proof.begin(self._search, self._outlook, state, margin)
        root = int(state[rules.PLY])
        ply = root
        answer = table.OPEN
        while answer == table.OPEN:
            if self.nodes >= self._node_limit or time.monotonic() > self._deadline:
                raise OutOfTime
            self._grow_table()
            answer, ply, nodes = proof.prove(
                self._search, self._outlook, self._table, root, ply, _NODES_IN_A_SLICE
            )
            self.nodes += nodes
        return answer == table.YES

    def _grow_table(self) -> None:
        used = len(self._table.keys)
        wanted = min(self.nodes // _NODES_PER_ENTRY, len(self._memory))
        if used < wanted:
            self._table = table.grown(self._memory, used, wanted)


def _planes(state: State) -> Integers:
    """The part of a state that has an entry for each circle, as [planes, circles]."""
    return state[: rules.PLY].reshape(rules.PLANES, -1)
