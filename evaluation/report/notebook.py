"""Results that show as tables in a notebook, and are otherwise plain dicts."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, TypeVar, cast

Result = TypeVar("Result", bound=Mapping[str, Any])
Rows = Sequence[Mapping[str, Any]]

_COLUMNS = (
    *(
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
        "win_rate",
    ),
    *("accuracy", "of_winnable", "mean_cards", "illegal_moves", "errors"),
)


class _Displayed(dict[str, Any]):
    tables: Sequence[Rows] = ()

    def _repr_html_(self) -> str:
        return "".join(map(_table, self.tables))


def displayed(result: Result, *tables: Rows) -> Result:
    shown = _Displayed(result)
    shown.tables = tables
    return cast(Result, shown)


def _table(rows: Rows) -> str:
    columns = [name for name in _COLUMNS if rows[0].get(name) is not None]
    lines = ["".join(f"<th>{name.replace('_', ' ')}</th>" for name in columns)]
    lines += ["".join(f"<td>{escape(_cell(row[name]))}</td>" for name in columns) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _cell(value: Any) -> str:
    value = value["rate"] if isinstance(value, Mapping) else value
    return f"{value:.4g}" if isinstance(value, float) else str(value)
