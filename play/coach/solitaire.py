"""Hints and reviews for the solitaire. While a hidden game goes on, the coach sees only what the player does.

Where a win is possible, that is the aim. Elsewhere, as in every deal without wrap, it is to play the most cards.
"""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import cast

from ...agents.base import Agent
from ...agents.loading import load_for
from ...core.arrays import Array
from ...core.checks import InputError
from ...envs.record import Record
from ...envs.solitaire.board import UNKNOWN, Board
from ...envs.solitaire.game import Solitaire
from ...solvers.solitaire.solver import SolitaireSolution, Solver
from .base import (
    Coach,
    Hint,
    Mistake,
    Question,
    Remark,
    Review,
    Step,
    Winnable,
    make_hint,
    sound_question,
)
from .solitaire_reasons import cards, dead_ends, reason, rules_of_thumb, why_lost

_SECONDS = 10.0  # for all the solving that one question needs; most take milliseconds
_MEMORY_MB = 16
_DETERMINIZATIONS = 100
_RESULTS = {"winnable": "win", "unwinnable": "loss", "unknown": "unknown"}
_NO_TIME = "There was not enough time to find out."
_estimating = threading.Lock()


class SolitaireCoach(Coach):
    def hint(self, record: Record) -> Hint:
        board, analysis = record.position_to_play(), _Analysis(record)
        game = analysis.game
        seen = game.as_seen(board)
        questions = list(rules_of_thumb(seen, game.wrap))
        lines = {} if any(UNKNOWN in fan for fan in seen.fans) else analysis.best_lines(board)
        if not lines:
            observation, mask = board.observe(game.hidden, game.wrap)
            mistakes = dead_ends(seen, game.wrap)
            mask[mistakes] = 0
            with _estimating:
                move = _estimator(game).act(observation, mask)
            outlook = "This is an estimate, from the cards that you can see."
            return make_hint(
                sound_question(questions, mistakes),
                move,
                reason(seen, (move,), game.wrap),
                False,
                outlook,
            )
        line = next(iter(lines.values()))
        if len(line) == board.cards_left:
            aim, outlook = "keeps the game winnable", "Proved: this move keeps the game winnable."
        else:
            aim, lost = (
                "lets you play the most cards",
                "this cannot be won, and " if game.wrap else "",
            )
            outlook = f"Proved: {lost}the most that you can still play is {cards(len(line))}."
        questions.append(
            Question(f"Look ahead: which card {aim}?", list(lines), f"That one {aim}.")
        )
        worse = set(board.playable(game.wrap)) - set(lines)
        return make_hint(
            sound_question(questions, worse), line[0], reason(board, line, game.wrap), True, outlook
        )

    def winnable(self, record: Record) -> Winnable:
        return _Analysis.in_hindsight(record).winnable()

    def review(self, record: Record) -> Review:
        return _Analysis.in_hindsight(record).review()


@cache
def _estimator(game: Solitaire) -> Agent:
    return load_for(game, "net" if game.wrap else "heuristic")


