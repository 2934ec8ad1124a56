"""Train and score the reference methods on every task of the benchmark, and rewrite their part of docs/results.md.

    python benchmarks/reference.py --workers 2

The runs are kept in runs/reference, so it resumes. Their logs and scores are copied to benchmarks/reference/, and the
tables and the plot are made from there. `--only` names the tasks to run, with `exploit` for the bundled bots' worst
case. With no name, it only rewrites the page.
"""

import argparse
import json
import shutil
from pathlib import Path

from matplotlib.figure import Figure
from results_page import PAGE, milliseconds, rewrite, table

from blackhole_rl.cli.output import working
from blackhole_rl.core.files import write_file
from blackhole_rl.envs.common import place_name
from blackhole_rl.evaluation import bench, exploit
from blackhole_rl.evaluation.benchmark.files import estimate
from blackhole_rl.training import train_seeds

LOGS = Path(__file__).with_suffix("")
SEEDS, CHECKPOINTS, VALIDATION_GAMES = "0-4", 4, 500
BASELINES = "heuristic", "greedy", "random"
BOTS = "ppo", "net:weights=selfplay", "search:weights=selfplay", "net", "search"
EXPLOIT_DEPTH = 4
COLOURS = {"ours": "C0", "mlp": "C1"}
CAPTION = """A bar is a method's mean score,
and each tick is one seed.

Perfect play scores 1, except in
solitaire-hidden, whose ceiling
is unknown."""

# Each task's game, and the share of `STEPS` that a run gets.
TASKS = {
    "solitaire-18": ({"game": "solitaire", "cards": 18}, 1 / 3),
    "solitaire-33": ({"game": "solitaire", "cards": 33}, 1 / 3),
    "solitaire": ({"game": "solitaire"}, 1),
    "solitaire-hidden": ({"game": "solitaire", "hidden": True}, 1),
    "pencil": ({"game": "pencil"}, 1),
}
# With our network, and with the MLP, which gets more as it is faster. Unlike seconds, steps make a run repeatable.
STEPS = {
    "pencil": {
        "ppo": (600_000, 2_400_000),
        "alphazero": (132_000, 204_000),
        "distill": (24_000, 48_000),
    },
    "solitaire": {"ppo": (600_000, 2_400_000), "td": (1_200_000, 3_600_000)},
}
NETWORKS = {
    "pencil": {"ours": {}, "mlp": {"network": "mlp"}},
    "solitaire": {"ours": {}, "mlp": {"network": "mlp", "encoding": "compact"}},
}


def methods(task):
    """Each method's name, and its options for `train`. All other settings are the defaults."""
    rules, share = TASKS[task]
    for algo, budgets in STEPS[rules["game"]].items():
        for (network, options), budget in zip(
            NETWORKS[rules["game"]].items(), budgets, strict=True
        ):
            steps = round(budget * share)
            schedule = {
                "steps": steps,
                "checkpoint_every": steps // CHECKPOINTS,
                "evaluation_games": VALIDATION_GAMES,
            }
            yield f"{algo}-{network}", {"algo": algo, **rules, **options, **schedule}


def run_task(task, folder, workers):
    trained = {}
    for name, options in methods(task):
        trained[name] = out = folder / name
        with working(f"{task} {name}") as progress:
            resume = any(out.glob("seed-*/run.json"))
            train_seeds(
                **options, seeds=SEEDS, out=out, resume=resume, workers=workers, progress=progress
            )
    with working(task) as progress:
        entered = trained | {name: name for name in BASELINES}
        bench(task, entered, out=folder / "bench", workers=workers, progress=progress)
    for log in [*folder.glob("*/seed-*/run.json"), *folder.glob("*/seed-*/progress.csv")]:
        (kept := LOGS / task / log.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(log, kept)
    shutil.copyfile(folder / "bench/bench.json", LOGS / task / "bench.json")


def run_exploits():
    with working("exploit") as progress:
        found = [exploit(bot, EXPLOIT_DEPTH, progress=progress) for bot in BOTS]
    write_file(LOGS / "exploit.json", "[\n" + ",\n".join(map(json.dumps, found)) + "\n]\n")


def scores_table(result):
    rows = [
        (
            f"`{row['name']}`",
            estimate(row["score"], row["interval"]),
            estimate(row["iqm"], row["iqm_interval"]) if row["enough_seeds"] else "",
            f"{row['training_steps']:,.0f}" if row["training_steps"] else "",
            f"{row['training_seconds']:.0f}" if row["training_steps"] else "",
            milliseconds(row),
        )
        for row in result["methods"]
    ]
    return table(
        (f"`{result['task']}`", "Mean", "IQM", "Steps", "Seconds a run", "ms a move"), rows
    )


def exploits_table(exploits):
    def line(found):
        if found["line"] is None:
            return f"none found in {found['positions']:,} positions", ""
        return f"`{' '.join(map(place_name, found['line']))}`", found["mistake"]["after"]

    rows = [(f"`{found['agent']}`", found["safe_depth"], *line(found)) for found in exploits]
    return table(
        ("Bot", f"Safe moves, of {EXPLOIT_DEPTH}", "A line that gives the win away", "It leaves a"),
        rows,
    )


def plot(results):
    figure = Figure(figsize=(11, 5.6), dpi=130, layout="constrained")
    *panels, corner = figure.subplots(2, 3, gridspec_kw={"wspace": 0.1, "hspace": 0.08}).flat
    for axes, result in zip(panels, results, strict=True):
        rows = result["methods"][::-1]
        for place, row in enumerate(rows):
            colour = COLOURS.get(row["name"].partition("-")[2], "gray")
            axes.barh(place, row["score"], color=colour, alpha=0.45)
            axes.plot(
                row["seed_scores"],
                [place] * row["seeds"],
                "|",
                color="black",
                markersize=7,
                alpha=0.6,
            )
            axes.text(1.03, place, f"{row['score']:.3f}", va="center", fontsize="small")
        axes.set(title=result["task"], xlim=(0, 1.01), axisbelow=True)
        axes.set_yticks(range(len(rows)), [row["name"] for row in rows])
        axes.grid(axis="x", color="#e1e4f1")
        axes.spines[["top", "right"]].set_visible(False)
    corner.axis("off")
    corner.text(0, 0.5, CAPTION, va="center", linespacing=1.5)
    figure.savefig(PAGE.parent / "images/reference.png")


def publish():
    results = [json.loads((LOGS / task / "bench.json").read_text()) for task in TASKS]
    rewrite("reference", "\n\n".join(map(scores_table, results)))
    rewrite("exploit", exploits_table(json.loads((LOGS / "exploit.json").read_text())))
    plot(results)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("runs/reference"))
    parser.add_argument(
        "--only", nargs="*", choices=[*TASKS, "exploit"], default=[*TASKS, "exploit"]
    )
    options = parser.parse_args()
    for part in options.only:
        run_exploits() if part == "exploit" else run_task(part, options.out / part, options.workers)
    publish()


if __name__ == "__main__":
    main()
