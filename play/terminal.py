"""Playing in the terminal. A typo asks again, and leaving saves the game."""

import itertools
import json
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..agents.loading import load_for, name_of
from ..core.checks import brief, one_of, printable
from ..core.files import PathLike, write_file
from ..envs.pencil import text as pencil_text
from ..envs.pencil.position import circle_name, parse_circle
from ..envs.record import Record
from ..envs.solitaire import text as solitaire_text
from ..envs.solitaire.boardfile import format_board, read_board
from ..envs.terminal import show
from ..envs.variants import Pencil, Solitaire
from . import coach
from .levels import LEVELS, find_level
from .starts import new_game

PERSON = "person"
_COMMANDS = "hint, undo, redo, review, save or quit"


def play_pencil(
    against: Any = None,
    *,
    seat: str | None = None,
    rows: int = 6,
    seed: int | None = None,
    resume: PathLike | None = None,
    save: PathLike | None = None,
) -> None:
    """Play against an agent, a level such as "gentle", or "person". A resumed game keeps its board and players."""
    record, players = (new_game(Pencil(rows)), []) if resume is None else _resumed(resume, "pencil")
    own_seat = players.index(PERSON) if seat is None and PERSON in players else _seat_number(seat or "first")
    if against is None:
        # A file may name only our own levels: any other name could be code to run.
        stored = next((name for name in players if name != PERSON), PERSON) if players else "heuristic"
        against = stored if stored == PERSON else _stored_level(stored, record)
    players = [PERSON if place == own_seat else name_of(against) for place in (0, 1)]
    Sitting(record, _save_path(save, resume, "pencil"), players, _bot(against, record, seed)).run()


def play_solitaire(
    deal: int | None = None,
    *,
    board: PathLike | None = None,
    winnable: bool = False,
    hidden: bool = False,
    wrap: bool = True,
    seed: int | None = None,
    resume: PathLike | None = None,
    save: PathLike | None = None,
) -> None:
    """Play a numbered deal, a board file, or a random deal. A resumed game keeps its deal and rules."""
    if resume is None:
        text = None if board is None else format_board(read_board(board))
        record = new_game(Solitaire(hidden, wrap), deal, text, winnable, seed)
    else:
        record, _ = _resumed(resume, "solitaire")
    if isinstance(record.start, int):
        print(f"Deal {record.start}")
    Sitting(record, _save_path(save, resume, "solitaire"), [PERSON]).run()


