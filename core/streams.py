"""Random numbers for kernels (SplitMix64).

A stream is one uint64 in an array. So each of thousands of envs can own one, a copy of an env continues alike, and no
global generator is touched.
"""

import numpy as np

from .bits import count_bits, nth_bit
from .checks import whole_number
from .jit import Array, inline
from .lanes import bits_equal

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIXER = np.uint64(0x94D049BB133111EB)


def new_streams(seed: int | None, count: int = 1) -> Array:
    """The streams of `seed`, `seed + 1` and so on: Gymnasium's way to seed a vector env."""
    seed = int(np.random.default_rng().integers(2**63)) if seed is None else whole_number("seed", seed, 0)
    return (np.uint64(seed % 2**64) + np.arange(count, dtype=np.uint64)) * _FIRST_MIXER


@inline
def below(streams: Array, index: int, bound: int) -> int:
    """The next number of stream `index`, uniform in `range(bound)`."""
    bits = streams[index] + _STEP
    streams[index] = bits
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIXER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIXER
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@inline
def shuffle(streams: Array, index: int, items: Array, count: int) -> None:
    """Shuffle the first `count` items in place."""
    for last in range(count - 1, 0, -1):
        other = np.uint64(below(streams, index, last + 1))
        items[last], items[other] = items[other], items[last]


@inline
def pick(streams: Array, index: int, mask: Array) -> int:
    """A random place where `mask` holds 1. There must be one."""
    return pick_bit(streams, index, bits_equal(mask, 0, len(mask), 1))


@inline
def pick_bit(streams: Array, index: int, bits: int) -> int:
    """The place of a random set bit. There must be one."""
    return nth_bit(bits, below(streams, index, count_bits(bits)))
