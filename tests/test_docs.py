"""The README's and the guides' code blocks run, and their links and lists hold."""

import importlib
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

# Put after a command, these override its sizes. Commands that take minutes or never end are only parsed.
SMALL = {
    "train": "--steps 64 --evaluation-games 2",
    "evaluate pencil": "--games 2 --positions 4 --opening 10",
    "evaluate solitaire": "--deals 1-2",
    "tournament pencil": "--games 2 --positions 4 --opening 10",
    "tournament solitaire": "--deals 1-2",
    "exploit": "--depth 2 --time-limit 600",
    "dataset": "--positions 4",
    "census": "--deals 1-2",
    "solve pencil": "--time-limit 0.1",
}
ONLY_PARSED = re.compile(r"^(demo|serve|book|suite)\b|--ray|--device|--config")


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(script):
    lines = (shlex.split(line, comments=True) for line in script.replace("\\\n", " ").splitlines())
    return [shlex.join(words[1:]) for words in lines if words[:1] == ["blackhole"]]


RUN = [
    pytest.param(page, marks=[pytest.mark.slow] * (page.stem == "evaluation"))
    for page in PAGES
    if blocks(page)
]


@pytest.mark.parametrize("page", RUN, ids=lambda page: page.name)
def test_code_blocks_run_in_order(page, blackhole, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    names = {"__name__": "__main__"}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for command in commands(code) if language == "sh" else ():
            small = next((flags for start, flags in SMALL.items() if command.startswith(start)), "")
            result = blackhole(f"{command} {'--help' if ONLY_PARSED.search(command) else small}")
            assert result.status == 0, f"{command}: {result.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


@pytest.mark.parametrize("package", ["envs", "agents", "evaluation", "training", "play", "cli"])
def test_every_public_name_is_listed(package):
    page = (ROOT / "docs/api.md").read_text()
    names = importlib.import_module(f"blackhole_rl.{package}").__all__
    assert [name for name in names if f"`{name}`" not in page] == []
