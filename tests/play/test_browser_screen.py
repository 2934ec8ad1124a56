"""What the player can see, at each size and in each kind of trouble."""

import re

import pytest
from browsing import (
    CIRCLES,
    DEAL,
    FANS,
    GAME,
    HOLE,
    PHONE,
    expect,
    give_bots_time,
    hold_requests,
    losing_line,
    paste_board,
    pencil,
    play,
    press,
    reload,
    settle,
    solitaire,
    spot,
    wait_until_held,
    written,
)

from blackhole_rl.envs import Board, format_board

LEAST_TARGET_PX = 44  # for a finger
LEAST_FONT_PX = 9
CIRCLES_ON_TEN_ROWS = 55
SILENCE_MS = 3000  # after which the page says that the server is not answering

SMALL_WINDOWS = [
    {"width": 390, "height": 720},
    {"width": 360, "height": 600},
    {"width": 740, "height": 360},
    {"width": 640, "height": 390},  # a laptop at 200% zoom
]

BOXES = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"
FONT_SIZES = "elements => elements.map(element => parseFloat(getComputedStyle(element).fontSize))"
PAGE_SIZE = "({width: document.body.scrollWidth, height: document.body.scrollHeight})"
EACH_IS_IN_VIEW = """elements => elements.map(element => {
    const {left, top, right, bottom} = element.getBoundingClientRect();
    const isInWindow = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;

    const foremost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    const isUncovered = element.contains(foremost);

    const isTooTall = element.scrollHeight > element.clientHeight + 1;
    const isTooWide = element.scrollWidth > element.clientWidth + 1;
    const isCutOff = element.matches("#advice, #status") && (isTooTall || isTooWide);

    return isInWindow && isUncovered && !isCutOff;
})"""


def in_view(page, selector):
    """Whether there are matches, each wholly in the window, uncovered, with no words cut off."""
    verdicts = page.locator(selector).evaluate_all(EACH_IS_IN_VIEW)
    return len(verdicts) > 0 and all(verdicts)


def test_a_phone_points_with_one_tap_and_writes_with_two(visit):
    page = visit(pencil(GAME[:4]), **PHONE)
    spot(page, HOLE).tap()
    expect(page.locator("button.near")).to_have_count(6)
    assert written(page) == GAME[:4]
    spot(page, HOLE).tap()
    expect(page.locator("#status")).to_have_text("Orange's turn: write 3")

    width = PHONE["viewport"]["width"]
    buttons = page.locator("#board button")
    for game, count in [("Pencil game", CIRCLES), ("Solitaire", FANS)]:
        page.get_by_role("button", name=game, exact=True).tap()
        expect(buttons).to_have_count(count)
        for box in buttons.evaluate_all(BOXES):
            assert box["left"] >= 0
            assert box["right"] <= width
            assert box["width"] >= LEAST_TARGET_PX
        assert page.evaluate("document.documentElement.scrollWidth") == width

    page.locator(".playable").first.tap()
    expect(page.locator("#caption")).to_have_text("1 played, 50 left")


@pytest.mark.parametrize(
    ("route", "opponent"), [("bot", "heuristic"), ("hint", "person")], ids=["bot", "hint"]
)
def test_a_reply_that_comes_after_undo_is_dropped(visit, route, opponent):
    page = visit(pencil(GAME[:12], players=["person", opponent]))
    page.clock.install()
    held = hold_requests(page, route)
    play(page, GAME[12])
    page.keyboard.press("?")
    wait_until_held(page, held, count=1)
    reply = held[0].fetch()

    press(page, "Undo")
    held[0].fulfill(response=reply)
    give_bots_time(page)
    assert written(page) == GAME[:12]
    expect(page.locator("#hint")).to_have_text("Hint")


def test_one_click_deals_once_a_bad_deal_number_is_corrected(visit):
    page = visit(solitaire())
    dialog = page.locator("#solitaire-setup")
    number_field = dialog.locator("input[name=deal]")
    deal_button = dialog.get_by_role("button", name="Deal", exact=True)

    press(page, "New game")
    page.get_by_text("A deal number").click()
    number_field.fill("abc")
    deal_button.click()
    expect(dialog.locator(".error")).to_contain_text("abc")

    number_field.fill("")
    number_field.press_sequentially("7")
    deal_button.click(delay=80)  # long enough for the button to move, if it were going to
    expect(dialog).to_be_hidden()


def test_the_sheet_prints_on_one_page(visit):
    page = visit()
    press(page, "Rules")
    page.get_by_role("link", name="Print blank boards").click()

    circles_on_sheet = {"6": 6 * CIRCLES, "10": 2 * CIRCLES_ON_TEN_ROWS}
    for rows, circles in circles_on_sheet.items():
        page.get_by_label("Rows").first.select_option(rows)
        expect(page.locator("circle")).to_have_count(circles)
        for paper in ("A4", "Letter"):
            pages = re.findall(rb"/Type /Page\b", page.pdf(format=paper))
            assert len(pages) == 1


