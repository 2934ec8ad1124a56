"""The `blackhole` command: its flags, and what it prints with `--json`."""

import io
import json
import re
import shlex
from contextlib import redirect_stdout
from functools import partial
from unittest import mock

from blackhole_rl.cli import main

from .answers import keys, keys_and_values


def run(command, typed=""):
    """What the command prints, given the text that is typed at it. It must succeed."""
    keyboard = io.TextIOWrapper(io.BytesIO(typed.encode()))
    with redirect_stdout(io.StringIO()) as printed, mock.patch("sys.stdin", keyboard):
        try:
            main(shlex.split(command))
        except SystemExit as stop:
            assert stop.code == 0, f"`blackhole {command}` exited with {stop.code}"
    return printed.getvalue()


def flags(command=""):
    """The flags and subcommands that `--help` lists, at every depth."""
    options, _, subcommands = run(f"{command} --help").partition("\nCommands:")

    found = {}
    for first_column in re.findall(r"^  (-\S+(?: \S+)*)", options, re.MULTILINE):
        for flag in re.findall(r"(?<!\S)--?[a-z][a-z-]*", first_column):
            found[flag] = {}
    for name in re.findall(r"^  (\w+)", subcommands, re.MULTILINE):
        found[name] = flags(f"{command} {name}")
    return found


def json_values(command):
    return keys_and_values(json.loads(run(f"{command} --json")))


def json_keys(command):
    return keys(json.loads(run(f"{command} --json")))


BASELINES = "random greedy heuristic mcts:simulations=20"
TRAIN = "train pencil --rows 5 --width 4 --envs 4 --rollout-steps 4 --steps 16 --evaluation-games 2"

SEEDED_COMMANDS = [
    "deal 2",
    "deal 32000",
    "deal 26464608654870335080",
    "census --deals 1-40",
    "evaluate pencil random --games 6 --no-analysis",
    "evaluate pencil mcts --against greedy --games 4 --seed 1 --opening 10 --positions 10",
    "evaluate pencil heuristic --against random --games 10 --seed 2 --rows 5",
    "evaluate solitaire random --deals 1-12",
    "evaluate solitaire mcts --deals 1-4 --hidden --no-baselines --seed 1",
    "evaluate solitaire heuristic --deals 5-12 --no-wrap --no-baselines --seed 2",
    f"tournament pencil {BASELINES} --games 4 --rows 5 --no-analysis --seed 3 --out out",
    f"tournament solitaire {BASELINES} --games 6 --hidden --no-analysis --seed 3 --out out",
    "tournament pencil heuristic chance=random greedy --gauntlet --anchor chance --games 4 --rows 5"
    " --opening 2 --judge-from 2 --move-time 600 --seed 4",
    "bench pencil rules=greedy rules=heuristic rules=mine.py:first random",
    "bench solitaire-hidden heuristic",
    "exploit heuristic --depth 2 --seed 1 --time-limit 0",
    "dataset pencil --positions 5 --stage 16-19 --out late.npz",
]

# These print a solver's choice among equal lines, or a network's floats.
OTHER_COMMANDS = [
    "solve pencil --rows 5 --moves 'b g f a' --margin",
    "solve solitaire --deal 2 --max-played",
    f"{TRAIN} --out run",
    f"{TRAIN} --out runs --seeds 0-1",
]

PROBES = {
    "flags": flags,
    **{command: partial(json_values, command) for command in SEEDED_COMMANDS},
    **{command: partial(json_keys, command) for command in OTHER_COMMANDS},
}
