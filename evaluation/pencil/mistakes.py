"""The moves that changed a pencil game's result, by the solver."""

from ...envs.pencil.position import Position
from ...solvers.pencil.solver import VALUE_NAMES, WIN, Solver
from ..results import Mistake

# By default moves are judged once this many circles are empty. Each one more would make judging
# three times as expensive. The option `judge_from` counts the other way, in numbers placed.
JUDGED_FROM = 13


def pencil_mistakes(solver: Solver, moves: list[int], first_ply: int) -> list[Mistake]:
    """The mistakes of both players, in the order of play, from `first_ply` on."""
    if len(moves) <= first_ply:
        return []

    states = {first_ply: Position(moves[:first_ply], solver.rows).state()}
    for ply in range(first_ply, len(moves)):
        states[ply + 1] = solver.after(states[ply], moves[ply])

    # Going backwards, the cheap positions come first, and fill the solver's table for the rest.
    mistakes = []
    next_movers_value = solver.value(states[len(moves)])
    for ply in reversed(range(first_ply, len(moves))):
        state = states[ply]
        value_kept = -next_movers_value
        best_value = value_kept
        while best_value < WIN and solver.can_force(state, best_value + 1):
            best_value += 1

        if best_value > value_kept:
            better = solver.move_forcing(state, best_value)
            assert better is not None
            mistake = Mistake(
                ply=ply,
                move=moves[ply],
                better=better,
                before=VALUE_NAMES[best_value],
                after=VALUE_NAMES[value_kept],
            )
            mistakes.append(mistake)
        next_movers_value = best_value

    mistakes.reverse()
    return mistakes
