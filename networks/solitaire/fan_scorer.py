"""PPO's network for the solitaire."""

import numpy as np
from torch import Tensor

from ...core.arrays import Array
from ...envs.solitaire.afterstates import expand
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import ACTIONS, LEFT, RANKS
from ..base import PolicyValueNetwork, perceptron
from .features import FEATURES, SUMMARY, describe_ranks

_INPUTS = RANKS * FEATURES + SUMMARY


class FanScorer(PolicyValueNetwork):
    """One scorer, shared by all fans, reads the position that a legal move leads to, and gives the move its logit."""

    game: Solitaire

    def __init__(self, game: Solitaire, width: int, layers: int) -> None:
        super().__init__(game, width, layers)
        self.scorer = perceptron(_INPUTS, width, layers)
        self.critic = perceptron(_INPUTS, width, layers)

    def forward(self, states: Array) -> tuple[Tensor, Tensor]:
        after = expand(states, self.game.wrap)
        scores = self.scorer(self._features(after.states)).squeeze(1)
        moves = self.tensor(after.parents), self.tensor(after.fans)
        logits = scores.new_zeros(len(states), ACTIONS).index_put(moves, scores)
        return logits, self.critic(self._features(states)).squeeze(1)

    def _features(self, states: Array) -> Tensor:
        _, ranks, summary = describe_ranks(states, self.game.wrap)
        features = np.concatenate([ranks.reshape(len(states), RANKS * FEATURES), summary], axis=1)
        features[states[:, LEFT] == 0] = 0  # a won game has no walks to count
        return self.tensor(features)
