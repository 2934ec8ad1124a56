"""The exact solver of the open solitaire. docs/solvers.md gives the method.

layout.py prepares a position, depth_first.py searches it, and solver.py runs a search from each end
of the game. census.py solves numbered deals in bulk.
"""
