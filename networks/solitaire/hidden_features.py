"""What the ring network reads of the hidden solitaire.

It has the columns of features.py, and some more. The walks are weighed in another way, though.
With cards face down it is not known which ranks block which, but the chances of that are, and they
depend on the order in which a walk takes the ranks. No move is tried.
"""

import numpy as np

from ...core.arrays import Floats, Integers, State, States
from ...core.jit import inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.budgets import possible_ends
from ...envs.solitaire.rules import COUNTS, DEPTH, FACE_DOWN, FANS, HOLE, RANKS, SIZE, SUITS
from . import features
from .features import Features, describe_break, describe_position, magnify_share, turn_to_hole
from .walks import DOWN, FIRST, LAST, MOST_TURNS, NEXT, PREVIOUS, UP, Walks, new_walks, sum_walks

# The further columns of a rank's features. Flags for "at least so many" tell the first card of a
# kind, which matters most, from the others.
_MORE_ON_TOP = features.RANK_FEATURES  # two columns: at least 2, and 3, of its cards are on top
_UNSEEN_CARDS = _MORE_ON_TOP + 2  # three columns: at least 1, 2 and 3 are unseen
_MORE_LEFT = _UNSEEN_CARDS + 3  # two columns: at least 2, and 3, are left
_ON_TOP_OF = _MORE_LEFT + 2  # three columns: it tops a fan of height 1, 2 and 3
_TURNS_UP_NEXT = _ON_TOP_OF + DEPTH  # the chance that the card just uncovered is of this rank
_REACHED_UPWARDS = _TURNS_UP_NEXT + 1  # the share of the walks that first come to it from below
_FROM_LAST_CUT = _REACHED_UPWARDS + 1  # its mean distance from where the ranks start to run out
_FROM_END = _FROM_LAST_CUT + 1  # and from the rank on which the walk ends
RANK_FEATURES = _FROM_END + 1

# The further columns of the summary.
_UNSEEN_IN_ALL = features.SUMMARY_FEATURES
_TURNS = _UNSEEN_IN_ALL + 1  # a column for each number of net turns round the ranks: its share
SUMMARY_FEATURES = _TURNS + 2 * MOST_TURNS + 1

_UNSEEN_UNIT = 0.1  # what an unseen card adds to their count

# A tally counts the cards of each rank. Columns 1 to 3 are the tops of fans of that height. The row
# after the ranks' is for the card just uncovered, and the last row has the totals.
_UNSEEN = 0
_BARE = 1
_ON_ONE = 2
_ON_TWO = 3
_UNCOVERED = RANKS
_TOTAL = RANKS + 1

# A guess at the chance that two cards of a fan come in the right order, where that is possible.
_CHANCE_IN_ORDER = 0.5

# [rank, other] and [rank, edge]: the distance round the cycle, scaled to be about 1 on average.
_OFFSETS = np.arange(RANKS)[:, None] - np.arange(RANKS)
_TO_RANK = np.minimum(_OFFSETS % RANKS, -_OFFSETS % RANKS) / (RANKS / 4)
_TO_EDGE = (_TO_RANK + np.roll(_TO_RANK, -1, axis=1)) / 2


def describe_hidden(states: States, wrap: bool) -> Features:
    """The features of `states` [games, state size], whose cards under the tops are face down.

    A won game has no walks to count, so some of its features are NaN. Callers must not use them.
    """
    game_count = len(states)
    described = Features(
        states=np.empty((game_count, SIZE), np.int8),
        ranks=np.zeros((game_count, RANKS, RANK_FEATURES), np.float32),
        summary=np.zeros((game_count, SUMMARY_FEATURES), np.float32),
    )
    budgets = np.empty((RANKS, RANKS), np.int64)
    tally = np.empty((_TOTAL + 1, DEPTH + 1))
    _describe(states, wrap, budgets, tally, new_walks(), *described)
    return described


@kernel
def _describe(
    states: States,
    wrap: bool,
    budgets: Integers,
    tally: Floats,
    walks: Walks,
    turned_states: States,
    ranks: Floats,
    summaries: Floats,
) -> None:
    """Fill in the last three arguments, of which two start as zeros. The rest are scratch."""
    for game in range(len(states)):
        state = turned_states[game]
        direction = turn_to_hole(states[game], state)
        _count_cards(state, tally)

        # The walks are always counted with wrap, since the turned ranks no longer show the break.
        ends = possible_ends(state, True, budgets)
        for rank in range(RANKS):
            _weigh_rank(rank, state[COUNTS + rank], tally, walks)
        counts = sum_walks(state, ends, budgets, walks)
        _, weighted_count = counts

        describe_position(state, ends, walks, counts, ranks[game], summaries[game])
        _describe_cards(state, tally, ranks[game], summaries[game])
        _describe_order(walks, weighted_count, ranks[game], summaries[game])
        if not wrap:
            describe_break(states[game, HOLE], direction, summaries[game])


