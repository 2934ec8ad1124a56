"""What the solitaire's networks read: features of each rank, a summary, and each fan's ranks.

Ranks are counted from the hole's, since the rules look alike from every rank. Many features come
from walks.py, which counts the orders of ranks that would use up the cards. No move is tried.

Each feature is scaled to be about 1 in size. Their order and scales are fixed by the weights that
have been trained on them.
"""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Integers, State, States
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.budgets import possible_ends
from ...envs.solitaire.rules import (
    CARDS,
    COUNTS,
    DEPTH,
    FACE_DOWN,
    FANS,
    HOLE,
    LEFT,
    RANKS,
    SIZE,
    SUITS,
)
from .walks import Walks, count_walks, new_walks

# The columns of a rank's features.
_CARDS_BY_PLACE = 0  # six columns: its cards at each depth of a fan of height 1, 2 and 3
_CARDS_OF_RANK = 6  # how many are left, seen or not: how often play must still come here
_USED_UP = 7  # none is left, so play cannot pass through this rank
_ON_TOP = 8  # one of its cards is on top of a fan, ready to be played
_CAN_END = 9  # the edge budgets allow a win to end on it
_ENDING_SHARE = 10  # the share of the walks that end on it: whether to save one of its cards
_EDGE_ABOVE = 11  # five columns, as below, for the edge to the next rank
_EDGE_BELOW = 16  # the same for the edge to the previous rank
RANK_FEATURES = 21

# The five columns of an edge. Each is an average over the weighted walks.
_CROSSINGS_OUT = 0  # how often it must still be crossed away from this rank
_CROSSINGS_IN = 1  # and towards it
_LAST_CUT = 2  # whether the ranks run out starting from here
_FIRST_CUT = 3  # whether the ranks round here are the last to be reached
_SCARCITY = 4  # how near it is to having no crossings left, when a step over it would lose

# The columns of the summary.
_FANS_BY_HEIGHT = 0  # four columns: how many fans hold 0, 1, 2 and 3 cards
_TOP_FACE_DOWN = 4  # the move has uncovered a card that is yet to be seen, and may be playable
_UNDER_FACE_DOWN = 5  # how many more cards lie under that one
_CARDS_LEFT = 6  # the stage of the game
_STUCK = 7  # no card that can be seen is playable
_LOG_WALKS = 8  # how much freedom the counts of the ranks leave
_LOG_MEAN_WEIGHT = 9  # how well the order of the cards in the fans suits those walks
LOG_WEIGHTED_WALKS = 10  # both together, which is a fair value with no learning at all
NO_WALK = 11  # no walk has any weight, so the position is lost
_BREAK_COSINE = 12  # without wrap, where the cycle is broken between king and ace, as an angle
_BREAK_SINE = 13  # which side of the hole that is
_BREAK_DOUBLE_COSINE = 14  # of twice the angle, which tells near from far more sharply
SUMMARY_FEATURES = 15

# What one fan or one card adds to its count.
_FAN_UNIT = 0.2
_CARD_UNIT = 0.7
# The counts of walks span many orders of magnitude, so their logarithms are divided by this.
_LOG_SCALE = 3
# How much the scaled logarithm of the walks usually grows, from no cards to a whole deck. Their
# mean weight shrinks about as much.
_LOG_TREND = 6
# The rare flags are larger than 1, so that they stand out.
_STUCK_FLAG = 2
_NO_WALK_FLAG = 3


class Features(NamedTuple):
    """A batch of positions, as the networks read it."""

    states: States  # [games, state size], with the ranks counted from the hole's
    ranks: Floats  # [games, 13, RANK_FEATURES]
    summary: Floats  # [games, SUMMARY_FEATURES]


class CardEdges(NamedTuple):
    """Each face-up card of a batch, as an edge from its rank and depth to its fan."""

    places: Integers  # [cards], an index into a flattened [games, ranks, depths]
    fans: Integers  # [cards], an index into a flattened [games, fans]


