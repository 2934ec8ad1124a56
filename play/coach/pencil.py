"""Hints and reviews for the pencil game.

Up to 6 rows all is proved; on larger boards, only the ending. Effort is counted in nodes and not
in seconds, so that a busy server gives the same answers as an idle one.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

from ...agents.loading import load_for
from ...envs.common import place_name
from ...envs.pencil.position import Position
from ...envs.pencil.text import PLAYERS, result
from ...envs.record import Record
from ...solvers.pencil import book
from ...solvers.pencil.solver import DRAW, LOSS, VALUE_NAMES, WIN, Solver
from ..opponents import perfect_move
from .base import (
    Coach,
    Hint,
    Mistake,
    Question,
    Remark,
    Review,
    Step,
    first_sound_question,
    make_hint,
    make_mistake,
)
from .pencil_reasons import reason, rules_of_thumb, worst_holes

# What is known of the empty board, by its rows.
FIRST_SEAT = {
    2: "With best play this board is a draw, from either seat.",
    5: "With best play this board is a draw, from either seat.",
    6: "The first seat has the advantage: with best play it always wins.",
}

_MEMORY_MB = 64
_LARGE_BOARD_MOST_EMPTY = 21  # with more empty circles than this, no proof is tried
_LARGE_BOARD_NODES = 10_000_000  # for all the proofs that one hint or review needs
_ESTIMATOR = "mcts:simulations=10000"  # the agent that gives a hint where there is no proof
_MOST_EMPTY_FOR_MARGINS = 12  # only late in the game, since a margin costs several proofs
_GOOD_TRY = 0.5  # the largest share of the replies to a good try that may keep the win

_PROVED_OUTLOOKS = {
    WIN: "Proved: with best play from here, you win.",
    DRAW: "Proved: with best play from here, it is a draw.",
    LOSS: "Proved: they can win from here, if they find the right moves.",
}


@dataclass(frozen=True)
class _Solved:
    """A position in play, with the value of each of its moves to the mover."""

    position: Position
    move_values: dict[int, int]  # most promising first

    @property
    def value(self) -> int:
        return max(self.move_values.values())

    @property
    def best_moves(self) -> list[int]:
        best = self.value
        return [move for move, value in self.move_values.items() if value == best]

    @property
    def worse_moves(self) -> set[int]:
        return set(self.move_values) - set(self.best_moves)


@dataclass(frozen=True)
class _Turn:
    """A move that was made in a solved position."""

    before: _Solved
    move: int
    after: _Solved | None  # None if the move ended the game

    @property
    def position(self) -> Position:
        return self.before.position


class PencilCoach(Coach):
    """The coach of the pencil game."""

    def hint(self, record: Record) -> Hint:
        position: Position = record.position_to_play()
        solver = Solver(position.rows, _MEMORY_MB)
        solved = _solve(solver, [position])
        if position in solved:
            return _proved_hint(solver, solved[position])
        return _estimated_hint(record)

    def review(self, record: Record) -> Review:
        positions: list[Position] = record.positions()[record.opening :]
        in_play = positions[:-1] if record.is_over else positions
        solver = Solver(positions[0].rows, _MEMORY_MB)
        solved = _solve(solver, in_play)

        steps = [_step(position, solved.get(position)) for position in positions]
        turns = _turns(positions, solved)
        mistakes = [_mistake(turn) for turn in turns if turn.move in turn.before.worse_moves]
        candidates = [_best_find(turns, seat=0), _best_find(turns, seat=1)]

        unchecked = [step["result"] for step in steps[:-1]].count("unknown")
        changed = f"{len(mistakes) or 'none'} changed the result"
        first_result = steps[0]["result"]
        if unchecked:
            summary = f"The first {unchecked} moves are too early to check. Of the rest, {changed}."
        elif mistakes or first_result not in ("win", "loss"):
            summary = f"Every move was checked by proof: {changed}."
        else:
            # The loser made no mistake, so find something else for them to learn from.
            loser = 1 if first_result == "win" else 0
            summary = (
                f"Against best play, the {PLAYERS[loser].lower()} was lost from the start, "
                "and was never given a chance."
            )
            losers_turns = [turn for turn in turns if turn.position.mover == loser]
            candidates.append(_best_try(losers_turns))
            candidates.append(_most_ground_lost(solver, losers_turns))

        remarks = [remark for remark in candidates if remark is not None]
        remarks.sort(key=lambda remark: remark["ply"])
        return Review(summary=summary, mistakes=mistakes, remarks=remarks, steps=steps)


def _solve(solver: Solver, positions: list[Position]) -> dict[Position, _Solved]:
    """Solve the positions of one game, from its last as far back as proofs reach.

    The later positions are cheap, and fill the solver's table for the earlier ones.
    """
    is_large = solver.rows > book.ROWS
    solved = {}
    with solver.within(nodes=_LARGE_BOARD_NODES if is_large else math.inf):
        for position in reversed(positions):
            if is_large and len(position.empty) > _LARGE_BOARD_MOST_EMPTY:
                break
            move_values = dict(solver.move_values(position.state()))
            solved[position] = _Solved(position, move_values)
    return solved


# Hints


def _proved_hint(solver: Solver, solved: _Solved) -> Hint:
    position = solved.position
    questions = [*rules_of_thumb(position), _look_ahead(solved)]
    question = first_sound_question(questions, mistakes=solved.worse_moves)

    # In a lost position every move keeps the result, so the one to show is the best trap.
    move = perfect_move(position, solver) if solved.value == LOSS else question.answers[0]
    return make_hint(
        question,
        move=move,
        reason=reason(position, move),
        proved=True,
        outlook=_PROVED_OUTLOOKS[solved.value],
    )


def _estimated_hint(record: Record) -> Hint:
    position: Position = record.position
    observation, mask = position.observe()
    move = load_for(record.game, _ESTIMATOR, seed=0).act(observation, mask)
    return make_hint(
        first_sound_question(rules_of_thumb(position), mistakes=()),
        move=move,
        reason=reason(position, move),
        proved=False,
        outlook="This is an estimate: there are too many ways to go on to check them all.",
    )


def _look_ahead(solved: _Solved) -> Question:
    """The question for when the rules of thumb fail. Its answers are the best moves."""
    aim = VALUE_NAMES[solved.value]
    text = f"Look ahead: which circle keeps the {aim}?"
    traps = solved.worse_moves.intersection(worst_holes(solved.position))
    if traps:
        trap = place_name(min(traps))
        text = f"Careful: filling {trap}, your worst hole, gives up the {aim}. {text}"
    return Question(text, answers=solved.best_moves, follow_up=f"That keeps the {aim}.")


# Reviews


def _turns(positions: list[Position], solved: dict[Position, _Solved]) -> list[_Turn]:
    """The moves between these positions that can be judged, in order."""
    turns = []
    for before, after in pairwise(positions):
        if before in solved:
            turns.append(_Turn(solved[before], move=after.moves[-1], after=solved.get(after)))
    return turns


def _step(position: Position, solved: _Solved | None) -> Step:
    """How the game stood for the first seat in one position."""
    if position.hole is not None:
        winner = position.winner
        text = f"{result(position)}."
    elif solved is None:
        return Step(result="unknown", cards=None, text="This position is too early to check.")
    else:
        winner = _winner_with_best_play(solved)
        outcome = "it is a draw" if winner is None else f"the {PLAYERS[winner].lower()} wins"
        text = f"With best play from here, {outcome}."
    results_by_winner = {0: "win", 1: "loss", None: "draw"}
    return Step(result=results_by_winner[winner], cards=None, text=text)


def _winner_with_best_play(solved: _Solved) -> int | None:
    if solved.value == DRAW:
        return None
    mover = solved.position.mover
    return mover if solved.value == WIN else 1 - mover


def _remark(turn: _Turn, verdict: str, *, better: int | None = None, why: str = "") -> Remark:
    """A remark whose text names the move, as in "First player's 3 in k", and gives the verdict."""
    position = turn.position
    move_name = f"{PLAYERS[position.mover]}'s {position.next_number} in {place_name(turn.move)}"
    return Remark(
        ply=len(position.moves),
        seat=position.mover,
        move=turn.move,
        better=better,
        text=f"{move_name} {verdict}",
        why=why,
    )


def _mistake(turn: _Turn) -> Mistake:
    before = VALUE_NAMES[turn.before.value]
    after = VALUE_NAMES[turn.before.move_values[turn.move]]
    better = turn.before.best_moves[0]
    verdict = f"turned a {before} into a {after}. Circle {place_name(better)} was better."

    if turn.after is None:
        (hole,) = turn.position.play(turn.move).empty
        why = f"It leaves {place_name(hole)} as the black hole."
    else:
        reply = turn.after.best_moves[0]
        why = f"They can answer in {place_name(reply)}, and {VALUE_NAMES[turn.after.value]}."

    remark = _remark(turn, verdict, better=better, why=why)
    return make_mistake(remark, before=before, after=after)


def _best_find(turns: list[_Turn], seat: int) -> Remark | None:
    """The first time that this seat found the only good move."""
    for turn in turns:
        if turn.position.mover == seat and turn.before.best_moves == [turn.move]:
            verdict = f"was well found: no other move kept the {VALUE_NAMES[turn.before.value]}."
            return _remark(turn, verdict, why=reason(turn.position, turn.move))
    return None


def _best_try(losers_turns: list[_Turn]) -> Remark | None:
    """The loser's move that left the smallest share of winning replies, if it was a good try."""
    best_try = None
    smallest_share = math.inf
    for turn in losers_turns:
        if turn.after is None:
            continue
        winning = len(turn.after.best_moves)
        replies = len(turn.after.move_values)
        share = winning / replies
        if share <= _GOOD_TRY and share < smallest_share:
            smallest_share = share
            verdict = f"was the best try: only {winning} of the {replies} replies kept the win."
            best_try = _remark(turn, verdict)
    return best_try


def _most_ground_lost(solver: Solver, losers_turns: list[_Turn]) -> Remark | None:
    """The late move by which the loser gave away the most points, if any gave some."""
    worst_turn = None
    most_given_away = 0
    for turn in losers_turns:
        if len(turn.position.empty) > _MOST_EMPTY_FOR_MARGINS:
            continue
        least_loss = -solver.margin(turn.position.state())
        loss = solver.margin(turn.position.play(turn.move).state())
        if loss - least_loss > most_given_away:
            most_given_away = loss - least_loss
            worst_turn = turn
    if worst_turn is None:
        return None

    state = worst_turn.position.state()
    least_loss = -solver.margin(state)
    better = solver.move_forcing(state, -least_loss)
    assert better is not None  # some move gets the position's own margin
    verdict = (
        f"gave ground: it loses by {least_loss + most_given_away} against best play, "
        f"and circle {place_name(better)} by only {least_loss}."
    )
    return _remark(worst_turn, verdict, better=better)
