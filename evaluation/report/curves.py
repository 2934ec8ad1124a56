"""Learning curves, drawn from run folders."""

import io
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from ...core.arrays import Array
from ...core.checks import InputError, brief, one_of, printable
from ...core.files import PathLike, as_path, replacing
from ...envs.game import Game
from ...envs.registry import described_game
from ..runs import SCORE, measure, read_log, read_plan, run_folders

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SETTINGS_NAMED = 3  # in a line's label


@dataclass(frozen=True)
class _Run:
    folder: Path
    game: Game
    algo: str
    settings: dict[str, Any]
    metric: str
    steps: Array
    values: Array


def plot_curves(
    runs: PathLike | Sequence[PathLike], out: PathLike | None = None, *, metric: str = SCORE
) -> "Figure":
    """Draw learning curves, with a panel for each game and its rules.

    Runs that differ only in seed share a line, their mean, in a band from the lowest to the highest.

    Args:
        runs: a run folder, a folder of seed-N run folders, or a list of either.
        out: a PNG, SVG or PDF file to write.
        metric: a column of progress.csv, with or without its prefix, such as "accuracy" or "train/value_loss".

    Returns:
        The Matplotlib figure, which a notebook shows as a picture.
    """
    from matplotlib.figure import Figure

    suffix = (
        None
        if out is None
        else one_of("the file's ending", as_path(out).suffix.lower(), (".png", ".svg", ".pdf"))
    )
    panels: dict[Game, dict[str, list[_Run]]] = defaultdict(lambda: defaultdict(list))
    for folder in run_folders(runs):
        run = _read_run(folder, metric)
        panels[run.game][json.dumps([run.algo, run.settings], sort_keys=True)].append(run)
    if not panels:
        raise InputError("there are no runs to plot")
    columns = min(len(panels), 2)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(6.4 * columns, 4.4 * rows), dpi=150, layout="constrained")
    for place, lines in enumerate(panels.values(), 1):
        methods = list(lines.values())
        _draw_panel(
            figure.add_subplot(rows, columns, place),
            [(_line_label(each, methods), each) for each in methods],
        )
    if out is not None and suffix:
        with replacing(out) as scratch:
            figure.savefig(scratch, format=suffix[1:])
    # A notebook draws figures by itself only once pyplot has been used.
    figure._repr_png_ = partial(_as_png, figure)  # type: ignore[attr-defined]
    return figure


def compare_curves(methods: dict[str, list[Path]]) -> Array:
    """An RGB picture of the measure that picks checkpoints, with a line for each method's run folders, by its name."""
    from matplotlib.figure import Figure

    metric = measure(
        [row for folders in methods.values() for folder in folders for row in read_log(folder)]
    )
    figure = Figure(figsize=(9, 4.4), layout="constrained")
    lines = [
        (printable(name), [_read_run(folder, metric) for folder in folders])
        for name, folders in methods.items()
    ]
    _draw_panel(figure.add_subplot(), lines)
    return np.asarray(Image.open(io.BytesIO(_as_png(figure, 150))).convert("RGB"))


def _as_png(figure: "Figure", dpi: int = 100) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=dpi)
    return picture.getvalue()


def _read_run(folder: Path, metric: str) -> _Run:
    plan, rows = read_plan(folder), read_log(folder)
    names = list({name: None for row in rows for name in row if name != "steps"})
    column = next((name for name in names if metric in (name, name.partition("/")[2])), None)
    if column is None:
        raise InputError(
            f"{folder} has no values of {brief(metric)}; its metrics are {', '.join(names) or 'missing'}"
        )
    points = np.array([(row["steps"], row[column]) for row in rows if column in row])
    rules = dict(plan["rules"])
    method = {
        "network": plan.get("network", "built-in"),
        "encoding": rules.pop("encoding", "default"),
    }
    method["curriculum"] = (
        ",".join(str(cards or "all") for cards in plan.get("curriculum", [])) or "none"
    )
    settings = method | {
        name: value for name, value in plan["settings"].items() if name != "keep_checkpoints"
    }
    game = described_game({"game": plan["game"], "rules": rules})
    return _Run(folder, game, plan["algo"], settings, column, *points.T)


def _draw_panel(axes: "Axes", lines: list[tuple[str, list[_Run]]]) -> None:
    from matplotlib.ticker import EngFormatter

    handles = []
    for index, (_, runs) in enumerate(lines):
        colour, style = f"C{index}", ("-", "--", ":")[index // 10 % 3]
        # Only steps that every run reached, or the mean would jump where one stops.
        steps = np.unique(np.concatenate([run.steps for run in runs]))
        steps = steps[
            (steps >= max(run.steps[0] for run in runs))
            & (steps <= min(run.steps[-1] for run in runs))
        ]
        values = np.array([np.interp(steps, run.steps, run.values) for run in runs])
        marker = "o" if len(steps) <= 30 else ""
        handles += axes.plot(
            steps, values.mean(0), color=colour, linestyle=style, marker=marker, markersize=3.5
        )
        if len(runs) > 1:
            axes.fill_between(
                steps, values.min(0), values.max(0), color=colour, alpha=0.18, linewidth=0
            )
            for run in runs:
                axes.plot(run.steps, run.values, color=colour, alpha=0.35, linewidth=0.6)
    first = lines[0][1][0]
    axes.set(title=str(first.game).capitalize(), xlabel="steps", xlim=(0, None), axisbelow=True)
    axes.set_ylabel(_metric_label(first), parse_math=False)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(color="#e1e4f1")
    axes.spines[["top", "right"]].set_visible(False)
    for text in axes.legend(handles, [label for label, _ in lines], fontsize="small").get_texts():
        text.set_parse_math(False)


def _metric_label(run: _Run) -> str:
    if run.metric != SCORE:
        return printable(run.metric)
    if len(run.game.seats) > 1:
        return "score against heuristic"
    return "win rate" if run.game.rules["wrap"] else "share of cards played"


def _line_label(runs: list[_Run], lines: list[list[_Run]]) -> str:
    """The method, and what sets this line apart from others of that method."""
    run = runs[0]
    others = [other[0] for other in lines if other[0].algo == run.algo]
    apart = [
        f"{name}={value}"
        for name, value in run.settings.items()
        if any(other.settings.get(name) != value for other in others)
    ]
    if len(apart) > _SETTINGS_NAMED:
        folder = run.folder.parent if run.folder.name.startswith("seed-") else run.folder
        apart = [*(each for each in apart if each.startswith("network=")), f"({folder})"]
    seeds = f": mean and range of {len(runs)} runs" if len(runs) > 1 else ""
    return printable(" ".join([run.algo, *apart]) + seeds)
