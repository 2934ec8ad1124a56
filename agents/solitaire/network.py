"""PPO's network: one scorer, shared by all fans, reads the position that each move leads to."""

import numpy as np
from torch import Tensor

from ...core.jit import Array, kernel
from ...envs.solitaire import rules
from ...envs.solitaire.rules import CARDS, COUNTS, DEPTH, FACE_DOWN, FANS, HOLE, LEFT, NO_CARD, RANKS, SUITS
from ...envs.variants import Solitaire
from ..network import PolicyValueNetwork, perceptron
from .afterstates import expand
from .budgets import possible_ends

# Blocks of one entry for each rank, counted from the hole's in the direction of the move
_AT_DEPTH, _COUNT, _AT_BOTTOM, _ON_TOP, _END, _FEWEST, _MOST, _UNDER_NEXT = 0, 3, 4, 5, 6, 7, 8, 9
_SUMMARY = 11 * RANKS
_FEATURES = _SUMMARY + 8


class FanScorer(PolicyValueNetwork):
    def __init__(self, variant: Solitaire, width: int, layers: int) -> None:
        super().__init__(variant, width, layers)
        self._wrap = variant.wrap
        self.scorer = perceptron(_FEATURES, width, layers)
        self.critic = perceptron(_FEATURES, width, layers)

    def forward(self, states: Array) -> tuple[Tensor, Tensor]:
        after = expand(states, self._wrap)
        upwards = (after.states[:, HOLE] - states[after.parents, HOLE]) % RANKS == 1
        scores = self.scorer(self._features(after.states, np.where(upwards, 1, -1))).squeeze(1)
        moves = self.tensor(after.parents), self.tensor(after.fans)
        logits = scores.new_zeros(len(states), rules.ACTIONS).index_put(moves, scores)
        return logits, self.critic(self._features(states, np.ones(len(states), np.int64))).squeeze(1)

    def _features(self, states: Array, directions: Array) -> Tensor:
        features = np.zeros((len(states), _FEATURES), np.float32)
        _describe(states, directions, self._wrap, np.empty((RANKS, RANKS), np.int64), features)
        return self.tensor(features)


@kernel
def _describe(states: Array, directions: Array, wrap: bool, budgets: Array, features: Array) -> None:
    for index in range(len(states)):
        state, direction, row = states[index], directions[index], features[index]
        hole = state[HOLE]
        for fan in range(FANS):
            height = rules.height(state, fan)
            row[_SUMMARY + height] += 0.25
            top = (rules.card(state, fan, 0) - hole) * direction % RANKS
            for depth in range(DEPTH):
                rank = rules.card(state, fan, depth)
                if rank in (NO_CARD, FACE_DOWN):
                    continue
                offset = (rank - hole) * direction % RANKS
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
