"""Hints, reviews and explanations, from the solvers.

base.py says what a coach can be asked. Each game has its coach in a module of its name, beside:

    <game>_analysis.py   what the solver finds
    <game>_reasons.py    rules of thumb and reasons, which need no solver
    <game>_advice.py     the right move, the tempting one, and the line that each begins

What is said of a solitaire's face-down cards rests on `hidden_odds.py`.
"""
