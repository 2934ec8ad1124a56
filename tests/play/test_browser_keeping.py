"""Nothing that a player does on the page loses or changes a game."""

import json
import re

import pytest
from browsing import (
    GAME,
    HOLE,
    expect,
    link,
    losing_line,
    pencil,
    play,
    press,
    settle,
    solitaire,
    spot,
    stored,
    written,
)

import positions
from blackhole_rl.agents import solve_solitaire
from blackhole_rl.envs.record import Record


@pytest.mark.slow
def test_a_reload_a_closed_tab_and_a_server_restart_lose_nothing(visit, server):
    page = visit(pencil())
    play(page, *GAME[:4])
    press(page, "Undo")
    page.reload()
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
    first.reload()
    settle(first)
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
    page = visit(pencil(GAME[:5]))
    with page.expect_download() as saving:
        press(page, "Save a file")
    assert Record.load(saving.value.path()).moves == tuple(GAME[:5])
    press(page, "Copy a link")
    address = page.locator("#link input").input_value()
    press(page, "Close")
    file = tmp_path / "game.json"
    for text, complaint in (
        ("nonsense", "not a saved game"),
        (json.dumps(pencil([1, 1])), "not a valid game"),
        (json.dumps(pencil([], ["person", "<b>mine</b>"])), "no bot “<b>mine</b>”"),
    ):
        assert written(page) == GAME[:5]
        file.write_text(text)
        page.set_input_files("#file", file)
        expect(page.locator("#notice")).to_contain_text(complaint)
    page.goto(address[:-20])
    expect(page.locator("#notice")).to_contain_text("damaged")
    page.goto(address)
    expect(page.locator("#status")).to_have_text("Orange's turn: write 3")


def test_the_first_releases_store_and_links_open(visit):
    sample = json.loads((positions.FIXTURES / "formats/browser-v1.json").read_text())
    page = visit(pencil())
    page.evaluate(
        "saved => { localStorage.clear(); Object.assign(localStorage, saved); }",
        sample["localStorage"],
    )
    games = stored(page)
    page.reload()
    statuses = [
        "Your turn: write 2",
        "A draw: 1 each",
        "Your turn: write 2",
        "Play a 2 or a 4",
        "Play a 2 or a 4",
    ]
    for row, status in enumerate(reversed(statuses)):
        press(page, "My games")
        expect(page.locator(".saved").nth(3)).to_contain_text("A draw")
        page.locator(".saved").nth(row).click()
        expect(page.locator("#notice")).to_contain_text("no bot “guest-1”" if row == 2 else "")
        expect(page.locator("#status")).to_have_text(status)
    for address, status in zip(sample["links"], statuses, strict=True):
        page.goto(page.url + address)
        page.wait_for_url(lambda url: "#" not in url)
        expect(page.locator("#status")).to_have_text(status)
    assert stored(page) == games and len(games) == 5
    expect(page.get_by_role("switch")).not_to_be_checked()


def test_reviewing_leaves_a_game_whole_and_trying_a_line_makes_a_new_one(visit):
    page = visit(pencil(GAME))
    before = page.evaluate("JSON.stringify(localStorage)")
    press(page, "Review the game")
    expect(page.locator("#strip .bars i")).to_have_count(21)
    last = page.locator(".mistake").last
    played, better = re.search(r" in (\w) .* Circle (\w)", last.inner_text()).groups()
    last.click()
    expect(page.locator("#board .best")).to_have_attribute("data-name", better)
    settle(page)
    ply = GAME.index(ord(played) - ord("a"))
    assert written(page) == GAME[:ply]
    press(page, "Back")
    assert written(page) == GAME[: ply - 1]
    page.get_by_role("slider").press("ArrowRight")
    settle(page)
    press(page, "Try from here")
    expect(page.locator("#seats")).to_contain_text("Perfect")
    assert page.evaluate("JSON.stringify(localStorage)") == before
    play(page, ord(better) - ord("a"))
    assert GAME in stored(page) and len(stored(page)) == 2


def test_undoing_a_finished_game_works_on_a_copy(visit):
    page = visit(pencil(GAME))
    press(page, "Undo")
    page.reload()
    settle(page)
    assert written(page) == GAME
    press(page, "Undo")
    play(page, HOLE)
    assert stored(page) == sorted([GAME, [*GAME[:-1], HOLE]])


