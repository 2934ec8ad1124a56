"""Players for both games, behind one protocol, and the exact solvers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..solvers.move_values import action_values
    from ..solvers.pencil.solution import PencilSolution, solve_pencil
    from ..solvers.solitaire.solver import SolitaireSolution, solve_solitaire
    from .base import Agent
    from .loading import load

__all__ = [
    "Agent",
    "PencilSolution",
    "SolitaireSolution",
    "action_values",
    "load",
    "solve_pencil",
    "solve_solitaire",
]
_HOMES = (
    ".base",
    ".loading",
    "..solvers.move_values",
    "..solvers.pencil.solution",
    "..solvers.solitaire.solver",
)


def __getattr__(name: str) -> Any:
    """Names are imported on first use, so that an entrant's own process starts without Numba."""
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(home, __name__), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