@pytest.mark.parametrize("record", [pencil(GAME[:10]), solitaire([1])], ids=["pencil", "solitaire"])
def test_board_turn_and_coach_are_in_view_together(visit, record):
    page = visit(record)
    board_before = page.locator("#board").bounding_box()
    press(page, "Hint")
    press(page, "Show me")
    assert page.locator("#board").bounding_box() == board_before

    for window in SMALL_WINDOWS:
        page.set_viewport_size(window)
        for part in ("#board button", "#status", "#advice", ".tools button", "header button"):
            assert in_view(page, part), (window, part)
        assert page.evaluate(PAGE_SIZE) == window


def test_the_smallest_windows_hold_the_page(visit):
    page = visit(pencil(range(20)), viewport={"width": 568, "height": 260})
    assert page.evaluate(PAGE_SIZE) == page.viewport_size

    # The hole is at the bottom right, and its glow reaches past the board.
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert in_view(page, "#coach-title")

    page.set_viewport_size({"width": 320, "height": 454})
    page.get_by_role("switch").uncheck()
    press(page, "Undo")
    assert spot(page, 0).bounding_box()["width"] >= 40

    page = visit(solitaire(losing_line()[:-1]))
    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_role("switch").check()
    press(page, "Can this still be won?")
    expect(page.locator("#go-back")).to_be_visible()
    assert in_view(page, "#go-back, #advice")


def test_an_explanation_fits_a_phone(visit):
    record = pencil(GAME) | {"agents": ["mine", "theirs"], "moment": {"ply": 12}}
    page = visit(record, viewport={"width": 360, "height": 640})
    expect(page.locator(".line")).to_have_count(2)
    for button in ("Next", "The end"):
        assert in_view(page, "#board button, .line, #coach .actions button:visible")
        press(page, button)


def test_the_page_says_what_is_still_getting_ready_and_plays_meanwhile(visit):
    page = visit(pencil())
    preparing = ["the coach", "Clever", "Master"]
    page.route("**/api/status", lambda request: request.fulfill(json={"preparing": preparing}))
    reload(page)
    line = page.locator("#coach .preparing")
    expect(line).to_have_text("Still getting ready: the coach, Clever and 1 more.")
    play(page, HOLE)

    preparing.clear()
    expect(line).to_be_hidden()


def test_letters_can_be_read_on_the_largest_board(visit):
    page = visit(pencil(range(10), rows=10), **PHONE)
    sizes = page.locator(".letter, .tag").evaluate_all(FONT_SIZES)
    assert len(sizes) == CIRCLES_ON_TEN_ROWS
    assert min(sizes) >= LEAST_FONT_PX


def test_on_a_phone_a_pasted_board_is_refused_in_view_or_shown_as_read(visit):
    page = visit(solitaire(), viewport={"width": 390, "height": 720})
    paste_board(page, "QD JC XX")
    expect(page.locator("#solitaire-setup .error")).to_contain_text("XX")
    assert in_view(page, "#solitaire-setup .error")
    page.get_by_label("No wrap").focus()
    assert in_view(page, "[name=nowrap]")

    # Three cards have been played, and a fourth is left out by mistake.
    board = Board.deal(DEAL).play(12).play(7).play(1)  # KH, AD, 2S
    page.locator("textarea").fill(format_board(board).replace("4C ", ""))
    press(page, "Deal")
    as_read = page.locator("#as-read")
    expect(as_read).to_contain_text("played already: A♦ 2♠ 4♣ K♥")
    expect(as_read).to_contain_text("No chain")
    expect(as_read.locator("li span")).to_have_count(48)
    expect(page.locator("#about")).to_have_text("Deal 2")

    press(page, "Play")
    expect(page.locator("#about")).to_have_text("Your own board")


def test_a_notice_ends_when_the_player_moves_on(visit):
    page = visit(pencil([0]))
    page.goto(page.url + "#game=abc")
    expect(page.locator("#notice")).to_contain_text("damaged")
    play(page, 1)
    expect(page.locator("#notice")).to_be_hidden()


def answer_bad_gateway(request):
    request.fulfill(status=502, body="Bad gateway")


def never_answer(request):
    pass


@pytest.mark.parametrize("trouble", [answer_bad_gateway, never_answer], ids=["gateway", "hung"])
@pytest.mark.slow
def test_a_server_in_trouble_is_named_and_tried_again(visit, trouble):
    page = visit(pencil())
    page.clock.install()
    page.route("**/api/view", trouble)

    spot(page, HOLE).click()
    page.mouse.move(0, 0)  # so that the circle shows its number for the move, not for the pointer
    page.clock.run_for(SILENCE_MS)
    expect(page.locator("#offline")).to_be_visible()
    expect(spot(page, HOLE).locator(".piece")).to_have_text("1")

    page.unroute("**/api/view")
    settle(page)
    assert written(page) == [HOLE]
    expect(page.locator("#offline")).to_be_hidden()
