"""Random positions for tests, and plain exhaustive search on the model."""

import random
from functools import cache
from pathlib import Path

import model

FIXTURES = Path(__file__).parent / "fixtures"


def pencil(seed, placed, rows=6):
    return model.Pencil(
        tuple(random.Random(seed).sample(range(rows * (rows + 1) // 2), placed)), rows
    )


@cache
def pencil_margin(game):
    """What the player to move wins by, if both play for the margin."""
    if game.over():
        return game.margin(game.mover())
    return max(-pencil_margin(game.play(circle)) for circle in game.empty())


def solitaire(seed, cards, wrap=True):
    """A small position, made from a walk over the ranks so that it is often winnable."""
    rng = random.Random(seed)
    suits = {rank: list("HDCS") for rank in model.RANKS}
    rank, walk = rng.randrange(13), []
    while len(walk) <= cards and suits[model.RANKS[rank]]:
        walk.append(model.RANKS[rank] + suits[model.RANKS[rank]].pop(0))
        steps = [(rank + step) % 13 for step in rng.sample([1, -1], 2)]
        rank = next((step for step in steps if suits[model.RANKS[step]]), rank + 5) % 13
    fans = [[] for _ in range(17)]
    for card in sorted(walk[1:], key=lambda card: rng.gauss(-walk.index(card), 6)):
        rng.choice([fan for fan in fans[: cards // 3 + 2] if len(fan) < 3]).append(card)
    return model.Solitaire(tuple(map(tuple, fans)), walk[0], wrap)


@cache
def most_cards(game):
    return max((1 + most_cards(game.play(fan)) for fan in game.playable()), default=0)
