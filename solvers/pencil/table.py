"""The transposition table, which holds proofs and not positions.

An entry says: with these circles empty, this player wins whenever each of their surpluses reaches
its threshold. A threshold is the surplus that was searched, less the proof's slack there. So an
entry answers every position that is as good for the winner as the proof needed.

It holds the whole set of empty circles, and no hash of it, so there is no false match. Losing an
entry only means searching again.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Integers
from ...core.jit import inline
from .vectors import Vector, load, prefetch, store, where

# Can the mover force a good hole?
NO = 0
YES = 1
OPEN = 2  # not known yet

_BUCKET_SIZE = 4  # entries, the newest first
_CACHE_LINE = 64  # bytes
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D


class TranspositionTable(NamedTuple):
    """Two views of the same memory, whose number of entries is a power of two.

    Attributes:
        thresholds: [entries, lanes].
        keys: [entries], twice the set of empty circles, plus the answer. A key lies in its entry's
            last eight bytes, which no circle uses, so one trip to memory fetches both.
    """

    thresholds: Integers
    keys: Integers


def reserve(most_bytes: int, like: Integers) -> Integers:
    """Memory for a table, as entries shaped like the rows of `like`.

    The system backs only the part that is used.
    """
    size = 1 << (most_bytes.bit_length() - 1)  # rounded down to a power of two
    memory = np.zeros(size + _CACHE_LINE, np.int8)
    to_next_cache_line = -memory.ctypes.data % _CACHE_LINE
    aligned = memory[to_next_cache_line : to_next_cache_line + size]
    return aligned.view(like.dtype).reshape(-1, like.shape[1])


def grown(memory: Integers, used: int, wanted: int) -> TranspositionTable:
    """The table in the first `used` entries of `memory`, doubled until it has `wanted` or more."""
    while used < wanted:
        # The hash gains one bit, so an entry's new bucket is its old one, or this copy of it.
        memory[used : 2 * used] = memory[:used]
        used *= 2
    entries = memory[:used]
    return TranspositionTable(thresholds=entries, keys=entries.view(np.int64)[:, -1])


@inline
def for_opponent(surpluses: Vector) -> Vector:
    """One player's surpluses as the other's.

    The other needs a surplus to end below zero, so theirs is -1 less it. That flips every bit.
    """
    return surpluses ^ -1


@inline
def _for_winner(surpluses: Vector, answer: int) -> Vector:
    """The mover's surpluses after YES, and the opponent's after NO, with no branch."""
    bits_to_flip = answer - 1  # none, or all
    return surpluses ^ bits_to_flip


@inline
def _bucket(table: TranspositionTable, empty: int) -> int:
    """The first entry of the bucket for this set of empty circles."""
    # Any hash is sound. This one folds the high circles in, and drops the poorly mixed low bits.
    folded = empty ^ (empty >> 27)
    hashed = (folded * _HASH_MULTIPLIER) >> 30
    last_bucket = len(table.keys) - _BUCKET_SIZE  # as a mask, it also rounds down to a bucket
    return hashed & last_bucket


@inline
def prefetch_bucket(table: TranspositionTable, empty: int) -> None:
    """Start fetching a bucket that may be wanted soon. Waiting would take half the search."""
    first = _bucket(table, empty)
    for entry in range(first, first + _BUCKET_SIZE, 2):  # two small entries share a cache line
        prefetch(table.thresholds, entry)


@inline
def look_up(
    table: TranspositionTable, empty: int, surpluses: Vector, unbounded: int
) -> tuple[int, Vector]:
    """Find a stored proof that covers a position.

    Args:
        table: where to look.
        empty: the set of empty circles.
        surpluses: the mover's.
        unbounded: the slack of a circle on which a proof does not rely.

    Returns:
        YES or NO, and the proof's slack in this position. Or OPEN, and a vector that means nothing.
    """
    first = _bucket(table, empty)
    for entry in range(first, first + _BUCKET_SIZE):
        key = table.keys[np.uint64(entry)]
        if key >> 1 != empty:
            continue
        answer = key & 1
        thresholds = load(table.thresholds, entry)
        winners_surpluses = _for_winner(surpluses, answer)
        falling_short = (winners_surpluses < thresholds) & empty
        if not falling_short:
            not_relied_on = (thresholds == -unbounded) | ~empty
            return answer, where(not_relied_on, unbounded, winners_surpluses - thresholds)
    return OPEN, surpluses


@inline
def remember(
    table: TranspositionTable,
    empty: int,
    surpluses: Vector,
    answer: int,
    slack: Vector,
    unbounded: int,
) -> None:
    """Store a proof at the front of its bucket, which pushes out the oldest."""
    first = _bucket(table, empty)
    for entry in range(first + _BUCKET_SIZE - 1, first, -1):
        store(table.thresholds, entry, load(table.thresholds, entry - 1))  # its key moves too

    thresholds = _for_winner(surpluses, answer) - slack
    store(table.thresholds, first, where(slack == unbounded, -unbounded, thresholds))
    table.keys[np.uint64(first)] = 2 * empty + answer  # last, since the store covers its bytes
