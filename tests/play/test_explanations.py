"""Hints, reviews and explanations of a few hundred puzzles: all true, and all in agreement.

Lines are replayed on the plain model. Where that is too slow to search, values are the solvers'.
"""

import random

import pytest
from pencil_claims import LineClaims, ReasonClaims, RemarkClaims, best_moves
from solitaire_claims import check_explanation

import model
from blackhole_rl.envs import Board, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.playable import make_playable

PUZZLES = 200  # of each game and grade
PENCIL = make_playable(make_game("pencil"))
SOLITAIRE = make_playable(make_game("solitaire"))
GRADES = [1, 2, pytest.param(3, marks=pytest.mark.slow), pytest.param(4, marks=pytest.mark.slow)]


def check_pencil_explanation(record, explanation):
    game = model.Pencil(record.moves)
    right = explanation["right"]
    tempting = explanation["tempting"]
    assert right["move"] in best_moves(game)
    LineClaims(game, right).check(right["verdict"], right["ending"])
    ReasonClaims(game, right["move"]).check(explanation["reason"])
    if tempting is None:
        assert best_moves(game) == set(game.empty())
    else:
        assert tempting["move"] not in best_moves(game)
        LineClaims(game, tempting).check(tempting["verdict"], tempting["ending"])


@pytest.mark.parametrize("grade", GRADES)
def test_pencil_puzzles(grade):
    coach = PENCIL.coach
    for seed in range(PUZZLES):
        record = PENCIL.start(puzzle=grade, seed=seed)
        game = model.Pencil(record.moves)
        explanation = coach.explain(record)
        check_pencil_explanation(record, explanation)
        answer = explanation["right"]["move"]

        hint = coach.hint(record)
        assert hint["answers"] == [hint["move"]] == [answer]
        assert explanation["reason"] in hint["reason"]
        assert explanation["tempting"]["verdict"] in hint["reason"]

        solved = coach.review(record.play(answer))
        assert solved["mistakes"] == []
        assert solved["remarks"][0]["why"] == explanation["reason"]
        assert coach.explain(record, answer) == explanation

        wrong = random.Random(seed).choice([move for move in game.empty() if move != answer])
        (mistake,) = coach.review(record.play(wrong))["mistakes"]
        RemarkClaims(game, wrong).check(mistake["text"], mistake["why"])
        assert mistake["better"] == answer

        beside_wrong = coach.explain(record, wrong)
        check_pencil_explanation(record, beside_wrong)
        assert beside_wrong["right"] == explanation["right"]
        assert beside_wrong["tempting"]["move"] == wrong
        reply = "abcdefghijklmnopqrstu"[beside_wrong["tempting"]["moves"][1]]
        assert f"answer in {reply}," in mistake["why"]


def test_in_lost_positions_the_question_the_move_and_the_review_agree():
    coach = PENCIL.coach
    rng = random.Random(0)
    lost_positions = 0
    for _ in range(120):
        opening = tuple(rng.sample(range(21), rng.randint(7, 17)))
        record = Record(PENCIL.game, opening, opening=len(opening))
        hint = coach.hint(record)
        if "they can win" not in hint["outlook"]:
            continue
        lost_positions += 1

        explanation = coach.explain(record)
        check_pencil_explanation(record, explanation)
        assert hint["move"] in hint["answers"]
        assert hint["move"] == explanation["right"]["move"]

        while not record.is_over:
            record = record.play(coach.hint(record)["move"])
        review = coach.review(record)
        assert review["mistakes"] == []
        assert all(remark["better"] is None for remark in review["remarks"])
    assert lost_positions > 20


