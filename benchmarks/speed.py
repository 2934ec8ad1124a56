"""Our speed beside the peers', in one run. Use a quiet machine; docs/performance.md gives the method.

pip install pygame-ce pgx     # for the peers; a row is skipped if its peer is missing
python benchmarks/speed.py    # or only the tables named, such as forward_model; the last lines list them
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager

import gymnasium
import stepping
from gymnasium.error import DependencyNotInstalled
from pettingzoo.env_registry.exceptions import FailedToImport

from blackhole_rl.envs import PencilSelfPlayEnv, make_game

PENCIL, SOLITAIRE = "BlackHole/Pencil-v0", "BlackHole/Solitaire-v0"
BATCHES = {
    "solitaire vector env": lambda envs: gymnasium.make_vec(SOLITAIRE, envs),
    "pencil vector env": lambda envs: gymnasium.make_vec(PENCIL, envs),
    "pencil self-play batch": PencilSelfPlayEnv,
}
# Kept in the environment, since a new process would see only the core that this one is pinned to.
ALLOWED = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
CORES = os.environ.setdefault("BENCHMARK_CORES", " ".join(map(str, ALLOWED))).split()


def pin(place):
    if CORES:
        os.sched_setaffinity(0, {int(CORES[place % len(CORES)])})


def rates(*loops, repeats=60, clock=time.process_time):
    """Each loop's best steps a second, taking turns so that all meet the same machine."""
    best = [0.0] * len(loops)
    for _ in range(repeats):
        for index, loop in enumerate(loops):
            started = clock()
            best[index] = max(best[index], loop() / (clock() - started))
    return best


def row(*cells):
    print(
        "| "
        + " | ".join(f"{cell:,.0f}" if isinstance(cell, float) else str(cell) for cell in cells)
        + " |",
        flush=True,
    )


def heading(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def beside_peers():
    def cart_poles():
        return stepping.batched(gymnasium.make_vec("CartPole-v1", 1024))

    def batch(name):
        return f"{name}, 1,024 envs", stepping.batched(BATCHES[name](1024))

    heading("Work", "Steps a second", "Peer", "Its steps a second", "Ratio")
    for work, ours, peer, make_theirs in [
        (
            "pencil AEC env",
            stepping.aec(PENCIL),
            "PettingZoo tictactoe",
            lambda: stepping.aec("classic/tictactoe-v3"),
        ),
        (
            "solitaire, `gymnasium.make`",
            stepping.single(SOLITAIRE),
            "CartPole-v1",
            lambda: stepping.single("CartPole-v1"),
        ),
        (*batch("solitaire vector env"), "CartPole-v1's vector env", cart_poles),
        (*batch("pencil vector env"), "CartPole-v1's vector env", cart_poles),
        (
            *batch("pencil self-play batch"),
            "Pgx tic_tac_toe",
            lambda: stepping.pgx_tic_tac_toe(1024),
        ),
    ]:
        try:
            our_rate, their_rate = rates(ours, make_theirs())
            row(work, our_rate, peer, their_rate, f"{our_rate / their_rate:.1f}")
        except (ImportError, DependencyNotInstalled, FailedToImport):
            row(work, rates(ours)[0], peer, "not installed", "")


def forward_model():
    """The targets are 5 AEC steps for one state, and a twentieth of one for each state of 1,024."""
    heading("`Game.step`", "States", "Steps a second", "Cost of one, in steps of the AEC env")
    aec = stepping.aec(PENCIL)
    for name in ("pencil", "solitaire"):
        for count in (1, 1024):
            ours, theirs = rates(stepping.forward_model(make_game(name), count), aec, repeats=20)
            row(name, f"{count:,}", ours, f"{theirs / ours:.3f}")


def solitaire_options():
    heading("Solitaire vector env, 1,024 envs", "Steps a second", "Share of the default's")
    options = {
        "default": {},
        "`cards=18`": {"cards": 18},
        '`encoding="compact"`': {"encoding": "compact"},
    }
    found = rates(
        *(
            stepping.batched(gymnasium.make_vec(SOLITAIRE, 1024, **each))
            for each in options.values()
        ),
        repeats=10,
    )
    for title, rate in zip(options, found, strict=True):
        row(title, rate, f"{rate / found[0]:.2f}")


def batch_rate(name, envs, core=0, barrier=None):
    pin(core)
    loop = stepping.batched(BATCHES[name](envs), steps=200 if envs <= 4096 else 42)
    if barrier is None:
        return rates(loop)[0]
    barrier.wait()
    return rates(lambda: sum(loop() for _ in range(100)), repeats=1, clock=time.perf_counter)[0]


def scaling():
    heading("Envs", *BATCHES)
    for envs in (1, 16, 256, 1024, 4096, 65_536):
        row(f"{envs:,}", *(batch_rate(name, envs) for name in BATCHES))
    heading("Processes, each with 1,024 envs", *BATCHES)
    with Manager() as manager, ProcessPoolExecutor(2) as pool:
        for count in (1, 2):
            barrier = manager.Barrier(count)
            runs = (
                [pool.submit(batch_rate, name, 1024, core, barrier) for core in range(count)]
                for name in BATCHES
            )
            row(count, *(sum(run.result() for run in together) for together in runs))


def start_up():
    first_step = f"import blackhole_rl, gymnasium; env = gymnasium.make('{SOLITAIRE}'); env.reset(); env.step(0)"
    heading("From a new process, kernels cached", "Seconds")
    for title, arguments in {
        "`blackhole --help`": ["-m", "blackhole_rl", "--help"],
        "an env's first step": ["-c", first_step],
        "`blackhole solve solitaire --deal 2`": [
            "-m",
            "blackhole_rl",
            "solve",
            "solitaire",
            "--deal",
            "2",
        ],
    }.items():
        command = [sys.executable, *arguments]
        (rate,) = rates(
            lambda command=command: bool(subprocess.run(command, check=True, capture_output=True)),
            repeats=5,
            clock=time.perf_counter,
        )
        row(title, f"{1 / rate:.2f}")


def ppo():
    import ppo_speed

    heading("PPO", "Steps a second", "On `DummyVecEnv`", "Ratio", "Time in our envs")
    for title, models in ppo_speed.pairs():
        ours, theirs = rates(*map(ppo_speed.learning, models), repeats=3)
        row(title, ours, theirs, f"{ours / theirs:.1f}", f"{ppo_speed.env_share(models[0]):.0%}")


if __name__ == "__main__":
    pin(0)
    # Scaling comes first, since it forks, which the peers' threads would not survive.
    for table in (scaling, beside_peers, forward_model, solitaire_options, start_up, ppo):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table()
