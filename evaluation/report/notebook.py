"""Results that show as tables in a notebook, and are otherwise plain dicts."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import TypeVar, cast

Result = TypeVar("Result", bound=Mapping[str, object])
Rows = Sequence[Mapping[str, object]]

# A table shows those of these that its rows have, in this order.
_COLUMNS = (
    "name",
    "agent",
    "opponent",
    "seeds",
    "rating",
    "games",
    "wins",
    "draws",
    "losses",
    "score",
    "interval",
    "method",
    "other",
    "difference",
    "difference_interval",
    "winner",
    "win_rate",
    "accuracy",
    "of_winnable",
    "mean_cards",
    "regret",
    "redealt",
    "illegal_moves",
    "unreadable_answers",
    "errors",
)


class _Displayed(dict[str, object]):
    """A dict with the method by which IPython asks an object for its HTML."""

    tables: Sequence[Rows] = ()

    def _repr_html_(self) -> str:
        return "".join(_html_table(rows) for rows in self.tables if rows)


def displayed(result: Result, *tables: Rows) -> Result:
    """A copy of `result` that a notebook shows as these tables."""
    copy = _Displayed(result)
    copy.tables = tables
    return cast(Result, copy)


def _html_table(rows: Rows) -> str:
    columns = [name for name in _COLUMNS if any(row.get(name) is not None for row in rows)]
    headings = "".join(f"<th>{_heading(name, rows[0].get(name))}</th>" for name in columns)
    lines = [f"<tr>{headings}</tr>"]
    for row in rows:
        cells = "".join(f"<td>{escape(_cell_text(row.get(name)))}</td>" for name in columns)
        lines.append(f"<tr>{cells}</tr>")
    return "<table>" + "".join(lines) + "</table>"


def _heading(name: str, value: object) -> str:
    words = name.replace("_", " ")
    if isinstance(value, Mapping) and value.get("hindsight"):
        return f"{words} (hindsight)"
    return words


def _cell_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Mapping):  # a share or a mean, with its counts and interval
        value = value["rate"] if "rate" in value else value["mean"]
    if isinstance(value, list | tuple):  # an interval
        return " to ".join(_cell_text(end) for end in value)
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value)
