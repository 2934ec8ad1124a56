"""Compare the CPU time and strength of the default self-play runs with those of another checkout.

    git worktree add ../release 39f4323
    python benchmarks/learning_speed.py ../release

Each checkout trains at its own defaults, in a process of its own. The two run side by side, so both meet the same load.
Compiling and the evaluations at checkpoints are not timed. This checkout then judges both networks, as `net`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from blackhole_rl.evaluation import evaluate_pencil, evaluate_solitaire

BUNDLED = {"pencil": "pencil-selfplay", "solitaire": "solitaire-net"}

# It uses only what every release has. The first, tiny run compiles the kernels, and its progress gives the steps.
TRAIN = """
import sys, tempfile, time
from blackhole_rl.training import train

def stop(done, total, note):
    raise InterruptedError(total)

game, out, share = sys.argv[1], sys.argv[2], float(sys.argv[3])
with tempfile.TemporaryDirectory() as scratch:
    train(game, "selfplay", out=scratch + "/compile", steps=1, evaluation_games=2)
    try:
        train(game, "selfplay", out=scratch + "/length", evaluation_games=2, progress=stop)
    except InterruptedError as stopped:
        (steps,) = stopped.args
started = time.process_time()
trained = train(game, "selfplay", out=out, steps=round(steps * share), evaluation_games=2)["steps"]
print(steps, (time.process_time() - started) * (steps / trained if share < 1 else 1))
"""


def start_training(checkout, game, folder, share):
    """The repository's root is the package, so it is linked under the package's name."""
    folder.mkdir(parents=True)
    (folder / "blackhole_rl").symlink_to(checkout.resolve())
    command = [sys.executable, "-c", TRAIN, game, "run", str(share)]
    environment = os.environ | {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1"}
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def strength(game, weights):
    agent = f"net:weights={weights}"
    if game == "pencil":
        accuracy = evaluate_pencil(agent, "random", games=2, opening=10)["accuracy"]
        return "{:.1%} ({:.1%} to {:.1%}) of the suite".format(
            accuracy["rate"], *accuracy["interval"]
        )
    result = evaluate_solitaire(agent, "1-10000", beside=(), analysis=False)
    return "{:.1%} ({:.1%} to {:.1%}) of deals".format(
        result["win_rate"], *result["win_rate_interval"]
    )


def compare(game, other, folder, sample):
    runs = {"other": (other, sample), "this": (Path(__file__).parents[1], 1)}
    processes = {
        name: start_training(checkout, game, folder / name, share)
        for name, (checkout, share) in runs.items()
    }
    seconds = {}
    for name, (checkout, share) in runs.items():
        output = processes[name].communicate()[0]
        if processes[name].returncode:
            sys.exit(f"training failed in {checkout}")
        steps, seconds[name] = map(float, output.split())
        bundled = checkout / f"agents/weights/{BUNDLED[game]}.safetensors"
        result = strength(game, bundled if share < 1 else folder / name / "run/latest.safetensors")
        print(
            f"{game}, {name}: {steps:,.0f} steps, {'about ' * (share < 1)}{seconds[name]:.0f} s of CPU; {result}"
        )
    print(
        f"{game}: this checkout takes {seconds['this'] / seconds['other']:.0%} of the other's time",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("other", type=Path, help="the root of the other checkout")
    parser.add_argument("--only", choices=BUNDLED)
    parser.add_argument("--out", type=Path, help="keep the runs in this new folder")
    parser.add_argument(
        "--sample",
        type=float,
        default=1,
        help="run only this share of the other's steps, scale its time up, and judge its bundled weights",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for game in [options.only] if options.only else BUNDLED:
            compare(
                game, options.other, (options.out or Path(scratch)).resolve() / game, options.sample
            )


if __name__ == "__main__":
    main()
