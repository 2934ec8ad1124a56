import pytest

import model
import positions
from blackhole_rl.agents import solve_pencil, solve_solitaire
from blackhole_rl.envs import make_game
from blackhole_rl.envs.record import Record
from blackhole_rl.play.tables import table_for


def puzzles(game, grade, count=4):
    records = [table_for(make_game(game)).start(puzzle=grade, seed=seed) for seed in range(count)]
    assert len(set(records)) == count and records[0] == table_for(make_game(game)).start(
        puzzle=grade, seed=0
    )
    assert [Record.from_json(record.to_json()) for record in records] == records
    return records


@pytest.mark.parametrize(("grade", "empty"), [(1, 3), (2, 5), (3, 9), (4, 13)])
def test_a_pencil_puzzle_has_one_winning_move(grade, empty):
    for record in puzzles("pencil", grade):
        game = model.Pencil(record.moves)
        assert len(game.empty()) == empty and record.opening == len(record.moves)
        if grade <= 2:
            assert sum(positions.pencil_margin(game.play(move)) < 0 for move in game.empty()) == 1
        else:
            assert len(solve_pencil(record.moves, memory_mb=4).win) == 1


@pytest.mark.parametrize(("grade", "cards"), [(1, 6), (2, 12), (3, 20), (4, 30)])
def test_a_solitaire_puzzle_can_be_won_and_can_be_lost(grade, cards):
    def can_lose(game):
        return (
            any(can_lose(game.play(fan)) for fan in game.playable())
            if game.playable()
            else not game.won()
        )

    for record in puzzles("solitaire", grade):
        game = model.Solitaire(record.start.fans, record.start.hole)
        assert len(game.cards()) == cards and can_lose(game)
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
    assert result.status == 2 and cause in result.err


def test_the_terminal_judges_an_answer_and_lets_it_be_tried_again(blackhole):
    solution = solve_pencil(puzzles("pencil", 2, count=1)[0].moves, memory_mb=4)
    wrong, right = (chr(97 + move) for move in (solution.loss[0], solution.win[0]))
    out = blackhole("play pencil --puzzle 2 --seed 0", f"undo\n{wrong}\nretry\n{right}\n").out
    assert (
        out.index("nothing to undo")
        < out.index("Not quite. They can answer in")
        < out.index("Solved!")
    )
