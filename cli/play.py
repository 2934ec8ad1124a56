"""`blackhole play` and `blackhole serve`."""

import os
import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from typer import Option, Typer

from .options import Hidden, Network, OwnFolder, Rows, Wrap

_games = Typer(help="Play in the terminal.", rich_markup_mode=None)
commands = Typer()
commands.add_typer(_games, name="play")

Seed = Annotated[int | None, Option(help="Makes the deal or the bot repeatable.")]
Resume = Annotated[Path | None, Option(help="A saved game to go on with, under its own rules.")]
Save = Annotated[
    Path | None,
    Option(help="Where to save. Default: the resumed file, or a new one in this folder."),
]
Puzzle = Annotated[
    int | None,
    Option(help="Start from a puzzle of this grade, 1 (for a child) to 4."),
]


@_games.command()
def pencil(
    against: Annotated[
        str | None,
        Option(help="Any agent, or gentle, or person. Default: heuristic."),
    ] = None,
    seat: Annotated[str | None, Option(help="first (the default) or second.")] = None,
    rows: Rows = 6,
    seed: Seed = None,
    resume: Resume = None,
    save: Save = None,
    puzzle: Puzzle = None,
    move_time: Annotated[
        float | None,
        Option(help="Seconds that the agent has for a move. Default: no limit."),
    ] = None,
    own_folder: OwnFolder = False,
    network: Network = None,
) -> None:
    """Play the pencil game."""
    from ..play import play_pencil

    play_pencil(
        against,
        seat=seat,
        rows=rows,
        seed=seed,
        resume=resume,
        save=save,
        puzzle=puzzle,
        move_time=move_time,
        network=network,
        own_folder=own_folder,
    )


@_games.command()
def solitaire(
    deal: Annotated[
        int | None,
        Option(help="A PySolFC deal number. Default: a random deal."),
    ] = None,
    board: Annotated[Path | None, Option(help="A board file.")] = None,
    winnable: Annotated[bool, Option("--winnable", help="A random deal that can be won.")] = False,
    hidden: Hidden = False,
    wrap: Wrap = True,
    seed: Seed = None,
    resume: Resume = None,
    save: Save = None,
    puzzle: Puzzle = None,
) -> None:
    """Play the solitaire."""
    from ..play import play_solitaire

    play_solitaire(
        deal,
        board=board,
        winnable=winnable,
        hidden=hidden,
        wrap=wrap,
        seed=seed,
        resume=resume,
        save=save,
        puzzle=puzzle,
    )


@commands.command()
def serve(
    port: Annotated[int, Option(help="0 takes any free port.")] = 8000,
    host: Annotated[
        str,
        Option(help="The address to listen on. 0.0.0.0 lets in your whole network."),
    ] = "127.0.0.1",
    agent: Annotated[
        list[str] | None,
        Option(help="Another agent to offer, as SPEC or NAME=SPEC; may be repeated."),
    ] = None,
    move_time: Annotated[float, Option(help="Seconds that each of those has for a move.")] = 30,
    own_folder: OwnFolder = False,
    network: Network = None,
    browser: Annotated[
        bool,
        Option(help="Whether to open the page, when run from a terminal."),
    ] = True,
) -> None:
    """Play both games in a browser, with a coach."""
    from ..play import hosting

    def announce(address: str) -> None:
        """Called once the server listens, by when a port of 0 has become a real one."""
        print(f"Play at {address} (Ctrl-C stops the server)", flush=True)

        bound_port = urlsplit(address).port or port
        for_phones = hosting.network_addresses(host, bound_port)
        if for_phones:
            print(f"On a phone on the same network, open {' or '.join(for_phones)}")
            print("Anyone on that network can connect: there is no log-in.", flush=True)

        if browser and sys.stdout.isatty() and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    hosting.serve(
        port, host, agent or (), announce, move_time, network=network, own_folder=own_folder
    )


def _has_desktop() -> bool:
    """Whether a window can open. If not, `webbrowser` would put a text browser over our output."""
    if sys.platform == "linux":
        return "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return True
