"""A short PPO run for each game, measured against the baselines."""

from pathlib import Path
from typing import NamedTuple, TypedDict

from ..core.checks import InputError, flag
from ..core.files import PathLike, as_path, is_used
from ..core.jit import skip_notice
from ..core.progress import Progress, reporting, silent
from ..core.workers import in_background
from ..evaluation import evaluate_pencil, evaluate_solitaire
from ..evaluation.pencil.results import PencilEvaluation
from ..evaluation.solitaire.results import SolitaireEvaluation
from .loop import train

_STEPS = {"pencil": 300_000, "solitaire": 450_000}
_GAMES = 1000  # in each evaluation


class DemoResult(TypedDict):
    """What `run_demo` returns."""

    pencil: PencilEvaluation
    solitaire: SolitaireEvaluation


class _Part(NamedTuple):
    """One game's part of the demo."""

    out: Path
    seed: int
    steps: int
    games: int


def run_demo(
    out: PathLike, *, seed: int = 0, parallel: bool = False, progress: Progress | bool = silent
) -> DemoResult:
    """Train PPO briefly on each game, and measure it against the baselines.

    Args:
        out: a folder, which gets the run folders `pencil` and `solitaire`.
        seed: for the training and the evaluation.
        parallel: whether the pencil game runs in a second process, as in `blackhole demo`. The
            results are the same. Progress is then the solitaire's, which takes longer.
        progress: True for a bar, or a function of (done, total, note).

    Returns:
        What `evaluate_pencil` and `evaluate_solitaire` gave, under "pencil" and "solitaire".
    """
    folder = as_path(out)
    for game in _STEPS:
        if is_used(folder / game):
            raise InputError(f"{folder / game} already exists and is not empty: use another --out")
    pencil = _Part(folder / "pencil", seed, _STEPS["pencil"], _GAMES)
    solitaire = _Part(folder / "solitaire", seed, _STEPS["solitaire"], _GAMES)

    with reporting(progress, "Demo") as report:
        if not flag("parallel", parallel):
            return DemoResult(
                pencil=_pencil(pencil, report), solitaire=_solitaire(solitaire, report)
            )
        with in_background(_pencil_in_silence, pencil) as wait_for_pencil:
            solitaire_result = _solitaire(solitaire, report)
            return DemoResult(pencil=wait_for_pencil(), solitaire=solitaire_result)


def _pencil(part: _Part, progress: Progress) -> PencilEvaluation:
    titled = _with_title("pencil", progress)
    train("pencil", "ppo", out=part.out, seed=part.seed, steps=part.steps, progress=titled)
    return evaluate_pencil(
        part.out, games=part.games, seed=part.seed, analysis=False, progress=progress
    )


def _pencil_in_silence(part: _Part) -> PencilEvaluation:
    skip_notice()
    return _pencil(part, silent)


def _solitaire(part: _Part, progress: Progress) -> SolitaireEvaluation:
    titled = _with_title("solitaire", progress)
    train("solitaire", "ppo", out=part.out, seed=part.seed, steps=part.steps, progress=titled)
    deals = range(1, part.games + 1)
    return evaluate_solitaire(part.out, deals, seed=part.seed, progress=progress)


def _with_title(title: str, progress: Progress) -> Progress:
    """The same reports, with `title` before each note."""

    def report(done: int, total: int, note: str) -> None:
        progress(done, total, f"{title} {note}")

    return report
