"""Train and score the reference methods on every task, and rewrite their part of docs/results.md.

    python benchmarks/reference.py --workers 2

The runs are kept in runs/reference, so it resumes. Each task's scores, settings and logs are
published as three files in benchmarks/reference/, and the tables and the plot are made from there.
`--only` names the tasks to run, with `exploit` for the bundled bots' worst case. With no name, it
only rewrites the page.

To draw the published learning curves, first turn the logs back into run folders:

    python benchmarks/reference.py --unpack runs/published
    blackhole plot runs/published/pencil/*/
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import reference_logs
import results_page
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results_page import milliseconds, rewrite, table

from blackhole_rl.cli.output import working
from blackhole_rl.core.files import write_file
from blackhole_rl.envs.common import place_name
from blackhole_rl.evaluation import bench, exploit
from blackhole_rl.evaluation.benchmark.results import Bench, MethodScore
from blackhole_rl.evaluation.benchmark.tables import estimate
from blackhole_rl.evaluation.pencil.exploit import Exploit
from blackhole_rl.training import train_seeds

Options = dict[str, str | int | bool]  # keywords for `train`


class Task(NamedTuple):
    """How to train for one of the benchmark's tasks."""

    game: str
    rules: Options
    share_of_steps: float = 1  # short starts are learned sooner


TASKS = {
    "solitaire-18": Task("solitaire", rules={"cards": 18}, share_of_steps=1 / 3),
    "solitaire-33": Task("solitaire", rules={"cards": 33}, share_of_steps=1 / 3),
    "solitaire": Task("solitaire", rules={}),
    "solitaire-hidden": Task("solitaire", rules={"hidden": True}),
    "solitaire-hidden-24": Task(
        "solitaire", rules={"hidden": True, "cards": 24, "uniform": True}, share_of_steps=1 / 3
    ),
    "pencil": Task("pencil", rules={}),
}
# A run's budget, by game, algorithm and network. The MLP gets more, as it is faster. Budgets are in
# steps since those, unlike seconds, make a run repeatable.
STEPS = {
    "pencil": {
        "ppo": {"ours": 600_000, "graph": 600_000, "mlp": 2_400_000},
        "alphazero": {"ours": 132_000, "graph": 150_000, "mlp": 204_000},
        "distill": {"ours": 24_000, "mlp": 48_000},
    },
    "solitaire": {
        "ppo": {"ours": 600_000, "mlp": 2_400_000},
        "td": {"ours": 1_200_000, "graph": 2_400_000, "mlp": 3_600_000},
    },
}
NETWORKS: dict[str, dict[str, Options]] = {
    "pencil": {
        "ours": {},
        "graph": {"network": "graph"},
        "mlp": {"network": "mlp"},
    },
    "solitaire": {
        "ours": {},
        "graph": {"network": "graph"},
        "mlp": {"network": "mlp", "encoding": "compact"},
    },
}
SEEDS = "0-4"
CHECKPOINTS = 4
VALIDATION_GAMES = 2000
BASELINES = ("heuristic", "greedy", "random")

EXPLOITED_BOTS = (
    "ppo",
    "net:weights=zero",
    "search:weights=zero",
    "net:weights=selfplay",
    "search:weights=selfplay",
    "net",
    "search",
)
EXPLOIT_DEPTH = 4

PUBLISHED = Path(__file__).parent / "reference"

NETWORK_COLOURS = {"ours": "C0", "graph": "C2", "mlp": "C1"}
BASELINE_COLOUR = "gray"
GRID_COLOUR = "#e1e4f1"
CAPTION = (
    "A bar is a method's mean score, and each tick is one seed. "
    "Perfect play scores 1, except in solitaire-hidden, whose ceiling is unknown."
)


def main() -> None:
    parts = [*TASKS, "exploit"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("runs/reference"))
    parser.add_argument("--only", nargs="*", choices=parts, default=parts)
    parser.add_argument(
        "--unpack",
        type=Path,
        metavar="FOLDER",
        help="only write the published logs as run folders, in this new folder",
    )
    options = parser.parse_args()

    if options.unpack:
        if options.unpack.exists():  # it might hold real runs, whose logs would be replaced
            parser.error(f"{options.unpack} exists already")
        for task in TASKS:
            reference_logs.unpack(PUBLISHED / task, options.unpack / task)
        return

    for part in options.only:
        if part == "exploit":
            run_exploits()
        else:
            run_task(part, options.out / part, options.workers)
            publish_task(part, options.out / part)
    rewrite_page()


# Training and scoring.


def methods(task_name: str) -> dict[str, Options]:
    """Each method's options for `train`, by its name. All other settings are the defaults."""
    task = TASKS[task_name]
    options_by_name = {}
    for algo, budgets in STEPS[task.game].items():
        for network, budget in budgets.items():
            steps = round(budget * task.share_of_steps)
            options_by_name[f"{algo}-{network}"] = {
                "game": task.game,
                "algo": algo,
                **task.rules,
                **NETWORKS[task.game][network],
                "steps": steps,
                "checkpoint_every": steps // CHECKPOINTS,
                "evaluation_games": VALIDATION_GAMES,
            }
    return options_by_name


