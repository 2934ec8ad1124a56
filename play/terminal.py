"""Starting a game in the terminal. session.py then plays it."""

from contextlib import closing
from dataclasses import replace

from ..core.checks import InputError, brief, one_of
from ..core.files import PathLike
from ..envs.pencil.game import Pencil
from ..envs.solitaire.boardfile.reader import format_board, read_board
from ..envs.solitaire.game import Solitaire
from ..envs.terminal import show
from .bots import opponent_bot, saved_name
from .levels import level_ids
from .opponents import gentle
from .playable import make_playable
from .saves import PERSON, SavedGame, SaveFile
from .session import Session

_SEATS = ("first", "second")


def play_pencil(
    against: object = None,
    *,
    seat: str | None = None,
    rows: int = 6,
    seed: int | None = None,
    resume: PathLike | None = None,
    save: PathLike | None = None,
    puzzle: int | None = None,
    move_time: float | None = None,
    network: object = None,
    own_folder: bool = False,
) -> None:
    """Play the pencil game on standard input and output, until it ends or the player leaves.

    Args:
        against: an agent or its spec, "gentle", or "person". By default "heuristic", or "perfect"
            in a puzzle.
        seat: "first" (the default) or "second".
        rows: the size of the board.
        seed: makes the bot and the puzzle repeatable.
        resume: a saved game to go on with. It keeps its board and, unless they are given, its
            players.
        save: where to save each move. By default the resumed file, or a new one in this folder.
        puzzle: a grade from 1 to 4, to start from a position with one winning move.
        move_time: the seconds that the agent has for a move. If it fails or overruns, the game is
            saved.
        network: for a checkpoint of your own network, its class or a list of them.
        own_folder: whether an agent that is named by file works in that file's folder.
    """
    file = SaveFile(save, resume)
    playable = make_playable(Pencil(rows))
    if puzzle is not None and (resume is not None or seat is not None):
        raise InputError("a puzzle sets its own position and seat: give no resume or seat with it")

    # The position
    if resume is None:
        game = SavedGame(playable.start(puzzle=puzzle, seed=seed), puzzle=puzzle)
    else:
        game = file.resume("pencil")
    record = game.record

    # The players
    own_seat = _own_seat(seat, game)
    if against is None:
        against = _default_opponent(game)
    players = [saved_name(against)] * len(_SEATS)
    players[own_seat] = PERSON
    game = replace(game, players=tuple(players))

    if not record.moves:
        show("\n".join(make_playable(record.game).notes(record)))
    agent = gentle if against == "gentle" else against
    with closing(opponent_bot(agent, move_time, seed, network, own_folder)) as bot:
        if against != PERSON:
            bot.load(record.game)  # so that a bad agent is refused before anyone moves
        Session(game, file, bot=bot).run()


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
        save: where to save each move. By default the resumed file, or a new one in this folder.
        puzzle: a grade from 1 to 4, to start from a short position that can be won.
    """
    file = SaveFile(save, resume)
    playable = make_playable(Solitaire(hidden=hidden, wrap=wrap))

    if resume is None:
        board_text = None if board is None else format_board(read_board(board))
        record = playable.start(
            deal=deal, board=board_text, winnable=winnable, puzzle=puzzle, seed=seed
        )
        game = SavedGame(record, puzzle=puzzle)
    elif deal is not None or board is not None or winnable or puzzle is not None:
        raise InputError(
            "a resumed game keeps its deal: give no deal, board, winnable or puzzle with it"
        )
    else:
        game = file.resume("solitaire")
        record = game.record

    if isinstance(record.start, int):
        print(f"Deal {record.start}")
    elif board is not None:
        notes = playable.notes(record)
        notes.append("Check the table below, as it was read, before you play.")
        show("\n".join(notes))
    Session(replace(game, players=(PERSON,)), file).run()


def _own_seat(seat: str | None, game: SavedGame) -> int:
    """The person's seat: that asked for, or to move at the moment, or saved, or else the first."""
    if seat is not None:
        return _SEATS.index(one_of("seat", seat, _SEATS))
    if game.record.moment is not None:
        return game.record.moment.ply % len(_SEATS)
    if PERSON in game.players:
        return game.players.index(PERSON)
    return 0


def _default_opponent(game: SavedGame) -> str:
    """Whom to play when the user has named nobody."""
    levels = level_ids(game.record.game)
    if not game.players:
        # A position that was set for its one right move needs an opponent who punishes the others.
        is_set = game.puzzle is not None or game.record.moment is not None
        return "perfect" if is_set and "perfect" in levels else "heuristic"

    bots = [name for name in game.players if name != PERSON]
    if not bots:
        return PERSON
    # A file may name only our own levels: any other name could be code to run.
    if bots[0] not in levels:
        raise InputError(
            f"this game was against {brief(bots[0])}: name its opponent with --against"
        )
    return bots[0]
