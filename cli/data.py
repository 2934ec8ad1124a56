"""The commands that make data with the solvers.

`blackhole dataset` is for users. `book` and `suite` rebuild the files that the package ships.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from .options import (
    GameName,
    Json,
    MaybeHidden,
    MaybeRows,
    Network,
    OwnFolder,
    Ray,
    Reach,
    Seed,
    Trust,
    Workers,
    given,
)
from .output import print_json, say, working

if TYPE_CHECKING:
    from ..evaluation.dataset.build import DatasetSummary

commands = Typer()

JobFolder = Annotated[
    Path,
    Option(help="A folder for the work and the result. Run again to resume."),
]


@commands.command()
def dataset(
    game: GameName,
    out: Annotated[
        Path,
        Option(help="The file: .npz for arrays, or .jsonl for prompts. Run again to resume."),
    ],
    positions: Annotated[int, Option(help="How many positions to label.")] = 10_000,
    split: Annotated[
        str,
        Option(help="train or test. They never meet, whatever their seeds."),
    ] = "train",
    seed: Seed = 0,
    stage: Annotated[
        str | None,
        Option(
            help="Moves already made, such as 4-12. Default: 6-19 in pencil, 0-50 in solitaire."
        ),
    ] = None,
    policy: Annotated[
        str | None,
        Option(
            help="Any agent, whose games to sample. "
            "Default: random in pencil, perfect in solitaire (hidden: heuristic)."
        ),
    ] = None,
    epsilon: Annotated[float, Option(help="The share of its moves replaced by random ones.")] = 0.1,
    decisive: Annotated[
        bool,
        Option("--decisive", help="Keep only positions in which some move is worse than another."),
    ] = False,
    rows: MaybeRows = None,
    hidden: MaybeHidden = None,
    cards: Annotated[
        int | None,
        Option(help="Solitaire: start this many cards from the end."),
    ] = None,
    uniform: Annotated[
        bool | None,
        Option(
            "--uniform", help="With --hidden and --cards: shuffle each start's face-down cards."
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        Option(help="Solitaire: compact, for that observation and actions."),
    ] = None,
    reach: Reach = None,
    move_time: Annotated[
        float | None,
        Option(help="Seconds for each of the policy's moves. Default: no limit."),
    ] = None,
    own_folder: OwnFolder = False,
    network: Network = None,
    trust: Trust = None,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Write positions with the exact value of every move, as arrays or as problems in words."""
    from ..evaluation import build_dataset

    rules = given(rows=rows, hidden=hidden, cards=cards, uniform=uniform, encoding=encoding)
    with working("Labelling positions") as progress:
        result = build_dataset(
            game,
            out,
            positions=positions,
            split=split,
            seed=seed,
            stage=stage,
            policy=policy,
            epsilon=epsilon,
            decisive=decisive,
            reach=reach,
            network=network,
            move_time=move_time,
            own_folder=own_folder,
            trust=trust or (),
            workers=workers,
            ray=ray,
            progress=progress,
            **rules,
        )
    if as_json:
        print_json(result)
    else:
        say(f"Wrote {positions:,} {split} positions to {out}")
        if hidden:
            _explain_hidden_labels(result)


def _explain_hidden_labels(result: "DatasetSummary") -> None:
    if result["hindsight"]:
        say("action_values is hindsight: it depends on the face-down cards.")
        say(
            f"win_probabilities has the exact odds from {result['reach']} cards left, "
            "and NaN before that."
        )
    else:
        say(f"The best moves are those with the best odds, at stage {result['stage']}.")
    if "cards" in result["rules"] and not result["rules"].get("uniform"):
        say("Those odds take the face-down cards to be shuffled, which here needs --uniform.")


@commands.command()
def book(out: JobFolder, workers: Workers = 1, ray: Ray = None, as_json: Json = False) -> None:
    """Rebuild the pencil game's opening book."""
    from ..evaluation import build_book

    with working("Building the book") as progress:
        result = build_book(out, workers=workers, ray=ray, progress=progress)
    if as_json:
        print_json(result)
    else:
        say(f"Wrote the values of {result['values']:,} positions to {result['book']}")


@commands.command()
def suite(out: JobFolder, workers: Workers = 1, ray: Ray = None, as_json: Json = False) -> None:
    """Rebuild the suite of labelled pencil positions."""
    from ..evaluation import build_suite

    with working("Labelling positions") as progress:
        result = build_suite(out, workers=workers, ray=ray, progress=progress)
    if as_json:
        print_json(result)
    else:
        say(f"Wrote {result['positions']} positions to {result['suite']}")
