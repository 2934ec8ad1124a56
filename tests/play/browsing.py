"""Playing the page as a person would, and reading what it shows."""

import base64
import json
import re

import pytest

import model
from blackhole_rl.envs import Board

PATIENCE_MS = 90_000  # a first request may compile a kernel
GAME = [4, 12, 7, 0, 15, 9, 13, 18, 2, 10, 20, 5, 16, 3, 1, 14, 19, 6, 11, 17]
HOLE, ROUND_THE_HOLE = 8, [4, 5, 9, 13, 12, 7]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

expect = pytest.importorskip(
    "playwright.sync_api", reason="the browser tests need Playwright"
).expect
expect.set_options(timeout=PATIENCE_MS)


def pencil(moves=(), players=("person", "person"), rows=6):
    game = {"game": "pencil", "rules": {"rows": rows}, "moves": list(moves), "players": players}
    return {"format": "blackhole-rl/game", "version": 1} | game


def solitaire(moves=(), hidden=False, wrap=True):
    game = {
        "game": "solitaire",
        "rules": {"hidden": hidden, "wrap": wrap},
        "start": {"deal": 2},
        "moves": list(moves),
    }
    return {"format": "blackhole-rl/game", "version": 1} | game


def link(record):
    return "#game=" + base64.urlsafe_b64encode(json.dumps(record).encode()).decode()


def settle(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def spot(page, index):
    return page.locator("#board button").nth(index)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def play(page, *moves):
    for move in moves:
        spot(page, move).click()
        settle(page)


def written(page):
    """The moves, as a screen reader could piece them together."""
    circles = page.eval_on_selector_all(
        "#board button", "all => all.map(b => [b.ariaLabel, b.innerHTML])"
    )
    numbers = [re.search(r": (\d+), written", label) for label, _ in circles]
    turns = [
        (int(number[1]), "piece seat-1" in circles[at][1], at)
        for at, number in enumerate(numbers)
        if number
    ]
    return [circle for _, _, circle in sorted(turns)]


def sums(moves, hole):
    touching = [ply for ply, circle in enumerate(moves) if circle in model.neighbours(6, hole)]
    return [sum(ply // 2 + 1 for ply in touching if ply % 2 == seat) for seat in (0, 1)]


def stored(page):
    return sorted(
        json.loads(text)["moves"]
        for key, text in page.evaluate("Object.entries(localStorage)")
        if "/game/" in key
    )


def losing_line():
    board, moves = Board.deal(2), []
    while playable := board.playable(True):
        moves.append(playable[0])
        board = board.play(playable[0], True)
    assert board.cards_left
    return moves
