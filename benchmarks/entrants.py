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

import psutil

from blackhole_rl.entrants.entrant import Entrant
from blackhole_rl.entrants.entries import Entry
from blackhole_rl.envs import make_game

SOUND = [f"legal[{step} * int(mask.sum()) // 7 % len(legal)]" for step in range(23)] + [
    "random.choice(legal)"
]
BROKEN = {
    "hangs": "time.sleep(600)",
    "exits": "os._exit(0)",
    "segfaults": "ctypes.string_at(0)",
    "raises": "1 / 0",
    "cheats": "mask.argmin()",
    "misspelt": "legal[0",
}
SOURCE = "import ctypes, os, random, time\ndef choose(seen, mask):\n    legal = mask.nonzero()[0]\n    return {}\n"


def write_agents(folder, bodies):
    for name, body in bodies.items():
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "bot.py").write_text(SOURCE.format(body))
    return [f"{name}={name}/bot.py:choose" for name in bodies]


def round_robin(folder, agents, out, *flags):
    """The games, the seconds, and the peak memory of all the job's processes, with shared pages counted in each."""
    command = [
        sys.executable,
        "-m",
        "blackhole_rl",
        "tournament",
        "pencil",
        *agents,
        "--games",
        "20",
        "--out",
        out,
    ]
    started, peak = time.monotonic(), 0
    with (folder / f"{out}.log").open("w") as log:
        job = psutil.Popen([*command, *flags], cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
    while job.poll() is None:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(each.memory_info().rss for each in [job, *job.children(recursive=True)])
            )
        time.sleep(1)
    seconds = time.monotonic() - started
    if job.returncode:
        sys.exit((folder / f"{out}.log").read_text())
    return json.loads((folder / out / "results.json").read_text())["games"], seconds, peak


def overheads(folder):
    """Seconds to start an agent, and seconds added to each move of a batch, each the best of several."""
    game, spec = make_game("pencil"), f"{folder}/student0/bot.py:choose"
    views, starts, moves = game.view(game.initial(250)), [], {}
    for isolated in (False, True, True, True):
        entry = Entry("student", spec)
        entry.code = entry.code if isolated else None
        entrant, started = Entrant(game, entry, move_time=1), time.perf_counter()
        entrant.prepare()
        starts += [time.perf_counter() - started] * isolated
        for _ in range(30):
            started = time.perf_counter()
            entrant.choose(*views)
            moves[isolated] = min(moves.get(isolated, 1), (time.perf_counter() - started) / 250)
        entrant.close()
    return min(starts), moves[True] - moves[False]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", default="2")
    workers = parser.parse_args().workers
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sound = write_agents(
            folder, {f"student{number}": body for number, body in enumerate(SOUND)}
        )
        everyone = list(sound)
        for place, agent in enumerate(write_agents(folder, BROKEN)):
            everyone.insert(5 * place, agent)
        games, seconds, peak = round_robin(
            folder, everyone, "all", "--move-time=1", "--keep-going", "--workers", workers
        )
        print(
            f"{len(everyone)} agents, {len(games):,} games with analysis: {seconds:.0f} s, {peak / 1e9:.1f} GB"
        )
        alone, _, _ = round_robin(folder, sound, "sound", "--no-analysis")
        among = [
            (game["agents"], game["moves"])
            for game in games
            if not set(game["agents"]) & set(BROKEN)
        ]
        same = among == [(game["agents"], game["moves"]) for game in alone]
        print(
            f"The {len(among):,} games between sound agents are {'the same' if same else 'NOT the same'} alone"
        )
        start, move = overheads(folder)
        print(f"An agent's process starts in {start:.2f} s, and adds {1e6 * move:.0f} µs to a move")


if __name__ == "__main__":
    main()
