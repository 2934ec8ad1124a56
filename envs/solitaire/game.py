"""The solitaire behind the `Game` interface."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ...core.arrays import (
    Actions,
    Booleans,
    Floats,
    Integers,
    Masks,
    Observations,
    Rngs,
    State,
    States,
)
from ...core.bits import count_bits
from ...core.checks import InputError, brief, flag, one_of, whole_number
from ...core.jit import inline, kernel
from ...core.lanes import bits_equal
from ...core.rng import mix
from ..common import draw
from ..game import STEPPED, Derived, Game
from . import compact, observation, pool, rules, starts, symmetry
from .board import Board, card_label
from .determinize import determinize_batch
from .rules import (
    ACE,
    CARDS,
    COUNTS,
    DEPTH,
    FACE_DOWN,
    FANS,
    HOLE,
    KING,
    LEFT,
    NO_CARD,
    NO_MOVE,
    RANKS,
    SUITS,
)
from .text import FAN_NAMES

ENCODINGS = ("default", "compact")  # in observation.py and compact.py

_ALL_PLACES = (1 << CARDS) - 1  # a set of places in the fans has a bit for each


@dataclass(frozen=True)
class Solitaire(Game):
    """The solitaire, with the env's options.

    Args:
        hidden: show only the top card of each fan.
        wrap: whether ace and king are one rank apart.
        cards: start games this many cards from a win. None shuffles. It changes no rule.
        encoding: "default" or "compact". It changes observations and actions, but no state.
        uniform: shuffle the face-down cards of a start with `cards`, so that every order of them
            is equally likely. It needs `hidden` and `cards`, and changes no rule.
        deals: draw each new game uniformly from this pool of PySolFC deals, given as "1-1000", a
            `range` or a list of numbers, and kept as text. None shuffles. It changes no rule.
    """

    hidden: bool = False
    wrap: bool = True
    cards: int | None = None
    encoding: str = "default"
    uniform: bool = False
    deals: str | None = field(default=None, kw_only=True)

    name = "solitaire"
    env_id = "BlackHole/Solitaire-v0"
    seats = ("The player",)
    place_noun = "fan"
    state_dtype = np.dtype(np.int8)

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", flag("hidden", self.hidden))
        object.__setattr__(self, "wrap", flag("wrap", self.wrap))
        if self.cards is not None:
            object.__setattr__(self, "cards", whole_number("cards", self.cards, 1, CARDS))
        object.__setattr__(self, "encoding", one_of("encoding", self.encoding, ENCODINGS))
        object.__setattr__(self, "uniform", flag("uniform", self.uniform))
        if self.deals is not None:
            object.__setattr__(self, "deals", pool.pool_text(self.deals))
        if self.deals is not None and self.cards is not None:
            raise InputError(
                "give deals or cards, not both: a pool holds whole deals, and a short start comes "
                "from no numbered deal"
            )
        if self.cards is not None and not self.wrap:
            raise InputError(
                "cards needs wrap: it starts in a game that can be won, and without wrap none can"
            )
        if self.uniform and not self.hidden:
            raise InputError("uniform needs hidden: it shuffles the face-down cards")
        if self.uniform and self.cards is None:
            raise InputError(
                "uniform needs cards: it is for short starts, as whole deals are uniform already"
            )

    def __str__(self) -> str:
        name = "the hidden solitaire" if self.hidden else "the open solitaire"
        if not self.wrap:
            name += " without wrap"
        if self.cards is not None:
            name += f" from {self.cards} cards"
        if self.uniform:
            name += " with uniform face-down cards"
        if self.deals is not None:
            name += f" on the deals {brief(self.deals)}"
        if self.is_compact:
            name += " in the compact encoding"
        return name

    @property
    def is_compact(self) -> bool:
        """Whether observations and actions are in the compact encoding."""
        return self.encoding == "compact"

    @property
    def rules(self) -> dict[str, Any]:
        """The rule options, as `make_game` and the envs take them.

        `cards`, `uniform`, `deals` and `encoding` are left out at their defaults, which is how
        stored documents name the standard game.
        """
        options: dict[str, Any] = {"hidden": self.hidden, "wrap": self.wrap}
        if self.cards is not None:
            options["cards"] = self.cards
        if self.uniform:
            options["uniform"] = True
        if self.deals is not None:
            options["deals"] = self.deals
        if self.is_compact:
            options["encoding"] = self.encoding
        return options

    @property
    def standard(self) -> Self:
        return replace(self, cards=None, encoding="default", uniform=False, deals=None)

    def encodings(self) -> list[Self]:
        return [replace(self.standard, encoding=encoding) for encoding in ENCODINGS]

    @property
    def actions(self) -> int:
        return compact.ACTIONS if self.is_compact else rules.ACTIONS

    @property
    def observation_size(self) -> int:
        return compact.SIZE if self.is_compact else observation.SIZE

    @property
    def state_size(self) -> int:
        return rules.SIZE

    @Derived
    def adjacency(self) -> Booleans:
        """Which ranks may be played on which, as a new array of booleans [13, 13], ace first."""
        ranks = range(RANKS)
        return np.array(
            [[rules.adjacent(rank, hole, self.wrap) for hole in ranks] for rank in ranks]
        )

    def standard_actions(self, states: States) -> Integers:
        if not self.is_compact:
            return super().standard_actions(states)
        _, _, fans = compact.encode(self.checked(states), self.hidden, self.wrap)
        return fans.astype(np.int64)

    # The rules, on batches of states.

    def _first_invalid(self, states: States) -> int:
        return _find_invalid_state(states)

    def _initial(self, rngs: Rngs) -> States:
        states = np.empty((len(rngs), rules.SIZE), np.int8)
        every_game = np.ones(len(rngs), bool)
        if self.deals is None:
            starts.deal_batch(states, rngs, every_game, self.cards or starts.SHUFFLE, self.uniform)
        else:
            pool.deal_batch(states, rngs, every_game, pool.dealt_pool(self.deals).states)
        return states

    def _player(self, states: States) -> Integers:
        return np.zeros(len(states), np.int64)

    def _done(self, states: States) -> Booleans:
        _, masks = observation.encode(states, self.hidden, self.wrap)
        return masks[:, NO_MOVE] == 1

    def _step(self, states: States, actions: Actions, rewards: Floats, done: Booleans) -> int:
        if self.is_compact:
            actions = compact.translate(self.standard_actions(states), actions)
        return _check_and_step(states, self.wrap, actions, rewards, done)

    def _encode(self, states: States) -> tuple[Observations, Masks]:
        if self.is_compact:
            observations, masks, _ = compact.encode(states, self.hidden, self.wrap)
            return observations, masks
        return observation.encode(states, self.hidden, self.wrap)

    def _decode(self, observations: Observations) -> States:
        if self.is_compact:
            return compact.decode(observations)
        return observation.decode(observations)

    def _determinize(self, states: States, rngs: Rngs) -> None:
        scratch = np.empty(rules.SIZE, np.int8)
        determinize_batch(states, rngs, scratch)

    def _random_images(self, states: States, rng: np.random.Generator) -> tuple[States, Integers]:
        images, actions = symmetry.random_images(states, self.wrap, rng)
        if self.is_compact:
            actions = symmetry.compact_actions(states, images, actions, self.hidden, self.wrap)
        return images, actions

    def _key(self, states: States) -> Integers:
        keys = np.empty(len(states), np.int64)
        _hash_batch(states, self.wrap, keys)
        return keys

    # The game in people's terms.

    def positions(self, moves: Sequence[int], start: Board | int | None = None) -> list[Board]:
        board = start if isinstance(start, Board) else Board.deal(start)
        boards = [board]
        for fan in moves:
            board = board.play(fan, self.wrap)
            boards.append(board)
        return boards

    def as_seen(self, board: Board) -> Board:
        """The board with what the player cannot see turned face down."""
        return board.face_down() if self.hidden else board

    def render(self, position: Board, mode: str | None, highlight: Sequence[int] = ()) -> Any:
        return draw(self.name, self.as_seen(position), mode, wrap=self.wrap, highlight=highlight)

    def parse_move(self, word: str) -> int:
        letter = str(word).strip().lower()
        if len(letter) != 1 or letter not in FAN_NAMES:
            raise InputError(f"{brief(word)} is not a fan: use a to q")
        return FAN_NAMES.index(letter)

    def describe_move(self, position: Board, move: int) -> str:
        top_card = position.fans[move][-1]
        return f"{card_label(top_card)} from {self.describe_place(move)}"


@inline
def _is_valid(state: State) -> bool:
    """Whether a state is a position, and so is safe for the other kernels.

    It runs on every step, so it works on sets of places, and joins its findings without branches.
    """
    valid = 0 <= state[HOLE] < RANKS

    # No card lies under a gap.
    gaps = bits_equal(state, 0, CARDS, NO_CARD)
    under_gaps = (gaps << FANS) & _ALL_PLACES
    valid &= (under_gaps & ~gaps) == 0

    # Each rank's count covers its face-up cards, and fits in one deck.
    counted = 0
    face_up = 0
    for rank in range(RANKS):
        count = state[COUNTS + rank]
        showing = count_bits(bits_equal(state, 0, CARDS, rank))
        on_hole = rank == state[HOLE]
        valid &= (showing <= count) & (count + on_hole <= SUITS)
        counted += count
        face_up += showing

    # The totals agree, so every place holds a rank, a face-down card or nothing.
    face_down = count_bits(bits_equal(state, 0, CARDS, FACE_DOWN))
    valid &= counted == state[LEFT]
    valid &= counted == face_up + face_down
    valid &= counted + count_bits(gaps) == CARDS
    return valid


@kernel
def _find_invalid_state(states: States) -> int:
    """The index of the first row that is no position, or -1."""
    for index in range(len(states)):
        if not _is_valid(states[index]):
            return index
    return -1


@kernel
def _check_and_step(
    states: States, wrap: bool, fans: Actions, rewards: Floats, done: Booleans
) -> int:
    """Step each game in place. Returns the first with a bad state or move, or else STEPPED."""
    for index in range(len(states)):
        state = states[index]
        fan = fans[index]
        if not _is_valid(state):
            return index
        if rules.is_stuck(state, wrap):  # a finished game ignores its action
            done[index] = True
            continue
        if not 0 <= fan < FANS or not rules.can_play(state, fan, wrap):
            return index
        _, over = rules.step(state, fan, wrap)
        rewards[index] = 1
        done[index] = over
    return STEPPED


@kernel
def _hash_batch(states: States, wrap: bool, keys: Integers) -> None:
    """Hash each state so that positions which are alike by symmetry share a key.

    The ranks may run either way, so both ways are hashed, and the lesser kept. With wrap they may
    also begin anywhere, so they are counted from the hole's.
    """
    for index in range(len(states)):
        state = states[index]
        upwards = _hash(state, origin=state[HOLE] if wrap else ACE, direction=1)
        downwards = _hash(state, origin=state[HOLE] if wrap else KING, direction=-1)
        keys[index] = min(upwards, downwards)


@inline
def _hash(state: State, origin: int, direction: int) -> int:
    """Hash a state with its ranks counted from `origin`, upwards for 1 or downwards for -1."""
    # The hole, and the counts in base 8. Only the counts tell face-down cards apart.
    key = 1 + (state[HOLE] - origin) * direction
    for offset in range(RANKS):
        rank = (origin + offset * direction) % RANKS
        key = 8 * key + state[COUNTS + rank]
    key = mix(key)

    # Each fan in base 16. Their hashes are added up, so that their order does not matter.
    for fan in range(FANS):
        digits = 1
        for depth in range(DEPTH):
            card = rules.card(state, fan, depth)
            # FACE_DOWN and NO_CARD become 14 and 15, which are no ranks.
            digit = card % 16 if card < 0 else (card - origin) * direction % RANKS
            digits = 16 * digits + digit
        key += mix(digits)
    return key
