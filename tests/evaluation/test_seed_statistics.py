"""Coverage is the share of simulated experiments whose 95% interval holds the truth."""

import numpy as np
import pytest
from scipy import stats

from blackhole_rl.evaluation.stats.seeds import (
    difference,
    improvement,
    interquartile_mean,
    mean_score,
)

TRIALS, POSITIONS = 300, 200


def experiment(rng, seeds, skill, spread, difficulties):
    """A seed succeeds where its skill and its luck outweigh the position's difficulty."""
    skills = rng.normal(skill, spread, (seeds, 1))
    return (skills + rng.normal(size=(seeds, POSITIONS)) > difficulties).astype(float)


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


@pytest.mark.parametrize("spread", [0.05, 0.4], ids=["positions matter most", "seeds matter most"])
@pytest.mark.parametrize("seeds", [3, 5, 10])
def test_coverage(seeds, spread):
    rng, found = np.random.default_rng(seeds), []
    for _ in range(TRIALS):
        difficulties = rng.normal(size=POSITIONS)
        one, other = (
            experiment(rng, seeds, skill, spread, difficulties) for skill in (0.5, 0.5 - spread)
        )
        found.append(
            [
                mean_score(one),
                interquartile_mean(one),
                difference(one, other),
                improvement(one, other),
            ]
        )
    mean, lower_mean = stats.norm.cdf(np.array([0.5, 0.5 - spread]) / np.sqrt(2 + spread**2))
    middle_half = stats.norm.cdf(
        stats.norm.ppf(np.linspace(0.25, 0.75, 999), 0.5, spread) / np.sqrt(2)
    ).mean()
    tasks = rng.normal(size=(4000, POSITIONS))  # a seed of each method on each
    scores = [
        experiment(rng, len(tasks), skill, spread, tasks).sum(axis=1)
        for skill in (0.5, 0.5 - spread)
    ]
    truths = mean, middle_half, mean - lower_mean, (np.sign(scores[0] - scores[1]).mean() + 1) / 2
    for results, truth in zip(zip(*found, strict=True), truths, strict=True):
        assert (
            coverage([interval for _, interval in results], truth) >= 0.91
        )  # three standard errors under 95%
    widths, errors = np.diff([row[0][1] for row in found]), np.std([row[0][0] for row in found])
    assert widths.mean() < 2 * stats.t.ppf(0.975, seeds - 1) * errors * 1.15  # not merely wide


def test_the_measures_are_those_defined():
    one, other = (np.arange(10) < np.array(counts)[:, None] for counts in ([1, 4, 6, 10], [4, 5]))
    assert mean_score(1.0 * one)[0] == pytest.approx(0.525) and interquartile_mean(1.0 * one)[
        0
    ] == pytest.approx(0.5)
    assert improvement(one, other)[0] == 4.5 / 8  # 6 and 10 beat both, and 4 ties one
