"""Judging games of the hidden solitaire by the exact odds, from what the player could see."""

import numpy as np

from ...core.arrays import Floats, State
from ...core.checks import InputError, whole_number
from ...solvers.solitaire.expectimax import MOST_CARDS
from ...solvers.solitaire.hidden import HiddenSolver
from ...solvers.solitaire.odds import gives_up_chance
from ..results import Loss, Mistake, Played
from .regret import chances_along, regret

# The cards left from which the odds are solved. Every three more cost about ten times as much.
# Stored jobs leave this value out, so they would take another to be theirs.
DEFAULT_REACH = 24


def check_reach(reach: object, hidden: bool) -> int:
    """Check the option `reach`, for a game that is `hidden` or not. None gives the default."""
    if reach is None:
        return DEFAULT_REACH
    if not hidden:
        raise InputError(
            "reach needs the hidden solitaire: it says from how many cards left the odds are "
            "solved, and no other game has any"
        )
    return whole_number("reach", reach, 1, MOST_CARDS)


def reach_setting(reach: int) -> int | None:
    """The reach as a job stores it. The default is None, which matches a job that lacks one."""
    return None if reach == DEFAULT_REACH else reach


class HiddenJudge:
    """Finds the moves that gave up some chance of winning, whatever the cards turned out to be.

    Args:
        wrap: whether ace and king are one rank apart.
        reach: moves are judged once no more than this many cards are left.
    """

    def __init__(self, wrap: bool, reach: int) -> None:
        self._solver = HiddenSolver(wrap)
        self._reach = reach

    def judge(self, start: State, played: Played, losing_move: Mistake | None) -> None:
        """Add `mistakes`, `regret`, `chance_in_reach` and any `lost_at` to a game's record.

        Args:
            start: the state before its first move.
            played: the record, which already says whether the deal is `winnable`.
            losing_move: the move after which, with every card in view, it no longer was.
        """
        moves = played["moves"]
        chances_by_ply = chances_along(self._solver, start, moves, self._reach)
        best_chances = [float(np.nanmax(chances)) for chances in chances_by_ply.values()]

        mistakes = []
        for ply, move in enumerate(moves):
            if ply in chances_by_ply:
                judged = _by_the_odds(ply, move, chances_by_ply[ply])
                if judged["better"] != move:
                    mistakes.append(judged)

        played["mistakes"] = mistakes
        played["regret"] = regret(chances_by_ply, moves)
        played["chance_in_reach"] = best_chances[0] if best_chances else None
        if played["winnable"] and not played["won"]:
            played["lost_at"] = _loss(played, losing_move, chances_by_ply)


def chance_given_up(mistake: Mistake) -> float:
    """What a move that was judged by the odds cost, from 0 to 1."""
    return mistake["best_chance"] - mistake["chance"]


def _by_the_odds(ply: int, move: int, chances: Floats) -> Mistake:
    """A move beside the best one. If none was better, `better` is the move itself."""
    best = int(np.nanargmax(chances))
    if not gives_up_chance(chances[move], chances[best]):
        best = move
    return Mistake(
        ply=ply,
        move=move,
        better=best,
        before=_best_possible(chances[best]),
        after=_best_possible(chances[move]),
        chance=float(chances[move]),
        best_chance=float(chances[best]),
    )


def _best_possible(chance: float) -> str:
    return "win" if chance > 0 else "loss"


def _loss(played: Played, losing_move: Mistake | None, chances_by_ply: dict[int, Floats]) -> Loss:
    """Where a winnable deal was lost, which is hindsight, and what the odds say of that move."""
    if losing_move is None:
        return Loss(ply=len(played["moves"]), move=None, better=None, verdict="forfeit")

    ply = losing_move["ply"]
    move = losing_move["move"]
    loss = Loss(
        ply=ply,
        move=move,
        better=losing_move["better"],
        before=losing_move["before"],
        after=losing_move["after"],
        verdict="hindsight",
    )
    if ply in chances_by_ply:
        judged = _by_the_odds(ply, move, chances_by_ply[ply])
        loss["best_by_odds"] = judged["better"]
        loss["verdict"] = "bad luck" if judged["better"] == move else "mistake"
        loss["chance"] = judged["chance"]
        loss["best_chance"] = judged["best_chance"]
    return loss
