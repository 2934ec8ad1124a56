"""Scores of methods that were trained from several seeds, with 95% intervals that cover seeds and positions both.

The measures are those of Agarwal and others, "Deep Reinforcement Learning at the Edge of the Statistical Precipice"
(2021). The intervals are not their bootstrap, which is too narrow with a few seeds on one task. Seeds and positions are
crossed random effects, and each one's standard error is scaled by its own quantile (Banerjee, 1961).

`outcomes` is always [seeds, positions], with 1 for a success and 0 for a failure.
Each function returns an estimate and its interval.
"""

import math

import numpy as np
import scipy

from ...core.arrays import Array
from ...core.intervals import Interval, share_interval

FEWEST_SEEDS = 3  # below this, the spread between seeds is all but unknown
_TRIMMED = 0.25  # from each end, for the interquartile mean


def mean_score(outcomes: Array) -> tuple[float, Interval]:
    """With one seed, the interval covers the positions alone."""
    score = float(outcomes.mean())
    if len(outcomes) == 1:
        return score, share_interval(int(outcomes.sum()), outcomes.size)
    return score, _around(score, 0, _seed_half_width(outcomes), _position_half_width(outcomes))


def interquartile_mean(outcomes: Array) -> tuple[float, Interval]:
    """The mean of the middle half of the seeds' scores, with Tukey and McLaughlin's standard error."""
    scores = outcomes.mean(axis=1)
    if len(scores) * _TRIMMED < 1:
        return mean_score(outcomes)
    kept = len(scores) - 2 * int(len(scores) * _TRIMMED)
    winsorized = scipy.stats.mstats.winsorize(scores, (_TRIMMED, _TRIMMED))
    error = math.sqrt(winsorized.var() * len(scores) / (kept * (kept - 1)))
    score = float(scipy.stats.trim_mean(scores, _TRIMMED))
    return score, _around(
        score, 0, scipy.stats.t.ppf(0.975, kept - 1) * error, _position_half_width(outcomes)
    )


def difference(one: Array, other: Array) -> tuple[float, Interval]:
    """Of the mean scores. Both met the same positions, so only how those favour one over the other counts."""
    gap = float(one.mean() - other.mean())
    return gap, _around(
        gap, -1, _seed_half_width(one), _seed_half_width(other), _position_half_width(one, other)
    )


def improvement(one: Array, other: Array) -> tuple[float, Interval]:
    """The probability that a seed of `one` scores more than a seed of `other`, with Newcombe's (2006) interval."""
    pairs, size = len(one) * len(other), (len(one) + len(other)) / 2
    seen = float(scipy.stats.mannwhitneyu(one.sum(axis=1), other.sum(axis=1)).statistic) / pairs
    candidates = np.linspace(0, 1, 2001)
    variances = (
        candidates
        * (1 - candidates)
        * (1 + (size - 1) * ((1 - candidates) / (2 - candidates) + candidates / (1 + candidates)))
        / pairs
    )
    accepted = candidates[(candidates - seen) ** 2 <= scipy.stats.chi2.ppf(0.95, 1) * variances]
    return seen, [float(accepted[0]), float(accepted[-1])]


def _seed_half_width(outcomes: Array) -> float:
    seeds = len(outcomes)
    return (
        0
        if seeds == 1
        else scipy.stats.t.ppf(0.975, seeds - 1) * scipy.stats.sem(outcomes.mean(axis=1))
    )


def _position_half_width(outcomes: Array, less: Array | None = None) -> float:
    """What other positions could change, apart from each seed's own noise on them, which `_seed_half_width` holds."""
    means, positions = (
        outcomes.mean(axis=0) - (0 if less is None else less.mean(axis=0)),
        outcomes.shape[1],
    )
    residual = sum(
        (each - each.mean(axis=1, keepdims=True)).var(axis=0, ddof=1).mean() / len(each)
        for each in (outcomes, less)
        if each is not None and len(each) > 1
    )
    pseudo_count = 1 / positions  # so that a clean sweep still has a width
    return scipy.stats.norm.ppf(0.975) * math.sqrt(
        (max(means.var(ddof=1) - residual, 0) + pseudo_count) / positions
    )


def _around(value: float, lowest: float, *half_widths: float) -> Interval:
    half_width = math.hypot(*half_widths)
    return [float(max(value - half_width, lowest)), float(min(value + half_width, 1))]
