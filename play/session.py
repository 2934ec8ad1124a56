"""One game at the terminal. A typo asks again, and leaving saves the game."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..core.checks import InputError, printable
from ..envs.common import place_name
from ..envs.record import Record
from ..envs.terminal import show
from .bots import Bot
from .coach.base import Remark
from .levels import LEVELS
from .saves import PERSON, SaveFile, saved_text
from .tables import table_for

_LETTERS = {"win": "W", "draw": "D", "loss": "L", "unknown": "?"}
_GAME_OVER = "Game over. Type review, retry, undo or save, or press Enter to leave: "


@dataclass
class Session:
    """`players` names each seat, as saved games do, and `bot` plays those that are not a person's."""

    record: Record
    file: SaveFile
    players: list[str]
    bot: Bot | None = None
    is_puzzle: bool = False
    undone: list[Record] = field(default_factory=list)
    asked: Record | None = None  # the game as it stood when the coach last asked its question

    def __post_init__(self) -> None:
        self.table = table_for(self.record.game)

    def run(self) -> None:
        """Read and obey lines until the player leaves."""
        if sys.stdin is None:
            raise InputError("standard input is closed")
        self._help()
        if self.is_puzzle:
            print(self.table.puzzles["task"])
        shown = None
        try:
            while True:
                self._let_bot_move()
                if shown != self.record:
                    show(self.table.as_shown(self.record).text(self.record.position))
                    shown = self.record
                # Not input's own prompt: a Ctrl-C that comes while that is written goes unseen until the next line.
                print(
                    _GAME_OVER if self.record.is_over else self.table.prompt(self.record),
                    end="",
                    flush=True,
                )
                word = input("").strip().lower()
                if word in ("quit", "exit") or (not word and self.record.is_over):
                    break
                try:
                    self._obey(word)
                except (ValueError, OSError) as error:
                    print(printable(str(error)))
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            if self.file.is_behind(self.record):
                self._save()

    def _help(self) -> None:
        print(f"Type a letter to move, or {self.table.words}, review, retry, save or quit.\n")

    def _persons_turn(self, record: Record) -> bool:
        return self.players[len(record.moves) % len(self.players)] == PERSON

    def _let_bot_move(self) -> None:
        if self.bot and not self._persons_turn(self.record) and not self.record.is_over:
            self._move(self.bot.move(self.record))
            print(f"The bot plays {place_name(self.record.moves[-1])}.")

    def _obey(self, word: str) -> None:
        commands = {
            "help": self._help,
            "hint": self._hint,
            "undo": self._undo,
            "redo": self._redo,
            "review": self._review,
            "retry": self._retry,
            "save": self._save,
            "winnable": lambda: print(self.table.coach.winnable(self.record)["text"]),
            "back": self._back,
        }
        if word in commands:
            commands[word]()
        else:
            self._move(self.record.game.parse_move(word))
            self.undone.clear()
            if self.is_puzzle:
                self._judge()

    def _move(self, move: int) -> None:
        after = self.record.play(move)
        after.positions()  # refuses an illegal move
        self.record = after

    def _judge(self) -> None:
        if (
            self.record.is_over
            or len(self.record.moves) - self.record.opening == self.table.puzzles["moves"]
        ):
            review = self.table.coach.review(self.record)
            mistake, find = (self._own(review["mistakes"]), self._own(review["remarks"]))
            why = (mistake or find)[0]["why"] if mistake or find else review["summary"]
            show(f"Not quite. {why} Type retry to try again." if mistake else f"Solved! {why}")

    def _own(self, remarks: Sequence[Remark]) -> list[Remark]:
        return [remark for remark in remarks if self.players[remark["seat"]] == PERSON]

    def _hint(self) -> None:
        hint = self.table.coach.hint(self.record)
        if self.asked == self.record:
            show(f"Try {place_name(hint['move'])}. {hint['reason']}\n{hint['outlook']}")
        else:
            print(f"{hint['question']} Type hint again to see a move.")
        self.asked = self.record

    def _undo(self) -> None:
        earlier = map(
            self.record.until, reversed(range(self.record.opening, len(self.record.moves)))
        )
        target = next(filter(self._persons_turn, earlier), None)
        if target is None:
            raise InputError("there is nothing to undo")
        self._rewind(target)

    def _back(self) -> None:
        answer = self.table.coach.winnable(self.record)
        print(answer["text"])
        if answer["last_winnable"] not in (None, len(self.record.moves)):
            self._rewind(self.record.until(answer["last_winnable"]))

    def _retry(self) -> None:
        mistakes = self._own(self.table.coach.review(self.record)["mistakes"])
        if not mistakes:
            raise InputError("no move of yours changed the result")
        self._rewind(self.record.until(mistakes[-1]["ply"]))

    def _rewind(self, record: Record) -> None:
        if (
            self.record.is_over and self.file.is_named()
        ):  # a finished game stays, and the other line is a new one
            self._save()
            self.file.leave()
        self.undone.append(self.record)
        self.record = record

    def _redo(self) -> None:
        if not self.undone:
            raise InputError("there is nothing to redo")
        self.record = self.undone.pop()

    def _review(self) -> None:
        review = self.table.coach.review(self.record)
        moments = sorted(
            [*review["mistakes"], *review["remarks"]], key=lambda moment: moment["ply"]
        )
        strip = " ".join(str(step["cards"] or _LETTERS[step["result"]]) for step in review["steps"])
        heading = f"{self.record.game.seats[0]}'s result with best play, move by move:"
        show(
            "\n".join([heading, strip, *(moment["text"] for moment in moments), review["summary"]])
        )

    def _save(self) -> None:
        offered = {PERSON, *(level.id for level in LEVELS if self.record.game in level.games)}
        against = "".join(
            f" --against {shlex.quote(name)}" for name in self.players if name not in offered
        )
        again = printable(f"blackhole play {self.record.game.name}{against} --resume")
        try:
            path = self.file.write(self.record, self.players)
        except OSError:
            print(
                f"The game could not be saved. To keep it, put the next line in a file, for {again} FILE"
            )
            print(saved_text(self.record, self.players), end="")
            raise
        print(printable(f"Saved. To go on: {again} {shlex.quote(str(path))}"))
