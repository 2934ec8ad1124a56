"""The hidden solitaire's coach blames only what could be known, and calls hindsight by its name.

The words of its hints are checked with the open game's, in test_solitaire_coach.py.
"""

import random
import re
from fractions import Fraction

import pytest

import model
import positions
from blackhole_rl.envs import Board, format_board, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.coach import hidden_odds
from blackhole_rl.play.coach.solitaire import SolitaireCoach
from plain_odds import TIMES, check_times, move_chances

COACH = SolitaireCoach()
HIDDEN = make_game("solitaire", hidden=True)
HIDDEN_WITHOUT_WRAP = make_game("solitaire", hidden=True, wrap=False)
BOTH_VARIANTS = pytest.mark.parametrize("variant", [HIDDEN, HIDDEN_WITHOUT_WRAP], ids=str)


def played_out(record, rng=None, carelessness=0.0):
    """The game played to its end by hints, but for a share of random moves."""
    while not record.is_over:
        if rng and rng.random() < carelessness:
            move = rng.choice(record.position.playable(record.game.wrap))
        else:
            move = COACH.hint(record)["move"]
        record = record.play(move)
    return record


def late_start(variant, seed, cards):
    game = positions.solitaire(seed, cards, variant.wrap)
    return Record(variant, start=Board(game.fans, game.hole))


def with_other_face_down_cards(record, rng):
    """The same game so far, in which the cards that are still face down have changed places."""
    buried = [card for fan in record.position.fans for card in fan[:-1]]
    swaps = dict(zip(buried, rng.sample(buried, len(buried)), strict=True))
    start = record.positions()[0]
    fans = [[swaps.get(card, card) for card in fan] for fan in start.fans]
    return Record(record.game, record.moves, Board(fans, start.hole))


def judged(review):
    """All of a review that is not called hindsight."""
    remarks = [remark for remark in review["remarks"] if remark["kind"] != "hindsight"]
    chances = [step.get("chance") for step in review["steps"]]
    summary = review["summary"].split(" In hindsight")[0]
    return review["mistakes"], remarks, chances, summary


@BOTH_VARIANTS
def test_hints_and_blame_do_not_depend_on_the_face_down_cards(variant):
    rng = random.Random(0)
    starts = [Record(variant, start=deal) for deal in (4, 5)]
    starts += [late_start(variant, seed, 16) for seed in range(12)]
    for start in starts:
        record = played_out(start, rng, carelessness=0.3)
        for ply in range(0, len(record.moves), 4):
            so_far = record.until(ply)
            assert COACH.hint(with_other_face_down_cards(so_far, rng)) == COACH.hint(so_far)

        other = with_other_face_down_cards(record, rng)
        assert judged(COACH.review(other)) == judged(COACH.review(record))


@BOTH_VARIANTS
def test_a_game_played_by_hints_is_never_blamed(variant):
    starts = [Record(variant, start=deal) for deal in (3, 13)]
    starts += [late_start(variant, seed, 6 + seed % 12) for seed in range(24)]
    for start in starts:
        review = COACH.review(played_out(start))
        assert review["mistakes"] == []
        assert all(remark["better"] is None for remark in review["remarks"])
        assert "lost the game" not in str(review)


def test_reviews_give_the_odds_of_a_plain_expectimax():
    rng = random.Random(0)
    kinds_seen = set()
    for seed in range(100):
        record = played_out(late_start(HIDDEN, seed, 6 + seed % 7), rng, carelessness=0.5)
        review = COACH.review(record)
        said = {remark["ply"]: remark for remark in review["mistakes"] + review["remarks"]}
        assert len(said) == len(review["mistakes"]) + len(review["remarks"])

        games = [model.Solitaire(board.fans, board.hole) for board in record.positions()]
        for ply, move in enumerate(record.moves):
            chances = move_chances(games[ply])
            best = max(chances.values())
            assert review["steps"][ply]["chance"] == pytest.approx(float(best))

            gave_up_much = best - chances[move] >= Fraction(1, 20)
            gave_up_all = best > chances[move] == 0
            assert (said.get(ply) in review["mistakes"]) == (gave_up_much or gave_up_all)

            after = games[ply + 1]
            is_lost_next = not after.won() and not any(move_chances(after).values())
            if chances[move] == best > 0 and is_lost_next:
                assert said[ply]["kind"] == "luck"
            if ply in said:
                kinds_seen.add(said[ply].get("kind", "mistake"))
                check_remark(said[ply], chances)

        is_unlucky = any(remark.get("kind") == "luck" for remark in review["remarks"])
        assert ("bad luck" in review["summary"]) == is_unlucky
    assert kinds_seen == {"mistake", "slip", "luck"}


def check_remark(remark, chances):
    best = max(chances.values())
    chance = chances[remark["move"]]
    stated = re.findall(TIMES, remark["text"])
    if remark.get("kind") == "luck":
        assert ("was a best move" in remark["text"]) == (chance == best)
        check_times(chance, *stated[0])
    elif "left no card to play" in remark["text"]:
        assert best == 0  # or it would be a mistake
    else:
        assert chance < best == chances[remark["better"]]
        check_times(chance, *stated[0])
        check_times(best, *stated[1])


@BOTH_VARIANTS
def test_before_the_odds_are_known_it_estimates_or_names_hindsight(variant):
    hint = COACH.hint(Record(variant, start=2))
    assert not hint["proved"]
    assert "estimate" in hint["outlook"]

    rng = random.Random(0)
    for deal in range(1, 5):
        record = played_out(Record(variant, start=deal), rng, carelessness=1)
        review = COACH.review(record)
        assert review["hindsight"]
        assert not re.search("won|best line", review["summary"].split("In hindsight")[0])
        assert "In hindsight" in COACH.winnable(record)["text"]
        for step in review["steps"]:
            assert "chance" in step or step["text"].startswith("In hindsight")
        for mistake in review["mistakes"]:
            assert "chance" in review["steps"][mistake["ply"]]


def test_a_board_of_a_few_tall_fans_is_not_waited_for(monkeypatch):
    monkeypatch.delattr(hidden_odds.HiddenSolver, "move_chances")
    nine_fans = Board(Board.deal(2).fans[:9])
    assert not COACH.hint(Record(HIDDEN, start=nine_fans))["proved"]


def test_without_wrap_it_is_a_mistake_to_waste_cards_that_are_in_view():
    board = Board([["KH"], ["4H"], ["2H"], ["5H"]], hole="3H")
    review = COACH.review(Record(HIDDEN_WITHOUT_WRAP, moves=(2,), start=board))
    (mistake,) = review["mistakes"]
    assert (mistake["before"], mistake["after"], mistake["better"]) == ("2 cards", "1 card", 1)


def test_the_terminal_gives_the_odds_and_goes_back_to_a_mistake(blackhole, tmp_path):
    # Nothing can follow the lone two. The other wins, whichever way round its cards lie.
    board = Board([["2D"], ["AD", "3H", "2H"]], hole="AH")
    (tmp_path / "board.txt").write_text(format_board(board))
    typed = "hint\nhint\na\nreview\nwinnable\nretry\nhint\nhint\n"
    out = blackhole("play solitaire --hidden --board board.txt", typed).out
    assert "Try b." in out.split("In hindsight")[-1]
    assert "was a mistake. It wins 0 times in 10" in out
    assert "The chance of winning with best play" in out
