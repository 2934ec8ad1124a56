"""Measuring agents."""

from .pencil import evaluate_pencil
from .solitaire import evaluate_solitaire

__all__ = ["evaluate_pencil", "evaluate_solitaire"]
