"""Hints and reviews for the pencil game. Up to 6 rows all is proved; on larger boards, only the ending.

Effort is counted in nodes and not seconds, so that a busy server gives the same answers as an idle one.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...agents.loading import load_for
from ...envs.common import place_name
from ...envs.pencil.position import Position
from ...envs.pencil.text import PLAYERS, result
from ...envs.record import Record
from ...solvers.pencil import book
from ...solvers.pencil.solver import DRAW, LOSS, VALUE_NAMES, WIN, Solver
from ..opponents import perfect_move
from .base import Coach, Hint, Mistake, Question, Remark, Review, Step, make_hint, sound_question
from .pencil_reasons import reason, rules_of_thumb, worst_holes

_MEMORY_MB = 64
_MOST_EMPTY, _LARGE_BOARD_NODES = (
    21,
    10_000_000,
)  # where a proof on a large board is tried, and for how long
_MARGINS_FROM = 12  # empty circles; a margin costs several proofs
_OUTLOOKS = {
    WIN: "Proved: with best play from here, you win.",
    DRAW: "Proved: with best play from here, it is a draw.",
    LOSS: "Proved: they can win from here, if they find the right moves.",
    None: "This is an estimate: there are too many ways to go on to check them all.",
}
FIRST_SEAT = {  # by rows
    2: "With best play this board is a draw, from either seat.",
    5: "With best play this board is a draw, from either seat.",
    6: "The first seat has the advantage: with best play it always wins.",
}


class _Turn(NamedTuple):
    """A position in play, with the value of each of its moves to the mover."""

    position: Position
    values: dict[int, int]

    @property
    def value(self) -> int:
        return max(self.values.values())

    @property
    def best_moves(self) -> list[int]:
        return [move for move, value in self.values.items() if value == self.value]

    @property
    def share_best(self) -> float:
        return len(self.best_moves) / len(self.values)


class PencilCoach(Coach):
    def hint(self, record: Record) -> Hint:
        position = record.position_to_play()
        solver, questions = Solver(position.rows, _MEMORY_MB), list(rules_of_thumb(position))
        turn = next(_solve_backwards(solver, [position]), None)
        if turn is None:
            move = load_for(record.game, "mcts:simulations=10000", seed=0).act(*position.observe())
            return make_hint(
                sound_question(questions, ()), move, reason(position, move), False, _OUTLOOKS[None]
            )
        mistakes = set(turn.values) - set(turn.best_moves)
        question = sound_question([*questions, _look_ahead(turn)], mistakes)
        move = perfect_move(position, solver) if turn.value == LOSS else question.answers[0]
        return make_hint(question, move, reason(position, move), True, _OUTLOOKS[turn.value])

    def review(self, record: Record) -> Review:
        positions = record.positions()[record.opening :]
        solver = Solver(record.position.rows, _MEMORY_MB)
        turns = list(_solve_backwards(solver, positions[:-1] if record.is_over else positions))[
            ::-1
        ]
        solved = {turn.position: turn for turn in turns}
        played = [
            (turn, move) for turn in turns for move in record.moves[len(turn.position.moves) :][:1]
        ]
        mistakes = [
            _mistake(turn, move, solved.get(turn.position.play(move)))
            for turn, move in played
            if move not in turn.best_moves
        ]
        remarks = [remark for seat in (0, 1) if (remark := _best_find(played, seat))]
        steps = [_step(position, solved.get(position)) for position in positions]
        unchecked = sum(step["result"] == "unknown" for step in steps[:-1])
        if unchecked:
            summary = f"The first {unchecked} moves are too early to check. Of the rest, {_count(mistakes)}."
        elif mistakes or steps[0]["result"] not in ("win", "loss"):
            summary = f"Every move was checked by proof: {_count(mistakes)}."
        else:
            loser = int(steps[0]["result"] == "win")
            who = PLAYERS[loser].lower()
            summary = f"Against best play, the {who} was lost from the start, and was never given a chance."
            remarks += filter(None, (_best_try(turns, loser), _lost_ground(solver, played, loser)))
        remarks.sort(key=lambda remark: remark["ply"])
        return {"summary": summary, "mistakes": mistakes, "remarks": remarks, "steps": steps}


def _solve_backwards(solver: Solver, positions: list[Position]) -> Iterator[_Turn]:
    """As far back as proofs reach. The later positions are cheap, and fill the table for the earlier ones."""
    large = solver.rows > book.ROWS
    with solver.within(nodes=_LARGE_BOARD_NODES if large else math.inf):
        for position in reversed(positions):
            if large and len(position.empty) > _MOST_EMPTY:
                return
            yield _Turn(position, dict(solver.move_values(position.state())))


def _look_ahead(turn: _Turn) -> Question:
    """For when the rules of thumb fail."""
    aim, traps = VALUE_NAMES[turn.value], set(worst_holes(turn.position)) - set(turn.best_moves)
    warning = (
        f"Careful: filling {place_name(min(traps))}, your worst hole, gives up the {aim}. "
        if traps
        else ""
    )
    return Question(
        f"{warning}Look ahead: which circle keeps the {aim}?",
        turn.best_moves,
        f"That keeps the {aim}.",
    )


def _step(position: Position, turn: _Turn | None) -> Step:
    if position.hole is not None:
        value, text = {0: WIN, 1: LOSS, None: DRAW}[position.winner], f"{result(position)}."
    elif turn is None:
        return {"result": "unknown", "cards": None, "text": "This position is too early to check."}
    else:
        value = -turn.value if position.mover else turn.value
        outcome = f"the {PLAYERS[value == LOSS].lower()} wins" if value else "it is a draw"
        text = f"With best play from here, {outcome}."
    return {"result": VALUE_NAMES[value], "cards": None, "text": text}


def _count(mistakes: list[Mistake]) -> str:
    return f"{len(mistakes) or 'none'} changed the result"


def _remark(
    position: Position, move: int, better: int | None, verdict: str, why: str = ""
) -> Remark:
    text = f"{PLAYERS[position.mover]}'s {position.next_number} in {place_name(move)} {verdict}"
    return {
        "ply": len(position.moves),
        "seat": position.mover,
        "move": move,
        "better": better,
        "text": text,
        "why": why,
    }


def _mistake(turn: _Turn, move: int, reply: _Turn | None) -> Mistake:
    before, after, better = (
        VALUE_NAMES[turn.value],
        VALUE_NAMES[turn.values[move]],
        turn.best_moves[0],
    )
    if reply is None:
        why = f"It leaves {place_name(turn.position.play(move).empty[0])} as the black hole."
    else:
        why = (
            f"They can answer in {place_name(reply.best_moves[0])}, and {VALUE_NAMES[reply.value]}."
        )
    verdict = f"turned a {before} into a {after}. Circle {place_name(better)} was better."
    return {
        **_remark(turn.position, move, better, verdict, why),
        "before": before,
        "after": after,
        "proved": True,
    }


def _best_find(played: list[tuple[_Turn, int]], seat: int) -> Remark | None:
    """The first time that a player found the only good move."""
    for turn, move in played:
        if turn.position.mover == seat and turn.best_moves == [move]:
            verdict = f"was well found: no other move kept the {VALUE_NAMES[turn.value]}."
            return _remark(turn.position, move, None, verdict, reason(turn.position, move))
    return None


def _best_try(turns: list[_Turn], loser: int) -> Remark | None:
    """The loser's move that left the smallest share of winning replies, if that was at most half."""
    replies = [
        turn for turn in turns[1:] if turn.position.mover != loser and turn.share_best <= 0.5
    ]
    if not replies:
        return None
    reply = min(replies, key=lambda turn: turn.share_best)
    *earlier, move = reply.position.moves
    verdict = f"was the best try: only {len(reply.best_moves)} of the {len(reply.values)} replies kept the win."
    return _remark(Position(earlier, reply.position.rows), move, None, verdict)


def _lost_ground(solver: Solver, played: list[tuple[_Turn, int]], loser: int) -> Remark | None:
    """The late move by which the loser gave away the most points."""
    margins = [
        (
            solver.margin(position.state()),
            -solver.margin(position.play(move).state()),
            position,
            move,
        )
        for (position, _), move in played
        if position.mover == loser and len(position.empty) <= _MARGINS_FROM
    ]
    slips = [(best, kept, position, move) for best, kept, position, move in margins if kept < best]
    if not slips:
        return None
    best, kept, position, move = max(slips, key=lambda slip: slip[0] - slip[1])
    better = solver.move_forcing(position.state(), best)
    verdict = f"gave ground: it loses by {-kept} against best play, and circle {place_name(better or 0)} by only {-best}."
    return _remark(position, move, better, verdict)