@dataclass
class Sitting:
    record: Record
    path: Path
    players: list[str]
    bot: Any = None
    undone: list[Record] = field(default_factory=list)
    asked: Record | None = None  # the game as it stood when the coach last asked its question

    def run(self) -> None:
        extra = ", winnable, back" if isinstance(self.record.variant, Solitaire) else ""
        print(f"Type a letter to move, or {_COMMANDS.replace(', review', extra + ', review')}.\n")
        shown = None
        try:
            while True:
                self._let_bot_move()
                if shown != self.record:
                    self._show()
                    shown = self.record
                word = input(self._prompt()).strip().lower()
                if word in ("quit", "exit") or (not word and coach.is_over(self.record)):
                    break
                try:
                    self._obey(word)
                except (ValueError, OSError) as error:
                    print(printable(str(error)))
        except (EOFError, KeyboardInterrupt):
            print()
        finally:
            if self.path.exists() or (self.record.moves and not coach.is_over(self.record)):
                self._save()

    def _persons_turn(self, record: Record) -> bool:
        return self.players[len(record.moves) % len(self.players)] == PERSON

    def _let_bot_move(self) -> None:
        if not self._persons_turn(self.record) and not coach.is_over(self.record):
            self._move(self.bot(self.record))
            print(f"The bot plays {circle_name(self.record.moves[-1])}.")

    def _prompt(self) -> str:
        if coach.is_over(self.record):
            return "Game over. Type review, undo or save, or press Enter to leave: "
        if isinstance(self.record.variant, Solitaire):
            return "Your fan: "
        position = self.record.positions()[-1]
        return f"Where do you write {pencil_text.mark(position.mover, position.next_number)}? "

    def _show(self) -> None:
        position, variant = self.record.positions()[-1], self.record.variant
        if isinstance(variant, Pencil):
            show(pencil_text.to_text(position))
        else:
            show(solitaire_text.to_text(position.face_down() if variant.hidden else position, variant.wrap))

    def _obey(self, word: str) -> None:
        commands = {
            "hint": self._hint,
            "undo": self._undo,
            "redo": self._redo,
            "review": self._review,
            "save": self._save,
            "winnable": lambda: print(coach.winnable(self.record)["text"]),
            "back": self._back,
        }
        if word in commands:
            commands[word]()
            return
        if isinstance(self.record.variant, Pencil):
            self._move(parse_circle(word, self.record.variant.rows))
        elif word in list(solitaire_text.FAN_NAMES):
            self._move(solitaire_text.FAN_NAMES.index(word))
        else:
            raise ValueError(f"{brief(word)} is not a fan: use a to q, or {_COMMANDS}")
        self.undone.clear()

    def _move(self, move: int) -> None:
        after = self.record.play(move)
        after.positions()  # refuses an illegal move
        self.record = after

    def _hint(self) -> None:
        hint = coach.hint(self.record)
        if self.asked == self.record:
            show(f"Try {circle_name(hint.move)}. {hint.reason}\n{hint.outlook}")
        else:
            print(f"{hint.question} Type hint again to see a move.")
        self.asked = self.record

    def _undo(self) -> None:
        earlier = map(self.record.until, reversed(range(len(self.record.moves))))
        target = next(filter(self._persons_turn, earlier), None)
        if target is None:
            raise ValueError("there is nothing to undo")
        self._rewind(target)

    def _back(self) -> None:
        answer = coach.winnable(self.record)
        print(answer["text"])
        if answer["last_winnable"] not in (None, len(self.record.moves)):
            self._rewind(self.record.until(answer["last_winnable"]))

    def _rewind(self, record: Record) -> None:
        self.undone.append(self.record)
        self.record = record

    def _redo(self) -> None:
        if not self.undone:
            raise ValueError("there is nothing to redo")
        self.record = self.undone.pop()

    def _review(self) -> None:
        summary, mistakes = coach.review(self.record)
        show("\n".join([*(mistake.text for mistake in mistakes), summary]))

    def _save(self) -> None:
        write_file(self.path, json.dumps(self.record.to_json() | {"players": self.players}) + "\n")
        print(
            printable(
                f"Saved. To go on: blackhole play {self.record.variant.game} --resume {shlex.quote(str(self.path))}"
            )
        )


def _seat_number(seat: str) -> int:
    return int(one_of("seat", seat, ("first", "second")) == "second")


def _stored_level(name: str, record: Record) -> str:
    try:
        return find_level(LEVELS, name, record.variant).id
    except ValueError:
        raise ValueError(f"this game was against {brief(name)}: name its opponent with --against") from None


def _bot(against: Any, record: Record, seed: int | None) -> Any:
    """A function from a record to a move."""
    if against == PERSON:
        return None
    if against == "gentle":
        return lambda record: find_level(LEVELS, against, record.variant).move(record)[0]
    agent = load_for(record.variant, against, seed)
    return lambda record: agent.act(*record.positions()[-1].observe())


def _resumed(path: PathLike, game: str) -> tuple[Record, list[str]]:
    record = Record.load(path)
    if record.variant.game != game:
        raise ValueError(f"{path} holds a {record.variant.game} game: use blackhole play {record.variant.game}")
    players = json.loads(Path(path).read_bytes()).get("players")
    return record, list(map(str, players)) if isinstance(players, list) and len(players) == 2 else []


def _save_path(save: PathLike | None, resume: PathLike | None, game: str) -> Path:
    if save is not None and Path(save).exists() and Path(save) != Path(resume or ""):
        raise ValueError(f"{save} already exists: go on with it by --resume, or choose another name")
    unused = (path for count in itertools.count(1) if not (path := Path(f"{game}-{count}.json")).exists())
    return Path(save or resume or next(unused))
