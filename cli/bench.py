"""`blackhole bench` and `blackhole exploit`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from ..core.checks import one_of
from .options import (
    AgentSpec,
    Analysis,
    Json,
    KeepGoing,
    MoveTime,
    Network,
    OwnFolder,
    Ray,
    Redeal,
    ResultsFolder,
    Seed,
    Trust,
    Workers,
)
from .output import new_folder, print_json, say, table, working

if TYPE_CHECKING:
    from ..evaluation.benchmark.results import Bench
    from ..evaluation.pencil.exploit import Exploit

commands = Typer()

_log = logging.getLogger("blackhole_rl")


@commands.command()
def bench(
    task: Annotated[
        str,
        Argument(
            help="pencil, solitaire-18, solitaire-33, solitaire, solitaire-hidden or "
            "solitaire-hidden-24."
        ),
    ],
    methods: Annotated[
        list[str],
        Argument(
            help="Agents, or folders from --seeds. "
            "Those with one NAME= label are one method's seeds."
        ),
    ],
    positions: Annotated[
        int | None,
        Option(help="For slow agents: play only a fixed, fair sample of this many starts."),
    ] = None,
    redeal: Redeal = None,
    out: ResultsFolder = None,
    curve_points: Annotated[
        int,
        Option(help="The most kept checkpoints of a run to score. Each costs as much as a seed."),
    ] = 5,
    analysis: Analysis = True,
    figures: Annotated[
        str | None,
        Option(help="Also save the report's charts for print, as pdf, svg or png."),
    ] = None,
    move_time: MoveTime = None,
    own_folder: OwnFolder = False,
    keep_going: KeepGoing = False,
    trust: Trust = None,
    network: Network = None,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Score methods on a fixed task, across their seeds."""
    from .. import evaluation
    from ..evaluation.benchmark.figures import charts
    from ..evaluation.report.printing import FORMATS

    if figures is not None:
        one_of("figures", figures, FORMATS)
    folder = out or new_folder("bench")
    with working("Scoring") as progress:
        result = evaluation.bench(
            task,
            methods,
            positions=positions,
            redeal=redeal,
            out=folder,
            curve_points=curve_points,
            analysis=analysis,
            move_time=move_time,
            own_folder=own_folder,
            keep_going=keep_going,
            trust=trust or (),
            network=network,
            workers=workers,
            ray=ray,
            progress=progress,
        )
    if figures is not None:
        if not charts(result):
            _log.warning("No figure was saved, as there are no curves and no analysis to draw.")
        for chart in charts(result):
            evaluation.plot_bench(result, folder / f"{chart}.{figures}", chart=chart)
    if as_json:
        print_json(result)
    else:
        _show_bench(result, folder)


def _show_bench(result: "Bench", folder: Path) -> None:
    from ..evaluation.benchmark.tables import notes, tables, title, verdict

    say(f"{title(result)} Brackets hold 95% intervals.")
    for scores in tables(result):
        table(scores.headings, scores.rows)
    for sentence in [verdict(result), *notes(result)]:
        if sentence:
            say(sentence)
    say(f"Report and results: {folder}")


@commands.command()
def exploit(
    agent: AgentSpec,
    depth: Annotated[
        int,
        Option(help="How many of its moves to check against every reply, at most 5."),
    ] = 3,
    time_limit: Annotated[
        float,
        Option(help="Seconds to search beyond that, with random replies."),
    ] = 20,
    out: Annotated[
        Path | None,
        Option(help="A file for the line, as a saved game. Default: under runs/."),
    ] = None,
    move_time: MoveTime = None,
    own_folder: OwnFolder = False,
    network: Network = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Find how a pencil agent gives away the first player's forced win."""
    from .. import evaluation

    file = out or new_folder("exploit") / "line.json"
    with working("Trying replies") as progress:
        result = evaluation.exploit(
            agent,
            depth,
            time_limit=time_limit,
            out=file,
            move_time=move_time,
            own_folder=own_folder,
            network=network,
            seed=seed,
            progress=progress,
        )
    if as_json:
        print_json(result)
    else:
        _show_exploit(result, file)


def _show_exploit(result: "Exploit", file: Path) -> None:
    from ..envs import make_game
    from ..envs.common import place_name
    from ..evaluation.report.scenes import verdict

    say(
        f"Moves of {result['agent']} that are proved to keep the win against every reply: "
        f"{result['safe_depth']}"
    )

    if result["line"] is None:
        say(f"No line gave the win away, in {result['positions']:,} positions.")
    else:
        kind = "A shortest line" if result["shortest"] else "A line, perhaps not the shortest,"
        moves = " ".join(place_name(move) for move in result["line"])
        say(f"{kind} that gives it away: {moves or 'the empty board'}")
        if result["mistake"]:
            say(verdict(make_game("pencil"), result["mistake"]))
        if result["fault"]:
            say(f"It then forfeits: {result['fault']['message']}")
        say(f"To see it: blackhole replay {file}, or open that file in the page.")

    if result["uses_chance"]:
        say(
            "Its moves depend on chance, if only to break ties. "
            f"This holds for --seed {result['seed']} alone."
        )
