"""Hints and reviews, from the solvers.

base.py says what a coach can be asked. Each game has its coach in a module of its name, and its
rules of thumb and explanations, which need no solver, in `<game>_reasons.py`. What is said
of a solitaire's face-down cards rests on `hidden_odds.py`.
"""
