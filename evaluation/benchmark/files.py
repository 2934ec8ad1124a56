"""A benchmark's three files: bench.json, bench.md and report.html."""

import json
import re
from pathlib import Path

from ...core.checks import printable
from ...core.files import stamp, write_file
from ..report.templates import render
from ..stats.seeds import FEWEST_TO_TRIM
from ..task import Task
from . import figures
from .results import Bench
from .tables import TextTable, comparisons_table, methods_table, notes, tables, title, verdict
from .worst import worst_scenes

VERSION = 1

_MARKDOWN_SYMBOL = re.compile(r"[\\`*_\[\]<>|&~]")


def write_bench(folder: Path, result: Bench, task: Task, runs: dict[str, list[Path]]) -> None:
    """Write a benchmark's three files.

    Args:
        folder: Where to write them.
        result: What `bench` found.
        task: Its starts, for the pictures of the worst moves.
        runs: Each method's run folders, if any, whose logs stand in for a curve on the task.
    """
    document = {**stamp("bench", VERSION), **result}
    write_file(folder / "bench.json", json.dumps(document, indent=2) + "\n")
    write_file(folder / "bench.md", _markdown_page(result))
    write_file(folder / "report.html", _html_page(result, task, runs))


def _html_page(result: Bench, task: Task, runs: dict[str, list[Path]]) -> str:
    facts = {"task": result["task"], "protocol": result["protocol"]}
    if "redeal" in result:
        facts["redeal"] = "yes; job.json has the seed"  # a report is for passing round
    return render(
        "bench.html",
        **result,
        facts=facts,
        game=task.game,
        verdict=verdict(result),
        method_headings=methods_table(result).headings,
        fewest_to_trim=FEWEST_TO_TRIM,
        comparison_table=comparisons_table(result),
        notes=notes(result),
        charts=figures.charts(result),
        validation_chart=figures.validation_chart(result, runs),
        worst_scenes=worst_scenes(result, task),
    )


def _markdown_page(result: Bench) -> str:
    paragraphs = [title(result)]
    paragraphs += [_markdown_table(table) for table in tables(result)]
    paragraphs += [_escape_markdown(text) for text in [verdict(result), *notes(result)] if text]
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
