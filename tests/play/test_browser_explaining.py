"""Explanations on the page: from hints, puzzles, reviews, reports' links and exploits' files."""

import html
import json
import re

from browsing import (
    GAME,
    LETTERS,
    expect,
    let_bot_finish,
    link,
    losing_line,
    pencil,
    play,
    press,
    press_keys,
    reload,
    settle,
    solitaire,
    stored,
    sums,
    written,
)

import positions
from blackhole_rl.agents import solve_pencil
from blackhole_rl.envs.record import Record
from blackhole_rl.evaluation import exploit, tournament

# Only r wins. Filling the worst hole, g, draws.
PUZZLE_MOVES = [LETTERS.index(name) for name in "nmufjdlokpha"]
PUZZLE = pencil(PUZZLE_MOVES, ["person", "perfect"]) | {"opening": len(PUZZLE_MOVES), "puzzle": 3}
ANSWER = LETTERS.index("r")

# The lone 2 is a trap, since the other must come first to uncover the 3.
SOLITAIRE_PUZZLE = solitaire(board="Foundations: AH\n3H 2H\n2D") | {"puzzle": 1}


def marked(page, mark):
    return LETTERS.index(page.locator(f"#board .{mark}").get_attribute("data-name"))


def follow(page, tone):
    """Choose the right line ("good") or the tempting one ("mistake")."""
    page.locator(f"button.line.{tone}").click()
    settle(page)


def first_seats_lead(moves):
    (hole,) = set(range(21)) - set(moves)
    first, second = sums(moves, hole)
    return second - first


def test_a_hint_leads_to_two_lines_and_back(visit):
    page = visit(pencil(PUZZLE_MOVES))
    press(page, "Hint")
    press(page, "Show me")
    hint = page.locator("#advice").inner_text()
    press(page, "See why")
    assert marked(page, "best") == ANSWER
    tempting = marked(page, "slip")

    follow(page, "mistake")
    assert written(page) == [*PUZZLE_MOVES, tempting]
    reply = marked(page, "answer")
    assert f"the reply is {LETTERS[reply]}" in hint
    press(page, "Next")
    assert written(page) == [*PUZZLE_MOVES, tempting, reply]
    press(page, "The end")
    assert first_seats_lead(written(page)) <= 0

    follow(page, "good")
    press(page, "The end")
    assert written(page)[len(PUZZLE_MOVES)] == ANSWER
    assert first_seats_lead(written(page)) > 0
    press(page, "The start")
    assert written(page) == PUZZLE_MOVES

    press(page, "Back to my game")
    assert page.locator("#advice").inner_text() == hint
    assert stored(page) == [PUZZLE_MOVES]
    play(page, ANSWER)
    assert stored(page) == [[*PUZZLE_MOVES, ANSWER]]


def test_a_solved_puzzle_stays_solved_while_it_is_played_out(visit):
    page = visit(PUZZLE)
    page.clock.install()
    advice = page.locator("#advice")
    play(page, ANSWER)
    expect(advice).to_contain_text("Solved!Only circle r wins.")

    press(page, "Play it out")
    while not page.locator(".hole").count():
        let_bot_finish(page)
        open_circles = page.locator("#board [aria-disabled=false]")
        if open_circles.count():
            open_circles.first.press("Enter")
            settle(page)
    assert first_seats_lead(written(page)) <= 0  # careless play gave the win away

    for _ in range(2):
        expect(advice).to_have_text("Solved!Your first move was the one that wins.")
        expect(page.locator("#next-puzzle")).to_be_visible()
        reload(page)
    press(page, "See why")
    assert marked(page, "best") == ANSWER
    assert written(page) == PUZZLE_MOVES


def test_a_solitaire_puzzle_speaks_of_a_trap_only_where_it_is_on_the_table(visit):
    page = visit(SOLITAIRE_PUZZLE)
    advice = page.locator("#advice")
    press_keys(page, "a", "Enter", "Enter", "b", "Enter")
    expect(advice).to_contain_text("Solved!")
    assert "2♦" not in advice.inner_text()

    press(page, "See why")
    expect(advice).to_contain_text("It uncovers 3♥, which is needed before 2♦.")
    expect(page.locator("#caption")).to_contain_text("3 left")
    assert (marked(page, "best"), marked(page, "slip")) == (0, 1)
    follow(page, "mistake")
    expect(advice).to_contain_text("No card fits, with 2 cards left.")

    press(page, "Back to the puzzle")
    expect(page.locator("#status")).to_contain_text("You win!")
    expect(page.locator("#next-puzzle")).to_be_visible()


def test_from_a_puzzle_the_games_tab_goes_back_to_the_game(visit):
    page = visit(pencil([0]))
    page.goto(page.url + link(PUZZLE))
    expect(page.locator("#about")).to_have_text("Tricky pencil puzzle")
    press(page, "Pencil game")
    expect(page.locator("#status")).to_have_text("Orange's turn: write 1")


