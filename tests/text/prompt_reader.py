"""A program that knows nothing but a prompt, and rebuilds its game in the plain model."""

import re
import string

import model

LETTERS = [first + second for first in ("", "a", "b") for second in string.ascii_lowercase]
RANK_OF = {"ace": "A", "10": "T", "jack": "J", "queen": "Q", "king": "K", "face down": "?"}


def legal_moves(prompt):
    return re.search(r"Legal moves: (.*)", prompt)[1].split(", ")


def read_pencil(prompt):
    """The game, and the circles that each circle is said to touch."""
    seat = ["first", "second"].index(re.search(r"You are the (\w+) player", prompt)[1])
    circle_of_ply = {}
    touching = {}
    for letter, contents, others in re.findall(r"^(\w+): (.*); touches (.*)", prompt, re.M):
        circle = LETTERS.index(letter)
        touching[circle] = tuple(LETTERS.index(other) for other in others.split(", "))
        if contents != "empty":
            whose, number = contents.split()
            writer = seat if whose == "your" else 1 - seat
            circle_of_ply[2 * (int(number) - 1) + writer] = circle

    moves = tuple(circle_of_ply[ply] for ply in range(len(circle_of_ply)))
    assert len(moves) % 2 == seat
    assert f"you now write your {len(moves) // 2 + 1}." in prompt
    rows = next(rows for rows in range(11) if rows * (rows + 1) // 2 == len(touching))
    return model.Pencil(moves, rows), touching


def read_solitaire(prompt):
    """The game, whose cards are ranks or "?", and the ranks that lie face down."""
    fans = [()] * 17
    for letter, cards in re.findall(r"^([a-q]): (.*)", prompt, re.M):
        fans[LETTERS.index(letter)] = tuple(reversed(ranks(cards)))
    (hole,) = ranks(re.search(r"The card on the black hole is: (.*)", prompt)[1])
    wrap = "An ace and a king count as one rank apart" in prompt
    unseen = re.search(r"the face-down cards are: (.*)", prompt)
    return model.Solitaire(tuple(fans), hole, wrap), ranks(unseen[1]) if unseen else []


def ranks(words):
    return [RANK_OF.get(word, word) for word in words.split(", ")]


def first_legal(messages):
    """A stand-in for a model."""
    return f"Answer: {legal_moves(messages[-1]['content'])[0]}"
