"""The solitaire's exact solvers. docs/solvers.md gives the methods.

For the open game, layout.py prepares a position, depth_first.py searches it, and solver.py runs a
search from each end of the game. census.py solves numbered deals in bulk.

For the hidden game, hidden.py runs the search in expectimax.py, and odds.py rounds its chances.
"""
