"""Counting the walks on the cycle of ranks that would use up the cards, by formula.

The ranks form a cycle, on which edge r joins rank r to the next. A walk starts at the hole's rank,
and visits each rank once for each of its cards. It is a win if the fans allow its order. No move
is tried here.

A walk's end and its net turns round the cycle fix how often it crosses each edge each way. The
BEST theorem (van Aardenne-Ehrenfest and de Bruijn, 1951) then counts these Eulerian trails as a
sum over spanning trees: the edges by which each rank is left for the last time.

On a cycle, a tree is all the edges but one, the cut, so it says in what order the ranks run out:
from the cut, on both sides, towards the root. That lets us weigh a tree by whether each rank has a
card that could be its last. The edges by which the ranks are first reached form a tree too, which
is weighed in the same way. The "plain" count has no weights.
"""

import math
from typing import Any

import numpy as np

from ...core.arrays import Integers, State
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.budgets import WRAP_EDGE
from ...envs.solitaire.rules import COUNTS, FACE_DOWN, FANS, RANKS, SUITS

# The two kinds of tree.
LAST = 0  # of each rank's last exit; its root is the walk's end
FIRST = 1  # of each rank's first entry; its root is the hole's rank

# The two ways round the cycle.
UP = 0
DOWN = 1

MOST_TURNS = SUITS + 1  # each turn round the cycle takes a card of every rank
_ALL_CARDS = np.uint8((1 << SUITS) - 1)  # a set of one rank's cards has a bit for each

# A guess at the chance that a card is not held up, by whether 0, 1 or 2 cards are in its way.
_CHANCE_UNHINDERED = np.array([1, 0.5, 0.25])

# Tables, in place of slower arithmetic. Unsigned indices, here and below, spare Numba's test for
# negative ones.
_FACTORIALS = np.array([math.factorial(count) for count in range(4 * SUITS)], float)
_INVERSE_FACTORIALS = 1 / _FACTORIALS
_SHARE_OF_ONE_CARD = 1 / np.maximum(np.arange(SUITS + 1), 1)  # by the cards left of its rank
NEXT = np.roll(np.arange(RANKS), -1).astype(np.uint8)
PREVIOUS = np.roll(np.arange(RANKS), 1).astype(np.uint8)

# One record, and not a tuple of arrays: the compiler then knows every shape, which spares most of
# the index arithmetic.
_WALKS = np.dtype(
    [
        # The results, each a sum over the weighted walks.
        ("ends", float, (RANKS,)),  # [rank]: those that end on it
        ("last_cuts", float, (RANKS,)),  # [edge]: those whose tree of last exits lacks it
        ("first_cuts", float, (RANKS,)),  # [edge]: those whose tree of first entries lacks it
        ("upwards", float, (RANKS,)),  # [edge]: their crossings of it, going up
        ("downwards", float, (RANKS,)),  # [edge]: the same, going down
        ("turns", float, (2 * MOST_TURNS + 1,)),  # [MOST_TURNS + turns]: those with so many, net
        # The weights, which `sum_walks` is given.
        ("rank_weights", float, (2, 2, RANKS, RANKS)),  # [kind, way to the root, rank, cut]
        ("at_bottom", float, (RANKS,)),  # [rank]: how many of its cards are at the bottom of a fan
        # From `_read_cards`. A rank's cards are numbered from 0, with the face-up ones first.
        ("face_up", np.int64, (RANKS,)),  # [rank]: how many of its cards are face up
        ("chances", float, (2, RANKS, SUITS)),  # [kind, rank, card]: of being last, or first
        # [kind, rank, other]: the set of its cards that lie on, or under, one of the other rank
        ("blocks", np.uint8, (2, RANKS, RANKS)),
        # From `_weigh_ranks`, `sum_walks` and `_weigh_trees`.
        ("set_weights", float, (1 << SUITS,)),  # [set of unblocked cards], for one rank
        ("unused", float, (RANKS,)),  # [rank]: 1 if no walk visits it
        ("tree_weights", float, (2, RANKS, RANKS)),  # [kind, root, cut]
        # For one end and one number of turns.
        ("crossings", float, (2, RANKS)),  # [way, edge]
        ("trees", float, (2, RANKS)),  # [kind, cut]: how many there are, weighted
    ],
    align=True,
)
Walks = Any  # a record of `_WALKS`, whose fields kernels read as attributes


