"""A short PPO run for each game, measured against the baselines."""

from pathlib import Path
from typing import Any

from ..core.files import PathLike
from ..core.progress import Progress, silent
from ..evaluation import evaluate_pencil, evaluate_solitaire
from .loop import train

_STEPS = {"pencil": 300_000, "solitaire": 450_000}
_GAMES = 1000


def run_demo(out: PathLike, *, seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    """Train into `out/pencil` and `out/solitaire`, and return each game's evaluation."""
    for game, steps in _STEPS.items():
        train(game, "ppo", out=Path(out, game), seed=seed, steps=steps, progress=_titled(game, progress))
    return {
        "pencil": evaluate_pencil(Path(out, "pencil"), games=_GAMES, seed=seed, analysis=False, progress=progress),
        "solitaire": evaluate_solitaire(Path(out, "solitaire"), range(1, _GAMES + 1), seed=seed, progress=progress),
    }


def _titled(game: str, progress: Progress) -> Progress:
    return lambda done, total, note: progress(done, total, f"{game} {note}")
