"""Writing the tables of docs/results.md."""

import re
from pathlib import Path

from blackhole_rl.core.files import write_file

PAGE = Path(__file__).parents[1] / "docs" / "results.md"


def table(headings, rows):
    return "\n".join(
        "| " + " | ".join(map(str, row)) + " |"
        for row in [headings, ["---"] * len(headings), *rows]
    )


def milliseconds(row):
    two_figures = f"{1000 * row['seconds_per_move']:.2g}"
    return f"{float(two_figures):g}"


def rewrite(part, text):
    """Replace what stands between the comments `part` and `end`."""
    between = f"(?<=<!-- {part} -->\n).*?(?=<!-- end -->)"
    write_file(
        PAGE, re.sub(between, lambda _: text + "\n", PAGE.read_text(), count=1, flags=re.DOTALL)
    )
