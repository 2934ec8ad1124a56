"""Learning curves, drawn from run folders.

A panel holds the runs of one game. Within it, a line is a method: runs that differ only in seed.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...core.arrays import Floats
from ...core.checks import InputError, brief, printable
from ...core.files import PathLike
from ...envs.game import Game
from ...envs.registry import described_game
from .. import pooling
from ..runs import SCORE, Plan, Row, read_log, read_plan, run_folders
from .printing import DPI, GRID_COLOUR, file_format, finish_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# The log's exact measures, as an axis names them.
MEASURE_NAMES = {
    "evaluation/accuracy": "share of best moves",
    "evaluation/of_winnable": "share of winnable starts won",
    "evaluation/of_optimum": "share of the optimal chance kept",
}

# Sizes are in inches.
_PANEL_WIDTH = 6.4
_PANEL_HEIGHT = 4.4
_MOST_COLUMNS = 2

_COLOURS = 10  # Matplotlib's cycle. Each further round of it takes the next line style
_LINE_STYLES = ("-", "--", ":")
_MOST_MARKED_POINTS = 30
_MOST_SETTINGS_IN_A_LABEL = 3

_log = logging.getLogger("blackhole_rl")


@dataclass(frozen=True)
class _Run:
    """One run's curve, and what the run was."""

    folder: Path
    game: Game
    plan: Plan
    unfinished: str | None  # a warning, if it stopped short
    metric: str
    steps: Floats  # [checkpoints]
    values: Floats  # [checkpoints]


@dataclass(frozen=True)
class _Line:
    label: str
    runs: list[_Run]


def plot_curves(
    runs: PathLike | Sequence[PathLike], out: PathLike | None = None, *, metric: str = SCORE
) -> "Figure":
    """Draw learning curves, with a panel for each game and its rules.

    Runs that differ only in seed share a line, their mean, in a band from the lowest to the
    highest. The legend names any run that is unfinished.

    Args:
        runs: A run folder, a folder of seed-N run folders, or a list of either.
        out: A PNG, SVG or PDF file to write.
        metric: A column of progress.csv, with or without its prefix, such as "accuracy" or
            "train/value_loss".

    Returns:
        The Matplotlib figure, which a notebook shows as a picture.
    """
    from matplotlib.figure import Figure

    if out is not None:
        file_format(out)  # refuses a wrong ending before any work

    runs_by_game: dict[Game, list[_Run]] = {}
    for folder in run_folders(runs):
        run = _read_run(folder, metric)
        if run.unfinished:
            _log.warning("%s.", printable(run.unfinished))
        runs_by_game.setdefault(run.game, []).append(run)
    if not runs_by_game:
        raise InputError("there are no runs to plot")

    columns = min(len(runs_by_game), _MOST_COLUMNS)
    rows = math.ceil(len(runs_by_game) / columns)
    size = (_PANEL_WIDTH * columns, _PANEL_HEIGHT * rows)
    figure = Figure(figsize=size, dpi=DPI, layout="constrained")
    for place, runs_of_game in enumerate(runs_by_game.values(), start=1):
        _draw_panel(figure.add_subplot(rows, columns, place), _lines_by_method(runs_of_game))

    return finish_figure(figure, out)


# Reading runs.


def _read_run(folder: Path, metric: str) -> _Run:
    plan = read_plan(folder)
    log = read_log(folder)
    column = _find_column(metric, log, folder)
    rows = [row for row in log if column in row]

    # An encoding belongs to the method, so runs that differ in it share a panel.
    rules = {name: value for name, value in plan["rules"].items() if name != "encoding"}
    return _Run(
        folder=folder,
        game=described_game({"game": plan["game"], "rules": rules}),
        plan=plan,
        unfinished=pooling.unfinished(folder),
        metric=column,
        steps=np.array([row["steps"] for row in rows]),
        values=np.array([row[column] for row in rows]),
    )


def _find_column(metric: str, log: list[Row], folder: Path) -> str:
    """The first column whose name is `metric`, with or without a prefix such as "train/"."""
    columns: list[str] = []
    for row in log:
        columns += [name for name in row if name != "steps" and name not in columns]

    for column in columns:
        _, _, without_prefix = column.partition("/")
        if metric in (column, without_prefix):
            return column
    known = ", ".join(columns) or "missing"
    raise InputError(f"{folder} has no values of {brief(metric)}; its metrics are {known}")


# Grouping runs into lines.


