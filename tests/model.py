"""Both games, written to be read rather than to run fast. Nothing here comes from the package."""

import math
from dataclasses import dataclass
from functools import cache

RANKS = "A23456789TJQK"
NO_MOVE = 17  # the solitaire's action after those of the 17 fans


@cache
def neighbours(rows, circle):
    """The circles that touch `circle`.

    Lay the triangle out in coins of unit width. Two touch when their centres are a unit apart.
    """
    centres = []
    for row in range(rows):
        for place in range(row + 1):
            centres.append((place - row / 2, row * math.sqrt(3) / 2))

    distances = [math.dist(centre, centres[circle]) for centre in centres]
    return tuple(other for other, distance in enumerate(distances) if math.isclose(distance, 1))


@dataclass(frozen=True)
class Pencil:
    """The pencil game. `moves` are the circles filled so far, in order, and seat 0 moves first."""

    moves: tuple = ()
    rows: int = 6

    def circles(self):
        return range(self.rows * (self.rows + 1) // 2)

    def empty(self):
        filled = set(self.moves)
        return [circle for circle in self.circles() if circle not in filled]

    def mover(self):
        return len(self.moves) % 2

    def over(self):
        return len(self.moves) == len(self.circles()) - 1

    def play(self, circle):
        assert not self.over()
        assert circle in self.circles()
        assert circle not in self.moves
        return Pencil((*self.moves, circle), self.rows)

    def numbers(self, seat):
        """The number that `seat` wrote in each of their circles."""
        own_moves = self.moves[seat::2]
        return {circle: number for number, circle in enumerate(own_moves, start=1)}

    def total(self, seat, circle):
        """The sum of `seat`'s numbers that touch `circle`."""
        numbers = self.numbers(seat)
        return sum(numbers.get(other, 0) for other in neighbours(self.rows, circle))

    def margin(self, seat):
        """What `seat` won a finished game by. The lower total round the hole wins."""
        (hole,) = self.empty()
        return self.total(1 - seat, hole) - self.total(seat, hole)


@dataclass(frozen=True)
class Solitaire:
    """The solitaire. `fans` are tuples of cards such as "TC", each with its top card last."""

    fans: tuple
    hole: str = "AS"  # the card on top of the black hole
    wrap: bool = True  # whether ace and king are one rank apart

    def fits(self, card):
        """Whether `card` is one rank above or below the card in the hole."""
        order = RANKS + "A" if self.wrap else RANKS
        rank = card[0]
        hole_rank = self.hole[0]
        is_one_below = rank + hole_rank in order
        is_one_above = hole_rank + rank in order
        return is_one_below or is_one_above

    def playable(self):
        """The fans whose top card fits."""
        return [index for index, fan in enumerate(self.fans) if fan and self.fits(fan[-1])]

    def actions(self):
        """The env's legal actions: the playable fans, or "no move" if there are none."""
        return self.playable() or [NO_MOVE]

    def cards(self):
        """The cards that are still in the fans."""
        return [card for fan in self.fans for card in fan]

    def won(self):
        return not self.cards()

    def play(self, index):
        """Move a fan's top card to the hole."""
        assert index in self.playable()
        fans = list(self.fans)
        top_card = fans[index][-1]
        fans[index] = fans[index][:-1]
        return Solitaire(tuple(fans), top_card, self.wrap)
