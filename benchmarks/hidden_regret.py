"""Measure the hidden bots' exact regret by the cards left, and rewrite its table in results.md.

    python benchmarks/hidden_regret.py --workers 2

Every figure is in points of win rate, over all the deals. A game that ends before the solver's
reach counts as having no chance, and as giving none up.
"""

import argparse

import numpy as np
from results_page import rewrite, table

from blackhole_rl.cli.output import working
from blackhole_rl.core.arrays import Floats
from blackhole_rl.envs.solitaire.rules import CARDS
from blackhole_rl.evaluation import evaluate_solitaire
from blackhole_rl.evaluation.solitaire.chances import chance_given_up

AGENTS = ("search", "net", "heuristic")
DEALS = range(1, 2001)
REACH = 27
STAGES = ((27, 25), (24, 22), (21, 19), (18, 1))  # the most and the fewest cards left
Z_95 = 1.96


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()

    stages = [f"{most} to {fewest}" for most, fewest in STAGES]
    stages[0] = f"Given up with {stages[0]} left"
    headings = ["Agent", f"Chance with {REACH} left", *stages, "In all"]
    rows = [measure(agent, options.workers) for agent in AGENTS]
    rewrite("regret", table(headings, rows))


def measure(agent: str, workers: int) -> list[str]:
    """One agent's row of the table."""
    with working(agent) as progress:
        result = evaluate_solitaire(
            agent, DEALS, beside=(), hidden=True, reach=REACH, workers=workers, progress=progress
        )
    assert result["regret"] is not None and result["mistakes"] is not None

    regrets = np.zeros((len(DEALS), CARDS + 1))  # [deal, cards left]
    for mistake in result["mistakes"]:
        regrets[DEALS.index(mistake["deal"]), CARDS - mistake["ply"]] = chance_given_up(mistake)

    by_stage = [regrets[:, fewest : most + 1].sum(axis=1) for most, fewest in STAGES]
    return [
        f"`{agent}`",
        f"{100 * result['regret']['mean_chance']:.1f}",
        *map(points, by_stage),
        points(regrets.sum(axis=1)),
    ]


def points(by_deal: Floats) -> str:
    """The mean over the deals, with its normal 95% interval."""
    error = Z_95 * by_deal.std(ddof=1) / np.sqrt(len(by_deal))
    return f"{100 * by_deal.mean():.2f} ± {100 * error:.2f}"


if __name__ == "__main__":
    main()
