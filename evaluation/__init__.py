"""Measuring agents."""

from .census import census
from .curves import plot_curves
from .pencil import evaluate_pencil
from .solitaire import evaluate_solitaire
from .tournament import tournament

__all__ = ["census", "evaluate_pencil", "evaluate_solitaire", "plot_curves", "tournament"]
