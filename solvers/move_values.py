"""The exact value of every move, for a batch of states of either game."""

from collections.abc import Iterator

import numpy as np

from ..core.arrays import Floats, States
from ..core.checks import InputError, brief
from ..core.progress import Progress, reporting
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.pencil.rules import PLY
from ..envs.solitaire.game import Solitaire
from .pencil.solver import LOSS, WIN
from .pencil.solver import Solver as PencilSolver
from .solitaire.hidden import win_probabilities
from .solitaire.solver import Solver as SolitaireSolver

# The most empty circles in a position that is solved with no time limit. Only the boards of 9 and
# 10 rows have more, and such a search might never end.
MOST_EMPTY = 21


def action_values(game: Game, states: States, *, progress: Progress | bool = False) -> Floats:
    """The result of each action for the player to move, with perfect play afterwards.

    A solitaire is won only if every card is played, so its values are 1 or -1. The hidden game is
    valued as if its cards were face up, which is what hindsight says, and not what a player could
    know.

    Args:
        game: from `make_game`.
        states: [games, state size]. A pencil position may have at most 21 empty circles.
        progress: True for a bar, or a function of (done, total, note).

    Returns:
        float32 [games, actions]: 1 for a win, 0 for a draw, -1 for a loss, and NaN just where
        `game.legal` is false. So a finished pencil game is all NaN, and a finished solitaire has
        its result under "no move".

    Raises:
        ValueError: if a position has too many empty circles, or a card that is face down.
    """
    if not isinstance(game, Pencil | Solitaire):
        raise InputError(f"game must come from make_game, not {brief(game)}")

    legal = game.legal(states)
    parents, actions = legal.nonzero()
    afterstates, _, _ = game.step(states[parents], actions)

    # Of the afterstates that are alike by symmetry, only the first is solved. They are solved in
    # their own order, which keeps siblings together, since those share most of their work.
    keys = game.key(afterstates)
    _, first_of_group, groups = np.unique(keys, return_index=True, return_inverse=True)
    distinct = np.sort(first_of_group)

    afterstate_values = np.empty(len(afterstates), np.float32)
    with reporting(progress, "Solving") as report:
        if isinstance(game, Pencil):
            solved = _pencil_values(game, afterstates[distinct])
        else:
            solved = _solitaire_values(game, afterstates[distinct])
        for index, value in zip(distinct, solved, strict=True):
            afterstate_values[index] = value
            report(int(parents[index]) + 1, len(states), "positions")

    solved_alike = first_of_group[groups]  # for each afterstate, the one that was solved for it
    values = np.full(legal.shape, np.nan, np.float32)
    values[legal] = afterstate_values[solved_alike]
    return values


def visible_values(game: Game, states: States) -> Floats:
    """As `action_values`, but with no hindsight: the hidden solitaire has `win_probabilities`."""
    if game.rules.get("hidden"):
        return win_probabilities(game, states)
    return action_values(game, states)


def _pencil_values(game: Pencil, afterstates: States) -> Iterator[int]:
    """The value of each afterstate to the player who has just moved."""
    circles = game.actions
    earliest_ply = afterstates[:, PLY].min(initial=circles)
    empty = circles - earliest_ply + 1  # before the move
    if empty > MOST_EMPTY:
        raise InputError(
            f"a position with {empty} empty circles is too early to solve: the most is {MOST_EMPTY}"
        )

    solver = PencilSolver(game.rows)
    opponents_value = WIN
    for state in afterstates:
        opponents_value = solver.value(state, guess=opponents_value)  # siblings often agree
        yield -opponents_value


def _solitaire_values(game: Solitaire, afterstates: States) -> Iterator[int]:
    """The value of each afterstate: WIN if it can be won, and else LOSS."""
    solver = SolitaireSolver(game.wrap)
    for state in afterstates:
        yield WIN if solver.solve(state).verdict == "winnable" else LOSS
