"""The solitaire coach against the plain model: no advice worsens the result, and none is false."""

import random
from functools import cache
from types import SimpleNamespace

import pytest
from solitaire_claims import (
    HintClaims,
    RemarkClaims,
    SummaryClaims,
    best_totals,
    can_win,
    costly_plies,
    is_estimated,
    sound_moves,
)

import positions
from blackhole_rl.envs import Board, make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.coach import solitaire_analysis
from blackhole_rl.play.coach.solitaire import SolitaireCoach

COACH = SolitaireCoach()
POSITIONS = 200  # of each variant

OPEN = make_game("solitaire")
OPEN_WITHOUT_WRAP = make_game("solitaire", wrap=False)
HIDDEN = make_game("solitaire", hidden=True)
HIDDEN_WITHOUT_WRAP = make_game("solitaire", hidden=True, wrap=False)
VARIANTS = [OPEN, OPEN_WITHOUT_WRAP, HIDDEN, HIDDEN_WITHOUT_WRAP]


def record_of(game, variant, moves=()):
    return Record(variant, tuple(moves), Board(game.fans, game.hole))


def played_to_the_end(record):
    """The game after always playing the first card that fits."""
    while not record.is_over:
        record = record.play(record.position.playable(record.game.wrap)[0])
    return record


@cache
def small_games(wrap):
    """Positions of 1 to 12 cards, each with a move to make."""
    games = [positions.solitaire(seed, 1 + seed % 12, wrap) for seed in range(2 * POSITIONS)]
    with_a_move = [game for game in games if game.playable()]
    assert len(with_a_move) >= POSITIONS
    return with_a_move[:POSITIONS]


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_hints(variant):
    for game in small_games(variant.wrap):
        hint = COACH.hint(record_of(game, variant))
        assert hint["proved"] == (not is_estimated(game, variant))
        assert {hint["move"], *hint["answers"]} <= sound_moves(game, variant)
        HintClaims(game, variant, hint).check(hint["question"], hint["reason"], hint["outlook"])


@pytest.mark.parametrize("variant", [OPEN, OPEN_WITHOUT_WRAP], ids=str)
def test_reviews_of_random_play(variant):
    for seed, start in enumerate(small_games(variant.wrap)):
        rng = random.Random(seed)
        games = [start]
        moves = []
        while games[-1].playable():
            moves.append(rng.choice(games[-1].playable()))
            games.append(games[-1].play(moves[-1]))

        review = COACH.review(record_of(start, variant, moves))
        check_review(review, games, variant)


def check_review(review, games, variant):
    steps = review["steps"]
    assert [step["result"] == "win" for step in steps] == [can_win(game) for game in games]
    if not can_win(games[0]):
        assert [step["cards"] for step in steps] == best_totals(games)

    blamed = [mistake["ply"] for mistake in review["mistakes"]]
    if can_win(games[0]):
        assert blamed == costly_plies(games)[:1]
    elif variant.wrap:
        assert blamed == []
    else:
        assert blamed == costly_plies(games)

    SummaryClaims(games).check(review["summary"])
    for remark in review["mistakes"] + review["remarks"]:
        ply = remark["ply"]
        RemarkClaims(games[ply], ply).check(remark["text"], remark["why"])


def test_without_wrap_a_review_counts_cards():
    review = COACH.review(played_to_the_end(Record(OPEN_WITHOUT_WRAP, start=8)))
    assert "plays 48 cards" in review["summary"]
    assert "never be won" not in review["summary"]
    assert review["mistakes"][0]["before"] == "48 cards"
    assert review["mistakes"][0]["text"].startswith("Move ")


def test_a_lost_position_is_not_called_a_lost_deal():
    lost = played_to_the_end(Record(OPEN, start=2)).positions()[-2]
    text = COACH.winnable(Record(OPEN, start=lost))["text"]
    assert "position" in text
    assert "deal" not in text


@pytest.mark.parametrize("ask", [COACH.winnable, COACH.review], ids=["winnable", "review"])
def test_one_time_limit_covers_all_the_solving_for_a_question(monkeypatch, ask):
    seconds_a_proof = 4
    clock = SimpleNamespace(seconds=0.0)

    def slow_solve(self, state, max_played, time_limit):
        clock.seconds += min(time_limit, seconds_a_proof)
        verdict = "unwinnable" if time_limit >= seconds_a_proof else "unknown"
        return SimpleNamespace(verdict=verdict, max_played=None)

    fake_time = SimpleNamespace(monotonic=lambda: clock.seconds)
    monkeypatch.setattr(solitaire_analysis, "time", fake_time)
    monkeypatch.setattr(solitaire_analysis.Solver, "solve", slow_solve)

    said = str(ask(played_to_the_end(Record(OPEN, start=2))))
    assert "cannot be won" in said
    assert "never" not in said
    assert clock.seconds == 10
