"""Bradley-Terry ratings on the Elo scale, with intervals that respect the pairing."""

import math

import numpy as np
import scipy

from ...core.arrays import Array
from ...core.intervals import Interval

_ELO = 400 / math.log(10)


class RoundScores:
    """How the pairings' scores move together. All play the same openings, so a lucky one is lucky for several."""

    def __init__(self, pairings: int) -> None:
        self._count, self._sums, self._products = (
            0,
            np.zeros(pairings),
            np.zeros((pairings, pairings)),
        )

    def add(self, scores: list[float]) -> None:
        self._count += 1
        self._sums += scores
        self._products += np.outer(scores, scores)

    def means(self) -> Array:
        return self._sums / self._count

    def covariance(self, distinct: Array) -> Array:
        """Of the means, counting only `distinct` rounds. As in `mean_interval`, each has two pseudo-counts."""
        means = self.means()
        spread = self._products / self._count - np.outer(means, means)
        scale = np.sqrt(distinct) / (distinct + 2)
        return spread * np.outer(scale, scale) + np.diag(
            (means**2 + (1 - means) ** 2) / (distinct + 2) ** 2
        )


def ratings(
    agents: int,
    pairings: list[tuple[int, ...]],
    scores: RoundScores,
    distinct: Array,
    anchor: int | None = None,
) -> list[tuple[float, Interval]]:
    """Each agent's rating, and its interval by the delta method. The mean is zero, or else the `anchor`'s rating is.

    A draw is half a win. Each pairing has a pseudo-count of one draw, so an agent that never loses has a finite rating.
    """
    sides = np.array([np.eye(agents)[one] - np.eye(agents)[other] for one, other in pairings])
    games = 2 * distinct + 1
    observed = (2 * distinct * scores.means() + 0.5) / games

    def loss(strengths: Array) -> tuple[float, Array]:
        gaps = sides @ strengths
        slopes = games * (scipy.special.expit(gaps) - observed)
        return games @ (np.logaddexp(0, gaps) - observed * gaps), sides.T @ slopes

    strengths = scipy.optimize.minimize(loss, np.zeros(agents), jac=True, method="BFGS").x
    strengths -= strengths.mean()
    expected = scipy.special.expit(sides @ strengths)
    information = sides.T * (games * expected * (1 - expected)) @ sides
    sensitivity = np.linalg.pinv(information, rcond=1e-12, hermitian=True) @ (sides.T * games)
    if anchor is not None:
        strengths, sensitivity = strengths - strengths[anchor], sensitivity - sensitivity[anchor]
    errors = np.sqrt(np.diag(sensitivity @ scores.covariance(distinct) @ sensitivity.T))
    half_widths = scipy.stats.t.ppf(0.975, distinct.max() + 1) * errors
    return [
        (float(_ELO * strength), [float(_ELO * (strength - half)), float(_ELO * (strength + half))])
        for strength, half in zip(strengths, half_widths, strict=True)
    ]
