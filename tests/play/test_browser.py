"""The page, played in a real browser. What it shows is checked against the plain model of the rules."""

import re

import pytest
from browsing import (
    GAME,
    HOLE,
    ROUND_THE_HOLE,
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
    sums,
    written,
)

from blackhole_rl.agents import solve_pencil, solve_solitaire
from blackhole_rl.envs import Board


def test_a_first_visit_plays_a_whole_game_against_a_bot(visit):
    page = visit()
    for number in range(1, 11):
        expect(page.locator("#status")).to_have_text(f"Your turn: write {number}")
        page.locator("#board [aria-disabled=false]").first.click()
    expect(page.locator("#again")).to_be_visible()
    moves = written(page)
    (hole,) = set(range(21)) - set(moves)
    mine, theirs = sums(moves, hole)
    verdict = "A draw" if mine == theirs else "You win!" if mine < theirs else "Sleepy wins!"
    expect(page.locator("#status")).to_contain_text(verdict)
    expect(page.locator("#seats .piece")).to_have_text([str(mine), str(theirs)])
    press(page, "Undo")
    assert written(page) == moves[:18]
    press(page, "Redo")
    assert written(page) == moves


def test_the_ending_counts_round_the_hole_from_the_top(visit):
    page = visit(pencil(GAME[:-1]), reduced_motion="no-preference")
    page.evaluate("""() => {
        const status = document.querySelector("#status");
        window.said = [];
        new MutationObserver(() => said.push(status.textContent)).observe(status, {childList: true});
    }""")
    play(page, GAME[-1])
    expect(page.locator("#status")).to_have_text("Blue wins! 7 is less than 10")
    assert sums(GAME, HOLE) == [7, 10]
    plies = map(GAME.index, ROUND_THE_HOLE)
    counted = [f"It swallows {('Blue', 'Orange')[ply % 2]}'s {ply // 2 + 1}" for ply in plies]
    assert page.evaluate("said")[:-1] == ["The black hole opens…", *counted]


def test_the_coach_asks_before_it_tells_and_can_be_turned_off(visit):
    moves = GAME[:10]
    page = visit(pencil(moves))
    harm = {}
    for circle in set(range(21)) - set(moves):
        mine, theirs = sums(moves, circle)
        harm[circle] = mine - theirs
        assert spot(page, circle).locator(".sum").all_inner_texts() == (
            [str(mine), str(theirs)] if mine + theirs else []
        )
    spot(page, HOLE).hover()
    assert sorted(page.locator("button.near :is(.tag, .letter)").all_inner_texts()) == sorted(
        chr(97 + at) for at in ROUND_THE_HOLE
    )
    press(page, "Hint")
    expect(page.locator("#advice")).to_contain_text("would hurt you most")
    expect(page.locator(".best")).to_have_count(0)
    play(page, max(harm, key=harm.get))
    expect(page.locator("#advice")).to_contain_text("Yes, well spotted")
    assert written(page) == moves
    press(page, "Show me")
    expect(page.locator(".best")).to_have_count(1)
    page.get_by_role("switch").uncheck()
    expect(page.locator(".best, .sum")).to_have_count(0)


def test_a_solitaire_by_keyboard(visit):
    line = solve_solitaire(2).moves
    page = visit(solitaire(line[:-10]))
    for fan in line[-10:]:
        page.keyboard.press(chr(97 + fan))
        page.keyboard.press("Enter")
        settle(page)
    expect(page.locator("#status")).to_contain_text("You win!")
    expect(page.locator(".fan .card")).to_have_count(0)


def test_a_pencil_game_by_keyboard_alone(visit):
    page = visit()

    def keys(*names):
        for name in names:
            page.keyboard.press(name)
            settle(page)

    def tab_to(selector):
        for _ in range(20):
            keys("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#new")
    keys("Enter", "ArrowRight", "Tab", "ArrowLeft", "ArrowLeft", "Enter")  # two people, two rows
    expect(page.locator("#board button")).to_have_count(3)
    tab_to("#board button")
    keys("ArrowDown", "ArrowRight", "Space", "Control+z")
    assert written(page) == []
    keys("Control+y", "?")
    expect(page.locator("#hint")).to_have_text("Show me")
    keys("?", "a", "Enter")
    assert written(page) == [2, 0]
    expect(page.locator("#status")).to_have_text("A draw: 1 each")


def test_two_bots_play_until_paused(visit):
    page = visit(pencil([], ["random", "heuristic"]))
    press(page, "Go on")
    expect(page.locator("#board .tag").nth(1)).to_be_visible()
    press(page, "Pause")
    moves = written(page)
    page.wait_for_timeout(1200)
    press(page, "Undo")
    assert written(page) == moves[:-1]


