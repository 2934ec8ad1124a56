"""Puzzles without end: random positions, kept when the solver finds that they suit the grade."""

import random
from typing import NamedTuple, TypedDict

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

GRADES = ("Starter", "Easy", "Tricky", "Hard")  # grades 1 to 4
_PLAYOUTS, _MEMORY_MB, _SECONDS_A_DEAL = 64, 4, 1


class _PencilGrade(NamedTuple):
    empty: int
    subtle: bool  # filling the worst hole must not be the answer


class _SolitaireGrade(NamedTuple):
    cards: int
    most_by_chance: float  # the largest share of random playouts that may win


_PENCIL_GRADES = (
    _PencilGrade(3, False),
    _PencilGrade(5, False),
    _PencilGrade(9, True),
    _PencilGrade(13, True),
)
_SOLITAIRE_GRADES = (
    _SolitaireGrade(6, 0.75),
    _SolitaireGrade(12, 0.4),
    _SolitaireGrade(20, 0.1),
    _SolitaireGrade(30, 0.02),
)


class Puzzles(TypedDict):
    """What the player is told of one game's puzzles."""

    task: str
    moves: int | None  # after so many the answer is judged; if None, when the game is over
    grades: dict[str, str]  # each one's name and size, easiest first


PENCIL_PUZZLES: Puzzles = {
    "task": "Find the one move that wins.",
    "moves": 1,
    "grades": {
        name: f"{grade.empty} empty circles"
        for name, grade in zip(GRADES, _PENCIL_GRADES, strict=True)
    },
}
SOLITAIRE_PUZZLES: Puzzles = {
    "task": "These cards can all be played. Find the order.",
    "moves": None,
    "grades": {
        name: f"{grade.cards} cards" for name, grade in zip(GRADES, _SOLITAIRE_GRADES, strict=True)
    },
}


def pencil_puzzle(game: Pencil, grade: int, rng: random.Random) -> Record:
    """A position with exactly one winning move. Its moves so far are the record's opening."""
    if game.rows not in (5, 6):
        raise InputError("puzzles are set on 5 or 6 rows")
    (empty, subtle), solver = _PENCIL_GRADES[grade - 1], Solver(game.rows, _MEMORY_MB)
    while True:
        position = Position(rng.sample(range(game.actions), game.actions - empty), game.rows)
        wins = [move for move, value in solver.move_values(position.state()) if value == WIN]
        if len(wins) == 1 and not (subtle and wins[0] in worst_holes(position)):
            return Record(game, position.moves, opening=len(position.moves))


def solitaire_puzzle(game: Solitaire, grade: int, rng: random.Random) -> Record:
    """The last cards of a won deal, where careless play loses."""
    if game.hidden or not game.wrap:
        raise InputError("puzzles are set with every card face up, and with wrap")
    cards, most_by_chance = _SOLITAIRE_GRADES[grade - 1]
    while True:
        deal = Board.deal(rng.randrange(1, 2**63))
        if line := solve_solitaire(deal, memory_mb=_MEMORY_MB, time_limit=_SECONDS_A_DEAL).moves:
            board = game.positions(line[:-cards], deal)[-1]
            if _share_won_by_chance(game, board, rng) <= most_by_chance:
                return Record(game, (), board)


def _share_won_by_chance(game: Solitaire, board: Board, rng: random.Random) -> float:
    generator = np.random.default_rng(rng.getrandbits(64))
    states = board.state()[None].repeat(_PLAYOUTS, axis=0)
    for _ in range(board.cards_left):
        masks = game.legal(states)
        states, played, _ = game.step(
            states, (masks + generator.random(masks.shape)).argmax(axis=1)
        )
    return float(played.mean())  # only a won game still had a card to play on the last turn
