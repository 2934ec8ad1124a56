"""A class's round robin with six broken agents, and what an agent's own process costs.

python benchmarks/entrants.py [--workers 2]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from blackhole_rl.entrants.entrant import Entrant
from blackhole_rl.entrants.entries import Entry
from blackhole_rl.envs import make_game

# Each agent is this file, with an expression for its move.
SOURCE = """\
import ctypes, os, random, time
def choose(seen, mask):
    legal = mask.nonzero()[0]
    return {}
"""
# The sound agents each pick among the legal moves by a rule of their own, and one at random.
SOUND = [f"legal[{step} * int(mask.sum()) // 7 % len(legal)]" for step in range(23)]
SOUND.append("random.choice(legal)")
BROKEN = {
    "hangs": "time.sleep(600)",
    "exits": "os._exit(0)",
    "segfaults": "ctypes.string_at(0)",
    "raises": "1 / 0",
    "cheats": "mask.argmin()",
    "misspelt": "legal[0",
}
PLACES_BETWEEN_BROKEN = 5  # in the list of entrants, so that they are spread through the class

STARTS_TIMED = 3
BATCHES_TIMED = 30
MOVES_A_BATCH = 250


class RoundRobin(NamedTuple):
    games: list[dict[str, Any]]
    seconds: float
    peak_bytes: int  # of all the job's processes, with shared pages counted in each


class Costs(NamedTuple):
    start_seconds: float
    move_seconds: float


def write_agents(folder: Path, moves: dict[str, str]) -> list[str]:
    """Give each agent a folder, as students would, and return their specs."""
    for name, move in moves.items():
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "bot.py").write_text(SOURCE.format(move))
    return [f"{name}={name}/bot.py:choose" for name in moves]


def round_robin(folder: Path, agents: list[str], out: str, flags: list[str]) -> RoundRobin:
    """Run the tournament as a command, and watch its memory."""
    command = [sys.executable, "-m", "blackhole_rl", "tournament", "pencil", *agents]
    command += ["--games", "20", "--out", out, *flags]
    log_path = folder / f"{out}.log"

    started = time.monotonic()
    with log_path.open("w") as log:
        job = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
    peak_bytes = 0
    while job.poll() is None:
        with suppress(psutil.Error):  # a process may end as it is looked at
            processes = [job, *job.children(recursive=True)]
            peak_bytes = max(peak_bytes, sum(process.memory_info().rss for process in processes))
        time.sleep(1)
    seconds = time.monotonic() - started

    if job.returncode != 0:
        sys.exit(log_path.read_text())
    results = json.loads((folder / out / "results.json").read_text())
    return RoundRobin(results["games"], seconds, peak_bytes)


def sound_games(tournament: RoundRobin) -> list[tuple[list[str], list[int]]]:
    """The players and moves of each game between two sound agents."""
    games = [game for game in tournament.games if BROKEN.keys().isdisjoint(game["agents"])]
    return [(game["agents"], game["moves"]) for game in games]


def costs(spec: str, own_process: bool) -> Costs:
    """Time an agent's start, and its moves in the quickest of several batches."""
    game = make_game("pencil")
    observations, masks = game.view(game.initial(MOVES_A_BATCH))
    entry = Entry("student", spec)
    if not own_process:
        entry.code = None

    entrant = Entrant(game, entry, move_time=1)
    started = time.perf_counter()
    entrant.prepare()
    start_seconds = time.perf_counter() - started

    batch_seconds = []
    for _ in range(BATCHES_TIMED):
        started = time.perf_counter()
        entrant.choose(observations, masks)
        batch_seconds.append(time.perf_counter() - started)
    entrant.close()
    return Costs(start_seconds, min(batch_seconds) / MOVES_A_BATCH)


def report_round_robin(folder: Path, sound: list[str], workers: str) -> None:
    everyone = list(sound)
    for number, agent in enumerate(write_agents(folder, BROKEN)):
        everyone.insert(PLACES_BETWEEN_BROKEN * number, agent)

    flags = ["--move-time=1", "--keep-going", "--workers", workers]
    mixed = round_robin(folder, everyone, "all", flags)
    print(
        f"{len(everyone)} agents, {len(mixed.games):,} games with analysis: "
        f"{mixed.seconds:.0f} s, {mixed.peak_bytes / 1e9:.1f} GB"
    )

    alone = round_robin(folder, sound, "sound", ["--no-analysis"])
    verdict = "the same" if sound_games(mixed) == sound_games(alone) else "NOT the same"
    print(f"The {len(sound_games(mixed)):,} games between sound agents are {verdict} alone")


def report_costs(folder: Path) -> None:
    spec = f"{folder}/student0/bot.py:choose"
    here = costs(spec, own_process=False)
    apart = [costs(spec, own_process=True) for _ in range(STARTS_TIMED)]
    start = min(each.start_seconds for each in apart)
    added = min(each.move_seconds for each in apart) - here.move_seconds
    print(f"An agent's process starts in {start:.2f} s, and adds {1e6 * added:.0f} µs to a move")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", default="2")
    workers = parser.parse_args().workers

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        students = {f"student{number}": move for number, move in enumerate(SOUND)}
        sound = write_agents(folder, students)
        report_round_robin(folder, sound, workers)
        report_costs(folder)


if __name__ == "__main__":
    main()
