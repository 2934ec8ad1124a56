"""A tournament as one HTML page."""

import math
from typing import Any

import numpy as np

from ...envs.game import Game
from ...envs.record import Record, link_fragment
from ...envs.registry import described_game
from ..pencil.mistakes import JUDGED_FROM
from ..registry import REFEREES
from ..results import DecisiveMistake, Tournament
from .scenes import verdict
from .templates import picture_address, render

_MOST_PICTURES = 6  # of mistakes, and of faults
_PAGE = "http://127.0.0.1:8000/"  # where `blackhole serve` listens unless told otherwise
Row = dict[str, Any]


def report_page(summary: Tournament) -> str:
    game, rows = described_game(summary), summary["standings"]
    measure = REFEREES[game.name].measure(game)
    faulty = [row for row in rows if row["first_fault"]]
    return render(
        "tournament.html",
        **summary,
        variant=str(game),
        measure=measure,
        judged_from=game.actions
        - summary["settings"].get("judge_from", game.actions - JUDGED_FROM),
        cells={
            (cell["agent"], cell["opponent"]): _cell(cell, measure)
            for cell in summary["cross_table"]
        },
        chart=_chart(rows, measure),
        scenes=[_mistake(mistake) for mistake in _choose(summary["mistakes"], rows)],
        faults=[
            (row, _fault(game, row) if count < _MOST_PICTURES else None)
            for count, row in enumerate(faulty)
        ],
    )


def _cell(cell: Row, measure: str) -> Row:
    """`lead` is 1 or -1 where the interval shows who is better, and otherwise 0."""
    key, even = ("score", 0.5) if measure == "rating" else (f"{measure}_difference", 0)
    low, high = interval = cell[f"{key}_interval"]
    return cell | {
        "value": cell[key],
        "interval": interval,
        "lead": int(low > even) - int(high < even),
    }


def _chart(rows: list[Row], measure: str) -> Row:
    """Points and ticks, placed as percentages of the axes. Time is on a logarithmic scale."""
    from matplotlib.ticker import MaxNLocator

    times = [math.log10(max(row["seconds_per_move"], 1e-9)) for row in rows]
    powers = range(math.floor(min(times)), math.floor(max(times)) + 2)
    bounds = [bound for row in rows for bound in row[f"{measure}_interval"]]
    levels = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(min(bounds), max(bounds)))

    def across(time: float) -> float:
        return round(100 * (time - powers[0]) / (len(powers) - 1), 2)

    def up(value: float) -> float:
        return round(float(100 * (value - levels[0]) / (levels[-1] - levels[0])), 2)

    return {
        "times": [(across(power), 10.0**power) for power in powers],
        "levels": [(up(level), level) for level in levels.tolist()],
        "points": [
            {
                "x": across(time),
                "y": up(row[measure]),
                "interval": [up(bound) for bound in row[f"{measure}_interval"]],
            }
            for time, row in zip(times, rows, strict=True)
        ],
    }


def _choose(mistakes: list[DecisiveMistake], rows: list[Row]) -> list[DecisiveMistake]:
    """One for each agent before a second for any, the strongest agents first, and none twice."""
    distinct: dict[object, DecisiveMistake] = {}
    for mistake in mistakes:
        game = mistake["game"]
        distinct.setdefault(
            (mistake["agent"], game.get("deal"), *game["moves"][: mistake["ply"] + 1]), mistake
        )
    own = [
        [mistake for mistake in distinct.values() if mistake["agent"] == row["agent"]]
        for row in rows
    ]
    return [each[turn] for turn in range(len(mistakes)) for each in own if turn < len(each)][
        :_MOST_PICTURES
    ]


def _mistake(mistake: DecisiveMistake) -> Row:
    record = Record.from_json(mistake["game"])
    game, position = record.game, record.positions()[mistake["ply"]]
    picture = picture_address(game.picture(position, [mistake["better"]]))
    link = _PAGE + link_fragment(record)
    played = game.describe_move(position, mistake["move"])
    return {
        **mistake,
        "picture": picture,
        "played": played,
        "verdict": verdict(game, mistake),
        "link": link,
    }


def _fault(game: Game, row: Row) -> str:
    return picture_address(
        game.picture(
            game.positions(row["first_fault"]["moves"], row["first_fault"].get("deal"))[-1]
        )
    )
