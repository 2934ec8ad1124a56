"""A benchmark's tables, and its three files."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from ...core.checks import printable
from ...core.files import stamp, write_file
from ...core.intervals import Interval
from ..report.curves import compare_curves
from ..report.templates import picture_address, render
from ..stats.seeds import FEWEST_SEEDS
from .results import Bench, Comparison

VERSION = 1
Table = list[Sequence[str]]  # the headings, then the rows


def write_bench(folder: Path, result: Bench, runs: dict[str, list[Path]]) -> None:
    """`runs` holds the run folders of each method that has them."""
    write_file(
        folder / "bench.json", json.dumps(stamp("bench", VERSION) | dict(result), indent=2) + "\n"
    )
    parts = [title(result), *map(markdown, tables(result)), *map(_escaped, notes(result))]
    write_file(folder / "bench.md", "\n\n".join(parts) + "\n")
    curves = picture_address(compare_curves(runs)) if runs else None
    page = render(
        "bench.html",
        **result,
        comparison_table=_comparisons(result),
        notes=notes(result),
        curves=curves,
    )
    write_file(folder / "report.html", page)


def title(result: Bench) -> str:
    return f"Task {result['task']}, protocol {result['protocol']}. The score is {result['score']}."


def tables(result: Bench) -> list[Table]:
    """The methods and, if there are several, their comparisons. Brackets hold 95% intervals."""
    methods: Table = [("method", "seeds", "mean", "IQM", "steps", "training", "ms a move")]
    for row in result["methods"]:
        steps, seconds = row["training_steps"], row["training_seconds"]
        scores = estimate(row["score"], row["interval"]), estimate(row["iqm"], row["iqm_interval"])
        cost = (
            "-" if steps is None else f"{steps:,.0f}",
            "-" if seconds is None else f"{seconds:,.0f} s",
        )
        methods.append(
            (
                row["name"],
                str(row["seeds"]),
                *scores,
                *cost,
                f"{1000 * row['seconds_per_move']:.2g}",
            )
        )
    return [methods, _comparisons(result)] if result["comparisons"] else [methods]


def notes(result: Bench) -> list[str]:
    few = ", ".join(row["name"] for row in result["methods"] if not row["enough_seeds"])
    seeds = (
        f"Too few seeds (under {FEWEST_SEEDS}) to tell what training again would give, for: {few}."
    )
    forfeits = [
        f"{row['name']} forfeited {row['forfeits']:,} times."
        for row in result["methods"]
        if row["forfeits"]
    ]
    return [seeds] * bool(few) + forfeits


def estimate(value: float, interval: Interval, style: str = ".3f") -> str:
    return f"{value:{style}} ({interval[0]:{style}} to {interval[1]:{style}})"


def markdown(table: Table) -> str:
    headings, *rows = ([_escaped(cell) for cell in row] for row in table)
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def _comparisons(result: Bench) -> Table:
    def line(row: Comparison) -> Sequence[str]:
        probability = estimate(
            row["probability_of_improvement"], row["probability_interval"], ".2f"
        )
        gap = estimate(row["difference"], row["difference_interval"], "+.3f")
        return (
            row["method"],
            row["other"],
            gap,
            probability if row["enough_seeds"] else "too few seeds",
        )

    return [
        ("method", "against", "difference", "probability of improvement"),
        *map(line, result["comparisons"]),
    ]


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", printable(text))