def new_walks() -> Walks:
    """Room for the results and the working of `count_walks`."""
    return np.zeros(1, _WALKS)[0]


@kernel
def count_walks(state: State, ends: int, budgets: Integers, walks: Walks) -> tuple[float, float]:
    """Count the walks that would use up the cards.

    Args:
        state: [state size], turned so that the hole has rank 0.
        ends: a bit for each rank on which a walk may end, from `possible_ends`.
        budgets: [end, edge], how often each edge must be crossed, from `possible_ends`.
        walks: from `new_walks`. Its results are filled in.

    Returns:
        The number of walks, plain and weighted.
    """
    # Weigh each tree by how well the fans suit its order of the ranks.
    _read_cards(state, walks)
    for kind in range(2):
        _weigh_ranks(state, kind, walks)
    for rank in range(RANKS):
        walks.at_bottom[rank] = _cards_at_bottom(rank, walks)
    return sum_walks(state, ends, budgets, walks)


@kernel
def sum_walks(state: State, ends: int, budgets: Integers, walks: Walks) -> tuple[float, float]:
    """As `count_walks`, with the weights that `walks.rank_weights` and `walks.at_bottom` hold."""
    for kind in range(2):
        _weigh_trees(kind, walks)
    for rank in range(RANKS):
        walks.unused[rank] = (state[COUNTS + rank] == 0) & (rank != 0)

    walks.turns[:] = 0
    walks.ends[:] = 0
    walks.last_cuts[:] = 0
    walks.first_cuts[:] = 0
    walks.upwards[:] = 0
    walks.downwards[:] = 0

    # Sum over the ranks on which a walk may end.
    walks_per_tree = _walks_per_tree(state)
    plain_count = 0.0
    weighted_count = 0.0
    for end in range(RANKS):
        if (ends >> end) & 1:
            # The very last card must be at the bottom of its fan.
            weight = walks_per_tree * walks.at_bottom[end] / state[COUNTS + end]
            plain_count += walks_per_tree * _add_walks(end, budgets[end], weight, walks)
            weighted_count += walks.ends[end]
    return plain_count, weighted_count


@inline
def _walks_per_tree(state: State) -> float:
    """The BEST theorem's factor: the orders in which each rank's other exits could be taken."""
    orders = _FACTORIALS[state[COUNTS]]  # the hole's rank is left once more than it is entered
    equal_cuts = 1  # every cut in a stretch of used-up ranks gives the same tree
    for rank in range(1, RANKS):
        count = state[COUNTS + rank]
        orders *= _FACTORIALS[max(count - 1, 0)]
        equal_cuts += count == 0
    return orders / equal_cuts


@inline
def _cards_at_bottom(rank: int, walks: Walks) -> float:
    """How many of a rank's cards are at the bottom of a fan. A face-down card counts in part."""
    total = 0.0
    for card in range(SUITS):
        chance = walks.chances[LAST, rank, card]
        is_at_bottom = chance == 1
        is_face_down = card >= walks.face_up[rank]
        total += chance if is_at_bottom | is_face_down else 0.0
    return total


