"""Stepping through a recorded game in the terminal, or writing it as a GIF."""

import sys
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

from PIL import Image

from ..core.checks import InputError, brief, number, one_of, printable, whole_number
from ..core.files import PathLike, as_path, replacing
from ..envs.canvas import GOLD, PANEL, WHITE, Canvas
from ..envs.game import Game
from ..envs.pencil.position import Position
from ..envs.record import Record
from ..envs.solitaire.board import Board
from ..envs.terminal import SUITS_AS_LETTERS, show
from ..evaluation.report.files import read_game
from ..evaluation.report.scenes import is_hindsight, verdict
from ..evaluation.results import Mistake
from ..solvers.solitaire.odds import is_plain_mistake
from .playable import make_playable
from .printing import explanation_text

_RESULTS = ("win", "draw", "loss")

# How long a GIF shows each frame.
_MOVE_MILLISECONDS = 800
_PAUSE_MILLISECONDS = 3000  # at a remark, and at the end

# The strip of text under a GIF's board, in pixels.
_STRIP_HEIGHT = 64
_FONT_SIZE = 16
_LETTER_WIDTH = 8  # on average
_ONLY_LINE_Y = 32
_FIRST_LINE_Y = 20
_SECOND_LINE_Y = 44


@dataclass
class _Scene:
    """A position, and what is said of it."""

    position: Position | Board
    caption: str  # the move made from it
    remark: str = ""  # a mistake or a forfeit
    highlight: tuple[int, ...] = ()  # the better move, if there was a mistake
    explanation: str = ""  # at the record's moment, for the terminal


def replay(source: PathLike, game: int | None = None, *, gif: PathLike | None = None) -> None:
    """Show a recorded game. A terminal waits after each position; elsewhere all are printed.

    Args:
        source: a saved game, or a tournament's folder or results.json.
        game: the number of a tournament's game, by default the first.
        gif: a file to write the game to, in place of showing it.
    """
    if gif is not None and as_path(gif).suffix.lower() != ".gif":
        raise InputError(f"a GIF's name must end in .gif, not {brief(as_path(gif).name)}")
    document = read_game(source, game)
    record = Record.from_json(document, source)
    try:
        scenes = _scenes(record, document)
    except InputError as error:
        raise InputError(f"{source} has damaged agents, mistakes or faults: {error}") from None

    if gif is None:
        print(printable(_title(record, document)))
        _explain_moment(record, scenes)
        _step_through(record.game, scenes, first=record.moment.ply if record.moment else 0)
    else:
        _write_gif(record.game, scenes, gif)


# Reading. Beside its record, a tournament's game has a number, agents, mistakes and any fault.


def _title(record: Record, document: Mapping[str, object]) -> str:
    title = f"Game {document['number']}" if "number" in document else "A game"
    title += f" of {record.game}"
    if isinstance(record.start, int):
        title += f", deal {record.start}"
    elif document.get("redealt") is True:
        title += f", deal {document.get('deal')} redealt"
    if "agents" in document:
        title += ": " + " against ".join(_read_names(record, document))
    return title


def _scenes(record: Record, document: Mapping[str, object]) -> list[_Scene]:
    """A scene for each move, and one for the last position."""
    game = record.game
    names = _read_names(record, document)
    positions = record.positions()
    move_count = len(record.moves)

    scenes = []
    for ply, move in enumerate(record.moves):
        name = names[ply % len(names)]
        who_does = "the random opening puts" if ply < record.opening else f"{name} plays"
        what = game.describe_move(positions[ply], move)
        caption = f"Move {ply + 1} of {move_count}: {who_does} {what}."
        scenes.append(_Scene(positions[ply], caption))
    scenes.append(_Scene(positions[-1], "End of the record."))

    for mistake in _read_mistakes(record, document):
        scene = scenes[mistake["ply"]]
        scene.remark = verdict(game, mistake)
        if "chance" in mistake and not is_plain_mistake(mistake["chance"], mistake["best_chance"]):
            scene.remark = f"A small slip. {scene.remark}"
        elif not is_hindsight(game, mistake):
            scene.remark = f"Mistake! {scene.remark}"
        scene.highlight = (mistake["better"],)

    fault = _read_fault(document)
    if fault is not None:
        mover = names[move_count % len(names)]
        scenes[-1].remark = f"{mover} forfeits: {fault}"

    if record.moment is not None:
        scene = scenes[record.moment.ply]
        scene.remark = scene.remark or record.moment.note
    return scenes


def _read_names(record: Record, document: Mapping[str, object]) -> tuple[str, ...]:
    """What to call each seat's player. Unlike a record, a replay refuses damaged names."""
    if "agents" in document and not record.agents:
        raise InputError(f"the agents are {brief(document['agents'])}")
    return record.agents or record.game.seats


