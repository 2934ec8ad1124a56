"""`blackhole train` and `blackhole demo`."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ..core.checks import InputError, brief, parse_value, printable
from .evaluate import show_pencil, show_solitaire
from .options import GameName, Json, MaybeHidden, MaybeRows, MaybeWrap, Ray, Seed, Workers, given
from .output import new_folder, report, say, working

if TYPE_CHECKING:
    from ..training.demo import DemoResult
    from ..training.loop import TrainingResult
    from ..training.seeds import SeedsResult

_HEADLINES = {
    "evaluation/accuracy": "accuracy",
    "evaluation/of_winnable": "winnable won",
    "evaluation/score": "score",
}

commands = typer.Typer()


# Settings may also be spelled with underscores, as in Python.
@commands.command(context_settings={"token_normalize_func": lambda flag: flag.replace("_", "-")})
def train(
    context: typer.Context,
    game: GameName,
    algo: Annotated[
        str | None, Option(help="ppo (the default), alphazero, distill, td, or file.py:Class.")
    ] = None,
    network: Annotated[
        str | None, Option(help="mlp, or file.py:Class. Default: the algorithm's own.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The run folder. Default: a new one under runs/.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on from the last checkpoint in --out.")
    ] = False,
    config: Annotated[Path | None, Option(help="A TOML file of settings.")] = None,
    seed: Annotated[
        int | None, Option(help="The same seed gives the same run. Default: 0.")
    ] = None,
    seeds: Annotated[
        str | None, Option(help="Several seeds, such as 0-4, each into --out/seed-N.")
    ] = None,
    workers: Workers = 1,
    ray: Ray = None,
    device: Annotated[str, Option(help="cpu, cuda, cuda:1, mps or auto.")] = "cpu",
    rows: MaybeRows = None,
    hidden: MaybeHidden = None,
    wrap: MaybeWrap = None,
    cards: Annotated[
        str | None,
        Option(
            help="Solitaire: start this many cards from the end, or a curriculum such as 18,33,all."
        ),
    ] = None,
    encoding: Annotated[
        str | None, Option(help="Solitaire: compact, for --network or else mlp to read.")
    ] = None,
    as_json: Json = False,
    own: Annotated[
        list[str] | None, Option("--set", help="NAME=VALUE: a setting of your own algorithm.")
    ] = None,
    steps: Annotated[
        int | None, Option(help="Moves to learn from; for distill, positions to solve.")
    ] = None,
    checkpoint_every: Annotated[
        int | None, Option(help="Steps between evaluations and checkpoints.")
    ] = None,
    evaluation_games: Annotated[int | None, Option(help="Games in each evaluation.")] = None,
    keep_checkpoints: Annotated[
        bool | None, Option("--keep-checkpoints", help="Keep every checkpoint.")
    ] = None,
    width: Annotated[int | None, Option(help="Units in a layer of the network.")] = None,
    layers: Annotated[int | None, Option(help="Layers of the network.")] = None,
    batch_size: Annotated[int | None, Option(help="Examples in a gradient step.")] = None,
    learning_rate: Annotated[
        float | None, Option(help="At the start; it falls linearly to zero.")
    ] = None,
    optimizer: Annotated[str | None, Option(help="alphazero, distill, td: soap or adam.")] = None,
    features: Annotated[str | None, Option(help="alphazero, distill: chances or bounds.")] = None,
    threads: Annotated[int | None, Option(help="Torch's threads, for updates.")] = None,
    envs: Annotated[int | None, Option(help="ppo, td: games played at once.")] = None,
    rollout_steps: Annotated[
        int | None, Option(help="ppo, td: steps in each env between updates.")
    ] = None,
    epochs: Annotated[int | None, Option(help="ppo: passes over each rollout.")] = None,
    gamma: Annotated[float | None, Option(help="ppo: the discount.")] = None,
    gae_lambda: Annotated[float | None, Option(help="ppo: GAE's lambda.")] = None,
    clip_range: Annotated[
        float | None, Option(help="ppo: the clip on the probability ratio.")
    ] = None,
    entropy_weight: Annotated[float | None, Option(help="ppo: the entropy bonus.")] = None,
    baseline_share: Annotated[
        float | None, Option(help="Pencil ppo: the share of rollouts against baselines.")
    ] = None,
    opponent_pool: Annotated[
        int | None, Option("--opponent-pool", "--past-selves", help="ppo: checkpoints in the pool.")
    ] = None,
    td_lambda: Annotated[
        float | None, Option("--td-lambda", "--trace", help="alphazero, td: TD's lambda.")
    ] = None,
    exploration: Annotated[float | None, Option(help="td: noise on the choice of move.")] = None,
    games: Annotated[int | None, Option(help="alphazero: games in an iteration.")] = None,
    simulations: Annotated[
        int | None, Option(help="alphazero: the search's budget for a move.")
    ] = None,
    considered: Annotated[int | None, Option(help="alphazero: moves sampled at the root.")] = None,
    random_opening: Annotated[
        float | None, Option(help="alphazero: the most of a game played at random.")
    ] = None,
    buffer_size: Annotated[
        int | None, Option(help="alphazero, distill: examples in the replay buffer.")
    ] = None,
    replay_ratio: Annotated[
        float | None, Option("--replay-ratio", "--reuse", help="Replays for each step.")
    ] = None,
    weight_decay: Annotated[
        float | None, Option(help="alphazero, distill: decoupled weight decay.")
    ] = None,
    positions: Annotated[
        int | None, Option(help="distill: positions solved in an iteration.")
    ] = None,
    candidates: Annotated[
        int | None, Option(help="distill: positions sampled for each one solved.")
    ] = None,
    most_empty: Annotated[
        int | None, Option(help="distill: the most empty circles in a solved position.")
    ] = None,
    early_share: Annotated[
        float | None, Option(help="distill: bootstrapped positions for each solved one.")
    ] = None,
    child_share: Annotated[
        float | None, Option(help="distill: the share of successor positions kept too.")
    ] = None,
    opening_lines: Annotated[
        int | None, Option(help="distill: its own openings, solved in an iteration.")
    ] = None,
) -> None:
    """Train an agent.

    The settings, from --steps on, have defaults that depend on the game and the algorithm: see docs/training.md.
    """
    from .. import training

    if resume and out is None:
        raise InputError("--resume needs the run's folder, as --out")
    out = out or new_folder(f"{game}-{(algo or 'ppo').rpartition(':')[2]}")
    options = given(**context.params | {"out": out, "as_json": None, "own": None})
    for name, _, value in (setting.partition("=") for setting in own or ()):
        if name in context.params or name == "progress" or not value:
            raise InputError(
                f"--set takes NAME=VALUE, for a setting with no flag of its own, not {brief(name)}"
            )
        options[name] = parse_value(value)
    run: Any = training.train if seeds is None else training.train_seeds
    try:
        with working("Training") as progress:
            result = run(progress=progress, **options)
    except KeyboardInterrupt:
        if any(out.glob("run.json" if seeds is None else "seed-*/run.json")):
            again = ["blackhole", "train", game, "--out", str(out), "--resume"]
            for name, usual in {"seeds": None, "workers": 1, "ray": None, "device": "cpu"}.items():
                again += [] if options.get(name) == usual else [f"--{name}", str(options[name])]
            for name in ("algo", "network"):  # a run folder does not say where a user's class is
                again += [f"--{name}", options[name]] if ":" in options.get(name, "") else []
            print(printable(f"Stopped. To go on: {shlex.join(again)}"), file=sys.stderr)
        raise
    report(result, as_json, _show_run if seeds is None else _show_seeds)


@commands.command()
def demo(
    out: Annotated[
        Path | None, Option(help="A folder for the two runs. Default: a new one under runs/.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train an agent for each game, and compare it with the baselines."""
    from ..training import run_demo

    with working("Demo") as progress:
        result = run_demo(out or new_folder("demo"), seed=seed, progress=progress)
    report(result, as_json, _show_demo)


def _show_run(result: "TrainingResult") -> None:
    best = result["best"]
    say(
        f"The run is complete: {result['steps']:,} steps, which took {result['seconds']:.0f} s in all."
    )
    figures = ", ".join(
        f"{label} {best[name]:.1%}" for name, label in _HEADLINES.items() if name in best
    )
    say(f"Best checkpoint: {result['checkpoint']} ({figures} at step {best['steps']:,})")


def _show_seeds(result: "SeedsResult") -> None:
    for run in result["runs"]:
        _show_run(run)
    say(f"Learning curves: blackhole plot {result['out']}/seed-*")


def _show_demo(result: "DemoResult") -> None:
    show_pencil(result["pencil"])
    show_solitaire(result["solitaire"])
    say(f"Play your agent: blackhole play pencil --against {result['pencil']['agent']}")
