"""What `augmentation.py` and `deal_pools.py` share: their flags, and training that resumes."""

import argparse
from pathlib import Path
from statistics import mean

from blackhole_rl.cli.output import working
from blackhole_rl.evaluation.runs import Row, read_log
from blackhole_rl.training import train_seeds

VALIDATION_GAMES = 4000


def new_parser(description: str | None, out: str, seeds: str) -> argparse.ArgumentParser:
    """A parser with the flags that `final_rows` reads."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--out", type=Path, default=Path(out), help="give it again to resume")
    parser.add_argument("--seeds", default=seeds, help=f"such as 0-4 (default: {seeds})")
    parser.add_argument("--workers", type=int, default=1, help="seeds to train at once")
    parser.add_argument(
        "--share", type=float, default=1, help="of the usual steps and games, for a trial"
    )
    return parser


def final_rows(name: str, flags: argparse.Namespace, steps: int, **options: object) -> list[Row]:
    """Train a method's seeds into `--out`, or go on with them, and give each one's last log row.

    The last checkpoint is not chosen by its scores, so they are fair, as the best one's are not.
    """
    out = flags.out / name
    steps = max(round(steps * flags.share), 1)
    with working(name) as progress:
        result = train_seeds(
            **options,
            steps=steps,
            checkpoint_every=steps,
            evaluation_games=max(round(VALIDATION_GAMES * flags.share), 2),
            seeds=flags.seeds,
            out=out,
            resume=any(out.glob("seed-*/run.json")),
            workers=flags.workers,
            progress=progress,
        )
    return [read_log(Path(run["run"]))[-1] for run in result["runs"]]


def mean_of(rows: list[Row], column: str) -> float:
    """The mean of a column over seeds."""
    return mean(row[column] for row in rows)


def summary(rows: list[Row], column: str) -> str:
    """A column's mean over seeds and, if there are several, its lowest and highest."""
    scores = [row[column] for row in rows]
    if len(scores) == 1:
        return f"{scores[0]:.3f}"
    return f"{mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f})"
