"""`--network graph` for the pencil game: message passing between the empty circles.

It is a plain module over the env's observation, as a user's own is. It knows which circles touch,
and nothing of how the game is scored. No weight depends on the board's size or on a circle's index.
"""

import math

import torch
from torch import Tensor, nn

from blackhole_rl.envs import make_game  # by its full name, so that a copy of this file works

_PLANES = 5  # of an observation: my numbers and sums, the other player's, and the empty circles
_MY_SUMS = 1
_THEIR_SUMS = 3
_EMPTY = 4
_TURN_ENTRIES = 2  # after the planes: my next number, and whether I am the first player

_DEGREES = 7  # a circle has from 0 to 6 empty neighbours
_CONTEXT = _DEGREES * (1 + _TURN_ENTRIES)

_INPUT_SCALE = 5  # the observation's sums are small, and small differences decide games
_NEIGHBOURS_SCALE = 0.5  # this and the next keep sums over many circles near the size of one
_BOARD_SCALE = 0.25


class PencilGraph(nn.Module):
    """A policy and a value from the graph of the empty circles.

    Args:
        observation_size, actions: of the game, which say how large its board is.
        width: of each circle's row.
        layers: rounds of message passing.
    """

    adjacency: Tensor

    def __init__(
        self, observation_size: int, actions: int, width: int = 32, layers: int = 2
    ) -> None:
        super().__init__()
        self.width = width
        self.layers = layers
        game = make_game("pencil", rows=math.isqrt(2 * actions))
        self.register_buffer("adjacency", torch.tensor(game.adjacency), persistent=False)

        self.read_sums = nn.Linear(2, width, bias=False)
        self.scale = nn.Linear(_CONTEXT, width)
        self.shift = nn.Linear(_CONTEXT, width)
        self.mix = nn.Linear(width + _CONTEXT, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(layers))
        self.policy = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))
        self.value = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [batch, circles] and values [batch], for observations [batch, size]."""
        planes = observations[:, :-_TURN_ENTRIES].unflatten(1, (_PLANES, -1))
        turns = observations[:, -_TURN_ENTRIES:]

        # The whole batch is one graph, with a node for each empty circle.
        is_empty = planes[:, _EMPTY] > 0
        games, circles = is_empty.nonzero(as_tuple=True)
        node_at = is_empty.flatten().cumsum(0).view_as(is_empty) - 1  # [batch, circles]
        targets, neighbours = (self.adjacency[circles] & is_empty[games]).nonzero(as_tuple=True)
        sources = node_at[games[targets], neighbours]

        # A node's context is the turn, in the columns for its number of empty neighbours.
        degrees = nn.functional.one_hot(targets.bincount(minlength=len(games)), _DEGREES)
        turn = nn.functional.pad(2 * turns - 1, (1, 0), value=1)[games]
        context = (degrees[:, :, None] * turn[:, None]).flatten(1)

        # What its sums are worth depends on that context, which scales and shifts them. This is
        # FiLM (Perez and others, 2018), and it learns far faster than reading both side by side.
        sums = planes[games, :, circles][:, [_MY_SUMS, _THEIR_SUMS]]
        nodes = self.read_sums(_INPUT_SCALE * sums)
        nodes = (nodes * (1 + self.scale(context)) + self.shift(context)).tanh()
        nodes = self.mix(torch.cat([nodes, context], 1)).relu_()

        for block in self.blocks:
            nodes = block(nodes, sources, targets, games, len(observations))

        logits = nodes.new_zeros(is_empty.shape)
        logits[games, circles] = self.policy(nodes).squeeze(1)
        boards = _sum_by(nodes.relu(), games, len(observations))
        return logits, self.value(_BOARD_SCALE * boards).squeeze(1)


class _Block(nn.Module):
    """A residual update of each node, from itself, its neighbours and its whole board."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.near = nn.Linear(2 * width, width)
        self.far = nn.Linear(width, width, bias=False)
        self.out = nn.Linear(width, width)

    def forward(
        self, nodes: Tensor, sources: Tensor, targets: Tensor, games: Tensor, game_count: int
    ) -> Tensor:
        """Update `nodes` [nodes, width]. Edge i leads from node `sources[i]` to `targets[i]`."""
        neighbours = _sum_by(nodes.index_select(0, sources), targets, len(nodes))
        messages = self.near(torch.cat([nodes, _NEIGHBOURS_SCALE * neighbours], 1))
        boards = self.far(_BOARD_SCALE * _sum_by(nodes, games, game_count))
        messages += boards.index_select(0, games)
        return nodes + self.out(messages.relu_())


def _sum_by(rows: Tensor, groups: Tensor, group_count: int) -> Tensor:
    """Add up `rows` [rows, width] by their `groups` [rows], as [groups, width]."""
    sums = rows.new_zeros(group_count, rows.shape[1])
    return sums.scatter_add_(0, groups[:, None].expand_as(rows), rows)
