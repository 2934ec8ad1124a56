"""Measure what `augment` does for `mlp`, in both games, and print a table.

    python benchmarks/augmentation.py

Each method is trained with it and without, for as many steps. A score is the last checkpoint's on
the validation set: its accuracy in the pencil game, and the share of winnable deals that it wins in
the solitaire. The runs are kept in runs/augmentation, so it resumes.
"""

from final_scores import final_rows, new_parser, summary
from results_page import table

SOLITAIRE = {"game": "solitaire", "encoding": "compact"}
POOL = "100001-101000"  # clear of every deal that agents are tested on

METHODS = {
    "pencil-ppo": {"game": "pencil", "algo": "ppo", "steps": 1_000_000},
    "pencil-alphazero": {"game": "pencil", "algo": "alphazero", "steps": 204_000},
    "pencil-distill": {"game": "pencil", "algo": "distill", "steps": 48_000},
    "solitaire-td": {**SOLITAIRE, "algo": "td", "steps": 2_000_000},
    "solitaire-td-1000-deals": {**SOLITAIRE, "algo": "td", "steps": 2_000_000, "deals": POOL},
}
MEASURES = {"pencil": "evaluation/accuracy", "solitaire": "evaluation/of_winnable"}


def main() -> None:
    parser = new_parser(__doc__, out="runs/augmentation", seeds="0-2")
    parser.add_argument("--only", nargs="+", choices=METHODS, default=list(METHODS))
    flags = parser.parse_args()

    lines = []
    for name in flags.only:
        method = METHODS[name]
        measure = MEASURES[method["game"]]
        plain = final_rows(name, flags, network="mlp", **method)
        augmented = final_rows(f"{name}-augment", flags, network="mlp", augment=True, **method)
        lines.append(
            [
                name,
                f"{plain[0]['steps']:,.0f}",
                summary(plain, measure),
                summary(augmented, measure),
            ]
        )
    print(table(["Method", "Steps", "Without", "With `augment`"], lines))


if __name__ == "__main__":
    main()
