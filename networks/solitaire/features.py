"""What the value network reads: a row of features for each rank, and which ranks each fan holds."""

import math

import numpy as np

from ...core.arrays import Array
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
from .walks import DOWNWARDS, ENDS, FIRST_CUTS, LAST_CUTS, UPWARDS, Walks, count_walks, new_walks

# Columns. A place is a depth in a fan of some height; each edge of a rank has five.
_PLACE, _COUNT, _NONE_LEFT, _ON_TOP, _CAN_END, _ENDS, _EDGES = 0, 6, 7, 8, 9, 10, 11
FEATURES = _EDGES + 10
# The summary starts with the number of fans of each height.
_FACE_DOWN, _STILL_UNDER, _LEFT, _STUCK, _WALKS, _WEIGHT, LOG_WEIGHTED_WALKS, NO_WALK, _WALL = (
    range(4, 13)
)
SUMMARY = _WALL + 3


def describe_ranks(states: Array, wrap: bool) -> tuple[Array, Array, Array]:
    """The states rotated so that the hole has rank 0, rank features [games, 13, FEATURES], and [games, SUMMARY]."""
    canonical = np.empty((len(states), SIZE), np.int8)
    ranks, summary = (
        np.zeros((len(states), RANKS, FEATURES), np.float32),
        np.zeros((len(states), SUMMARY), np.float32),
    )
    _describe(
        states, wrap, np.empty((RANKS, RANKS), np.int64), new_walks(), canonical, ranks, summary
    )
    return canonical, ranks, summary


def card_edges(states: Array) -> tuple[Array, Array]:
    """Each card of `states` as an edge: its index in [games, ranks, depths], and its fan's in [games, fans]."""
    places, fans = np.empty((2, len(states) * CARDS), np.int64)
    count = _list_cards(states, places, fans)
    return places[:count], fans[:count]


@inline
def rank_offset(rank: int, hole: int, direction: int) -> int:
    """How many steps from the hole's rank to this one, going one way round the cycle."""
    steps = (rank - hole) * direction
    return steps + RANKS * (steps < 0)


@kernel
def _list_cards(states: Array, places: Array, fans: Array) -> int:
    count = 0
    for index in range(len(states)):
        for depth in range(DEPTH):
            for fan in range(
                FANS
            ):  # each entry is written, but kept only if it is a card: no branch to miss
                rank = rules.card(states[index], fan, depth)
                places[count], fans[count] = (
                    (index * RANKS + rank) * DEPTH + depth,
                    index * FANS + fan,
                )
                count += rank >= 0
    return count


@inline
def _canonicalize(state: Array, canonical: Array) -> int:
    """Count ranks from the hole's, towards the side with more cards: then mirror images look alike too."""
    lean = 0
    for place in range(CARDS):
        offset = rank_offset(state[place], state[HOLE], 1)
        lean += (
            (RANKS - 2 * offset) * (DEPTH - place // FANS) * ((state[place] >= 0) & (offset > 0))
        )
    direction = 1 if lean >= 0 else -1
    for place in range(CARDS):
        canonical[place] = (
            rank_offset(state[place], state[HOLE], direction) if state[place] >= 0 else state[place]
        )
    for rank in range(RANKS):
        canonical[COUNTS + rank_offset(rank, state[HOLE], direction)] = state[COUNTS + rank]
    canonical[HOLE], canonical[LEFT] = 0, state[LEFT]
    return direction


@kernel
def _describe(
    states: Array,
    wrap: bool,
    budgets: Array,
    walks: Walks,
    canonical: Array,
    ranks: Array,
    summaries: Array,
) -> None:
    for index in range(len(states)):
        state, rows, summary = canonical[index], ranks[index], summaries[index]
        direction = _canonicalize(states[index], state)
        for fan in range(FANS):
            height = rules.height(state, fan)
            summary[height] += 0.2
            for depth in range(height):
                rank = rules.card(state, fan, depth)
                if rank != FACE_DOWN:
                    rows[rank, _PLACE + height * (height - 1) // 2 + depth] += 0.7
                    rows[rank, _ON_TOP] = max(rows[rank, _ON_TOP], depth == 0)
                elif depth == 0:
                    summary[_FACE_DOWN], summary[_STILL_UNDER] = 1, height - 1

        ends = possible_ends(state, True, budgets)
        plain, weighted = count_walks(state, ends, budgets, walks)
        sums, scale = walks.sums, 1 / weighted if weighted else 0.0
        for rank in range(RANKS):
            row = rows[rank]
            row[_COUNT], row[_NONE_LEFT] = (
                2 * state[COUNTS + rank] / SUITS - 1,
                state[COUNTS + rank] == 0,
            )
            row[_CAN_END], row[_ENDS] = ends >> rank & 1, 2 * math.sqrt(scale * sums[ENDS, rank])
            for column, edge, out, back in (
                (_EDGES, rank, UPWARDS, DOWNWARDS),
                (_EDGES + 5, rank - 1, DOWNWARDS, UPWARDS),
            ):
                row[column], row[column + 1] = (
                    scale * sums[out, edge] - 1,
                    scale * sums[back, edge] - 1,
                )
                row[column + 2] = 2 * math.sqrt(scale * sums[LAST_CUTS, edge])
                row[column + 3] = 2 * math.sqrt(scale * sums[FIRST_CUTS, edge])
                row[column + 4] = max(1 - scale * (sums[out, edge] + sums[back, edge]) / 2, 0)

        left = state[LEFT] / CARDS
        summary[_LEFT], summary[_STUCK] = 2 * left - 1, 2 * rules.is_stuck(state, True)
        if weighted:  # less their usual trends
            summary[_WALKS] = math.log(plain) / 3 - 6 * left
            summary[_WEIGHT] = math.log(weighted / plain) / 3 + 6 * left
            summary[LOG_WEIGHTED_WALKS] = math.log(weighted) / 3
        else:
            summary[NO_WALK] = 3
        if not wrap:  # where the cycle is broken
            angle = 2 * math.pi * (states[index, HOLE] + 0.5) / RANKS
            summary[_WALL], summary[_WALL + 1] = math.cos(angle), math.sin(angle) * direction
            summary[_WALL + 2] = math.cos(2 * angle)
