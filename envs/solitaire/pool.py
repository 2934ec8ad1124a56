"""A pool of numbered deals, from which new games are drawn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...core.arrays import Booleans, Rngs, State, States
from ...core.checks import InputError, brief, whole_number
from ...core.jit import kernel
from ...core.rng import below
from . import rules
from .deals import deal_states
from .ranges import deal_range, range_text

# Text such as "1-1000" or "1-10,25", a `range`, or the deals' numbers.
Deals = str | Iterable[int]

LARGEST_POOL = 1_000_000  # since each deal is dealt in advance, and kept
_POOLS_KEPT = 4


@dataclass(frozen=True, eq=False)
class Pool:
    """A pool's deals, ready to be played. `dealt_pool` makes one."""

    text: str
    numbers: list[int]
    states: States  # [deals, state size]

    def __reduce__(self) -> tuple[Callable[[str], "Pool"], tuple[str]]:
        # So that copies of an env share one pool, and its pickle stays small.
        return dealt_pool, (self.text,)


def pool_text(deals: Deals) -> str:
    """Check a pool, and spell it in the one way that is stored: rising ranges, as in "1-10,25-25".

    Raises:
        InputError: if it names anything but deals, or none, or too many.
    """
    spans: list[range] = []
    for span in sorted(_read_spans(deals), key=lambda span: span.start):
        if spans and span.start <= spans[-1].stop:
            spans[-1] = range(spans[-1].start, max(spans[-1].stop, span.stop))
        else:
            spans.append(span)

    size = sum(len(span) for span in spans)
    if not 1 <= size <= LARGEST_POOL:
        raise InputError(f"deals must name from 1 to {LARGEST_POOL:,} deals, not {size:,}")
    return ",".join(range_text(span) for span in spans)


def pool_spans(text: str) -> list[range]:
    """The ranges in a pool's text."""
    return [deal_range(part) for part in text.split(",")]


def _read_spans(deals: object) -> list[range]:
    if isinstance(deals, str):
        return pool_spans(deals)
    if isinstance(deals, range):
        return [deal_range(deals)]

    if isinstance(deals, np.ndarray):
        deals = deals.tolist()
    if not isinstance(deals, list | tuple | set | frozenset):
        raise InputError(
            f'deals must be a range such as "1-1000", or a list of numbers, not {brief(deals)}'
        )
    numbers = [whole_number("each of the deals", number, 1) for number in deals]
    return [range(number, number + 1) for number in numbers]


@lru_cache(_POOLS_KEPT)
def dealt_pool(text: str) -> Pool:
    """Deal the pool that `pool_text` has spelled."""
    spans = pool_spans(text)
    numbers = [number for span in spans for number in span]
    states = np.concatenate([deal_states(span) for span in spans])
    return Pool(text, numbers, states)


@kernel
def deal(state: State, rngs: Rngs, index: int, pool: States) -> int:
    """Fill `state` with one of a pool's states, drawn from RNG `index`, and return which."""
    drawn = below(rngs, index, len(pool))
    rules.copy(pool[drawn], state)
    return drawn


@kernel
def deal_batch(states: States, rngs: Rngs, chosen: Booleans, pool: States) -> None:
    """Deal each of the chosen games anew, from its own RNG."""
    for index in range(len(states)):
        if chosen[index]:
            deal(states[index], rngs, index, pool)
