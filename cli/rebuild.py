"""The commands that make data with the solvers: `dataset`, and `book` and `suite` for what the package ships."""

from pathlib import Path
from typing import Annotated

import typer

from .options import GameName, Json, MaybeHidden, MaybeRows, Ray, Seed, Workers, given
from .output import report, say, working

commands = typer.Typer()
Out = Annotated[
    Path, typer.Option(help="A folder for the work and the result. Run again to resume.")
]


@commands.command()
def dataset(
    game: GameName,
    out: Annotated[Path, typer.Option(help="The .npz file to write. Run again to resume.")],
    positions: Annotated[int, typer.Option(help="How many positions to label.")] = 10_000,
    split: Annotated[
        str, typer.Option(help="train or test. They never meet, whatever their seeds.")
    ] = "train",
    seed: Seed = 0,
    stage: Annotated[
        str | None,
        typer.Option(
            help="Moves already made, such as 4-12. Default: 6-19 in pencil, 0-50 in solitaire."
        ),
    ] = None,
    policy: Annotated[
        str | None,
        typer.Option(
            help="Whose games to sample. Default: random in pencil, perfect in solitaire (hidden: heuristic)."
        ),
    ] = None,
    epsilon: Annotated[
        float, typer.Option(help="The share of its moves replaced by random ones.")
    ] = 0.1,
    rows: MaybeRows = None,
    hidden: MaybeHidden = None,
    cards: Annotated[
        int | None, typer.Option(help="Solitaire: start this many cards from the end.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Solitaire: compact, for that observation and actions.")
    ] = None,
    workers: Workers = 1,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Write positions with the exact value of every move, for supervised learning."""
    from ..evaluation.dataset.build import build_dataset

    sampling = given(
        positions=positions, split=split, seed=seed, stage=stage, policy=policy, epsilon=epsilon
    )
    rules = given(rows=rows, hidden=hidden, cards=cards, encoding=encoding)
    with working("Labelling positions") as progress:
        result = build_dataset(
            game, out, workers=workers, ray=ray, progress=progress, **sampling, **rules
        )
    report(result, as_json, lambda _: say(f"Wrote {positions:,} {split} positions to {out}"))


@commands.command()
def book(out: Out, workers: Workers = 1, ray: Ray = None, as_json: Json = False) -> None:
    """Rebuild the pencil game's opening book."""
    from ..evaluation import build_book

    with working("Building the book") as progress:
        result = build_book(out, workers=workers, ray=ray, progress=progress)
    report(
        result,
        as_json,
        lambda _: say(f"Wrote the values of {result['values']:,} positions to {result['book']}"),
    )


@commands.command()
def suite(out: Out, workers: Workers = 1, ray: Ray = None, as_json: Json = False) -> None:
    """Rebuild the suite of labelled pencil positions."""
    from ..evaluation import build_suite

    with working("Labelling positions") as progress:
        result = build_suite(out, workers=workers, ray=ray, progress=progress)
    report(
        result,
        as_json,
        lambda _: say(f"Wrote {result['positions']} positions to {result['suite']}"),
    )
