"""Coverage is the share of simulated experiments whose 95% interval holds the truth."""

from collections import defaultdict

import numpy as np
import pytest
from scipy import stats

from blackhole_rl.evaluation.stats.seeds import (
    difference,
    improvement,
    interquartile_mean,
    mean_score,
)

TRIALS = 300
POSITIONS = 200


LEAST_COVERAGE = 0.91  # three standard errors under 95%


def experiment(rng, seeds, skill, spread, difficulties):
    """A seed succeeds where its skill and its luck outweigh the position's difficulty."""
    skills = rng.normal(skill, spread, (seeds, 1))
    return (skills + rng.normal(size=(seeds, POSITIONS)) > difficulties).astype(float)


def true_values(rng, skills, spread):
    """What each measure of `test_coverage` estimates."""
    mean, lower_mean = stats.norm.cdf(np.array(skills) / np.sqrt(2 + spread**2))
    middle_skills = stats.norm.ppf(np.linspace(0.25, 0.75, 999), skills[0], spread)
    middle_half = stats.norm.cdf(middle_skills / np.sqrt(2)).mean()

    tasks = rng.normal(size=(4000, POSITIONS))  # a seed of each method on each
    one = experiment(rng, len(tasks), skills[0], spread, tasks).sum(axis=1)
    other = experiment(rng, len(tasks), skills[1], spread, tasks).sum(axis=1)
    return {
        "mean": mean,
        "interquartile mean": middle_half,
        "difference": mean - lower_mean,
        "improvement": (np.sign(one - other).mean() + 1) / 2,
    }


@pytest.mark.parametrize("spread", [0.05, 0.4], ids=["positions matter most", "seeds matter most"])
@pytest.mark.parametrize("seeds", [3, 5, 10])
def test_coverage(seeds, spread):
    rng = np.random.default_rng(seeds)
    skills = (0.5, 0.5 - spread)
    found = defaultdict(list)
    for _ in range(TRIALS):
        difficulties = rng.normal(size=POSITIONS)
        one = experiment(rng, seeds, skills[0], spread, difficulties)
        other = experiment(rng, seeds, skills[1], spread, difficulties)
        found["mean"].append(mean_score(one))
        found["interquartile mean"].append(interquartile_mean(one))
        found["difference"].append(difference(one, other))
        found["improvement"].append(improvement(one, other))

    for measure, truth in true_values(rng, skills, spread).items():
        covered = [low <= truth <= high for _, (low, high) in found[measure]]
        assert np.mean(covered) >= LEAST_COVERAGE, measure

    # The intervals do not cover merely by being wide.
    widths = [high - low for _, (low, high) in found["mean"]]
    standard_error = np.std([estimate for estimate, _ in found["mean"]])
    ideal_width = 2 * stats.t.ppf(0.975, seeds - 1) * standard_error
    assert np.mean(widths) < 1.15 * ideal_width


def test_the_measures_are_those_defined():
    # Each seed succeeds on this many of ten positions.
    one = np.arange(10) < np.array([[1], [4], [6], [10]])
    other = np.arange(10) < np.array([[4], [5]])
    assert mean_score(1.0 * one)[0] == pytest.approx(0.525)
    assert interquartile_mean(1.0 * one)[0] == pytest.approx(0.5)
    assert improvement(one, other)[0] == 4.5 / 8  # 6 and 10 beat both, and 4 ties one
