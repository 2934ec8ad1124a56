"""`blackhole evaluate`."""

from collections.abc import Mapping
from string import ascii_lowercase
from typing import Annotated, Any

import typer

from .options import (
    AgentSpec,
    Analysis,
    Deals,
    Hidden,
    Json,
    JudgeFrom,
    KeepGoing,
    MoveTime,
    Network,
    Opening,
    Positions,
    Ray,
    Rows,
    Seed,
    Workers,
    Wrap,
    given,
)
from .output import percent, report, say, share, table, working

app = typer.Typer(help="Measure one agent.", rich_markup_mode=None)
commands = typer.Typer()
commands.add_typer(app, name="evaluate")
_LOST_DEALS_SHOWN = 3


@app.command()
def pencil(
    agent: AgentSpec,
    against: Annotated[
        list[str] | None, typer.Option(help="An opponent; may be repeated. Default: each baseline.")
    ] = None,
    games: Annotated[int, typer.Option(help="Games against each opponent.")] = 1000,
    opening: Opening = None,
    rows: Rows = 6,
    analysis: Analysis = True,
    positions: Positions = None,
    judge_from: JudgeFrom = None,
    move_time: MoveTime = None,
    keep_going: KeepGoing = False,
    network: Network = None,
    seed: Seed = 0,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Play varied openings, each from both sides."""
    from ..evaluation import evaluate_pencil

    options = given(
        games=games, opening=opening, rows=rows, analysis=analysis, positions=positions, seed=seed
    )
    options |= given(move_time=move_time, keep_going=keep_going, network=network)
    with working("Evaluating") as progress:
        result = evaluate_pencil(
            agent,
            against,
            judge_from=judge_from,
            workers=workers,
            ray=ray,
            progress=progress,
            **options,
        )
    report(result, as_json, show_pencil)


@app.command()
def solitaire(
    agent: AgentSpec,
    deals: Deals = "1-1000",
    baselines: Annotated[
        bool, typer.Option(help="Whether the baselines play the same deals.")
    ] = True,
    hidden: Hidden = False,
    wrap: Wrap = True,
    analysis: Analysis = True,
    move_time: MoveTime = None,
    keep_going: KeepGoing = False,
    network: Network = None,
    seed: Seed = 0,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Play numbered deals, beside the baselines."""
    from ..evaluation import evaluate_solitaire

    options = given(
        beside=None if baselines else (), hidden=hidden, wrap=wrap, analysis=analysis, seed=seed
    )
    options |= given(move_time=move_time, keep_going=keep_going, network=network)
    with working("Evaluating") as progress:
        result = evaluate_solitaire(
            agent, deals, workers=workers, ray=ray, progress=progress, **options
        )
    report(result, as_json, show_solitaire)


def show_pencil(result: Mapping[str, Any]) -> None:
    """A line for each seat, since columns for them would not fit a terminal of 80."""

    def line(name: str, row: Mapping[str, Any]) -> tuple[object, ...]:
        results, score = (
            "{wins}-{draws}-{losses}".format(**row),
            percent(row["score"], row["score_interval"]),
        )
        return (
            name,
            results,
            score,
            f"{row['mean_margin']:+.1f}",
            row["distinct_games"],
            row.get("illegal_moves", ""),
        )

    lines = []
    for row in result["opponents"]:
        lines.append(line(row["opponent"], row))
        lines += [
            line(f"  as {seat}", part) for seat, part in row["seats"].items() if part["games"]
        ]
    say(f"{result['agent']} at the pencil game (wins-draws-losses; 95% intervals in brackets)")
    table(("against", "results", "score", "margin", "distinct", "illegal"), lines)
    show_times(
        {result["agent"]: result["seconds_per_move"]}
        | {row["opponent"]: row["opponent_seconds_per_move"] for row in result["opponents"]}
    )
    if thrown := [row["thrown"] for row in result["opponents"] if row["thrown"]]:
        wins, draws = (sum(each[kind] for each in thrown) for kind in ("wins", "draws"))
        counts = f"{wins:,} wins and {draws:,} draws in {result['games']:,} games"
        say(f"Given up by blunders, from move {result['judged_from'] + 1} on: {counts}")
    if accuracy := result["accuracy"]:
        say(f"Accuracy on {accuracy['of']:,} solved positions: {share(accuracy)}")
        say(
            "  " + ", ".join(f"{stage} {share(part)}" for stage, part in accuracy["stages"].items())
        )
        say(
            f"Won starts converted against perfect: {share(result['conversion'])} of {result['conversion']['of']}"
        )
    for row in result["opponents"]:
        show_faults(result["agent"], row)
        show_faults(row["opponent"], row["opponent_faults"])
    show_unproved(result["unproved_moves"])


def show_solitaire(result: Mapping[str, Any]) -> None:
    say(f"Solitaire, deals {result['deals']} (95% intervals in brackets)")
    show_solitaire_rows([result, *result["beside"]])
    if lost := result["lost_deals"]:
        say(f"{result['agent']} lost {len(lost):,} winnable deals (--json lists them all):")
        for mistake in lost[:_LOST_DEALS_SHOWN]:
            cause = "a forfeit"
            if mistake["move"] is not None:
                cause = f"fan {ascii_lowercase[mistake['move']]}, where {ascii_lowercase[mistake['better']]} wins"
            say(f"  deal {mistake['deal']}, at move {mistake['ply'] + 1}: {cause}")


def show_solitaire_rows(rows: list[Mapping[str, Any]]) -> None:
    def line(row: Mapping[str, Any]) -> tuple[object, ...]:
        cards = "{:.1f} ({:.1f}-{:.1f})".format(row["mean_cards"], *row["mean_cards_interval"])
        wins = row["wins"], percent(row["win_rate"], row["win_rate_interval"])
        return (
            row["agent"],
            *wins,
            share(row["of_winnable"], interval=False),
            cards,
            row["illegal_moves"],
        )

    table(("agent", "wins", "win rate", "of winnable", "mean cards", "illegal"), map(line, rows))
    if ceiling := rows[0]["ceiling"]:
        say(
            f"Ceiling: {ceiling['count']:,} deals ({ceiling['rate']:.1%}) can be won with every card in view"
        )
    show_times({row["agent"]: row["seconds_per_move"] for row in rows})
    for row in rows:
        show_faults(row["agent"], row)


def show_times(seconds: dict[str, float]) -> None:
    say(
        "Milliseconds a move: "
        + ", ".join(f"{agent} {1000 * each:.3g}" for agent, each in seconds.items())
    )


def show_faults(name: str, faults: Mapping[str, Any]) -> None:
    """Without this, an agent that crashes would look like one that plays badly."""
    if fault := faults["first_fault"]:
        deal = f"in deal {fault['deal']} " if "deal" in fault else ""
        count = faults["illegal_moves"] + faults["errors"]
        where = f"{deal}after moves [{' '.join(map(str, fault['moves']))}]"
        say(f"{name} forfeited {count:,} of its games. The first: {fault['message']}")
        for line in (where, *fault.get("traceback", "").splitlines()):
            say(f"  {line}")


def show_unproved(moves: int) -> None:
    if moves:
        say(f"perfect had no time to prove {moves:,} of its moves.")