def describe_ranks(states: States, wrap: bool) -> Features:
    """The features of `states` [games, state size], which show only what the player sees.

    A won game has no walks to count, so some of its features are NaN. Callers must not use them.
    """
    game_count = len(states)
    features = Features(
        states=np.empty((game_count, SIZE), np.int8),
        ranks=np.zeros((game_count, RANKS, RANK_FEATURES), np.float32),
        summary=np.zeros((game_count, SUMMARY_FEATURES), np.float32),
    )
    budgets = np.empty((RANKS, RANKS), np.int64)
    _describe(states, wrap, budgets, new_walks(), features.states, features.ranks, features.summary)
    return features


def card_edges(states: States) -> CardEdges:
    """The edges for the face-up cards of `states` [games, state size]."""
    places = np.empty(len(states) * CARDS, np.int64)
    fans = np.empty(len(states) * CARDS, np.int64)
    count = _list_card_edges(states, places, fans)
    return CardEdges(places=places[:count], fans=fans[:count])


@kernel
def _list_card_edges(states: States, places: Integers, fans: Integers) -> int:
    """Fill in `places` and `fans`, and return the number of edges.

    For speed there is no branch: every entry is written, and the count moves past it only if it is
    a face-up card.
    """
    count = 0
    for game in range(len(states)):
        for depth in range(DEPTH):
            for fan in range(FANS):
                rank = rules.card(states[game], fan, depth)
                places[count] = (game * RANKS + rank) * DEPTH + depth
                fans[count] = game * FANS + fan
                count += rank >= 0
    return count


@kernel
def _describe(
    states: States,
    wrap: bool,
    budgets: Integers,
    walks: Walks,
    turned_states: States,
    ranks: Floats,
    summaries: Floats,
) -> None:
    """Fill in `turned_states`, and `ranks` and `summaries`, which start as zeros.

    `budgets` and `walks` are scratch.
    """
    for game in range(len(states)):
        state = turned_states[game]
        direction = turn_to_hole(states[game], state)

        # The walks are always counted with wrap, since the turned ranks no longer show the break.
        ends = possible_ends(state, True, budgets)
        counts = count_walks(state, ends, budgets, walks)

        describe_position(state, ends, walks, counts, ranks[game], summaries[game])
        if not wrap:
            describe_break(states[game, HOLE], direction, summaries[game])


@inline
def turn_to_hole(state: State, turned: State) -> int:
    """Write into `turned` the position with the hole's rank as 0. Returns the way it counts."""
    direction = _direction_of_more_cards(state)
    _count_ranks_from_hole(state, direction, turned)
    return direction


@inline
def describe_position(
    state: State,
    ends: int,
    walks: Walks,
    counts: tuple[float, float],
    ranks: Floats,
    summary: Floats,
) -> None:
    """Fill in a turned state's features, from its walks and their plain and weighted counts."""
    plain_count, weighted_count = counts
    _describe_fans(state, ranks, summary)
    for rank in range(RANKS):
        _describe_rank(state, rank, ends, walks, weighted_count, ranks[rank])
    _summarize(state, plain_count, weighted_count, summary)


@inline
def _steps_from_hole(rank: int, hole: int, direction: int) -> int:
    """How many steps lead from the hole's rank to this one, going one way round the cycle."""
    steps = (rank - hole) * direction
    return steps + RANKS if steps < 0 else steps


@inline
def _direction_of_more_cards(state: State) -> int:
    """1 if the cards lie mostly just above the hole's rank, and -1 if just below.

    Counting the ranks in this direction makes a position and its mirror image look alike.
    """
    lean = 0
    for place in range(CARDS):
        steps = _steps_from_hole(state[place], state[HOLE], 1)
        side = RANKS - 2 * steps  # positive above the hole, and greatest next to it
        nearness_to_top = DEPTH - place // FANS
        takes_a_side = (state[place] >= 0) & (steps > 0)
        lean += side * nearness_to_top if takes_a_side else 0
    return 1 if lean >= 0 else -1


@inline
def _count_ranks_from_hole(state: State, direction: int, turned: State) -> None:
    """Write into `turned` the same position, with the hole's rank as rank 0."""
    hole = state[HOLE]
    for place in range(CARDS):
        card = state[place]
        turned[place] = _steps_from_hole(card, hole, direction) if card >= 0 else card
    for rank in range(RANKS):
        turned[COUNTS + _steps_from_hole(rank, hole, direction)] = state[COUNTS + rank]
    turned[HOLE] = 0
    turned[LEFT] = state[LEFT]


