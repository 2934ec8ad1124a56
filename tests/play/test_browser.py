"""The page, played in a real browser, and checked against the plain model of the rules."""

import re

import pytest
from browsing import (
    BURIED_CARDS,
    CIRCLES,
    DEAL,
    FANS,
    GAME,
    HOLE,
    LETTERS,
    ROUND_THE_HOLE,
    expect,
    give_bots_time,
    let_bot_finish,
    link,
    losing_line,
    paste_board,
    pencil,
    play,
    press,
    press_keys,
    reload,
    settle,
    solitaire,
    spot,
    sums,
    whole_store,
    written,
)

from blackhole_rl.agents import solve_pencil, solve_solitaire
from blackhole_rl.envs import Board

LONGER_THAN_THE_COUNT_MS = 10_000
MOST_TAB_STOPS = 20

RANK_WORDS = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}
SUIT_WORDS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
SUIT_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}

# Returns a list that gains each new text of the status line.
RECORD_STATUSES = """status => {
    const texts = [];
    const observer = new MutationObserver(() => texts.push(status.textContent));
    observer.observe(status, {childList: true});
    return texts;
}"""


def empty_circles(moves):
    return [circle for circle in range(CIRCLES) if circle not in moves]


def tab_to(page, selector):
    for _ in range(MOST_TAB_STOPS):
        press_keys(page, "Tab")
        if page.locator(f"{selector}:focus").count():
            return
    pytest.fail(f"Tab never reaches {selector}")


def is_mentioned(card, text):
    """Whether the text names a card in any way: as "TC", "10♣" or "10 of clubs"."""
    rank, suit = card
    rank = rank.replace("T", "10")
    patterns = [
        rf"\b{card}\b",
        rank + SUIT_SYMBOLS[suit],
        f"{RANK_WORDS.get(rank, rank)} of {SUIT_WORDS[suit]}",
    ]
    return any(re.search(pattern, text) for pattern in patterns)


def test_a_first_visit_plays_a_whole_game_against_a_bot(visit):
    page = visit()
    page.clock.install()
    status = page.locator("#status")

    for number in range(1, 11):
        expect(status).to_have_text(f"Your turn: write {number}")
        page.locator("#board [aria-disabled=false]").first.click()
        settle(page)
        let_bot_finish(page)
    expect(page.locator("#again")).to_be_visible()

    moves = written(page)
    (hole,) = empty_circles(moves)
    mine, theirs = sums(moves, hole)
    if mine < theirs:
        expect(status).to_contain_text("You win!")
    elif mine > theirs:
        expect(status).to_contain_text("Sleepy wins!")
    else:
        expect(status).to_contain_text("A draw")
    expect(page.locator("#seats .piece")).to_have_text([str(mine), str(theirs)])

    press(page, "Undo")
    assert written(page) == moves[:18]
    press(page, "Redo")
    assert written(page) == moves


def test_the_ending_counts_round_the_hole_from_the_top(visit):
    page = visit(pencil(GAME[:-1]), reduced_motion="no-preference")
    page.clock.install()
    statuses = page.locator("#status").evaluate_handle(RECORD_STATUSES)

    play(page, GAME[-1])
    page.clock.run_for(LONGER_THAN_THE_COUNT_MS)
    expect(page.locator("#status")).to_have_text("Blue wins! 7 is less than 10")
    assert sums(GAME, HOLE) == [7, 10]

    expected = ["The black hole opens…"]
    for circle in ROUND_THE_HOLE:
        ply = GAME.index(circle)
        owner = "Blue" if ply % 2 == 0 else "Orange"
        number = ply // 2 + 1
        expected.append(f"It swallows {owner}'s {number}")
    assert statuses.json_value()[:-1] == expected


def test_the_coach_asks_before_it_tells_and_can_be_turned_off(visit):
    moves = GAME[:10]
    page = visit(pencil(moves))
    advice = page.locator("#advice")

    # An empty circle shows both sums, unless both are nought.
    harm = {}
    for circle in empty_circles(moves):
        mine, theirs = sums(moves, circle)
        harm[circle] = mine - theirs
        expected = [str(mine), str(theirs)] if mine + theirs > 0 else []
        assert spot(page, circle).locator(".sum").all_inner_texts() == expected

    spot(page, HOLE).hover()
    lit_up = page.locator("button.near :is(.tag, .letter)").all_inner_texts()
    assert sorted(lit_up) == sorted(LETTERS[circle] for circle in ROUND_THE_HOLE)

    press(page, "Hint")
    expect(advice).to_contain_text("would hurt you most")
    expect(page.locator(".best")).to_have_count(0)

    play(page, max(harm, key=harm.get))
    expect(advice).to_contain_text("Yes, well spotted")
    assert written(page) == moves

    press(page, "Show me")
    expect(page.locator(".best")).to_have_count(1)

    page.get_by_role("switch").uncheck()
    expect(page.locator(".best, .sum")).to_have_count(0)


