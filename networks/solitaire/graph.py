"""`--network graph` for the solitaire: message passing round the cycle of ranks.

It is a plain module over the env's observation, as a user's own is. It knows which ranks are
neighbours, and which lie on which in the fans. It has no formula for what that allows.
"""

import torch
from torch import Tensor, nn

# These are not imported, so that a copy of this file works.
RANKS = 13
SUITS = 4
FANS = 17
DEPTH = 3
CARDS = FANS * DEPTH

# A place in a fan holds one of these kinds. Kinds 0 to 12 lie 1 to 13 ranks above the hole's.
_ONE_UP = 0
_FACE_DOWN = RANKS
_NO_CARD = RANKS + 1
_KINDS = RANKS + 2

_PLACES = DEPTH * (DEPTH + 1)  # a card's depth, and its fan's height
_RANK_INPUTS = _PLACES + 2 * RANKS + SUITS
_DECK_INPUTS = RANKS + 1
_RANKS_TO_A_POSITION = 4  # a rank's row is this many times narrower, since there are 13 of them

# The depths of the upper and the lower card, in each of a fan's three pairs.
_UPPER = [0, 1, 0]
_LOWER = [1, 2, 2]


class SolitaireGraph(nn.Module):
    """A policy and a value from the graph of the ranks. The fans' order makes no difference.

    Args:
        observation_size, actions: of the game, in the default encoding.
        width: of the row that stands for the whole position.
        layers: rounds of message passing.
    """

    def __init__(
        self, observation_size: int, actions: int, width: int = 128, layers: int = 1
    ) -> None:
        super().__init__()
        self.width = width
        self.layers = layers
        rank_width = max(width // _RANKS_TO_A_POSITION, 1)

        self.read = nn.Linear(_RANK_INPUTS, rank_width)
        self.offsets = nn.Parameter(torch.zeros(RANKS, rank_width))  # by distance from the hole
        self.rounds = nn.ModuleList(nn.Linear(3 * rank_width, rank_width) for _ in range(layers))
        self.gather = nn.Linear(RANKS * rank_width + _DECK_INPUTS, width)
        self.mix = nn.Linear(width, width)
        self.policy = nn.Linear(width, 2 * DEPTH * _KINDS)
        self.value = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [batch, actions] and values [batch], for observations [batch, size]."""
        # The observation has each place's card, each rank's cards left, and the hole's rank.
        shown, shares, hole = observations.split([CARDS, RANKS, 1], dim=1)
        counts = SUITS * shares
        kinds = (RANKS * shown).round().long() - 1
        kinds = kinds.masked_fill(shown < 0, _FACE_DOWN)
        kinds = kinds.masked_fill(shown == 0, _NO_CARD)
        kinds = kinds.view(-1, DEPTH, FANS)

        # A row for each rank, which hears from the rank on either side: [batch, 13, rank width].
        count_exceeds = counts.round()[..., None] > torch.arange(SUITS, device=counts.device)
        inputs = [_places(kinds), *_fan_mates(kinds), count_exceeds]
        ranks = (self.read(torch.cat(inputs, 2)) + self.offsets).relu_()
        for layer in self.rounds:
            nearby = torch.cat([ranks.roll(1, 1), ranks, ranks.roll(-1, 1)], 2)
            ranks = ranks + layer(nearby).relu_()

        # One row for the whole position: [batch, width].
        everything = torch.cat([ranks.flatten(1), counts - SUITS / 2, hole], 1)
        position = self.gather(everything).relu_()
        position = position + self.mix(position).relu_()

        # A fan's logit adds up a score for each of its cards, given which way its top card goes.
        goes_up = kinds[:, :1] == _ONE_UP  # [batch, 1, 17]
        columns = (goes_up * DEPTH + _depths(kinds)) * _KINDS + kinds
        scores = self.policy(position).gather(1, columns.flatten(1)).view_as(kinds)
        logits = nn.functional.pad(scores.sum(1), (0, 1))  # "no move" is never a choice
        return logits, self.value(position).squeeze(1)


def _places(kinds: Tensor) -> Tensor:
    """Each rank's cards, by their depth and their fan's height: [batch, 13, places]."""
    heights = (kinds != _NO_CARD).sum(1, keepdim=True)
    places = DEPTH * heights + _depths(kinds)
    return _count_pairs(kinds, places, _PLACES)[:, :RANKS]


def _fan_mates(kinds: Tensor) -> tuple[Tensor, Tensor]:
    """The cards under each rank's, and those on them, by the ranks between: [batch, 13, 13]."""
    lies_on = _count_pairs(kinds[:, _UPPER], kinds[:, _LOWER], _KINDS)[:, :RANKS, :RANKS]
    each_rank = torch.arange(RANKS, device=kinds.device)
    others = ((each_rank[:, None] + each_rank) % RANKS).expand_as(lies_on)
    return lies_on.gather(2, others), lies_on.mT.gather(2, others)


def _depths(kinds: Tensor) -> Tensor:
    """The depth of each place of `kinds` [batch, 3, 17], as [3, 1]."""
    return torch.arange(DEPTH, device=kinds.device)[:, None]


def _count_pairs(kinds: Tensor, columns: Tensor, column_count: int) -> Tensor:
    """How often each kind goes with each column in a game: [batch, kinds, columns]."""
    cells = (kinds * column_count + columns).flatten(1)
    counts = torch.zeros(len(kinds), _KINDS * column_count, device=kinds.device)
    counts.scatter_add_(1, cells, torch.ones_like(cells, dtype=counts.dtype))
    return counts.view(-1, _KINDS, column_count)
