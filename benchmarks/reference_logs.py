"""Packing a task's run folders into two files for the repository, and unpacking them again.

    METHOD/seed-N/run.json      <->  runs.json: a list with a line for each run, which adds `method`
    METHOD/seed-N/progress.csv  <->  progress.csv: every run's rows, which add `method` and `seed`

Numbers are copied as text, so no digit is lost. `reference.py` is the command that uses this.
"""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from blackhole_rl.core.files import write_file

PLAN = "run.json"
PLANS = "runs.json"
LOG = "progress.csv"

Row = dict[str, str]  # a line of a CSV file, by column


def pack(runs: Path, packed: Path) -> None:
    """Gather the plan and log of every run folder `runs/METHOD/seed-N` in the folder `packed`."""
    plans = []
    rows = []
    for plan_file in sorted(runs.glob(f"*/seed-*/{PLAN}")):
        run = plan_file.parent
        method = run.parent.name
        plan = json.loads(plan_file.read_text("utf-8"))
        plans.append({"method": method, **plan})
        for row in read_rows(run / LOG):
            rows.append({"method": method, "seed": str(plan["seed"]), **row})

    write_json_list(packed / PLANS, plans)
    write_rows(packed / LOG, rows)


def unpack(packed: Path, runs: Path) -> None:
    """Undo `pack`. The run folders have no weights, but `blackhole plot` can draw them."""
    rows_by_run: dict[tuple[str, int], list[Row]] = {}
    for row in read_rows(packed / LOG):
        method = row.pop("method")
        seed = int(row.pop("seed"))
        rows_by_run.setdefault((method, seed), []).append(row)

    for plan in json.loads((packed / PLANS).read_text("utf-8")):
        method = plan.pop("method")
        seed = plan["seed"]
        run = runs / method / f"seed-{seed}"
        write_file(run / PLAN, json.dumps(plan, indent=2))
        write_rows(run / LOG, rows_by_run[method, seed])


def read_rows(path: Path) -> list[Row]:
    """Read a CSV file. A row lacks the columns in which its cell is empty."""
    rows = []
    with path.open(encoding="utf-8", newline="") as file:
        for line in csv.DictReader(file):
            rows.append({column: cell for column, cell in line.items() if cell})
    return rows


def write_rows(path: Path, rows: Sequence[Row]) -> None:
    """Write a CSV file with every column that any row has. Algorithms log different metrics."""
    columns: list[str] = []
    for row in rows:
        columns += [column for column in row if column not in columns]

    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_file(path, text.getvalue())


def write_json_list(path: Path, items: Sequence[Mapping[str, object]]) -> None:
    """Write a JSON list with an item on each line, so that a diff shows which changed."""
    lines = ",\n".join(json.dumps(item) for item in items)
    write_file(path, f"[\n{lines}\n]\n")