@inline
def _add_walks(end: int, budgets: Integers, weight: float, walks: Walks) -> float:
    """Add the walks that end on one rank to the results, each with this further weight.

    Returns their plain count, divided by `_walks_per_tree`.
    """
    plain_count = 0.0
    weighted_count = 0.0
    weighted_turns = 0.0
    fewest_turns, most_turns = _range_of_turns(end, budgets)
    for turns in range(fewest_turns, most_turns + 1, 2):
        share = _split_crossings(end, turns, budgets, walks)
        plain_last, weighted_last = _sum_trees(LAST, end, walks)
        plain_first, weighted_first = _sum_trees(FIRST, 0, walks)
        plain_count += share * plain_last

        if weighted_last and weighted_first:
            # The trees of last exits count the walks, so those of first entries are averaged.
            share *= weight / plain_first
            these_walks = share * weighted_last * weighted_first
            weighted_count += these_walks
            weighted_turns += these_walks * turns
            walks.turns[MOST_TURNS + turns] += these_walks
            for edge in range(RANKS):
                walks.last_cuts[edge] += share * weighted_first * walks.trees[LAST, edge]
                walks.first_cuts[edge] += share * weighted_last * walks.trees[FIRST, edge]

    walks.ends[end] = weighted_count
    for edge in range(RANKS):
        both_ways = weighted_count * budgets[edge]
        net_upwards = weighted_turns + weighted_count * _net_crossings(edge, end, 0)
        walks.upwards[edge] += (both_ways + net_upwards) / 2
        walks.downwards[edge] += (both_ways - net_upwards) / 2
    return plain_count


@inline
def _net_crossings(edge: int, end: int, turns: int) -> int:
    """How many more times a walk crosses an edge upwards than downwards."""
    return turns + 1 if edge < end else turns


@inline
def _range_of_turns(end: int, budgets: Integers) -> tuple[int, int]:
    """The fewest and the most net turns that the budgets allow. Every second number will do."""
    fewest = -MOST_TURNS
    most = MOST_TURNS
    for edge in range(RANKS):
        without_turns = _net_crossings(edge, end, 0)
        fewest = max(fewest, -budgets[edge] - without_turns)
        most = min(most, budgets[edge] - without_turns)

    # The turns are the net crossings of the wrap edge, so they are odd just when its budget is.
    fewest += (fewest + budgets[WRAP_EDGE]) % 2
    return fewest, most


@inline
def _split_crossings(end: int, turns: int, budgets: Integers, walks: Walks) -> float:
    """Fill in `walks.crossings`, by splitting each edge's budget between the two ways.

    The theorem tells apart crossings of one edge in one way, and we do not. Returns the share of
    its trails that are left as different walks.
    """
    share = 1.0
    for edge in range(RANKS):
        upwards = (budgets[edge] + _net_crossings(edge, end, turns)) >> 1
        downwards = budgets[edge] - upwards
        walks.crossings[UP, edge] = upwards
        walks.crossings[DOWN, edge] = downwards
        share *= _INVERSE_FACTORIALS[np.uint64(upwards)] * _INVERSE_FACTORIALS[np.uint64(downwards)]
    return share


@inline
def _sum_trees(kind: int, root: int, walks: Walks) -> tuple[float, float]:
    """Count the trees of one kind, plain and weighted, and fill in `walks.trees` for each cut.

    The ranks from the cut up to the root lead up to it, and the others lead down. Each rank may
    take any crossing of its edge, so the number of trees is a product. An unused rank has no
    crossing, and counts as 1.
    """
    # A last exit is a crossing towards the root, and a first entry is one away from it.
    way_below_root = UP if kind == LAST else DOWN
    way_above_root = DOWN if kind == LAST else UP

    # For each cut, the product over the ranks that lead up.
    product = 1.0
    cut = PREVIOUS[root]
    for _ in range(RANKS):
        walks.trees[kind, cut] = product
        product *= walks.crossings[way_below_root, cut] + walks.unused[cut]
        cut = PREVIOUS[cut]

    # Times the product over the ranks that lead down.
    plain_count = 0.0
    weighted_count = 0.0
    product = 1.0
    cut = NEXT[cut]  # the edge just above the root
    for _ in range(RANKS):
        trees = walks.trees[kind, cut] * product
        weighted_trees = trees * walks.tree_weights[kind, root, cut]
        walks.trees[kind, cut] = weighted_trees
        plain_count += trees
        weighted_count += weighted_trees
        product *= walks.crossings[way_above_root, cut] + walks.unused[NEXT[cut]]
        cut = NEXT[cut]
    return plain_count, weighted_count


