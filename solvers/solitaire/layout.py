"""A position as the solver's search reads it, with all that can be worked out beforehand.

Card `4 * rank + n` is the nth card of that rank, and a set of cards has a bit for each. A set of
ranks has a bit for each rank. A card's *pile* is the card and those under it.

A win is a walk round the cycle of ranks, and an *end* is a rank on which it may finish.
envs/solitaire/budgets.py explains the cycle's edges, and each end's budget of crossings for them.
"""

from typing import NamedTuple

import numpy as np

from ...core.arrays import Array, Floats, Integers, Rngs, State
from ...core.bits import count_bits, lowest_bit
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.budgets import ALL_RANKS, possible_ends
from ...envs.solitaire.rules import CARDS, COUNTS, DEPTH, FANS, HOLE, LEFT, NO_CARD, RANKS, SUITS

# A list of small numbers, such as ranks or counts, is packed into one integer, four bits to each.
NIBBLE = 4
_NIBBLE_MASK = (1 << NIBBLE) - 1

_MOST_CROSSINGS = 2 * SUITS + 1  # of one edge: into and out of four cards, and out of the hole

# A key is a number in mixed radix, as `_weigh_cards` explains. Its lowest digit is the hole's rank.
_FAN_WEIGHTS = RANKS * DEPTH ** np.arange(FANS, dtype=np.int64)
_FIRST_RANK_WEIGHT = RANKS * DEPTH**FANS
# The most keys that one position can need. That is when the 17 bottom cards are spread over all 13
# ranks: nine ranks with one, whose digit has two values, and four with two, whose digit has three.
KEY_SPAN = _FIRST_RANK_WEIGHT * 2**9 * 3**4


def _record(*fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int64) for field in fields], align=True)


_CARD = _record(
    "fan",
    "buries",  # how many cards lie under it
    "uncovers",  # the set of the one card just under it, or the empty set
    "pile",  # the packed ranks from it downwards, its own lowest
    "dominators",  # the set of cards of its rank that are at least as good to play
    "weight",  # what playing it adds to a position's key
    "finishers",  # if it is played and none of this set of cards is left...
    "ends_at_stake",  # ...then this set of ends is no longer possible
)
_NODE = _record(
    "rank",  # on the hole
    "left",  # the set of cards in the fans
    "tops",  # the set of their top cards
    "key",  # the weights of the cards played, added up
    "crossed",  # how often each edge has been crossed, packed
    "ends",  # the set of ends that are still possible
    "cut",  # the set of ends that have used up some edge, so that their cycle is now a path
    "untried",  # the set of moves still to try
    "card",  # the move being tried
)
_STATUS = _record(
    "backwards",  # whether the game is being played in reverse
    "first_key",  # of those that this search may put in the transposition table
    "goal",  # how long a line is wanted
    "must_win",  # whether a shorter line is of no use
    "depth",  # where the search paused
    "nodes",  # searched so far
    "next_restart",  # at this many nodes
    "longest",  # the length of the longest line found
)


class Workspace(NamedTuple):
    """All that one search remembers, apart from its transposition table.

    Attributes:
        cards: [card], records as in `_CARD`.
        neighbours: [rank], the set of cards that may follow it.
        budgets: [end, edge], at the root.
        ends_by_budget: [edge, crossings], the set of ends whose budget for the edge is that many.
        mean_budgets: [edge], over the possible ends.
        path: [depth], the nodes from the root to the one being searched, as in `_NODE`.
        line: [depth], the fans of the longest line found.
        status: [1], a record as in `_STATUS`.
        rng_state: [1], for the noise in the order of moves.
    """

    cards: Array
    neighbours: Integers
    budgets: Integers
    ends_by_budget: Integers
    mean_budgets: Floats
    path: Array
    line: Integers
    status: Array
    rng_state: Rngs


def new_workspace() -> Workspace:
    """An empty workspace, which `lay_out` can fill again and again."""
    return Workspace(
        cards=np.zeros(RANKS * SUITS, _CARD),
        neighbours=np.zeros(RANKS, np.int64),
        budgets=np.zeros((RANKS, RANKS), np.int64),
        ends_by_budget=np.zeros((RANKS, _MOST_CROSSINGS + 1), np.int64),
        mean_budgets=np.zeros(RANKS),
        path=np.zeros(CARDS + 1, _NODE),
        line=np.zeros(CARDS, np.int64),
        status=np.zeros(1, _STATUS),
        rng_state=np.zeros(1, np.uint64),
    )


@inline
def of_rank(rank: int) -> int:
    """The set of the four cards of a rank."""
    return 0b1111 << (SUITS * rank)


@inline
def nibble(packed: int, index: int) -> int:
    """One number of a packed list."""
    return (packed >> (NIBBLE * index)) & _NIBBLE_MASK


@kernel
def is_open_position(state: State) -> bool:
    """Whether a state is one that the rules could hold, with every card face up."""
    if not 0 <= state[HOLE] < RANKS:
        return False

    counts = 0  # by rank, packed, since a kernel cannot allocate
    left = 0
    for place in range(CARDS):
        rank = state[place]
        if rank == NO_CARD:
            continue
        is_under_a_gap = place >= FANS and state[place - FANS] == NO_CARD
        if not 0 <= rank < RANKS or is_under_a_gap:
            return False
        counts += 1 << (NIBBLE * rank)
        left += 1
        on_hole = rank == state[HOLE]
        if nibble(counts, rank) + on_hole > SUITS:
            return False

    for rank in range(RANKS):
        if state[COUNTS + rank] != nibble(counts, rank):
            return False
    return state[LEFT] == left