def _lines_by_method(runs: list[_Run]) -> list[_Line]:
    """Pool each method's seeds. A copy of a run is left out."""
    groups: list[list[_Run]] = []
    for run in runs:
        same_method = [group for group in groups if _is_same_method(run, group)]
        if any(_is_copy(run, other) for group in same_method for other in group):
            _log.warning("%s", printable(f"{run.folder} repeats another run, and is drawn once."))
            continue
        # Another run with the same seed differs in something that run.json does not show.
        for group in same_method:
            if all(other.plan["seed"] != run.plan["seed"] for other in group):
                group.append(run)
                break
        else:
            groups.append([run])
    return [_Line(_label(seeds, groups), seeds) for seeds in groups]


def _is_same_method(run: _Run, group: list[_Run]) -> bool:
    return all(pooling.difference(run.plan, other.plan) is None for other in group)


def _is_copy(run: _Run, other: _Run) -> bool:
    """Whether one run of a method has the other's seed and curve."""
    if run.plan["seed"] != other.plan["seed"]:
        return False
    return np.array_equal(run.steps, other.steps) and np.array_equal(run.values, other.values)


def _label(seeds: list[_Run], groups: list[list[_Run]]) -> str:
    """The algorithm, and what sets this method apart from the panel's others of that algorithm."""
    run = seeds[0]
    algo = run.plan["algo"]
    rivals = [group[0] for group in groups if group is not seeds and group[0].plan["algo"] == algo]
    names_by_rival = [_differing_settings(run, rival) for rival in rivals]
    differences = []
    for name, value in pooling.method_settings(run.plan).items():
        if any(name in names for names in names_by_rival):
            differences.append(f"{name}={value}")

    has_a_twin = any(not names for names in names_by_rival)  # which no setting tells from it
    if has_a_twin or len(differences) > _MOST_SETTINGS_IN_A_LABEL:
        folder = run.folder.parent if run.folder.name.startswith("seed-") else run.folder
        differences = [text for text in differences if text.startswith("network")]
        differences.append(f"({folder})")

    label = " ".join([algo, *differences])
    if len(seeds) > 1:
        label += f": mean and range of {len(seeds)} runs"
    unfinished = [seed.folder.name for seed in seeds if seed.unfinished]
    if unfinished:
        label += f" ({', '.join(unfinished)} unfinished)"
    return printable(label)


def _differing_settings(run: _Run, other: _Run) -> set[str]:
    """The names of the settings that both runs have, with different values."""
    own = pooling.method_settings(run.plan)
    others = pooling.method_settings(other.plan)
    return {name for name in own if name in others and own[name] != others[name]}


# Drawing. Users' text is drawn with `parse_math` off, or a dollar sign would start a formula.


def _draw_panel(axes: "Axes", lines: list[_Line]) -> None:
    from matplotlib.ticker import EngFormatter

    handles = [_draw_line(axes, line.runs, index) for index, line in enumerate(lines)]

    any_run = lines[0].runs[0]
    axes.set(title=str(any_run.game).capitalize(), xlabel="steps", xlim=(0, None), axisbelow=True)
    axes.set_ylabel(_metric_label(any_run), parse_math=False)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(color=GRID_COLOUR)
    axes.spines[["top", "right"]].set_visible(False)

    legend = axes.legend(handles, [line.label for line in lines], fontsize="small")
    for text in legend.get_texts():
        text.set_parse_math(False)


def _draw_line(axes: "Axes", runs: list[_Run], index: int) -> "Line2D":
    """Draw the runs' mean and, if there are several, their range and each run. Returns the mean."""
    colour = f"C{index}"
    style = _LINE_STYLES[index // _COLOURS % len(_LINE_STYLES)]
    steps = _shared_steps(runs)
    values = np.array([np.interp(steps, run.steps, run.values) for run in runs])  # [runs, steps]

    marker = "o" if len(steps) <= _MOST_MARKED_POINTS else ""
    (mean_line,) = axes.plot(
        steps, values.mean(axis=0), color=colour, linestyle=style, marker=marker, markersize=3.5
    )
    if len(runs) > 1:
        lowest = values.min(axis=0)
        highest = values.max(axis=0)
        axes.fill_between(steps, lowest, highest, color=colour, alpha=0.18, linewidth=0)
        for run in runs:
            axes.plot(run.steps, run.values, color=colour, alpha=0.35, linewidth=0.6)
    return mean_line


def _shared_steps(runs: list[_Run]) -> Floats:
    """The checkpoints' steps that every run spans. Beyond them the mean would jump."""
    steps = np.unique(np.concatenate([run.steps for run in runs]))
    latest_start = max(run.steps[0] for run in runs)
    earliest_end = min(run.steps[-1] for run in runs)
    return steps[(steps >= latest_start) & (steps <= earliest_end)]


def _metric_label(run: _Run) -> str:
    if run.metric != SCORE:
        return MEASURE_NAMES.get(run.metric, printable(run.metric))
    if len(run.game.seats) > 1:
        return "score against heuristic"
    if run.game.rules["wrap"]:
        return "win rate"
    return "share of cards played"
