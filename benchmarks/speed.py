"""Measure our speed beside the peers', in one run, and print tables in Markdown.

    pip install pygame-ce pgx     # for the peers; a row says so if its peer is missing
    python benchmarks/speed.py    # or only the tables named, such as forward_model

The tables are scaling, beside_peers, forward_model, solitaire_options and ppo. Use a quiet
machine. docs/performance.md gives the method.
"""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import Manager
from threading import Barrier

import gymnasium
import stepping
from gymnasium.error import DependencyNotInstalled
from pettingzoo.env_registry.exceptions import FailedToImport
from stepping import Loop

from blackhole_rl.envs import PencilSelfPlayEnv, make_game

PENCIL = "BlackHole/Pencil-v0"
SOLITAIRE = "BlackHole/Solitaire-v0"

# Each of our kinds of batch, as a function of the number of envs.
BATCHES = {
    "solitaire vector env": partial(gymnasium.make_vec, SOLITAIRE),
    "pencil vector env": partial(gymnasium.make_vec, PENCIL),
    "pencil self-play batch": PencilSelfPlayEnv,
}
USUAL_ENVS = 1024
SCALING_ENVS = (1, 16, 256, 1024, 4096, 65_536)

STEPS = 200  # of a batch, in one timing
HUGE_BATCH = 4096  # one with more envs than this takes fewer steps
STEPS_OF_A_HUGE_BATCH = 42  # two whole pencil games in self-play, with their resets
LOOPS_SIDE_BY_SIDE = 100  # in each process, so that they overlap for nearly all of their time


def main() -> None:
    # Scaling comes first, since it forks, which the peers' threads would not survive.
    tables = [scaling, beside_peers, forward_model, solitaire_options, ppo]
    named = sys.argv[1:]
    pin_to_core(0)
    for print_table in tables:
        if not named or print_table.__name__ in named:
            print_table()


# The tables.


def scaling() -> None:
    """Steps a second as a batch grows, and as processes are added."""
    print_headings("Envs", *BATCHES)
    for envs in SCALING_ENVS:
        rates = [rate_alone(batch, envs) for batch in BATCHES]
        print_row(f"{envs:,}", *rates)

    print_headings(f"Processes, each with {USUAL_ENVS:,} envs", *BATCHES)
    with Manager() as manager, ProcessPoolExecutor(2) as pool:
        for processes in (1, 2):
            barrier = manager.Barrier(processes)
            total_rates = []
            for batch in BATCHES:
                jobs = []
                for core in range(processes):
                    jobs.append(pool.submit(rate_beside_others, batch, core, barrier))
                total_rates.append(sum(job.result() for job in jobs))
            print_row(processes, *total_rates)


def rate_alone(batch: str, envs: int) -> float:
    steps = STEPS if envs <= HUGE_BATCH else STEPS_OF_A_HUGE_BATCH
    (rate,) = best_rates(stepping.batched(BATCHES[batch](envs), steps))
    return rate


def rate_beside_others(batch: str, core: int, barrier: Barrier) -> float:
    """One process's steps a second of wall time, from when all the processes are ready."""
    pin_to_core(core)
    loop = stepping.batched(BATCHES[batch](USUAL_ENVS), STEPS)
    barrier.wait()

    started = time.perf_counter()
    steps = 0
    for _ in range(LOOPS_SIDE_BY_SIDE):
        steps += loop()
    return steps / (time.perf_counter() - started)


def beside_peers() -> None:
    """Each of our envs, beside the nearest thing in a well-known library."""

    def tic_tac_toe() -> Loop:
        return stepping.aec("classic/tictactoe-v3")

    def cart_pole() -> Loop:
        return stepping.single("CartPole-v1")

    def cart_poles() -> Loop:
        return stepping.batched(gymnasium.make_vec("CartPole-v1", USUAL_ENVS))

    def pgx() -> Loop:
        return stepping.pgx_tic_tac_toe(USUAL_ENVS)

    print_headings("Work", "Steps a second", "Peer", "Its steps a second", "Ratio")
    compare("pencil AEC env", stepping.aec(PENCIL), "PettingZoo tictactoe", tic_tac_toe)
    compare("solitaire, `gymnasium.make`", stepping.single(SOLITAIRE), "CartPole-v1", cart_pole)
    compare_batch("solitaire vector env", "CartPole-v1's vector env", cart_poles)
    compare_batch("pencil vector env", "CartPole-v1's vector env", cart_poles)
    compare_batch("pencil self-play batch", "Pgx tic_tac_toe", pgx)


