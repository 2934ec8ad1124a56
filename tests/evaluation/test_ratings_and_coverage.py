"""Coverage is the share of simulated experiments whose 95% interval holds the truth."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy import special

from blackhole_rl.core.intervals import mean_interval
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.evaluation.pencil.tally import PencilTally
from blackhole_rl.evaluation.stats.ratings import RoundScores, ratings

PAIRINGS = list(itertools.combinations(range(3), 2))
TRIALS = 300


def rate(rounds, repeats=1):
    scores = RoundScores(len(PAIRINGS))
    for scored in list(rounds) * repeats:
        scores.add(scored)
    return ratings(3, PAIRINGS, scores, np.full(len(PAIRINGS), len(rounds)))


def check_coverage(intervals, truth):
    coverage = np.mean([low <= truth <= high for low, high in intervals])
    assert coverage >= 0.91  # three standard errors under 95%
    assert coverage <= 0.995  # or the intervals are merely wide


def correlated_wins(rng, chances, openings):
    """Wins, as [opening, chance, game]. An opening's games mostly share one draw of luck."""
    shape = (openings, len(chances), 2)
    luck = np.where(rng.random(shape) < 0.85, rng.random((openings, 1, 1)), rng.random(shape))
    return luck < np.array(chances)[:, None]


def test_ratings_agree_with_zermelos_iteration():
    rounds = np.random.default_rng(0).binomial(4, [0.6, 0.9, 0.7], (40, 3)) / 4
    points = np.zeros((3, 3))
    for (one, other), scored in zip(PAIRINGS, 2 * rounds.sum(axis=0), strict=True):
        points[one, other] = scored + 0.5
        points[other, one] = 80 - scored + 0.5
    strengths = np.ones(3)
    for _ in range(1000):
        games = points + points.T
        strengths = points.sum(axis=1) / (games / np.add.outer(strengths, strengths)).sum(axis=1)
    expected = 400 * np.log10(strengths)
    found = [rating for rating, _ in rate(rounds)]
    assert found == pytest.approx(expected - expected.mean(), abs=0.01)


@pytest.mark.parametrize("openings", [1, 5000])
def test_an_unbeaten_agent_has_a_finite_rating(openings):
    (best, (low, high)), (middle, _), (worst, _) = rate([[1, 1, 1]] * openings)
    assert -math.inf < low < best < high < math.inf
    assert best > middle > worst


@pytest.mark.parametrize("repeats", [1, 5])
def test_rating_coverage(repeats):
    rng = np.random.default_rng(repeats)
    truth = np.array([120, 0, -120])
    chances = [
        special.expit((truth[one] - truth[other]) * math.log(10) / 400) for one, other in PAIRINGS
    ]
    fits = [rate(correlated_wins(rng, chances, 50).mean(axis=2), repeats) for _ in range(TRIALS)]
    for agent in (0, 2):
        check_coverage([fit[agent][1] for fit in fits], truth[agent])


@pytest.mark.parametrize(("chance", "repeats"), [(0.5, 1), (0.8, 3)])
def test_score_coverage(chance, repeats):
    rng = np.random.default_rng(repeats)
    intervals = []
    for _ in range(TRIALS):
        tally = PencilTally(Pencil())
        pairs = []
        for first, second in correlated_wins(rng, [chance], 25)[:, 0].tolist():
            moves = rng.permutation(21)[:20].tolist()
            pairs.append(
                [
                    {"moves": moves, "margin": 2 * first - 1},
                    {"moves": moves, "margin": 1 - 2 * second},
                ]
            )
        for pair in pairs * repeats:
            tally.add_pair(pair)
        intervals.append(tally.summary()["score_interval"])
    check_coverage(intervals, chance)


@pytest.mark.parametrize("chances", [(0.5, 0.4), (0.06, 0.02)])
def test_paired_difference_coverage(chances):
    rng = np.random.default_rng(0)
    wins = [correlated_wins(rng, chances, 200)[:, :, 0].astype(int) for _ in range(TRIALS)]
    intervals = [mean_interval(Counter((each[:, 0] - each[:, 1]).tolist()), -1, 1) for each in wins]
    check_coverage(intervals, chances[0] - chances[1])
