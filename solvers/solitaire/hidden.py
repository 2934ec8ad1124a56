"""Exact chances of winning the hidden solitaire, from what the player can see."""

import math
from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Integers, State, States
from ...core.checks import InputError, brief, flag
from ...core.progress import Progress, reporting
from ...envs.game import Game
from ...envs.solitaire import rules
from ...envs.solitaire.determinize import as_seen
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import FACE_DOWN, FANS, HOLE, LEFT, NO_MOVE
from . import expectimax
from .expectimax import MOST_CARDS, NOTHING_TO_BEAT, OUT_OF_NODES, TABLE_COLUMNS

# Most searches are small, and a table that fits the processor's cache is much the quickest. So it
# starts small, and grows with the search.
_FIRST_SLOTS = 2**12
_MOST_SLOTS = 2**24  # 400 MB
_SLOTS_PER_NODE = 4


def win_probabilities(game: Game, states: States, *, progress: Progress | bool = False) -> Floats:
    """The exact chance of winning after each move of the hidden solitaire, with the best play.

    It uses only what the player can see, and takes every order of the unseen cards to be equally
    likely. So it makes no difference where the states really have them, or whether they say.

    Args:
        game: the hidden solitaire, from `make_game`.
        states: [games, state size], each with at most 30 cards left.
        progress: True for a bar, or a function of (done, total, note).

    Returns:
        float64 [games, actions], from 0 to 1, and NaN just where `game.legal` is false. A finished
        game has its result, 1 or 0, under "no move".

    Raises:
        ValueError: before any solving, if a position has too many cards, or a top card face down.
    """
    if not isinstance(game, Game):
        raise InputError(f"game must come from make_game, not {brief(game)}")
    if not isinstance(game, Solitaire) or not game.hidden:
        raise InputError(
            f"win_probabilities is for the hidden solitaire. In {game} nothing is left to chance: "
            "use action_values"
        )
    states = game.checked(states)
    _check_in_reach(states)

    solver = HiddenSolver(game.wrap)
    by_fan = np.empty((len(states), rules.ACTIONS))
    with reporting(progress, "Solving") as report:
        for index, state in enumerate(states):
            by_fan[index] = solver.move_chances(state)
            report(index + 1, len(states), "positions")
    return np.take_along_axis(by_fan, game.standard_actions(states), axis=1)


class HiddenSolver:
    """Solves one position after another. Each thread needs a solver of its own.

    It keeps its table, so a position that follows from one that it has solved costs little. That
    changes no answer, even in the last bit.

    Args:
        wrap: whether ace and king are one rank apart.
    """

    def __init__(self, wrap: bool = True) -> None:
        self.wrap = flag("wrap", wrap)
        self._search = expectimax.new_search()
        self._table: Integers = np.zeros((_FIRST_SLOTS, TABLE_COLUMNS), np.int64)
        self._nodes = 0  # searched for the position at hand

    def move_chances(self, state: State) -> Floats:
        """The chance of winning after each move.

        Args:
            state: [state size], a valid one. Only its top cards and its counts are read.

        Returns:
            [actions] in the default encoding, with NaN for an illegal move.
        """
        _check_in_reach(state[None])
        seen = as_seen(state[None], hidden=True)[0]
        legal = np.zeros(rules.ACTIONS, np.int8)
        chances = np.full(rules.ACTIONS, np.nan)
        if not rules.legal_moves(seen, self.wrap, legal):
            chances[NO_MOVE] = seen[LEFT] == 0
            return chances

        self._nodes = 0
        for fan in np.flatnonzero(legal).tolist():
            afterstate = seen.copy()
            rules.step(afterstate, fan, self.wrap)
            chances[fan] = self._chance(afterstate)
        return chances

    def _chance(self, afterstate: State) -> float:
        """The chance of winning from a position whose uncovered card is still face down."""
        search = self._search
        hole = int(afterstate[HOLE])
        while True:
            # The search stops now and then, for the table to grow and for Python to see Ctrl-C.
            # It gets ever more nodes, so it finishes even if the table cannot keep all its work.
            allowed = max(self._nodes, _FIRST_SLOTS // _SLOTS_PER_NODE)
            search["nodes_left"] = allowed
            ends, uncovered = expectimax.lay_out(afterstate, self.wrap, search)
            wins = expectimax.count_wins(
                search, self._table, hole, ends, uncovered, NOTHING_TO_BEAT
            )
            self._nodes += allowed - int(search["nodes_left"])
            self._grow_table()
            if wins != OUT_OF_NODES:
                return wins / math.factorial(search["unseen"])

    def _grow_table(self) -> None:
        """Double the table until it suits the nodes searched so far, or reaches its limit."""
        wanted = min(_SLOTS_PER_NODE * self._nodes, _MOST_SLOTS)
        while len(self._table) < wanted:
            # The hash gains one bit, so a key's new slot is its old one, or the copy of that.
            slots = len(self._table)
            grown = self._memory[: 2 * slots]
            grown[:slots] = self._table
            grown[slots:] = self._table
            self._table = grown

    @cached_property
    def _memory(self) -> Integers:
        """Room for the largest table, so that growing never needs two. Only what is used counts."""
        return np.zeros((_MOST_SLOTS, TABLE_COLUMNS), np.int64)


def _check_in_reach(states: States) -> None:
    most_cards = states[:, LEFT].max(initial=0)
    if most_cards > MOST_CARDS:
        raise InputError(
            f"a position with {most_cards} cards left is too early to solve with cards face down: "
            f"the most is {MOST_CARDS}"
        )
    if (states[:, :FANS] == FACE_DOWN).any():
        raise InputError(
            "a position has a top card that is still face down, so its moves are not known. Step a "
            "state that has every card, such as one from game.decode(observations, seed)"
        )
