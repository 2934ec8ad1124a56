"""The hidden solitaire's chances by a plain expectimax, in exact fractions and with no pruning."""

from fractions import Fraction
from functools import cache

import model

TIMES = r"(about )?([\d,]+) times? in (10*(?:,000)*)"  # captures what `check_times` takes


def check_times(chance, about, times, out_of):
    """The words "about 6 times in 10" must be true of this chance."""
    times = int(times.replace(",", ""))
    out_of = int(out_of.replace(",", ""))
    assert abs(chance * out_of - times) <= Fraction(1, 2)
    assert bool(about) == (chance * out_of != times)
    assert (times == 0) == (chance == 0)
    assert (times == out_of) == (chance == 1)


def move_chances(game):
    """The chance of winning after each playable fan of a model game, if its cards were hidden."""
    fans = [(fan[-1][0], len(fan)) for fan in game.fans if fan]
    unseen = "".join(sorted(card[0] for fan in game.fans for card in fan[:-1]))
    chances = {}
    for index in game.playable():
        played = (game.fans[index][-1][0], len(game.fans[index]))
        chances[index] = _after_playing(played, fans, unseen, game.wrap)
    return chances


def best_by_odds(game):
    chances = move_chances(game)
    return {fan for fan, chance in chances.items() if chance == max(chances.values())}


@cache
def _best_chance(fans, hole, unseen, wrap):
    """Each fan is its top card's rank and its height. `unseen` has the face-down cards' ranks."""
    if not fans:
        return Fraction(1)
    rules = model.Solitaire((), hole, wrap)
    chances = [_after_playing(fan, fans, unseen, wrap) for fan in fans if rules.fits(fan[0])]
    return max(chances, default=Fraction(0))


def _after_playing(fan, fans, unseen, wrap):
    rank, height = fan
    others = list(fans)
    others.remove(fan)
    if height == 1:
        return _best_chance(tuple(sorted(others)), rank, unseen, wrap)

    total = 0
    for turned_up in unseen:
        new_fans = tuple(sorted([*others, (turned_up, height - 1)]))
        total += _best_chance(new_fans, rank, unseen.replace(turned_up, "", 1), wrap)
    return total / len(unseen)
