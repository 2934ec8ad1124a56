"""Nothing that a player does on the page loses or changes a game."""

import json
import re

import pytest
from browsing import (
    GAME,
    HOLE,
    LETTERS,
    expect,
    hold_requests,
    let_bot_finish,
    link,
    losing_line,
    paste_board,
    pencil,
    play,
    press,
    reload,
    settle,
    solitaire,
    spot,
    stored,
    take_in_replies,
    wait_until_held,
    whole_store,
    written,
)

import positions
from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs.record import Record

REPLACE_STORE = """entries => {
    localStorage.clear();
    Object.assign(localStorage, entries);
}"""
STOP_EVENTS_CLOCK = "Object.defineProperty(Event.prototype, 'timeStamp', {get: () => 0})"
SECOND_HALF_OF_DOUBLE_CLICK = """button => {
    button.dispatchEvent(new MouseEvent("click", {detail: 2, cancelable: true}));
}"""


def times_played(page):
    """When each stored game was last played, sorted."""
    times = []
    for text in page.evaluate("Object.values(localStorage)"):
        value = json.loads(text)
        if isinstance(value, dict) and "time" in value:
            times.append(value["time"])
    return sorted(times)


@pytest.mark.slow
def test_a_reload_a_closed_tab_and_a_server_restart_lose_nothing(visit, server):
    page = visit(pencil())
    play(page, *GAME[:4])
    press(page, "Undo")
    reload(page)
    expect(page.locator("#status")).to_have_text("Orange's turn: write 2")
    press(page, "Redo")

    page.close()
    page = visit()
    assert written(page) == GAME[:4]

    server.stop()
    try:
        spot(page, GAME[4]).click()
        expect(page.locator("#offline")).to_be_visible()
    finally:
        server.start()
    settle(page)
    assert written(page) == GAME[:5]
    expect(page.locator("#offline")).to_be_hidden()


@pytest.mark.slow
def test_links_new_games_and_other_tabs_destroy_no_game(visit):
    first = visit(pencil([0]))
    second = visit()
    play(first, 1)
    play(second, 2)
    reload(first)
    assert written(first) == [0, 1]

    first.goto(first.url + link(pencil([5])))
    expect(spot(first, 5)).to_have_attribute("aria-label", re.compile("written"))
    press(first, "New game")
    press(first, "Start")
    expect(first.locator("#status")).to_have_text("Your turn: write 1")
    assert stored(first) == [[], [0, 1], [0, 2], [5]]

    press(first, "My games")
    first.get_by_role("button", name="1 move").click()
    expect(first.locator("#status")).to_have_text("Orange's turn: write 1")


def test_files_and_links_carry_the_record(visit, tmp_path):
    moves = GAME[:5]
    page = visit(pencil(moves))

    with page.expect_download() as saving:
        press(page, "Save a file")
    assert Record.load(saving.value.path()).moves == tuple(moves)

    press(page, "Copy a link")
    address = page.locator("#link input").input_value()
    press(page, "Close")

    complaint_for_text = {
        "nonsense": "not a saved game",
        json.dumps(pencil([1, 1])): "not a valid game",
        json.dumps(pencil(players=["person", "<b>mine</b>"])): "no bot “<b>mine</b>”",
    }
    file = tmp_path / "game.json"
    for text, complaint in complaint_for_text.items():
        assert written(page) == moves
        file.write_text(text)
        page.set_input_files("#file", file)
        expect(page.locator("#notice")).to_contain_text(complaint)

    page.goto(address[:-20])
    expect(page.locator("#notice")).to_contain_text("damaged")
    page.goto(address)
    expect(page.locator("#status")).to_have_text("Orange's turn: write 3")


