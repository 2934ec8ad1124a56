"""Take the README's pictures of the page. Needs Playwright, and chromium on PATH.

python benchmarks/screenshots.py
"""

import queue
import shutil
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs import Position, make_game
from blackhole_rl.envs.record import Record, link_fragment
from blackhole_rl.play import serve

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def main() -> None:
    finished = Record(
        make_game("pencil"), Position("e m h a p j n s c k u f q d b o t g l r").moves
    )
    begun = Record(make_game("solitaire"), solve_solitaire(2).moves[:8], 2)
    scenes = {
        "pencil": (
            link_fragment(finished, ["person", "heuristic"]),
            ["Review the game", *["Key move"] * 7],
        ),
        "solitaire": (link_fragment(begun), ["Hint", "Show me"]),
    }
    addresses: queue.Queue[str] = queue.Queue()
    threading.Thread(target=serve, kwargs={"port": 0, "ready": addresses.put}, daemon=True).start()
    address = addresses.get(timeout=600)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (link, buttons) in scenes.items():
            page = browser.new_page(
                viewport={"width": 1200, "height": 780},
                color_scheme="dark",
                reduced_motion="reduce",
            )
            page.goto(address + link)
            for button in buttons:
                page.get_by_role("button", name=button).click()
                page.wait_for_selector("main[aria-busy=false]:not(:has(.working))")
            page.mouse.move(0, 0)
            page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
