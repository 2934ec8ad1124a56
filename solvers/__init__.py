"""The exact solvers of both games, and what is made from them. No learned agent imports these."""
