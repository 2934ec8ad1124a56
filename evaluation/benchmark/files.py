"""A benchmark's results as tables, and as its three files: bench.json, bench.md and report.html."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from ...core.checks import printable
from ...core.files import stamp, write_file
from ...core.intervals import Interval
from ..report.curves import compare_curves
from ..report.templates import picture_address, render
from ..stats.seeds import FEWEST_SEEDS
from .results import Bench, Comparison, MethodScore

VERSION = 1

_MARKDOWN_SYMBOL = re.compile(r"[\\`*_\[\]<>|&~]")


@dataclass(frozen=True)
class TextTable:
    """A table whose cells are ready to show, in a terminal, in Markdown or in HTML."""

    headings: list[str]
    rows: list[list[str]]


def write_bench(folder: Path, result: Bench, runs: dict[str, list[Path]]) -> None:
    """Write a benchmark's three files.

    Args:
        folder: Where to write them.
        result: What `bench` found.
        runs: The run folders of each method that has them, for the learning curves.
    """
    document = {**stamp("bench", VERSION), **result}
    write_file(folder / "bench.json", json.dumps(document, indent=2) + "\n")
    write_file(folder / "bench.md", _markdown_page(result))
    write_file(folder / "report.html", _html_page(result, runs))


def title(result: Bench) -> str:
    task = f"Task {result['task']}, protocol {result['protocol']}"
    if "redeal" in result:
        task += f", redealt with seed {result['redeal']}"
    return f"{task}. The score is {result['score']}."


def tables(result: Bench) -> list[TextTable]:
    """The methods and, if there are several, their comparisons. Brackets hold 95% intervals."""
    if result["comparisons"]:
        return [_methods_table(result), _comparisons_table(result)]
    return [_methods_table(result)]


def notes(result: Bench) -> list[str]:
    """The sentences that go under the tables: each seed's score, and any warnings."""
    sentences = []
    for row in result["methods"]:
        if row["seeds"] > 1:  # a mean can hide a seed that failed
            scores = ", ".join(f"{score:.3f}" for score in row["seed_scores"])
            sentences.append(f"The seeds of {row['name']} score {scores}.")

    short_of_seeds = [row["name"] for row in result["methods"] if not row["enough_seeds"]]
    if short_of_seeds:
        sentences.append(
            f"Too few seeds (under {FEWEST_SEEDS}) to tell what training again would give, "
            f"for: {', '.join(short_of_seeds)}."
        )
    for row in result["methods"]:
        if row["forfeits"]:
            sentences.append(f"{row['name']} forfeited {row['forfeits']:,} times.")
        for warning in row.get("warnings", []):
            sentences.append(f"{row['name']}: {warning}.")
    return sentences


def estimate(value: float, interval: Interval, style: str = ".3f") -> str:
    """Such as "0.704 (0.690 to 0.718)". `style` is the format of each number."""
    low, high = interval
    return f"{value:{style}} ({low:{style}} to {high:{style}})"


def _methods_table(result: Bench) -> TextTable:
    return TextTable(
        headings=["method", "seeds", "mean", "IQM", "steps", "training", "ms a move"],
        rows=[_method_cells(row) for row in result["methods"]],
    )


def _method_cells(row: MethodScore) -> list[str]:
    steps = row["training_steps"]
    seconds = row["training_seconds"]
    return [
        row["name"],
        str(row["seeds"]),
        estimate(row["score"], row["interval"]),
        estimate(row["iqm"], row["iqm_interval"]),
        "-" if steps is None else f"{steps:,.0f}",
        "-" if seconds is None else f"{seconds:,.0f} s",
        f"{1000 * row['seconds_per_move']:.2g}",
    ]


def _comparisons_table(result: Bench) -> TextTable:
    return TextTable(
        headings=["method", "against", "difference", "probability of improvement"],
        rows=[_comparison_cells(row) for row in result["comparisons"]],
    )


def _comparison_cells(row: Comparison) -> list[str]:
    difference = estimate(row["difference"], row["difference_interval"], "+.3f")
    if row["enough_seeds"]:
        chance = estimate(row["probability_of_improvement"], row["probability_interval"], ".2f")
    else:
        chance = "too few seeds"
    return [row["method"], row["other"], difference, chance]


def _html_page(result: Bench, runs: dict[str, list[Path]]) -> str:
    facts = {"task": result["task"], "protocol": result["protocol"]}
    if "redeal" in result:
        facts["redeal"] = result["redeal"]
    return render(
        "bench.html",
        **result,
        facts=facts,
        comparison_table=_comparisons_table(result),
        notes=notes(result),
        curves=picture_address(compare_curves(runs)) if runs else None,
    )


def _markdown_page(result: Bench) -> str:
    paragraphs = [title(result)]
    paragraphs += [_markdown_table(table) for table in tables(result)]
    paragraphs += [_escape_markdown(note) for note in notes(result)]
    return "\n\n".join(paragraphs) + "\n"


def _markdown_table(table: TextTable) -> str:
    rule = ["---"] * len(table.headings)
    lines = []
    for row in [table.headings, rule, *table.rows]:
        cells = " | ".join(_escape_markdown(cell) for cell in row)
        lines.append(f"| {cells} |")
    return "\n".join(lines)


def _escape_markdown(text: str) -> str:
    """Put a backslash before each symbol, so that a method's name stays plain text."""
    return _MARKDOWN_SYMBOL.sub(r"\\\g<0>", printable(text))
