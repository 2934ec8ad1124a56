"""`blackhole evaluate`, and the ways of showing results that tournaments and the demo share."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from .odds import origin_text, show_hidden_findings, show_regrets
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
    OwnFolder,
    Positions,
    Ray,
    Reach,
    Redeal,
    Rows,
    Seed,
    Workers,
    Wrap,
)
from .output import percent, report, say, share, table, working

if TYPE_CHECKING:
    from ..evaluation.pencil.results import Counts, PencilEvaluation, SeatSummary
    from ..evaluation.results import Forfeits
    from ..evaluation.solitaire.results import LostDeal, SolitaireEvaluation, SolitaireStanding

_LOST_DEALS_SHOWN = 3

_games = Typer(help="Measure one agent.", rich_markup_mode=None)
commands = Typer()
commands.add_typer(_games, name="evaluate")


@_games.command()
def pencil(
    agent: AgentSpec,
    against: Annotated[
        list[str] | None,
        Option(help="An opponent; may be repeated. Default: each baseline."),
    ] = None,
    games: Annotated[int, Option(help="Games against each opponent.")] = 1000,
    opening: Opening = None,
    rows: Rows = 6,
    analysis: Analysis = True,
    positions: Positions = None,
    judge_from: JudgeFrom = None,
    move_time: MoveTime = None,
    own_folder: OwnFolder = False,
    keep_going: KeepGoing = False,
    network: Network = None,
    seed: Seed = 0,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Play varied openings, each from both sides."""
    from ..evaluation import evaluate_pencil

    with working("Evaluating") as progress:
        result = evaluate_pencil(
            agent,
            against,
            games=games,
            opening=opening,
            rows=rows,
            analysis=analysis,
            positions=positions,
            judge_from=judge_from,
            move_time=move_time,
            own_folder=own_folder,
            keep_going=keep_going,
            network=network,
            seed=seed,
            workers=workers,
            ray=ray,
            progress=progress,
        )
    report(result, as_json, show_pencil)


