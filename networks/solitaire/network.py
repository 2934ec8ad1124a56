"""The solitaire's networks. Both judge a move by the position that it leads to.

Checkpoints store the layers by their attributes' names.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ...core.arrays import States
from ...envs.solitaire.afterstates import expand
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import ACTIONS, DEPTH, FANS, LEFT, RANKS
from ..base import PolicyValueNetwork, ValueNetwork
from ..message_passing import add_rows
from .features import (
    NO_WALK,
    RANK_FEATURES,
    SUMMARY_FEATURES,
    CardEdges,
    card_edges,
    describe_ranks,
)

_ALL_FEATURES = RANKS * RANK_FEATURES + SUMMARY_FEATURES
LOST = -1e4  # a logit whose chance is exactly 0


class FanScorer(PolicyValueNetwork):
    """PPO's network. One scorer, shared by all fans, gives each legal move its logit."""

    game: Solitaire

    def __init__(self, game: Solitaire, width: int, layers: int) -> None:
        super().__init__(game, width, layers)
        self.scorer = _perceptron(_ALL_FEATURES, width, layers)
        self.critic = _perceptron(_ALL_FEATURES, width, layers)

    def forward(self, states: States) -> tuple[Tensor, Tensor]:
        """Evaluate positions.

        Args:
            states: [games, state size], showing only what the player sees.

        Returns:
            Logits [games, actions], which are 0 for illegal moves; and values [games].
        """
        after = expand(states, self.game.wrap)
        scores = self.scorer(self._features(after.states)).squeeze(1)
        moves = (self.tensor(after.parents), self.tensor(after.fans))
        logits = scores.new_zeros(len(states), ACTIONS).index_put(moves, scores)

        values = self.critic(self._features(states)).squeeze(1)
        return logits, values

    def _features(self, states: States) -> Tensor:
        """All the features of each state in one row, [games, features]."""
        described = describe_ranks(states, self.game.wrap)
        of_ranks = described.ranks.reshape(len(states), RANKS * RANK_FEATURES)
        features = np.concatenate([of_ranks, described.summary], axis=1)

        won = states[:, LEFT] == 0
        features[won] = 0  # in place of a won game's NaNs
        return self.tensor(features)


class PositionValue(ValueNetwork):
    """The chance of winning from a position. Without wrap, the share of the deck to be played."""

    states_per_pass = 256

    def __init__(self, game: Solitaire, width: int, layers: int) -> None:
        super().__init__(game, width, layers)
        self.stem = nn.Linear(_ALL_FEATURES, width)
        if game.hidden:
            # A fan shows one card, so it has no message to pass.
            self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(layers))
        else:
            self.embedding = nn.Linear(RANK_FEATURES, _rank_width(width))
            self.layers = nn.ModuleList(_MessagePassing(width) for _ in range(layers))
        self.head = _perceptron(width + SUMMARY_FEATURES, width=max(width // 2, 1), layers=2)

    def forward(self, states: States) -> Tensor:
        """Evaluate positions.

        Args:
            states: [games, state size], showing only what the player sees. A won game gives NaN.

        Returns:
            The logit of each one's value, [games].
        """
        described = describe_ranks(states, self.game.wrap)
        rank_features = self.tensor(described.ranks)
        summary = self.tensor(described.summary)

        # One row stands for the whole position: [games, width].
        all_features = torch.cat([rank_features.flatten(1), summary], 1)
        position = self.stem(all_features).relu_()

        if self.game.hidden:
            for layer in self.layers:
                position = position + layer(position).relu_()
        else:
            ranks = self.embedding(rank_features.flatten(0, 1))
            edges = card_edges(described.states)
            for layer in self.layers:
                position, ranks = layer(position, ranks, edges)

        logits = self.head(torch.cat([position, summary], 1)).squeeze(1)
        if not self.game.wrap:
            return logits
        # A position with no walk is known to be lost, so that is not left to be learned.
        return logits.masked_fill(summary[:, NO_WALK] > 0, LOST)


class _MessagePassing(nn.Module):
    """A residual update of the position and its ranks, by way of the fans that hold their cards."""

    def __init__(self, width: int) -> None:
        super().__init__()
        rank_width = _rank_width(width)
        self.spread = nn.Linear(width, RANKS * rank_width)
        self.gather = nn.Linear(RANKS * rank_width, width)
        self.to_fans = nn.Linear(rank_width, DEPTH * rank_width)
        self.to_ranks = nn.Linear((DEPTH + 1) * rank_width, rank_width)

    def forward(self, position: Tensor, ranks: Tensor, edges: CardEdges) -> tuple[Tensor, Tensor]:
        """Update `position` [games, width] and `ranks` [games * 13, rank width]."""
        game_count = len(position)
        rank_width = ranks.shape[1]

        # The whole position informs each rank.
        ranks = ranks + self.spread(position).view_as(ranks)

        # Each rank has a message for each depth, and a fan sums those of its cards.
        to_fans = self.to_fans(ranks).view(-1, rank_width)
        fans = ranks.new_zeros(game_count * FANS, rank_width)
        fans = add_rows(fans, edges.fans, to_fans, edges.places).relu_()

        # Each fan's reply goes back the same way.
        replies = ranks.new_zeros(len(ranks) * DEPTH, rank_width)
        replies = add_rows(replies, edges.places, fans, edges.fans)

        # This is `to_ranks` of a rank beside its replies, in two parts to spare a concatenation.
        for_ranks, for_replies = self.to_ranks.weight.T.split([rank_width, DEPTH * rank_width])
        update = self.to_ranks.bias.addmm(ranks, for_ranks)
        update = update.addmm_(replies.view(-1, DEPTH * rank_width), for_replies).relu_()

        # The ranks' news goes back to the whole position.
        news = self.gather(update.view(-1, RANKS * rank_width)).relu_()
        return position + news, ranks + update


def _rank_width(width: int) -> int:
    """The width of a rank's row. It is narrower than the position's, since there are 13 of them."""
    return max(width // 4, 1)


def _perceptron(inputs: int, width: int, layers: int) -> nn.Sequential:
    """Hidden layers that start at `width` and halve, and then one output."""
    stack = nn.Sequential()
    for _ in range(layers):
        stack.append(nn.Linear(inputs, width))
        stack.append(nn.ReLU(inplace=True))
        inputs = width
        width = max(width // 2, 1)
    stack.append(nn.Linear(inputs, 1))
    return stack
