"""Time the solitaire solver beside Shlomi Fish's, and check that their verdicts agree.

    python benchmarks/solitaire_solver.py PATH/TO/black-hole-solve --deals 1-1000

Only solving is counted: dealing and compiling come first, and the cost of starting the peer is
measured and taken off. Ours is timed once before each tenth of the peer's deals, so that both meet
the same load, and the median is reported.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable

import numpy as np

from blackhole_rl.core.arrays import Floats, State
from blackhole_rl.envs import Board, format_board
from blackhole_rl.envs.solitaire.ranges import deal_range
from blackhole_rl.solvers.solitaire.solver import Solver

ROUNDS = 10
DEAL_WITH_NO_MOVE = 27  # the peer's time on it is all start-up
START_UPS_TIMED = 200
CLOCKS = ("wall", "CPU")  # a time here is an array of seconds, by each of these


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", help="an installed black-hole-solve")
    parser.add_argument("--deals", type=deal_range, default="1-1000")
    options = parser.parse_args()
    if not shutil.which(options.peer):
        parser.error(f"{options.peer} is not a program")

    boards = [Board.deal(number) for number in options.deals]
    states = [board.state() for board in boards]
    texts = [format_board(board) for board in boards]
    solver = Solver()
    solver.solve(states[0])  # loads the kernels
    start_up_time = time_peer_start_up(options.peer)

    # In each round we solve all the deals, and the peer solves its next part of them.
    our_times = []
    their_times = []
    their_verdicts = []
    for part in np.array_split(texts, ROUNDS):
        our_verdicts, seconds = time_ours(solver, states)
        our_times.append(seconds)
        verdicts, seconds = time_peer(options.peer, part)
        their_times.append(seconds)
        their_verdicts += verdicts
    our_time = np.median(our_times, axis=0)
    their_time = np.sum(their_times, axis=0) - start_up_time * len(texts)

    print(f"{len(boards)} deals, {our_verdicts.count('winnable')} winnable")
    for clock, ours, theirs in zip(CLOCKS, our_time, their_time, strict=True):
        ratio = theirs / ours
        print(f"{clock:>4}: ours {ours:.3f} s, peer {theirs:.1f} s, {ratio:.0f} times as fast")
    check_agreement(options.deals, our_verdicts, their_verdicts)


def check_agreement(deals: range, our_verdicts: list[str], their_verdicts: list[str]) -> None:
    differing = []
    for deal, ours, theirs in zip(deals, our_verdicts, their_verdicts, strict=True):
        if ours != theirs:
            differing.append(deal)
    if differing:
        sys.exit(f"the verdicts differ on deals {differing}")
    print("the verdicts agree")


def time_ours(solver: Solver, states: list[State]) -> tuple[list[str], Floats]:
    """Our verdicts, and the time that they took."""
    started = read_clocks()
    verdicts = [solver.solve(state).verdict for state in states]
    return verdicts, read_clocks() - started


def time_peer(peer: str, texts: Iterable[str]) -> tuple[list[str], Floats]:
    """The peer's verdicts, and the time that they took. It is started anew for each board."""
    started = read_clocks()
    verdicts = [ask_peer(peer, text) for text in texts]
    return verdicts, read_clocks() - started


def time_peer_start_up(peer: str) -> Floats:
    text = format_board(Board.deal(DEAL_WITH_NO_MOVE))
    _, seconds = time_peer(peer, [text] * START_UPS_TIMED)
    return seconds / START_UPS_TIMED


def ask_peer(peer: str, text: str) -> str:
    """The peer's verdict on a board, in our words."""
    command = [peer, "--game", "black_hole", "--rank-reach-prune", "--quiet", "-"]
    run = subprocess.run(command, input=text, capture_output=True, text=True)
    lines = run.stdout.splitlines()
    if "Solved!" in lines:
        return "winnable"
    if "Unsolved!" in lines:
        return "unwinnable"
    sys.exit(f"the peer gave no verdict: {run.stdout} {run.stderr}")


def read_clocks() -> Floats:
    """Wall time, and the processor time of this process and its finished children."""
    times = os.times()
    cpu_seconds = time.process_time() + times.children_user + times.children_system
    return np.array([time.perf_counter(), cpu_seconds])


if __name__ == "__main__":
    main()
