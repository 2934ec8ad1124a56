"""The code blocks of the README and the guides work, and their links and lists hold.

A page's blocks run in order, in one folder, as a reader would run them. Commands are made small.
What takes minutes, never ends or needs another library is checked without being run. A block or a
program of a kind that is not known here fails, so nothing is skipped unnoticed.
"""

import argparse
import ast
import importlib
import json
import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import optuna
import pytest
import typer

from blackhole_rl.cli.app import app
from blackhole_rl.envs import Board, format_board
from blackhole_rl.training import train

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.rglob("*.md"))]
SLOW_PAGES = ("bots.md", "evaluation.md", "tutorials/benchmark.md", "tutorials/train.md")

FENCED_BLOCK = re.compile(r"^```(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
FILE_TO_SAVE = re.compile(r"# (\w+\.py)\n")  # the first line of a block that the reader saves
LOCAL_LINK = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")  # gives the path and the anchor

# The languages of drawings and samples. A `text` block must not hold a command.
NOT_CODE = ("", "text", "{toctree}")

# Put after a `blackhole` command that starts so, these flags override its sizes.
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
LONG_COMMANDS = ("demo", "serve", "book", "suite")
FLAGS_FOR_OTHER_MACHINES = ("--ray", "--device")
# These rely on nothing of ours.
OTHERS_COMMANDS = ("python3 -m venv ", ". .venv/bin/activate")


class Block(NamedTuple):
    language: str
    code: str


def blocks(page):
    return [Block(language, code) for language, code in FENCED_BLOCK.findall(page.read_text())]


def code_in(page, language):
    return [block.code for block in blocks(page) if block.language == language]


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def pages_with_blocks():
    cases = []
    for page in PAGES:
        if blocks(page):
            marks = [pytest.mark.slow] if name_of(page) in SLOW_PAGES else []
            cases.append(pytest.param(page, marks=marks, id=name_of(page)))
    return cases


# Running a page.


@pytest.mark.parametrize("page", pages_with_blocks())
def test_code_blocks_run_in_order(page, blackhole, tmp_path, monkeypatch):
    lay_out_a_readers_folder(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "benchmarks")  # its scripts import each other
    names = {"__name__": "__main__"}

    for language, code in blocks(page):
        if file := FILE_TO_SAVE.match(code):
            Path(file[1]).write_text(code)
        elif language == "python":
            if not is_the_optuna_example(code):  # which has its own test, below
                exec(compile(code, page.name, "exec"), names)
        elif language == "py":  # Python that needs a library which we do not install
            check_our_part_of_a_recipe(code, names)
        elif language == "sh":
            for line in command_lines(code):
                run_command(line, blackhole)
        elif language == "toml":
            check_training_config(code, blackhole)
        elif language == "json":
            check_game_record(code, blackhole)
        else:
            assert language in NOT_CODE, f"nothing checks a block of {language}"
            assert not code.startswith(("blackhole ", "python ")), f"mark this as sh: {code}"


def lay_out_a_readers_folder(folder):
    """Give the folder what the pages take for granted: parts of a clone, and a class's work."""
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "benchmarks").symlink_to(ROOT / "benchmarks")
    for student in ("ada", "ben"):
        bot = folder / "class" / student / "bot.py"
        bot.parent.mkdir(parents=True)
        bot.write_text("def choose(observation, action_mask):\n    return action_mask.argmax()\n")


def check_our_part_of_a_recipe(code, names):
    """Run a recipe's imports of this package, and its calls that make our envs and agents."""
    names = dict(names)
    tree = ast.parse(code)
    for statement in tree.body:
        if isinstance(statement, ast.ImportFrom) and statement.module.startswith("blackhole_rl"):
            exec(ast.unparse(statement), names)

    made = []
    for node in ast.walk(tree):
        if not isinstance(node, ast.Call):
            continue
        function = ast.unparse(node.func)
        if function in ("gymnasium.make", "gymnasium.make_vec", "masked_env"):
            env = eval(ast.unparse(node), names)
            observation, info = env.reset(seed=0)
            assert observation in env.observation_space
            env.step(info["action_mask"].argmax(axis=-1))
            made.append(env)
        elif function == "load":
            eval(ast.unparse(node), names)
    assert made, f"this recipe makes none of our envs: {code}"


def check_training_config(text, blackhole):
    Path("config.toml").write_text(text)
    run_blackhole(["train", "pencil", "--config", "config.toml", "--out", "configured"], blackhole)

    expected = tomllib.loads(text) | {"steps": 64}  # flags win, and that is the small one's
    plan = json.loads(Path("configured/run.json").read_text())
    assert plan["settings"].items() >= expected.items()


def check_game_record(text, blackhole):
    Path("record.json").write_text(text)
    run_blackhole(["replay", "record.json"], blackhole)


# Running a command.


def command_lines(script):
    lines = []
    for line in script.replace("\\\n", " ").splitlines():
        if shlex.split(line, comments=True):
            lines += line.split(" && ")
    return lines


def words_of(line):
    """Split a command as a shell would. For a pattern or a substitution, ask a real one."""
    if "*" not in line and "$(" not in line:
        return shlex.split(line, comments=True)
    printed = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {line}"], text=True)
    return printed.splitlines()