@inline
def _describe_fans(state: State, ranks: Floats, summary: Floats) -> None:
    """Fill in what can be read straight from the fans."""
    for fan in range(FANS):
        height = rules.height(state, fan)
        summary[_FANS_BY_HEIGHT + height] += _FAN_UNIT

        places_in_lower_fans = height * (height - 1) // 2
        for depth in range(height):
            rank = rules.card(state, fan, depth)
            if rank != FACE_DOWN:
                ranks[rank, _CARDS_BY_PLACE + places_in_lower_fans + depth] += _CARD_UNIT
                if depth == 0:
                    ranks[rank, _ON_TOP] = 1
            elif depth == 0:
                summary[_TOP_FACE_DOWN] = 1
                summary[_UNDER_FACE_DOWN] = height - 1


@inline
def _describe_rank(
    state: State, rank: int, ends: int, walks: Walks, weighted_count: float, row: Floats
) -> None:
    """Fill in what the counts and the walks say of one rank. `ends` has a bit for each rank."""
    # This turns a sum over the weighted walks into their average.
    per_walk = 1 / weighted_count if weighted_count else 0.0

    count = state[COUNTS + rank]
    row[_CARDS_OF_RANK] = 2 * count / SUITS - 1
    row[_USED_UP] = count == 0
    row[_CAN_END] = (ends >> rank) & 1
    row[_ENDING_SHARE] = magnify_share(per_walk * walks.ends[rank])

    above = rank
    below = rank - 1  # for rank 0 this is -1, the last edge
    _describe_edge(walks, above, walks.upwards, walks.downwards, per_walk, row, _EDGE_ABOVE)
    _describe_edge(walks, below, walks.downwards, walks.upwards, per_walk, row, _EDGE_BELOW)


@inline
def _describe_edge(
    walks: Walks,
    edge: int,
    outwards: Floats,
    inwards: Floats,
    per_walk: float,
    row: Floats,
    first_column: int,
) -> None:
    """Fill in an edge's five columns. `outwards` and `inwards` are the walks' crossings by edge."""
    row[first_column + _CROSSINGS_OUT] = per_walk * outwards[edge] - 1
    row[first_column + _CROSSINGS_IN] = per_walk * inwards[edge] - 1
    row[first_column + _LAST_CUT] = magnify_share(per_walk * walks.last_cuts[edge])
    row[first_column + _FIRST_CUT] = magnify_share(per_walk * walks.first_cuts[edge])
    crossings_each_way = per_walk * (outwards[edge] + inwards[edge]) / 2
    row[first_column + _SCARCITY] = max(1 - crossings_each_way, 0)


@inline
def magnify_share(share: float) -> float:
    """A share as a feature. Split among 13 ranks most shares are small, so the root is taken."""
    return 2 * math.sqrt(share)


@inline
def _summarize(state: State, plain_count: float, weighted_count: float, summary: Floats) -> None:
    """Fill in the stage of the game, and how many walks there are."""
    share_left = state[LEFT] / CARDS
    summary[_CARDS_LEFT] = 2 * share_left - 1
    if rules.is_stuck(state, True):  # with wrap, as the walks are
        summary[_STUCK] = _STUCK_FLAG

    if weighted_count:
        # Less their usual trends, these say how this position differs from others at its stage.
        trend = _LOG_TREND * share_left
        summary[_LOG_WALKS] = math.log(plain_count) / _LOG_SCALE - trend
        summary[_LOG_MEAN_WEIGHT] = math.log(weighted_count / plain_count) / _LOG_SCALE + trend
        summary[LOG_WEIGHTED_WALKS] = math.log(weighted_count) / _LOG_SCALE
    else:
        summary[NO_WALK] = _NO_WALK_FLAG


@inline
def describe_break(hole: int, direction: int, summary: Floats) -> None:
    """Fill in where the break between king and ace lies, as seen from the hole's true rank."""
    angle = 2 * math.pi * (hole + 0.5) / RANKS
    summary[_BREAK_COSINE] = math.cos(angle)
    summary[_BREAK_SINE] = math.sin(angle) * direction
    summary[_BREAK_DOUBLE_COSINE] = math.cos(2 * angle)
