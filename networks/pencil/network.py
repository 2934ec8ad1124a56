"""Message-passing networks (Gilmer and others, 2017) over the empty circles.

They know circles by their features and neighbours, never by index, so they are the same under the six symmetries.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ...core.arrays import Array
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ..base import PolicyValueNetwork
from ..message_passing import add_rows
from .features import Graph, bound_features, chance_features, empty_circle_graph


class CircleGraph(PolicyValueNetwork):
    """Reads `bound_features`."""

    game: Pencil
    feature_table = staticmethod(bound_features)

    def __init__(self, game: Pencil, width: int, layers: int) -> None:
        super().__init__(game, width, layers)
        self.read = nn.Linear(self.feature_table(game.rows).shape[-1], width)
        self.clock = nn.Embedding(game.actions + 1, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(layers))
        self.policy = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(inplace=True), nn.Linear(width, 1)
        )
        self.value = nn.Sequential(
            nn.Linear(2 * width, width), nn.ReLU(inplace=True), nn.Linear(width, 1), nn.Tanh()
        )
        nn.init.zeros_(self.clock.weight)

    def forward(self, states: Array) -> tuple[Tensor, Tensor]:
        """Logits [games, circles], and values [games] from -1 to 1, for the player to move in each of `states`."""
        graph, circles = empty_circle_graph(states, self.game.rows), self.game.actions
        plies, order = states[graph.games, rules.PLY].astype(np.int64), np.arange(len(graph.games))
        features = self.tensor(self.feature_table(self.game.rows)[plies, graph.sides, graph.leads])
        nodes = add_rows(self.read(features), order, self.clock.weight, circles - plies).relu_()
        for block in self.blocks:
            nodes = block(nodes, graph, len(states))
        logits = add_rows(
            nodes.new_zeros(len(states) * circles, 1),
            graph.games * circles + graph.circles,
            self.policy(nodes),
            order,
        )
        return logits.view(-1, circles), self.value(
            self._pool(nodes.relu(), graph, len(states))
        ).squeeze(1)

    def _pool(self, nodes: Tensor, graph: Graph, games: int) -> Tensor:
        """Each game's sum and maximum, [games, 2 * width]."""
        order = np.arange(len(nodes))
        places = order - np.searchsorted(graph.games, graph.games)
        most = int(places.max(initial=0)) + 1
        padded = add_rows(
            nodes.new_zeros(games * most, nodes.shape[1]), graph.games * most + places, nodes, order
        )
        padded = padded.unflatten(0, (games, most))
        return torch.cat([padded.sum(1) / 4, padded.amax(1)], 1)


class ChanceGraph(CircleGraph):
    """Reads `chance_features`."""

    feature_table = staticmethod(chance_features)


class _Block(nn.Module):
    """A residual update of each circle, from its empty neighbours and from the sum over the board."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own, self.out = nn.Linear(width, width), nn.Linear(width, width)
        self.near, self.far = (
            nn.Linear(width, width, bias=False),
            nn.Linear(width, width, bias=False),
        )

    def forward(self, nodes: Tensor, graph: Graph, games: int) -> Tensor:
        order = np.arange(len(nodes))
        board = add_rows(nodes.new_zeros(games, nodes.shape[1]), graph.games, nodes, order)
        messages = add_rows(
            nodes @ self.own.weight.T,
            graph.targets,
            nodes @ (self.near.weight.T / 2),
            graph.sources,
        )
        messages = add_rows(
            messages, order, self.own.bias.addmm(board, self.far.weight.T, alpha=0.25), graph.games
        )
        return (nodes + self.out.bias).addmm_(messages.relu_(), self.out.weight.T)
