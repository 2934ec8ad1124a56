"""One game at the terminal. A typo asks again, and leaving saves the game."""

import sys
from collections.abc import Sequence

from ..core.checks import InputError, printable, shell_words
from ..envs.common import place_name
from ..envs.record import Record
from ..envs.terminal import show
from .bots import Bot
from .coach.base import Remark, Review, Step
from .levels import level_ids
from .playable import make_playable
from .saves import PERSON, SaveFile, saved_text

_RESULT_LETTERS = {"win": "W", "draw": "D", "loss": "L", "unknown": "?"}
_GAME_OVER = "Game over. Type review, retry, undo or save, or press Enter to leave: "


class Session:
    """A game in progress at the terminal, and the commands that its player can type.

    Args:
        record: the game so far.
        file: where it is saved.
        players: a name for each seat, as saved games give them.
        bot: plays the seats that are not a person's.
        is_puzzle: whether to set the puzzle's task, and to judge the answer.
    """

    def __init__(
        self,
        record: Record,
        file: SaveFile,
        players: list[str],
        *,
        bot: Bot | None = None,
        is_puzzle: bool = False,
    ) -> None:
        self._record = record
        self._file = file
        self._players = players
        self._bot = bot
        self._is_puzzle = is_puzzle
        self._playable = make_playable(record.game)
        self._coach = self._playable.coach

        self._undone: list[Record] = []  # what `redo` brings back, latest last
        self._last_shown: Record | None = None  # the game when its board was last printed
        self._last_hinted: Record | None = None  # the game when the coach last asked its question

    def run(self) -> None:
        """Read and obey lines until the player leaves. Whatever ends the game, it is saved."""
        if sys.stdin is None:
            raise InputError("standard input is closed")
        self._help()
        if self._is_puzzle:
            print(self._playable.puzzles["task"])
        try:
            self._play()
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            if self._file.is_behind(self._record):
                self._save()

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
        if self._bot is None or self._is_persons_turn(self._record) or self._record.is_over:
            return
        move = self._bot.move(self._record)
        self._record = self._record.play(move)
        print(f"The bot plays {place_name(move)}.")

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

    def _obey(self, word: str) -> None:
        """Carry out a command. Any other word is taken for a move."""
        commands = {
            "help": self._help,
            "hint": self._hint,
            "undo": self._undo,
            "redo": self._redo,
            "review": self._review,
            "retry": self._retry,
            "save": self._save,
            "winnable": self._winnable,
            "back": self._back,
        }
        if word in commands:
            commands[word]()
        else:
            self._move(word)

    # Moves

    def _move(self, word: str) -> None:
        move = self._record.game.parse_move(word)
        after = self._record.play(move)
        after.positions()  # refuses an illegal move
        self._record = after
        self._undone.clear()
        if self._is_puzzle and self._is_puzzle_answered():
            self._judge_puzzle()

    def _is_puzzle_answered(self) -> bool:
        moves_made = len(self._record.moves) - self._record.opening
        return self._record.is_over or moves_made == self._playable.puzzles["moves"]

    def _judge_puzzle(self) -> None:
        review = self._coach.review(self._record)
        mistakes = self._by_person(review["mistakes"])
        remarks = self._by_person(review["remarks"])
        if mistakes:
            show(f"Not quite. {mistakes[0]['why']} Type retry to try again.")
        elif remarks:
            show(f"Solved! {remarks[0]['why']}")
        else:
            show(f"Solved! {review['summary']}")

    # Commands that ask for advice

    def _help(self) -> None:
        words = self._playable.help_words
        print(f"Type a letter to move, or {words}, review, retry, save or quit.\n")

    def _hint(self) -> None:
        """Ask the coach's question, or give its move if that has been asked already."""
        hint = self._coach.hint(self._record)
        if self._record == self._last_hinted:
            show(f"Try {place_name(hint['move'])}. {hint['reason']}\n{hint['outlook']}")
        else:
            print(f"{hint['question']} Type hint again to see a move.")
        self._last_hinted = self._record

    def _winnable(self) -> None:
        print(self._coach.winnable(self._record)["text"])

    def _review(self) -> None:
        review = self._coach.review(self._record)
        remarks = [*review["mistakes"], *review["remarks"]]
        remarks.sort(key=lambda remark: remark["ply"])

        lines = _chart(review, first_seat=self._record.game.seats[0])
        lines.extend(remark["text"] for remark in remarks)
        lines.append(review["summary"])
        show("\n".join(lines))

    # Commands that go back and forth

    def _undo(self) -> None:
        """Go back to a person's last turn."""
        for ply in reversed(range(self._record.opening, len(self._record.moves))):
            earlier = self._record.until(ply)
            if self._is_persons_turn(earlier):
                self._rewind(earlier)
                return
        raise InputError("there is nothing to undo")

    def _redo(self) -> None:
        if not self._undone:
            raise InputError("there is nothing to redo")
        self._record = self._undone.pop()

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

    def _rewind(self, earlier: Record) -> None:
        if self._record.is_over and self._file.is_named():
            # The finished game stays in its file, and the other line will go to a new one.
            self._save()
            self._file.leave()
        self._undone.append(self._record)
        self._record = earlier

    # Saving

    def _save(self) -> None:
        """Save the game and say how to go on with it. If that fails, print the game itself."""
        command = self._resume_command()
        try:
            path = self._file.write(self._record, self._players)
        except OSError:
            print(
                "The game could not be saved. "
                f"To keep it, put the next line in a file, for {command} FILE"
            )
            print(saved_text(self._record, self._players), end="")
            raise
        print(printable(f"Saved. To go on: {command} {shell_words(path)}"))

    def _resume_command(self) -> str:
        """The command that goes on with this game, but for the file's name at its end."""
        game = self._record.game
        words = ["blackhole", "play", game.name]
        for name in self._players:
            # A saved game may choose only one of our own levels, so any other is named again.
            if name != PERSON and name not in level_ids(game):
                words += ["--against", name]
        words.append("--resume")
        return printable(shell_words(*words))

    # Who plays

    def _is_persons_turn(self, record: Record) -> bool:
        seat = len(record.moves) % len(self._players)
        return self._players[seat] == PERSON

    def _by_person(self, remarks: Sequence[Remark]) -> list[Remark]:
        """The remarks on moves that a person made."""
        return [remark for remark in remarks if self._players[remark["seat"]] == PERSON]


def _chart(review: Review, first_seat: str) -> list[str]:
    """A heading, and a label for each position. The page's strip makes the same choice."""
    steps = review["steps"]
    if any(step.get("chance") for step in steps):
        heading = "The chance of winning with best play, move by move (? is too early to tell):"
        return [heading, " ".join(_chance_label(step) for step in steps)]

    if review.get("hindsight"):
        heading = "In hindsight, with every card face up, the best result, move by move:"
    else:
        heading = f"{first_seat}'s result with best play, move by move:"
    return [heading, " ".join(_step_label(step) for step in steps)]


def _chance_label(step: Step) -> str:
    """A position's chance in percent, which is 0 or 100 only if that is exact."""
    if "chance" not in step:
        return "?"
    chance = step["chance"]
    if 0 < chance < 0.01:
        return "<1%"
    if 0.99 < chance < 1:
        return ">99%"
    return f"{chance:.0%}"


def _step_label(step: Step) -> str:
    """The result at one position of a review: the cards that can be reached, or else a letter."""
    if step["cards"]:
        return str(step["cards"])
    return _RESULT_LETTERS[step["result"]]
