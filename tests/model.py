"""Both games, written to be read rather than run fast. Nothing here comes from the package."""

import math
from dataclasses import dataclass, replace
from functools import cache

RANKS = "A23456789TJQK"
NO_MOVE = 17


@cache
def neighbours(rows, circle):
    """Coins of unit width touch when their centres are a unit apart."""
    centres = [
        (place - row / 2, row * math.sqrt(3) / 2) for row in range(rows) for place in range(row + 1)
    ]
    return tuple(
        other
        for other, centre in enumerate(centres)
        if math.isclose(math.dist(centre, centres[circle]), 1)
    )


@dataclass(frozen=True)
class Pencil:
    moves: tuple = ()
    rows: int = 6

    def circles(self):
        return range(sum(range(self.rows + 1)))

    def empty(self):
        return [circle for circle in self.circles() if circle not in self.moves]

    def mover(self):
        return len(self.moves) % 2

    def over(self):
        return len(self.empty()) == 1

    def play(self, circle):
        assert circle in self.empty() and not self.over()
        return replace(self, moves=(*self.moves, circle))

    def numbers(self, seat):
        """The number that `seat` wrote in each of their circles."""
        return {circle: number for number, circle in enumerate(self.moves[seat::2], 1)}

    def total(self, seat, circle):
        numbers = self.numbers(seat)
        return sum(numbers.get(other, 0) for other in neighbours(self.rows, circle))

    def margin(self, seat):
        """What `seat` won a finished game by."""
        (hole,) = self.empty()
        return self.total(1 - seat, hole) - self.total(seat, hole)


@dataclass(frozen=True)
class Solitaire:
    """Fans are tuples of cards such as "TC", top card last."""

    fans: tuple
    hole: str = "AS"
    wrap: bool = True

    def fits(self, card):
        order = RANKS + "A" if self.wrap else RANKS
        return card[0] + self.hole[0] in order or self.hole[0] + card[0] in order

    def playable(self):
        return [index for index, fan in enumerate(self.fans) if fan and self.fits(fan[-1])]

    def actions(self):
        return self.playable() or [NO_MOVE]

    def cards(self):
        return [card for fan in self.fans for card in fan]

    def won(self):
        return not self.cards()

    def play(self, index):
        assert index in self.playable()
        fans = list(self.fans)
        fans[index] = fans[index][:-1]
        return replace(self, fans=tuple(fans), hole=self.fans[index][-1])
