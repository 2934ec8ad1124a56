"""The browser's store against a plain model, in two tabs that are used at random.

The rule is that no move is lost, except by a deletion that the player was told is final.
"""

import json
import random
import time
from dataclasses import dataclass, field

import pytest
from browsing import PATIENCE_MS, hold_requests, pencil, written

ROWS = 5
CIRCLES = 15
OPENING = tuple(range(9))  # so near the end that many games are finished
STEPS = 250

# The lines of each list in My games, in its order, read in the instant in which it is opened.
OPEN_MY_GAMES = """() => {
    document.querySelector("#games").close();
    document.querySelector("#show-games").click();
    const under = (prefix) => Object.keys(localStorage)
        .filter((key) => key.startsWith("blackhole-rl/" + prefix))
        .map((key) => JSON.parse(localStorage[key]));
    const games = under("game/").sort((one, other) => other.time - one.time);
    const deleted = under("deleted/").sort((one, other) => other.deleted - one.deleted);
    const listed = [
        ...games.filter((game) => !game.shelved),
        ...games.filter((game) => game.shelved),
        ...deleted,
    ];
    return listed.map((game) => [...game.moves, ...game.undone]);
}"""


def is_within(line, lines):
    return any(other[: len(line)] == line for other in lines)


def lines_under(page, prefix):
    lines = []
    for key, text in page.evaluate("Object.entries(localStorage)"):
        if key.startswith(f"blackhole-rl/{prefix}/"):
            game = json.loads(text)
            lines.append((*game["moves"], *game["undone"]))
    return lines


@dataclass
class Model:
    """What the player may expect to find."""

    played: set = field(default_factory=set)
    kept: set = field(default_factory=set)  # must be in My games
    restorable: set = field(default_factory=set)  # must be there, or among the deleted

    def play(self, line):
        self.played.add(line)
        self.kept.add(line)

    def delete(self, line):
        gone = {each for each in self.kept if is_within(each, [line])}
        self.kept -= gone
        self.restorable |= gone

    def restore(self, line):
        self.kept.add(line)

    def erase(self, lines):
        self.restorable = {each for each in self.restorable if not is_within(each, lines)}

    def complaints(self, page):
        kept = lines_under(page, "game")
        stored = kept + lines_under(page, "deleted")
        found = [("not in My games", line) for line in self.kept if not is_within(line, kept)]
        found += [("lost", line) for line in self.restorable if not is_within(line, stored)]
        found += [("never played", line) for line in stored if not is_within(line, self.played)]
        return found


class Tab:
    """A tab whose views come only when they are let through. Each method is one random act."""

    def __init__(self, page, model, rng):
        self.page = page
        self.model = model
        self.rng = rng
        self.held = hold_requests(page, "view")
        self.listed = []  # the line of each row in My games, as last opened. It may be stale.
        page.on("dialog", self._agree_that_it_is_final)

    def play(self):
        self.let_all_replies_through()
        moves = tuple(written(self.page))
        if len(moves) < CIRCLES - 1:
            move = self.rng.choice([circle for circle in range(CIRCLES) if circle not in moves])
            self._click("#board button", move)
            self.model.play((*moves, move))

    def undo(self):
        self._click("#undo")

    def redo(self):
        self._click("#redo")

    def reload(self):
        self.page.reload()
        self.listed = []
        self.held.clear()
        while not self.page.evaluate("document.body.dataset.game"):  # the game is not drawn yet
            self.let_one_reply_through()

    def look_at_my_games(self):
        self.listed = [tuple(line) for line in self.page.evaluate(OPEN_MY_GAMES)]

    def open_a_game(self):
        self.let_all_replies_through()
        self.look_at_my_games()
        rows = self.page.locator("#games .saved:enabled").count()
        if rows:
            self._click("#games .saved:enabled", self.rng.randrange(rows))
            while self.page.evaluate("document.querySelector('main').ariaBusy") == "false":
                self.let_one_reply_through()

    def delete_or_restore(self):
        if not self.listed:
            self.look_at_my_games()
        if not self.listed:
            return
        row = self.rng.randrange(len(self.listed))
        button = self.page.locator("#games li").nth(row).locator(".quiet")
        if not button.count():  # the game is open now
            return

        label = button.text_content()
        button.evaluate("button => button.click()")
        if self.page.locator("#games .error").text_content():  # it says that the row was stale
            self.listed = []
        elif label == "Delete":
            self.model.delete(self.listed[row])
        else:
            self.model.restore(self.listed[row])

    def erase(self):
        self.look_at_my_games()
        self.model.erase(lines_under(self.page, "deleted"))
        self._click("#erase")
        self.listed = []

    def let_one_reply_through(self):
        self.page.wait_for_timeout(5)  # Playwright runs handlers only during one of its calls
        if self.held:
            self.held.pop(0).continue_()

    def let_all_replies_through(self):
        while self.page.evaluate("document.querySelector('main').ariaBusy") != "false":
            self.let_one_reply_through()

    def _click(self, selector, index=0):
        self.page.locator(selector).nth(index).evaluate("button => button.click()")

    def _agree_that_it_is_final(self, dialog):
        assert "cannot be undone" in dialog.message
        dialog.accept()


WEIGHTS = {
    Tab.play: 8,
    Tab.undo: 6,
    Tab.redo: 2,
    Tab.reload: 1,
    Tab.look_at_my_games: 2,
    Tab.open_a_game: 2,
    Tab.delete_or_restore: 5,
    Tab.erase: 0.4,
    Tab.let_one_reply_through: 2,
}


def check(model, page, history):
    # One tab's write takes a moment to reach the other.
    deadline = time.monotonic() + PATIENCE_MS / 10_000
    while complaints := model.complaints(page):
        assert time.monotonic() < deadline, (complaints, history[-12:])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_events_loses_a_move(visit, seed):
    rng = random.Random(seed)
    model = Model()
    model.play(OPENING)
    record = pencil(OPENING, rows=ROWS) | {"opening": len(OPENING)}
    tabs = [Tab(visit(record), model, rng), Tab(visit(), model, rng)]

    history = []
    for _ in range(STEPS):
        number = rng.randrange(len(tabs))
        (act,) = rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
        history.append((number, act.__name__))
        if act is Tab.reload and not lines_under(tabs[number].page, "game"):
            continue  # it would begin another kind of game
        act(tabs[number])
        for tab in tabs:
            check(model, tab.page, history)
    assert len(model.played) > 30
