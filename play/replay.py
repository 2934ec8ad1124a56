"""Stepping through a recorded game in the terminal, or writing it as a GIF."""

import sys
import textwrap
from dataclasses import dataclass, replace
from typing import Any

from PIL import Image

from ..core.checks import InputError, brief, one_of, printable, whole_number
from ..core.files import PathLike, as_path, replacing
from ..envs.canvas import GOLD, PANEL, WHITE, Canvas
from ..envs.record import Record
from ..envs.terminal import SUITS_AS_LETTERS, show
from ..evaluation.report.files import read_game
from ..evaluation.report.scenes import verdict

_MOVE_MILLISECONDS, _PAUSE_MILLISECONDS = 800, 3000
_CAPTION_HEIGHT = 64


@dataclass(frozen=True)
class _Step:
    """A position, and what is said of it: the move made from it, and any mistake or fault."""

    position: Any
    caption: str
    remark: str = ""
    better: tuple[int, ...] = ()


def replay(source: PathLike, game: int | None = None, *, gif: PathLike | None = None) -> None:
    """Show a recorded game. On a terminal it waits after each position; elsewhere it prints them all.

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
        steps = _steps(record, document)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{source} has damaged agents, mistakes or faults: {error}") from None
    if gif is not None:
        _write_gif(record, steps, gif)
        return
    print(printable(_title(record, document)))
    waits = all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))
    ply = 0
    while ply < len(steps):
        show("\n" + record.game.text(steps[ply].position, steps[ply].better).rstrip())
        show("\n".join(filter(None, (steps[ply].caption, steps[ply].remark))))
        ply = max(ply + _ask(len(steps)), 0) if waits else ply + 1


def _title(record: Record, document: dict[str, Any]) -> str:
    number = f"Game {document['number']}" if "number" in document else "A game"
    deal = f", deal {record.start}" if isinstance(record.start, int) else ""
    agents = ": " + " against ".join(document["agents"]) if "agents" in document else ""
    return f"{number} of {record.game}{deal}{agents}"


def _steps(record: Record, document: dict[str, Any]) -> list[_Step]:
    game, seats, positions, count = (
        record.game,
        record.game.seats,
        record.positions(),
        len(record.moves),
    )
    agents = document.get("agents", list(seats))
    if not isinstance(agents, list) or [type(agent) for agent in agents] != [str] * len(seats):
        raise InputError(f"the agents are {brief(agents)}")
    names = [printable(agent) for agent in agents]
    steps = []
    for ply, move in enumerate(record.moves):
        who = (
            "the random opening puts"
            if ply < record.opening
            else f"{names[ply % len(names)]} plays"
        )
        steps.append(
            _Step(
                positions[ply],
                f"Move {ply + 1} of {count}: {who} {game.describe_move(positions[ply], move)}.",
            )
        )
    for mistake in document.get("mistakes", ()):
        ply = whole_number("a mistake's ply", mistake["ply"], 0, count - 1)
        better = whole_number("a better move", mistake["better"], 0, game.actions - 1)
        record.until(ply).play(better).positions()  # refuses an illegal one
        for key in ("before", "after"):
            one_of(key, mistake[key], ("win", "draw", "loss"))
        steps[ply] = replace(
            steps[ply], remark=f"Mistake! {verdict(record.game, mistake)}", better=(better,)
        )
    fault = document.get("fault")
    forfeit = (
        f"{names[count % len(names)]} forfeits: {printable(fault['message'])}" if fault else ""
    )
    return [*steps, _Step(positions[-1], "End of the record.", forfeit)]


def _ask(to_end: int) -> int:
    """How many positions to move on."""
    answers = {"": 1, "n": 1, "next": 1, "b": -1, "back": -1, "q": to_end, "quit": to_end}
    word = None
    while word not in answers:
        try:
            word = input("Enter for next, b for back, q to quit: ").strip().lower()
        except EOFError:
            return to_end
    return answers[word]


def _write_gif(record: Record, steps: list[_Step], path: PathLike) -> None:
    frames = [
        _frame(Image.fromarray(record.game.picture(step.position, step.better)), step)
        for step in steps
    ]
    times = [
        _PAUSE_MILLISECONDS if step.remark or step is steps[-1] else _MOVE_MILLISECONDS
        for step in steps
    ]
    with replacing(path) as scratch:
        frames[0].save(
            scratch, "GIF", save_all=True, append_images=frames[1:], duration=times, loop=0
        )


def _frame(board: Image.Image, step: _Step) -> Image.Image:
    strip = Canvas(board.width, _CAPTION_HEIGHT, PANEL)
    for line, colour, y in (
        (step.caption, WHITE, 20 if step.remark else 32),
        (step.remark, GOLD, 44),
    ):
        # The built-in font has few letters beyond ASCII.
        line = line.translate(SUITS_AS_LETTERS).encode("ascii", "backslashreplace").decode()
        line = textwrap.shorten(line, board.width // 8, placeholder="...")
        strip.text((board.width / 2, y), line, 16, colour)
    frame = Image.new("RGB", (board.width, board.height + _CAPTION_HEIGHT))
    frame.paste(board)
    frame.paste(Image.fromarray(strip.to_array()), (0, board.height))
    return frame.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
