"""The pencil coach's one opinion of a position, which hints, reviews and puzzles all give."""

from ...envs.common import place_name
from ...envs.pencil.position import Position
from ...solvers.pencil.solver import DRAW, LOSS, VALUE_NAMES, WIN
from .base import Explanation, Line, Question, first_best, first_sound_question
from .pencil_analysis import Analysis, Solved
from .pencil_reasons import reason, rules_of_thumb, worst_holes

_VERBS = {WIN: "wins", DRAW: "draws", LOSS: "loses"}


class Advice:
    """What the coach says of one solved position.

    Attributes:
        question: a teacher's question, whose every answer is a best move.
        move: the coach's own move, which is one of those answers.
    """

    def __init__(self, analysis: Analysis, solved: Solved) -> None:
        self._analysis = analysis
        self._solved = solved
        self._position = solved.position

        look_ahead = self._look_ahead()
        others = set(solved.move_values) - set(look_ahead.answers)
        questions = [*rules_of_thumb(self._position), look_ahead]
        self.question = first_sound_question(questions, mistakes=others)
        self.move = self.question.answers[0]

    def tempting_move(self) -> int | None:
        """A worse move, if there is one: one that a rule of thumb favours, or the likeliest."""
        worse_moves = self._solved.worse_moves
        for question in rules_of_thumb(self._position):
            for move in question.answers:
                if move in worse_moves:
                    return move
        return worse_moves[0] if worse_moves else None

    def reason(self, best_move: int) -> str:
        """What is true of this move and of no worse one, or "" if counting shows nothing."""
        return reason(self._position, best_move, self._solved.worse_moves)

    def verdict(self, move: int) -> str:
        """What a move comes to with best play and, for a worse one, what punishes it."""
        solved = self._solved
        value = solved.move_values[move]
        is_worse = move in solved.worse_moves

        outcome = _VERBS[value]
        if solved.losses:
            outcome = f"loses by {solved.losses[move]}"
        elif solved.value == LOSS:
            outcome = "loses against best play, as every circle does"
        elif value == DRAW and is_worse:
            outcome = "only draws"

        claim = f"Circle {place_name(move)} {outcome}"
        if not is_worse:
            return f"{claim}."
        after = self._position.play(move)
        if after.hole is not None:
            return f"{claim}: it leaves {place_name(after.hole)} as the black hole."
        reply = self._analysis.best_play(after)
        return f"{claim}: the reply is {place_name(reply)}."

    def explain(self, move: int | None, better: int | None) -> Explanation:
        """Set a best move beside a worse one. The arguments are those of `Coach.explain`."""
        right = first_best([move, better, self.move], self._solved.best_moves)
        tempting = move if move in self._solved.worse_moves else self.tempting_move()
        return Explanation(
            right=self._line(right),
            tempting=None if tempting is None else self._line(tempting),
            reason=self.reason(right),
        )

    def _line(self, move: int) -> Line:
        ply = len(self._position.moves)
        ending = self._analysis.ending(self._position.play(move))
        return Line(
            move=move,
            verdict=self.verdict(move),
            moves=list(ending.moves[ply:]),
            ending=self._say_ending(move, ending),
        )

    def _say_ending(self, move: int, ending: Position) -> str:
        assert ending.hole is not None
        seat = self._position.mover
        sums = ending.sums(ending.hole)
        verb = _VERBS[self._solved.move_values[move]]
        return (
            f"So circle {place_name(move)} {verb}: the hole is {place_name(ending.hole)}, "
            f"and the sums are {sums[seat]} against {sums[1 - seat]}."
        )

    def _look_ahead(self) -> Question:
        """The question for when the rules of thumb fail. Its answers are all that is advised."""
        solved = self._solved
        if solved.value == LOSS:
            return Question(
                "They can win with best play. Which circle is your best try?",
                answers=self._analysis.best_tries(solved),
                follow_up="They may yet go wrong.",
            )

        aim = VALUE_NAMES[solved.value]
        text = f"Look ahead: which circle keeps the {aim}?"
        traps = [move for move in worst_holes(self._position) if move in solved.worse_moves]
        if traps:
            trap = place_name(traps[0])
            text = f"Careful: filling {trap}, your worst hole, gives up the {aim}. {text}"
        return Question(text, answers=solved.best_moves, follow_up=f"That keeps the {aim}.")
