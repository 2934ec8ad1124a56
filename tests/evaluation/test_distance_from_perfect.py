import random

import numpy as np
import pytest

import model
import positions
from blackhole_rl.envs import Board, decode
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.evaluation.pencil import suite
from blackhole_rl.evaluation.pencil.holdout import held_out
from blackhole_rl.evaluation.pencil.mistakes import pencil_mistakes
from blackhole_rl.evaluation.pencil.tally import PencilTally
from blackhole_rl.evaluation.solitaire.mistakes import losing_move
from blackhole_rl.solvers.pencil.solver import Solver
from blackhole_rl.solvers.solitaire.solver import Solver as SolitaireSolver

NAMES = {1: "win", 0: "draw", -1: "loss"}


def value(moves):
    return int(np.sign(positions.pencil_margin(model.Pencil(tuple(moves)))))


def test_thrown_results_agree_with_exhaustive_search():
    solver = Solver(6, memory_mb=8)
    tally = PencilTally(Pencil())
    thrown = [[], []]
    for seed in range(30):
        game = positions.pencil(seed, 20)
        moves = list(game.moves)
        changes = [(ply, value(moves[:ply]), -value(moves[: ply + 1])) for ply in range(15, 20)]
        expected = [
            (ply, NAMES[before], NAMES[after]) for ply, before, after in changes if after < before
        ]
        found = pencil_mistakes(solver, moves, 15)
        assert [(each["ply"], each["before"], each["after"]) for each in found] == expected
        for mistake in found:
            after_better = [*moves[: mistake["ply"]], mistake["better"]]
            assert NAMES[-value(after_better)] == mistake["before"]
        tally.add_pair([{"moves": moves, "margin": game.margin(0), "mistakes": found}])
        for seat in (0, 1):
            thrown[seat] += {before for ply, before, _ in expected if ply % 2 == seat}
    for key, own in zip(("thrown", "opponent_thrown"), thrown, strict=True):
        assert own
        assert tally.summary()[key] == {
            "wins": own.count("win"),
            "draws": own.count("draw"),
        }


def test_the_losing_move_agrees_with_exhaustive_search():
    def winnable(game):
        return positions.most_cards(game) == len(game.cards())

    solver = SolitaireSolver(True)
    lost = 0
    for seed in range(80):
        games = [positions.solitaire(seed, 14)]
        moves = []
        rng = random.Random(seed)
        if not winnable(games[0]):
            continue
        while games[-1].playable():
            moves.append(rng.choice(games[-1].playable()))
            games.append(games[-1].play(moves[-1]))
        mistake = losing_move(solver, Board(games[0].fans, games[0].hole).state(), moves)
        assert (mistake is None) == games[-1].won()
        if mistake:
            lost += 1
            before = games[mistake["ply"]]
            assert winnable(before.play(mistake["better"]))
            assert not winnable(before.play(mistake["move"]))
            assert mistake["move"] == moves[mistake["ply"]]
    assert lost >= 5


def test_the_suite_is_large_distinct_and_held_out():
    states = np.stack([case.position.state() for case in suite.cases()])
    assert len(np.unique(states, axis=0)) == suite.SIZE >= 3000
    assert held_out(states, 6).all()
    assert all(len(set(case.results) - {"."}) > 1 for case in suite.cases())


def test_a_sample_of_the_suite_solved_again():
    solver = Solver(6, memory_mb=8)
    letters = {1: "W", 0: "D", -1: "L"}
    for case in [case for case in suite.cases() if len(case.position.moves) >= 15][:30]:
        for circle in case.position.empty:
            assert case.results[circle] == letters[-value([*case.position.moves, circle])]
    for case in [case for case in suite.cases() if len(case.position.moves) >= 9][:30]:
        for move, result in solver.move_values(case.position.state()):
            assert case.results[move] == letters[result]


def test_perfect_is_flawless():
    result = evaluate_pencil("perfect", "random", games=4, opening=10, positions=60)
    assert result["accuracy"]["count"] == 60
    assert result["conversion"]["rate"] == 1
    assert result["opponents"][0]["thrown"] == {"wins": 0, "draws": 0}


def test_accuracy_counts_the_best_moves():
    def first_empty(seen, mask):
        return decode(seen).empty[0]

    result = evaluate_pencil(first_empty, "random", games=2, opening=12, positions=60)
    right = 0
    for case in suite.cases()[:60]:
        best = "W" if "W" in case.results else "D"
        right += case.results.strip(".")[0] == best
    assert 0 < right < 60
    assert result["accuracy"]["rate"] == pytest.approx(right / 60)
    assert sum(stage["count"] for stage in result["accuracy"]["stages"].values()) == right