def test_watching_and_going_back_leave_a_solitaire_alone(visit):
    moves = losing_line()[:-1]
    page = visit(solitaire(moves))
    press(page, "Watch a bot play these cards")
    press(page, "Watch")
    expect(page.locator("#status")).to_have_text("Watching Careful play")
    expect(page.locator("#undo")).to_have_attribute("aria-disabled", "false")
    press(page, "Back to my game")
    expect(page.locator("#caption")).to_contain_text(f"{len(moves)} played")
    press(page, "Can this still be won?")
    press(page, "Go back to the last winnable position")
    kept = int(page.locator("#caption").inner_text().split()[0])
    boards = Record.from_json(solitaire(moves)).positions()[kept : kept + 2]
    assert [solve_solitaire(board).verdict for board in boards] == ["winnable", "unwinnable"]
    assert stored(page) == [moves]


def test_my_games_tells_how_each_stands_and_a_deletion_can_be_undone(visit):
    visit(pencil(GAME)).close()
    page = visit(pencil([0]))
    times = "Object.values(localStorage).map(text => JSON.parse(text).time).filter(Boolean).sort()"
    before = page.evaluate(times)
    press(page, "My games")
    expect(page.locator(".saved small")).to_have_text(
        [re.compile("1 move, Orange's turn"), re.compile("Blue won")]
    )
    page.get_by_role("button", name="Delete").dblclick()
    assert stored(page) == [[0]]
    page.reload()
    settle(page)
    press(page, "My games")
    page.get_by_text("Recently deleted").click()
    press(page, "Restore")
    page.get_by_role("button", name="Blue won").click()
    expect(page.locator("#status")).to_contain_text("Blue wins")
    assert stored(page) == [[0], GAME] and page.evaluate(times) == before


def test_a_double_click_or_tap_does_one_thing(visit):
    page = visit(pencil(GAME[:12]), has_touch=True)
    press(page, "Hint")
    expect(page.locator("#hint")).to_have_text("Show me")
    spot(page, HOLE).dblclick()
    expect(page.locator("#advice")).to_contain_text("Make your move")
    assert stored(page) == [GAME[:12]]

    page = visit(solitaire() | {"start": {"board": "Foundations: AH\n3H 2H\n4H"}})
    page.evaluate(
        "Object.defineProperty(Event.prototype, 'timeStamp', {get: () => 0})"
    )  # however slow the taps are
    spot(page, 0).tap()
    settle(page)
    spot(page, 0).tap()
    assert [0] in stored(page)


def test_a_second_press_of_start_does_not_cancel_the_new_game(visit):
    page, held = visit(pencil([0])), []
    page.route("**/api/new", lambda route: held.append(route))
    press(page, "New game")
    press(page, "Start")
    press(page, "Start")
    while len(held) < 2:
        page.wait_for_timeout(20)
    with page.expect_request_finished():
        held[0].continue_()
    page.wait_for_timeout(200)  # room for the first reply to do harm
    expect(page.locator("#pencil-setup")).to_be_visible()
    held[1].continue_()
    expect(page.locator("#status")).to_have_text("Your turn: write 1")


def test_a_double_click_does_not_accept_a_pasted_board_unseen(visit):
    page = visit(solitaire())
    press(page, "New game")
    page.get_by_label("A pasted board").check()
    page.locator("textarea").fill("Foundations: AH\n3H 2H")
    press(page, "Deal")
    expect(page.locator("#as-read")).to_contain_text("Is this your table?")
    page.locator("#solitaire-setup .primary").evaluate(
        "button => button.dispatchEvent(new MouseEvent('click', {detail: 2, cancelable: true}))"
    )
    assert page.locator("#about").text_content() == "Deal 2"
    press(page, "Play")
    expect(page.locator("#about")).to_have_text("Your own board")


def test_a_missing_bots_stand_in_waits_to_be_asked(visit):
    page = visit(pencil([0], ["person", "guest:mine"]))
    expect(page.locator("#status")).to_have_text("Paused: Careful writes 1 next")
    assert stored(page) == [[0]]
    press(page, "Go on")
    expect(page.locator("#status")).to_have_text("Your turn: write 2")