class _Analysis:
    """One game's boards, and a solver with one deadline for all that is asked about them."""

    def __init__(self, record: Record) -> None:
        self.game, self.moves, self.boards = (
            cast(Solitaire, record.game),
            record.moves,
            record.positions(),
        )
        self._solver, self._deadline = (
            Solver(self.game.wrap, _MEMORY_MB),
            time.monotonic() + _SECONDS,
        )

    @classmethod
    def in_hindsight(cls, record: Record) -> "_Analysis":
        if record.game.rules["hidden"] and not record.is_over:
            raise InputError(
                "that would give away the face-down cards: ask again when the game is over"
            )
        return cls(record)

    def best_lines(self, board: Board) -> dict[int, tuple[int, ...]]:
        """Each best move, with a line that it begins. Empty if time ran out."""
        winning = self._solve(board.state()).moves
        lines = {winning[0]: winning} if winning else {}
        for fan in sorted(set(board.playable(self.game.wrap)) - set(lines)):
            solution = self._solve(board.play(fan, self.game.wrap).state(), max_played=not winning)
            if solution.verdict == "unknown" or (not winning and solution.max_played is None):
                return {}
            lines[fan] = (fan, *solution.moves)
        return {
            fan: line for fan, line in lines.items() if len(line) == max(map(len, lines.values()))
        }

    def winnable(self) -> Winnable:
        ply, solution = self._last_chance()
        end, last = len(self.moves), ply if solution.verdict == "winnable" else None
        if ply == end and solution.verdict != "unwinnable":
            text = _NO_TIME if last is None else "Proved: this can be won."
            return {"verdict": solution.verdict, "last_winnable": last, "text": text}
        if last is not None:
            text = f"Proved: this can no longer be won. The chance was lost with {self._name_move(ply)}."
        else:
            text = (
                self._never_winnable()
                if solution.verdict == "unwinnable"
                else "Proved: this cannot be won."
            )
        if last is None and (
            more := self._solve(self.boards[-1].state(), max_played=True).max_played
        ):
            text += f" You can still play {cards(more)}."
        return {"verdict": "unwinnable", "last_winnable": last, "text": text}

    def review(self) -> Review:
        ply, solution = self._last_chance()
        if solution.verdict == "unwinnable":
            return self._review_by_cards()
        results = [_RESULTS[solution.verdict]] * (ply + 1) + ["loss"] * (len(self.moves) - ply)
        texts = {
            "win": "From here the game can be won.",
            "loss": "From here it cannot be won.",
            "unknown": _NO_TIME,
        }
        steps: list[Step] = [
            {"result": result, "cards": None, "text": texts[result]} for result in results
        ]
        review: Review = {"summary": _NO_TIME, "mistakes": [], "remarks": [], "steps": steps}
        if solution.verdict == "unknown":
            return review
        review["remarks"] += self._best_find(ply)
        if ply == len(self.moves):
            review["summary"] = "No move so far has given up the win."
            if not self.boards[-1].cards_left:
                review["summary"] = steps[-1]["text"] = (
                    "The game was won, so no move was a mistake."
                )
            return review
        better = solution.moves[0]
        remark = self._remark(ply, better, "lost the game", "would have kept the win")
        if self.game.hidden and self._was_bad_luck(ply, better):
            remark["text"] += (
                " You could not have known: with the face-down cards in another order, yours wins instead."
            )
        review["mistakes"].append({**remark, "before": "win", "after": "loss", "proved": True})
        review["summary"] = (
            f"Proved: {self._start()} could be won. The chance was lost with {self._name_move(ply)}."
        )
        return review

    def _review_by_cards(self) -> Review:
        """For a game that was lost from the start. Without wrap, cards are the result, so losing some is a mistake."""
        lines = [self._solve(board.state(), max_played=True) for board in reversed(self.boards)][
            ::-1
        ]
        totals = [
            None if line.max_played is None else ply + line.max_played
            for ply, line in enumerate(lines)
        ]
        steps: list[Step] = [
            {"result": "loss", "cards": total, "text": self._outlook(ply, total)}
            for ply, total in enumerate(totals)
        ]
        slips: list[Mistake] = []
        for ply, (before, after) in enumerate(pairwise(totals)):
            if before is not None and after is not None and after < before:
                gain = f"would have let you play {before} in all"
                remark = self._remark(
                    ply, lines[ply].moves[0], f"cost {cards(before - after)}", gain
                )
                slips.append(
                    {**remark, "before": cards(before), "after": cards(after), "proved": True}
                )
        summary = self._never_winnable()
        if totals[0] is not None:
            hindsight = ", seen face up," if self.game.hidden else ""
            summary += f" The best line{hindsight} plays {cards(totals[0])}, and this game played {len(self.moves)}."
        if self.game.wrap:
            return {"summary": summary, "mistakes": [], "remarks": list(slips), "steps": steps}
        return {"summary": summary, "mistakes": slips, "remarks": [], "steps": steps}

    def _solve(self, state: Array, max_played: bool = False) -> SolitaireSolution:
        return self._solver.solve(
            state, max_played=max_played, time_limit=max(self._deadline - time.monotonic(), 0)
        )

    def _last_chance(self) -> tuple[int, SolitaireSolution]:
        """The ply and solution of the last board that is not proved lost, or else of the first."""
        for ply in reversed(range(len(self.boards))):
            if (solution := self._solve(self.boards[ply].state())).verdict != "unwinnable":
                break
        return ply, solution

    def _best_find(self, end: int) -> Iterator[Remark]:
        """The first move that kept the win where another card would have lost it."""
        for ply, move in enumerate(self.moves[:end]):
            for trap in self.boards[ply].playable(self.game.wrap):
                if (
                    self._solve(self.boards[ply].play(trap, self.game.wrap).state()).verdict
                    == "unwinnable"
                ):
                    other = self.game.describe_move(self.boards[ply], trap)
                    text = f"{self._name_move(ply, capital=True)} was well chosen: {other} would have lost."
                    why = f"{other} was a trap. {self._why_lost(ply, trap)}"
                    yield {
                        "ply": ply,
                        "seat": 0,
                        "move": move,
                        "better": None,
                        "text": text,
                        "why": why,
                    }
                    return

    def _was_bad_luck(self, ply: int, better: int) -> bool:
        """Whether, over the ways that the face-down cards might have lain, the move played often beats `better`."""
        game = replace(self.game, hidden=False)
        observations = self.game.observe(
            self.boards[ply].state()[None].repeat(_DETERMINIZATIONS, axis=0)
        )
        states = self.game.decode(observations, seed=0)
        own, other = (
            [self._solve(state).verdict for state in game.step(states, [fan] * len(states))[0]]
            for fan in (self.moves[ply], better)
        )
        verdicts = list(zip(own, other, strict=True))
        ahead, behind = (
            verdicts.count(("winnable", "unwinnable")),
            verdicts.count(("unwinnable", "winnable")),
        )
        return ahead > behind / 2

    def _remark(self, ply: int, better: int, cost: str, gain: str) -> Remark:
        text = f"{self._name_move(ply, capital=True)} {cost}. {self.game.describe_move(self.boards[ply], better)} {gain}."
        why = self._why_lost(ply, self.moves[ply])
        return {
            "ply": ply,
            "seat": 0,
            "move": self.moves[ply],
            "better": better,
            "text": text,
            "why": why,
        }

    def _why_lost(self, ply: int, fan: int) -> str:
        after = self.boards[ply].play(fan, self.game.wrap)
        return why_lost(
            self.boards[ply],
            after,
            self.game.wrap,
            self._solve(after.state(), max_played=True).max_played,
        )

    def _name_move(self, ply: int, capital: bool = False) -> str:
        """Moves have numbers only in a game that began with the whole deal."""
        card = self.game.describe_move(self.boards[ply], self.moves[ply])
        return (
            card
            if self.boards[0].cards_played
            else f"{'Move' if capital else 'move'} {ply + 1} ({card})"
        )

    def _start(self) -> str:
        return (
            "the position that this game began from" if self.boards[0].cards_played else "this deal"
        )

    def _never_winnable(self) -> str:
        if not self.game.wrap and not self.boards[0].cards_played:
            return "Without wrap, the aim is to play as many cards as you can."
        return f"Proved: {self._start()} could never be won."

    @staticmethod
    def _outlook(ply: int, total: int | None) -> str:
        if total is None:
            return "From here it cannot be won."
        return (
            f"From here the best line plays {total - ply} more, {total} in all."
            if total > ply
            else "No card fits."
        )
