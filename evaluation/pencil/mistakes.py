"""The moves that changed a game's result, by the solver."""

from collections.abc import Iterator

from ...envs.pencil.position import Position
from ...solvers.pencil.solver import VALUE_NAMES, WIN, Solver
from ..results import Mistake

JUDGED_FROM = 13  # empty circles; each one more would make judging three times as expensive


def pencil_mistakes(solver: Solver, moves: list[int], first_ply: int) -> Iterator[Mistake]:
    """From the last move back to `first_ply`: cheap positions come first, and fill the table for the rest."""
    after = solver.value(Position(moves, solver.rows).state()) if len(moves) > first_ply else 0
    for ply in reversed(range(first_ply, len(moves))):
        state = Position(moves[:ply], solver.rows).state()
        kept = value = -after
        while value < WIN and solver.can_force(state, value + 1):
            value += 1
        if value > kept:
            better = solver.move_forcing(state, value)
            assert better is not None
            yield Mistake(
                ply=ply,
                move=moves[ply],
                better=better,
                before=VALUE_NAMES[value],
                after=VALUE_NAMES[kept],
            )
        after = value
