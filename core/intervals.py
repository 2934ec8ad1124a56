"""95% confidence intervals, for a share and for a bounded mean."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import TypedDict

import numpy as np
import scipy  # its parts load on first use. `stats` would take a second, so this uses `special`

_UPPER_QUANTILE = 0.975
NORMAL_QUANTILE = NormalDist().inv_cdf(_UPPER_QUANTILE)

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
    z = NORMAL_QUANTILE
    failures = trials - successes
    centre = (successes + z**2 / 2) / (trials + z**2)
    half_width = z * math.sqrt(successes / trials * failures + z**2 / 4) / (trials + z**2)

    # A clean sweep reaches its bound exactly, which rounding would miss.
    low = centre - half_width if successes > 0 else 0.0
    high = centre + half_width if failures > 0 else 1.0
    return [float(low), float(high)]


def student_quantile(degrees_of_freedom: float) -> float:
    """How many standard errors Student's interval reaches on each side."""
    return float(scipy.special.stdtrit(degrees_of_freedom, _UPPER_QUANTILE))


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
    half_width = student_quantile(degrees_of_freedom) * standard_error
    ends = [mean - half_width, mean + half_width]
    return [float(end) for end in np.clip(ends, lowest, highest)]
