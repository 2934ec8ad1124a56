"""Each game's train and test splits.

docs/datasets.md says why they never meet, even by symmetry or one move on. Files made at any time
and with any seed must agree on these rules, so a change to them is a new format version.
"""

from abc import ABC, abstractmethod
from itertools import permutations

import numpy as np

from ...core.arrays import Booleans, Integers, States
from ...core.checks import InputError
from ...envs.game import Game
from ...envs.pencil import rules as pencil
from ...envs.pencil.game import Pencil
from ...envs.pencil.position import Position
from ...envs.solitaire import rules as solitaire
from ...envs.solitaire.determinize import as_seen
from ...envs.solitaire.game import Solitaire
from ...solvers.move_values import MOST_EMPTY
from ...solvers.pencil.book import canonical
from ..pencil.holdout import kept_from_training

NAMES = ("train", "test")
_TRAIN = NAMES.index("train")
_TEST = NAMES.index("test")

# The pencil game.
_OPENING_MOVES = 2
_TEST_EVERY = 8  # one opening in this many is for testing
_DEFAULT_EMPTY = 15  # circles, which are quick to solve

# The solitaire's hash. Its weights are successive outputs of the MINSTD generator.
_MODULUS = 2**31 - 1
_MULTIPLIER = 48_271
_FIRST_POWER = 3


class Split(ABC):
    """Where one split's games start, and which of their positions it may hold.

    Attributes:
        side: The split's index in `NAMES`.
        plies: The numbers of moves made at which it can have positions.
        default_plies: Those that are sampled unless a stage is given.
        default_policy: The agent whose games are sampled unless another is given.
    """

    side: int
    plies: range
    default_plies: range
    default_policy: str

    @abstractmethod
    def starts(self, count: int, rng: np.random.Generator) -> States:
        """Draw `count` states from which to play games."""

    @abstractmethod
    def ply(self, states: States) -> Integers:
        """How many moves each state is from the start of a whole game, [games]."""

    @abstractmethod
    def admits(self, states: States) -> Booleans:
        """Whether each state, reached from one of `starts`, may be in the split, [games]."""


class PencilSplit(Split):
    """Splits the pencil game by its first two moves.

    The numbers on the board show the order of play, so a position has only one opening.
    """

    def __init__(self, game: Pencil, side: int) -> None:
        circles = game.actions
        moves_in_a_game = circles - 1
        self.side = side
        self.plies = range(max(_OPENING_MOVES, circles - MOST_EMPTY), moves_in_a_game)
        self.default_plies = range(max(_OPENING_MOVES, circles - _DEFAULT_EMPTY), moves_in_a_game)
        self.default_policy = "random"
        if not self.plies:
            raise InputError(f"{game} is too short to split into train and test positions")

        self._rows = game.rows
        self._openings = _openings_of_side(game, side)

    def starts(self, count: int, rng: np.random.Generator) -> States:
        return rng.choice(self._openings, count)

    def ply(self, states: States) -> Integers:
        return states[:, pencil.PLY]

    def admits(self, states: States) -> Booleans:
        if self.side == _TEST:
            return np.ones(len(states), bool)
        return ~kept_from_training(states, self._rows)


def _openings_of_side(game: Pencil, side: int) -> States:
    """The state after each of a side's openings. Openings alike by symmetry are on one side."""
    canonical_forms = {}
    for moves in permutations(range(game.actions), _OPENING_MOVES):
        canonical_forms[moves] = canonical(moves, game.rows)[0]
    distinct_forms = sorted(set(canonical_forms.values()))
    test_forms = set(distinct_forms[::_TEST_EVERY])

    states = []
    for moves, form in canonical_forms.items():
        side_of_opening = _TEST if form in test_forms else _TRAIN
        if side_of_opening == side:
            states.append(Position(moves, game.rows).state())
    return np.stack(states)


class SolitaireSplit(Split):
    """Splits the solitaire by the ranks at the bottoms of the fans.

    Fresh shuffles are not enough, since different deals have like endings.
    """

    def __init__(self, game: Solitaire, side: int) -> None:
        if not game.wrap:
            raise InputError(
                "no deal can be won without wrap, so every move would be labelled a loss"
            )
        first_ply = int(self.ply(game.initial(1, seed=0))[0])  # not 0 if starts are shortened
        self.side = side
        self.plies = range(first_ply, solitaire.CARDS)
        self.default_plies = self.plies
        self.default_policy = "heuristic" if game.hidden else "perfect"
        self._game = game

    def starts(self, count: int, rng: np.random.Generator) -> States:
        return self._game.initial(count, seed=int(rng.integers(2**62)))

    def ply(self, states: States) -> Integers:
        return solitaire.CARDS - states[:, solitaire.LEFT]

    def admits(self, states: States) -> Booleans:
        """Admit a state only if it and whatever one move could make of it are all on this side.

        A move takes away one bottom card at most, and that is next in rank to the hole's card.
        """
        ranks = np.arange(solitaire.RANKS)
        counts = (_bottom_ranks(states)[:, :, None] == ranks).sum(axis=1)  # [games, ranks]
        admitted = _side_by_hash(counts) == self.side

        hole = states[:, solitaire.HOLE]
        for step in (1, -1):
            playable_rank = (hole + step) % solitaire.RANKS
            one_card = playable_rank[:, None] == ranks  # [games, ranks]
            admitted &= _side_by_hash(counts - one_card) == self.side
        return admitted


class HiddenViewSplit(SolitaireSplit):
    """Also splits the hidden solitaire by what the player sees, which is all that a prompt has."""

    def admits(self, states: States) -> Booleans:
        keys = self._game.key(as_seen(states, hidden=True))
        return super().admits(states) & (keys % len(NAMES) == self.side)


def _bottom_ranks(states: States) -> Integers:
    """The rank at the bottom of each fan, [games, fans]. It is negative for an empty fan."""
    layers = states[:, : solitaire.CARDS].reshape(-1, solitaire.DEPTH, solitaire.FANS)
    bottoms = layers[:, 0]  # the top cards
    for depth in range(1, solitaire.DEPTH):
        deeper = layers[:, depth]
        bottoms = np.where(deeper >= 0, deeper, bottoms)
    return bottoms


def _side_by_hash(counts: Integers) -> Integers:
    """Hash counts [games, ranks] to a side, alike however the ranks are rotated or reflected."""
    weights = [pow(_MULTIPLIER, _FIRST_POWER + rank, _MODULUS) for rank in range(solitaire.RANKS)]
    weights_by_symmetry = []
    for rotation in range(solitaire.RANKS):
        weights_by_symmetry.append(np.roll(weights, rotation))
        weights_by_symmetry.append(np.roll(weights[::-1], rotation))

    hashes = (counts @ np.transpose(weights_by_symmetry)) % _MODULUS  # [games, symmetries]
    return hashes.min(axis=1) % len(NAMES)


def make_split(game: Game, name: str, by_view: bool = False) -> Split:
    """The split of this game that `name`, one of `NAMES`, stands for.

    With `by_view`, hidden positions that look alike are kept to one side too.
    """
    side = NAMES.index(name)
    if isinstance(game, Pencil):
        return PencilSplit(game, side)
    if isinstance(game, Solitaire) and game.hidden and by_view:
        return HiddenViewSplit(game, side)
    if isinstance(game, Solitaire):
        return SolitaireSplit(game, side)
    raise NotImplementedError(f"{game} has no splits")
