import json
import subprocess
import sys

import pytest

import positions
from blackhole_rl.agents import load
from blackhole_rl.agents.learned import WEIGHTS
from blackhole_rl.envs import Board, Position

RECORDED = json.loads((positions.FIXTURES / "bundled-moves.json").read_text())


@pytest.mark.parametrize("spec", RECORDED["pencil"])
def test_pencil_bots_give_their_recorded_moves(spec):
    agent = load("pencil", spec, seed=0)
    for moves, expected in RECORDED["pencil"][spec].items():
        assert agent.act(*Position(moves).observe()) == expected


def test_the_solitaire_ppo_bot_gives_its_recorded_moves():
    agent = load("solitaire", "ppo", seed=0)
    board = Board.deal(2)
    for fan in RECORDED["solitaire"]["ppo"]:
        assert agent.act(*board.observe()) == fan
        board = board.play(fan)


def test_learned_bots_play_with_the_solver_and_book_taken_away():
    script = """
from blackhole_rl.agents import load
from blackhole_rl.solvers.pencil import book, proof
from blackhole_rl.envs import Position
del proof.prove, book.bundled
position = Position()
for agent in [load("pencil", spec) for spec in ("ppo", "net", "search:evaluations=20", "net")] * 5:
    position = position.play(agent.act(*position.observe()))
assert position.hole is not None
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_rules_with_no_bundled_weights_are_refused():
    with pytest.raises(
        ValueError, match="no net weights are bundled for the pencil game with 9 rows"
    ):
        load("pencil", "net", rows=9)


def test_the_weights_stay_under_ten_megabytes():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 10_000_000
