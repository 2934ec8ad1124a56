"""Run every recipe in docs/libraries.md, with whichever of its libraries are installed.

    pip install "ray[rllib]" torchrl tianshou "minari[create,hdf5]"
    python benchmarks/libraries.py

Those libraries are best put in a virtual environment of their own.
"""

import os
import re
import tempfile
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "libraries.md"
HEADING_MARK = re.compile(r"^#+ ", re.MULTILINE)
CODE_BLOCK = re.compile(r"^```(?:py|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_recipes() -> dict[str, str]:
    """Run the page's blocks in order, as one program. Returns what came of each section's."""
    names = {"__name__": "__main__"}
    outcomes = {}
    for section in HEADING_MARK.split(PAGE.read_text("utf-8")):
        title, _, text = section.partition("\n")
        for code in CODE_BLOCK.findall(text):
            try:
                exec(compile(code, title, "exec"), names)
                outcomes[title] = "ran"
            except ModuleNotFoundError as error:
                outcomes[title] = f"skipped, since {error.name} is not installed"
    return outcomes


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MINARI_DATASETS_PATH"] = folder
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        outcomes = run_recipes()
    for title, outcome in outcomes.items():
        print(f"{title}: {outcome}")


if __name__ == "__main__":
    main()
