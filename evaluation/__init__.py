"""Measuring agents."""

from ..solvers.pencil.book_builder import build_book
from ..solvers.solitaire.census import census
from .benchmark.diagnosis import diagnose
from .benchmark.figures import plot_bench
from .benchmark.scoring import bench
from .dataset.build import build_dataset
from .pencil.evaluate import evaluate_pencil
from .pencil.exploit import exploit
from .pencil.suite import build_suite
from .report.curves import plot_curves
from .solitaire.evaluate import evaluate_solitaire
from .tournament import tournament

__all__ = [
    "bench",
    "build_book",
    "build_dataset",
    "build_suite",
    "census",
    "diagnose",
    "evaluate_pencil",
    "evaluate_solitaire",
    "exploit",
    "plot_bench",
    "plot_curves",
    "tournament",
]
