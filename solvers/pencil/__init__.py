"""The exact solver of the pencil game, and its opening book. docs/solvers.md gives the method.

From the bottom up:

    vectors.py       SIMD vectors, with a lane for each circle
    outlook.py       what the remaining numbers can do to one circle
    table.py         the transposition table
    proof.py         the search, which answers one yes-or-no question
    book.py          the opening book
    solver.py        values, margins and moves, made of such questions
    best_move.py     the move that `perfect` makes
    solution.py      `solve_pencil`
    book_builder.py  `build_book`
"""
