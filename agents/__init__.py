"""Players for both games, behind one protocol, and the exact solvers."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..solvers.move_values import action_values
    from ..solvers.pencil.solution import PencilSolution, solve_pencil
    from ..solvers.solitaire.hidden import win_probabilities
    from ..solvers.solitaire.solver import SolitaireSolution, solve_solitaire
    from .base import Agent
    from .loading import load
    from .outputs import network_outputs

__all__ = [
    "Agent",
    "PencilSolution",
    "SolitaireSolution",
    "action_values",
    "load",
    "network_outputs",
    "solve_pencil",
    "solve_solitaire",
    "win_probabilities",
]

_MODULE_OF = {
    "Agent": ".base",
    "PencilSolution": "..solvers.pencil.solution",
    "SolitaireSolution": "..solvers.solitaire.solver",
    "action_values": "..solvers.move_values",
    "load": ".loading",
    "network_outputs": ".outputs",
    "solve_pencil": "..solvers.pencil.solution",
    "solve_solitaire": "..solvers.solitaire.solver",
    "win_probabilities": "..solvers.solitaire.hidden",
}


def __getattr__(name: str) -> object:
    """Import a name on its first use, so that an entrant's own process starts without Numba."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(_MODULE_OF[name], __name__)
    return getattr(module, name)


def __dir__() -> list[str]:
    return __all__
