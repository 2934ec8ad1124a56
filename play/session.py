"""One game at the terminal. A typo asks again, and each move is saved as it is made."""

import sys
from collections.abc import Sequence

from ..core.checks import InputError, brief, printable
from ..envs.common import place_name
from ..envs.record import Moment, Record
from ..envs.terminal import show
from .autosave import Autosave
from .bots import Bot
from .coach.base import Remark
from .playable import make_playable
from .printing import chart, explanation_text, line_text, lines_of, moment_text
from .saves import PERSON, SavedGame, SaveFile

_GAME_OVER = "Game over. Type review, retry, undo or save, or press Enter to leave: "


class Session:
    """A game in progress at the terminal, and the commands that its player can type.

    Args:
        game: the game so far, with a name for each seat. If its record has a moment, that is
            explained, and play goes on from there.
        file: where it is saved.
        bot: plays the seats that are not a person's.
    """

    def __init__(self, game: SavedGame, file: SaveFile, *, bot: Bot | None = None) -> None:
        self._game = game
        self._autosave = Autosave(file)
        self._bot = bot
        self._playable = make_playable(game.record.game)
        self._coach = self._playable.coach

        self._undone: list[Record] = []  # what `redo` brings back, latest last
        self._last_shown: Record | None = None  # the game when its board was last printed
        self._last_hinted: Record | None = None  # the game when the coach last asked its question

    @property
    def _record(self) -> Record:
        return self._game.record

    def run(self) -> None:
        """Read and obey lines until the player leaves."""
        if sys.stdin is None:
            raise InputError("standard input is closed")
        self._help()
        if self._game.puzzle is not None:
            print(self._playable.puzzles["task"])
        try:
            if self._record.moment is not None:
                self._open_at(self._record.moment)
            self._play()
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            self._autosave.finish(self._game)

    def _open_at(self, moment: Moment) -> None:
        """Show the place that the record was made for, and stand the player there."""
        whole_game = self._record
        if whole_game.agents:
            mover = whole_game.agents[moment.ply % len(whole_game.agents)]
            print(f"{' against '.join(whole_game.agents)}. The move to look at is {mover}'s.")
        if not self._explain_move(moment.ply, moment.better) and moment.note:
            show(f"The record says: {moment.note}")
        self._rewind(whole_game.until(moment.ply))

    def _play(self) -> None:
        while True:
            self._let_bot_move()
            self._show_board()

            word = self._read_word()
            if word in ("quit", "exit"):
                return
            if word == "" and self._record.is_over:
                return
            try:
                self._obey(word)
            except (InputError, OSError) as error:
                print(printable(str(error)))

    def _let_bot_move(self) -> None:
        ply = len(self._record.moves)
        if self._bot is None or self._is_persons_turn(ply) or self._record.is_over:
            return
        move = self._bot.move(self._record)
        print(f"The bot plays {place_name(move)}.")
        self._go_to(self._record.play(move))

    def _show_board(self) -> None:
        """Print the board, if it has changed."""
        if self._record != self._last_shown:
            show(self._playable.text(self._record))
            self._last_shown = self._record

    def _read_word(self) -> str:
        prompt = _GAME_OVER if self._record.is_over else self._playable.prompt(self._record)
        # If `input` wrote the prompt, a Ctrl-C that came meanwhile would wait for the next line.
        print(prompt, end="", flush=True)
        return input("").strip().lower()

    def _obey(self, typed: str) -> None:
        """Carry out a command. Any other word is taken for a move."""
        commands = {
            "help": self._help,
            "hint": self._hint,
            "undo": self._undo,
            "redo": self._redo,
            "review": self._review,
            "retry": self._retry,
            "save": lambda: self._autosave.save(self._game),
            "winnable": self._winnable,
            "back": self._back,
        }
        word, _, number = typed.partition(" ")
        if typed in commands:
            commands[typed]()
        elif word == "why":
            self._why(number.strip())
        elif word == "lines":
            self._lines(number.strip())
        else:
            self._move(typed)

    # Moves

    def _move(self, word: str) -> None:
        move = self._record.game.parse_move(word)
        after = self._record.play(move)
        after.positions()  # refuses an illegal move
        self._autosave.is_on = True
        self._go_to(after)
        self._undone.clear()
        if self._game.puzzle is not None and self._is_puzzle_answered():
            self._judge_puzzle()

    def _is_puzzle_answered(self) -> bool:
        moves_to_find = self._playable.puzzles["moves"]
        if moves_to_find is None:
            return self._record.is_over
        return len(self._record.moves) - self._record.opening == moves_to_find

    def _judge_puzzle(self) -> None:
        review = self._coach.review(self._record)
        mistakes = self._by_person(review["mistakes"])
        remarks = self._by_person(review["remarks"])
        if mistakes:
            self._show_what_went_wrong(mistakes[0])
        elif remarks:
            print("Solved!")
            self._explain_move(remarks[0]["ply"])
        else:
            show(f"Solved! {review['summary']}")

    def _show_what_went_wrong(self, mistake: Remark) -> None:
        """Show a wrong answer's line, and keep the right one back for another try."""
        moment = self._record.until(mistake["ply"])
        print("Not quite.")
        show(moment_text(moment, [mistake["move"]]))
        explanation = self._coach.explain(moment, mistake["move"])
        if explanation is not None and explanation["tempting"] is not None:
            show(line_text(moment, explanation["tempting"]))
        print(f"Type retry to try again, or why {mistake['ply'] + 1} to see the answer.\n")

    # Commands that ask for advice

    def _help(self) -> None:
        words = self._playable.help_words
        print(f"Type a letter to move, or {words}, review, why, retry, lines, save or quit.\n")

    def _hint(self) -> None:
        """Ask the coach's question, or give its move if that has been asked already."""
        record = self._record
        hint = self._coach.hint(record)
        if record != self._last_hinted:
            print(f"{hint['question']} Type hint again to see a move.")
            self._last_hinted = record
            return

        explanation = self._coach.explain(record)
        if explanation is None:
            show(f"Try {place_name(hint['move'])}. {hint['reason']}")
        else:
            show(f"Try {place_name(hint['move'])}. {explanation['reason']}".rstrip())
            for line in reversed(lines_of(explanation)):
                show(line_text(record, line))
        show(hint["outlook"])

    def _winnable(self) -> None:
        print(self._coach.winnable(self._record)["text"])

    def _review(self) -> None:
        review = self._coach.review(self._record)
        remarks = [*review["mistakes"], *review["remarks"]]
        remarks.sort(key=lambda remark: remark["ply"])

        lines = chart(review, first_seat=self._record.game.seats[0])
        for remark in remarks:
            is_judged = "kind" not in remark  # and not put down to luck, hindsight or a slip
            pointer = f" (why {remark['ply'] + 1})" if is_judged else ""
            lines.append(remark["text"] + pointer)
        lines.append(review["summary"])
        show("\n".join(lines))

        mistakes = self._by_person(review["mistakes"])
        if mistakes:
            self._explain_move(mistakes[-1]["ply"])

    def _why(self, number: str) -> None:
        """Explain the move with this number, or else a person's last."""
        if number:
            ply = _read_number(number, "why", "a move", len(self._record.moves)) - 1
        else:
            ply = self._last_turn_of_a_person("you have made no move yet: type hint for advice")
        if not self._explain_move(ply, endings=True):
            print("The coach can prove nothing about that move.")

    def _explain_move(self, ply: int, better: int | None = None, *, endings: bool = False) -> bool:
        """Print the board before a move, and its explanation. Returns whether there is one."""
        if ply == len(self._record.moves):
            return False
        moment = self._record.until(ply)
        move = self._record.moves[ply]
        explanation = self._coach.explain(moment, move, better)
        if explanation is None:
            return False
        show(moment_text(moment, [line["move"] for line in lines_of(explanation)]))
        show(explanation_text(moment, explanation, endings=endings) + "\n")
        return True

    # Commands that go back and forth

    def _undo(self) -> None:
        """Go back to a person's last turn."""
        ply = self._last_turn_of_a_person("there is nothing to undo")
        self._rewind(self._record.until(ply))

    def _redo(self) -> None:
        if not self._undone:
            raise InputError("there is nothing to redo")
        self._go_to(self._undone.pop())

    def _retry(self) -> None:
        """Go back to just before a person's last mistake."""
        review = self._coach.review(self._record)
        mistakes = self._by_person(review["mistakes"])
        if not mistakes:
            raise InputError("the coach found no mistake of yours")
        self._rewind(self._record.until(mistakes[-1]["ply"]))

    def _back(self) -> None:
        """Go back to the last position that can be won."""
        answer = self._coach.winnable(self._record)
        print(answer["text"])
        ply = answer["last_winnable"]
        if ply is not None and ply < len(self._record.moves):
            self._rewind(self._record.until(ply))

    def _lines(self, number: str) -> None:
        """List the lines that were taken back, or go to the end of the one with this number."""
        lines = self._game.other_lines
        if not lines:
            raise InputError("no line has been taken back")
        if number:
            chosen = lines[_read_number(number, "lines", "a line", len(lines)) - 1]
            self._rewind(self._record.with_moves(chosen))
            return
        for index, line in enumerate(lines, start=1):
            print(f"{index}: {' '.join(map(place_name, line))}")
        print("To go back to one, type lines and its number.")

    def _rewind(self, other: Record) -> None:
        """Go to another position, from which `redo` comes back."""
        self._undone.append(self._record.with_moves(self._record.moves))
        self._go_to(other)

    def _go_to(self, record: Record) -> None:
        """Make this the game's position, and save it."""
        self._game = self._game.moved_to(record)
        self._autosave.keep(self._game)

    # Who plays

    def _is_persons_turn(self, ply: int) -> bool:
        players = self._game.players
        return players[ply % len(players)] == PERSON

    def _last_turn_of_a_person(self, complaint: str) -> int:
        """The ply of the last move that a person chose. If there is none, raises the complaint."""
        for ply in reversed(range(self._record.opening, len(self._record.moves))):
            if self._is_persons_turn(ply):
                return ply
        raise InputError(complaint)

    def _by_person(self, remarks: Sequence[Remark]) -> list[Remark]:
        """The remarks on moves that a person made."""
        return [remark for remark in remarks if self._is_persons_turn(remark["ply"])]


def _read_number(typed: str, command: str, thing: str, highest: int) -> int:
    """Read the number after a command, which counts from 1."""
    if typed not in map(str, range(1, highest + 1)):
        raise InputError(
            f"{command} takes the number of {thing}, up to {highest}: not {brief(typed)}"
        )
    return int(typed)
