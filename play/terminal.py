"""Starting a game in the terminal. session.py then plays it."""

from contextlib import closing

from ..core.checks import InputError, brief, one_of
from ..core.files import PathLike
from ..envs.game import Game
from ..envs.pencil.game import Pencil
from ..envs.solitaire.boardfile.reader import format_board, read_board
from ..envs.solitaire.game import Solitaire
from ..envs.terminal import show
from .bots import opponent_bot, saved_name
from .levels import level_ids
from .opponents import gentle
from .playable import make_playable
from .saves import PERSON, SaveFile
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
        save: where to save. By default the resumed file, or a new one in the current folder.
        puzzle: a grade from 1 to 4, to start from a position with one winning move.
        move_time: the seconds that the agent has for a move. If it fails or overruns, the game is
            saved.
        network: for a checkpoint of your own network, its class or a list of them.
        own_folder: whether an agent that is named by file works in that file's folder.
    """
    file = SaveFile(save, resume)
    playable = make_playable(Pencil(rows))
    is_puzzle = puzzle is not None
    if is_puzzle and (resume is not None or seat is not None):
        raise InputError("a puzzle sets its own position and seat: give no resume or seat with it")

    # The position
    saved_players: list[str] = []
    if resume is None:
        record = playable.start(puzzle=puzzle, seed=seed)
    else:
        record, saved_players = file.resume("pencil")
        playable = make_playable(record.game)

    # The players
    own_seat = _own_seat(seat, saved_players)
    if against is None:
        against = _default_opponent(record.game, saved_players, is_puzzle)
    players = [saved_name(against)] * len(_SEATS)
    players[own_seat] = PERSON

    if not record.moves:
        show("\n".join(playable.notes(record)))
    agent = gentle if against == "gentle" else against
    with closing(opponent_bot(agent, move_time, seed, network, own_folder)) as bot:
        if against != PERSON:
            bot.load(record.game)  # so that a bad agent is refused before anyone moves
        Session(record, file, players, bot=bot, is_puzzle=is_puzzle).run()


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
    file = SaveFile(save, resume)
    playable = make_playable(Solitaire(hidden=hidden, wrap=wrap))
    is_puzzle = puzzle is not None

    if resume is None:
        board_text = None if board is None else format_board(read_board(board))
        record = playable.start(
            deal=deal, board=board_text, winnable=winnable, puzzle=puzzle, seed=seed
        )
    elif deal is not None or board is not None or winnable or is_puzzle:
        raise InputError(
            "a resumed game keeps its deal: give no deal, board, winnable or puzzle with it"
        )
    else:
        record = file.resume("solitaire").record

    if isinstance(record.start, int):
        print(f"Deal {record.start}")
    elif board is not None:
        notes = playable.notes(record)
        notes.append("Check the table below, as it was read, before you play.")
        show("\n".join(notes))
    Session(record, file, [PERSON], is_puzzle=is_puzzle).run()


def _own_seat(seat: str | None, saved_players: list[str]) -> int:
    """The person's seat: the one asked for, or else the saved one, or else the first."""
    if seat is None and PERSON in saved_players:
        return saved_players.index(PERSON)
    return _SEATS.index(one_of("seat", seat or "first", _SEATS))


def _default_opponent(game: Game, saved_players: list[str], is_puzzle: bool) -> str:
    """Whom to play when the user has named nobody."""
    if not saved_players:
        return "perfect" if is_puzzle else "heuristic"

    bots = [name for name in saved_players if name != PERSON]
    if not bots:
        return PERSON
    # A file may name only our own levels: any other name could be code to run.
    if bots[0] not in level_ids(game):
        raise InputError(
            f"this game was against {brief(bots[0])}: name its opponent with --against"
        )
    return bots[0]
