"""Take the README's pictures of the page.

    python benchmarks/screenshots.py

It needs Playwright, and chromium on PATH.
"""

import queue
import shutil
import threading
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, sync_playwright

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import Position, make_game
from blackhole_rl.envs.record import Record, link_fragment
from blackhole_rl.play import serve

IMAGES = Path(__file__).parents[1] / "docs" / "images"

PENCIL_GAME = "e m h a p j n s c k u f q d b o t g l r"
KEY_MOVE_SHOWN = 7
DEAL = 2
CARDS_PLAYED = 8

SECONDS_TO_START = 600  # the server may have kernels to compile
IDLE_PAGE = "main[aria-busy=false]:not(:has(.working))"


class Scene(NamedTuple):
    name: str  # of the picture
    fragment: str  # after the page's address, to open a game
    buttons: list[str]  # to press, in order


def main() -> None:
    scenes = [pencil_review(), solitaire_hint()]
    address = start_server()
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for scene in scenes:
            take_picture(browser, address, scene)


def pencil_review() -> Scene:
    finished = Record(make_game("pencil"), moves=Position(PENCIL_GAME).moves)
    fragment = link_fragment(finished, players=["person", "heuristic"])
    to_the_key_move = ["Key move"] * KEY_MOVE_SHOWN
    return Scene("pencil", fragment, buttons=["Review the game", *to_the_key_move])


def solitaire_hint() -> Scene:
    winning_moves = solve_solitaire(DEAL).moves
    begun = Record(make_game("solitaire"), moves=winning_moves[:CARDS_PLAYED], start=DEAL)
    return Scene("solitaire", link_fragment(begun), buttons=["Hint", "Show me"])


def start_server() -> str:
    """Serve the page on a free port until this program ends. Returns its address."""
    addresses: queue.Queue[str] = queue.Queue()
    options = {"port": 0, "ready": addresses.put}
    threading.Thread(target=serve, kwargs=options, daemon=True).start()
    return addresses.get(timeout=SECONDS_TO_START)


def take_picture(browser: Browser, address: str, scene: Scene) -> None:
    page = browser.new_page(
        viewport={"width": 1200, "height": 780},
        color_scheme="dark",
        reduced_motion="reduce",
    )
    page.goto(address + scene.fragment)
    page.wait_for_selector(IDLE_PAGE, timeout=SECONDS_TO_START * 1000)
    page.wait_for_selector("#coach .preparing", state="hidden", timeout=SECONDS_TO_START * 1000)
    for button in scene.buttons:
        page.get_by_role("button", name=button).click()
        page.wait_for_selector(IDLE_PAGE)
    page.mouse.move(0, 0)  # so that no button is lit
    page.screenshot(path=IMAGES / f"{scene.name}.png")


if __name__ == "__main__":
    main()
