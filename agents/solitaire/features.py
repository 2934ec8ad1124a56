"""What PPO's policy reads. Ranks count from the hole's, up or down, since the game is the same either way."""

import numpy as np

from ...core.jit import Array, inline, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.rules import CARDS, COUNTS, DEPTH, FACE_DOWN, FANS, HOLE, LEFT, NO_CARD, RANKS, SUITS
from .budgets import possible_ends

# Blocks of one entry for each rank
_AT_DEPTH, _COUNT, _AT_BOTTOM, _ON_TOP, _END, _FEWEST, _MOST, _UNDER_NEXT = 0, 3, 4, 5, 6, 7, 8, 9
_SUMMARY = 11 * RANKS
BASIC = _SUMMARY + 8


def describe(states: Array, directions: Array, wrap: bool) -> Array:
    """The features of each state, with ranks counted in its direction (1 or -1)."""
    features = np.zeros((len(states), BASIC), np.float32)
    _describe(states, directions, wrap, np.empty((RANKS, RANKS), np.int64), features)
    return features


@inline
def rank_offset(rank: int, hole: int, direction: int) -> int:
    """How many steps from the hole's rank to this one, going one way round the cycle."""
    steps = (rank - hole) * direction
    return steps + RANKS * (steps < 0)


@kernel
def _describe(states: Array, directions: Array, wrap: bool, budgets: Array, features: Array) -> None:
    for index in range(len(states)):
        state, direction, row = states[index], directions[index], features[index]
        hole = state[HOLE]
        for fan in range(FANS):
            height = rules.height(state, fan)
            row[_SUMMARY + height] += 0.25
            top = rank_offset(rules.card(state, fan, 0), hole, direction)
            for depth in range(DEPTH):
                rank = rules.card(state, fan, depth)
                if rank in (NO_CARD, FACE_DOWN):
                    continue
                offset = rank_offset(rank, hole, direction)
                row[(_AT_DEPTH + depth) * RANKS + offset] += 0.5
                row[_AT_BOTTOM * RANKS + offset] += 0.5 * (depth == height - 1)
                if depth == 0:
                    row[_ON_TOP * RANKS + offset] = 1
                elif depth == 1 and top in (1, RANKS - 1):
                    row[(_UNDER_NEXT + (top != 1)) * RANKS + offset] = 1
        ends = possible_ends(state, wrap, budgets)
        for offset in range(RANKS):
            rank = (hole + offset * direction) % RANKS
            row[_COUNT * RANKS + offset] = state[COUNTS + rank] / SUITS
            row[_ON_TOP * RANKS + offset] += state[COUNTS + rank] == 0
            row[_END * RANKS + offset] = ends >> rank & 1
            edge, fewest, most = rank if direction > 0 else rank - 1, CARDS if ends else 0, 0
            for end in range(RANKS):
                if ends >> end & 1:
                    fewest, most = min(fewest, budgets[end, edge]), max(most, budgets[end, edge])
            row[_FEWEST * RANKS + offset], row[_MOST * RANKS + offset] = fewest / 3, most / 3
        row[_SUMMARY + 4], row[_SUMMARY + 5] = 3 * (ends == 0), 3 * rules.is_stuck(state, wrap)
        row[_SUMMARY + 6] = state[LEFT] / CARDS
        row[_SUMMARY + 7] = 0 if wrap else (hole if direction > 0 else RANKS - 1 - hole) / 6
