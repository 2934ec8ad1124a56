"""Bradley-Terry ratings on the Elo scale, with intervals that respect the pairing of games.

In a round, every pairing of agents plays one opening, once from each seat.
"""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from ...core.arrays import Floats, Integers
from ...core.intervals import Interval, student_quantile

_ELO_PER_LOGIT = 400 / math.log(10)
_GAMES_A_ROUND = 2  # in each pairing


class RoundScores:
    """Running sums from which come the pairings' mean scores, and how they move together.

    All pairings play the same openings, so a lucky opening is lucky for several.

    Args:
        pairings: How many pairings play each round.
    """

    def __init__(self, pairings: int) -> None:
        self._rounds = 0
        self._sums = np.zeros(pairings)
        self._products = np.zeros((pairings, pairings))

    def add(self, scores: list[float]) -> None:
        """Add a round, as the score of each pairing's first agent, from 0 to 1."""
        self._rounds += 1
        self._sums += scores
        self._products += np.outer(scores, scores)

    def means(self) -> Floats:
        """The mean scores, [pairings]."""
        return self._sums / self._rounds

    def covariance(self, distinct: Integers) -> Floats:
        """The covariance of the mean scores, [pairings, pairings].

        As in `mean_interval`, each pairing has two pseudo-counts: a score of 0 and a score of 1.

        Args:
            distinct: How many of each pairing's rounds were not repeats, [pairings].
        """
        means = self.means()
        of_one_round = self._products / self._rounds - np.outer(means, means)
        size = distinct + 2
        scale = np.sqrt(distinct) / size
        of_pseudo_counts = (means**2 + (1 - means) ** 2) / size**2
        return of_one_round * np.outer(scale, scale) + np.diag(of_pseudo_counts)


def ratings(
    agents: int,
    pairings: Sequence[tuple[int, ...]],
    scores: RoundScores,
    distinct: Integers,
    anchor: int | None = None,
) -> list[tuple[float, Interval]]:
    """Rate agents by maximum likelihood. A draw is half a win.

    Args:
        agents: How many agents there are.
        pairings: The two agents of each pairing, by index.
        scores: The rounds that the pairings played.
        distinct: How many of each pairing's rounds were not repeats, [pairings].
        anchor: The index of the agent whose rating is 0. By default the mean rating is 0.

    Returns:
        Each agent's rating, and its 95% interval.
    """
    # The design matrix, [pairings, agents], turns strengths into each pairing's log odds.
    design = np.zeros((len(pairings), agents))
    for row, (one, other) in enumerate(pairings):
        design[row, one] = 1
        design[row, other] = -1

    # Each pairing has a pseudo-count of one draw, so an unbeaten agent has a finite rating.
    games = _GAMES_A_ROUND * distinct + 1
    observed = (_GAMES_A_ROUND * distinct * scores.means() + 0.5) / games

    strengths = _fit_strengths(design, games, observed)
    sensitivity = _sensitivity(design, games, strengths)
    if anchor is not None:
        strengths = strengths - strengths[anchor]
        sensitivity = sensitivity - sensitivity[anchor]

    # The delta method carries the scores' covariance over to the strengths.
    covariance = sensitivity @ scores.covariance(distinct) @ sensitivity.T
    standard_errors = np.sqrt(np.diag(covariance))
    half_widths = student_quantile(distinct.max() + 1) * standard_errors

    rated = []
    for strength, half_width in zip(strengths, half_widths, strict=True):
        interval = [_elo(strength - half_width), _elo(strength + half_width)]
        rated.append((_elo(strength), interval))
    return rated


def _fit_strengths(design: Floats, games: Integers, observed: Floats) -> Floats:
    """The strengths [agents], in logits with a mean of zero, that best explain the scores."""

    def loss_and_gradient(strengths: Floats) -> tuple[float, Floats]:
        log_odds = design @ strengths
        negative_log_likelihood = games @ (np.logaddexp(0, log_odds) - observed * log_odds)
        residuals = games * (scipy.special.expit(log_odds) - observed)
        return float(negative_log_likelihood), design.T @ residuals

    start = np.zeros(design.shape[1])
    strengths = scipy.optimize.minimize(loss_and_gradient, start, jac=True, method="BFGS").x
    return strengths - strengths.mean()


def _sensitivity(design: Floats, games: Integers, strengths: Floats) -> Floats:
    """The derivative of each fitted strength by each pairing's score, [agents, pairings]."""
    expected = scipy.special.expit(design @ strengths)
    information = (design.T * (games * expected * (1 - expected))) @ design
    # Adding a constant to every strength changes nothing, so the information is singular.
    inverse = np.linalg.pinv(information, rcond=1e-12, hermitian=True)
    return inverse @ (design.T * games)


def _elo(strength: float) -> float:
    return float(_ELO_PER_LOGIT * strength)