def test_each_remark_of_a_review_opens_its_own_moment_and_can_be_shared(visit):
    moves = [LETTERS.index(name) for name in "ahplkgqsjrmtnoudfbic"]
    page = visit(pencil(moves))
    press(page, "Review the game")
    remark = page.locator(".moment", has_text="7 in o")
    text = remark.inner_text()
    remark.click()
    expect(page.locator("#advice .lead")).to_have_text(text)
    better = marked(page, "best")

    press(page, "See why")
    assert (marked(page, "best"), marked(page, "slip")) == (better, LETTERS.index("o"))
    press(page, "Copy a link")
    address = page.locator("#link input").input_value()
    press(page, "Close")
    press(page, "Back to the review")
    expect(page.locator("#advice .lead")).to_have_text(text)
    expect(page.locator("#strip")).to_be_visible()

    page.goto(address)
    expect(page.locator("#advice .lead")).to_have_text("Orange's mistake: circle o")


def test_a_bots_mistake_is_not_explained_as_if_it_were_yours(visit):
    page = visit(pencil(GAME, ["person", "gentle"]) | {"moment": {"ply": 7}})
    expect(page.locator("#advice")).to_contain_text("Sleepy's mistake")
    assert not re.search(r"\b(you|your|they|their)\b", page.locator("#advice").inner_text())


def test_a_failed_review_says_so_and_can_be_asked_for_again(visit):
    page = visit(pencil(GAME))
    page.route("**/api/review", lambda request: request.fulfill(status=500))
    page.locator("#review").press("Enter")
    expect(page.locator("#advice")).to_contain_text("the server failed")
    assert page.evaluate("document.activeElement !== document.body")

    page.unroute("**/api/review")
    press(page, "Ask again")
    expect(page.locator("#strip")).to_be_visible()


def test_a_deal_with_no_move_offers_no_review(visit):
    page = visit(solitaire() | {"start": {"deal": 27}})
    expect(page.locator("#advice")).to_contain_text("cannot be played")
    expect(page.locator("#review")).to_be_hidden()
    expect(page.locator("#new-deal")).to_be_visible()


def test_a_reports_link_opens_at_the_mistake_on_any_port_and_is_not_kept(visit, tmp_path):
    tournament("pencil", ["<b>mine=random", "greedy"], games=4, rows=5, out=tmp_path / "out")
    report = (tmp_path / "out" / "report.html").read_text("utf-8")
    caption = re.search(r"<b>([^<]+)</b> plays \d+ in circle (\w)\. .*?; circle (\w)", report)
    agent, played, better = caption.groups()
    address = re.search(r'href="(http://127.0.0.1:8000/#game=[^"]+)', report)[1]

    page = visit(pencil([0]))
    press(page, "My games")
    page.get_by_label("Paste a link").fill("no link")
    press(page, "Open")
    expect(page.locator("#games .error")).to_contain_text("not a link")
    page.get_by_label("Paste a link").fill(address)
    press(page, "Open")

    lead = page.locator("#advice .lead")
    expect(lead).to_have_text(f"{html.unescape(agent)}'s mistake: circle {played}")
    expect(page.locator("#seats")).to_contain_text("<b>mine")
    assert marked(page, "best") == LETTERS.index(better)
    assert marked(page, "slip") == LETTERS.index(played)
    assert stored(page) == [[0]]

    press(page, "Back to my game")
    assert written(page) == [0]


def test_an_exploit_opens_at_its_mistake_and_can_be_tried(visit):
    found = exploit("greedy", depth=2, time_limit=0)
    *before, mistake = found["line"]
    heading = f"greedy's mistake: circle {LETTERS[mistake]}"
    page = visit(found["record"])
    for _ in range(2):
        expect(page.locator("#advice")).to_contain_text(heading)
        assert written(page) == before
        assert stored(page) == []
        reload(page)

    assert marked(page, "best") in solve_pencil(before, memory_mb=16).win
    press(page, "Try from here")
    expect(page.locator("#notice")).to_contain_text("against Perfect")
    reload(page)
    expect(page.locator("#about")).to_have_text("You against Perfect, 6 rows")
    assert stored(page) == [before]


def test_an_older_exploits_file_opens_at_its_mistake_too(visit):
    file = positions.FIXTURES.parent / "release/0.2.0/games/exploit.json"
    (mistake,) = json.loads(file.read_text())["mistakes"]
    page = visit(pencil([0]))
    page.set_input_files("#file", file)
    assert marked(page, "slip") == mistake["move"]
    assert marked(page, "best") == mistake["better"]
    assert stored(page) == [[0]]


def test_a_moment_that_the_coach_cannot_prove_quotes_the_record_and_turns_up_no_card(visit):
    moves = losing_line()[:2]
    note = "<i>Too hasty.</i>"
    record = solitaire(moves, hidden=True) | {
        "agents": ["mine"],
        "moment": {"ply": 1, "note": note},
    }
    page = visit(record)
    expect(page.locator("#advice")).to_contain_text(f"The record says: “{note}”")
    expect(page.locator("#about")).to_have_text("Deal 2, hidden cards, played by mine")
    expect(page.locator("#redo")).to_have_attribute("aria-disabled", "true")
    assert marked(page, "played") == moves[1]
    expect(page.locator("#review")).to_be_hidden()

    with page.expect_download() as saving:
        press(page, "Save a file")
    assert Record.load(saving.value.path()) == Record.from_json(record)

    press(page, "Back to my game")  # there is none yet
    expect(page.locator("#status")).to_have_text("Your turn: write 1")
