"""95% confidence intervals, for a share and for a bounded mean."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np
import scipy  # not `scipy.stats`, which is slow to import and so is left to load on first use

CONFIDENCE = 0.95

Interval = list[float]  # the low end and the high end


class Share(TypedDict):
    """`count` successes out `of` so many trials. The `rate` is None if there were no trials."""

    count: int
    of: int
    rate: float | None
    interval: Interval


def share(successes: int, trials: int) -> Share:
    """A share of independent trials, with its counts and its interval."""
    rate = successes / trials if trials else None
    return Share(count=successes, of=trials, rate=rate, interval=share_interval(successes, trials))


def share_interval(successes: int, trials: int) -> Interval:
    """Wilson's interval for a share of independent trials."""
    if trials == 0:
        return [0.0, 1.0]
    test = scipy.stats.binomtest(successes, trials)
    low, high = test.proportion_ci(CONFIDENCE, method="wilson")
    return [float(low), float(high)]


def mean_of(counts: Mapping[float, int]) -> float:
    """The mean of a sample, given how often each value came up. An empty sample's is 0."""
    total = sum(value * count for value, count in counts.items())
    size = sum(counts.values())
    return total / max(size, 1)


def mean_interval(
    counts: Mapping[float, int], lowest: float, highest: float, independent: int | None = None
) -> Interval:
    """Student's interval for the mean of a bounded quantity.

    Args:
        counts: how often each value came up.
        lowest: the least that the quantity can be.
        highest: the most that it can be.
        independent: where some results are repeats, how many are not. The sample then counts as
            only that large.
    """
    frequencies = np.array(list(counts.values()), float)
    results = frequencies.sum()
    if results == 0:
        return [lowest, highest]
    size = results if independent is None else independent

    # One pseudo-count at each bound keeps the interval from collapsing when all results are alike.
    values = np.array([*counts, lowest, highest])
    weights = np.append(frequencies * size / results, [1, 1])
    degrees_of_freedom = size + 1  # the two pseudo-counts, less one for the mean

    mean = np.average(values, weights=weights)
    variance = np.average((values - mean) ** 2, weights=weights)
    standard_error = np.sqrt(variance / degrees_of_freedom)
    ends = scipy.stats.t.interval(CONFIDENCE, degrees_of_freedom, mean, standard_error)
    return [float(end) for end in np.clip(ends, lowest, highest)]
