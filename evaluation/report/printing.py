"""Matplotlib figures, for files and notebooks. Matplotlib is slow to import, so each call does."""

import io
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...core.checks import one_of, printable
from ...core.files import PathLike, as_path, replacing
from .charts import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
GRID_COLOUR = "#e1e4f1"
DPI = 150

_DPI_IN_A_NOTEBOOK = 100
# In inches. A chart fits one column of a paper with little shrinking.
_CHART_WIDTH = 4
_CHART_HEIGHT = 3.2
_MARKERS = "osD^v"  # which tell the lines apart without colour
_TRUETYPE = 42  # publishers refuse the Type 3 fonts that Matplotlib embeds by default


def file_format(out: PathLike) -> str:
    """The format that a figure's file asks for by its ending."""
    endings = [f".{name}" for name in FORMATS]
    return one_of("the file's ending", as_path(out).suffix.lower(), endings).removeprefix(".")


def finish_figure(figure: "Figure", out: PathLike | None) -> "Figure":
    """Write a figure to any file `out`, and let a notebook show it."""
    from matplotlib import rc_context

    if out is not None:
        with replacing(out) as scratch, rc_context({"pdf.fonttype": _TRUETYPE}):
            figure.savefig(scratch, format=file_format(out))
    # A notebook draws figures by itself only once pyplot has been used.
    figure._repr_png_ = partial(_as_png, figure)  # type: ignore[attr-defined]
    return figure


def chart_figure(charts: Sequence[Chart]) -> "Figure":
    """Draw charts side by side."""
    from matplotlib.figure import Figure

    size = (_CHART_WIDTH * len(charts), _CHART_HEIGHT)
    figure = Figure(figsize=size, dpi=DPI, layout="constrained")
    for place, chart in enumerate(charts, start=1):
        _draw_chart(figure.add_subplot(1, len(charts), place), chart)
    return figure


def _draw_chart(axes: "Axes", chart: Chart) -> None:
    handles = []
    for line in chart.lines:
        marker = _MARKERS[(line.style or 0) % len(_MARKERS)] if line.has_marks else ""
        handles += axes.plot(line.x, line.y, color=line.colour, marker=marker, markersize=3.5)
        if line.band:
            lows, highs = zip(*line.band, strict=True)
            axes.fill_between(line.x, lows, highs, color=line.colour, alpha=0.18, linewidth=0)
    for guide in chart.guides:
        handles += axes.plot(guide.x, guide.y, color=guide.colour, linestyle="--", linewidth=1)

    axes.set(xlabel=chart.x_label, ylabel=chart.y_label, axisbelow=True)
    x_limits = axes.get_xlim()  # the data's, since a run often ends just past a round number
    axes.set_xticks(chart.x_axis.ticks, chart.x_axis.labels)
    axes.set_xlim(x_limits)
    axes.set_yticks(chart.y_axis.ticks, chart.y_axis.labels)
    axes.grid(color=GRID_COLOUR)
    axes.spines[["top", "right"]].set_visible(False)

    labels = [printable(line.label) for line in [*chart.lines, *chart.guides]]
    legend = axes.legend(handles, labels, fontsize="small")
    for text in legend.get_texts():
        text.set_parse_math(False)  # or a dollar sign in a name would start a formula


def _as_png(figure: "Figure") -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=_DPI_IN_A_NOTEBOOK)
    return buffer.getvalue()
