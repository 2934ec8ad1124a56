"""A benchmark's charts, for its report and for print."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from ...core.checks import InputError, brief, one_of
from ...core.files import PathLike
from .. import runs
from ..report.charts import Chart, Line
from ..report.curves import MEASURE_NAMES
from ..report.printing import chart_figure, file_format, finish_figure
from .results import Bench
from .tasks import TASKS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_POINTS = 2  # one dot is no curve
_FEWEST_DECISIONS = 10  # behind a point. The mean of fewer is mostly noise

_WHY_MISSING = {
    "curve": "no method has two kept checkpoints, or agents at two steps",
    "regret": "analysis was off, or too few decisions were in the solver's reach",
    "values": "analysis was off, or no method predicts the exact values",
}


def plot_bench(result: Bench, out: PathLike | None = None, *, chart: str | None = None) -> "Figure":
    """Draw the charts of a benchmark's report, for print or for a notebook.

    Args:
        result: What `bench` returned, or its bench.json as `json.load` reads it.
        out: A PDF, SVG or PNG file to write.
        chart: "curve" for the score against steps, "regret" for regret by stage, or "values" for
            predicted against exact values. The default is all that the result has, side by side.

    Returns:
        The Matplotlib figure, which a notebook shows as a picture.
    """
    if not isinstance(result, Mapping) or not {"task", "methods"} <= result.keys():
        raise InputError(f"result must be what bench returns, not {brief(result)}")
    if out is not None:
        file_format(out)

    wanted = list(_WHY_MISSING) if chart is None else [one_of("chart", chart, _WHY_MISSING)]
    found = [each for name, each in charts(result).items() if name in wanted]
    if not found:
        reasons = "; ".join(_WHY_MISSING[name] for name in wanted)
        raise InputError(f"there is nothing to draw: {reasons}")
    return finish_figure(chart_figure(found), out)


def charts(result: Bench) -> dict[str, Chart]:
    """Those of the charts that have something to show, by name."""
    every = {"curve": _curve(result), "regret": _regret(result), "values": _values(result)}
    return {name: chart for name, chart in every.items() if chart.lines}


def validation_chart(result: Bench, folders: dict[str, list[Path]]) -> Chart | None:
    """What the runs logged, for those methods that have no curve on the task."""
    logs_of = {}
    for style, method in enumerate(result["methods"]):
        logs = [runs.read_log(folder) for folder in folders[method["name"]]]
        has_curve = len(method.get("curve", [])) >= _FEWEST_POINTS
        if logs and not has_curve and min(map(len, logs)) >= _FEWEST_POINTS:
            logs_of[style, method["name"]] = logs

    every_row = [row for logs in logs_of.values() for log in logs for row in log]
    measure = runs.measure(every_row)
    if not every_row or not all(measure in row for row in every_row):
        return None

    lines = []
    for (style, name), logs in logs_of.items():
        moments = list(zip(*logs, strict=False))  # as far as the shortest run got
        scores = [[row[measure] for row in rows] for rows in moments]
        line = Line(
            label=name,
            style=style,
            x=[fmean(row["steps"] for row in rows) for rows in moments],
            y=[fmean(by_seed) for by_seed in scores],
            band=[[min(by_seed), max(by_seed)] for by_seed in scores],
        )
        lines.append(line)

    is_pencil = result["task"] == "pencil"
    y_label = MEASURE_NAMES.get(measure, "score against heuristic" if is_pencil else "win rate")
    return Chart("training steps", f"{y_label}, in validation", lines)


def _curve(result: Bench) -> Chart:
    lines = []
    levels = []
    for style, method in enumerate(result["methods"]):
        curve = method.get("curve", [])
        if len(curve) >= _FEWEST_POINTS:
            line = Line(
                label=method["name"],
                style=style,
                x=[point["steps"] for point in curve],
                y=[point["score"] for point in curve],
                band=[point["interval"] for point in curve],
            )
            lines.append(line)
        else:
            levels.append((style, method))

    guides = []
    if lines:
        across = [0, max(line.x[-1] for line in lines)]
        for style, method in levels:
            guides.append(Line(method["name"], style, across, [method["score"]] * 2))
    measure = TASKS[one_of("task", result["task"], TASKS)].measure
    return Chart("training steps", measure, lines, guides)


def _regret(result: Bench) -> Chart:
    lines = []
    for style, analysis in enumerate(result.get("analysis", [])):
        stages = [stage for stage in analysis["stages"] if stage["decisions"] >= _FEWEST_DECISIONS]
        if stages:
            middles = [fmean(stage["plies"]) for stage in stages]
            regrets = [stage["regret"] for stage in stages]
            lines.append(Line(analysis["method"], style, middles, regrets))
    x_label = "numbers placed" if result["task"] == "pencil" else "cards played"
    return Chart(x_label, "mean regret of a move", lines)


def _values(result: Bench) -> Chart:
    lines = []
    for style, analysis in enumerate(result.get("analysis", [])):
        bins = [each for each in analysis["values"] if each["decisions"] >= _FEWEST_DECISIONS]
        if bins:
            predicted = [each["predicted"] for each in bins]
            exact = [each["exact"] for each in bins]
            lines.append(Line(analysis["method"], style, predicted, exact))

    is_chance = TASKS[result["task"]].has_face_down_cards
    quantity = "chance of winning" if is_chance else "value"
    scale = [0.0, 1.0] if is_chance else [-1.0, 1.0]
    diagonal = Line("calibrated", style=None, x=scale, y=scale)
    return Chart(f"predicted {quantity}", f"mean exact {quantity}", lines, [diagonal])