@inline
def _read_cards(state: State, walks: Walks) -> None:
    """Note each card's chance of being the last or the first of its rank, and what blocks it."""
    walks.face_up[:] = 0
    walks.chances[:] = 0
    walks.blocks[:] = 0

    face_down_count = 0
    face_down_last = 0.0
    face_down_first = 0.0
    for fan in range(FANS):
        height = rules.height(state, fan)
        for depth in range(height):
            # The cards under it stand in the way of its being last, and those on it of being first.
            chance_last = _CHANCE_UNHINDERED[height - 1 - depth]
            chance_first = _CHANCE_UNHINDERED[depth]
            rank = rules.card(state, fan, depth)
            if rank == FACE_DOWN:
                face_down_count += 1
                face_down_last += chance_last
                face_down_first += chance_first
                continue

            card = walks.face_up[rank]
            walks.face_up[rank] += 1
            walks.chances[LAST, rank, card] = chance_last
            walks.chances[FIRST, rank, card] = chance_first
            for other_depth in range(height):
                other_rank = rules.card(state, fan, other_depth)
                if other_depth != depth and other_rank >= 0:
                    kind = LAST if other_depth > depth else FIRST
                    walks.blocks[kind, rank, other_rank] |= 1 << card

    for rank in range(RANKS):
        count = state[COUNTS + rank]
        # An unseen card may be in any face-down place, so it gets their average.
        for card in range(walks.face_up[rank], count):
            walks.chances[LAST, rank, card] = face_down_last / face_down_count
            walks.chances[FIRST, rank, card] = face_down_first / face_down_count


@inline
def _weigh_ranks(state: State, kind: int, walks: Walks) -> None:
    """Fill in `walks.rank_weights`: the chance that a rank's last, or first, card suits a cut.

    A rank's last card cannot lie on a rank that runs out sooner, nor its first card under one that
    is reached later. Either way, those are the ranks between it and the cut.
    """
    for rank in range(RANKS):
        _weigh_sets_of_cards(state, kind, rank, walks)

        # Move the cut away from the rank, on both sides, and gather the cards that become blocked.
        below = np.uint8(rank)
        above = np.uint8(rank)
        blocked_from_below = np.uint8(0)
        blocked_from_above = np.uint8(0)
        for _ in range(RANKS):
            blocked_from_below |= walks.blocks[kind, rank, below]
            blocked_from_above |= walks.blocks[kind, rank, above]
            weight_leading_up = walks.set_weights[blocked_from_below ^ _ALL_CARDS]
            weight_leading_down = walks.set_weights[blocked_from_above ^ _ALL_CARDS]
            walks.rank_weights[kind, UP, rank, PREVIOUS[below]] = weight_leading_up
            walks.rank_weights[kind, DOWN, rank, above] = weight_leading_down
            below = PREVIOUS[below]
            above = NEXT[above]


@inline
def _weigh_sets_of_cards(state: State, kind: int, rank: int, walks: Walks) -> None:
    """Fill in `walks.set_weights`: the rank's weight if just that set of its cards is unblocked."""
    count = state[COUNTS + rank]
    walks.set_weights[0] = count == 0  # a used-up rank needs no card, so it weighs 1
    for card in range(SUITS):
        chance = walks.chances[kind, rank, card] * _SHARE_OF_ONE_CARD[count]
        card_bit = 1 << card
        for earlier_cards in range(card_bit):
            walks.set_weights[earlier_cards | card_bit] = walks.set_weights[earlier_cards] + chance


@inline
def _weigh_trees(kind: int, walks: Walks) -> None:
    """Fill in `walks.tree_weights`: the product of the weights of all ranks but the root."""
    for cut in range(RANKS):
        # The ranks that lead up, from just above the cut to just below the root.
        product = 1.0
        root = NEXT[cut]
        for _ in range(RANKS):
            walks.tree_weights[kind, root, cut] = product
            product *= walks.rank_weights[kind, UP, root, cut]
            root = NEXT[root]

        # The ranks that lead down, from just below the cut to just above the root.
        product = 1.0
        root = np.uint8(cut)
        for _ in range(RANKS):
            walks.tree_weights[kind, root, cut] *= product
            product *= walks.rank_weights[kind, DOWN, root, cut]
            root = PREVIOUS[root]
