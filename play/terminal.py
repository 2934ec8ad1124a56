"""Starting a game in the terminal."""

from contextlib import closing
from typing import Any

from ..core.checks import InputError, brief, one_of
from ..core.files import PathLike
from ..envs.pencil.game import Pencil
from ..envs.record import Record
from ..envs.solitaire.boardfile.reader import format_board, read_board
from ..envs.solitaire.game import Solitaire
from ..envs.terminal import show
from .bots import opponent_bot, saved_name
from .levels import LEVELS, find_level
from .opponents import gentle
from .saves import PERSON, SaveFile
from .session import Session
from .tables import table_for


def play_pencil(
    against: Any = None,
    *,
    seat: str | None = None,
    rows: int = 6,
    seed: int | None = None,
    resume: PathLike | None = None,
    save: PathLike | None = None,
    puzzle: int | None = None,
    move_time: float | None = None,
) -> None:
    """Play the pencil game on standard input and output, until it ends or the player leaves.

    Args:
        against: an agent or its spec, "gentle", or "person". By default "heuristic", or "perfect" in a puzzle.
        seat: "first" (the default) or "second".
        rows: the size of the board.
        seed: makes the bot and the puzzle repeatable.
        resume: a saved game to go on with. It keeps its board and, unless they are given, its players.
        save: where to save. By default the resumed file, or a new one in the current folder.
        puzzle: a grade from 1 to 4, to start from a position with one winning move.
        move_time: the seconds that the agent has for a move. If it fails or overruns, the game is saved.
    """
    file, table = SaveFile(save, resume), table_for(Pencil(rows))
    if puzzle is not None and (resume is not None or seat is not None):
        raise InputError("a puzzle sets its own position and seat: give no resume or seat with it")
    record, players = (
        (table.start(puzzle=puzzle, seed=seed), []) if resume is None else file.read("pencil")
    )
    own_seat = (
        players.index(PERSON)
        if seat is None and PERSON in players
        else _seat_number(seat or "first")
    )
    if against is None:
        against = (
            _stored_opponent(players, record) if players else "perfect" if puzzle else "heuristic"
        )
    players = [PERSON if place == own_seat else saved_name(against) for place in (0, 1)]
    if not record.moves:
        show("\n".join(table_for(record.game).notes(record)))
    with closing(opponent_bot(gentle if against == "gentle" else against, move_time, seed)) as bot:
        if against != PERSON:
            bot.load(record.game)
        Session(record, file, players, bot, is_puzzle=puzzle is not None).run()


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
    puzzle: int | None = None,
) -> None:
    """Play the solitaire on standard input and output, until it ends or the player leaves.

    Args:
        deal: a PySolFC deal number. Without it, a board or a puzzle, the deal is random.
        board: a board file.
        winnable: whether the random deal must be one that can be won.
        hidden: whether only each fan's top card is visible.
        wrap: whether king and ace are adjacent.
        seed: makes the random deal or the puzzle repeatable.
        resume: a saved game to go on with. It keeps its deal and rules.
        save: where to save. By default the resumed file, or a new one in the current folder.
        puzzle: a grade from 1 to 4, to start from a short position that can be won.
    """
    file, table = SaveFile(save, resume), table_for(Solitaire(hidden, wrap))
    if resume is None:
        text = None if board is None else format_board(read_board(board))
        record = table.start(deal, text, winnable, puzzle, seed)
    elif deal is not None or board is not None or winnable or puzzle is not None:
        raise InputError(
            "a resumed game keeps its deal: give no deal, board, winnable or puzzle with it"
        )
    else:
        record, _ = file.read("solitaire")
    if isinstance(record.start, int):
        print(f"Deal {record.start}")
    elif board is not None:
        show(
            "\n".join(
                [*table.notes(record), "Check the table below, as it was read, before you play."]
            )
        )
    Session(record, file, [PERSON], is_puzzle=puzzle is not None).run()


def _seat_number(seat: str) -> int:
    return int(one_of("seat", seat, ("first", "second")) == "second")


def _stored_opponent(players: list[str], record: Record) -> str:
    """A file may name only our own levels: any other name could be code to run."""
    name = next((name for name in players if name != PERSON), PERSON)
    try:
        return name if name == PERSON else find_level(LEVELS, name, record.game).id
    except ValueError:
        raise InputError(
            f"this game was against {brief(name)}: name its opponent with --against"
        ) from None
