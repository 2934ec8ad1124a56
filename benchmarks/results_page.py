"""Writing the tables of docs/results.md, for the scripts that measure them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from blackhole_rl.core.files import write_file

PAGE = Path(__file__).parents[1] / "docs" / "results.md"
END_MARK = "<!-- end -->"


def table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table in Markdown."""
    rule = ["---"] * len(headings)
    lines = []
    for row in [headings, rule, *rows]:
        cells = " | ".join(str(cell) for cell in row)
        lines.append(f"| {cells} |")
    return "\n".join(lines)


def milliseconds(seconds: float) -> str:
    """A time in milliseconds, to two significant figures, such as "0.019" or "120"."""
    rounded = float(f"{1000 * seconds:.2g}")
    return f"{rounded:g}"  # formatted again, or 120 would read "1.2e+02"


def rewrite(part: str, text: str) -> None:
    """Replace what stands on the page between `<!-- PART -->` and the next `<!-- end -->`."""
    page = PAGE.read_text("utf-8")
    start_mark = f"<!-- {part} -->\n"
    start = page.index(start_mark) + len(start_mark)
    end = page.index(END_MARK, start)
    write_file(PAGE, page[:start] + text + "\n" + page[end:])
