"""`blackhole evaluate`."""

from typing import Annotated, Any

import typer

from .options import AgentSpec, Deals, Hidden, Json, Rows, Seed, Wrap
from .output import percent, report, say, table, working

app = typer.Typer(help="Measure one agent.", rich_markup_mode=None)


@app.command()
def pencil(
    agent: AgentSpec,
    against: Annotated[
        list[str] | None, typer.Option(help="An opponent; may be repeated. Default: each baseline.")
    ] = None,
    games: Annotated[int, typer.Option(help="Games against each opponent.")] = 1000,
    opening: Annotated[int | None, typer.Option(help="Random moves before the agents take over. Default: 4.")] = None,
    rows: Rows = 6,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Play varied openings, each from both sides."""
    from ..evaluation import evaluate_pencil

    with working("Evaluating") as progress:
        result = evaluate_pencil(agent, against, games=games, seed=seed, rows=rows, opening=opening, progress=progress)
    report(result, as_json, show_pencil)


@app.command()
def solitaire(
    agent: AgentSpec,
    deals: Deals = "1-1000",
    baselines: Annotated[bool, typer.Option(help="Whether the baselines play the same deals.")] = True,
    hidden: Hidden = False,
    wrap: Wrap = True,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Play numbered deals, beside the baselines."""
    from ..agents.loading import BASELINES
    from ..evaluation import evaluate_solitaire

    beside = BASELINES if baselines else ()
    with working("Evaluating") as progress:
        result = evaluate_solitaire(agent, deals, beside=beside, seed=seed, hidden=hidden, wrap=wrap, progress=progress)
    report(result, as_json, show_solitaire)


def show_pencil(result: dict[str, Any]) -> None:
    """A line for each seat, since columns for them would not fit a terminal of 80."""

    def line(name: str, row: dict[str, Any]) -> tuple[object, ...]:
        results, score = "{wins}-{draws}-{losses}".format(**row), percent(row["score"], row["score_interval"])
        return name, results, score, f"{row['mean_margin']:+.1f}", row["distinct_games"], row.get("illegal_moves", "")

    lines = []
    for row in result["opponents"]:
        lines.append(line(row["opponent"], row))
        lines += [line(f"  as {seat}", part) for seat, part in row["seats"].items() if part["games"]]
    say(f"{result['agent']} at the pencil game (wins-draws-losses; 95% intervals in brackets)")
    table(("against", "results", "score", "margin", "distinct", "illegal"), lines)
    for row in result["opponents"]:
        _show_faults(result["agent"], row)
        _show_faults(row["opponent"], row["opponent_faults"])
    if result["unproved_moves"]:
        say(f"perfect had no time to prove {result['unproved_moves']:,} of its moves.")


def show_solitaire(result: dict[str, Any]) -> None:
    say(f"Solitaire, deals {result['deals']} (95% intervals in brackets)")
    table(
        ("agent", "wins", "win rate", "mean cards", "illegal"),
        (
            (
                row["agent"],
                row["wins"],
                percent(row["win_rate"], row["win_rate_interval"]),
                "{:.1f} ({:.1f}-{:.1f})".format(row["mean_cards"], *row["mean_cards_interval"]),
                row["illegal_moves"],
            )
            for row in (result, *result["beside"])
        ),
    )
    for row in (result, *result["beside"]):
        _show_faults(row["agent"], row)


def _show_faults(name: str, faults: dict[str, Any]) -> None:
    """Without this, an agent that crashes would look like one that plays badly."""
    if faults["first_fault"]:
        count = faults["illegal_moves"] + faults["errors"]
        say(f"{name} forfeited {count:,} of its games. The first: {faults['first_fault']['message']}")
