"""The exact value of every move, for a batch of states of either game."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.checks import InputError, brief
from ..core.progress import Progress, reporting
from ..envs.game import Game
from ..envs.pencil import rules
from ..envs.pencil.game import Pencil
from ..envs.solitaire.game import Solitaire
from .pencil.solver import LOSS, WIN
from .pencil.solver import Solver as PencilSolver
from .solitaire.solver import Solver as SolitaireSolver

MOST_EMPTY = (
    21  # circles. Only the boards of 9 and 10 rows have more, and such a search might never end
)


def action_values(game: Game, states: Array, *, progress: Progress | bool = False) -> Array:
    """The result of each action for the player to move, with perfect play afterwards.

    A solitaire is won only if every card is played, so its values are 1 or -1. The hidden game is valued as if its
    cards were face up, which is what hindsight says, and not what a player could know.

    Args:
        game: from `make_game`.
        states: [games, state size]. A pencil position may have at most 21 empty circles.
        progress: True for a bar, or a function of (done, total, note).

    Returns:
        float32 [games, actions]: 1 for a win, 0 for a draw, -1 for a loss, and NaN just where `game.legal` is false.
        So a finished pencil game is all NaN, and a finished solitaire has its result under "no move".
    """
    if not isinstance(game, Game):
        raise InputError(f"game must come from make_game, not {brief(game)}")
    legal = game.legal(states)
    parents, actions = legal.nonzero()
    afterstates = game.step(states[parents], actions)[0]
    # Symmetric afterstates are solved once. Siblings stay together, as they share most of their work.
    _, firsts, groups = np.unique(game.key(afterstates), return_index=True, return_inverse=True)
    distinct, solved = np.sort(firsts), np.empty(len(afterstates), np.float32)
    with reporting(progress, "Solving") as report:
        for index, value in zip(
            distinct, _AFTERSTATE_VALUES[game.name](game, afterstates[distinct]), strict=True
        ):
            solved[index] = value
            report(int(parents[index]) + 1, len(states), "positions")
    values = np.full(legal.shape, np.nan, np.float32)
    values[legal] = solved[firsts[groups]]
    return values


def _pencil_values(game: Pencil, afterstates: Array) -> Iterator[int]:
    empty = game.actions - afterstates[:, rules.PLY].min(initial=game.actions) + 1
    if empty > MOST_EMPTY:
        raise InputError(
            f"a position with {empty} empty circles is too early to solve: the most is {MOST_EMPTY}"
        )
    solver, value = PencilSolver(game.rows), WIN
    for state in afterstates:
        value = solver.value(state, guess=value)
        yield -value


def _solitaire_values(game: Solitaire, afterstates: Array) -> Iterator[int]:
    solver = SolitaireSolver(game.wrap)
    return (WIN if solver.solve(state).verdict == "winnable" else LOSS for state in afterstates)


# For each game: the value of each afterstate, to the player who has just moved.
_AFTERSTATE_VALUES: dict[str, Callable[[Any, Array], Iterator[int]]] = {
    "pencil": _pencil_values,
    "solitaire": _solitaire_values,
}