@inline
def _count_cards(state: State, tally: Floats) -> None:
    tally[:] = 0
    for rank in range(RANKS):
        tally[rank, _UNSEEN] = state[COUNTS + rank]
        tally[_TOTAL, _UNSEEN] += state[COUNTS + rank]

    for fan in range(FANS):
        top = rules.card(state, fan, 0)
        height = rules.height(state, fan)
        if top == FACE_DOWN:
            tally[_UNCOVERED, height] = 1
        elif top >= 0:
            for row in (np.int64(top), np.int64(_TOTAL)):
                tally[row, height] += 1
                tally[row, _UNSEEN] -= 1


@inline
def _weigh_rank(rank: int, count: int, tally: Floats, walks: Walks) -> None:
    """Fill in the chance that a rank has a card to be its last, and its first, for each cut.

    The ranks between it and the cut run out sooner than it, or are reached later. So its last card
    cannot lie on one of theirs, nor its first card under one. A weight of 0 is a proof of that.
    """
    if count == 0:  # a used-up rank needs no card
        walks.rank_weights[:, :, rank] = 1
        return

    all_unseen = max(tally[_TOTAL, _UNSEEN], 1.0)
    unseen_share = tally[rank, _UNSEEN] / all_unseen  # of each face-down place
    bare = tally[rank, _BARE]
    tops = bare + tally[rank, _ON_ONE] + tally[rank, _ON_TWO]

    # The face-down places that have a card under them, and those that do not.
    middles = tally[_TOTAL, _ON_TWO] + tally[_UNCOVERED, _ON_ONE]
    bottoms = tally[_TOTAL, _UNSEEN] - middles
    walks.at_bottom[rank] = bare + unseen_share * bottoms

    for way in (UP, DOWN):
        # Move the cut away from the rank. These count what is not on the ranks that it has passed.
        unseen = tally[_TOTAL, _UNSEEN]
        twos = tally[_TOTAL, _ON_ONE]
        threes = tally[_TOTAL, _ON_TWO]
        passed = np.uint8(rank)
        for _ in range(RANKS):
            cut = PREVIOUS[passed] if way == UP else passed
            clear = _CHANCE_IN_ORDER * unseen / all_unseen  # a face-down card is not in the way

            last = bare + tally[rank, _ON_ONE] * clear + tally[rank, _ON_TWO] * clear * clear
            last += unseen_share * (bottoms + middles * clear)
            walks.rank_weights[LAST, way, rank, cut] = last / count

            places = _CHANCE_IN_ORDER * (twos + threes * (1 + clear))
            places += tally[_UNCOVERED, _BARE] + tally[_UNCOVERED, _ON_ONE] * (1 + clear)
            walks.rank_weights[FIRST, way, rank, cut] = (tops + unseen_share * places) / count

            passed = PREVIOUS[passed] if way == UP else NEXT[passed]
            unseen -= tally[passed, _UNSEEN]
            twos -= tally[passed, _ON_ONE]
            threes -= tally[passed, _ON_TWO]


@inline
def _describe_cards(state: State, tally: Floats, ranks: Floats, summary: Floats) -> None:
    """Fill in the further columns that can be read straight from the tally."""
    all_unseen = tally[_TOTAL, _UNSEEN]
    summary[_UNSEEN_IN_ALL] = _UNSEEN_UNIT * all_unseen - 1
    is_uncovering = tally[_UNCOVERED, _BARE] + tally[_UNCOVERED, _ON_ONE] > 0

    for rank in range(RANKS):
        row = ranks[rank]
        count = state[COUNTS + rank]
        unseen = tally[rank, _UNSEEN]
        for extra in range(2):
            row[_MORE_ON_TOP + extra] = count - unseen >= 2 + extra
            row[_MORE_LEFT + extra] = count >= 2 + extra
        for extra in range(3):
            row[_UNSEEN_CARDS + extra] = unseen >= 1 + extra
            row[_ON_TOP_OF + extra] = tally[rank, _BARE + extra] > 0
        if is_uncovering:
            row[_TURNS_UP_NEXT] = SUITS * unseen / all_unseen


@inline
def _describe_order(walks: Walks, weighted_count: float, ranks: Floats, summary: Floats) -> None:
    """Fill in how the walks go round, and how early each rank is reached and runs out."""
    if not weighted_count:
        return
    per_walk = 1 / weighted_count

    for column in range(len(walks.turns)):
        summary[_TURNS + column] = magnify_share(per_walk * walks.turns[column]) / 2

    reached_upwards = 1.0
    for rank in range(RANKS):
        from_last_cut = 0.0
        from_end = 0.0
        for other in range(RANKS):
            from_last_cut += _TO_EDGE[rank, other] * walks.last_cuts[other]
            from_end += _TO_RANK[rank, other] * walks.ends[other]
        ranks[rank, _FROM_LAST_CUT] = per_walk * from_last_cut - 1
        ranks[rank, _FROM_END] = per_walk * from_end - 1

        # The ranks up to the first cut are reached from below.
        ranks[rank, _REACHED_UPWARDS] = 2 * reached_upwards - 1
        reached_upwards -= per_walk * walks.first_cuts[rank]
