"""`blackhole train` and `blackhole demo`."""

import json
import sys
from functools import cache
from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from ..core.checks import InputError, brief, parse_value, printable, shell_words
from .evaluate import show_pencil, show_solitaire
from .options import GameName, Json, MaybeHidden, MaybeRows, MaybeWrap, Ray, Seed, Workers, given
from .output import new_folder, report, say, working

if TYPE_CHECKING:
    from ..training.demo import DemoResult
    from ..training.loop import TrainingResult
    from ..training.seeds import SeedsResult

# The columns of the log that a finished run reports, with their labels.
_HEADLINES = {
    "evaluation/accuracy": "accuracy",
    "evaluation/of_winnable": "winnable won",
    "evaluation/of_optimum": "optimal chance kept",
    "evaluation/pool_win_rate": "won in its pool",
    "evaluation/score": "score",
}

# The options that a run folder does not remember, with their defaults.
_NOT_REMEMBERED = {"seeds": None, "workers": 1, "ray": None, "device": "cpu"}

# Flags that are newer than `--set`, so that a user's algorithm may have a setting of such a name.
_NEWER_FLAGS = {"uniform", "deals", "augment", "architecture"}

commands = typer.Typer()


class _CommandWithSettings(TyperCommand):
    """A command that also has a flag for each setting in training/settings.py.

    The flags are made only when this command is used, since importing the settings would slow the
    start of every other. Their values reach the command's function as `context.obj`.
    """

    # Typer keeps the types of contexts and parameters private.
    def get_params(self, ctx: Any) -> list[Any]:
        *own_flags, help_flag = super().get_params(ctx)
        return [*own_flags, *_setting_flags(), help_flag]

    def invoke(self, ctx: Any) -> Any:
        ctx.obj = {flag.name: ctx.params.pop(flag.name) for flag in _setting_flags()}
        return super().invoke(ctx)


@cache
def _setting_flags() -> list[Any]:
    """A flag for each setting of the built-in algorithms. Each is None unless it is given."""
    from ..training.settings import ALGORITHM_SETTINGS

    names: list[str] = []
    for settings_type in ALGORITHM_SETTINGS.values():
        names += [name for name in settings_type.model_fields if name not in names]

    # Typer makes flags only from a function's signature, so it is given one.
    def stand_in() -> None: ...

    parameters = [_setting_parameter(name) for name in names]
    stand_in.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False)
    app.command()(stand_in)
    return typer.main.get_command(app).params


def _setting_parameter(name: str) -> Parameter:
    """A setting as a function's parameter, such as `epochs: Annotated[int | None, Option()]`."""
    from ..training.legacy import OLD_NAMES
    from ..training.settings import ALGORITHM_SETTINGS

    algos = [algo for algo, kind in ALGORITHM_SETTINGS.items() if name in kind.model_fields]
    field = ALGORITHM_SETTINGS[algos[0]].model_fields[name]
    help_text = field.description
    if len(algos) < len(ALGORITHM_SETTINGS):
        help_text = f"{', '.join(algos)}: {help_text}"

    spellings = [name, OLD_NAMES[name]] if name in OLD_NAMES else [name]
    option = Option(*[f"--{_with_dashes(spelling)}" for spelling in spellings], help=help_text)
    # A choice among words is read as any text, and the settings then check it.
    value_type = field.annotation if field.annotation in (int, float, bool) else str
    annotation = Annotated[value_type | None, option]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _with_dashes(name: str) -> str:
    return name.replace("_", "-")


