"""The stored samples that no command's own tests open."""

from pathlib import Path

from blackhole_rl.agents import solve_pencil
from blackhole_rl.envs import Board, make_game
from blackhole_rl.envs.record import Moment, Record
from blackhole_rl.evaluation.pencil import suite
from blackhole_rl.play.saves import SaveFile

FORMATS = Path(__file__).parent / "fixtures/formats"


def test_a_version_1_suite(monkeypatch):
    monkeypatch.setattr(suite, "_PATH", FORMATS / "suite-v1.json")
    (case,) = suite.cases.__wrapped__()  # not through the cache, which is for the shipped suite
    draws = [circle for circle, result in enumerate(case.results) if result == "D"]
    assert draws == solve_pencil(case.position).draw


def test_a_version_1_hidden_board():
    expected = Record(make_game("solitaire", hidden=True), moves=(1,), start=Board.deal(2))
    assert Record.load(FORMATS / "game-v1/solitaire-hidden-board.json") == expected


def test_a_version_1_game_with_names_and_a_moment():
    record = Record.load(FORMATS / "game-v1/pencil-moment.json")
    assert record.agents == ("greedy", "exploit")
    assert record.moment == Moment(ply=2, better=20)


def test_a_version_1_puzzle_with_lines_that_were_taken_back():
    file = SaveFile(None, resume=FORMATS / "game-v1/pencil-puzzle-with-lines.json")
    game = file.resume("pencil")
    assert game.puzzle == 2
    assert [line[game.record.opening :] for line in game.other_lines] == [(0, 7), (1, 7)]


def test_the_longest_deal_number_reads_back():
    longest = 10**4299  # Python will not print an integer of more than 4,300 digits
    record = Record(make_game("solitaire"), moves=(), start=longest)
    assert Record.from_json(record.to_json()) == record
