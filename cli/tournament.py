"""`blackhole tournament`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from ..core.checks import printable
from .evaluate import (
    deals_text,
    show_faults,
    show_solitaire_standings,
    show_times,
    show_unproved,
    wins_draws_losses,
)
from .odds import show_regrets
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
    OwnFolder,
    Positions,
    Ray,
    Reach,
    Redeal,
    ResultsFolder,
    Seed,
    Trust,
    Workers,
    given,
)
from .output import new_folder, percent, print_json, say, share, table, working

if TYPE_CHECKING:
    from ..evaluation.pencil.results import PencilCell, PencilStanding
    from ..evaluation.results import Tournament
    from ..evaluation.solitaire.results import SolitaireCell, SolitaireStanding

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
        str | None,
        Option(help="Solitaire: a range of deals, in place of --games."),
    ] = None,
    out: ResultsFolder = None,
    opening: Opening = None,
    rows: MaybeRows = None,
    hidden: MaybeHidden = None,
    wrap: MaybeWrap = None,
    redeal: Redeal = None,
    analysis: Analysis = True,
    positions: Positions = None,
    gauntlet: Annotated[
        bool,
        Option("--gauntlet", help="Only the first agent meets each of the others."),
    ] = False,
    anchor: Annotated[
        str | None,
        Option(help="Pencil: the agent whose rating is 0. Default: the mean is."),
    ] = None,
    judge_from: JudgeFrom = None,
    reach: Reach = None,
    move_time: MoveTime = None,
    own_folder: OwnFolder = False,
    keep_going: KeepGoing = False,
    trust: Trust = None,
    network: Network = None,
    seed: Seed = 0,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Rank agents on the same games, and write a report."""
    from .. import evaluation

    folder = out or new_folder("tournament")
    rules = given(rows=rows, hidden=hidden, wrap=wrap)
    try:
        with working("Playing") as progress:
            result = evaluation.tournament(
                game,
                agents,
                games=games,
                deals=deals,
                redeal=redeal,
                out=folder,
                opening=opening,
                analysis=analysis,
                positions=positions,
                gauntlet=gauntlet,
                anchor=anchor,
                judge_from=judge_from,
                reach=reach,
                move_time=move_time,
                own_folder=own_folder,
                keep_going=keep_going,
                trust=trust or (),
                network=network,
                seed=seed,
                workers=workers,
                ray=ray,
                progress=progress,
                **rules,
            )
    except KeyboardInterrupt:
        if (folder / "job.json").exists():
            advice = f"Stopped. To go on, give the same command with --out {folder}"
            print(printable(advice), file=sys.stderr)
        raise

    if as_json:
        print_json(result)
        return
    if game == "pencil":
        _show_pencil(result)
    else:
        _show_solitaire(result)
    say(f"Report and results: {folder}")


def _show_pencil(result: "Tournament") -> None:
    standings: list[PencilStanding] = result["standings"]
    cells: list[PencilCell] = result["cross_table"]

    say("Standings (95% intervals in brackets)")
    lines = [_standing_cells(place, row) for place, row in enumerate(standings, start=1)]
    table(["agent", "rating", "results", "score", "accuracy"], lines)

    say("Each row's score against each column")
    scores = {(cell["agent"], cell["opponent"]): percent(cell["score"]) for cell in cells}
    _show_cross_table([row["agent"] for row in standings], scores)

    show_times({row["agent"]: row["seconds_per_move"] for row in standings})
    for row in standings:
        show_faults(row["agent"], row)
    show_unproved(sum(row["unproved_moves"] for row in standings))


def _standing_cells(place: int, row: "PencilStanding") -> list[str]:
    low, high = row["rating_interval"]
    return [
        f"{place} {row['agent']}",
        f"{row['rating']:.0f} ({low:.0f} to {high:.0f})",
        wins_draws_losses(row),
        percent(row["score"]),
        share(row["accuracy"]),
    ]


def _show_solitaire(result: "Tournament") -> None:
    standings: list[SolitaireStanding] = result["standings"]
    cells: list[SolitaireCell] = result["cross_table"]

    deals = deals_text(result["settings"]["deals"], standings[0])
    say(f"Standings on {deals} (95% intervals in brackets)")
    show_solitaire_standings(standings)
    if result["rules"]["wrap"]:
        show_regrets(standings)

    if result["rules"]["wrap"]:
        measure = "win rate"
        describe = _win_rate_difference
    else:  # no deal can be won
        measure = "mean cards"
        describe = _mean_cards_difference
    say(f"Each row's {measure} less each column's; * where the paired interval excludes zero")
    differences = {(cell["agent"], cell["opponent"]): describe(cell) for cell in cells}
    _show_cross_table([row["agent"] for row in standings], differences)


def _win_rate_difference(cell: "SolitaireCell") -> str:
    percentage_points = 100 * cell["win_rate_difference"]
    return _starred(percentage_points, cell["win_rate_difference_interval"])


def _mean_cards_difference(cell: "SolitaireCell") -> str:
    return _starred(cell["mean_cards_difference"], cell["mean_cards_difference_interval"])


def _starred(difference: float, interval: list[float]) -> str:
    """The difference, with a star if its interval excludes zero."""
    low, high = interval
    mark = " " if low <= 0 <= high else "*"
    return f"{difference:+.1f}{mark}"


def _show_cross_table(agents: list[str], cells: dict[tuple[str, str], str]) -> None:
    """Print `cells`, which are by agent and opponent. The columns are headed by place."""
    headings = [""]
    lines = []
    for place, agent in enumerate(agents, start=1):
        headings.append(str(place))
        against_each = [cells.get((agent, opponent), "") for opponent in agents]
        lines.append([f"{place} {agent}", *against_each])
    table(headings, lines)
