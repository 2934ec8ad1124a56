"""The pencil coach against the plain model: no advice worsens the result, and nothing is false."""

import pytest
from pencil_claims import VALUES, HintClaims, RemarkClaims, best_moves, value, value_of_move

import model
import positions
from blackhole_rl.agents import solve_pencil
from blackhole_rl.envs import Position, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.coach.pencil import FIRST_SEAT, PencilCoach

COACH = PencilCoach()


def record_of(moves=(), rows=6, opening=0):
    return Record(make_game("pencil", rows=rows), tuple(moves), opening=opening)


# Hints


@pytest.mark.parametrize(("rows", "count"), [(2, 6), (5, 200), (6, 200), (9, 200), (10, 200)])
def test_hints_near_the_end(rows, count):
    circles = rows * (rows + 1) // 2
    for seed in range(count):
        empty = 2 + seed % 4
        if seed % 40 == 3:
            empty = 6  # only a few, since the model is slow to search them
        game = positions.pencil(seed, max(circles - empty, 0), rows)

        hint = COACH.hint(record_of(game.moves, rows))
        assert hint["proved"]
        assert hint["answers"]
        assert {hint["move"], *hint["answers"]} <= best_moves(game)
        HintClaims(game, hint).check(hint["question"], hint["reason"], hint["outlook"])


def test_earlier_hints_agree_with_the_solver():
    games = [positions.pencil(seed, placed=seed).moves for seed in range(15)]
    games.append(Position("u c m q a p k g l d r b f e").moves)  # filling the worst hole, s, loses
    for moves in games:
        hint = COACH.hint(record_of(moves))
        solution = solve_pencil(moves, memory_mb=16)
        keeping_the_result = set(getattr(solution, solution.value))
        assert hint["proved"]
        assert {hint["move"], *hint["answers"]} <= keeping_the_result


@pytest.mark.parametrize("rows", FIRST_SEAT)
def test_what_is_said_of_the_first_seat(rows):
    assert solve_pencil(rows=rows, memory_mb=16).value in FIRST_SEAT[rows]


# Reviews


@pytest.mark.parametrize("rows", [5, 6, 10])
def test_reviews_of_the_last_four_moves(rows):
    end = rows * (rows + 1) // 2 - 1
    opening = end - 4
    for seed in range(40):
        moves = positions.pencil(seed, end, rows).moves
        games = {ply: model.Pencil(moves[:ply], rows) for ply in range(opening, end + 1)}
        review = COACH.review(record_of(moves, rows, opening))

        for_first_seat = [-value(game) if game.mover() else value(game) for game in games.values()]
        assert [VALUES[step["result"]] for step in review["steps"]] == for_first_seat

        blunders = []
        for ply in range(opening, end):
            if value_of_move(games[ply], moves[ply]) < value(games[ply]):
                blunders.append(ply)
        assert [mistake["ply"] for mistake in review["mistakes"]] == blunders

        was_decided = not blunders and for_first_seat[0] != 0
        assert ("lost from the start" in review["summary"]) == was_decided

        for remark in review["mistakes"] + review["remarks"]:
            ply = remark["ply"]
            assert remark["better"] in (None, *best_moves(games[ply]))
            RemarkClaims(games[ply], moves[ply]).check(remark["text"], remark["why"])


def test_a_review_proves_the_first_moves_too():
    moves = Position("j o m r n e i s f p c t a u b q h k d l").moves
    review = COACH.review(record_of(moves))
    assert review["mistakes"][0]["ply"] == 2
    assert review["mistakes"][0]["before"] == "win"
    assert [step["result"] for step in review["steps"][:3]] == ["win", "win", "win"]


def test_a_game_lost_from_the_start_is_explained():
    record = record_of()
    while not record.is_over:
        if record.position.mover == 0:
            record = record.play(COACH.hint(record)["move"])
        else:
            record = record.play(record.position.empty[0])

    review = COACH.review(record)
    assert "second player was lost from the start" in review["summary"]
    assert not review["mistakes"]
    assert any(remark["seat"] == 1 for remark in review["remarks"])


def test_on_a_large_board_the_coach_says_what_it_cannot_prove():
    record = record_of((0, 1), rows=9)
    hint = COACH.hint(record)
    assert not hint["proved"]
    assert "estimate" in hint["outlook"]

    review = COACH.review(record)
    assert "too early" in review["summary"]
    assert {step["result"] for step in review["steps"]} == {"unknown"}
