"""Sampling pencil positions, and having workers solve them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from ...agents.loading import load_for
from ...core.arrays import Integers, States
from ...core.jobs import run_chunks
from ...core.workers import Workers
from ...envs.pencil import observation, rules
from ...envs.pencil.afterstates import after, random_moves
from ...envs.pencil.game import Pencil
from ...solvers.move_values import action_values
from ...solvers.pencil.solver import LOSS

_POSITIONS_A_CHUNK = 100
_SHARE_OF_MIXED_GAMES = 0.5  # the rest are wholly random
_SHARE_OF_HEURISTIC_MOVES = 0.6  # in a mixed game


def sample_positions(game: Pencil, plies: Integers, rng: np.random.Generator) -> States:
    """A state at each of these plies, from random play or a mix of `random` and `heuristic`."""
    states = rules.new_states(game.rows, len(plies))
    heuristic = load_for(game, "heuristic", int(rng.integers(2**62)))
    is_mixed = rng.random(len(plies)) < _SHARE_OF_MIXED_GAMES

    for ply in range(plies.max(initial=0)):
        going = plies > ply
        heuristic_moves = heuristic.act_batch(*observation.encode(states[going]))
        is_heuristics_turn = rng.random(len(heuristic_moves)) < _SHARE_OF_HEURISTIC_MOVES
        other_moves = random_moves(states[going], rng)
        moves = np.where(is_mixed[going] & is_heuristics_turn, heuristic_moves, other_moves)
        states[going] = after(states[going], moves, game.rows)
    return states


def label(
    game: Pencil, states: States, workers: Workers, folder: Path | None = None, name: str = "labels"
) -> Iterator[list[int]]:
    """Yield each state's `action_values` as whole numbers, in which a filled circle is a loss.

    Args:
        game: the board.
        states: [games, state size].
        workers, folder, name: as for `run_chunks`.
    """
    firsts = range(0, len(states), _POSITIONS_A_CHUNK)
    chunks = [states[first : first + _POSITIONS_A_CHUNK] for first in firsts]
    for labels in run_chunks(partial(_label_chunk, game), chunks, workers, folder, name):
        yield from labels


def _label_chunk(game: Pencil, states: States) -> list[list[int]]:
    values = action_values(game, states)
    return np.nan_to_num(values, nan=LOSS).astype(int).tolist()
