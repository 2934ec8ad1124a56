"""A solitaire position in people's terms: fans of named cards, and the card on the hole."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from pysol_cards.cards import CardRenderer
from pysol_cards.deal_game import Game as PysolGame
from pysol_cards.random_base import RandomBase

from ...core.arrays import Integers, Mask, Observation, Rngs, State
from ...core.checks import InputError, brief, flag, whole_number
from ...core.jit import kernel
from ...core.rng import shuffle
from ..common import Drawable, IllegalMoveError
from ..terminal import SUIT_SYMBOLS
from . import observation, rules
from .rules import CARDS, DEPTH, FANS

Fan = tuple[str, ...]  # its top card is last

# A card's name is its rank and its suit, such as "TC". "7?" is a seven of unknown suit.
RANK_NAMES = "A23456789TJQK"
SUIT_NAMES = "SHDC"
CARD_NAMES = tuple(rank + suit for rank in RANK_NAMES for suit in SUIT_NAMES)
UNKNOWN = "??"  # a face-down card
FIRST_CARD = "AS"  # on the hole when a deal begins

# From what a state holds to a card's name, and back.
_NAME_OF = {rank: name + "?" for rank, name in enumerate(RANK_NAMES)} | {rules.FACE_DOWN: UNKNOWN}
_RANK_OF = {name: rank for rank, name in _NAME_OF.items()}
_RANK_OF |= {name: RANK_NAMES.index(name[0]) for name in CARD_NAMES}


def rank_label(card: str) -> str:
    """A card's rank as people write it, with 10 for a ten."""
    return "10" if card[0] == "T" else card[0]


def card_label(card: str) -> str:
    """A card as people write it: its rank, and its suit's symbol if the suit is known."""
    if card == UNKNOWN:
        return card
    return rank_label(card) + SUIT_SYMBOLS.get(card[1], "")


@dataclass(frozen=True, init=False)
class Board(Drawable):
    """A position of the solitaire. It is immutable, and `print` draws it.

    Args:
        fans: at most 17 lists of at most 3 cards, each with its top card last. A card is its rank
            and suit, such as "TC". "7?" has no known suit, and "??" is face down.
        hole: the top card of the hole.

    Raises:
        ValueError: if one deck could not lie like this.
    """

    fans: tuple[Fan, ...]  # always 17, of which some may be empty
    hole: str
    _game = "solitaire"

    def __init__(self, fans: Iterable[Iterable[str]], hole: str = FIRST_CARD) -> None:
        try:
            given = tuple(tuple(fan) for fan in fans)
        except TypeError:
            raise InputError(
                f"fans must be lists of cards, such as [['QD', 'TC']], not {brief(fans)}"
            ) from None
        _check_cards(given, hole)

        empty_fans = ((),) * (FANS - len(given))
        object.__setattr__(self, "fans", given + empty_fans)
        object.__setattr__(self, "hole", hole)

    @classmethod
    def deal(cls, number: object) -> "Board":
        """A numbered deal.

        Args:
            number: a whole number from 1 up, in PySolFC's numbering as pysol-cards has it.

        Returns:
            The board before the first move.
        """
        number = whole_number("the deal number", number, 1)
        game = PysolGame("black_hole", number, RandomBase.DEALS_PYSOLFC)
        game.deal()  # this only shuffles
        game.black_hole()  # and this lays out the fans
        name_of = CardRenderer(print_ts=True).to_s
        return cls(map(name_of, fan) for fan in game.board.columns.cols)

    @classmethod
    def from_state(cls, state: State) -> "Board":
        """The board that a state holds.

        Args:
            state: one row of a `Game`'s states, [state size].

        Returns:
            A board whose cards read "7?", since a state holds no suits.
        """
        fans = []
        for ranks in _by_fan(state):
            fans.append([_NAME_OF[rank] for rank in ranks if rank != rules.NO_CARD])
        return cls(fans, _NAME_OF[state[rules.HOLE]])

    def state(self) -> State:
        """The board as one row of a `Game`'s states, [state size].

        Raises:
            ValueError: if a card is face down.
        """
        ranks = []
        for from_top in range(1, DEPTH + 1):
            for fan in self.fans:
                ranks.append(_RANK_OF[fan[-from_top]] if from_top <= len(fan) else rules.NO_CARD)
        if rules.FACE_DOWN in ranks:
            raise InputError("this needs every card, but some are face down")

        counts = [ranks.count(rank) for rank in range(rules.RANKS)]
        hole = _RANK_OF[self.hole]
        return np.array([*ranks, *counts, hole, self.cards_left], np.int8)

    def observe(self, hidden: bool = False, wrap: bool = True) -> tuple[Observation, Mask]:
        """The board as an agent takes it.

        Args:
            hidden: show only the top card of each fan.
            wrap: whether ace and king are one rank apart.

        Returns:
            The observation [65], and the action mask [18].
        """
        states = self.state()[None]
        observations, masks = observation.encode(states, flag("hidden", hidden), flag("wrap", wrap))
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
        """The fans whose top card may go on the hole.

        Args:
            wrap: whether ace and king are one rank apart.

        Returns:
            Their indices, in rising order.
        """
        # Only the top cards matter, and the others may be face down, which `state` refuses.
        tops = Board((fan[-1:] for fan in self.fans), self.hole)
        mask = np.empty(rules.ACTIONS, np.int8)
        rules.legal_moves(tops.state(), flag("wrap", wrap), mask)
        return np.flatnonzero(mask[:FANS]).tolist()

    def play(self, fan: int, wrap: bool = True) -> "Board":
        """Put the top card of a fan on the hole.

        Args:
            fan: from 0 to 16.
            wrap: whether ace and king are one rank apart.

        Returns:
            The board after the move.

        Raises:
            IllegalMoveError: if the fan is empty, or its top card does not fit.
        """
        fan = whole_number("a fan", fan, 0, FANS - 1)
        playable = self.playable(wrap)
        cards = self.fans[fan]
        if not cards:
            raise IllegalMoveError("illegal move: that fan is empty")
        if fan not in playable:
            raise IllegalMoveError(
                f"illegal move: {card_label(cards[-1])} does not go on {card_label(self.hole)}"
            )

        fans = list(self.fans)
        fans[fan] = cards[:-1]
        return Board(fans, hole=cards[-1])

    def with_suits(self) -> "Board":
        """The board with an unused suit for each card that has none, as files and records need."""
        used = set(_all_cards(self.fans, self.hole))
        unused = {}
        for rank in RANK_NAMES:
            unused[rank] = [rank + suit for suit in SUIT_NAMES if rank + suit not in used]

        def with_suit(card: str) -> str:
            if card == UNKNOWN or card[1] != "?":
                return card
            # From the end, so that spades go last: the ace of spades is never in a fan.
            return unused[card[0]].pop()

        fans = [[with_suit(card) for card in fan] for fan in self.fans]
        return Board(fans, with_suit(self.hole))

    def face_down(self) -> "Board":
        """The board as the hidden variant shows it, with only the top cards face up."""
        fans = []
        for fan in self.fans:
            buried = [UNKNOWN for _ in fan[:-1]]
            fans.append([*buried, *fan[-1:]])
        return Board(fans, self.hole)


