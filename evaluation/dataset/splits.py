"""Each game's train and test splits. docs/datasets.md says why they never meet, even by symmetry or one move on.

Files made at any time and with any seed must agree on these rules, so a change to them is a new format version.
"""

from abc import ABC, abstractmethod
from itertools import permutations

import numpy as np

from ...core.arrays import Array
from ...core.checks import InputError
from ...envs.game import Game
from ...envs.pencil import rules as pencil
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ...envs.solitaire import rules as solitaire
from ...envs.solitaire.game import Solitaire
from ...solvers.move_values import MOST_EMPTY
from ...solvers.pencil.book import canonical
from ..pencil.holdout import kept_from_training

NAMES = ("train", "test")
_TEST = NAMES.index("test")


class Split(ABC):
    """Where one split's games start, and which of their positions it may hold."""

    side: int  # its place in `NAMES`
    plies: range  # at which it can have positions
    default_plies: range
    default_policy: str

    @abstractmethod
    def starts(self, count: int, rng: np.random.Generator) -> Array:
        """States [count, state size]."""

    @abstractmethod
    def ply(self, states: Array) -> Array:
        """How many moves each of `states` is from the start of a whole game."""

    @abstractmethod
    def admits(self, states: Array) -> Array:
        """Whether each of `states`, which come from `starts`, may be in the split."""


class PencilSplit(Split):
    """By the first two moves. The numbers on the board show the order of play, so a position has only one opening."""

    _OPENING, _TEST_EVERY, _DEFAULT_EMPTY = 2, 8, 15
    default_policy = "random"

    def __init__(self, game: Pencil, side: int) -> None:
        self._rows, self.side, circles = game.rows, side, game.actions
        self.plies = range(max(self._OPENING, circles - MOST_EMPTY), circles - 1)
        self.default_plies = range(max(self._OPENING, circles - self._DEFAULT_EMPTY), circles - 1)
        if not self.plies:
            raise InputError(f"{game} is too short to split into train and test positions")
        openings = {
            moves: canonical(moves, game.rows)[0]
            for moves in permutations(range(circles), self._OPENING)
        }
        tested = set(sorted(set(openings.values()))[:: self._TEST_EVERY])
        own = [
            moves for moves, opening in openings.items() if (opening in tested) == (side == _TEST)
        ]
        self._openings = np.stack([Position(moves, game.rows).state() for moves in own])

    def starts(self, count: int, rng: np.random.Generator) -> Array:
        return rng.choice(self._openings, count)

    def ply(self, states: Array) -> Array:
        return states[:, pencil.PLY]

    def admits(self, states: Array) -> Array:
        return (self.side == _TEST) | ~kept_from_training(states, self._rows)


class SolitaireSplit(Split):
    """By the ranks at the bottoms of the fans. Fresh shuffles are not enough, as different deals have like endings."""

    _PRIME = 2**31 - 1

    def __init__(self, game: Solitaire, side: int) -> None:
        if not game.wrap:
            raise InputError(
                "no deal can be won without wrap, so every move would be labelled a loss"
            )
        self._game, self.side = game, side
        self.plies = self.default_plies = range(
            int(self.ply(game.initial(1, 0))[0]), solitaire.CARDS
        )
        self.default_policy = "heuristic" if game.hidden else "perfect"

    def starts(self, count: int, rng: np.random.Generator) -> Array:
        return self._game.initial(count, seed=int(rng.integers(2**62)))

    def ply(self, states: Array) -> Array:
        return solitaire.CARDS - states[:, solitaire.LEFT]

    def admits(self, states: Array) -> Array:
        """A move takes away one bottom card at most, next in rank to the hole's. So its outcome is on this side too."""
        top, middle, third = (
            states[:, : solitaire.CARDS].reshape(-1, solitaire.DEPTH, solitaire.FANS).swapaxes(0, 1)
        )
        bottoms = np.where(third >= 0, third, np.where(middle >= 0, middle, top))
        ranks = np.arange(solitaire.RANKS)
        counts = (bottoms[..., None] == ranks).sum(axis=1)
        above, below = (
            ranks == (states[:, solitaire.HOLE, None] + step) % solitaire.RANKS for step in (1, -1)
        )
        return np.all(
            [self._side_of(left) == self.side for left in (counts, counts - above, counts - below)],
            axis=0,
        )

    def _side_of(self, counts: Array) -> Array:
        """0 or 1, by a hash of counts [games, ranks] that is the same however the ranks are rotated or reflected."""
        weights = np.array([pow(48_271, rank + 3, self._PRIME) for rank in range(solitaire.RANKS)])
        images = np.array(
            [np.roll(weights[::way], turn) for turn in range(solitaire.RANKS) for way in (1, -1)]
        )
        return (counts @ images.T % self._PRIME).min(axis=1) % 2


_SPLITS = {"pencil": PencilSplit, "solitaire": SolitaireSplit}


def make_split(game: Game, name: str) -> Split:
    return _SPLITS[game.name](game, NAMES.index(name))
