"""What the player can see, at each size and in each kind of trouble."""

import re

import pytest
from browsing import (
    GAME,
    HOLE,
    PHONE,
    expect,
    pencil,
    play,
    press,
    settle,
    solitaire,
    spot,
    written,
)

from blackhole_rl.envs import Board, format_board


def test_a_phone_points_with_one_tap_and_writes_with_two(visit):
    page = visit(pencil(GAME[:4]), **PHONE)
    spot(page, HOLE).tap()
    expect(page.locator("button.near")).to_have_count(6)
    assert written(page) == GAME[:4]
    spot(page, HOLE).tap()
    expect(page.locator("#status")).to_have_text("Orange's turn: write 3")
    for game, count in (("Pencil game", 21), ("Solitaire", 17)):
        page.get_by_role("button", name=game, exact=True).tap()
        expect(page.locator("#board button")).to_have_count(count)
        boxes = page.eval_on_selector_all(
            "#board button", "all => all.map(b => b.getBoundingClientRect().toJSON())"
        )
        assert all(box["left"] >= 0 and box["right"] <= 360 and box["width"] >= 44 for box in boxes)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".playable").first.tap()
    expect(page.locator("#caption")).to_have_text("1 played, 50 left")


@pytest.mark.parametrize("route", ["bot", "hint"])
def test_a_reply_that_comes_after_undo_is_dropped(visit, route):
    page = visit(pencil(GAME[:12], ["person", "heuristic" if route == "bot" else "person"]))
    held = []
    page.route(f"**/api/{route}", lambda request: held.append(request))
    play(page, GAME[12])
    page.keyboard.press("?")
    while not held:
        page.wait_for_timeout(20)
    reply = held[0].fetch()
    press(page, "Undo")
    held[0].fulfill(response=reply)
    page.wait_for_timeout(1200)  # longer than a bot pauses
    assert written(page) == GAME[:12]
    expect(page.locator("#hint")).to_have_text("Hint")


def test_one_click_deals_once_a_bad_deal_number_is_corrected(visit):
    page = visit(solitaire())
    press(page, "New game")
    page.get_by_text("A deal number").click()
    dialog = page.locator("#solitaire-setup")
    number, deal = (
        dialog.locator("input[name=deal]"),
        dialog.get_by_role("button", name="Deal", exact=True),
    )
    number.fill("abc")
    deal.click()
    expect(dialog.locator(".error")).to_contain_text("abc")
    number.fill("")
    number.press_sequentially("7")
    deal.click(delay=80)
    expect(dialog).to_be_hidden()


def test_the_sheet_prints_on_one_page(visit):
    page = visit()
    press(page, "Rules")
    page.get_by_role("link", name="Print blank boards").click()
    for rows, circles in (("6", 6 * 21), ("10", 2 * 55)):
        page.get_by_label("Rows").first.select_option(rows)
        expect(page.locator("circle")).to_have_count(circles)
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1


def in_view(page, selector):
    """Whether each match lies wholly in the window, uncovered, and with none of its words cut off."""
    return page.eval_on_selector_all(
        selector,
        """all => all.length > 0 && all.every(element => {
            const {left, top, right, bottom} = element.getBoundingClientRect();
            const hit = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
            const cut = element.matches("#advice, #status") && (
                element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1);
            return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight
                && element.contains(hit) && !cut;
        })""",
    )


@pytest.mark.parametrize("record", [pencil(GAME[:10]), solitaire([1])], ids=["pencil", "solitaire"])
def test_board_turn_and_coach_are_in_view_together(visit, record):
    page = visit(record)
    board = page.locator("#board").bounding_box()
    press(page, "Hint")
    press(page, "Show me")
    assert page.locator("#board").bounding_box() == board
    for width, height in (
        (390, 720),
        (360, 600),
        (740, 360),
        (640, 390),
    ):  # the last is a laptop at 200% zoom
        page.set_viewport_size({"width": width, "height": height})
        for part in ("#board button", "#status", "#advice", ".tools button", "header button"):
            assert in_view(page, part), (width, height, part)
        assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [
            width,
            height,
        ]


def test_letters_can_be_read_on_the_largest_board(visit):
    page = visit(pencil(range(10), rows=10), **PHONE)
    sizes = page.eval_on_selector_all(
        ".letter, .tag", "all => all.map(e => parseFloat(getComputedStyle(e).fontSize))"
    )
    assert len(sizes) == 55 and min(sizes) >= 9


def test_on_a_phone_a_pasted_board_is_refused_in_view_or_shown_as_read(visit):
    page = visit(solitaire(), viewport={"width": 390, "height": 720})
    press(page, "New game")
    page.get_by_label("A pasted board").check()
    page.locator("textarea").fill("QD JC XX")
    press(page, "Deal")
    expect(page.locator("#solitaire-setup .error")).to_contain_text("XX")
    assert in_view(page, "#solitaire-setup .error")
    page.get_by_label("No wrap").focus()
    assert in_view(page, "[name=nowrap]")

    board = Board.deal(2).play(12).play(7).play(1)  # KH, AD, 2S
    page.locator("textarea").fill(format_board(board).replace("4C ", ""))
    press(page, "Deal")
    expect(page.locator("#as-read")).to_contain_text("played already: A♦ 2♠ 4♣ K♥")
    expect(page.locator("#as-read")).to_contain_text("No chain")
    expect(page.locator("#as-read li span")).to_have_count(48)
    expect(page.locator("#about")).to_have_text("Deal 2")
    press(page, "Play")
    expect(page.locator("#about")).to_have_text("Your own board")


def test_a_notice_ends_when_the_player_moves_on(visit):
    page = visit(pencil([0]))
    page.goto(page.url + "#game=abc")
    expect(page.locator("#notice")).to_contain_text("damaged")
    play(page, 1)
    expect(page.locator("#notice")).to_be_hidden()


@pytest.mark.parametrize("trouble", ["gateway", "hung"])
@pytest.mark.slow
def test_a_server_in_trouble_is_named_and_tried_again(visit, trouble):
    page = visit(pencil())
    page.clock.install()
    page.route(
        "**/api/view",
        lambda request: trouble == "hung" or request.fulfill(status=502, body="Bad gateway"),
    )
    spot(page, HOLE).click()
    page.mouse.move(0, 0)
    page.clock.run_for(3000)
    expect(page.locator("#offline")).to_be_visible()
    expect(spot(page, HOLE).locator(".piece")).to_have_text("1")
    page.unroute("**/api/view")
    settle(page)
    assert written(page) == [HOLE]
    expect(page.locator("#offline")).to_be_hidden()
