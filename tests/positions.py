"""Random positions for tests, and plain exhaustive search on the model."""

import random
from functools import cache
from pathlib import Path

import model

FIXTURES = Path(__file__).parent / "fixtures"

FANS = 17
FAN_SIZE = 3


def pencil(seed, placed, rows=6):
    """A pencil game after `placed` random moves."""
    circles = model.Pencil(rows=rows).circles()
    moves = random.Random(seed).sample(circles, placed)
    return model.Pencil(tuple(moves), rows)


@cache
def pencil_margin(game):
    """What the player to move wins by, if both play for the margin."""
    if game.over():
        return game.margin(game.mover())
    return max(-pencil_margin(game.play(circle)) for circle in game.empty())


def solitaire(seed, cards, wrap=True):
    """A solitaire with up to `cards` cards in its fans, which can often be won but not always."""
    rng = random.Random(seed)
    walk = _walk_over_ranks(rng, cards + 1)
    hole = walk[0]

    # Dealt from the end of the walk to its start, the cards would always come off in order. Noise
    # in that order makes some games hard or lost.
    def noisy_turn(card):
        return rng.gauss(-walk.index(card), 6)

    fans = [[] for _ in range(FANS)]
    fans_in_use = fans[: cards // FAN_SIZE + 2]
    for card in sorted(walk[1:], key=noisy_turn):
        with_room = [fan for fan in fans_in_use if len(fan) < FAN_SIZE]
        rng.choice(with_room).append(card)
    return model.Solitaire(tuple(tuple(fan) for fan in fans), hole, wrap)


def _walk_over_ranks(rng, length):
    """Up to `length` different cards, each one rank from the one before wherever that can be."""
    ranks = len(model.RANKS)
    suits_left = [list("HDCS") for _ in range(ranks)]
    rank = rng.randrange(ranks)
    walk = []
    while len(walk) < length and suits_left[rank]:
        walk.append(model.RANKS[rank] + suits_left[rank].pop(0))
        adjacent = [(rank + step) % ranks for step in rng.sample([1, -1], 2)]
        available = [other for other in adjacent if suits_left[other]]
        jump = (rank + 5) % ranks  # for when both neighbouring ranks are used up
        rank = available[0] if available else jump
    return walk


@cache
def most_cards(game):
    """The most cards that can still be played in a solitaire."""
    cards_left = len(game.cards())
    most = 0
    for fan in game.playable():
        most = max(most, 1 + most_cards(game.play(fan)))
        if most == cards_left:  # nothing beats a win
            break
    return most