def test_a_solitaire_by_keyboard(visit):
    line = solve_solitaire(DEAL).moves
    page = visit(solitaire(line[:-10]))

    for fan in line[-10:]:
        press_keys(page, LETTERS[fan], "Enter")

    expect(page.locator("#status")).to_contain_text("You win!")
    expect(page.locator(".fan .card")).to_have_count(0)


def test_a_pencil_game_by_keyboard_alone(visit):
    page = visit()

    tab_to(page, "#new")
    press_keys(page, "Enter")
    press_keys(page, "ArrowRight")  # two people
    press_keys(page, "Tab", "ArrowLeft", "ArrowLeft")  # two rows
    press_keys(page, "Enter")
    expect(page.locator("#board button")).to_have_count(3)

    tab_to(page, "#board button")
    press_keys(page, "ArrowDown", "ArrowRight", "Space", "Control+z")
    assert written(page) == []

    press_keys(page, "Control+y", "?")
    expect(page.locator("#hint")).to_have_text("Show me")

    press_keys(page, "?", "a", "Enter")
    assert written(page) == [2, 0]
    expect(page.locator("#status")).to_have_text("A draw: 1 each")


def test_two_bots_play_until_paused(visit):
    page = visit(pencil(players=["random", "heuristic"]))
    page.clock.install()

    press(page, "Go on")
    for ply in range(2):
        let_bot_finish(page)
        expect(page.locator("#board .tag").nth(ply)).to_be_visible()
    press(page, "Pause")
    moves = written(page)

    give_bots_time(page)
    press(page, "Undo")
    assert written(page) == moves[:-1]


def test_the_hidden_variant_gives_away_no_buried_card(visit):
    page = visit(solitaire())
    paste_board(page, "QD JC")
    expect(page.locator("#solitaire-setup .error")).to_contain_text("Sorry")

    page.get_by_role("radio", name="A deal number").check()
    page.locator("input[name=deal]").fill(str(DEAL))
    page.get_by_label("Hidden cards").check()
    page.get_by_label("No wrap").check()
    replies = []
    page.on("response", lambda reply: replies.append(reply))
    press(page, "Deal")
    expect(page.locator(".card .back")).to_have_count(BURIED_CARDS)

    press(page, "Hint")
    press(page, "Show me")
    expect(page.locator("#advice")).to_contain_text("Estimate")
    for giveaway in ("#watch", "#winnable", "#review"):
        expect(page.locator(giveaway)).to_be_hidden()

    sources = [page.inner_html("main"), whole_store(page)]
    sources.extend(reply.text() for reply in replies)
    known = " ".join(sources)
    fans = Board.deal(DEAL).fans
    assert len(fans) == FANS
    for bottom, middle, top in fans:
        assert not is_mentioned(bottom, known)
        assert not is_mentioned(middle, known)
        assert is_mentioned(top, known)


def test_a_hidden_review_tells_a_mistake_from_bad_luck_and_from_hindsight(visit):
    # The lone two ends the game. The other wins in one of the six orders of the buried cards.
    board = "Foundations: 3H\n2D\n3D QC 2H\nAC KH"
    page = visit(solitaire(hidden=True, board=board))
    advice = page.locator("#advice")
    press(page, "Hint")
    press(page, "Show me")
    expect(advice).to_contain_text("2♥ wins about 2 times in 10, and 2♦ wins 0 times in 10")

    play(page, 0)
    press(page, "Review the game")
    expect(page.locator("#strip .legend")).to_have_text("the chance of winning")
    press(page, "Key move")
    expect(advice).to_contain_text("2♦ from fan a was a mistake")
    expect(page.locator(".slip")).to_have_count(1)
    expect(page.locator(".card .back")).to_have_count(3)  # as the player saw it

    press(page, "Try from here")
    play(page, 1)
    press(page, "Review the game")
    expect(page.locator(".moment.note")).to_have_count(1)
    press(page, "Key move")
    expect(advice).to_contain_text("Bad luck")
    expect(page.locator(".played")).to_have_count(1)
    expect(page.locator(".slip, .best")).to_have_count(0)

    page.goto(page.url + link(solitaire(losing_line(), hidden=True)))
    expect(page.locator("#about")).to_have_text("Deal 2, hidden cards")
    press(page, "Review the game")
    expect(page.locator(".moment.note").first).to_contain_text("In hindsight")
    expect(page.locator("#strip .legend")).to_contain_text("in hindsight")
    expect(page.locator(".mistake")).to_have_count(0)