def test_the_hidden_variant_gives_away_no_buried_card(visit):
    page = visit(solitaire())
    press(page, "New game")
    page.get_by_label("A pasted board").check()
    page.locator("textarea").fill("QD JC")
    press(page, "Deal")
    expect(page.locator("#solitaire-setup .error")).to_contain_text("Sorry")
    page.get_by_role("radio", name="A deal number").check()
    page.locator("input[name=deal]").fill("2")
    page.get_by_label("Hidden cards").check()
    page.get_by_label("No wrap").check()
    replies = []
    page.on("response", lambda reply: replies.append(reply))
    press(page, "Deal")
    expect(page.locator(".card .back")).to_have_count(34)
    press(page, "Hint")
    press(page, "Show me")
    expect(page.locator("#advice")).to_contain_text("Estimate")
    for secret in ("#watch", "#winnable", "#review"):
        expect(page.locator(secret)).to_be_hidden()
    known = " ".join(
        [
            page.inner_html("main"),
            page.evaluate("JSON.stringify(localStorage)"),
            *(r.text() for r in replies),
        ]
    )

    def mentioned(card):
        rank, suit = card[0].replace("T", "10"), "CDHS".index(card[1])
        word = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}.get(rank, rank)
        names = (
            rf"\b{card}\b",
            rank + "♣♦♥♠"[suit],
            f"{word} of {('clubs', 'diamonds', 'hearts', 'spades')[suit]}",
        )
        return bool(re.search("|".join(names), known))

    assert [[mentioned(card) for card in fan] for fan in Board.deal(2).fans] == [
        [False, False, True]
    ] * 17


def test_play_again_swaps_seats_or_deals_the_same_cards(visit):
    page = visit(pencil(GAME, ["person", "heuristic"]))
    press(page, "Swap seats")
    expect(page.locator("#about")).to_have_text("Careful against you, 6 rows")
    page.goto(page.url + link(solitaire(losing_line(), hidden=True)))
    expect(page.locator("#status")).to_contain_text("No card fits")
    expect(page.locator(".card .back")).to_have_count(0)
    press(page, "Play again")
    expect(page.locator(".card .back")).to_have_count(34)
    expect(page.locator("#about")).to_have_text("Deal 2, hidden cards")


def test_set_up_says_who_is_favoured_and_remembers_the_choices(visit):
    page = visit(pencil())
    press(page, "New game")
    expect(page.locator("#first-seat")).to_contain_text("first seat has the advantage")
    page.get_by_role("radio", name="Perfect").check()
    for rows in (9, 5):  # Perfect is not offered on the first
        page.locator(f"[name=rows][value='{rows}']").check()
    expect(page.locator("#first-seat")).to_contain_text("a draw")
    press(page, "Start")
    expect(page.locator("#about")).to_have_text("You against Perfect, 5 rows")
    page.reload()
    settle(page)
    press(page, "New game")
    expect(page.locator("input[value=perfect]:checked, input[value='5']:checked")).to_have_count(2)
    press(page, "Cancel")
    press(page, "Solitaire")
    expect(page.locator(".fan")).to_have_count(17)
    press(page, "New game")
    page.get_by_label("No wrap").check()
    expect(page.get_by_label("Any deal")).to_be_checked()
    page.get_by_label("No wrap").uncheck()
    expect(page.get_by_label("A winnable deal")).to_be_checked()


def test_without_wrap_the_words_follow_the_rules(visit):
    page = visit(solitaire(wrap=False))
    press(page, "How many can I still play?")
    expect(page.locator("#advice")).to_contain_text(
        f"play {solve_solitaire(2, wrap=False, max_played=True).max_played}"
    )
    press(page, "Rules")
    rules = page.locator("#rules").inner_text()
    assert "do not join" in rules and "to win" not in rules and "bridge" not in rules


def test_puzzles_are_judged_and_go_on_without_end(visit):
    page = visit(pencil())
    press(page, "Puzzles")
    press(page, "Start")
    expect(page.locator("#advice")).to_have_text("Find the one move that wins.")
    settle(page)
    moves = written(page)
    solution = solve_pencil(moves)
    play(page, (solution.loss + solution.draw)[0])
    expect(page.locator("#advice")).to_contain_text("Not quite.They can answer in")
    press(page, "Try again")
    play(page, *solution.win)
    expect(page.locator("#advice")).to_contain_text("sure to be good holes")
    press(page, "Next puzzle")
    expect(page.locator("#advice")).to_have_text("Find the one move that wins.")
    assert len([game for game in stored(page) if game]) == 1 and moves not in stored(page)

    page.goto(
        page.url
        + link(solitaire() | {"start": {"board": "Foundations: AH\n3H 2H\n2D"}, "puzzle": 1})
    )
    expect(page.locator("#about")).to_have_text("Starter solitaire puzzle")
    settle(page)
    play(page, 1)
    expect(page.locator("#advice")).to_have_text("Not quite.After 2♦, no card fits.")
    press(page, "Try again")
    play(page, 0, 0, 1)
    expect(page.locator("#advice")).to_contain_text("Solved!2♦ from fan b was a trap")