def run_task(task: str, folder: Path, workers: int) -> None:
    """Train each method's seeds into `folder/METHOD`, and score them into `folder/bench`."""
    entered: dict[str, Path | str] = {}
    for name, options in methods(task).items():
        out = folder / name
        has_begun = any(out.glob("seed-*/run.json"))
        with working(f"{task} {name}") as progress:
            train_seeds(
                **options,
                seeds=SEEDS,
                out=out,
                resume=has_begun,
                workers=workers,
                progress=progress,
            )
        entered[name] = out

    for name in BASELINES:
        entered[name] = name
    with working(task) as progress:
        bench(task, entered, out=folder / "bench", workers=workers, progress=progress)


def publish_task(task: str, folder: Path) -> None:
    """Keep the scores, settings and logs that `run_task` left in `folder`."""
    scores = folder / "bench" / "bench.json"
    write_file(PUBLISHED / task / "bench.json", scores.read_bytes())
    reference_logs.pack(folder, PUBLISHED / task)


def run_exploits() -> None:
    """Look for each bundled bot's worst case, and publish what is found."""
    exploits = []
    with working("exploit") as progress:
        for bot in EXPLOITED_BOTS:
            exploits.append(exploit(bot, EXPLOIT_DEPTH, progress=progress))
    reference_logs.write_json_list(PUBLISHED / "exploit.json", exploits)


# The page.


def rewrite_page() -> None:
    """Make the tables and the plot from the published files."""
    results: list[Bench] = []
    for task in TASKS:
        results.append(json.loads((PUBLISHED / task / "bench.json").read_text("utf-8")))
    exploits: list[Exploit] = json.loads((PUBLISHED / "exploit.json").read_text("utf-8"))

    tables = [scores_table(result) for result in results]
    rewrite("reference", "\n\n".join(tables))
    rewrite("exploit", exploits_table(exploits))
    plot(results).savefig(results_page.PAGE.parent / "images" / "reference.png")


def scores_table(result: Bench) -> str:
    headings = [f"`{result['task']}`", "Mean", "IQM", "Steps", "Seconds a run", "ms a move"]
    rows = [method_cells(method) for method in result["methods"]]
    return table(headings, rows)


def method_cells(method: MethodScore) -> list[str]:
    """A method's row. A baseline has one seed and no training, so those cells are empty."""
    mean = estimate(method["score"], method["interval"])

    iqm = ""
    if method["enough_seeds"]:
        iqm = estimate(method["iqm"], method["iqm_interval"])

    steps = ""
    seconds = ""
    if method["training_steps"]:
        steps = f"{method['training_steps']:,.0f}"
        seconds = f"{method['training_seconds']:.0f}"

    move_time = milliseconds(method["seconds_per_move"])
    return [f"`{method['name']}`", mean, iqm, steps, seconds, move_time]


def exploits_table(exploits: list[Exploit]) -> str:
    headings = [
        "Bot",
        f"Safe moves, of {EXPLOIT_DEPTH}",
        "A line that gives the win away",
        "It leaves a",
    ]
    rows = []
    for found in exploits:
        if found["line"] is None:
            line = f"none found in {found['positions']:,} positions"
            outcome = ""
        else:
            moves = " ".join(place_name(move) for move in found["line"])
            line = f"`{moves}`"
            outcome = found["mistake"]["after"]
        rows.append([f"`{found['agent']}`", found["safe_depth"], line, outcome])
    return table(headings, rows)


def plot(results: list[Bench]) -> Figure:
    """Draw a panel for each task, over a caption."""
    figure = Figure(figsize=(11, 6.4), dpi=130, layout="constrained")
    grid = figure.subplots(2, 3, gridspec_kw={"wspace": 0.1, "hspace": 0.08})
    for axes, result in zip(grid.flat, results, strict=True):
        draw_task(axes, result)
    figure.supxlabel(CAPTION, fontsize="medium")
    return figure


def draw_task(axes: Axes, result: Bench) -> None:
    """Draw a bar for each method, with a tick for each seed, and its score to the right."""
    from_the_bottom = result["methods"][::-1]
    for height, method in enumerate(from_the_bottom):
        _, _, network = method["name"].partition("-")
        colour = NETWORK_COLOURS.get(network, BASELINE_COLOUR)
        axes.barh(height, method["score"], color=colour, alpha=0.45)

        heights = [height] * method["seeds"]
        axes.plot(method["seed_scores"], heights, "|", color="black", markersize=7, alpha=0.6)
        axes.text(1.03, height, f"{method['score']:.3f}", va="center", fontsize="small")

    names = [method["name"] for method in from_the_bottom]
    axes.set(title=result["task"], xlim=(0, 1.01), axisbelow=True)
    axes.set_yticks(range(len(names)), names)
    axes.grid(axis="x", color=GRID_COLOUR)
    axes.spines[["top", "right"]].set_visible(False)


if __name__ == "__main__":
    main()