def test_play_again_swaps_seats_or_deals_the_same_cards(visit):
    page = visit(pencil(GAME, players=["person", "heuristic"]))
    press(page, "Swap seats")
    expect(page.locator("#about")).to_have_text("Careful against you, 6 rows")

    page.goto(page.url + link(solitaire(losing_line(), hidden=True)))
    expect(page.locator("#status")).to_contain_text("No card fits")
    expect(page.locator(".card .back")).to_have_count(0)

    press(page, "Play again")
    expect(page.locator(".card .back")).to_have_count(BURIED_CARDS)
    expect(page.locator("#about")).to_have_text("Deal 2, hidden cards")


def test_set_up_says_who_is_favoured_and_remembers_the_choices(visit):
    page = visit(pencil())
    press(page, "New game")
    expect(page.locator("#first-seat")).to_contain_text("first seat has the advantage")

    # The choice of Perfect outlasts a look at 9 rows, where it is not offered.
    page.get_by_role("radio", name="Perfect").check()
    page.locator("[name=rows][value='9']").check()
    page.locator("[name=rows][value='5']").check()
    expect(page.locator("#first-seat")).to_contain_text("a draw")
    press(page, "Start")
    expect(page.locator("#about")).to_have_text("You against Perfect, 5 rows")

    reload(page)
    press(page, "New game")
    expect(page.locator("input[value=perfect]:checked, input[value='5']:checked")).to_have_count(2)
    press(page, "Cancel")

    # So does the choice of a winnable deal outlast a look at the game without wrap.
    press(page, "Solitaire")
    expect(page.locator(".fan")).to_have_count(FANS)
    press(page, "New game")
    page.get_by_label("No wrap").check()
    expect(page.get_by_label("Any deal")).to_be_checked()
    page.get_by_label("No wrap").uncheck()
    expect(page.get_by_label("A winnable deal")).to_be_checked()


def test_without_wrap_the_words_follow_the_rules(visit):
    most_cards = solve_solitaire(DEAL, wrap=False, max_played=True).max_played
    page = visit(solitaire(wrap=False))

    press(page, "How many can I still play?")
    expect(page.locator("#advice")).to_contain_text(f"play {most_cards}")

    press(page, "Rules")
    rules = page.locator("#rules").inner_text()
    assert "do not join" in rules
    assert "to win" not in rules
    assert "bridge" not in rules


def test_puzzles_are_judged_and_go_on_without_end(visit):
    page = visit(pencil())
    advice = page.locator("#advice")

    press(page, "Puzzles")
    press(page, "Start")
    expect(advice).to_have_text("Find the one move that wins.")
    settle(page)
    opening = written(page)
    solution = solve_pencil(opening)

    wrong_answers = solution.loss + solution.draw
    play(page, wrong_answers[0])
    expect(advice).to_contain_text("Not quite.They can answer in")
    press(page, "Try again")
    play(page, *solution.win)
    expect(advice).to_contain_text("sure to be good holes")

    # The next puzzle takes this one's place in the list. Both answers are kept apart.
    press(page, "Next puzzle")
    expect(advice).to_have_text("Find the one move that wins.")
    press(page, "My games")
    expect(page.locator("#kept li", has_text="puzzle")).to_have_count(1)
    expect(page.locator("#shelved li")).to_have_count(2)
    press(page, "Close")

    puzzle = solitaire(board="Foundations: AH\n3H 2H\n2D") | {"puzzle": 1}
    page.goto(page.url + link(puzzle))
    expect(page.locator("#about")).to_have_text("Starter solitaire puzzle")
    settle(page)
    play(page, 1)
    expect(advice).to_have_text("Not quite.After 2♦, no card fits.")
    press(page, "Try again")
    play(page, 0, 0, 1)
    expect(advice).to_contain_text("Solved!You avoided a trap")
