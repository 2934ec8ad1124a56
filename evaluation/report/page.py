"""A tournament as one HTML page. This works out what to show, and tournament.html lays it out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...core.intervals import Interval
from ...envs.game import Game
from ...envs.registry import described_game
from ..pencil.mistakes import JUDGED_FROM
from ..registry import REFEREES
from ..results import Tournament
from ..stats.forfeits import total_forfeits
from .charts import Axis
from .scenes import fault_scenes, mistake_scenes
from .templates import render

# A row of either game's standings or cross-table. Which fields are read depends on the measure
# that ranks the agents: "rating", "win_rate" or "mean_cards".
Row = Mapping[str, Any]

_SHORTEST_SECONDS = 1e-9  # a time of zero has no logarithm


@dataclass(frozen=True)
class _Cell:
    """How one agent compares with another, in the cross-table."""

    value: float
    interval: Interval
    lead: Literal["better", "worse", "level"]  # "level" unless the interval shows otherwise
    details: Row


@dataclass(frozen=True)
class _Tick:
    place: float
    value: float


@dataclass(frozen=True)
class _Point:
    """An agent on the chart, with the ends of its interval. Each is a place on an axis."""

    x: float
    y: float
    y_low: float
    y_high: float


@dataclass(frozen=True)
class _Chart:
    """Strength, upward, against seconds a move on a logarithmic scale."""

    x_ticks: list[_Tick]
    y_ticks: list[_Tick]
    points: list[_Point]  # in the order of the standings


def report_page(summary: Tournament) -> str:
    """The HTML of a tournament's report, which needs no other file."""
    game = described_game(summary)
    measure = REFEREES[game.name].measure(game)
    cells = {(row["agent"], row["opponent"]): _cell(row, measure) for row in summary["cross_table"]}
    return render(
        "tournament.html",
        **summary,
        facts=_facts(summary),
        variant=str(game),
        measure=measure,
        judged_from=_empty_circles_judged(game, summary),
        cells=cells,
        total_forfeits=total_forfeits,
        verdict=_verdict(summary, cells),
        chart=_chart(summary["standings"], measure),
        mistake_scenes=mistake_scenes(summary),
        fault_scenes=fault_scenes(game, summary),
    )


def _verdict(summary: Tournament, cells: Mapping[tuple[str, str], _Cell]) -> str:
    """Name the first in the standings as the winner, if it is surely better than each other."""
    leader, *others = [row["agent"] for row in summary["standings"]]
    # In a gauntlet, the leader may not have met them all.
    met = [other for other in others if (leader, other) in cells]
    beaten = [other for other in met if cells[leader, other].lead == "better"]
    rivals = [other for other in others if other not in beaten]
    if not rivals:
        return f"{leader} is the winner: the cross-table shows it better than each other agent."
    return (
        f"There is no clear winner. {leader} comes first, "
        f"but the cross-table does not show it better than {' or '.join(rivals)}."
    )


def _facts(summary: Tournament) -> dict[str, object]:
    """The settings. A report is for passing round, so it keeps the seed of a redeal to itself."""
    facts = {**summary["settings"], **summary["rules"]}
    if "redeal" in facts:
        facts["redeal"] = "yes; job.json has the seed"
    return facts


def _empty_circles_judged(game: Game, summary: Tournament) -> int:
    """In the pencil game, the number of empty circles from which blunders were counted."""
    numbers_placed = summary["settings"].get("judge_from")
    if numbers_placed is None:
        return JUDGED_FROM
    return game.actions - numbers_placed


def _cell(row: Row, measure: str) -> _Cell:
    if measure == "rating":  # the two agents played each other
        field = "score"
        even = 0.5
    else:  # they played the same deals
        field = f"{measure}_difference"
        even = 0.0

    low, high = row[f"{field}_interval"]
    lead: Literal["better", "worse", "level"] = "level"
    if low > even:
        lead = "better"
    elif high < even:
        lead = "worse"
    return _Cell(value=row[field], interval=[low, high], lead=lead, details=row)


def _chart(standings: Sequence[Row], measure: str) -> _Chart:
    # Across, a tick at each power of ten.
    log_times = [math.log10(max(row["seconds_per_move"], _SHORTEST_SECONDS)) for row in standings]
    first_power = math.floor(min(log_times))
    last_power = math.floor(max(log_times)) + 1
    across = Axis([first_power, last_power])
    powers = range(first_power, last_power + 1)
    x_ticks = [_Tick(across.place(power), 10.0**power) for power in powers]

    # Upward, round numbers that take in every interval.
    intervals = [row[f"{measure}_interval"] for row in standings]
    upward = Axis.round_about([end for interval in intervals for end in interval])
    y_ticks = [_Tick(upward.place(level), level) for level in upward.ticks]

    points = []
    for row, log_time, (low, high) in zip(standings, log_times, intervals, strict=True):
        point = _Point(
            x=across.place(log_time),
            y=upward.place(row[measure]),
            y_low=upward.place(low),
            y_high=upward.place(high),
        )
        points.append(point)
    return _Chart(x_ticks, y_ticks, points)
