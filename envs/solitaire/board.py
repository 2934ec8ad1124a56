"""A solitaire position in people's terms: fans of named cards, and the card on the hole."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pysol_cards.cards import CardRenderer
from pysol_cards.deal_game import Game
from pysol_cards.random_base import RandomBase

from ...core.arrays import Array
from ...core.checks import InputError, brief, flag, whole_number
from ...core.jit import kernel
from ...core.rng import shuffle
from ..common import Drawable, IllegalMoveError
from ..terminal import SUIT_SYMBOLS
from . import observation, rules
from .rules import CARDS, DEPTH, FANS

RANK_NAMES, SUIT_NAMES = "A23456789TJQK", "SHDC"
CARD_NAMES = tuple(rank + suit for rank in RANK_NAMES for suit in SUIT_NAMES)
UNKNOWN = "??"  # a face-down card; "7?" is a seven of unknown suit
_RANK_OF = {
    rank + suit: index for index, rank in enumerate(RANK_NAMES) for suit in SUIT_NAMES + "?"
}
_RANK_OF[UNKNOWN] = rules.FACE_DOWN


def rank_label(card: str) -> str:
    return "10" if card[0] == "T" else card[0]


def card_label(card: str) -> str:
    """A card as people write it: its rank, and its suit's symbol if the suit is known."""
    return card if card == UNKNOWN else rank_label(card) + SUIT_SYMBOLS.get(card[1], "")


@dataclass(frozen=True, init=False)
class Board(Drawable):
    """A position of the solitaire. It is immutable, and `print` draws it.

    Args:
        fans: at most 17 lists of at most 3 cards, each with its top card last. A card is its rank and suit, such as
            "TC"; "7?" has no known suit, and "??" is face down.
        hole: the top card of the hole.
    """

    fans: tuple[tuple[str, ...], ...]
    hole: str
    _game = "solitaire"

    def __init__(self, fans: Iterable[Iterable[str]], hole: str = "AS") -> None:
        try:
            piles = tuple(tuple(fan) for fan in fans)
        except TypeError:
            raise InputError(
                f"fans must be lists of cards, such as [['QD', 'TC']], not {brief(fans)}"
            ) from None
        if len(piles) > FANS or any(len(fan) > DEPTH for fan in piles):
            raise InputError(f"a board has at most {FANS} fans of at most {DEPTH} cards")
        cards = [hole, *(card for fan in piles for card in fan)]
        for card in cards:
            if not isinstance(card, str) or card not in _RANK_OF:
                raise InputError(f"unknown card {brief(card)}")
        if UNKNOWN in (hole, *(fan[-1] for fan in piles if fan)):
            raise InputError("a top card cannot be face down")
        for name, count in Counter(cards).items():
            if count > 1 and "?" not in name:
                raise InputError(f"duplicate card {name}")
        for rank, count in Counter(card[0] for card in cards).items():
            if count > rules.SUITS and rank != "?":
                raise InputError(f"more than four cards of rank {rank}")
        vars(self).update(fans=piles + ((),) * (FANS - len(piles)), hole=hole)

    @classmethod
    def deal(cls, number: Any) -> "Board":
        """The deal of this number, from 1 up, in PySolFC's numbering as pysol-cards has it."""
        game = Game(
            "black_hole", whole_number("the deal number", number, 1), RandomBase.DEALS_PYSOLFC
        )
        game.deal()
        game.black_hole()
        return cls(map(CardRenderer(print_ts=True).to_s, fan) for fan in game.board.columns.cols)

    @classmethod
    def from_state(cls, state: Array) -> "Board":
        """The board in one row of a `Game`'s states. A state holds no suits, so its cards read "7?"."""
        names = {rules.FACE_DOWN: UNKNOWN} | {
            index: rank + "?" for index, rank in enumerate(RANK_NAMES)
        }
        fans = state[:CARDS].reshape(DEPTH, FANS)[::-1].T.tolist()
        return cls(
            ([names[rank] for rank in fan if rank != rules.NO_CARD] for fan in fans),
            names[state[rules.HOLE]],
        )

    def state(self) -> Array:
        """The board as one row of a `Game`'s states, [state size]. No card may be face down."""
        ranks = [
            _RANK_OF[fan[-depth]] if depth <= len(fan) else rules.NO_CARD
            for depth in (1, 2, 3)
            for fan in self.fans
        ]
        if rules.FACE_DOWN in ranks:
            raise InputError("this needs every card, but some are face down")
        counts = [ranks.count(rank) for rank in range(rules.RANKS)]
        return np.array([*ranks, *counts, _RANK_OF[self.hole], sum(counts)], np.int8)

    def observe(self, hidden: bool = False, wrap: bool = True) -> tuple[Array, Array]:
        """The observation [65] and mask [18], as an agent takes them under these rule options."""
        observations, masks = observation.encode(
            self.state()[None], flag("hidden", hidden), flag("wrap", wrap)
        )
        return observations[0], masks[0]

    @property
    def cards_left(self) -> int:
        """How many cards are in the fans."""
        return sum(map(len, self.fans))

    @property
    def cards_played(self) -> int:
        """How many of a deal's 51 cards are in the hole."""
        return CARDS - self.cards_left

    def playable(self, wrap: bool = True) -> list[int]:
        """The fans whose top card may go on the hole. With `wrap`, ace and king are one rank apart."""
        mask = np.empty(rules.ACTIONS, np.int8)
        rules.legal_moves(
            Board((fan[-1:] for fan in self.fans), self.hole).state(), flag("wrap", wrap), mask
        )
        return np.flatnonzero(mask[:FANS]).tolist()

    def play(self, fan: int, wrap: bool = True) -> "Board":
        """The board after the top card of `fan`, from 0 to 16, goes on the hole. Raises `IllegalMoveError`."""
        fan = whole_number("a fan", fan, 0, FANS - 1)
        if fan not in self.playable(wrap):
            cards, hole = self.fans[fan], card_label(self.hole)
            cause = (
                f"{card_label(cards[-1])} does not go on {hole}" if cards else "that fan is empty"
            )
            raise IllegalMoveError(f"illegal move: {cause}")
        return Board(
            (*self.fans[:fan], self.fans[fan][:-1], *self.fans[fan + 1 :]), self.fans[fan][-1]
        )

    def with_suits(self) -> "Board":
        """The board with an unused suit for each card that has none, as a board file or a record needs."""
        used = {self.hole, *(card for fan in self.fans for card in fan)}
        # Spades go last, since the ace of spades is never in a fan.
        unused = {
            rank: [rank + suit for suit in SUIT_NAMES if rank + suit not in used]
            for rank in RANK_NAMES
        }

        def named(card: str) -> str:
            return unused[card[0]].pop() if card[1] == "?" and card != UNKNOWN else card

        return Board([[named(card) for card in fan] for fan in self.fans], named(self.hole))

    def face_down(self) -> "Board":
        """The board as the hidden variant shows it."""
        return Board(([UNKNOWN] * (len(fan) - 1) + list(fan[-1:]) for fan in self.fans), self.hole)


def shuffled_board(rng_state: Array) -> Board:
    """The deal that `rules.deal` makes from this RNG, with suits."""
    deck = rules.DECK.copy()
    _shuffle_deck(deck, rng_state.copy())
    return Board(
        [CARD_NAMES[card] for card in fan] for fan in deck.reshape(DEPTH, FANS)[::-1].T.tolist()
    )


@kernel
def _shuffle_deck(deck: Array, rng_state: Array) -> None:
    shuffle(rng_state, 0, deck, CARDS)