def run_command(line, blackhole):
    program, *arguments = words_of(line)
    if program in ("blackhole", ".venv/bin/blackhole"):
        run_blackhole(arguments, blackhole)
    elif program == "python":
        run_script(arguments)
    elif program == "make":
        assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
    elif program == "pip":
        check_pip_arguments(arguments)
    elif program == "tensorboard":
        logs = Path(arguments[arguments.index("--logdir") + 1])
        assert any(logs.rglob("events.out.tfevents.*"))
    else:
        assert line.startswith(OTHERS_COMMANDS), f"nothing checks this command: {line}"


def run_blackhole(arguments, blackhole):
    """Run a `blackhole` command at a small size or, if it cannot be run here, parse it."""
    name, *rest = arguments
    needs_another_machine = any(flag in rest for flag in FLAGS_FOR_OTHER_MACHINES)
    if name in LONG_COMMANDS or needs_another_machine:
        # This raises for a flag that is unknown, a value of the wrong type or a missing argument.
        typer.main.get_command(app).commands[name].make_context(name, rest)
        return

    command = shlex.join(arguments)
    for start, flags in SMALL.items():
        if command.startswith(start):
            command += f" {flags}"
    result = blackhole(command)
    assert result.status == 0, f"{command}: {result.err}"


def run_script(arguments):
    """Run a Python script. A measurement is long and may rewrite the docs, so it is only parsed."""
    script, *flags = arguments
    is_a_measurement = script.startswith("benchmarks/") and "--unpack" not in flags
    with mock.patch.object(sys, "argv", arguments):
        if not is_a_measurement:
            runpy.run_path(script, run_name="__main__")
        elif flags:
            parse_flags(script)
        else:
            runpy.run_path(script)  # imports it, and no more


class FlagsParsed(Exception):
    """Stops a script once it has accepted its flags."""


def parse_flags(script):
    assert "parse_args()" in Path(script).read_text(), f"nothing would stop {script}"
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        parse(parser)
        raise FlagsParsed

    stopping = mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop)
    with stopping, pytest.raises(FlagsParsed):
        runpy.run_path(script, run_name="__main__")


def check_pip_arguments(arguments):
    """The files and extras of ours that a `pip install` names must exist."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for argument in arguments:
        if argument.endswith(".txt"):
            assert (ROOT / argument).exists()
        elif argument.startswith(".["):
            extras = argument.removeprefix(".[").removesuffix("]")
            for extra in extras.split(","):
                assert extra in project["optional-dependencies"]


# The Optuna example.

TINY_TRIAL = {
    "rows": 5,
    "steps": 32,
    "checkpoint_every": 16,
    "evaluation_games": 2,
    "envs": 4,
    "rollout_steps": 4,
    "batch_size": 16,
    "width": 8,
    "layers": 1,
}


def is_the_optuna_example(code):
    return code.startswith("import optuna")


class PruneAllButTheFirst(optuna.pruners.BasePruner):
    """A pruner whose verdicts do not depend on chance."""

    def prune(self, study, trial):
        return trial.number > 0


def test_the_optuna_example_finishes_a_trial_and_prunes_others(tmp_path, monkeypatch):
    create_study = partial(optuna.create_study, pruner=PruneAllButTheFirst())
    monkeypatch.setattr("optuna.create_study", create_study)
    monkeypatch.setattr("blackhole_rl.training.train", partial(train, **TINY_TRIAL))
    monkeypatch.chdir(tmp_path)

    (code,) = filter(is_the_optuna_example, code_in(DOCS / "own-training.md", "python"))
    names = {}
    exec(code, names)
    study = names["study"]
    finished, *pruned = study.trials

    assert finished.state == optuna.trial.TrialState.COMPLETE
    assert list(finished.intermediate_values) == [16, 32]
    assert finished.value == max(finished.intermediate_values.values())
    plan = json.loads(Path("runs/trial-0/run.json").read_text())
    assert plan["settings"]["learning_rate"] == study.best_params["learning_rate"]

    for trial in pruned:
        assert trial.state == optuna.trial.TrialState.PRUNED
        assert list(trial.intermediate_values) == [16]
    resumed = train("pencil", out="runs/trial-1", resume=True)
    assert resumed["steps"] == 32


# Samples, links and lists.


def test_the_sample_boards_are_the_start_of_deal_2():
    fish, solvitaire = code_in(DOCS / "boards.md", "text")
    board = Board.deal(2)
    assert format_board(board, "fish").startswith(fish.removesuffix("...\n"))

    sample = json.loads(solvitaire.replace(", ...", ""))
    written = json.loads(format_board(board, "solvitaire"))
    assert sample["tableau piles"] == written["tableau piles"][:2]
    assert sample["hole"] == written["hole"]


def anchors_of(page):
    """The names that GitHub gives to a page's headings."""
    anchors = []
    for heading in HEADING.findall(page.read_text()):
        without_punctuation = re.sub(r"[^\w -]", "", heading.lower())
        anchors.append(without_punctuation.replace(" ", "-"))
    return anchors


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target, anchor in LOCAL_LINK.findall(page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            assert anchor in anchors_of(path)


@pytest.mark.parametrize(
    "package", ["envs", "agents", "text", "evaluation", "training", "play", "cli"]
)
def test_every_public_name_is_listed(package):
    page = (DOCS / "api.md").read_text()
    public_names = importlib.import_module(f"blackhole_rl.{package}").__all__
    missing = [name for name in public_names if f"`{name}`" not in page]
    assert missing == []
