"""Agents of every kind in evaluations, tournaments, `bench`, `exploit` and data sets."""

import json
import runpy
import shutil
import string
import sys
import zlib
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

from blackhole_rl.agents import load
from blackhole_rl.envs import decode
from blackhole_rl.evaluation import (
    bench,
    build_book,
    build_dataset,
    evaluate_pencil,
    evaluate_solitaire,
    exploit,
    tournament,
)

from .answers import Transcript, keys, keys_and_values
from .folders import ROOT

# The best checkpoint of each of these runs is given to the bot as its `weights`.
RUNS_FOR_BOTS = {"ppo": "pencil-ppo", "net": "pencil-distill", "search": "pencil-selfplay"}
SPECS_OF_BOTH_GAMES = [
    "random",
    "greedy",
    "heuristic",
    "mcts:simulations=9",
    "ppo",
    "net",
    "search:evaluations=60",
]


def agent_specs():
    """Each built-in agent loads, with each of its options."""
    cases = []
    for spec in [*SPECS_OF_BOTH_GAMES, "perfect:time_limit=1"]:
        cases.append(("pencil", spec, {}))
    for spec in [*SPECS_OF_BOTH_GAMES, "perfect:memory_mb=8"]:
        cases.append(("solitaire", spec, {}))
    for spec in ("net", "search"):
        cases.append(("solitaire", spec, {"hidden": True}))
    for spec, run in RUNS_FOR_BOTS.items():
        shutil.copy(ROOT / "0.1.0/runs" / run / "best.safetensors", run)
        cases.append(("pencil", f"{spec}:weights={run}", {"rows": 5}))

    found = {}
    for game, spec, rules in cases:
        agent = load(game, spec, seed=0, **rules)
        found[f"{game} {spec} {rules}"] = callable(agent.act)
    return found


def users_strategies():
    """What strategies.py defines, as objects in this process."""
    with mock.patch("sys.path", [str(Path.cwd()), *sys.path]):
        return runpy.run_path("strategies.py")


def reader(observation, mask):
    """A text agent: it reads the drawing of the position, and answers with a letter."""
    drawing = str(decode(observation))
    legal = np.flatnonzero(mask)
    return string.ascii_lowercase[legal[zlib.crc32(drawing.encode()) % len(legal)]]


def objects_in_a_tournament(game, **options):
    """Functions, classes and a text agent, two of which forfeit some of their games."""
    strategies = users_strategies()
    names = ("middle", "by_letter", "by_global_chance", "Seeded", "Counting", "careless", "raising")
    agents = {name: strategies[name] for name in names}
    agents["reader"] = reader

    result = tournament(game, agents, seed=6, **options)
    return keys_and_values(result)


def files_in_a_tournament():
    """Agents in processes of their own. One cannot be loaded, and the job goes on without it."""
    agents = [
        "strategies.py:by_letter",
        "strategies.py:by_global_chance",
        "strategies.py:Seeded",
        "strategies.py:Counting",
        "slips=strategies.py:raising",
        "strategies.py:absent",
    ]
    result = tournament(
        "pencil", agents, games=4, rows=5, gauntlet=True, keep_going=True, analysis=False, seed=6
    )
    return keys_and_values(result)


def a_function_in_evaluate_pencil():
    careless = users_strategies()["careless"]
    result = evaluate_pencil(careless, [reader, "greedy"], games=8, opening=8, positions=32, seed=1)
    return keys_and_values(result)


def a_compact_function_in_evaluate_solitaire():
    agent = load("solitaire", users_strategies()["middle"], encoding="compact")
    result = evaluate_solitaire({"compact": agent}, "26-29", beside=[reader, "greedy"], seed=1)
    return keys_and_values(result)


def retirement():
    """An agent that crashes again and again is retired, and the other plays on."""
    result = evaluate_solitaire("strategies.py:crashing", "1-8", beside=["greedy"], analysis=False)
    return keys_and_values(result)


def bench_of_a_baseline(task):
    return keys_and_values(bench(task, "heuristic"))


def exploit_of_a_function(name):
    result = exploit(users_strategies()[name], depth=2, time_limit=0)
    return keys_and_values(result)


def read_dataset(path):
    """A data set's metadata, and a hash of each of its arrays."""
    transcript = Transcript()
    with np.load(path) as stored:
        metadata = json.loads(str(stored["metadata"]))
        for name in ("observations", "action_masks", "action_values", "plies"):
            transcript.note(**{name: stored[name]})
    return {"metadata": metadata, "arrays": transcript.digests()}


def dataset(game, **options):
    summary = build_dataset(game, "positions.npz", positions=24, seed=2, **options)
    return {"summary": summary, **read_dataset("positions.npz")}


def book_summary():
    return keys(build_book("book", rows=5))


PROBES = {
    "agent specs": agent_specs,
    "build_book": book_summary,
    "objects in a pencil tournament": partial(
        objects_in_a_tournament, "pencil", games=4, rows=5, gauntlet=True
    ),
    "objects in a solitaire tournament": partial(
        objects_in_a_tournament, "solitaire", deals="25-30", gauntlet=True
    ),
    "files in a tournament": files_in_a_tournament,
    "a function in evaluate_pencil": a_function_in_evaluate_pencil,
    "a compact function in evaluate_solitaire": a_compact_function_in_evaluate_solitaire,
    "retirement": retirement,
    "bench solitaire-33": partial(bench_of_a_baseline, "solitaire-33"),
    "bench solitaire": partial(bench_of_a_baseline, "solitaire"),
    "exploit of a mistake": partial(exploit_of_a_function, "Counting"),
    "exploit of a forfeit": partial(exploit_of_a_function, "raising"),
    "dataset pencil train": partial(dataset, "pencil", stage="12-19"),
    "dataset pencil test": partial(
        dataset, "pencil", rows=5, split="test", policy="heuristic", epsilon=0.5
    ),
    "dataset solitaire train": partial(dataset, "solitaire", cards=18, encoding="compact"),
    "dataset solitaire test": partial(dataset, "solitaire", hidden=True, split="test", stage=30),
}
