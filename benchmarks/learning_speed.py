"""Compare the CPU time and strength of the default self-play runs with those of another checkout.

    git worktree add ../release 39f4323
    python benchmarks/learning_speed.py ../release

Each checkout trains at its own defaults, in a process of its own. The two run side by side, so both
meet the same load. Compiling and the evaluations at checkpoints are not timed. This checkout then
judges both networks, as `net`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from blackhole_rl.core.intervals import Interval
from blackhole_rl.evaluation import evaluate_pencil, evaluate_solitaire

THIS_CHECKOUT = Path(__file__).parents[1]
BUNDLED_WEIGHTS = {"pencil": "pencil-selfplay", "solitaire": "solitaire-net"}  # by game
DEALS = "1-10000"

# The program that each checkout runs, so it uses only what every release has. It prints the steps
# of a default run, and the CPU seconds that they take.
TIMED_TRAINING = """
import sys
import tempfile
import time

from blackhole_rl.training import train

game = sys.argv[1]
out = sys.argv[2]
share = float(sys.argv[3])


def stop_with_the_total(done, total, note):
    raise InterruptedError(total)


with tempfile.TemporaryDirectory() as scratch:
    # A tiny run compiles the kernels.
    train(game, "selfplay", out=scratch + "/compile", steps=1, evaluation_games=2)
    # A default run's first report of progress tells its length.
    try:
        train(
            game,
            "selfplay",
            out=scratch + "/length",
            evaluation_games=2,
            progress=stop_with_the_total,
        )
    except InterruptedError as stopped:
        default_steps = stopped.args[0]

started = time.process_time()
run = train(game, "selfplay", out=out, steps=round(default_steps * share), evaluation_games=2)
seconds = time.process_time() - started
if share < 1:
    seconds *= default_steps / run["steps"]
print(default_steps, seconds)
"""


class Training(NamedTuple):
    """One checkout's run, in a process that has started."""

    checkout: Path
    folder: Path
    share: float  # of the default steps
    process: subprocess.Popen[str]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("other", type=Path, help="the root of the other checkout")
    parser.add_argument("--only", choices=BUNDLED_WEIGHTS)
    parser.add_argument("--out", type=Path, help="keep the runs in this new folder")
    parser.add_argument(
        "--sample",
        type=float,
        default=1,
        help=(
            "run only this share of the other's steps, scale its time up, "
            "and judge its bundled weights"
        ),
    )
    options = parser.parse_args()

    games = [options.only] if options.only else list(BUNDLED_WEIGHTS)
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        for game in games:
            compare(game, options.other, out.resolve() / game, options.sample)


def compare(game: str, other_checkout: Path, folder: Path, sample: float) -> None:
    """Train in both checkouts at once, and print how each did."""
    theirs = start_training(other_checkout, game, folder / "other", share=sample)
    ours = start_training(THIS_CHECKOUT, game, folder / "this", share=1)
    their_seconds = finish_and_report(theirs, game, "other")
    our_seconds = finish_and_report(ours, game, "this")
    ratio = our_seconds / their_seconds
    print(f"{game}: this checkout takes {ratio:.0%} of the other's time", flush=True)


def start_training(checkout: Path, game: str, folder: Path, share: float) -> Training:
    """Start a process that trains with the checkout's code, into `folder/run`."""
    # A checkout's root is the package, so it is linked under the package's name.
    folder.mkdir(parents=True)
    (folder / "blackhole_rl").symlink_to(checkout.resolve())
    process = subprocess.Popen(
        [sys.executable, "-c", TIMED_TRAINING, game, "run", str(share)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        text=True,
    )
    return Training(checkout=checkout, folder=folder, share=share, process=process)


def finish_and_report(training: Training, game: str, name: str) -> float:
    """Wait for a run, and print its time and strength. Returns its CPU seconds."""
    output, _ = training.process.communicate()
    if training.process.returncode != 0:
        sys.exit(f"training failed in {training.checkout}")
    steps, seconds = map(float, output.split())

    if training.share < 1:
        # A run that was cut short would be weak, so judge what a whole run made for the release.
        weights = training.checkout / f"agents/weights/{BUNDLED_WEIGHTS[game]}.safetensors"
        time_taken = f"about {seconds:.0f} s"
    else:
        weights = training.folder / "run/latest.safetensors"
        time_taken = f"{seconds:.0f} s"
    print(f"{game}, {name}: {steps:,.0f} steps, {time_taken} of CPU; {strength(game, weights)}")
    return seconds


def strength(game: str, weights: Path) -> str:
    """How well `net` plays with these weights, in words."""
    agent = f"net:weights={weights}"
    if game == "pencil":
        # Only the suite is wanted, so the games are as few and as short as they can be.
        result = evaluate_pencil(agent, against="random", games=2, opening=10)
        accuracy = result["accuracy"]
        return f"{percentage(accuracy['rate'], accuracy['interval'])} of the suite"

    result = evaluate_solitaire(agent, DEALS, beside=(), analysis=False)
    return f"{percentage(result['win_rate'], result['win_rate_interval'])} of deals"


def percentage(rate: float, interval: Interval) -> str:
    low, high = interval
    return f"{rate:.1%} ({low:.1%} to {high:.1%})"


if __name__ == "__main__":
    main()
