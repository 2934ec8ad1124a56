"""Print what the pencil game's opening book shows, as Markdown.

    python benchmarks/opening_book.py --check 200

`--check` also proves a sample of the book again, by a search that does not use it.
"""

import argparse
import random
import sys
from collections import Counter
from itertools import permutations

from results_page import table

from blackhole_rl.envs import Position
from blackhole_rl.envs.common import place_name
from blackhole_rl.solvers.pencil.book import PLIES, Book, bundled, canonical
from blackhole_rl.solvers.pencil.solver import DRAW, LOSS, WIN, Solver

ROWS = 6
CIRCLES = range(21)
# How often `check` draws a position with 0 to 4 numbers placed. The earliest take long to prove.
CHECK_WEIGHTS = (0, 0, 1, 9, 40)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", type=int, default=0, metavar="N", help="how many positions to prove again"
    )
    options = parser.parse_args()

    print(results_by_ply())
    print()
    print(best_replies())
    if options.check:
        print()
        check(options.check)


def results_by_ply() -> str:
    """A table of who wins with perfect play, after each number of random moves."""
    headings = [
        "Numbers placed",
        "Positions, up to symmetry",
        "First player wins",
        "Draw",
        "Second player wins",
    ]
    rows = []
    for placed in range(PLIES):
        openings = list(permutations(CIRCLES, placed))
        distinct = {name_up_to_symmetry(moves) for moves in openings}
        results = Counter(value_for_first_player(moves) for moves in openings)
        shares = [f"{results[value] / len(openings):.1%}" for value in (WIN, DRAW, LOSS)]
        rows.append([placed, f"{len(distinct):,}", *shares])
    return table(headings, rows)


def best_replies() -> str:
    """A table of the replies to each first move that leave the fewest ways to win."""
    headings = [
        "Opening",
        "Best replies",
        "Third moves that then keep the win, of 19",
        "After the worst reply",
    ]
    first_moves = {name_up_to_symmetry((circle,)) for circle in CIRCLES}
    rows = []
    for first_move in sorted(first_moves):
        opening = Position(first_move)
        ways_to_win = {reply: count_winning_moves(opening.play(reply)) for reply in opening.empty}
        fewest = min(ways_to_win.values())
        most = max(ways_to_win.values())
        best = [place_name(reply) for reply, ways in ways_to_win.items() if ways == fewest]
        rows.append([first_move, ", ".join(best), fewest, most])
    return table(headings, rows)


def check(count: int) -> None:
    """Exit with an error unless the search agrees with the book on `count` random positions.

    Each is turned at random and starts from an empty table, unlike when the book was built.
    """
    rng = random.Random(0)
    for _ in range(count):
        (placed,) = rng.choices(range(PLIES), CHECK_WEIGHTS)
        position = Position(rng.sample(CIRCLES, placed))
        solver_with_no_book = Solver(book=Book())
        if solver_with_no_book.value(position.state()) != bundled().value(position):
            sys.exit(f"the book and the search disagree after {position.moves}")
    print(f"The search, without the book, agrees on {count} positions.")


def name_up_to_symmetry(moves: tuple[int, ...]) -> str:
    name, _ = canonical(moves, ROWS)
    return name


def value_for_first_player(moves: tuple[int, ...]) -> int:
    value_for_mover = bundled().value(Position(moves))
    assert value_for_mover is not None
    first_player_is_to_move = len(moves) % 2 == 0
    return value_for_mover if first_player_is_to_move else -value_for_mover


def count_winning_moves(position: Position) -> int:
    """The moves after which the first player wins."""
    values = [value_for_first_player((*position.moves, move)) for move in position.empty]
    return values.count(WIN)


if __name__ == "__main__":
    main()
