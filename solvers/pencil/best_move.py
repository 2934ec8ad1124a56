"""The move that perfect play makes, within a time limit."""

from typing import NamedTuple

from ...core.arrays import Array
from .solver import DRAW, LOSS, WIN, Solver

_TRAP_NODES = 20_000_000  # about two seconds, and nearly always enough to weigh every move


class Choice(NamedTuple):
    move: int
    value: int | None  # None if time ran out before it was proved


def best_move(
    solver: Solver, state: Array, seconds: float | None, trap_nodes: float = _TRAP_NODES
) -> Choice:
    """A move that keeps the best result. When that is a loss, the move that leaves the fewest winning replies."""
    choice = Choice(solver.moves(state)[0], None)
    with solver.within(seconds):
        # The draw comes first, so that a search cut short has at least made sure of that.
        if (drawing := solver.move_forcing(state, 0)) is not None:
            choice = Choice(drawing, None)
            winning = solver.move_forcing(state, 1)
            return Choice(drawing, DRAW) if winning is None else Choice(winning, WIN)
        choice = Choice(choice.move, LOSS)
        with solver.within(nodes=trap_nodes):
            for move in solver.traps(state):
                choice = Choice(move, LOSS)
    return choice
