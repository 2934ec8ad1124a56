"""Measuring agents."""

from .book import build_book
from .census import census
from .curves import plot_curves
from .pencil import evaluate_pencil
from .solitaire import evaluate_solitaire
from .suite import build_suite
from .tournament import tournament

__all__ = ["build_book", "build_suite", "census", "evaluate_pencil", "evaluate_solitaire", "plot_curves", "tournament"]
