"""`blackhole tournament`."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from ..core.checks import printable
from .evaluate import show_faults, show_solitaire_rows, show_times, show_unproved
from .options import (
    Analysis,
    GameName,
    Json,
    JudgeFrom,
    KeepGoing,
    MaybeHidden,
    MaybeRows,
    MaybeWrap,
    MoveTime,
    Network,
    Opening,
    Positions,
    Ray,
    Seed,
    Workers,
    given,
)
from .output import new_folder, percent, report, say, share, table, working

commands = Typer()


@commands.command()
def tournament(
    game: GameName,
    agents: Annotated[list[str], Argument(help="Two or more agents. NAME=SPEC labels one.")],
    games: Annotated[
        int | None,
        Option(help="Pencil: games for each pairing (200). Solitaire: deals 1 to this (1,000)."),
    ] = None,
    deals: Annotated[
        str | None, Option(help="Solitaire: a range of deals, in place of --games.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            help="The folder for results. Give it again to resume. Default: a new one under runs/."
        ),
    ] = None,
    opening: Opening = None,
    rows: MaybeRows = None,
    hidden: MaybeHidden = None,
    wrap: MaybeWrap = None,
    analysis: Analysis = True,
    positions: Positions = None,
    gauntlet: Annotated[
        bool, Option("--gauntlet", help="Only the first agent meets each of the others.")
    ] = False,
    anchor: Annotated[
        str | None, Option(help="Pencil: the agent whose rating is 0. Default: the mean is.")
    ] = None,
    judge_from: JudgeFrom = None,
    move_time: MoveTime = None,
    keep_going: KeepGoing = False,
    network: Network = None,
    seed: Seed = 0,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Rank agents on the same games, and write a report."""
    from .. import evaluation

    options = given(
        games=games,
        deals=deals,
        opening=opening,
        positions=positions,
        rows=rows,
        hidden=hidden,
        wrap=wrap,
    )
    options |= given(
        analysis=analysis, seed=seed, workers=workers, ray=ray, out=out or new_folder("tournament")
    )
    options |= given(judge_from=judge_from, gauntlet=gauntlet, anchor=anchor)
    options |= given(move_time=move_time, keep_going=keep_going, network=network)
    try:
        with working("Playing") as progress:
            result = evaluation.tournament(game, agents, progress=progress, **options)
    except KeyboardInterrupt:
        if (options["out"] / "job.json").exists():
            print(
                printable(f"Stopped. To go on, give the same command with --out {options['out']}"),
                file=sys.stderr,
            )
        raise
    report(result, as_json, {"pencil": _show_pencil, "solitaire": _show_solitaire}[game])
    if not as_json:
        say(f"Report and results: {options['out']}")


def _show_pencil(result: Mapping[str, Any]) -> None:
    rows = result["standings"]
    say("Standings (95% intervals in brackets)")
    table(
        ("agent", "rating", "results", "score", "accuracy"),
        (
            (
                f"{place} {row['agent']}",
                "{:.0f} ({:.0f} to {:.0f})".format(row["rating"], *row["rating_interval"]),
                "{wins}-{draws}-{losses}".format(**row),
                percent(row["score"]),
                share(row["accuracy"]),
            )
            for place, row in enumerate(rows, 1)
        ),
    )
    say("Each row's score against each column")
    _cross_table(result, lambda cell: percent(cell["score"]))
    show_times({row["agent"]: row["seconds_per_move"] for row in rows})
    for row in rows:
        show_faults(row["agent"], row)
    show_unproved(sum(row["unproved_moves"] for row in rows))


def _show_solitaire(result: Mapping[str, Any]) -> None:
    def difference(cell: dict[str, Any]) -> str:
        low, high = cell[f"{measure}_difference_interval"]
        return f"{scale * cell[f'{measure}_difference']:+.1f}{' ' if low <= 0 <= high else '*'}"

    measure, scale = ("win_rate", 100) if result["rules"]["wrap"] else ("mean_cards", 1)
    say(f"Standings on deals {result['settings']['deals']} (95% intervals in brackets)")
    show_solitaire_rows(result["standings"])
    say(
        f"Each row's {measure.replace('_', ' ')} less each column's; * where the paired interval excludes zero"
    )
    _cross_table(result, difference)


def _cross_table(result: Mapping[str, Any], describe: Callable[[dict[str, Any]], str]) -> None:
    names = [row["agent"] for row in result["standings"]]
    cells = {(cell["agent"], cell["opponent"]): describe(cell) for cell in result["cross_table"]}
    table(
        ("", *(str(place) for place in range(1, len(names) + 1))),
        (
            (f"{place} {name}", *(cells.get((name, other), "") for other in names))
            for place, name in enumerate(names, 1)
        ),
    )
