"""Coverage is the share of simulated experiments whose 95% interval holds the truth."""

from collections import defaultdict

import numpy as np
import pytest
from scipy import stats

from blackhole_rl.envs import make_game
from blackhole_rl.evaluation.stats.seeds import (
    difference,
    improvement,
    interquartile_mean,
    mean_score,
)
from blackhole_rl.evaluation.task import RegretTask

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


# Scores by regret, whose outcomes are real numbers.

STARTS = 1000
MEAN_OPTIMUM = 0.7
MEAN_COST = 0.2  # of a mistake


def regret_experiment(rng, optima, traps, seeds, mistakes):
    """Seeds that make about so many `mistakes` in a game, and more where a start has more traps.

    A game's regret may pass the start's optimal chance, as a real one may after a lucky card.
    """
    task = RegretTask(make_game("solitaire", hidden=True), starts=None)
    successes = []
    for rate in mistakes * rng.uniform(0.9, 1.1, seeds) if seeds > 1 else [mistakes]:
        regrets = rng.gamma(rng.poisson(rate * traps), MEAN_COST * optima / MEAN_OPTIMUM)
        successes.append(task.successes(np.stack([optima, regrets], axis=1)))
    return np.array(successes)


@pytest.mark.parametrize(
    ("seeds", "mistakes"),
    [(1, 0.05), (1, 3.5), (5, 0.05)],
    ids=["a good agent", "one that never wins", "five good seeds"],
)
def test_coverage_of_scores_by_regret(seeds, mistakes):
    rng = np.random.default_rng(seeds)
    share_given_up = mistakes * MEAN_COST / MEAN_OPTIMUM
    truths = {
        "mean": 1 - share_given_up,
        "interquartile mean": 1 - share_given_up,
        "difference": -share_given_up / 2,
    }
    found = defaultdict(list)
    for _ in range(TRIALS):
        optima = rng.beta(MEAN_OPTIMUM, 1 - MEAN_OPTIMUM, STARTS)
        traps = rng.exponential(size=STARTS)
        one = regret_experiment(rng, optima, traps, seeds, mistakes)
        other = regret_experiment(rng, optima, traps, seeds, mistakes / 2)
        found["mean"].append(mean_score(one, binary=False))
        found["interquartile mean"].append(interquartile_mean(one, binary=False))
        found["difference"].append(difference(one, other, binary=False))

    for measure, truth in truths.items():
        covered = [low <= truth <= high for _, (low, high) in found[measure]]
        assert np.mean(covered) >= LEAST_COVERAGE, measure
        # A score may fall below 0, and its interval follows it.
        assert all(low < estimate < high for estimate, (low, high) in found[measure])

    widths = [high - low for _, (low, high) in found["mean"]]
    standard_error = np.std([estimate for estimate, _ in found["mean"]])
    quantile = stats.norm.ppf(0.975) if seeds == 1 else stats.t.ppf(0.975, seeds - 1)
    assert np.mean(widths) < 1.2 * 2 * quantile * standard_error