def has_every_suit(board: Board) -> bool:
    """Whether the rank and the suit of every card are known."""
    return not any("?" in card for card in _all_cards(board.fans, board.hole))


def shuffled_board(rng_state: Rngs) -> Board:
    """The deal that `rules.deal` makes from this RNG, with suits. The RNG is left as it is."""
    deck = rules.DECK.copy()
    _shuffle_deck(deck, rng_state.copy())
    return Board([CARD_NAMES[card] for card in fan] for fan in _by_fan(deck))


@kernel
def _shuffle_deck(deck: Integers, rng_state: Rngs) -> None:
    shuffle(rng_state, 0, deck, CARDS)


def _by_fan(places: Integers) -> list[list[int]]:
    """The first 51 entries of a state, as 17 lists of 3, each with its top card last."""
    by_depth = places[:CARDS].reshape(DEPTH, FANS)
    return by_depth[::-1].T.tolist()


def _all_cards(fans: tuple[Fan, ...], hole: str) -> list[str]:
    cards = [hole]
    for fan in fans:
        cards += fan
    return cards


def _check_cards(fans: tuple[Fan, ...], hole: str) -> None:
    """Refuse what one deck could not lay out."""
    if len(fans) > FANS or any(len(fan) > DEPTH for fan in fans):
        raise InputError(f"a board has at most {FANS} fans of at most {DEPTH} cards")

    cards = _all_cards(fans, hole)
    for card in cards:
        if not isinstance(card, str) or card not in _RANK_OF:
            raise InputError(f"unknown card {brief(card)}")

    tops = [fan[-1] for fan in fans if fan]
    if hole == UNKNOWN or UNKNOWN in tops:
        raise InputError("a top card cannot be face down")

    for card, count in Counter(cards).items():
        if count > 1 and "?" not in card:
            raise InputError(f"duplicate card {card}")
    for rank, count in Counter(card[0] for card in cards).items():
        if count > rules.SUITS and rank != "?":
            raise InputError(f"more than four cards of rank {rank}")
