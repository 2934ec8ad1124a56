"""The samples that no command's own tests open."""

from pathlib import Path

from blackhole_rl.agents import solve_pencil
from blackhole_rl.envs import Board
from blackhole_rl.envs.record import Record
from blackhole_rl.envs.solitaire.game import Solitaire
from blackhole_rl.evaluation.pencil import suite

FORMATS = Path(__file__).parent / "fixtures/formats"


def test_a_version_1_suite(monkeypatch):
    monkeypatch.setattr(suite, "_PATH", FORMATS / "suite-v1.json")
    (case,) = suite.cases.__wrapped__()
    assert [circle for circle, result in enumerate(case.results) if result == "D"] == solve_pencil(
        case.position
    ).draw


def test_a_version_1_hidden_board():
    expected = Record(Solitaire(hidden=True), (1,), Board.deal(2))
    assert Record.load(FORMATS / "game-v1/solitaire-hidden-board.json") == expected


def test_the_longest_deal_number_reads_back():
    record = Record(Solitaire(), (), 10**4299)
    assert Record.from_json(record.to_json()) == record
