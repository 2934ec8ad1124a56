"""The pencil game's coach: its hints, and its review of a whole game."""

import math
from dataclasses import dataclass
from itertools import pairwise

from ...agents.loading import load_for
from ...envs.common import place_name
from ...envs.pencil.position import Position
from ...envs.pencil.text import PLAYERS, result
from ...envs.record import Record
from ...solvers.pencil.solver import DRAW, LOSS, VALUE_NAMES, WIN
from .base import (
    Coach,
    Explanation,
    Hint,
    Mistake,
    Remark,
    Review,
    Step,
    first_sound_question,
    make_hint,
    make_mistake,
)
from .pencil_advice import Advice
from .pencil_analysis import Analysis, Solved
from .pencil_reasons import reason, rules_of_thumb

# What is known of the empty board, by its rows.
FIRST_SEAT = {
    2: "With best play this board is a draw, from either seat.",
    5: "With best play this board is a draw, from either seat.",
    6: "The first seat has the advantage: with best play it always wins.",
}

_ESTIMATOR = "mcts:simulations=10000"  # the agent that gives a hint where there is no proof
_GOOD_TRY = 0.5  # the largest share of the replies to a good try that may keep the win

_PROVED_OUTLOOKS = {
    WIN: "Proved: with best play from here, you win.",
    DRAW: "Proved: with best play from here, it is a draw.",
    LOSS: "Proved: they can win from here, if they find the right moves.",
}


@dataclass(frozen=True)
class _Turn:
    """A move that was made in a solved position."""

    before: Solved
    move: int
    after: Solved | None  # None if the move ended the game

    @property
    def position(self) -> Position:
        return self.before.position

    @property
    def changes_result(self) -> bool:
        return self.before.move_values[self.move] < self.before.value

    @property
    def points_given_away(self) -> int:
        """Late in a lost game, how much more it loses by than it had to. Otherwise 0."""
        losses = self.before.losses
        if not losses:
            return 0
        return losses[self.move] - min(losses.values())


class PencilCoach(Coach):
    """The coach of the pencil game."""

    def hint(self, record: Record) -> Hint:
        position: Position = record.position_to_play()
        analysis = Analysis(position.rows)
        solved = analysis.solve([position]).get(position)
        if solved is None:
            return _estimated_hint(record)
        return _proved_hint(Advice(analysis, solved), solved.value)

    def explain(
        self, record: Record, move: int | None = None, better: int | None = None
    ) -> Explanation | None:
        position: Position = record.position_to_play()
        analysis = Analysis(position.rows)
        solved = analysis.solve([position]).get(position)
        if solved is None:
            return None
        return Advice(analysis, solved).explain(move, better)

    def review(self, record: Record) -> Review:
        positions: list[Position] = record.positions()[record.opening :]
        in_play = positions[:-1] if record.is_over else positions
        analysis = Analysis(positions[0].rows)
        solved = analysis.solve(in_play)

        steps = [_step(position, solved.get(position)) for position in positions]
        turns = _turns(positions, solved)
        mistakes = [_mistake(analysis, turn) for turn in turns if turn.changes_result]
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
            candidates.append(_most_ground_lost(analysis, losers_turns))

        remarks = [remark for remark in candidates if remark is not None]
        remarks.sort(key=lambda remark: remark["ply"])
        return Review(summary=summary, mistakes=mistakes, remarks=remarks, steps=steps)


# Hints


def _proved_hint(advice: Advice, value: int) -> Hint:
    why = advice.reason(advice.move) or advice.verdict(advice.move)
    tempting = advice.tempting_move()
    if tempting is not None:
        why += f" {advice.verdict(tempting)}"
    return make_hint(
        advice.question, move=advice.move, reason=why, proved=True, outlook=_PROVED_OUTLOOKS[value]
    )


def _estimated_hint(record: Record) -> Hint:
    position: Position = record.position
    observation, mask = position.observe()
    move = load_for(record.game, _ESTIMATOR, seed=0).act(observation, mask)
    questions = [question for question in rules_of_thumb(position) if move in question.answers]
    return make_hint(
        first_sound_question(questions, mistakes=()),
        move=move,
        reason=reason(position, move, worse_moves=()) or "It did best in many imagined games.",
        proved=False,
        outlook="This is an estimate: there are too many ways to go on to check them all.",
    )


# Reviews


def _turns(positions: list[Position], solved: dict[Position, Solved]) -> list[_Turn]:
    """The moves between these positions that can be judged, in order."""
    turns = []
    for before, after in pairwise(positions):
        if before in solved:
            turns.append(_Turn(solved[before], move=after.moves[-1], after=solved.get(after)))
    return turns


def _step(position: Position, solved: Solved | None) -> Step:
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


def _winner_with_best_play(solved: Solved) -> int | None:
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


def _mistake(analysis: Analysis, turn: _Turn) -> Mistake:
    before = VALUE_NAMES[turn.before.value]
    after = VALUE_NAMES[turn.before.move_values[turn.move]]
    better = Advice(analysis, turn.before).move
    verdict = f"turned a {before} into a {after}. Circle {place_name(better)} was better."

    if turn.after is None:
        (hole,) = turn.position.play(turn.move).empty
        why = f"It leaves {place_name(hole)} as the black hole."
    else:
        reply = analysis.best_play(turn.after.position)
        why = f"They can answer in {place_name(reply)}, and {VALUE_NAMES[turn.after.value]}."

    remark = _remark(turn, verdict, better=better, why=why)
    return make_mistake(remark, before=before, after=after)


def _best_find(turns: list[_Turn], seat: int) -> Remark | None:
    """The first time that this seat found the only good move."""
    for turn in turns:
        is_only_move = turn.before.best_moves == [turn.move] and turn.before.value != LOSS
        if turn.position.mover == seat and is_only_move:
            verdict = f"was well found: no other move kept the {VALUE_NAMES[turn.before.value]}."
            why = reason(turn.position, turn.move, turn.before.worse_moves)
            return _remark(turn, verdict, why=why)
    return None


def _best_try(losers_turns: list[_Turn]) -> Remark | None:
    """The loser's move that left the smallest share of winning replies, if it was a good try."""
    best_try = None
    smallest_share = math.inf
    for turn in losers_turns:
        if turn.after is None or turn.points_given_away > 0:
            continue
        winning = len(turn.after.best_moves)
        replies = len(turn.after.move_values)
        share = winning / replies
        if share <= _GOOD_TRY and share < smallest_share:
            smallest_share = share
            verdict = f"was the best try: only {winning} of the {replies} replies kept the win."
            best_try = _remark(turn, verdict)
    return best_try


def _most_ground_lost(analysis: Analysis, losers_turns: list[_Turn]) -> Remark | None:
    """The late move by which the loser gave away the most points, if any gave some."""
    turn = max(losers_turns, key=lambda turn: turn.points_given_away, default=None)
    if turn is None or turn.points_given_away == 0:
        return None

    losses = turn.before.losses
    better = Advice(analysis, turn.before).move
    verdict = (
        f"gave ground: it loses by {losses[turn.move]} against best play, "
        f"and circle {place_name(better)} by only {losses[better]}."
    )
    return _remark(turn, verdict, better=better)
