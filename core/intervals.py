"""95% intervals."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np
import scipy  # its parts load on first use, and are slow to

Interval = list[float]  # the two ends of a 95% interval


class Share(TypedDict):
    count: int
    of: int
    rate: float | None
    interval: Interval


def share_interval(successes: int, trials: int) -> Interval:
    """Wilson's interval for a share of independent trials."""
    if trials == 0:
        return [0.0, 1.0]
    low, high = scipy.stats.binomtest(successes, trials).proportion_ci(method="wilson")
    return [float(low), float(high)]


def share(successes: int, trials: int) -> Share:
    """A share with its counts and interval."""
    rate = successes / trials if trials else None
    return {
        "count": successes,
        "of": trials,
        "rate": rate,
        "interval": share_interval(successes, trials),
    }


def mean_of(counts: Mapping[float, int]) -> float:
    return sum(value * count for value, count in counts.items()) / max(sum(counts.values()), 1)


def mean_interval(
    counts: Mapping[float, int], lowest: float, highest: float, independent: int | None = None
) -> Interval:
    """Student's interval for the mean of a bounded quantity, given how often each value came up.

    One pseudo-count at each bound keeps the interval from collapsing when all results are alike. Where some results
    are repeats, `independent` says how many are not, and the sample counts as that large.
    """
    weights = np.array(list(counts.values()), float)
    if not weights.sum():
        return [lowest, highest]
    size = weights.sum() if independent is None else independent
    values, weights = (
        np.array([*counts, lowest, highest]),
        np.append(weights * size / weights.sum(), [1, 1]),
    )
    mean = np.average(values, weights=weights)
    error = np.sqrt(np.average((values - mean) ** 2, weights=weights) / (size + 1))
    return (
        np.clip(scipy.stats.t.interval(0.95, size + 1, mean, error), lowest, highest)
        .astype(float)
        .tolist()
    )
