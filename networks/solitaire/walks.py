"""Counting the walks on the cycle of ranks that would use up the cards, by formula: no move is tried.

A walk's end and its net turns round the cycle fix how often it crosses each edge each way. The BEST theorem (van
Aardenne-Ehrenfest and de Bruijn, 1951) then counts these Eulerian trails as a sum over spanning trees: the edges by
which each rank is left for the last time. On a cycle a tree is all the edges but one, the cut, so it says in what order
the ranks run out. That lets us weigh it by whether each rank has a card that could be its last. The edges by which
ranks are first reached form a tree too, weighed in the same way.
"""

import math
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.rules import COUNTS, FACE_DOWN, FANS, RANKS, SUITS

_MOST_TURNS = SUITS + 1
_FACTORIALS = np.array([math.factorial(count) for count in range(4 * SUITS)], float)
_RECIPROCALS = 1 / _FACTORIALS
_SHARES = 1 / np.maximum(np.arange(SUITS + 1), 1)
_NEXT, _PREVIOUS = (
    np.roll(np.arange(RANKS), -1).astype(np.uint8),
    np.roll(np.arange(RANKS), 1).astype(np.uint8),
)
_CHANCE = np.array([1, 0.5, 0.25])  # a guess that a card is not held up by the 0, 1 or 2 in its way
_ALL_CARDS = np.uint8((1 << SUITS) - 1)
_LAST, _FIRST, _UP, _DOWN = 0, 1, 0, 1
ENDS, LAST_CUTS, FIRST_CUTS, UPWARDS, DOWNWARDS = range(5)


# One record, and not a tuple of arrays: the compiler then knows every shape, which spares most of the index arithmetic.
_WALKS = np.dtype(
    [
        (
            "sums",
            float,
            (DOWNWARDS + 1, RANKS),
        ),  # [ENDS to DOWNWARDS, rank or edge], of weighted walks
        (
            "blocks",
            np.uint8,
            (2, RANKS, RANKS),
        ),  # [last or first, rank, other]: its cards on, or under, that rank
        ("chances", float, (2, RANKS, SUITS)),  # [last or first, rank, card]
        (
            "free",
            float,
            (1 << SUITS,),
        ),  # one rank's weight, by the set of its cards that are not blocked
        ("weights", float, (2, RANKS, RANKS)),  # [up or down, rank, cut]
        ("tree_weights", float, (2, RANKS, RANKS)),  # [last or first, root, cut]
        ("crossings", float, (2, RANKS)),  # [up or down, edge]
        ("trees", float, (2, RANKS)),  # [last or first, cut]
        ("unused", float, (RANKS,)),  # [rank]: 1 if no walk visits it
        ("seen", np.int64, (RANKS,)),  # [rank]
    ],
    align=True,
)
Walks = Any


def new_walks() -> Walks:
    """Working space for `count_walks`."""
    return np.zeros(1, _WALKS)[0]


@kernel
def count_walks(state: Array, ends: int, budgets: Array, work: Walks) -> tuple[float, float]:
    """The number of walks, plain and weighted, for a state whose hole has rank 0. Fills in `work.sums`.

    `ends` and `budgets` come from `possible_ends`.
    """
    _list_cards(state, work)
    for kind in range(2):
        _weigh_ranks(state, kind, work)
        _weigh_trees(kind, work)
    work.sums[:] = 0
    orders, equal_cuts = _FACTORIALS[state[COUNTS]], 1
    for rank in range(1, RANKS):
        orders *= _FACTORIALS[max(state[COUNTS + rank] - 1, 0)]
        equal_cuts += state[COUNTS + rank] == 0
    plain = weighted = 0.0
    for end in range(RANKS):
        if ends >> end & 1:
            at_bottom = 0.0
            for card in range(SUITS):
                chance = work.chances[_LAST, end, card]
                at_bottom += chance * ((chance == 1) | (card >= work.seen[end]))
            scale = orders / equal_cuts
            plain += scale * _add_walks(
                end, budgets[end], scale * at_bottom / state[COUNTS + end], work
            )
            weighted += work.sums[ENDS, end]
    return plain, weighted


