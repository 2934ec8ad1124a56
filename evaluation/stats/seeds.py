"""Scores of methods trained from several seeds, with 95% intervals over seeds and positions both.

The measures are those of Agarwal and others, "Deep Reinforcement Learning at the Edge of the
Statistical Precipice" (2021). The intervals are not their bootstrap, which is too narrow with a
few seeds on one task. Seeds and positions are crossed random effects, and each one's standard
error is scaled by its own quantile (Banerjee, 1961).

A method's outcomes are always [seeds, positions]. If they are `binary`, each is 1 for a success or
0 for a failure. Otherwise they are any numbers whose mean is at most 1, and may be below 0.
Each public function returns an estimate and its interval.
"""

import math
from functools import cache

import numpy as np
import scipy

from ...core.arrays import Floats
from ...core.intervals import NORMAL_QUANTILE, Interval, share_interval, student_quantile

FEWEST_SEEDS = 3  # below this, the spread between seeds is all but unknown
FEWEST_TO_TRIM = 4  # below this, the interquartile mean is the plain mean

_TRIMMED = 0.25  # from each end, for the interquartile mean
_PROBABILITIES_TRIED = 2001  # which places an interval's ends to within 0.0005


def mean_score(outcomes: Floats, binary: bool = True) -> tuple[float, Interval]:
    """The mean over seeds and positions. With one seed, the interval covers the positions alone."""
    score = float(outcomes.mean())
    if binary and len(outcomes) == 1:
        return score, share_interval(int(outcomes.sum()), outcomes.size)

    over_seeds = _seed_half_width(outcomes)
    over_positions = _position_half_width(outcomes.mean(axis=0), _seed_noise(outcomes))
    return score, _interval(score, [over_seeds, over_positions], _score_bounds(binary))


def interquartile_mean(outcomes: Floats, binary: bool = True) -> tuple[float, Interval]:
    """The mean of the middle half of the seeds' scores. With too few to trim, the plain mean."""
    scores = outcomes.mean(axis=1)
    seeds = len(scores)
    trimmed = int(seeds * _TRIMMED)
    if trimmed == 0:
        return mean_score(outcomes, binary)
    score = float(scipy.stats.trim_mean(scores, _TRIMMED))

    # Tukey and McLaughlin's standard error of a trimmed mean.
    kept = seeds - 2 * trimmed
    winsorized = scipy.stats.mstats.winsorize(scores, (_TRIMMED, _TRIMMED))
    standard_error = math.sqrt(winsorized.var() * seeds / (kept * (kept - 1)))

    over_seeds = student_quantile(kept - 1) * standard_error
    over_positions = _position_half_width(outcomes.mean(axis=0), _seed_noise(outcomes))
    return score, _interval(score, [over_seeds, over_positions], _score_bounds(binary))


def difference(one: Floats, other: Floats, binary: bool = True) -> tuple[float, Interval]:
    """The mean score of `one` less that of `other`.

    Both met the same positions, so only how those favour one over the other widens the interval.
    """
    gap = float(one.mean() - other.mean())
    gap_by_position = one.mean(axis=0) - other.mean(axis=0)
    over_positions = _position_half_width(gap_by_position, _seed_noise(one) + _seed_noise(other))
    half_widths = [_seed_half_width(one), _seed_half_width(other), over_positions]
    lowest, highest = _score_bounds(binary)
    return gap, _interval(gap, half_widths, (lowest - highest, highest - lowest))


def improvement(one: Floats, other: Floats) -> tuple[float, Interval]:
    """The probability that a seed of `one` scores more than a seed of `other`. Ties count half."""
    leads = np.subtract.outer(one.sum(axis=1), other.sum(axis=1))
    observed = float(np.mean(leads > 0) + np.mean(leads == 0) / 2)
    return observed, list(_newcombe_interval(observed, len(one), len(other)))


@cache  # a benchmark has many pairs of methods, and few distinct counts
def _newcombe_interval(observed: float, seeds: int, other_seeds: int) -> tuple[float, float]:
    """Newcombe's (2006) interval: each probability p under which `observed` is no surprise."""
    pairs = seeds * other_seeds
    p = np.linspace(0, 1, _PROBABILITIES_TRIED)
    mean_seeds = (seeds + other_seeds) / 2
    overlap = (1 - p) / (2 - p) + p / (1 + p)  # pairs that share a seed are correlated
    variance = p * (1 - p) * (1 + (mean_seeds - 1) * overlap) / pairs
    accepted = p[(p - observed) ** 2 <= NORMAL_QUANTILE**2 * variance]
    return float(accepted[0]), float(accepted[-1])


def _seed_half_width(outcomes: Floats) -> float:
    """How far other seeds could move the mean score."""
    seeds = len(outcomes)
    if seeds == 1:
        return 0
    standard_error = outcomes.mean(axis=1).std(ddof=1) / math.sqrt(seeds)
    return student_quantile(seeds - 1) * standard_error


def _seed_noise(outcomes: Floats) -> float:
    """The variance that the seeds' own luck adds to a position's mean over seeds."""
    seeds = len(outcomes)
    if seeds == 1:
        return 0
    residuals = outcomes - outcomes.mean(axis=1, keepdims=True)
    return residuals.var(axis=0, ddof=1).mean() / seeds


def _position_half_width(by_position: Floats, seed_noise: float) -> float:
    """How far other positions could move the mean of `by_position`, which is [positions].

    The seeds' noise is taken out, since `_seed_half_width` already holds it.
    """
    positions = len(by_position)
    variance = max(by_position.var(ddof=1) - seed_noise, 0)
    pseudo_count = 1 / positions  # so that a clean sweep still has a width
    standard_error = math.sqrt((variance + pseudo_count) / positions)
    return NORMAL_QUANTILE * standard_error


def _score_bounds(binary: bool) -> tuple[float, float]:
    """The least and the most that a score can be."""
    return (0, 1) if binary else (-math.inf, 1)


def _interval(estimate: float, half_widths: list[float], bounds: tuple[float, float]) -> Interval:
    """Combine the half widths of independent errors, and clip the ends to the `bounds`."""
    lowest, highest = bounds
    half_width = math.hypot(*half_widths)
    low = max(estimate - half_width, lowest)
    high = min(estimate + half_width, highest)
    return [float(low), float(high)]