# Flags may also be spelled with underscores, as in Python.
@commands.command(cls=_CommandWithSettings, context_settings={"token_normalize_func": _with_dashes})
def train(
    context: typer.Context,
    game: GameName,
    algo: Annotated[
        str | None, Option(help="ppo (the default), alphazero, distill, td, or file.py:Class.")
    ] = None,
    network: Annotated[
        str | None, Option(help="mlp, graph, or file.py:Class. Default: the algorithm's own.")
    ] = None,
    network_kwargs: Annotated[
        str | None, Option(help="Keywords for that class, as JSON: '{\"edges\": false}'.")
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
    uniform: Annotated[
        bool | None,
        Option(
            "--uniform",
            help="With --hidden and --cards: shuffle each start's face-down cards, "
            "as the task solitaire-hidden-24 does.",
        ),
    ] = None,
    deals: Annotated[
        str | None,
        Option(help="Solitaire: train only on this pool of PySolFC deals, such as 100001-101000."),
    ] = None,
    encoding: Annotated[
        str | None, Option(help="Solitaire: compact, for --network or else mlp to read.")
    ] = None,
    as_json: Json = False,
    own_settings: Annotated[
        list[str] | None, Option("--set", help="NAME=VALUE: a setting of your own algorithm.")
    ] = None,
) -> None:
    """Train an agent.

    The settings, from --steps on, have defaults that depend on the game and the algorithm: see
    docs/training.md.
    """
    from ..training.loop import train as train_one_seed
    from ..training.seeds import train_seeds

    if out is None:
        if resume:
            raise InputError("--resume needs the run's folder, as --out")
        algo_name = (algo or "ppo").rpartition(":")[2]  # without a user's file
        out = new_folder(f"{game}-{algo_name}")

    options = given(
        algo=algo,
        network=network,
        network_kwargs=_read_network_kwargs(network_kwargs),
        resume=resume,
        config=config,
        seed=seed,
        seeds=seeds,
        workers=workers,
        ray=ray,
        device=device,
        rows=rows,
        hidden=hidden,
        wrap=wrap,
        cards=cards,
        uniform=uniform,
        deals=deals,
        encoding=encoding,
        **context.obj,  # the settings' flags: see `_CommandWithSettings`
    )
    flags = {*context.params, *context.obj}
    options |= _read_own_settings(own_settings or [], taken=flags - _NEWER_FLAGS)

    try:
        if seeds is None:
            with working("Training") as progress:
                run = train_one_seed(game, out=out, progress=progress, **options)
            report(run, as_json, _show_run)
        else:
            with working("Training") as progress:
                runs = train_seeds(game, out=out, progress=progress, **options)
            report(runs, as_json, _show_seeds)
    except KeyboardInterrupt:
        _say_how_to_resume(game, out, options)
        raise


def _read_network_kwargs(text: str | None) -> object:
    if text is None:
        return None
    try:
        kwargs = json.loads(text)
    except (ValueError, RecursionError):
        kwargs = None
    if not isinstance(kwargs, dict):
        raise InputError(
            f'--network-kwargs must be a JSON object, such as {{"edges": false}}, not {brief(text)}'
        )
    return kwargs


def _read_own_settings(assignments: list[str], taken: set[str]) -> dict[str, object]:
    """The values of `--set NAME=VALUE`, which may not stand in for a flag that is `taken`."""
    settings: dict[str, object] = {}
    for assignment in assignments:
        name, _, value = assignment.partition("=")
        is_taken = name in taken or name == "progress"  # the command passes `train` its own
        if is_taken or not value:
            raise InputError(
                f"--set takes NAME=VALUE, for a setting with no flag of its own, not {brief(name)}"
            )
        settings[name] = parse_value(value)
    return settings


def _say_how_to_resume(game: str, out: Path, options: dict[str, Any]) -> None:
    """Print the command that goes on with an interrupted run, if the run had begun."""
    plans = "seed-*/run.json" if "seeds" in options else "run.json"
    if not any(out.glob(plans)):
        return

    command = ["blackhole", "train", game, "--out", str(out), "--resume"]
    for name, default in _NOT_REMEMBERED.items():
        if options.get(name) != default:
            command += [f"--{name}", str(options[name])]
    for name in ("algo", "network"):
        if ":" in options.get(name, ""):  # a run folder does not say where a user's class is
            command += [f"--{name}", options[name]]
    print(printable(f"Stopped. To go on: {shell_words(*command)}"), file=sys.stderr)


def _show_run(result: "TrainingResult") -> None:
    from ..networks.recipe import as_call

    steps = result["steps"]
    seconds = result["seconds"]
    say(f"The run is complete: {steps:,} steps, which took {seconds:.0f} s in all.")
    if "network" in result:
        say(f"Network: {as_call(result['network'], result.get('network_kwargs', {}))}")

    best = result["best"]
    metrics = [f"{label} {best[name]:.1%}" for name, label in _HEADLINES.items() if name in best]
    say(f"Best checkpoint: {result['checkpoint']} ({', '.join(metrics)} at step {best['steps']:,})")


def _show_seeds(result: "SeedsResult") -> None:
    for run in result["runs"]:
        _show_run(run)
    say(f"Learning curves: blackhole plot {shell_words(result['out'])}")


@commands.command()
def demo(
    out: Annotated[
        Path | None, Option(help="A folder for the two runs. Default: a new one under runs/.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Train an agent for each game, and compare it with the baselines."""
    from ..training.demo import run_demo

    with working("Demo") as progress:
        result = run_demo(out or new_folder("demo"), seed=seed, parallel=True, progress=progress)
    report(result, as_json, _show_demo)


def _show_demo(result: "DemoResult") -> None:
    show_pencil(result["pencil"])
    show_solitaire(result["solitaire"])
    say(f"Play your agent: blackhole play pencil --against {result['pencil']['agent']}")
