"""What the page keeps in a browser, and the links that it and the reports give."""

import base64
import json
import re
import shutil
import socket
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import uvicorn
from playwright.sync_api import expect, sync_playwright

from blackhole_rl.play import create_app

from .envs import SMALL_BOARD

LINK_MARKER = "#game="
SHOWN_KEY = "blackhole-rl/tab/any"  # in the store, the game that was last shown
PATIENCE_MS = 90_000  # a first request may compile a kernel


class Tab:
    """A browser's tab, with the page open in it."""

    def __init__(self, page, address):
        self.page = page
        self.address = address

    def load(self, link=""):
        self.page.goto("about:blank")  # or a new link alone would not load the page again
        self.page.goto(self.address + link)
        self.settle()

    def settle(self):
        main = self.page.locator("main")
        expect(main).to_have_attribute("aria-busy", "false", timeout=PATIENCE_MS)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def start(self, button):
        """Submit a dialog that begins a game, and wait for the game."""
        self.page.get_by_role("button", name=button, exact=True).click()
        expect(self.page.locator("dialog[open]")).to_have_count(0, timeout=PATIENCE_MS)
        self.settle()

    def play(self, *moves):
        for move in moves:
            self.page.locator("#board button").nth(move).click()
            self.settle()

    def open_kept(self, row):
        """Open a game from My games, and wait until the page notes that it is the one on show."""
        self.page.evaluate("key => sessionStorage.removeItem(key)", SHOWN_KEY)
        self.press("My games")
        self.page.locator("#kept .saved").nth(row).click()
        is_noted = partial(self.page.evaluate, "key => key in sessionStorage", SHOWN_KEY)
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not is_noted():
            assert time.monotonic() < deadline, f"the game in row {row} did not open"
            self.page.wait_for_timeout(20)
        self.settle()

    def link(self):
        """The link to the game on the screen, without the server's address."""
        self.press("Copy a link")
        link = self.page.locator("#link input").input_value()
        self.press("Close")
        return link.removeprefix(self.address)

    def game(self):
        """The record on the screen, and whether it has a move to redo."""
        record = _record_in(self.link())
        can_redo = self.page.locator("#redo").get_attribute("aria-disabled") == "false"
        return {"record": record, "can redo": can_redo}

    def storage(self):
        return self.page.evaluate("({...localStorage})")


def _record_in(link):
    code = link.removeprefix(LINK_MARKER)
    return json.loads(base64.urlsafe_b64decode(code + "=="))  # a link leaves out the padding


@contextmanager
def open_tab():
    """Start a server with an agent of its own, and a browser in which nothing is stored."""
    listener = socket.create_server(("127.0.0.1", 0))
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    server = uvicorn.Server(uvicorn.Config(create_app(["mine=greedy"]), log_config=None))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        with sync_playwright() as driver:
            chromium = driver.chromium.launch(executable_path=shutil.which("chromium"))
            page = chromium.new_page(reduced_motion="reduce")
            page.set_default_timeout(PATIENCE_MS)
            yield Tab(page, address)
    finally:
        server.should_exit = True
        thread.join()


# Making a sample


def make_sample(tab):
    """Play a game of each kind, delete two, and return the browser's store and the games' links."""
    tab.load()
    tab.page.get_by_role("switch").uncheck()

    links = []
    for play in (_puzzle, _hidden_deal, _finished_board, _puzzle, _against_a_guest, _two_people):
        play(tab)
        links.append(tab.link())
    for report in sorted(Path().glob("*/report.html")):
        links.append(re.search(f'{LINK_MARKER}[^"]+', report.read_text("utf-8"))[0])

    tab.press("My games")
    for row in (1, 4):
        tab.page.locator("#kept li").nth(row).get_by_role("button", name="Delete").click()
    return {"localStorage": tab.storage(), "links": links}


def _two_people(tab):
    tab.press("New game")
    tab.page.get_by_label("Two people").check()
    tab.start("Start")
    tab.play(4, 12, 7)
    tab.press("Undo")


def _against_a_guest(tab):
    tab.press("Pencil game")
    expect(tab.page.locator("#board button")).to_have_count(21, timeout=PATIENCE_MS)
    tab.press("New game")
    tab.page.get_by_label("Me and a bot").check()
    tab.page.locator("#pencil-setup [name=rows][value='5']").check()
    tab.page.locator("#pencil-setup [name=bot][value='guest:mine']").check()
    tab.start("Start")
    tab.play(4)
    expect(tab.page.locator("#status")).to_have_text("Your turn: write 2", timeout=PATIENCE_MS)


def _puzzle(tab):
    tab.press("Puzzles")
    tab.page.locator("#puzzle-setup [name=grade][value='2']").check()
    tab.start("Start")


def _hidden_deal(tab):
    tab.press("Solitaire")
    expect(tab.page.locator("#about")).to_contain_text("Deal", timeout=PATIENCE_MS)
    tab.press("New game")
    tab.page.get_by_label("A deal number").check()
    tab.page.locator("#solitaire-setup [name=deal]").fill("2")
    tab.page.get_by_label("Hidden cards").check()
    tab.start("Deal")
    tab.play(1)


def _finished_board(tab):
    tab.press("New game")
    tab.page.get_by_label("A pasted board").check()
    tab.page.locator("textarea").fill(SMALL_BOARD)
    tab.press("Deal")
    tab.start("Play")
    tab.play(0, 1)


# Opening a sample


def open_store(tab, stored):
    """What the page makes of a browser's store: its settings, and its kept and deleted games."""
    tab.load()
    tab.page.evaluate("localStorage.clear(); sessionStorage.clear();")
    tab.page.evaluate("stored => { Object.assign(localStorage, stored); }", stored)
    tab.load()
    found = {
        "last game": tab.game(),
        "coach": tab.page.get_by_role("switch").is_checked(),
        "choices": _remembered_choices(tab),
    }

    tab.press("My games")
    found["kept"] = tab.page.locator("#kept li").count()
    tab.page.get_by_text("Recently deleted").click()
    deleted_rows = tab.page.locator("#deleted li").all()
    for row in deleted_rows:
        row.get_by_role("button", name="Restore").click()
    tab.press("Close")

    found["games"] = []
    for row in range(found["kept"] + len(deleted_rows)):
        tab.open_kept(row)
        found["games"].append(tab.game())
    return found


def _remembered_choices(tab):
    """What the dialog for a new game is filled in with."""
    tab.press("New game")
    form = tab.page.locator("dialog[open] form")
    choices = form.evaluate("form => Object.fromEntries(new FormData(form))")
    tab.press("Cancel")
    return choices


def open_link(tab, link):
    """The game that the link opens as."""
    tab.load(link)
    record = tab.game()["record"]
    if "players" not in _record_in(link):  # the page may seat whom it likes
        del record["players"]
    return record
