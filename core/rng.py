"""Random numbers for kernels (SplitMix64).

An RNG is one uint64 in an array. So each of thousands of envs can own one, a copy of an env continues alike, and no
global generator is touched.
"""

import numpy as np

from .arrays import Array
from .bits import count_bits, nth_bit
from .checks import whole_number
from .jit import inline
from .lanes import bits_equal

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIXER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIXER = np.uint64(0x94D049BB133111EB)


def new_rngs(seed: int | None, count: int = 1) -> Array:
    """The RNGs of `seed`, `seed + 1` and so on: Gymnasium's way to seed a vector env."""
    seed = (
        int(np.random.default_rng().integers(2**63))
        if seed is None
        else whole_number("seed", seed, 0)
    )
    return (np.uint64(seed % 2**64) + np.arange(count, dtype=np.uint64)) * _FIRST_MIXER


@inline
def below(rngs: Array, index: int, bound: int) -> int:
    """The next number of RNG `index`, uniform in `range(bound)`."""
    bits = rngs[index] + _STEP
    rngs[index] = bits
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIXER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIXER
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@inline
def shuffle(rngs: Array, index: int, items: Array, count: int) -> None:
    """Shuffle the first `count` items in place."""
    for last in range(count - 1, 0, -1):
        other = np.uint64(below(rngs, index, last + 1))
        items[last], items[other] = items[other], items[last]


@inline
def pick(rngs: Array, index: int, mask: Array) -> int:
    """A random place where `mask` holds 1. There must be one."""
    return pick_bit(rngs, index, bits_equal(mask, 0, len(mask), 1))


@inline
def pick_bit(rngs: Array, index: int, bits: int) -> int:
    """The place of a random set bit. There must be one."""
    return nth_bit(bits, below(rngs, index, count_bits(bits)))


@inline
def mix(value: int) -> int:
    """SplitMix64's finalizer, as a hash."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MIXER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MIXER
    return int(np.int64(bits ^ (bits >> np.uint64(31))))