def _read_mistakes(record: Record, document: Mapping[str, object]) -> list[Mistake]:
    stored = document.get("mistakes", [])
    if not isinstance(stored, list):
        raise InputError(f"the mistakes are {brief(stored)}")
    return [_read_mistake(record, mistake) for mistake in stored]


def _read_mistake(record: Record, stored: object) -> Mistake:
    if not isinstance(stored, dict):
        raise InputError(f"a mistake is {brief(stored)}")
    ply = whole_number("a mistake's ply", stored.get("ply"), 0, len(record.moves) - 1)
    better = whole_number("a better move", stored.get("better"), 0, record.game.actions - 1)
    record.until(ply).play(better).positions()  # refuses an illegal move
    mistake = Mistake(
        ply=ply,
        move=record.moves[ply],
        better=better,
        before=one_of("before", stored.get("before"), _RESULTS),
        after=one_of("after", stored.get("after"), _RESULTS),
    )
    if "chance" in stored:
        mistake["chance"] = number("chance", stored["chance"], 0, 1)
        mistake["best_chance"] = number("best_chance", stored.get("best_chance"), 0, 1)
    return mistake


def _read_fault(document: Mapping[str, object]) -> str | None:
    """Why the player to move forfeited the game, if they did."""
    fault = document.get("fault")
    if not fault:
        return None
    if not isinstance(fault, dict) or not isinstance(fault.get("message"), str):
        raise InputError(f"the fault is {brief(fault)}")
    return printable(fault["message"])


# In the terminal


def _explain_moment(record: Record, scenes: list[_Scene]) -> None:
    """Add the coach's lines to the scene that the record was made to show."""
    if record.moment is None or record.moment.ply == len(record.moves):
        return
    ply = record.moment.ply
    moment = record.until(ply)
    coach = make_playable(record.game).coach
    explanation = coach.explain(moment, record.moves[ply], record.moment.better)
    if explanation is not None:
        scenes[ply].explanation = explanation_text(moment, explanation)


def _step_through(game: Game, scenes: list[_Scene], first: int) -> None:
    """Show each scene. A terminal, where the reader can go back, begins at `first`."""
    waits = all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))
    index = first if waits else 0
    while index < len(scenes):
        _show_scene(game, scenes[index])
        step = _ask_for_step() if waits else 1
        if step is None:
            return
        index = max(index + step, 0)


def _show_scene(game: Game, scene: _Scene) -> None:
    board = game.text(scene.position, scene.highlight)
    show("\n" + board.rstrip())
    show(scene.caption)
    if scene.remark:
        show(scene.remark)
    if scene.explanation:
        show(scene.explanation)


def _ask_for_step() -> int | None:
    """1 to go on, -1 to go back, or None to quit. A typo asks again."""
    while True:
        try:
            word = input("Enter for next, b for back, q to quit: ").strip().lower()
        except EOFError:
            return None
        if word in ("", "n", "next"):
            return 1
        if word in ("b", "back"):
            return -1
        if word in ("q", "quit"):
            return None


# As a GIF


def _write_gif(game: Game, scenes: list[_Scene], path: PathLike) -> None:
    frames = [_frame(game, scene) for scene in scenes]
    durations = [_PAUSE_MILLISECONDS if scene.remark else _MOVE_MILLISECONDS for scene in scenes]
    durations[-1] = _PAUSE_MILLISECONDS
    with replacing(path) as scratch:
        frames[0].save(
            scratch, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )


def _frame(game: Game, scene: _Scene) -> Image.Image:
    """The board's picture, above a strip with the caption and the remark."""
    board = Image.fromarray(game.picture(scene.position, scene.highlight))

    strip = Canvas(board.width, _STRIP_HEIGHT, PANEL)
    middle = board.width / 2
    caption = _drawable(scene.caption, board.width)
    if scene.remark:
        remark = _drawable(scene.remark, board.width)
        strip.text((middle, _FIRST_LINE_Y), caption, _FONT_SIZE, WHITE)
        strip.text((middle, _SECOND_LINE_Y), remark, _FONT_SIZE, GOLD)
    else:
        strip.text((middle, _ONLY_LINE_Y), caption, _FONT_SIZE, WHITE)

    frame = Image.new("RGB", (board.width, board.height + _STRIP_HEIGHT))
    frame.paste(board)
    frame.paste(Image.fromarray(strip.to_array()), (0, board.height))
    return frame.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


def _drawable(line: str, width: int) -> str:
    """The line in ASCII, since the built-in font has little else, and cut to `width` pixels."""
    line = line.translate(SUITS_AS_LETTERS)
    line = line.encode("ascii", "backslashreplace").decode()
    return textwrap.shorten(line, width // _LETTER_WIDTH, placeholder="...")
