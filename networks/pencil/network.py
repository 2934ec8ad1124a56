"""Message-passing networks (Gilmer and others, 2017) over the empty circles.

They know circles by their features and neighbours, never by index, so they are the same under the
six symmetries. Checkpoints store the layers by their attributes' names.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ...core.arrays import States
from ...envs.pencil import rules
from ...envs.pencil.game import Pencil
from ..base import PolicyValueNetwork
from ..message_passing import add_rows
from .features import Graph, bound_features, chance_features, empty_circle_graph

# Sums over many circles are scaled down, to stay near the size of one circle's row.
_NEIGHBOURS_SCALE = 0.5
_BOARD_SCALE = 0.25


class CircleGraph(PolicyValueNetwork):
    """A policy and a value from the graph of the empty circles, with `bound_features`."""

    game: Pencil
    feature_table = staticmethod(bound_features)

    def __init__(self, game: Pencil, width: int, layers: int) -> None:
        super().__init__(game, width, layers)
        feature_count = self.feature_table(game.rows).shape[-1]
        self.read = nn.Linear(feature_count, width)
        self.clock = nn.Embedding(game.actions + 1, width)  # by the number of empty circles
        self.blocks = nn.ModuleList(_Block(width) for _ in range(layers))
        self.policy = nn.Sequential(
            nn.Linear(width, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, 1),
        )
        self.value = nn.Sequential(
            nn.Linear(2 * width, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, 1),
            nn.Tanh(),
        )
        nn.init.zeros_(self.clock.weight)

    def forward(self, states: States) -> tuple[Tensor, Tensor]:
        """Evaluate positions for the player to move.

        Args:
            states: [games, state size].

        Returns:
            Logits [games, circles], which are 0 for filled circles; and values [games], from -1
            to 1.
        """
        game_count = len(states)
        circle_count = self.game.actions
        graph = empty_circle_graph(states, self.game.rows)
        each_node = np.arange(len(graph.games))

        # Each empty circle starts from its features and the stage of the game: [nodes, width].
        plies = states[graph.games, rules.PLY].astype(np.int64)
        features = self.feature_table(self.game.rows)[plies, graph.sides, graph.leads]
        nodes = self.read(self.tensor(features))
        empty_counts = circle_count - plies
        nodes = add_rows(nodes, each_node, self.clock.weight, empty_counts)  # += clock(counts)
        nodes = nodes.relu_()

        for block in self.blocks:
            nodes = block(nodes, graph, game_count)

        # Each node gives the logit of its own circle.
        places = graph.games * circle_count + graph.circles
        logits = nodes.new_zeros(game_count * circle_count, 1)
        logits = add_rows(logits, places, self.policy(nodes), each_node)
        logits = logits.view(-1, circle_count)

        # The value is read from all of a game's nodes together.
        pooled = _pool(nodes.relu(), graph, game_count)
        values = self.value(pooled).squeeze(1)
        return logits, values


class ChanceGraph(CircleGraph):
    """The same network, with `chance_features`."""

    feature_table = staticmethod(chance_features)


class _Block(nn.Module):
    """A residual update of each circle, from its empty neighbours and from the whole board."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width)
        self.out = nn.Linear(width, width)
        self.near = nn.Linear(width, width, bias=False)
        self.far = nn.Linear(width, width, bias=False)

    def forward(self, nodes: Tensor, graph: Graph, game_count: int) -> Tensor:
        """Update `nodes` [nodes, width] to `nodes + out(relu(own + near + far))`.

        For speed the layers' weights are used directly, so that scales and biases are applied to
        the smaller matrix, and products are added in place.
        """
        each_node = np.arange(len(nodes))
        boards = nodes.new_zeros(game_count, nodes.shape[1])
        boards = add_rows(boards, graph.games, nodes, each_node)

        from_itself = nodes @ self.own.weight.T
        to_neighbours = nodes @ (self.near.weight.T * _NEIGHBOURS_SCALE)
        messages = add_rows(from_itself, graph.targets, to_neighbours, graph.sources)

        from_boards = self.own.bias.addmm(boards, self.far.weight.T, alpha=_BOARD_SCALE)
        messages = add_rows(messages, each_node, from_boards, graph.games)

        updated = nodes + self.out.bias
        return updated.addmm_(messages.relu_(), self.out.weight.T)


def _pool(nodes: Tensor, graph: Graph, game_count: int) -> Tensor:
    """Each game's sum and maximum of `nodes` [nodes, width], as [games, 2 * width].

    The nodes must not be negative, since games with fewer of them are padded with zeros.
    """
    each_node = np.arange(len(nodes))
    first_of_game = np.searchsorted(graph.games, graph.games)
    place_in_game = each_node - first_of_game
    most_nodes = int(place_in_game.max(initial=0)) + 1

    padded = nodes.new_zeros(game_count * most_nodes, nodes.shape[1])
    padded = add_rows(padded, graph.games * most_nodes + place_in_game, nodes, each_node)
    padded = padded.unflatten(0, (game_count, most_nodes))

    sums = padded.sum(1) * _BOARD_SCALE
    maxima = padded.amax(1)
    return torch.cat([sums, maxima], 1)
