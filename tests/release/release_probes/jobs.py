"""Long jobs, which resume from their folders.

Each function here takes the job's folder and a `progress` function, and returns the job's results.
"""

import json
import runpy
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from blackhole_rl.evaluation import bench, build_book, build_dataset, census, tournament

from .answers import digest, keys, keys_and_values, stable
from .evaluations import read_dataset

GAMES_KEPT = 12  # from each end of a tournament


class Job(NamedTuple):
    run: Callable[[str, Callable], dict]
    chunks_stored: int = 1  # when its sample is interrupted

    def finish(self, folder):
        """Do the job, or what is left of it, and return its results."""
        return self.run(folder, _ignore_progress)

    def half_finish(self, folder):
        """Begin the job, and stop it as Ctrl-C would."""

        def interrupt(done, total, note):
            if len(stored_chunks(folder)) >= self.chunks_stored:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            self.run(folder, interrupt)


def _ignore_progress(done, total, note):
    pass


def stored_chunks(folder):
    return sorted(Path(folder).rglob("chunks/*.json"))


def _tournament(game, agents, folder, progress, **options):
    tournament(game, agents, out=folder, progress=progress, seed=5, **options)

    results = stable(json.loads(Path(folder, "results.json").read_text()))
    games = results["games"]
    later_games = games[GAMES_KEPT:]
    results["games"] = games[:GAMES_KEPT] + later_games[-GAMES_KEPT:]
    results["all moves"] = digest([played["moves"] for played in games])

    for name in ("games.csv", "standings.csv"):
        headings = Path(folder, name).read_text("utf-8-sig").splitlines()[0]
        results[name] = dict.fromkeys(headings.split(","), True)
    return results


def pencil_tournament(folder, progress):
    agents = ["random", "mcts:simulations=20", "mine.py:first"]
    return _tournament("pencil", agents, folder, progress, games=4, opening=10, positions=12)


def solitaire_tournament(folder, progress):
    function = runpy.run_path("mine.py")["first"]
    return _tournament("solitaire", ["random", function], folder, progress, deals="3-258")


def tournament_of_files(folder, progress):
    """Labelled files that import another, of which one uses chance and one forfeits."""
    agents = ["chance=strategies.py:Seeded", "careless=strategies.py:careless"]
    return _tournament("pencil", agents, folder, progress, games=204, rows=5, analysis=False)


def tournament_with_a_retirement(folder, progress):
    """The agent is retired in the first chunk, so the later ones are stored under another name."""
    agents = ["random", "strategies.py:crashing"]
    return _tournament("pencil", agents, folder, progress, games=204, rows=5, analysis=False)


def _bench(task, methods, folder, progress):
    result = bench(task, methods, out=folder, progress=progress)
    stored = json.loads(Path(folder, "bench.json").read_text())
    return {
        "returned": keys(result),
        "bench.json": keys_and_values(stored),
        "files": {name: Path(folder, name).exists() for name in ("bench.md", "report.html")},
    }


def pencil_bench(folder, progress):
    methods = {"three seeds": ["greedy", "heuristic", "strategies.py:Seeded"], "chance": "random"}
    return _bench("pencil", methods, folder, progress)


def solitaire_bench(folder, progress):
    return _bench("solitaire-18", ["strategies.py:Seeded"], folder, progress)


def _dataset(game, folder, progress, **options):
    path = Path(folder, "positions.npz")
    path.parent.mkdir(exist_ok=True)
    build_dataset(game, path, positions=210, seed=5, progress=progress, **options)
    return read_dataset(path)


def deal_census(folder, progress):
    return stable(census("1-1020", out=folder, wrap=False, progress=progress))


def opening_book(folder, progress):
    summary = build_book(folder, rows=5, progress=progress)
    book = json.loads(Path(folder, "book.json").read_text())
    return {
        "value": summary["value"],
        "values": summary["values"],
        "move_values": digest(sorted(book["move_values"].items())),
    }


JOBS = {
    "pencil": Job(pencil_tournament, chunks_stored=2),
    "solitaire": Job(solitaire_tournament),
    "files": Job(tournament_of_files),
    "retirement": Job(tournament_with_a_retirement, chunks_stored=2),
    "bench-pencil": Job(pencil_bench, chunks_stored=2),
    "bench-solitaire": Job(solitaire_bench),
    "dataset-pencil": Job(partial(_dataset, "pencil", stage="14-19", policy="mine.py:first")),
    "dataset-solitaire": Job(partial(_dataset, "solitaire", cards=18, policy="heuristic")),
    "census": Job(deal_census),
    "book": Job(opening_book, chunks_stored=3),
}
