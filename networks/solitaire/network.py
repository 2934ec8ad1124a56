"""The solitaire's value network, which judges a move by the position that it leads to."""

import numpy as np
import torch
from torch import Tensor, nn

from ...core.arrays import Array
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import DEPTH, FANS, RANKS
from ..base import Network, inference, perceptron
from ..message_passing import add_rows
from .features import FEATURES, NO_WALK, SUMMARY, card_edges, describe_ranks

_LOST = -1e4  # a logit whose chance is exactly 0
_SLICE = 256  # states in one pass: more would fall out of the processor's cache


class PositionValue(Network):
    """The chance of winning from a position, as a logit. Without wrap, the share of the deck that will be played."""

    game: Solitaire

    def __init__(self, game: Solitaire, width: int, layers: int) -> None:
        super().__init__(game, width, layers)
        self.stem = nn.Linear(RANKS * FEATURES + SUMMARY, width)
        if game.hidden:  # a fan shows one card, so it has nothing to tell
            self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(layers))
        else:
            self.embedding = nn.Linear(FEATURES, _rank_width(width))
            self.layers = nn.ModuleList(_MessagePassing(width) for _ in range(layers))
        self.head = perceptron(width + SUMMARY, max(width // 2, 1), 2)

    def forward(self, states: Array) -> Tensor:
        """Logits [games] for `states` [games, state size], which show only what the player sees."""
        canonical, ranks, summary = describe_ranks(states, self.game.wrap)
        rows, totals = self.tensor(ranks), self.tensor(summary)
        whole = self.stem(torch.cat([rows.flatten(1), totals], 1)).relu_()
        if self.game.hidden:
            for layer in self.layers:
                whole = whole + layer(whole).relu_()
        else:
            rows, edges = self.embedding(rows.flatten(0, 1)), card_edges(canonical)
            for layer in self.layers:
                whole, rows = layer(whole, rows, *edges)
        logits = self.head(torch.cat([whole, totals], 1)).squeeze(1)
        return logits.masked_fill(totals[:, NO_WALK] > 0, _LOST) if self.game.wrap else logits

    @inference()
    def predict(self, states: Array) -> Array:
        """As `forward`, but as probabilities in NumPy."""
        values = np.empty(len(states))
        for start in range(0, len(states), _SLICE):
            values[start : start + _SLICE] = (
                self(states[start : start + _SLICE]).cpu().double().sigmoid().numpy()
            )
        return values


class _MessagePassing(nn.Module):
    """The whole position informs each rank, each fan reads its cards' ranks, and its message goes back the same way."""

    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = _rank_width(width)
        self.spread, self.gather = (
            nn.Linear(width, RANKS * narrow),
            nn.Linear(RANKS * narrow, width),
        )
        self.to_fans, self.to_ranks = (
            nn.Linear(narrow, DEPTH * narrow),
            nn.Linear((DEPTH + 1) * narrow, narrow),
        )

    def forward(
        self, whole: Tensor, ranks: Tensor, places: Array, fans: Array
    ) -> tuple[Tensor, Tensor]:
        games, narrow = len(whole), ranks.shape[1]
        ranks = ranks + self.spread(whole).view_as(ranks)
        by_fan = add_rows(
            ranks.new_zeros(games * FANS, narrow),
            fans,
            self.to_fans(ranks).view(-1, narrow),
            places,
        )
        messages = add_rows(
            ranks.new_zeros(len(ranks) * DEPTH, narrow), places, by_fan.relu_(), fans
        )
        for_ranks, for_messages = self.to_ranks.weight.T.split(
            [narrow, DEPTH * narrow]
        )  # spares a concatenation
        update = self.to_ranks.bias.addmm(ranks, for_ranks).addmm_(
            messages.view(-1, DEPTH * narrow), for_messages
        )
        return whole + self.gather(update.relu_().view(-1, RANKS * narrow)).relu_(), ranks + update


def _rank_width(width: int) -> int:
    return max(width // 4, 1)
