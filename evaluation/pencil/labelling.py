"""Pencil positions with the solver's value of every move."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ...agents.loading import load_for
from ...core.arrays import Array
from ...core.jobs import Workers, run_chunks
from ...envs.pencil import observation, rules
from ...envs.pencil.afterstates import after, random_moves
from ...envs.pencil.game import Pencil
from ...solvers.pencil.solver import Solver

_CHUNK = 100


def sample_positions(game: Pencil, plies: Array, rng: np.random.Generator) -> Array:
    """A state at each of these plies. Half come from random play, and half from a mix of `random` and `heuristic`."""
    states = rules.new_states(game.rows, len(plies))
    heuristic, mixed = (
        load_for(game, "heuristic", int(rng.integers(2**62))),
        rng.random(len(plies)) < 0.5,
    )
    for ply in range(plies.max(initial=0)):
        going = plies > ply
        preferred = heuristic.act_batch(*observation.encode(states[going]))
        moves = np.where(
            mixed[going] & (rng.random(len(preferred)) < 0.6),
            preferred,
            random_moves(states[going], rng),
        )
        states[going] = after(states[going], moves, game.rows)
    return states


def label(
    game: Pencil, states: Array, workers: Workers, folder: Path | None = None, name: str = "labels"
) -> Iterator[list[int]]:
    """For each state, every move's value to the mover: 1, 0 or -1. Filled circles read -1."""
    chunks = [states[start : start + _CHUNK] for start in range(0, len(states), _CHUNK)]
    for labels in run_chunks(partial(_label_chunk, game), chunks, workers, folder, name):
        yield from labels


def _label_chunk(game: Pencil, states: Array) -> list[list[int]]:
    solver = Solver(game.rows)
    solved = (dict(solver.move_values(state)) for state in states)
    return [[values.get(circle, -1) for circle in range(game.actions)] for values in solved]
