"""`blackhole bench` and `blackhole exploit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from .options import AgentSpec, Json, KeepGoing, MoveTime, Network, Ray, Seed, Workers, given
from .output import new_folder, report, say, table, working

if TYPE_CHECKING:
    from ..evaluation.benchmark.results import Bench
    from ..evaluation.pencil.exploit import Exploit

commands = Typer()


@commands.command()
def bench(
    task: Annotated[
        str, Argument(help="pencil, solitaire-18, solitaire-33, solitaire or solitaire-hidden.")
    ],
    methods: Annotated[
        list[str],
        Argument(
            help="Agents, or folders from --seeds. Those with one NAME= label are one method's seeds."
        ),
    ],
    out: Annotated[
        Path | None,
        Option(
            help="The folder for results. Give it again to resume. Default: a new one under runs/."
        ),
    ] = None,
    move_time: MoveTime = None,
    keep_going: KeepGoing = False,
    network: Network = None,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Score methods on a fixed task, across their seeds."""
    from .. import evaluation

    options = given(
        out=out or new_folder("bench"), move_time=move_time, keep_going=keep_going, network=network
    )
    with working("Scoring") as progress:
        result = evaluation.bench(
            task, methods, workers=workers, ray=ray, progress=progress, **options
        )
    report(result, as_json, _show_bench)
    if not as_json:
        say(f"Report and results: {options['out']}")


@commands.command()
def exploit(
    agent: AgentSpec,
    depth: Annotated[
        int, Option(help="How many of its moves to check against every reply, at most 5.")
    ] = 3,
    time_limit: Annotated[
        float, Option(help="Seconds to search beyond that, with random replies.")
    ] = 20,
    out: Annotated[
        Path | None, Option(help="A file for the line, as a saved game. Default: under runs/.")
    ] = None,
    move_time: MoveTime = None,
    network: Network = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Find how a pencil agent gives away the first player's forced win."""
    from .. import evaluation

    options = given(
        out=out or new_folder("exploit") / "line.json", move_time=move_time, network=network
    )
    with working("Trying replies") as progress:
        result = evaluation.exploit(
            agent, depth, time_limit=time_limit, seed=seed, progress=progress, **options
        )
    report(result, as_json, lambda _: _show_exploit(result, options["out"]))


def _show_bench(result: "Bench") -> None:
    from ..evaluation.benchmark.files import notes, tables, title

    say(f"{title(result)} Brackets hold 95% intervals.")
    for headings, *rows in tables(result):
        table(headings, rows)
    for note in notes(result):
        say(note)


def _show_exploit(result: "Exploit", out: Path) -> None:
    from ..envs import make_game
    from ..envs.common import place_name
    from ..evaluation.report.scenes import verdict

    say(
        f"Moves of {result['agent']} that are proved to keep the win against every reply: {result['safe_depth']}"
    )
    if result["line"] is None:
        say(f"No line gave the win away, in {result['positions']:,} positions.")
    else:
        kind = "A shortest line" if result["shortest"] else "A line, perhaps not the shortest,"
        say(
            f"{kind} that gives it away: {' '.join(map(place_name, result['line'])) or 'the empty board'}"
        )
        if result["mistake"]:
            say(verdict(make_game("pencil"), result["mistake"]))
        if result["fault"]:
            say(f"It then forfeits: {result['fault']['message']}")
        say(f"To see it: blackhole replay {out}, or open that file in the page.")
    if result["uses_chance"]:
        say(
            f"Its moves depend on chance, if only to break ties. This holds for --seed {result['seed']} alone."
        )
