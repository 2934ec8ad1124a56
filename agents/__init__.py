"""Players for both games, behind one protocol."""

from .base import Agent
from .loading import load
from .pencil.solution import PencilSolution, solve_pencil

__all__ = ["Agent", "PencilSolution", "load", "solve_pencil"]