@kernel
def lay_out(state: State, wrap: bool, backwards: bool, first_key: int, work: Workspace) -> None:
    """Describe the cards of a position, and make it the root of a search.

    Args:
        state: one that passes `is_open_position`.
        wrap: whether ace and king are one rank apart.
        backwards: turn each fan over. A line then starts with a win's last card, and must finish
            next to the hole's rank. Read in reverse, such a line is a win.
        first_key: the search uses `KEY_SPAN` keys from here on. It must be above zero, which marks
            an empty slot of the transposition table.
        work: filled in.
    """
    status = work.status[0]
    status.backwards = backwards
    status.first_key = first_key

    root = work.path[0]
    root.rank = state[HOLE]
    root.key = 0
    root.crossed = 0

    _find_neighbours(wrap, work.neighbours)
    bottoms = _number_cards(state, backwards, work)
    _find_dominators(root.left, work.cards)
    _weigh_cards(bottoms, work.cards)
    _find_finishers(bottoms, backwards, work)
    _tabulate_budgets(state, wrap, work)

    if backwards:
        # The hole's own card is never played, but the walk must not leave its rank behind.
        root.left |= 1 << lowest_bit(of_rank(root.rank) & ~root.left)


@inline
def _find_neighbours(wrap: bool, neighbours: Integers) -> None:
    for rank in range(RANKS):
        neighbours[rank] = 0
        above = (rank + 1) % RANKS
        below = (rank + RANKS - 1) % RANKS
        for other in (above, below):
            if rules.adjacent(other, rank, wrap):
                neighbours[rank] |= of_rank(other)


@inline
def _number_cards(state: State, backwards: bool, work: Workspace) -> int:
    """Number the cards, and give the root its sets of them. Returns the set of bottom cards."""
    left = 0
    tops = 0
    bottoms = 0
    for fan in range(FANS):
        height = rules.height(state, fan)
        under = 0
        pile = 0
        for buries in range(height):  # from the bottom up
            depth = buries if backwards else height - 1 - buries
            rank = rules.card(state, fan, depth)
            number = lowest_bit(of_rank(rank) & ~left)  # the first of its rank not yet given out
            pile = (pile << NIBBLE) | rank

            card = work.cards[number]
            card.fan = fan
            card.buries = buries
            card.uncovers = under
            card.pile = pile

            left |= 1 << number
            if buries == 0:
                bottoms |= 1 << number
            under = 1 << number
        tops |= under

    root = work.path[0]
    root.left = left
    root.tops = tops
    return bottoms


@inline
def _find_dominators(left: int, cards: Array) -> None:
    """Find, for each card, the others whose piles start with all the ranks of its own pile.

    While such a card is on top, only that one need be tried. In any line, let the longer pile take
    the earlier turn at each depth: the same ranks are played, and legally. Of two piles that are
    just alike, the card with the lower number goes first, so they never rule each other out.
    """
    for number in range(RANKS * SUITS):
        card = cards[number]
        pile_mask = (1 << (NIBBLE * (card.buries + 1))) - 1  # as many ranks as its pile has
        first_of_rank = number - number % SUITS
        dominators = 0
        for other_number in range(first_of_rank, first_of_rank + SUITS):
            other = cards[other_number]
            starts_alike = (other.pile & pile_mask) == card.pile
            is_longer = other.buries > card.buries
            wins_tie = (other.buries == card.buries) & (other_number < number)
            dominators |= (starts_alike & (is_longer | wins_tie)) << other_number
        card.dominators = dominators & left  # other records are left over from earlier positions


@inline
def _weigh_cards(bottoms: int, cards: Array) -> None:
    """Weigh the cards so that a key names a position exactly.

    A key's digits are the hole's rank, how many upper cards have gone from each fan, and how many
    bottom cards have gone of each rank. Which bottom cards those were does not matter: once bare,
    two of one rank are interchangeable.
    """
    rank_weight = _FIRST_RANK_WEIGHT
    for rank in range(RANKS):
        for number in range(SUITS * rank, SUITS * (rank + 1)):
            card = cards[number]
            card.weight = _FAN_WEIGHTS[card.fan] if card.buries > 0 else rank_weight
        rank_weight *= count_bits(bottoms & of_rank(rank)) + 1


@inline
def _find_finishers(bottoms: int, backwards: bool, work: Workspace) -> None:
    """A line's last card lies at the bottom of a fan, so each end needs such a card to be left."""
    hole = work.path[0].rank
    for number in range(RANKS * SUITS):
        card = work.cards[number]
        rank = number // SUITS
        if backwards:  # every line must finish next to the hole
            card.finishers = bottoms & work.neighbours[hole]
            card.ends_at_stake = ALL_RANKS
        else:
            card.finishers = bottoms & of_rank(rank)
            card.ends_at_stake = 1 << rank


@inline
def _tabulate_budgets(state: State, wrap: bool, work: Workspace) -> None:
    """Find the root's ends, and file them by budget, so that one look-up checks them all.

    A win read backwards crosses the same edges, so both directions have the same budgets.
    """
    root = work.path[0]
    root.ends = possible_ends(state, wrap, work.budgets)
    root.cut = 0
    for edge in range(RANKS):
        for crossings in range(_MOST_CROSSINGS + 1):
            work.ends_by_budget[edge, crossings] = 0

        total = 0
        for end in range(RANKS):
            if (root.ends >> end) & 1:
                budget = work.budgets[end, edge]
                work.ends_by_budget[edge, budget] |= 1 << end
                total += budget
        work.mean_budgets[edge] = total / max(count_bits(root.ends), 1)
        root.cut |= work.ends_by_budget[edge, 0]
