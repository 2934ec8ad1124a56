"""Playing in the terminal. A typo asks again."""

from collections.abc import Callable
from typing import Any, TypeVar

from ..agents.loading import load_for
from ..core.checks import brief, one_of
from ..core.streams import new_streams
from ..envs.pencil import text as pencil_text
from ..envs.pencil.position import Position, circle_name
from ..envs.solitaire import text as solitaire_text
from ..envs.solitaire.board import Board
from ..envs.solitaire.rules import FANS
from ..envs.terminal import show
from ..envs.variants import Pencil, Solitaire

After = TypeVar("After")


def play_pencil(against: Any = "heuristic", *, seat: str = "first", rows: int = 6, seed: int | None = None) -> None:
    bot, position = load_for(Pencil(rows), against, seed), Position(rows=rows)
    person = int(one_of("seat", seat, ("first", "second")) == "second")
    while position.hole is None:
        if position.mover == person:
            show(pencil_text.to_text(position))
            after = _ask("Your circle", position.play)
            if after is None:
                return
            position = after
        else:
            position = position.play(bot.act(*position.observe()))
            print(f"The bot plays {circle_name(position.moves[-1])}.")
    show(pencil_text.to_text(position))


def play_solitaire(
    deal: int | None = None, *, hidden: bool = False, wrap: bool = True, seed: int | None = None
) -> None:
    variant = Solitaire(hidden, wrap)
    board: Board | None = Board.shuffled(new_streams(seed)) if deal is None else Board.deal(deal)
    while board is not None:
        show(solitaire_text.to_text(board.face_down() if variant.hidden else board, wrap))
        if not board.playable(wrap):
            return
        board = _ask("Your fan", lambda word, board=board: board.play(_fan(word), wrap))  # type: ignore[misc]


def _fan(word: str) -> int:
    letters = [circle_name(fan) for fan in range(FANS)]
    if word not in letters:
        raise ValueError(f"{brief(word)} is not a fan: use a to {letters[-1]}")
    return letters.index(word)


def _ask(question: str, move: Callable[[str], After]) -> After | None:
    while True:
        try:
            word = input(f"{question} (or quit): ").strip().lower()
            return None if word == "quit" else move(word)
        except EOFError:
            return None
        except ValueError as error:
            print(error)
