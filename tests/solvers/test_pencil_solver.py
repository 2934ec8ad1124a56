import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

import model
import positions
from blackhole_rl.agents import load, solve_pencil
from blackhole_rl.envs import Position
from blackhole_rl.evaluation import evaluate_pencil
from blackhole_rl.solvers.pencil.solver import Solver

NAMES = {1: "win", 0: "draw", -1: "loss"}
REFERENCE = [
    json.loads(line)
    for line in (positions.FIXTURES / "pencil-positions.jsonl").read_text().splitlines()
]


@cache
def value(game):
    """Plain search that stops only at a win."""
    if game.over():
        return int(np.sign(game.margin(game.mover())))
    best = -1
    for circle in game.empty():
        best = max(best, -value(game.play(circle)))
        if best == 1:
            break
    return best


@pytest.mark.parametrize(
    ("rows", "empty"), [(2, 3), (2, 2), (5, 6), (5, 7), (6, 5), (6, 6), (6, 7), (9, 6), (10, 7)]
)
def test_every_move_agrees_with_exhaustive_search(rows, empty):
    for seed in range(8):
        game = positions.pencil(seed, rows * (rows + 1) // 2 - empty, rows)
        solution = solve_pencil(game.moves, rows=rows, memory_mb=1)
        assert solution.value == NAMES[value(game)]
        for result, name in NAMES.items():
            expected = [move for move in game.empty() if -value(game.play(move)) == result]
            assert getattr(solution, name) == expected
        for move in solution.line:
            assert -value(game.play(move)) == value(game)
            game = game.play(move)
        assert game.over()


def test_one_table_shared_by_crowded_positions_stays_right():
    """Neighbouring empty circles are what the pruning and the keys reason about."""
    solver = Solver(5, memory_mb=1)
    for seed in range(25):
        order = np.random.default_rng(seed).permutation(range(6, 15)).tolist()
        game = model.Pencil(tuple(order[:8]), 5)
        assert solver.value(Position(game.moves, 5).state()) == value(game)


@pytest.mark.parametrize("rows", [5, 6, 10])
def test_proofs_carry_over_to_other_numbers_and_targets_only_where_they_hold(rows):
    """All the positions have the same empty circles, so each search meets every earlier proof."""
    circles = rows * (rows + 1) // 2
    rng = np.random.default_rng(rows)
    filled = np.delete(np.arange(circles), [1, 2, 4, 5, 7, 8])
    solver = Solver(rows, memory_mb=1)
    for _ in range(12):
        game = model.Pencil(tuple(rng.permutation(filled).tolist()), rows)
        assert solver.margin(Position(game.moves, rows).state()) == positions.pencil_margin(game)


def test_a_table_full_of_early_proofs_gives_the_answers_of_an_empty_one():
    rng = np.random.default_rng(0)
    shared = Solver()
    for _ in range(40):
        state = Position(rng.permutation([0, 3, 8, 9, 12, 15, 17, 20])).state()
        assert dict(shared.move_values(state)) == dict(Solver(memory_mb=1).move_values(state))


@pytest.mark.parametrize("seed", range(12))
def test_the_margin_is_exact_and_its_line_ends_there(seed):
    game = positions.pencil(seed, 15 + seed % 6)
    solution = solve_pencil(game.moves, margin=True)
    assert solution.margin == positions.pencil_margin(game)
    assert model.Pencil((*game.moves, *solution.line)).margin(game.mover()) == solution.margin


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: str(len(case["moves"])))
def test_reference_positions_with_a_table_that_overflows(case):
    solution = solve_pencil(case["moves"], memory_mb=1)
    assert [solution.win, solution.draw, solution.loss] == [case["win"], case["draw"], case["loss"]]


def test_five_rows_are_a_draw():
    assert solve_pencil(rows=5).value == "draw"


def test_a_search_cut_short_says_unknown(blackhole):
    result = blackhole("solve pencil --rows 9 --moves 'a b' --time-limit 0.05 --margin --json").json
    assert result["value"] == "unknown"
    assert result["margin"] is None
    assert result["line"] == []
    assert len(result["unknown"]) == 43


def test_the_command_takes_letters_or_indices(blackhole):
    case = REFERENCE[-1]
    letters = " ".join(chr(97 + move) for move in case["moves"])
    indices = " ".join(map(str, case["moves"]))
    assert blackhole(f"solve pencil --moves '{letters}' --json").json["loss"] == case["loss"]
    out = blackhole(f"solve pencil --moves '{indices}'").out
    assert "Losing: " + chr(97 + case["loss"][0]) in out
    assert "already filled" in blackhole("solve pencil --moves 'a a'").err


def test_perfect_keeps_the_result_and_sets_the_widest_trap():
    agent = load("pencil", "perfect")
    lost = 0
    for seed in range(21):
        game = positions.pencil(seed, 15 + seed % 3)
        after = game.play(agent.act(*Position(game.moves).observe()))
        assert -value(after) == value(game)
        if value(game) == -1:
            lost += 1
            widest = max(mistakes_open(game.play(move)) for move in game.empty())
            assert mistakes_open(after) == widest
    assert lost >= 5


def mistakes_open(game):
    return sum(value(game.play(reply)) >= 0 for reply in game.empty())


def test_perfect_says_when_it_could_not_prove_a_move(caplog):
    result = evaluate_pencil("perfect:time_limit=0", "random", games=2, opening=16)
    assert result["unproved_moves"] == 4
    assert "could not prove" in caplog.text


def test_one_perfect_shared_by_threads_keeps_every_result():
    cases = [case for case in REFERENCE if len(case["moves"]) >= 7]
    agent = pickle.loads(pickle.dumps(load("pencil", "perfect")))
    with ThreadPoolExecutor(8) as pool:
        moves = list(pool.map(lambda case: agent.act(*Position(case["moves"]).observe()), cases))
    for move, case in zip(moves, cases, strict=True):
        best_moves = case["win"] or case["draw"] or case["loss"]
        assert move in best_moves
