"""What the pencil networks read: the graph of the empty circles, and hand-made features of each.

Filled circles matter only through the sums that they left, so they are dropped. What may become of an empty circle as
the hole depends on just the ply, its open sides (empty neighbours) and the mover's lead there. So the features are a
table by those three, worked out once by formula. No move is tried.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.jit import kernel
from ...envs.pencil import rules

_SIDES = np.arange(rules.MAX_NEIGHBOURS + 1)[:, None]


class Graph(NamedTuple):
    """A batch as one graph, with a node for each empty circle, and an edge each way between neighbours."""

    games: Array  # [nodes], in rising order
    circles: Array  # [nodes]
    sides: Array  # [nodes]
    leads: Array  # [nodes]
    targets: Array  # [edges]
    sources: Array  # [edges]


def empty_circle_graph(states: Array, rows: int) -> Graph:
    """The graph of `states` [games, state size], on a board of so many rows."""
    neighbours = rules.neighbour_table(rows)
    room = len(states) * len(neighbours)
    by_node, by_edge = (
        np.empty((4, room), np.int64),
        np.empty((2, room * rules.MAX_NEIGHBOURS), np.int64),
    )
    nodes, edges = _fill_graph(
        states, neighbours, np.empty(len(neighbours), np.int64), Graph(*by_node, *by_edge)
    )
    return Graph(*by_node[:, :nodes], *by_edge[:, :edges])


@cache
def bound_features(rows: int) -> Array:
    """The lead, and the best and worst that it could become, as [ply, open sides, lead, features].

    A negative lead counts from the end of its axis.
    """
    highest, lead, table = rules.circle_count(rows) // 2, _leads(rows), []
    for ply in range(2 * highest + 1):
        mine, theirs = ply // 2 + 1, (ply + 1) // 2 + 1
        gains = np.sort(_gains(rows, ply))
        least, most = (
            np.cumsum([0, *order, *_SIDES[:, 0] * 0])[_SIDES] for order in (gains, gains[::-1])
        )
        best, worst = lead + most, lead + least
        signed = lead, best, worst, lead - mine, lead + theirs, lead - highest, lead + highest
        columns = np.broadcast_arrays(
            *(count == _SIDES for count in _SIDES),
            *(lead / highest, best / highest / 2, worst / highest / 2),
            *(worst > 0, worst >= 0, best < 0, best <= 0),
            *(each / (abs(each) + 2) for each in signed),
            *(lead > 0, lead < 0, mine / highest, 2 * (ply % 2) - 1, _SIDES / 3),
        )
        table.append(np.stack(columns, axis=2, dtype=np.float32))
    return np.stack(table)


@cache
def chance_features(rows: int) -> Array:
    """As `bound_features`, but the chances that the hole wins, and that it does not lose, if numbers fall at random.

    They are also given supposing that one of the next four numbers, or of the last two, goes beside the circle.
    Leads that end alike whatever happens get the same features.
    """
    lead, table = _leads(rows), []
    for ply in range(rules.circle_count(rows)):
        gains = _gains(rows, ply)
        plain = _chances(gains, lead)
        columns = [
            *(2 * plain - 1),
            *(plain == 0),
            *(plain == 1),
            *(count == _SIDES for count in _SIDES),
        ]
        for placed in (0, 1, 2, 3, len(gains) - 2, len(gains) - 1):
            given = plain.copy()
            if 0 <= placed < len(gains):
                given[:, 1:] = _chances(np.delete(gains, placed), lead + gains[placed])[:, :-1]
            columns += [*(2 * (given - plain))]
        table.append(
            np.stack(np.broadcast_arrays(*columns, 2 * (ply % 2) - 1), axis=2, dtype=np.float32)
        )
    return np.stack(table)


def _leads(rows: int) -> Array:
    most = rules.forfeit_margin(rows)
    return np.r_[: most + 1, -most:0]


def _gains(rows: int, ply: int) -> Array:
    """What each remaining number, in the order of play, adds to the mover's lead in a circle beside it."""
    later = np.arange(ply, rules.circle_count(rows) - 1)
    return (later // 2 + 1) * np.where((later - ply) % 2, 1, -1)


def _chances(gains: Array, leads: Array) -> Array:
    """[win or no loss, open sides, lead], when each open side gets a different one of `gains`, at random."""
    most = rules.MAX_NEIGHBOURS * abs(gains).max(initial=0)
    ways = np.zeros((len(_SIDES), 2 * most + 1))  # to choose so many gains, by their sum
    ways[0, most] = 1
    for gain in gains:
        ways[1:] += np.roll(ways[:-1], gain, axis=1)
    at_least = np.pad(ways[:, ::-1].cumsum(axis=1)[:, ::-1], ((0, 0), (0, 1)))
    at_least /= np.maximum(at_least[:, :1], 1)
    return np.stack(
        [at_least.take(most + margin - leads, axis=1, mode="clip") for margin in (1, 0)]
    )


@kernel
def _fill_graph(states: Array, neighbours: Array, node_of: Array, graph: Graph) -> tuple[int, int]:
    nodes = edges = 0
    for game in range(len(states)):
        state, first = states[game], nodes
        for circle in range(
            len(neighbours)
        ):  # each entry is written, but kept only if it counts: no branch to miss
            node_of[circle], graph.circles[nodes] = nodes, circle
            nodes += rules.is_empty(state, circle)
        for node in range(first, nodes):
            circle, before = graph.circles[node], edges
            for neighbour in neighbours[circle]:
                graph.targets[edges], graph.sources[edges] = node, node_of[neighbour]
                edges += (neighbour >= 0) & rules.is_empty(state, neighbour)
            graph.games[node], graph.sides[node] = game, edges - before
            graph.leads[node] = rules.lead(state, rules.mover(state), circle)
    return nodes, edges
