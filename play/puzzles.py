"""Puzzles without end: random positions, kept when the solver finds that they suit the grade."""

import random
from typing import NamedTuple

import numpy as np

from ..core.checks import InputError
from ..envs.pencil.game import Pencil
from ..envs.pencil.position import Position
from ..envs.record import Record
from ..envs.solitaire.board import Board
from ..envs.solitaire.game import Solitaire
from ..solvers.pencil.solver import WIN, Solver
from ..solvers.solitaire.solver import solve_solitaire
from .coach.pencil_reasons import worst_holes
from .replies import Puzzles

GRADES = ("Starter", "Easy", "Tricky", "Hard")  # grades 1 to 4
_MEMORY_MB = 4  # for a solver; these positions are small, and most deals are easy
_SECONDS_A_DEAL = 1  # after which another is tried
_PLAYOUTS = 64  # random games, to tell how hard a solitaire is


class _PencilGrade(NamedTuple):
    empty_circles: int
    is_subtle: bool  # if so, filling the worst hole must not be the answer


class _SolitaireGrade(NamedTuple):
    cards: int
    most_won_by_chance: float  # the largest share of random playouts that may win


_PENCIL_GRADES = (
    _PencilGrade(empty_circles=3, is_subtle=False),
    _PencilGrade(empty_circles=5, is_subtle=False),
    _PencilGrade(empty_circles=9, is_subtle=True),
    _PencilGrade(empty_circles=13, is_subtle=True),
)
_SOLITAIRE_GRADES = (
    _SolitaireGrade(cards=6, most_won_by_chance=0.75),
    _SolitaireGrade(cards=12, most_won_by_chance=0.4),
    _SolitaireGrade(cards=20, most_won_by_chance=0.1),
    _SolitaireGrade(cards=30, most_won_by_chance=0.02),
)

PENCIL_PUZZLES = Puzzles(
    task="Find the one move that wins.",
    moves=1,
    grades={
        name: f"{grade.empty_circles} empty circles"
        for name, grade in zip(GRADES, _PENCIL_GRADES, strict=True)
    },
)
SOLITAIRE_PUZZLES = Puzzles(
    task="These cards can all be played. Find the order.",
    moves=None,
    grades={
        name: f"{grade.cards} cards" for name, grade in zip(GRADES, _SOLITAIRE_GRADES, strict=True)
    },
)


def pencil_puzzle(game: Pencil, grade: int, rng: random.Random) -> Record:
    """A position with exactly one winning move. The moves that lead to it are the record's opening.

    Args:
        game: the rules, which must have 5 or 6 rows.
        grade: from 1 to 4.
        rng: chooses the positions to try.
    """
    if game.rows not in (5, 6):
        raise InputError("puzzles are set on 5 or 6 rows")
    wanted = _PENCIL_GRADES[grade - 1]
    solver = Solver(game.rows, _MEMORY_MB)
    circles = range(game.actions)

    while True:
        moves = rng.sample(circles, len(circles) - wanted.empty_circles)
        position = Position(moves, game.rows)
        wins = [move for move, value in solver.move_values(position.state()) if value == WIN]
        if len(wins) != 1:
            continue
        if wanted.is_subtle and wins[0] in worst_holes(position):
            continue
        return Record(game, position.moves, opening=len(moves))


def solitaire_puzzle(game: Solitaire, grade: int, rng: random.Random) -> Record:
    """The last cards of a won deal, where careless play loses.

    Args:
        game: the rules, which must be open and with wrap.
        grade: from 1 to 4.
        rng: chooses the deals to try.
    """
    if game.hidden or not game.wrap:
        raise InputError("puzzles are set with every card face up, and with wrap")
    wanted = _SOLITAIRE_GRADES[grade - 1]

    while True:
        deal = Board.deal(rng.randrange(1, 2**63))
        solution = solve_solitaire(deal, memory_mb=_MEMORY_MB, time_limit=_SECONDS_A_DEAL)
        if solution.verdict != "winnable":
            continue
        early_moves = solution.moves[: -wanted.cards]
        board = game.positions(early_moves, deal)[-1]
        if _share_won_by_chance(game, board, rng) <= wanted.most_won_by_chance:
            return Record(game, start=board)


def _share_won_by_chance(game: Solitaire, board: Board, rng: random.Random) -> float:
    """The share of playouts from this board that win, when each move is a random legal one."""
    generator = np.random.default_rng(rng.getrandbits(64))
    states = board.state()[None].repeat(_PLAYOUTS, axis=0)
    for _ in range(board.cards_left):
        masks = game.legal(states)
        noise = generator.random(masks.shape)  # below 1, so the highest sum is a legal move's
        actions = (masks + noise).argmax(axis=1)
        states, rewards, _done = game.step(states, actions)
    # A card played earns 1, and only a won game still had one to play on the last turn.
    return float(rewards.mean())
