"""Line charts as plain data. chart.html draws one in a page, and printing.py on paper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...core.intervals import Interval

# They show on a light page and on a dark one. The most distinct come first.
_COLOURS = (
    "#3d8bdb",
    "#e07b1a",
    "#17a07e",
    "#cc5fa0",
    "#b8a200",
    "#8a6fe0",
    "#d6453d",
    "#3fc5d8",
    "#9c6b45",
    "#7cc242",
    "#f096a0",
    "#5f7d8c",
)
_GREY = "#8a90ad"

_MOST_GAPS = 5  # between an axis's ticks
_FLAT_SPAN = 0.1  # of an axis whose values are all the same
_ROUND_FACTORS = (1, 2, 5, 10)
_MOST_MARKED_POINTS = 30
_PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3}


@dataclass(frozen=True)
class Line:
    label: str
    style: int | None  # a method has the same in every chart. None is for what is no method
    x: Sequence[float]
    y: Sequence[float]
    band: Sequence[Interval] = ()  # at each point, if it has one

    @property
    def colour(self) -> str:
        return _GREY if self.style is None else _COLOURS[self.style % len(_COLOURS)]

    @property
    def has_marks(self) -> bool:
        return len(self.x) <= _MOST_MARKED_POINTS


@dataclass(frozen=True)
class Axis:
    """An axis that runs from its first tick to its last."""

    ticks: list[float]

    @staticmethod
    def round_about(values: Sequence[float]) -> "Axis":
        """An axis of round numbers that takes in all the values."""
        low = min(values)
        high = max(values)
        if high == low:
            high = low + _FLAT_SPAN
        least_gap = (high - low) / _MOST_GAPS
        power = 10.0 ** math.floor(math.log10(least_gap))
        gap = next(factor * power for factor in _ROUND_FACTORS if factor * power >= least_gap)
        counts = range(math.floor(low / gap), math.ceil(high / gap) + 1)
        return Axis([count * gap for count in counts])

    @property
    def labels(self) -> list[str]:
        """The ticks as text, such as "0.25" or "200k"."""
        for prefix, size in _PREFIXES.items():
            if self.ticks[-1] >= size:
                return [f"{tick / size:g}{prefix}" if tick else "0" for tick in self.ticks]
        return [f"{tick:g}" for tick in self.ticks]

    def place(self, value: float) -> float:
        """How far along the axis a value lies, as a percentage."""
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    lines: Sequence[Line]
    guides: Sequence[Line] = ()  # dashed, for the lines to be read against

    @cached_property
    def x_axis(self) -> Axis:
        return Axis.round_about([x for line in [*self.lines, *self.guides] for x in line.x])

    @cached_property
    def y_axis(self) -> Axis:
        values: list[float] = []
        for line in [*self.lines, *self.guides]:
            values += line.y
            values += [end for interval in line.band for end in interval]
        return Axis.round_about(values)
