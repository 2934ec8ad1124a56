"""A short PPO run for each game, measured against the baselines."""

from typing import TypedDict

from ..core.files import PathLike, as_path
from ..core.progress import Progress, reporting, silent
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


def run_demo(out: PathLike, *, seed: int = 0, progress: Progress | bool = silent) -> DemoResult:
    """Train PPO briefly on each game, and measure it against the baselines.

    Args:
        out: a folder, which gets the run folders `pencil` and `solitaire`.
        seed: for the training and the evaluation.
        progress: True for a bar, or a function of (done, total, note).

    Returns:
        What `evaluate_pencil` and `evaluate_solitaire` gave, under "pencil" and "solitaire".
    """
    folder = as_path(out)
    with reporting(progress, "Demo") as report:
        for game, steps in _STEPS.items():
            titled = _with_title(game, report)
            train(game, "ppo", out=folder / game, seed=seed, steps=steps, progress=titled)

        pencil = evaluate_pencil(
            folder / "pencil", games=_GAMES, seed=seed, analysis=False, progress=report
        )
        deals = range(1, _GAMES + 1)
        solitaire = evaluate_solitaire(folder / "solitaire", deals, seed=seed, progress=report)
    return DemoResult(pencil=pencil, solitaire=solitaire)


def _with_title(title: str, progress: Progress) -> Progress:
    """The same reports, with `title` before each note."""

    def report(done: int, total: int, note: str) -> None:
        progress(done, total, f"{title} {note}")

    return report
