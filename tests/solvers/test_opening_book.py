from itertools import permutations

import numpy as np
import pytest

import positions
from blackhole_rl.agents import load, solve_pencil
from blackhole_rl.envs import Position
from blackhole_rl.evaluation import build_book
from blackhole_rl.solvers.pencil import book
from blackhole_rl.solvers.pencil.book import Book
from blackhole_rl.solvers.pencil.solver import Solver

FORMATS = positions.FIXTURES / "formats"


def test_every_position_with_up_to_four_numbers_has_a_value_within_a_megabyte():
    early = {
        book.canonical(moves, 6)[0]
        for placed in range(4)
        for moves in permutations(range(21), placed)
    }
    assert set(book.bundled().move_values) == early
    for name, letters in book.bundled().move_values.items():
        assert [circle for circle, letter in enumerate(letters) if letter in "WDL"] == Position(
            name
        ).empty
    assert book.PATH.stat().st_size < 1_000_000


@pytest.mark.parametrize("placed", range(4))
def test_a_value_is_that_of_the_best_move_and_needs_no_search(placed):
    solver = Solver()
    for seed in range(20):
        position = Position(positions.pencil(seed, placed).moves)
        assert max(dict(solver.move_values(position.state())).values()) == book.bundled().value(
            position
        )
    assert solver.nodes == 0


def test_a_win_and_a_draw_agree_with_the_search_without_the_book():
    samples = (Position(positions.pencil(seed, 4).moves) for seed in range(100))
    by_value = {book.bundled().value(position): position for position in samples}
    assert set(by_value) == {1, 0}
    for value, position in by_value.items():
        solver = Solver(book=Book())
        assert solver.value(position.state(), guess=value) == value
        assert solver.nodes > 0


def test_a_position_that_the_book_knows_is_valued_in_no_time_unless_it_is_turned_off():
    assert solve_pencil("h m a", time_limit=0).unknown == []
    assert len(solve_pencil("h m a", time_limit=0, book=False).unknown) == 18


def test_perfect_proves_its_move_outside_its_own_openings():
    agent = load("pencil", "perfect", seed=0)
    samples = (Position(positions.pencil(seed, 2 + seed % 3).moves) for seed in range(30))
    for position in [position for position in samples if book.bundled().value(position) == 1][:6]:
        after = position.play(agent.act(*position.observe()))
        assert Solver().value(after.state(), guess=-1) == -1
    assert agent.unproved_moves == 0


def test_the_books_moves_cover_perfects_own_games_in_both_seats():
    def follow(position):
        move, result = book.look_up(position)
        assert result == book.bundled().value(position)
        if len(position.moves) + 2 < 5:
            after = position.play(move)
            assert min(follow(after.play(reply)) for reply in after.empty) == result
        return result

    assert follow(Position()) == max(-follow(Position([first])) for first in range(21))


def test_building_a_book_resumes_and_agrees_with_the_search(tmp_path):
    def stop(done, total, note):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_book(tmp_path, rows=5, progress=stop)
    finished = {path: path.stat().st_mtime_ns for path in (tmp_path / "chunks").iterdir()}
    assert build_book(tmp_path, rows=5)["value"] == "draw"
    assert finished
    assert all(path.stat().st_mtime_ns == written for path, written in finished.items())

    built = Book.read(tmp_path / "book.json")
    solver = Solver(5)
    rng = np.random.default_rng(0)
    for placed in rng.integers(5, size=100):
        position = Position(rng.permutation(15)[:placed], 5)
        assert built.value(position) == solver.value(position.state())


def test_a_version_1_book():
    stored = Book.read(FORMATS / "book-v1.json")
    assert stored.look_up(Position("a")) == (10, -1)
    assert stored.look_up(Position("a b")) is None
    assert stored.value(Position("a b")) is None


def test_a_version_2_book():
    stored = Book.read(FORMATS / "book-v2.json")
    assert stored.look_up(Position()) == (0, 1)
    assert [stored.value(Position(moves)) for moves in ("", "u", "u t", "u t s")] == [
        1,
        -1,
        1,
        None,
    ]
    assert stored.to_json() == (FORMATS / "book-v2.json").read_text()
