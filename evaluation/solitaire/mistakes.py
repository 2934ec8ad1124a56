"""The move that lost a solitaire, by the solver that sees every card."""

import bisect
from collections.abc import Sequence

from ...core.arrays import State
from ...envs.solitaire import rules
from ...solvers.solitaire.solver import Solver
from ..results import Mistake


def states_of(start: State, moves: Sequence[int], wrap: bool) -> list[State]:
    """The start, and the state after each move."""
    states = [start]
    for fan in moves:
        state = states[-1].copy()
        rules.step(state, fan, wrap)
        states.append(state)
    return states


def losing_move(solver: Solver, start: State, moves: list[int]) -> Mistake | None:
    """The move after which a winnable start could no longer be won, or None if there is none."""
    states = states_of(start, moves, solver.wrap)

    def is_lost(state: State) -> bool:
        return solver.solve(state).verdict != "winnable"

    # A lost position stays lost, so bisection finds the first.
    first_lost = bisect.bisect_left(states, True, lo=1, key=is_lost)
    if first_lost == len(states):
        return None
    ply = first_lost - 1
    better = solver.solve(states[ply]).moves[0]
    return Mistake(ply=ply, move=moves[ply], better=better, before="win", after="loss")