def test_the_first_releases_store_and_links_open(visit):
    sample = json.loads((positions.FIXTURES / "formats/browser-v1.json").read_text())
    statuses_oldest_first = [
        "Your turn: write 2",
        "A draw: 1 each",
        "Your turn: write 2",
        "Play a 2 or a 4",
        "Play a 2 or a 4",
    ]
    row_against_guest = 2
    row_of_draw = 3

    page = visit(pencil())
    page.evaluate(REPLACE_STORE, sample["localStorage"])
    games = stored(page)
    assert len(games) == 5
    reload(page)

    for row, status in enumerate(reversed(statuses_oldest_first)):
        press(page, "My games")
        expect(page.locator(".saved").nth(row_of_draw)).to_contain_text("A draw")
        page.locator(".saved").nth(row).click()
        if row == row_against_guest:
            expect(page.locator("#notice")).to_contain_text("no bot “guest-1”")
        expect(page.locator("#status")).to_have_text(status)

    for fragment, status in zip(sample["links"], statuses_oldest_first, strict=True):
        page.goto(page.url + fragment)
        page.wait_for_url(lambda url: "#" not in url)
        expect(page.locator("#status")).to_have_text(status)

    assert stored(page) == games
    expect(page.get_by_role("switch")).not_to_be_checked()


def test_reviewing_leaves_a_game_whole_and_trying_a_line_makes_a_new_one(visit):
    page = visit(pencil(GAME))
    store_before = whole_store(page)

    press(page, "Review the game")
    expect(page.locator("#strip .bars i")).to_have_count(len(GAME) + 1)

    last_mistake = page.locator(".mistake").last
    played, better = re.search(r" in (\w) .* Circle (\w)", last_mistake.inner_text()).groups()
    ply = GAME.index(LETTERS.index(played))
    last_mistake.click()
    expect(page.locator("#board .best")).to_have_attribute("data-name", better)
    settle(page)
    assert written(page) == GAME[:ply]

    press(page, "Back")
    assert written(page) == GAME[: ply - 1]
    page.get_by_role("slider").press("ArrowRight")
    settle(page)

    assert whole_store(page) == store_before

    press(page, "Try from here")
    expect(page.locator("#notice")).to_contain_text("a new game")
    reload(page)
    assert written(page) == GAME[:ply]
    expect(page.locator("#about")).to_have_text("Blue against Orange, 6 rows")

    play(page, LETTERS.index(better))
    games = stored(page)
    assert len(games) == 2
    assert GAME in games


def test_undoing_a_finished_game_works_on_a_copy(visit):
    page = visit(pencil(GAME))
    press(page, "Undo")
    reload(page)
    assert written(page) == GAME

    press(page, "Undo")
    play(page, HOLE)
    other_line = [*GAME[:-1], HOLE]
    assert stored(page) == sorted([GAME, other_line])


def test_watching_and_going_back_leave_a_solitaire_alone(visit):
    moves = losing_line()[:-1]
    page = visit(solitaire(moves))
    page.clock.install(time=0)
    page.clock.pause_at(60)  # so that the bot moves only when it is let
    caption = page.locator("#caption")

    for start, cards_played in [("From here", len(moves)), ("From the first card", 0)]:
        press(page, "Watch a bot play these cards")
        page.get_by_role("radio", name=start).check()
        press(page, "Watch")
        let_bot_finish(page)
        expect(caption).to_contain_text(f"{cards_played + 1} played")
        press(page, "Back to my game")
        expect(caption).to_contain_text(f"{len(moves)} played")
    assert stored(page) == [moves]

    press(page, "Can this still be won?")
    press(page, "Go back to the last winnable position")
    reload(page)
    cards_played = int(caption.inner_text().split()[0])
    boards = Record.from_json(solitaire(moves)).positions()
    assert solve_solitaire(boards[cards_played]).verdict == "winnable"
    assert solve_solitaire(boards[cards_played + 1]).verdict == "unwinnable"
    assert stored(page) == [moves[:cards_played], moves]


def test_my_games_tells_how_each_stands_and_a_deletion_can_be_undone(visit):
    visit(pencil(GAME)).close()
    page = visit(pencil([0]))
    times_before = times_played(page)

    press(page, "My games")
    standings = [re.compile("1 move, Orange's turn"), re.compile("Blue won")]
    expect(page.locator(".saved small")).to_have_text(standings)
    page.get_by_role("button", name="Delete").dblclick()
    assert stored(page) == [[0]]

    reload(page)
    press(page, "My games")
    page.get_by_text("Recently deleted").click()
    press(page, "Restore")
    page.get_by_role("button", name="Blue won").click()
    expect(page.locator("#status")).to_contain_text("Blue wins")
    assert stored(page) == [[0], GAME]
    assert times_played(page) == times_before