@_games.command()
def solitaire(
    agent: AgentSpec,
    deals: Deals = "1-1000",
    baselines: Annotated[bool, Option(help="Whether the baselines play the same deals.")] = True,
    hidden: Hidden = False,
    wrap: Wrap = True,
    cards: Annotated[
        int | None,
        Option(help="Play fixed starts this many cards from the end, which --deals then numbers."),
    ] = None,
    uniform: Annotated[
        bool,
        Option("--uniform", help="With --hidden and --cards: shuffle the face-down cards."),
    ] = False,
    redeal: Redeal = None,
    analysis: Analysis = True,
    reach: Reach = None,
    move_time: MoveTime = None,
    own_folder: OwnFolder = False,
    keep_going: KeepGoing = False,
    network: Network = None,
    seed: Seed = 0,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Play numbered deals, beside the baselines."""
    from ..evaluation import evaluate_solitaire

    with working("Evaluating") as progress:
        result = evaluate_solitaire(
            agent,
            deals,
            beside=None if baselines else (),
            hidden=hidden,
            wrap=wrap,
            cards=cards,
            uniform=uniform,
            redeal=redeal,
            analysis=analysis,
            reach=reach,
            move_time=move_time,
            own_folder=own_folder,
            keep_going=keep_going,
            network=network,
            seed=seed,
            workers=workers,
            ray=ray,
            progress=progress,
        )
    report(result, as_json, show_solitaire)


def show_pencil(result: "PencilEvaluation") -> None:
    agent = result["agent"]
    opponents = result["opponents"]

    say(f"{agent} at the pencil game (wins-draws-losses; 95% intervals in brackets)")
    _show_opponents(result)

    seconds = {agent: result["seconds_per_move"]}
    for row in opponents:
        seconds[row["opponent"]] = row["opponent_seconds_per_move"]
    show_times(seconds)

    _show_blunders(result)
    _show_accuracy(result)

    for row in opponents:
        show_faults(agent, row)
        show_faults(row["opponent"], row["opponent_faults"])
    show_unproved(result["unproved_moves"])


def _show_opponents(result: "PencilEvaluation") -> None:
    """Each seat has a line of its own, since columns for them would not fit a terminal of 80."""
    lines = []
    for row in result["opponents"]:
        lines.append([row["opponent"], *_result_cells(row), str(row["illegal_moves"])])
        for seat, summary in row["seats"].items():
            if summary["games"]:
                lines.append([f"  as {seat}", *_result_cells(summary), ""])
    table(["against", "results", "score", "margin", "distinct", "illegal"], lines)


def _result_cells(summary: "SeatSummary") -> list[str]:
    return [
        wins_draws_losses(summary),
        percent(summary["score"], summary["score_interval"]),
        f"{summary['mean_margin']:+.1f}",
        str(summary["distinct_games"]),
    ]


def wins_draws_losses(counts: "Counts") -> str:
    return f"{counts['wins']}-{counts['draws']}-{counts['losses']}"


def _show_blunders(result: "PencilEvaluation") -> None:
    blunders = [row["thrown"] for row in result["opponents"] if row["thrown"]]
    if not blunders:
        return
    wins = sum(thrown["wins"] for thrown in blunders)
    draws = sum(thrown["draws"] for thrown in blunders)
    say(
        f"Given up by blunders in {result['games']:,} games, "
        f"from move {result['judged_from'] + 1} on: wins {wins:,}, draws {draws:,}"
    )


def _show_accuracy(result: "PencilEvaluation") -> None:
    accuracy = result["accuracy"]
    conversion = result["conversion"]
    if accuracy is None:
        return
    stages = [f"{stage} {share(measured)}" for stage, measured in accuracy["stages"].items()]
    say(f"Accuracy on {accuracy['of']:,} solved positions: {share(accuracy)}")
    say("  " + ", ".join(stages))
    if accuracy["suite_version"] is None:
        say("  This board has no suite, so these are fixed, seeded positions of its own.")
    if conversion is not None:
        say(f"Won starts converted against perfect: {share(conversion)} of {conversion['of']}")


def show_solitaire(result: "SolitaireEvaluation") -> None:
    standings = [result, *result["beside"]]
    say(f"Solitaire, {_starts_text(result)} (95% intervals in brackets)")
    show_solitaire_standings(standings)

    if not result["rules"]["hidden"]:
        _show_lost_deals(result)
    elif result["rules"]["wrap"]:  # without it, there is no chance to give up
        show_regrets(standings)
        show_hidden_findings(result)


def _starts_text(result: "SolitaireEvaluation") -> str:
    rules = result["rules"]
    if "cards" not in rules:
        return deals_text(result["deals"], result)
    text = f"starts {result['deals']} with {rules['cards']} cards"
    if rules.get("uniform"):
        text += ", uniform"
    if result.get("redealt"):
        text += ", redealt"
    return text


def deals_text(deals: str, standing: "SolitaireStanding") -> str:
    """Such as "deals 1-1000", or "deals 1-1000, redealt"."""
    return f"deals {deals}, redealt" if standing.get("redealt") else f"deals {deals}"


def _show_lost_deals(result: "SolitaireEvaluation") -> None:
    lost_deals = result["lost_deals"]
    if lost_deals:
        say(f"{result['agent']} lost {len(lost_deals):,} winnable deals (--json lists them all):")
        for lost in lost_deals[:_LOST_DEALS_SHOWN]:
            say(f"  {origin_text(lost)}, at move {lost['ply'] + 1}: {_cause_of_loss(lost)}")


def _cause_of_loss(lost: "LostDeal") -> str:
    if lost["move"] is None or lost["better"] is None:
        return "a forfeit"
    return f"fan {ascii_lowercase[lost['move']]}, where {ascii_lowercase[lost['better']]} wins"


def show_solitaire_standings(standings: Sequence["SolitaireStanding"]) -> None:
    """Print a table of agents that played the same deals, with their times and faults."""
    headings = ["agent", "wins", "win rate", "of winnable", "mean cards", "illegal"]
    table(headings, [_solitaire_cells(row) for row in standings])

    ceiling = standings[0]["ceiling"]
    if ceiling:
        say(
            f"Ceiling: {ceiling['count']:,} deals ({ceiling['rate']:.1%}) "
            "can be won with every card in view"
        )
        if ceiling.get("hindsight"):
            say('  That and "of winnable" are hindsight: no player sees the face-down cards.')
    show_times({row["agent"]: row["seconds_per_move"] for row in standings})
    for row in standings:
        show_faults(row["agent"], row)


def _solitaire_cells(row: "SolitaireStanding") -> list[str]:
    low, high = row["mean_cards_interval"]
    return [
        row["agent"],
        str(row["wins"]),
        percent(row["win_rate"], row["win_rate_interval"]),
        share(row["of_winnable"], interval=False),
        f"{row['mean_cards']:.1f} ({low:.1f}-{high:.1f})",
        str(row["illegal_moves"]),
    ]


def show_times(seconds_per_move: dict[str, float]) -> None:
    times = [f"{agent} {1000 * seconds:.3g}" for agent, seconds in seconds_per_move.items()]
    say("Milliseconds a move: " + ", ".join(times))


def show_faults(agent: str, forfeits: "Forfeits") -> None:
    """Print an agent's first fault, so that crashing is not mistaken for playing badly."""
    from ..evaluation.stats.forfeits import total_forfeits

    fault = forfeits["first_fault"]
    if fault is None:
        return
    games = f"{total_forfeits(forfeits):,} of its games"
    if forfeits["unreadable_answers"]:
        games += f", {forfeits['unreadable_answers']:,} by an unreadable answer"
    say(f"{agent} forfeited {games}. The first: {fault['message']}")

    moves = " ".join(str(move) for move in fault["moves"])
    if "deal" in fault or "start" in fault:
        say(f"  in {origin_text(fault)} after moves [{moves}]")
    else:
        say(f"  after moves [{moves}]")
    for line in fault.get("traceback", "").splitlines():
        say(f"  {line}")


def show_unproved(moves: int) -> None:
    if moves:
        say(f"perfect had no time to prove {moves:,} of its moves.")
