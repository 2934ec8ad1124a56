"""Puzzles are what their grades say, and the terminal judges an answer."""

import string
from functools import cache

import pytest

import model
import positions
from blackhole_rl.agents import solve_pencil, solve_solitaire
from blackhole_rl.envs import make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.playable import make_playable

SEEDS = 4  # for each game and grade


def new_puzzle(game, grade, seed):
    return make_playable(make_game(game)).start(puzzle=grade, seed=seed)


@cache
def puzzles(game, grade):
    """One for each seed. Finding one takes many proofs, so the tests share them."""
    return [new_puzzle(game, grade, seed) for seed in range(SEEDS)]


def can_lose(game):
    if not game.playable():
        return not game.won()
    return any(can_lose(game.play(fan)) for fan in game.playable())


@pytest.mark.parametrize("game", ["pencil", "solitaire"])
@pytest.mark.parametrize("grade", [1, 2, 3, 4])
def test_each_seed_has_a_puzzle_of_its_own_that_can_be_stored(game, grade):
    records = puzzles(game, grade)
    assert len(set(records)) == SEEDS
    assert new_puzzle(game, grade, seed=0) == records[0]
    for record in records:
        assert Record.from_json(record.to_json()) == record


@pytest.mark.parametrize(("grade", "empty"), [(1, 3), (2, 5), (3, 9), (4, 13)])
def test_a_pencil_puzzle_has_one_winning_move(grade, empty):
    for record in puzzles("pencil", grade):
        game = model.Pencil(record.moves)
        assert len(game.empty()) == empty
        assert record.opening == len(record.moves)
        if grade <= 2:
            wins = [move for move in game.empty() if positions.pencil_margin(game.play(move)) < 0]
        else:  # too large for the model
            wins = solve_pencil(record.moves, memory_mb=4).win
        assert len(wins) == 1


@pytest.mark.parametrize(("grade", "cards"), [(1, 6), (2, 12), (3, 20), (4, 30)])
def test_a_solitaire_puzzle_can_be_won_and_can_be_lost(grade, cards):
    for record in puzzles("solitaire", grade):
        game = model.Solitaire(record.start.fans, record.start.hole)
        assert len(game.cards()) == cards
        assert can_lose(game)
        for fan in solve_solitaire(record.start, memory_mb=4).moves:
            game = game.play(fan)
        assert game.won()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("pencil --puzzle 5", "from 1 to 4"),
        ("pencil --puzzle 1 --rows 9", "5 or 6 rows"),
        ("pencil --puzzle 1 --seat second", "its own position"),
        ("solitaire --puzzle 1 --no-wrap", "with wrap"),
        ("solitaire --puzzle 1 --deal 2", "choose one"),
    ],
)
def test_a_puzzle_that_cannot_be_set_says_why(blackhole, command, cause):
    result = blackhole(f"play {command}")
    assert result.status == 2
    assert cause in result.err


def test_the_terminal_judges_an_answer_and_lets_it_be_tried_again(blackhole):
    solution = solve_pencil(puzzles("pencil", 2)[0].moves, memory_mb=4)
    wrong = string.ascii_lowercase[solution.loss[0]]
    right = string.ascii_lowercase[solution.win[0]]
    out = blackhole("play pencil --puzzle 2 --seed 0", f"undo\n{wrong}\nretry\n{right}\n").out
    first_try, second_try = out.split("Solved!")
    assert first_try.index("nothing to undo") < first_try.index("Not quite.")
    assert f"Circle {wrong} loses: the reply is" in first_try
    assert f"Circle {right} wins." not in first_try
    assert f"Circle {right} wins." in second_try


def test_a_saved_puzzle_is_still_a_puzzle(blackhole):
    solution = solve_pencil(puzzles("pencil", 2)[0].moves, memory_mb=4)
    right = string.ascii_lowercase[solution.win[0]]
    blackhole("play pencil --puzzle 2 --seed 0", "save\n")
    every_circle = "\n".join("abcdefghijklmnopqrstu")
    out = blackhole("play pencil --resume pencil-1.json", f"{right}\n{every_circle}").out
    assert "Find the one move that wins." in out
    assert "Game over" in out
    assert out.count("Solved!") == 1
    assert "Not quite" not in out
