"""Exact answers about the open solitaire: whether a position can be won, and how, or else how far it can be played."""

import math
import time
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...core.arrays import Array
from ...core.checks import InputError, brief, flag, number, whole_number
from ...envs.solitaire.board import Board
from ...envs.solitaire.boardfile.reader import parse_board
from ...envs.solitaire.rules import LEFT, SIZE
from . import depth_first
from .layout import KEY_SPAN, Workspace, is_open_position, lay_out, new_workspace

_FIRST_SLICE, _LONGEST_SLICE = (
    500,
    500_000,
)  # in nodes; between slices, Python sees the clock and Ctrl-C
_FIRST_SLOTS, _SLOTS_PER_NODE = 4096, 4
_MOST_MEMORY_MB = 32_768


@dataclass(frozen=True)
class SolitaireSolution:
    """What `solve_solitaire` found. The verdict is "unknown" only if the time limit cut the search short."""

    verdict: Literal["winnable", "unwinnable", "unknown"]
    moves: tuple[int, ...]  # fans: a winning line, or with `max_played` the longest line found
    max_played: (
        int | None
    )  # the most cards that can be played from the position, if that has been proved
    nodes: int  # searched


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
        board: a `Board` with every card face up, the number of a PySolFC deal, or the text of a board file.
        wrap: whether kings and aces are adjacent.
        max_played: in a lost position, also find the most cards that can be played.
        time_limit: in seconds. The default is none.
        memory_mb: the most memory for the transposition table. Less can be slower, but changes no verdict.

    Returns:
        The verdict, with a winning line if there is one.
    """
    if not isinstance(board, Board):
        board = parse_board(board) if isinstance(board, str) else Board.deal(board)
    return Solver(wrap, memory_mb).solve(
        board.state(), max_played=max_played, time_limit=time_limit
    )


class Solver:
    """Solves one state after another in the same memory. Each thread needs its own."""

    def __init__(self, wrap: bool = True, memory_mb: float = 256) -> None:
        self.wrap = flag("wrap", wrap)
        slots = int(number("memory_mb", memory_mb, 0.001, _MOST_MEMORY_MB) * 2**20) // 8
        self._memory = np.zeros(
            1 << slots.bit_length() - 1, np.int64
        )  # the system backs only the part that is used
        self._forwards, self._backwards = new_workspace(), new_workspace()
        self._first_key = 0
        depth_first.advance(
            self._forwards, self._memory, 0
        )  # compile now, so that no time limit pays for it

    def solve(
        self, state: Array, *, max_played: bool = False, time_limit: float | None = None
    ) -> SolitaireSolution:
        """Solve a state as `Board.state` gives it. The answer does not depend on what was solved before."""
        max_played = flag("max_played", max_played)
        seconds = math.inf if time_limit is None else number("time_limit", time_limit, 0)
        cards = _cards_left(state)
        self._start(self._forwards, state, cards, must_win=True)
        deadline = time.monotonic() + seconds
        finished, nodes = self._race(state, cards, deadline)
        if finished is None:
            return SolitaireSolution("unknown", (), None, nodes)
        line = _line(finished)
        if len(line) == cards:
            return SolitaireSolution(
                "winnable", line[::-1] if finished is self._backwards else line, cards, nodes
            )
        if not max_played:
            return SolitaireSolution("unwinnable", (), None, nodes)
        proved = self._lengthen(state, cards - 1, deadline, math.inf)
        line = _line(self._forwards)
        return SolitaireSolution(
            "unwinnable", line, len(line) if proved else None, nodes + _nodes(self._forwards)
        )

    def long_line(self, state: Array, nodes: int) -> tuple[int, ...]:
        """The longest line found in about that many nodes: a quick way to play a lost position well."""
        self._lengthen(state, _cards_left(state), math.inf, whole_number("nodes", nodes, 1))
        return _line(self._forwards)

    def _race(self, state: Array, cards: int, deadline: float) -> tuple[Workspace | None, int]:
        """Search forwards and backwards in turn: an obstacle near one end of the game is seen quickly from there."""
        forwards, backwards = self._forwards, self._backwards
        nodes, table = _FIRST_SLICE, self._memory[:_FIRST_SLOTS]
        if depth_first.advance(forwards, table, nodes):
            return forwards, _nodes(forwards)
        self._start(backwards, state, cards, must_win=True)
        while time.monotonic() < deadline:
            table = self._grown(table, 2 * nodes)
            if depth_first.advance(backwards, table, nodes):
                return backwards, _nodes(forwards) + _nodes(backwards)
            nodes = _after_next_slice(nodes)
            if depth_first.advance(forwards, table, nodes):
                return forwards, _nodes(forwards) + _nodes(backwards)
        return None, _nodes(forwards) + _nodes(backwards)

    def _lengthen(self, state: Array, goal: int, deadline: float, most_nodes: float) -> bool:
        """Look for ever longer lines, up to the goal. Say whether the longest is now known."""
        self._start(self._forwards, state, goal, must_win=False)
        nodes, table = _FIRST_SLICE, self._memory[:_FIRST_SLOTS]
        while not depth_first.advance(self._forwards, table, nodes):
            if nodes >= most_nodes or time.monotonic() >= deadline:
                return False
            nodes = _after_next_slice(nodes)
            table = self._grown(table, nodes)
        return True

    def _start(self, work: Workspace, state: Array, goal: int, must_win: bool) -> None:
        """Each search has keys of its own, so the table needs clearing only when the keys run out."""
        if work is self._forwards and self._first_key + 3 * KEY_SPAN >= 2**63:
            self._memory, self._first_key = np.zeros(len(self._memory), np.int64), 0
        self._first_key += KEY_SPAN
        lay_out(state, self.wrap, work is self._backwards, self._first_key, work)
        depth_first.begin(work, goal, must_win)

    def _grown(self, table: Array, nodes: int) -> Array:
        """Most searches are small, and a table that fits the processor's cache is much the quickest."""
        while len(table) < min(_SLOTS_PER_NODE * nodes, len(self._memory)):
            self._memory[len(table) : 2 * len(table)] = (
                table  # a key's new slot is its old one, or this copy of it
            )
            table = self._memory[: 2 * len(table)]
        return table


def _cards_left(state: Array) -> int:
    is_state = isinstance(state, np.ndarray) and state.shape == (SIZE,) and state.dtype == np.int8
    if not is_state or not is_open_position(state):
        raise InputError(
            f"the solver needs a state with every card face up, as Board.state gives, not {brief(state)}"
        )
    return int(state[LEFT])


def _after_next_slice(nodes: int) -> int:
    return nodes + min(nodes // 2, _LONGEST_SLICE)


def _nodes(work: Workspace) -> int:
    return int(work.status["nodes"][0])


def _line(work: Workspace) -> tuple[int, ...]:
    return tuple(work.line[: work.status["best"][0]].tolist())
