"""Exact answers about the open solitaire: whether a position can be won, and how far it can go."""

import math
import time
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...core.arrays import Integers, State
from ...core.checks import InputError, brief, flag, number, whole_number
from ...envs.solitaire.board import Board
from ...envs.solitaire.boardfile.reader import parse_board
from ...envs.solitaire.rules import LEFT, SIZE
from . import depth_first
from .layout import KEY_SPAN, Workspace, is_open_position, lay_out, new_workspace

# A search runs in slices of so many nodes. Between them, Python sees the clock and Ctrl-C.
_FIRST_SLICE = 500
_LONGEST_SLICE = 500_000

# Most searches are small, and a table that fits the processor's cache is much the quickest. So the
# table starts small for each position, and grows with the nodes searched.
_FIRST_SLOTS = 4096
_SLOTS_PER_NODE = 4
_BYTES_PER_SLOT = 8
_LEAST_MEMORY_MB = 0.001
_MOST_MEMORY_MB = 32_768
_KEY_LIMIT = 2**63  # a key is an int64


@dataclass(frozen=True)
class SolitaireSolution:
    """What `solve_solitaire` found.

    Attributes:
        verdict: "unknown" only if the time limit cut the search short.
        moves: the fans of a winning line; or, with `max_played`, of the longest line found.
        max_played: the most cards that can be played from the position, if that has been proved.
        nodes: how many were searched.
    """

    verdict: Literal["winnable", "unwinnable", "unknown"]
    moves: tuple[int, ...]
    max_played: int | None
    nodes: int


def solve_solitaire(
    board: Board | int | str,
    *,
    wrap: bool = True,
    max_played: bool = False,
    time_limit: float | None = None,
    memory_mb: float = 256,
) -> SolitaireSolution:
    """Find whether a position of the open solitaire can be won, and how.

    Args:
        board: a `Board` with every card face up, the number of a PySolFC deal, or the text of a
            board file.
        wrap: whether ace and king are one rank apart.
        max_played: in a lost position, also find the most cards that can be played.
        time_limit: in seconds. The default is none.
        memory_mb: the most memory for the transposition table. Less can be slower, but changes no
            verdict.

    Returns:
        The verdict, with a winning line if there is one.
    """
    if isinstance(board, str):
        board = parse_board(board)
    elif not isinstance(board, Board):
        board = Board.deal(board)
    solver = Solver(wrap, memory_mb)
    return solver.solve(board.state(), max_played=max_played, time_limit=time_limit)