@inline
def _add_walks(end: int, budgets: Array, scale: float, work: Walks) -> float:
    """Add the weighted walks that end here to the sums. Returns their plain count, before scaling."""
    fewest, most = -_MOST_TURNS, _MOST_TURNS
    for edge in range(RANKS):
        fewest, most = (
            max(fewest, -budgets[edge] - (edge < end)),
            min(most, budgets[edge] - (edge < end)),
        )
    plain = weighted = weighted_turns = 0.0
    for turns in range(fewest + (fewest + budgets[RANKS - 1]) % 2, most + 1, 2):
        share = 1.0
        for edge in range(RANKS):
            upwards = (budgets[edge] + turns + (edge < end)) >> 1
            work.crossings[_UP, edge], work.crossings[_DOWN, edge] = (
                upwards,
                budgets[edge] - upwards,
            )
            share *= (
                _RECIPROCALS[np.uint64(upwards)] * _RECIPROCALS[np.uint64(budgets[edge] - upwards)]
            )
        plain_last, last = _sum_trees(_LAST, end, work)
        plain_first, first = _sum_trees(_FIRST, 0, work)
        plain += share * plain_last
        if last and first:
            share *= scale / plain_first
            weighted, weighted_turns = (
                weighted + share * last * first,
                weighted_turns + share * last * first * turns,
            )
            for edge in range(RANKS):
                work.sums[LAST_CUTS, edge] += share * first * work.trees[_LAST, edge]
                work.sums[FIRST_CUTS, edge] += share * last * work.trees[_FIRST, edge]
    work.sums[ENDS, end] = weighted
    for edge in range(RANKS):
        net_upwards = weighted_turns + weighted * (edge < end)
        work.sums[UPWARDS, edge] += (weighted * budgets[edge] + net_upwards) / 2
        work.sums[DOWNWARDS, edge] += (weighted * budgets[edge] - net_upwards) / 2
    return plain


@inline
def _sum_trees(kind: int, root: int, work: Walks) -> tuple[float, float]:
    """Plain and weighted. Ranks between the cut and the root lead up to it; the others lead down."""
    rising, falling = (_UP, _DOWN) if kind == _LAST else (_DOWN, _UP)
    product, cut = 1.0, _PREVIOUS[root]
    for _ in range(RANKS):
        work.trees[kind, cut] = product
        product *= work.crossings[rising, cut] + work.unused[cut]
        cut = _PREVIOUS[cut]
    product, cut, plain, weighted = 1.0, _NEXT[cut], 0.0, 0.0
    for _ in range(RANKS):
        trees = work.trees[kind, cut] * product
        work.trees[kind, cut] = trees * work.tree_weights[kind, root, cut]
        plain, weighted = plain + trees, weighted + work.trees[kind, cut]
        product *= work.crossings[falling, cut] + work.unused[_NEXT[cut]]
        cut = _NEXT[cut]
    return plain, weighted


@inline
def _list_cards(state: Array, work: Walks) -> None:
    work.seen[:] = 0
    work.chances[:] = 0
    work.blocks[:] = 0
    unseen, last, first = 0, 0.0, 0.0
    for fan in range(FANS):
        height = rules.height(state, fan)
        for depth in range(height):
            rank = rules.card(state, fan, depth)
            if rank == FACE_DOWN:
                unseen, last, first = (
                    unseen + 1,
                    last + _CHANCE[height - 1 - depth],
                    first + _CHANCE[depth],
                )
                continue
            card = work.seen[rank]
            for other in range(height):
                if other != depth and rules.card(state, fan, other) >= 0:
                    work.blocks[
                        _LAST if other > depth else _FIRST, rank, rules.card(state, fan, other)
                    ] |= 1 << card
            work.chances[_LAST, rank, card] = _CHANCE[height - 1 - depth]
            work.chances[_FIRST, rank, card] = _CHANCE[depth]
            work.seen[rank] += 1
    for rank in range(RANKS):
        work.unused[rank] = (state[COUNTS + rank] == 0) & (rank != 0)
        for card in range(work.seen[rank], state[COUNTS + rank]):
            work.chances[_LAST, rank, card], work.chances[_FIRST, rank, card] = (
                last / unseen,
                first / unseen,
            )


@inline
def _weigh_ranks(state: Array, kind: int, work: Walks) -> None:
    """A rank's last card cannot lie on a rank that runs out sooner, nor its first under one that is reached later."""
    for rank in range(RANKS):
        count = state[COUNTS + rank]
        work.free[0] = count == 0
        for card in range(SUITS):
            chance = work.chances[kind, rank, card] * _SHARES[count]
            for others in range(1 << card):
                work.free[others | 1 << card] = work.free[others] + chance
        below = above = np.uint8(rank)
        blocked_from_below = blocked_from_above = np.uint8(0)
        for _ in range(RANKS):
            blocked_from_below |= work.blocks[kind, rank, below]
            blocked_from_above |= work.blocks[kind, rank, above]
            work.weights[_UP, rank, _PREVIOUS[below]] = work.free[blocked_from_below ^ _ALL_CARDS]
            work.weights[_DOWN, rank, above] = work.free[blocked_from_above ^ _ALL_CARDS]
            below, above = _PREVIOUS[below], _NEXT[above]


@inline
def _weigh_trees(kind: int, work: Walks) -> None:
    """A tree weighs the product of its ranks' weights, from each side of the cut to just before the root."""
    for cut in range(RANKS):
        rank, product = _NEXT[cut], 1.0
        for _ in range(RANKS):
            work.tree_weights[kind, rank, cut] = product
            rank, product = _NEXT[rank], product * work.weights[_UP, rank, cut]
        rank, product = np.uint8(cut), 1.0
        for _ in range(RANKS):
            work.tree_weights[kind, rank, cut] *= product
            rank, product = _PREVIOUS[rank], product * work.weights[_DOWN, rank, cut]
