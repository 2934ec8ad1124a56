"""Time the solitaire solver beside Shlomi Fish's, and check that their verdicts agree.

    python benchmarks/solitaire_solver.py PATH/TO/black-hole-solve --deals 1-1000

Only solving is counted: dealing and compiling come first, and the cost of starting the peer is measured and taken off.
Ours is timed once before each tenth of the peer's deals, so that both meet the same load, and the median is reported.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time

import numpy as np

from blackhole_rl.envs.solitaire.board import Board
from blackhole_rl.envs.solitaire.boardfile.reader import format_board
from blackhole_rl.envs.solitaire.ranges import deal_range
from blackhole_rl.solvers.solitaire.solver import Solver

ROUNDS = 10
NO_FIRST_MOVE = 27  # the peer's time on this deal is all start-up


def clocks():
    """Wall time, and the processor time of this process and its finished children."""
    children = os.times()
    return np.array(
        [
            time.perf_counter(),
            time.process_time() + children.children_user + children.children_system,
        ]
    )


def timed(solve, items):
    start = clocks()
    verdicts = [solve(item) for item in items]
    return verdicts, clocks() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", help="an installed black-hole-solve")
    parser.add_argument("--deals", type=deal_range, default="1-1000")
    options = parser.parse_args()
    if not shutil.which(options.peer):
        parser.error(f"{options.peer} is not a program")
    solver = Solver()

    def ours(state):
        return solver.solve(state).verdict

    def theirs(text):
        command = [options.peer, "--game", "black_hole", "--rank-reach-prune", "--quiet", "-"]
        run = subprocess.run(command, input=text, capture_output=True, text=True)
        for word, verdict in (("Solved!", "winnable"), ("Unsolved!", "unwinnable")):
            if word in run.stdout.splitlines():
                return verdict
        sys.exit(f"the peer gave no verdict: {run.stdout} {run.stderr}")

    boards = [Board.deal(number) for number in options.deals]
    states, texts = [board.state() for board in boards], [format_board(board) for board in boards]
    ours(states[0])
    start_up = timed(theirs, [format_board(Board.deal(NO_FIRST_MOVE))] * 200)[1] / 200
    our_times, their_time, their_verdicts = [], -start_up * len(texts), []
    for part in np.array_split(texts, ROUNDS):
        our_verdicts, seconds = timed(ours, states)
        our_times.append(seconds)
        verdicts, seconds = timed(theirs, part)
        their_verdicts += verdicts
        their_time += seconds

    print(f"{len(boards)} deals, {our_verdicts.count('winnable')} winnable")
    for clock, our, their in zip(
        ("wall", "CPU"), np.median(our_times, axis=0), their_time, strict=True
    ):
        print(f"{clock:>4}: ours {our:.3f} s, peer {their:.1f} s, {their / our:.0f} times as fast")
    differing = [
        deal
        for deal, a, b in zip(options.deals, our_verdicts, their_verdicts, strict=True)
        if a != b
    ]
    if differing:
        sys.exit(f"the verdicts differ on deals {differing}")
    print("the verdicts agree")


if __name__ == "__main__":
    main()