def test_a_review_has_one_remark_a_move_and_names_the_hints_move():
    coach = PENCIL.coach
    moves = tuple("abcdefghijklmnopqrstu".index(name) for name in "ahplkgqsjrmtnoudfbic")
    games = [moves] + [tuple(random.Random(seed).sample(range(21), 20)) for seed in range(10)]
    for moves in games:
        record = Record(PENCIL.game, moves, opening=6)
        review = coach.review(record)
        remarks = review["mistakes"] + review["remarks"]
        assert len({remark["ply"] for remark in remarks}) == len(remarks)
        for remark in remarks:
            moment = record.until(remark["ply"])
            shown = coach.explain(moment, remark["move"])["right"]["move"]
            if remark["better"] is None:
                assert shown == remark["move"]
            else:
                assert shown == remark["better"] == coach.hint(moment)["move"]


def check_solitaire_explanation(record, explanation):
    board = record.position
    game = model.Solitaire(board.fans, board.hole, record.game.wrap)
    check_explanation(game, record.game, explanation)


def check_review_agrees(record):
    """Each judged move of a finished solitaire is explained as the review and a hint have it."""
    coach = SOLITAIRE.coach
    review = coach.review(record)
    for remark in review["mistakes"] + review["remarks"]:
        moment = record.until(remark["ply"])
        explanation = coach.explain(moment, remark["move"])
        check_solitaire_explanation(moment, explanation)
        right = explanation["right"]["move"]
        tempting = explanation["tempting"]["move"]
        if remark["better"] is None:
            assert right == remark["move"]
            assert moment.game.describe_move(moment.position, tempting) in remark["why"]
        else:
            assert tempting == remark["move"]
            assert right == remark["better"] == coach.hint(moment)["move"]


def played_at_random(record, seed):
    rng = random.Random(seed)
    while not record.is_over:
        record = record.play(rng.choice(record.position.playable(record.game.wrap)))
    return record


@pytest.mark.parametrize("grade", GRADES)
def test_solitaire_puzzles(grade):
    coach = SOLITAIRE.coach
    for seed in range(PUZZLES):
        record = SOLITAIRE.start(puzzle=grade, seed=seed)
        explanation = coach.explain(record)
        check_solitaire_explanation(record, explanation)
        hint = coach.hint(record)
        assert hint["move"] == explanation["right"]["move"]
        assert hint["move"] in hint["answers"]
        assert explanation["reason"] in hint["reason"]

        check_review_agrees(record.with_moves(explanation["right"]["moves"]))
        check_review_agrees(played_at_random(record, seed))


def test_without_wrap_the_lines_count_cards():
    game = make_game("solitaire", wrap=False)
    for seed in range(60):
        record = Record(game, start=SOLITAIRE.start(puzzle=2, seed=seed).start)
        check_review_agrees(played_at_random(record, seed))


def test_a_review_leaves_out_a_solitaires_opening():
    lost = played_at_random(Record(SOLITAIRE.game, start=2), seed=0)
    (mistake,) = SOLITAIRE.coach.review(lost)["mistakes"]
    opening = mistake["ply"] + 1
    review = SOLITAIRE.coach.review(Record(lost.game, lost.moves, lost.start, opening))
    assert review["mistakes"] == []
    assert len(review["steps"]) == len(lost.moves) + 1 - opening


def test_with_cards_face_down_an_explanation_gives_odds_and_turns_up_none():
    hidden = make_game("solitaire", hidden=True)
    explanations = []
    for buried in (["AD", "3H"], ["3H", "AD"]):
        board = Board([["2D"], [*buried, "2H"]], hole="AH")
        explanations.append(SOLITAIRE.coach.explain(Record(hidden, start=board), move=0))
    first, second = explanations
    assert first == second
    assert first["tempting"]["verdict"] == "2♦ from fan a wins 0 times in 10."
    assert first["right"]["move"] == 1
    assert first["right"]["moves"] == first["tempting"]["moves"] == []

    assert SOLITAIRE.coach.explain(Record(hidden, start=2)) is None


def test_a_records_better_move_is_shown_only_if_it_is_one_of_the_best():
    record = Record(PENCIL.game, (10, 4))
    game = model.Pencil(record.moves)
    mistake = 11
    for better in game.empty():
        shown = PENCIL.coach.explain(record, mistake, better)["right"]["move"]
        assert shown in best_moves(game)
        assert (shown == better) == (better in best_moves(game))
