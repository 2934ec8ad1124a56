"""Playing the page as a person would, and reading what it shows."""

import base64
import json
import re
import string
import time

import pytest

import model
from blackhole_rl.envs import Board

PATIENCE_MS = 90_000  # a first request may compile a kernel
BOT_PACE_MS = 550  # the least time that the page gives to a bot's move

# A whole pencil game on 6 rows, its hole, and the hole's neighbours from the top.
GAME = [4, 12, 7, 0, 15, 9, 13, 18, 2, 10, 20, 5, 16, 3, 1, 14, 19, 6, 11, 17]
HOLE = 8
ROUND_THE_HOLE = [4, 5, 9, 13, 12, 7]
ROWS = 6
CIRCLES = 21

DEAL = 2  # it can be won
FANS = 17
BURIED_CARDS = 34

LETTERS = string.ascii_lowercase  # the names of the circles, or of the fans
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright")
expect = playwright.expect
expect.set_options(timeout=PATIENCE_MS)


# Records, and links to them.


def pencil(moves=(), players=("person", "person"), rows=ROWS):
    return {
        "format": "blackhole-rl/game",
        "version": 1,
        "game": "pencil",
        "rules": {"rows": rows},
        "moves": list(moves),
        "players": players,
    }


def solitaire(moves=(), *, hidden=False, wrap=True, board=None):
    """A solitaire on the usual deal, or on the text of a board if that is given."""
    return {
        "format": "blackhole-rl/game",
        "version": 1,
        "game": "solitaire",
        "rules": {"hidden": hidden, "wrap": wrap},
        "start": {"board": board} if board else {"deal": DEAL},
        "moves": list(moves),
    }


def link(record):
    """The end of an address that opens a record."""
    code = base64.urlsafe_b64encode(json.dumps(record).encode())
    return "#game=" + code.decode()


def losing_line():
    """Moves that play the usual deal until no card fits."""
    board = Board.deal(DEAL)
    moves = []
    while playable := board.playable(wrap=True):
        moves.append(playable[0])
        board = board.play(playable[0], wrap=True)
    assert board.cards_left
    return moves


def sums(moves, hole):
    """Each seat's sum if `hole` were the hole, by the plain model of the rules."""
    neighbours = model.neighbours(ROWS, hole)
    totals = [0, 0]
    for ply, circle in enumerate(moves):
        if circle in neighbours:
            seat = ply % 2
            number = ply // 2 + 1
            totals[seat] += number
    return totals


# Waiting.


def settle(page):
    """Wait until the board shows the moves that have been made."""
    # This looks at every frame, where `expect` would look less and less often.
    page.wait_for_function("() => document.querySelector('main')?.ariaBusy === 'false'")


def hold_requests(page, route):
    """Keep requests to one of the server's routes waiting. Returns the list that they will join."""
    held = []
    page.route(f"**/api/{route}", lambda request: held.append(request))
    return held


def wait_until_held(page, held, count):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while len(held) < count:
        assert time.monotonic() < deadline, "the page did not send the request"
        page.wait_for_timeout(10)  # Playwright runs handlers only during one of its calls


def take_in_replies(page):
    """Wait until the page has acted on the replies sent so far, by a round trip behind them."""
    page.evaluate("() => fetch('api/options').then((reply) => reply.json())")


def let_bot_finish(page):
    """Skip the rest of the pause before a bot's move. The page's clock must be installed."""
    page.clock.run_for(BOT_PACE_MS)


def give_bots_time(page):
    """Let any bot move that is going to. The page's clock must be installed."""
    for _ in range(2):
        take_in_replies(page)
        let_bot_finish(page)
    settle(page)


# Playing.


def spot(page, index):
    """The button of a circle or a fan."""
    return page.locator("#board button").nth(index)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def play(page, *moves):
    for move in moves:
        spot(page, move).click()
        settle(page)


def reload(page):
    page.reload()
    settle(page)


def paste_board(page, text):
    """Open the dialog for a new solitaire, paste a board into it, and ask for that."""
    press(page, "New game")
    page.get_by_label("A pasted board").check()
    page.locator("textarea").fill(text)
    press(page, "Deal")


# Reading.


def written(page):
    """The moves of a pencil game, pieced together from the numbers on the board."""
    circles = page.locator("#board button").evaluate_all(
        "buttons => buttons.map(button => ({label: button.ariaLabel, html: button.innerHTML}))"
    )
    turns = []
    for index, circle in enumerate(circles):
        match = re.search(r": (\d+), written", circle["label"])
        if match:
            number = int(match[1])
            seat = 1 if "piece seat-1" in circle["html"] else 0
            turns.append((number, seat, index))
    return [index for _, _, index in sorted(turns)]


def stored(page):
    """The moves of each saved game, sorted."""
    games = []
    for key, text in page.evaluate("Object.entries(localStorage)"):
        if "/game/" in key:
            games.append(json.loads(text)["moves"])
    return sorted(games)


def whole_store(page):
    """All that the page has stored, as text."""
    return page.evaluate("JSON.stringify(localStorage)")