def compare_batch(batch: str, peer: str, make_theirs: Callable[[], Loop]) -> None:
    ours = stepping.batched(BATCHES[batch](USUAL_ENVS))
    compare(f"{batch}, {USUAL_ENVS:,} envs", ours, peer, make_theirs)


def compare(work: str, ours: Loop, peer: str, make_theirs: Callable[[], Loop]) -> None:
    """Print a row with our rate and the peer's, or with ours alone if the peer is missing."""
    try:
        theirs = make_theirs()
    except (ImportError, DependencyNotInstalled, FailedToImport):
        (our_rate,) = best_rates(ours)
        print_row(work, our_rate, peer, "not installed", "")
        return
    our_rate, their_rate = best_rates(ours, theirs)
    print_row(work, our_rate, peer, their_rate, f"{our_rate / their_rate:.1f}")


def forward_model() -> None:
    """The cost of `Game.step` for each state, in steps of the AEC env.

    The targets are 5 for one state, and a twentieth for each state of 1,024.
    """
    print_headings(
        "`Game.step`", "States", "Steps a second", "Cost of one, in steps of the AEC env"
    )
    aec_loop = stepping.aec(PENCIL)
    for name in ("pencil", "solitaire"):
        for count in (1, USUAL_ENVS):
            loop = stepping.forward_model(make_game(name), count)
            rate, aec_rate = best_rates(loop, aec_loop, repeats=20)
            print_row(name, f"{count:,}", rate, f"{aec_rate / rate:.3f}")


def solitaire_options() -> None:
    """What short starts, a pool of deals and the compact encoding cost."""
    print_headings(
        f"Solitaire vector env, {USUAL_ENVS:,} envs", "Steps a second", "Share of the default's"
    )
    options_by_title = {
        "default": {},
        "`cards=18`": {"cards": 18},
        '`deals="1-100000"`': {"deals": "1-100000"},
        '`encoding="compact"`': {"encoding": "compact"},
    }
    loops = []
    for options in options_by_title.values():
        loops.append(stepping.batched(gymnasium.make_vec(SOLITAIRE, USUAL_ENVS, **options)))

    rates = best_rates(*loops, repeats=10)
    default_rate = rates[0]
    for title, rate in zip(options_by_title, rates, strict=True):
        print_row(title, rate, f"{rate / default_rate:.2f}")


def ppo() -> None:
    """What our batched envs save in a whole training loop."""
    import ppo_speed  # here, since it imports torch, which the other tables do without

    print_headings("PPO", "Steps a second", "On `DummyVecEnv`", "Ratio", "Time in our envs")
    for pair in ppo_speed.pairs():
        ours = ppo_speed.learning(pair.on_our_envs)
        dummy = ppo_speed.learning(pair.on_dummy_envs)
        our_rate, dummy_rate = best_rates(ours, dummy, repeats=3)
        ratio = our_rate / dummy_rate
        env_share = ppo_speed.env_share(pair.on_our_envs)
        print_row(pair.title, our_rate, dummy_rate, f"{ratio:.1f}", f"{env_share:.0%}")


# Timing and printing.


def best_rates(*loops: Loop, repeats: int = 60) -> list[float]:
    """Each loop's best steps a second of CPU time. They take turns, to meet the same load."""
    best = [0.0] * len(loops)
    for _ in range(repeats):
        for index, loop in enumerate(loops):
            started = time.process_time()
            steps = loop()
            seconds = time.process_time() - started
            best[index] = max(best[index], steps / seconds)
    return best


def pin_to_core(place: int) -> None:
    """Keep this process on one of the cores that the program started with, if the system can."""
    if not hasattr(os, "sched_getaffinity"):
        return
    # The list is kept in the environment, since a child would see only its parent's one core.
    allowed = " ".join(str(core) for core in os.sched_getaffinity(0))
    cores = os.environ.setdefault("BENCHMARK_CORES", allowed).split()
    if cores:
        core = int(cores[place % len(cores)])
        os.sched_setaffinity(0, {core})


def print_headings(*titles: str) -> None:
    rule = ["---"] * len(titles)
    print()
    print_row(*titles)
    print_row(*rule)


def print_row(*cells: str | int | float) -> None:
    """Print a row as soon as it is measured. A float is a rate, and is rounded."""
    texts = []
    for cell in cells:
        if isinstance(cell, float):
            texts.append(f"{cell:,.0f}")
        else:
            texts.append(str(cell))
    print("| " + " | ".join(texts) + " |", flush=True)


if __name__ == "__main__":
    main()
