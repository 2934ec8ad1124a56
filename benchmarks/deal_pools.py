"""Draw the wins on training deals and on new ones, against the size of the training pool.

    python benchmarks/deal_pools.py --figure docs/images/pools.png

Each network is trained by `td` on pools of several sizes, and on new shuffles, for as many steps. A
score is the share of winnable deals that the last checkpoint wins: of up to 4,000 in its pool, or
of the 4,000 validation deals. It also prints a table. The runs are kept in runs/pools, so it
resumes.
"""

import argparse
from pathlib import Path

from final_scores import final_rows, mean_of, new_parser, summary
from matplotlib.figure import Figure
from results_page import table

from blackhole_rl.evaluation.runs import Row

FIRST_DEAL = 100_001  # so the largest pool is clear of every deal that agents are tested on
SIZES = (10, 100, 1000, 10_000, 100_000)
NETWORKS = {
    "features": {"steps": 1_200_000},
    "mlp": {"steps": 3_600_000, "network": "mlp", "encoding": "compact"},
    "graph": {"steps": 1_200_000, "network": "graph"},
}
ON_THE_POOL = "evaluation/pool_of_winnable"
ON_NEW_DEALS = "evaluation/of_winnable"

RowsBySize = dict[int | None, list[Row]]  # a row for each seed. None stands for new shuffles


def main() -> None:
    parser = new_parser(__doc__, out="runs/pools", seeds="0")
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=["features", "mlp"])
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    parser.add_argument("--figure", type=Path, help="default: pools.png in --out")
    flags = parser.parse_args()

    results = {network: train_on_pools(network, flags) for network in flags.networks}
    print(scores_table(results))
    draw(results).savefig(flags.figure or flags.out / "pools.png", dpi=150)


def train_on_pools(network: str, flags: argparse.Namespace) -> RowsBySize:
    method = {"game": "solitaire", "algo": "td", **NETWORKS[network]}
    rows: RowsBySize = {}
    for size in sorted(flags.sizes):
        deals = range(FIRST_DEAL, FIRST_DEAL + size)
        rows[size] = final_rows(f"{network}-{size}", flags, deals=deals, **method)
    rows[None] = final_rows(f"{network}-shuffles", flags, **method)
    return rows


def scores_table(results: dict[str, RowsBySize]) -> str:
    lines = []
    for network, rows_by_size in results.items():
        for size, rows in rows_by_size.items():
            if size is None:
                lines.append([network, "new shuffles", "", summary(rows, ON_NEW_DEALS)])
            else:
                scores = [summary(rows, ON_THE_POOL), summary(rows, ON_NEW_DEALS)]
                lines.append([network, f"{size:,}", *scores])
    return table(["Network", "Pool", "On its pool", "On new deals"], lines)


def draw(results: dict[str, RowsBySize]) -> Figure:
    """A panel for each network."""
    figure = Figure(figsize=(4 * len(results), 3.4), layout="constrained")
    (panels,) = figure.subplots(1, len(results), sharey=True, squeeze=False)
    for panel, (network, rows) in zip(panels, results.items(), strict=True):
        sizes = [size for size in rows if size is not None]
        for column, label in ((ON_THE_POOL, "on training deals"), (ON_NEW_DEALS, "on new deals")):
            panel.plot(sizes, [mean_of(rows[size], column) for size in sizes], "o-", label=label)
        unlimited = mean_of(rows[None], ON_NEW_DEALS)
        panel.axhline(unlimited, color="gray", linestyle="--", label="trained on new shuffles")
        panel.set(title=network, xscale="log", xlabel="Deals in the pool", ylim=(-0.02, 1.02))
    panels[0].set_ylabel("Share of winnable deals won")
    panels[0].legend(frameon=False)
    return figure


if __name__ == "__main__":
    main()
