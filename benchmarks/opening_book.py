"""Print what the pencil game's opening book shows, as Markdown, and check a sample of it against the search.

python benchmarks/opening_book.py --check 200
"""

import argparse
import random
import sys
from collections import Counter
from itertools import permutations

from blackhole_rl.envs import Position
from blackhole_rl.envs.common import place_name
from blackhole_rl.solvers.pencil.book import PLIES, Book, bundled, canonical
from blackhole_rl.solvers.pencil.solver import DRAW, LOSS, WIN, Solver

CIRCLES = range(21)


def for_first_player(moves: tuple[int, ...]) -> int:
    value = bundled().value(Position(moves))
    assert value is not None
    return value * (-1) ** len(moves)


def results_by_ply() -> None:
    print(
        "| Numbers placed | Positions, up to symmetry | First player wins | Draw | Second player wins |"
    )
    print("| --- | --- | --- | --- | --- |")
    for ply in range(PLIES):
        games = list(permutations(CIRCLES, ply))
        results = Counter(map(for_first_player, games))
        shares = " | ".join(f"{results[value] / len(games):.1%}" for value in (WIN, DRAW, LOSS))
        print(f"| {ply} | {len({canonical(moves, 6)[0] for moves in games}):,} | {shares} |")


def best_replies() -> None:
    print(
        "| Opening | Best replies | Third moves that then keep the win, of 19 | After the worst reply |"
    )
    print("| --- | --- | --- | --- |")
    for name in sorted({canonical((circle,), 6)[0] for circle in CIRCLES}):
        opening = Position(name)
        answers = {reply: winning_moves(opening.play(reply)) for reply in opening.empty}
        fewest, most = min(map(len, answers.values())), max(map(len, answers.values()))
        best = [reply for reply in answers if len(answers[reply]) == fewest]
        print(f"| {name} | {', '.join(map(place_name, best))} | {fewest} | {most} |")


def winning_moves(position: Position) -> list[int]:
    return [move for move in position.empty if for_first_player((*position.moves, move)) == WIN]


def check(count: int) -> None:
    """Each position is turned at random and starts from an empty table, unlike when the book was built."""
    rng = random.Random(0)
    for _ in range(count):
        position = Position(rng.sample(CIRCLES, rng.choices(range(PLIES), [0, 0, 1, 9, 40])[0]))
        if Solver(book=Book()).value(position.state()) != bundled().value(position):
            sys.exit(f"the book and the search disagree after {position.moves}")
    print(f"The search, without the book, agrees on {count} positions.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", type=int, default=0, metavar="N", help="how many positions to prove again"
    )
    positions = parser.parse_args().check
    results_by_ply()
    print()
    best_replies()
    if positions:
        print()
        check(positions)
