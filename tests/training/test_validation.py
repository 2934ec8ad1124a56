import numpy as np
import pytest

from blackhole_rl.agents import load, solve_pencil, solve_solitaire
from blackhole_rl.envs import Position, make_game
from blackhole_rl.evaluation import evaluate_solitaire
from blackhole_rl.evaluation.pencil import suite
from blackhole_rl.evaluation.pencil.holdout import held_out
from blackhole_rl.evaluation.runs import measure
from blackhole_rl.training import validation


@pytest.mark.parametrize("rows", [5, 6])
def test_positions_are_held_out_and_their_best_moves_are_the_solvers(rows):
    task = validation.pencil_validation_task(make_game("pencil", rows=rows), 10)
    assert len(task.starts) == 10
    assert held_out(task.starts, rows).all()
    for state, moves in zip(task.starts, task.best_moves, strict=True):
        position = Position.from_state(state)
        solution = solve_pencil(position, memory_mb=8)
        assert (
            set(np.flatnonzero(moves))
            == set(getattr(solution, solution.value))
            < set(position.empty)
        )


def test_a_position_of_the_suite_is_passed_over(monkeypatch):
    game = make_game("pencil")
    make_task = validation.pencil_validation_task.__wrapped__  # without its cache
    first = make_task(game, 2).starts[:1]
    monkeypatch.setattr(suite, "cases", lambda: [suite.Case(Position.from_state(first[0]), "")])
    assert game.key(first) not in game.key(make_task(game, 2).starts)


def test_only_perfect_play_is_wholly_accurate():
    check = validation.PencilValidation(make_game("pencil", rows=5), 10)
    perfect, random = (
        check.run(load("pencil", name, rows=5))[0]["accuracy"] for name in ("perfect", "random")
    )
    assert random < perfect == 1


def test_the_share_of_winnable_deals_agrees_with_evaluate_and_the_solver():
    deals = range(2_000_001, 2_000_031)
    agent = load("solitaire", "net")
    figures, _ = validation.SolitaireValidation(make_game("solitaire"), 30).run(agent)
    wins = evaluate_solitaire(agent, deals, beside=(), analysis=False)["wins"]
    winnable = sum(solve_solitaire(deal).verdict == "winnable" for deal in deals)
    assert 0 < wins < winnable < 30
    assert figures["of_winnable"] == wins / winnable


def test_the_exact_measure_ranks_checkpoints_unless_an_older_row_lacks_it():
    old = {"evaluation/score": 0.9}
    new = {"evaluation/score": 0.1, "evaluation/accuracy": 0.8}
    assert measure([new, new]) == "evaluation/accuracy"
    assert measure([old, new]) == "evaluation/score"


def test_an_illegal_move_is_counted_and_an_error_ends_the_run():
    check = validation.SolitaireValidation(make_game("solitaire", cards=9), 5)
    assert check.run(lambda observation, mask: int(mask.argmin()))[0]["illegal_moves"] == 5
    with pytest.raises(ValueError, match="failed in validation: ZeroDivisionError"):
        check.run(lambda observation, mask: 1 // 0)


def test_an_agent_that_breaks_ties_at_random_is_validated_alike_each_time():
    deals = validation.SolitaireValidation(make_game("solitaire"), 50)
    first = deals.run(load("solitaire", "random", seed=1))
    second = deals.run(load("solitaire", "random", seed=2))
    assert first == second
