"""The hidden solitaire's value network, which convolves round the cycle of ranks.

Whether play can get past a rank depends on its neighbours, in the same way all round the cycle. So
every rank shares the first layers, and each position teaches them thirteen times.

Checkpoints store the layers by their attributes' names.
"""

import torch
from torch import Tensor, nn

from ...core.arrays import States
from ...core.checks import InputError
from ...envs.solitaire.game import Solitaire
from ...envs.solitaire.rules import RANKS
from ..base import ValueNetwork
from .features import NO_WALK
from .hidden_features import RANK_FEATURES, SUMMARY_FEATURES, describe_hidden
from .network import LOST

_POSITION_LAYERS = 2
_RANKS_TO_A_POSITION = 6  # a rank's row is this many times narrower, since there are 13 of them


class RingValue(ValueNetwork):
    """The chance of winning from a position. Without wrap, the share of the deck to be played.

    Args:
        game: the hidden solitaire.
        width: of the row that stands for the whole position.
        layers: how many convolutions there are.
    """

    states_per_pass = 256

    def __init__(self, game: Solitaire, width: int, layers: int) -> None:
        super().__init__(game, width, layers)
        if not game.hidden:
            raise InputError("the ring network is for the hidden solitaire: it reads only the tops")
        rank_width = max(width // _RANKS_TO_A_POSITION, 1)
        head_width = max(width // 2, 1)

        self.embedding = nn.Linear(RANK_FEATURES, rank_width)
        self.context = nn.Linear(SUMMARY_FEATURES, rank_width)
        self.offsets = nn.Parameter(torch.zeros(RANKS, rank_width))  # by distance from the hole
        self.convolutions = nn.ModuleList(_Convolution(rank_width) for _ in range(layers))
        self.stem = nn.Linear(RANKS * rank_width + SUMMARY_FEATURES, width)
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(_POSITION_LAYERS))
        self.head = nn.Sequential(
            nn.Linear(width + SUMMARY_FEATURES, head_width),
            nn.ReLU(inplace=True),
            nn.Linear(head_width, 1),
        )

    def forward(self, states: States) -> Tensor:
        """Evaluate positions.

        Args:
            states: [games, state size], showing only what the player sees. A won game gives NaN.

        Returns:
            The logit of each one's value, [games].
        """
        described = describe_hidden(states, self.game.wrap)
        rank_features = self.tensor(described.ranks)
        summary = self.tensor(described.summary)

        # A row for each rank: [games, 13, rank width].
        ranks = self.embedding(rank_features) + self.context(summary)[:, None] + self.offsets
        ranks = ranks.relu_()
        for convolution in self.convolutions:
            ranks = convolution(ranks)

        # One row for the whole position: [games, width].
        position = self.stem(torch.cat([ranks.flatten(1), summary], 1)).relu_()
        for layer in self.layers:
            position = position + layer(position).relu_()

        logits = self.head(torch.cat([position, summary], 1)).squeeze(1)
        if not self.game.wrap:
            return logits
        # A position with no walk is known to be lost, so that is not left to be learned.
        return logits.masked_fill(summary[:, NO_WALK] > 0, LOST)


class _Convolution(nn.Module):
    """A residual update of each rank, from itself, its two neighbours and the mean of all."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.nearby = nn.Linear(3 * width, width)
        self.overall = nn.Linear(width, width, bias=False)

    def forward(self, ranks: Tensor) -> Tensor:
        """Update `ranks` [games, 13, width]."""
        nearby = torch.cat([ranks.roll(1, 1), ranks, ranks.roll(-1, 1)], 2)
        update = self.nearby(nearby) + self.overall(ranks.mean(1, keepdim=True))
        return ranks + update.relu_()
