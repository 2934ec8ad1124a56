"""The move that perfect play makes, within a time limit."""

from typing import NamedTuple

from ...core.arrays import State
from .solver import DRAW, LOSS, WIN, Solver

_TRAP_NODES = 20_000_000  # about two seconds, and nearly always enough to weigh every move


class Choice(NamedTuple):
    """A move, and the value of the position to the player who makes it."""

    move: int
    value: int | None  # None if time ran out before it was proved


def best_move(
    solver: Solver, state: State, seconds: float | None, trap_nodes: float = _TRAP_NODES
) -> Choice:
    """Choose a move that keeps the best result.

    When that result is a loss, it is the move that leaves the opponent the fewest winning replies.

    Args:
        solver: for this size of board.
        state: a game that is not over.
        seconds: a limit on the whole search, or None.
        trap_nodes: a limit on weighing the moves of a lost position.

    Returns:
        The best choice found within the limits.
    """
    # A limit may end a block at any search, so `choice` always holds the best known so far.
    most_promising = solver.moves(state)[0]
    choice = Choice(most_promising, value=None)
    with solver.within(seconds):
        # The draw comes first, so that a search cut short has at least made sure of that.
        drawing = solver.move_forcing(state, margin=0)
        if drawing is not None:
            choice = Choice(drawing, value=None)
            winning = solver.move_forcing(state, margin=1)
            choice = Choice(drawing, DRAW) if winning is None else Choice(winning, WIN)
        else:
            choice = Choice(most_promising, LOSS)
            with solver.within(nodes=trap_nodes):
                for trap in solver.traps(state):
                    choice = Choice(trap, LOSS)
    return choice
