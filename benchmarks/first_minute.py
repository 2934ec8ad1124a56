"""Time what a player waits for after typing `blackhole serve`, in Chromium.

    python benchmarks/first_minute.py

It starts the server twice: as on a new install, with no kernel compiled, and then as on any later
day. Each time is in seconds from the command, but for the slowest move, which is made while the
server is still getting ready.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time

from playwright.sync_api import Browser, Page, sync_playwright
from results_page import table

SERVE = [sys.executable, "-m", "blackhole_rl", "serve", "--port", "0", "--no-browser"]
PATIENCE_MS = 300_000
SETTLING_MS = 3000  # a player's browser is already open, and not starting beside the server
HEADINGS = ["Start", "Page", "Board", "Sleepy's first move", "All ready", "Slowest move meanwhile"]


def main() -> None:
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as kernels:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        rows = [[start, *time_a_start(browser, kernels)] for start in ("new install", "later")]
    print(table(HEADINGS, rows))


def time_a_start(browser: Browser, kernels: str) -> list[str]:
    """Start a server that keeps its kernels in this folder, and give the cells of its row."""
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.wait_for_timeout(SETTLING_MS)
    environment = os.environ | {"NUMBA_CACHE_DIR": kernels}
    times = []
    started = time.monotonic()

    def note_time() -> None:
        times.append(time.monotonic() - started)

    with subprocess.Popen(SERVE, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            page.goto(address)
            note_time()
            wait_for_status(page, "Your turn: write 1")
            note_time()
            page.locator("#board button").first.click()
            wait_for_status(page, "Your turn: write 2")
            note_time()
            slowest_move = play_until_ready(page)
            note_time()
        finally:
            server.terminate()
            page.close()
    return [f"{seconds:.1f}" for seconds in (*times, slowest_move)]


def play_until_ready(page: Page) -> float:
    """Undo and redo a move once a second, and give the longest that the board took to follow."""
    slowest = 0.0
    while True:
        for button, number in (("#undo", 1), ("#redo", 2)):
            started = time.monotonic()
            page.locator(button).click()
            wait_for_status(page, f"Your turn: write {number}")
            slowest = max(slowest, time.monotonic() - started)
        if page.locator("#coach .preparing").is_hidden():
            return slowest
        page.wait_for_timeout(1000)


def wait_for_status(page: Page, text: str) -> None:
    # This looks at every frame, where `expect` would look less and less often.
    is_shown = "text => document.querySelector('#status').textContent === text"
    page.wait_for_function(is_shown, arg=text)


if __name__ == "__main__":
    main()
