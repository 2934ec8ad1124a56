"""Random numbers for kernels, by SplitMix64.

An RNG is one uint64 in an array, and the functions here take that array and an index into it. So
each of thousands of envs can own an RNG, a copy of an env continues alike, and no global generator
is touched.

Every operand is cast to uint64, since Numba would not keep a mix of signed and unsigned as one.
"""

import numpy as np

from .arrays import Array, Rngs
from .bits import count_bits, nth_bit
from .checks import whole_number
from .jit import inline

# SplitMix64's constants.
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


def new_rngs(seed: int | None, count: int = 1) -> Rngs:
    """Make the RNGs of `seed`, `seed + 1` and so on, which is how Gymnasium seeds a vector env.

    Args:
        seed: a whole number of any size, or None for a random one.
        count: how many RNGs to make.

    Returns:
        The RNGs, [count].
    """
    if seed is None:
        seed = int(np.random.default_rng().integers(2**63))
    first_seed = np.uint64(whole_number("seed", seed, 0) % 2**64)
    seeds = first_seed + np.arange(count, dtype=np.uint64)
    return seeds * _FIRST_MULTIPLIER  # so that neighbouring seeds start far apart


@inline
def below(rngs: Rngs, index: int, bound: int) -> int:
    """Draw the next number of RNG `index`, uniform in `range(bound)`."""
    bits = rngs[index] + _INCREMENT
    rngs[index] = bits

    # The steps of `mix` but the last, which barely changes the high half that is used here.
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER

    # The high half is a fraction of 2**32. Scaling it by the bound is quicker than a division.
    fraction = bits >> np.uint64(32)
    drawn = (fraction * np.uint64(bound)) >> np.uint64(32)
    return int(np.int64(drawn))


@inline
def shuffle(rngs: Rngs, index: int, items: Array, count: int) -> None:
    """Shuffle the first `count` items in place (Fisher-Yates)."""
    for last in range(count - 1, 0, -1):
        # An unsigned index spares Numba's test for a negative one.
        other = np.uint64(below(rngs, index, last + 1))
        items[last], items[other] = items[other], items[last]


@inline
def pick_bit(rngs: Rngs, index: int, bits: int) -> int:
    """Draw the place of a set bit. There must be one."""
    skipped = below(rngs, index, count_bits(bits))
    return nth_bit(bits, skipped)


@inline
def mix(value: int) -> int:
    """Hash a 64-bit integer, with SplitMix64's finalizer."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    bits = bits ^ (bits >> np.uint64(31))
    return int(np.int64(bits))