class Solver:
    """Solves one state after another in the same memory. Each thread needs a solver of its own.

    Args:
        wrap: whether ace and king are one rank apart.
        memory_mb: the most memory for the transposition table.
    """

    def __init__(self, wrap: bool = True, memory_mb: float = 256) -> None:
        self.wrap = flag("wrap", wrap)
        megabytes = number("memory_mb", memory_mb, _LEAST_MEMORY_MB, _MOST_MEMORY_MB)
        most_slots = int(megabytes * 2**20) // _BYTES_PER_SLOT
        slots = 1 << (most_slots.bit_length() - 1)  # rounded down to a power of two
        self._memory: Integers = np.zeros(slots, np.int64)  # the system backs only what is used
        self._first_key = 0
        self._forwards = new_workspace()
        self._backwards = new_workspace()

        depth_first.advance(self._forwards, self._memory, 0)  # compiles it, outside any time limit

    def solve(
        self, state: State, *, max_played: bool = False, time_limit: float | None = None
    ) -> SolitaireSolution:
        """Solve a state. The answer does not depend on what was solved before.

        Args:
            state: as `Board.state` gives it, with every card face up.
            max_played: in a lost position, also find the most cards that can be played.
            time_limit: in seconds, or None.

        Returns:
            The verdict, with a winning line if there is one.
        """
        max_played = flag("max_played", max_played)
        seconds = math.inf if time_limit is None else number("time_limit", time_limit, 0)
        cards = _checked_cards_left(state)

        # The clock starts after this, which may have kernels to compile.
        self._start(self._forwards, state, goal=cards, must_win=True)
        deadline = time.monotonic() + seconds
        finished, nodes = self._race(state, cards, deadline)
        if finished is None:
            return SolitaireSolution("unknown", moves=(), max_played=None, nodes=nodes)

        line = _longest_line(finished)
        if len(line) == cards:
            moves = line[::-1] if finished is self._backwards else line
            return SolitaireSolution("winnable", moves, max_played=cards, nodes=nodes)
        if not max_played:
            return SolitaireSolution("unwinnable", moves=(), max_played=None, nodes=nodes)

        is_proved = self._find_longest(state, goal=cards - 1, deadline=deadline)
        line = _longest_line(self._forwards)
        return SolitaireSolution(
            "unwinnable",
            moves=line,
            max_played=len(line) if is_proved else None,
            nodes=nodes + _nodes(self._forwards),
        )

    def long_line(self, state: State, nodes: int) -> tuple[int, ...]:
        """The longest line found in about that many nodes: a quick way to play a lost position."""
        cards = _checked_cards_left(state)
        self._find_longest(state, goal=cards, most_nodes=whole_number("nodes", nodes, 1))
        return _longest_line(self._forwards)

    def _race(self, state: State, cards: int, deadline: float) -> tuple[Workspace | None, int]:
        """Look for a win forwards and backwards in turn. The forward search has been started.

        An obstacle near one end of the game is seen quickly from that end.

        Returns:
            The search that finished first, or None at the deadline; and the nodes of both.
        """
        forwards = self._forwards
        backwards = self._backwards
        table = self._memory[:_FIRST_SLOTS]

        # Most positions are settled in the first slice, and need no backward search at all.
        until = _FIRST_SLICE
        if depth_first.advance(forwards, table, until):
            return forwards, _nodes(forwards)

        self._start(backwards, state, goal=cards, must_win=True)
        finished = None
        while time.monotonic() < deadline:
            table = self._grown(table, nodes=2 * until)  # the two searches share it
            if depth_first.advance(backwards, table, until):
                finished = backwards
                break
            until = _after_next_slice(until)
            if depth_first.advance(forwards, table, until):
                finished = forwards
                break
        return finished, _nodes(forwards) + _nodes(backwards)

    def _find_longest(
        self, state: State, goal: int, deadline: float = math.inf, most_nodes: float = math.inf
    ) -> bool:
        """Look forwards for ever longer lines, up to `goal`. Returns whether none is longer."""
        self._start(self._forwards, state, goal, must_win=False)
        table = self._memory[:_FIRST_SLOTS]
        until = _FIRST_SLICE
        while not depth_first.advance(self._forwards, table, until):
            if until >= most_nodes or time.monotonic() >= deadline:
                return False
            until = _after_next_slice(until)
            table = self._grown(table, nodes=until)
        return True

    def _start(self, work: Workspace, state: State, goal: int, must_win: bool) -> None:
        """Begin a search, with keys of its own, so that it matches no earlier search's entries."""
        # So the table needs clearing only when the keys run out. That is never done in the middle
        # of a race: a forward search leaves room for a backward one after it.
        backwards = work is self._backwards
        end_of_race = self._first_key + 3 * KEY_SPAN  # past the last search's keys, and two more
        if not backwards and end_of_race >= _KEY_LIMIT:
            self._memory = np.zeros(len(self._memory), np.int64)
            self._first_key = 0
        self._first_key += KEY_SPAN

        lay_out(state, self.wrap, backwards, self._first_key, work)
        depth_first.begin(work, goal, must_win)

    def _grown(self, table: Integers, nodes: int) -> Integers:
        """The table, doubled until it suits this many nodes or fills the memory."""
        wanted = min(_SLOTS_PER_NODE * nodes, len(self._memory))
        while len(table) < wanted:
            # The hash gains one bit, so a key's new slot is its old one, or this copy of it.
            slots = len(table)
            self._memory[slots : 2 * slots] = table
            table = self._memory[: 2 * slots]
        return table


def _checked_cards_left(state: State) -> int:
    """How many cards are in the fans, once the state is known to be safe for the kernels."""
    is_state = isinstance(state, np.ndarray) and state.shape == (SIZE,) and state.dtype == np.int8
    if not is_state or not is_open_position(state):
        raise InputError(
            "the solver needs a state with every card face up, as Board.state gives, "
            f"not {brief(state)}"
        )
    return int(state[LEFT])


def _after_next_slice(nodes: int) -> int:
    """The count of nodes at which a search that has done this many pauses next."""
    return nodes + min(nodes // 2, _LONGEST_SLICE)


def _nodes(work: Workspace) -> int:
    return int(work.status["nodes"][0])


def _longest_line(work: Workspace) -> tuple[int, ...]:
    length = work.status["longest"][0]
    return tuple(work.line[:length].tolist())