def test_a_line_that_is_taken_back_is_kept_apart(visit):
    page = visit(pencil([0, 1]))
    press(page, "Undo")
    play(page, 2)
    press(page, "My games")
    expect(page.locator("#kept li")).to_have_count(1)
    page.get_by_text("lines that you took back").click()
    page.locator("#shelved .saved").click()
    expect(spot(page, 1)).to_have_attribute("aria-label", re.compile("written"))
    assert stored(page) == [[0, 1], [0, 2]]


def test_deleted_games_wait_until_the_player_agrees_to_erase_them(visit):
    games = [pencil([first, second]) for first in (0, 1) for second in range(2, 14)]
    entries = {}
    for number, game in enumerate(games):
        entries[f"blackhole-rl/game/{number}"] = json.dumps(game | {"undone": [], "time": number})
    page = visit(pencil())
    page.evaluate(REPLACE_STORE, entries)

    press(page, "My games")
    page.locator("#kept .quiet").evaluate_all("buttons => buttons.forEach(each => each.click())")
    press(page, "Close")
    press(page, "My games")
    page.get_by_text("Recently deleted").click()

    page.once("dialog", lambda dialog: dialog.dismiss())
    press(page, "Erase these for good…")
    expect(page.locator("#deleted li")).to_have_count(len(games))
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Erase these for good…")
    expect(page.locator("#deleted li")).to_have_count(0)


def test_a_browser_that_stops_storing_keeps_what_it_had_and_my_games_says_so(visit):
    page = visit(pencil([0]))
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    play(page, 1, 2)
    press(page, "My games")
    expect(page.locator("#keeping")).to_contain_text("not keeping your moves")

    reload(page)
    assert written(page) == [0]
    press(page, "My games")
    expect(page.locator("#keeping")).to_have_text("Every move is saved in this browser.")


def test_a_double_click_or_tap_does_one_thing(visit):
    page = visit(pencil(GAME[:12]), has_touch=True)
    press(page, "Hint")
    expect(page.locator("#hint")).to_have_text("Show me")
    spot(page, HOLE).dblclick()
    expect(page.locator("#advice")).to_contain_text("Make your move")
    assert stored(page) == [GAME[:12]]

    page = visit(solitaire(board="Foundations: AH\n3H 2H\n4H"))
    page.evaluate(STOP_EVENTS_CLOCK)  # so that two taps are a double tap, however slow they are
    spot(page, 0).tap()
    settle(page)
    spot(page, 0).tap()
    assert [0] in stored(page)


def test_a_second_press_of_start_does_not_cancel_the_new_game(visit):
    page = visit(pencil([0]))
    held = hold_requests(page, "new")
    press(page, "New game")
    press(page, "Start")
    press(page, "Start")
    wait_until_held(page, held, count=2)

    with page.expect_request_finished():
        held[0].continue_()
    take_in_replies(page)
    expect(page.locator("#pencil-setup")).to_be_visible()

    held[1].continue_()
    expect(page.locator("#status")).to_have_text("Your turn: write 1")


def test_a_double_click_does_not_accept_a_pasted_board_unseen(visit):
    page = visit(solitaire())
    paste_board(page, "Foundations: AH\n3H 2H")
    expect(page.locator("#as-read")).to_contain_text("Is this your table?")

    page.locator("#solitaire-setup .primary").evaluate(SECOND_HALF_OF_DOUBLE_CLICK)
    assert page.locator("#about").text_content() == "Deal 2"

    press(page, "Play")
    expect(page.locator("#about")).to_have_text("Your own board")


def test_a_missing_bots_stand_in_waits_to_be_asked(visit):
    page = visit(pencil([0], players=["person", "guest:mine"]))
    page.clock.install()
    expect(page.locator("#status")).to_have_text("Paused: Careful writes 1 next")
    assert stored(page) == [[0]]

    press(page, "Go on")
    let_bot_finish(page)
    expect(page.locator("#status")).to_have_text("Your turn: write 2")
