"""The transposition table, which holds proofs and not positions.

An entry says: with these circles empty, this player wins whenever each of their surpluses reaches its threshold. So it
answers every position that is at least as good for them as the one that was searched needed to be.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.jit import inline
from .vectors import Vector, load, prefetch, store, where

NO, YES, OPEN = 0, 1, 2  # can the mover force a good hole?
_WAYS = 4  # entries in a bucket, newest first
_CACHE_LINE = 64
_SCATTER = 0x2545F4914F6CDD1D


class Table(NamedTuple):
    thresholds: Array  # [entries, lanes]
    keys: Array  # [entries]: twice the set of empty circles, plus the answer. They lie in each entry's spare lanes


def reserve(size: int, like: Array) -> Array:
    """At most `size` bytes, as entries shaped like the rows of `like`. The system backs only the part that is used."""
    size = 1 << size.bit_length() - 1
    memory = np.zeros(size + _CACHE_LINE, np.int8)
    return (
        memory[-memory.ctypes.data % _CACHE_LINE :][:size]
        .view(like.dtype)
        .reshape(-1, like.shape[1])
    )


def grown(memory: Array, used: int, wanted: int) -> Table:
    """The table in the first `used` entries of `memory`, doubled until it has as many as are wanted."""
    while used < wanted:
        memory[used : 2 * used] = memory[
            :used
        ]  # an entry's new bucket is its old one, or this copy of it
        used *= 2
    return Table(memory[:used], memory[:used].view(np.int64)[:, -1])


@inline
def _bucket(table: Table, empty: int) -> int:
    return (empty ^ empty >> 27) * _SCATTER >> 30 & len(table.keys) - _WAYS


@inline
def expect(table: Table, empty: int) -> None:
    """Start fetching a bucket that may be wanted soon. Waiting for memory would otherwise take half the time."""
    first = _bucket(table, empty)
    for entry in range(first, first + _WAYS, 2):  # two small entries share a cache line
        prefetch(table.thresholds, entry)


@inline
def look_up(table: Table, empty: int, surpluses: Vector, unbounded: int) -> tuple[int, Vector]:
    """The answer and its slack, if a stored proof covers these surpluses of the mover's. Otherwise OPEN."""
    first = _bucket(table, empty)
    for entry in range(first, first + _WAYS):
        key = table.keys[np.uint64(entry)]
        if key >> 1 == empty:
            answer, thresholds = key & 1, load(table.thresholds, entry)
            winners = _for_winner(surpluses, answer)
            if not (winners < thresholds) & empty:
                return answer, where(
                    (thresholds == -unbounded) | ~empty, unbounded, winners - thresholds
                )
    return OPEN, surpluses


@inline
def remember(
    table: Table, empty: int, surpluses: Vector, answer: int, slack: Vector, unbounded: int
) -> None:
    first = _bucket(table, empty)
    for entry in range(first + _WAYS - 1, first, -1):
        store(table.thresholds, entry, load(table.thresholds, entry - 1))
    store(
        table.thresholds,
        first,
        where(slack == unbounded, -unbounded, _for_winner(surpluses, answer) - slack),
    )
    table.keys[np.uint64(first)] = 2 * empty + answer


@inline
def _for_winner(surpluses: Vector, answer: int) -> Vector:
    """The opponent needs the mover's surplus to end below zero, so theirs is -1 less it: every bit flipped."""
    return surpluses ^ answer - 1
