"""A position as the solver's search reads it: sets of cards as bits, and all that can be worked out beforehand.

Each rank has four bits, so card `4 * rank + n` is the nth card of that rank. Sets of ranks have one bit for each.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.bits import count_bits, lowest_bit
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.budgets import ALL_RANKS, possible_ends
from ...envs.solitaire.rules import CARDS, COUNTS, FANS, HOLE, LEFT, NO_CARD, RANKS, SUITS

MOST_CROSSINGS = 2 * SUITS + 1
KEY_SPAN = (
    3**FANS * 2**9 * 3**4 * RANKS
)  # the most keys of one position: 17 bottom cards, spread over all 13 ranks
_FAN_WEIGHTS = RANKS * 3 ** np.arange(FANS, dtype=np.int64)


def _record(*fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int64) for field in fields], align=True)


_CARD = _record(
    "fan",
    "buries",  # how many cards lie under it
    "uncovers",  # the set of the one card just under it, or the empty set
    "pile",  # the ranks from it downwards, four bits each
    "dominators",  # the cards of its rank that are at least as good to play
    "weight",  # its share of a position's key
    "finishers",  # when it is played and none of these cards is left...
    "finishes",  # ...these ends are no longer possible
)
_NODE = _record(
    "rank",  # on the hole
    "left",
    "tops",
    "key",  # the weights of the cards played, added up
    "crossed",  # how often each edge has been crossed, four bits each
    "ends",  # the ranks on which a win could still end
    "cut",  # the ends that have used up some edge, so that their cycle is now a path
    "untried",
    "card",  # being tried
)
_STATUS = _record(
    "depth", "nodes", "next_restart", "best", "goal", "must_win", "backwards", "first_key"
)


class Workspace(NamedTuple):
    """All that one search remembers, apart from its transposition table."""

    cards: Array
    neighbours: Array  # [rank]: the cards that may follow it
    budgets: Array  # [end, edge], at the root
    spent: Array  # [edge, crossings]: the ends whose budget for the edge is just that many
    mean_budgets: Array  # [edge], over the possible ends
    path: Array  # the nodes from the root to the one being searched
    line: Array  # the fans of the longest line found
    status: Array
    rng_state: Array


def new_workspace() -> Workspace:
    return Workspace(
        cards=np.zeros(RANKS * SUITS, _CARD),
        neighbours=np.zeros(RANKS, np.int64),
        budgets=np.zeros((RANKS, RANKS), np.int64),
        spent=np.zeros((RANKS, MOST_CROSSINGS + 1), np.int64),
        mean_budgets=np.zeros(RANKS),
        path=np.zeros(CARDS + 1, _NODE),
        line=np.zeros(CARDS, np.int64),
        status=np.zeros(1, _STATUS),
        rng_state=np.zeros(1, np.uint64),
    )


@inline
def of_rank(rank: int) -> int:
    return 0b1111 << SUITS * rank


@kernel
def is_open_position(state: Array) -> bool:
    """Whether the state is one that the rules could hold, with every card face up."""
    if not 0 <= state[HOLE] < RANKS:
        return False
    counts = left = 0  # four bits for each rank
    for place in range(CARDS):
        rank = state[place]
        if rank != NO_CARD:
            if not 0 <= rank < RANKS or (place >= FANS and state[place - FANS] == NO_CARD):
                return False
            counts, left = counts + (1 << 4 * rank), left + 1
            if (counts >> 4 * rank & 0b1111) + (rank == state[HOLE]) > SUITS:
                return False
    for rank in range(RANKS):
        if state[COUNTS + rank] != counts >> 4 * rank & 0b1111:
            return False
    return state[LEFT] == left


@kernel
def lay_out(state: Array, wrap: bool, backwards: bool, first_key: int, work: Workspace) -> None:
    """Describe the cards, and make the root node. Its search uses `KEY_SPAN` keys from `first_key` on.

    Backwards, each fan is turned over: the line starts with a win's last card, and must finish next to the hole.
    """
    root, status = work.path[0], work.status[0]
    root.rank, root.key, root.crossed = state[HOLE], 0, 0
    status.backwards, status.first_key = backwards, first_key
    for rank in range(RANKS):
        work.neighbours[rank] = 0
        for other in ((rank + 1) % RANKS, (rank + RANKS - 1) % RANKS):
            work.neighbours[rank] |= of_rank(other) if rules.adjacent(other, rank, wrap) else 0
    bottoms = _number_cards(state, backwards, work)
    _find_dominators(root.left, work.cards)
    _weigh_cards(bottoms, work.cards)
    _tabulate_budgets(state, wrap, work)
    for number in range(RANKS * SUITS):  # a line's last card is the bottom card of a fan
        card, rank = work.cards[number], number // SUITS
        card.finishers = bottoms & (work.neighbours[root.rank] if backwards else of_rank(rank))
        card.finishes = ALL_RANKS if backwards else 1 << rank
    if backwards:
        root.left |= 1 << lowest_bit(
            of_rank(root.rank) & ~root.left
        )  # never on top, but not to be stranded either


@inline
def _number_cards(state: Array, backwards: bool, work: Workspace) -> int:
    """Give each card its bit, and return the set of bottom cards."""
    left = tops = bottoms = 0
    for fan in range(FANS):
        height, under, pile = rules.height(state, fan), 0, 0
        for buries in range(height):
            rank = rules.card(state, fan, buries if backwards else height - 1 - buries)
            number = lowest_bit(of_rank(rank) & ~left)
            pile = pile << 4 | rank
            card = work.cards[number]
            card.fan, card.buries, card.uncovers, card.pile = fan, buries, under, pile
            under = 1 << number
            left |= under
            bottoms |= under if buries == 0 else 0
        tops |= under
    work.path[0].left, work.path[0].tops = left, tops
    return bottoms


@inline
def _find_dominators(left: int, cards: Array) -> None:
    """Dominance pruning: a card can wait for another whose pile starts with the same ranks as its whole pile.

    In any line, let the longer pile take the earlier turn at each depth: the same ranks are played, and legally.
    Of two piles that are just alike, the one with the lower number goes first.
    """
    for number in range(RANKS * SUITS):
        card, first = cards[number], number - number % SUITS
        card.dominators = 0
        for other in range(first, first + SUITS):
            buries = cards[other].buries
            starts_alike = cards[other].pile & ((16 << 4 * card.buries) - 1) == card.pile
            goes_first = (buries > card.buries) | ((buries == card.buries) & (other < number))
            card.dominators |= (starts_alike & goes_first) << other & left


@inline
def _weigh_cards(bottoms: int, cards: Array) -> None:
    """Make a key a number in mixed radix, so that it names a position exactly.

    Its digits are the hole's rank, the upper cards played from each fan, and the bottom cards played of each rank.
    Which bottom cards those were does not matter: once bare, two of one rank are interchangeable.
    """
    rank_weight = RANKS * 3**FANS
    for rank in range(RANKS):
        for number in range(SUITS * rank, SUITS * (rank + 1)):
            card = cards[number]
            card.weight = _FAN_WEIGHTS[card.fan] if card.buries else rank_weight
        rank_weight *= count_bits(bottoms & of_rank(rank)) + 1


@inline
def _tabulate_budgets(state: Array, wrap: bool, work: Workspace) -> None:
    root = work.path[0]
    root.ends, root.cut = possible_ends(state, wrap, work.budgets), 0
    for edge in range(RANKS):
        total = 0
        for crossings in range(MOST_CROSSINGS + 1):
            work.spent[edge, crossings] = 0
        for end in range(RANKS):
            if root.ends >> end & 1:
                work.spent[edge, work.budgets[end, edge]] |= 1 << end
                total += work.budgets[end, edge]
        work.mean_budgets[edge] = total / max(count_bits(root.ends), 1)
        root.cut |= work.spent[edge, 0]
