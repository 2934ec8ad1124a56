"""What the pencil networks read: the graph of the empty circles, and hand-made features of each.

Filled circles matter only through the sums that they left, so they are dropped. What may become of
an empty circle as the hole depends on just three things:

- the ply, which says what numbers are left;
- its open sides, which is how many of its neighbours are empty;
- the mover's lead there, which is what they would win by if it were the hole as it stands.

So the features are a table by those three, worked out once by formula. No move is tried. The order
and the scale of the features are fixed by the weights that have been trained on them.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array, Floats, Integers, States
from ...core.jit import kernel
from ...envs.pencil import rules

# Every count of open sides, as a column, so that with a row of leads it gives [open sides, lead].
_OPEN_SIDES = np.arange(rules.MAX_NEIGHBOURS + 1)[:, None]

# Features by name, in order. Each can be broadcast to [open sides, lead].
_Features = dict[str, Array | float]


class Graph(NamedTuple):
    """A batch as one graph: a node for each empty circle, and an edge each way for neighbours."""

    games: Integers  # [nodes], in rising order
    circles: Integers  # [nodes]
    sides: Integers  # [nodes], how many are open
    leads: Integers  # [nodes], of the player to move
    targets: Integers  # [edges], the node that each leads to
    sources: Integers  # [edges], the node that each comes from


def empty_circle_graph(states: States, rows: int) -> Graph:
    """The graph of `states` [games, state size], on a board of so many rows."""
    neighbours = rules.neighbour_table(rows)
    most_nodes = len(states) * len(neighbours)
    most_edges = most_nodes * rules.MAX_NEIGHBOURS
    graph = Graph(
        games=np.empty(most_nodes, np.int64),
        circles=np.empty(most_nodes, np.int64),
        sides=np.empty(most_nodes, np.int64),
        leads=np.empty(most_nodes, np.int64),
        targets=np.empty(most_edges, np.int64),
        sources=np.empty(most_edges, np.int64),
    )
    node_of_circle = np.empty(len(neighbours), np.int64)

    node_count, edge_count = _fill_graph(states, neighbours, node_of_circle, graph)

    return Graph(
        games=graph.games[:node_count],
        circles=graph.circles[:node_count],
        sides=graph.sides[:node_count],
        leads=graph.leads[:node_count],
        targets=graph.targets[:edge_count],
        sources=graph.sources[:edge_count],
    )


@kernel
def _fill_graph(
    states: States, neighbours: Integers, node_of_circle: Integers, graph: Graph
) -> tuple[int, int]:
    """Write the nodes and the edges into `graph`, and return how many there are of each.

    For speed there are no branches: every entry is written, and the count moves past it only if it
    is to be kept.
    """
    node_count = 0
    edge_count = 0
    for game in range(len(states)):
        state = states[game]

        first_node = node_count
        for circle in range(len(neighbours)):
            node_of_circle[circle] = node_count
            graph.circles[node_count] = circle
            node_count += rules.is_empty(state, circle)

        for node in range(first_node, node_count):
            circle = graph.circles[node]
            first_edge = edge_count
            for neighbour in neighbours[circle]:
                graph.targets[edge_count] = node
                graph.sources[edge_count] = node_of_circle[neighbour]
                edge_count += (neighbour >= 0) & rules.is_empty(state, neighbour)
            graph.games[node] = game
            graph.sides[node] = edge_count - first_edge
            graph.leads[node] = rules.lead(state, rules.mover(state), circle)
    return node_count, edge_count


@cache
def bound_features(rows: int) -> Floats:
    """A table of the lead in a circle, and of the best and the worst that it could become.

    Args:
        rows: the size of the board.

    Returns:
        float32 [ply, open sides, lead, features]. A negative lead counts from the end of its axis.
    """
    plies = range(rules.circle_count(rows))
    return np.stack([_as_table(_bounds_at_ply(rows, ply)) for ply in plies])


def _bounds_at_ply(rows: int, ply: int) -> _Features:
    highest_number = rules.circle_count(rows) // 2
    own_next_number = ply // 2 + 1
    other_next_number = (ply + 1) // 2 + 1

    lead = _all_leads(rows)
    rising_gains = np.sort(_remaining_gains(rows, ply))
    best = lead + _sum_over_open_sides(rising_gains[::-1])
    worst = lead + _sum_over_open_sides(rising_gains)

    return {
        # How much can still change.
        **_open_sides_one_hot(),
        # The lead and its bounds, scaled to be near 1.
        "lead": lead / highest_number,
        "best lead": best / highest_number / 2,
        "worst lead": worst / highest_number / 2,
        # Whether the result is settled already, should this circle be the hole.
        "must win": worst > 0,
        "cannot lose": worst >= 0,
        "must lose": best < 0,
        "cannot win": best <= 0,
        # Only the sign of the final lead counts, so these magnify the differences near zero.
        "sign of lead": _soft_sign(lead),
        "sign of best lead": _soft_sign(best),
        "sign of worst lead": _soft_sign(worst),
        # Whether one number beside the circle could turn it: the next, or the largest.
        "sign after own next number": _soft_sign(lead - own_next_number),
        "sign after other's next number": _soft_sign(lead + other_next_number),
        "sign after own last number": _soft_sign(lead - highest_number),
        "sign after other's last number": _soft_sign(lead + highest_number),
        # Whose circle it is as it stands.
        "ahead": lead > 0,
        "behind": lead < 0,
        # How much the coming move weighs, and who will have the last one.
        "own next number": own_next_number / highest_number,
        "seat": _seat_sign(ply),
        # The open sides again, as a quantity that weights can scale.
        "open sides": _OPEN_SIDES / 3,
    }


@cache
def chance_features(rows: int) -> Floats:
    """A table of a circle's chances as the hole, if the remaining numbers fall at random.

    Leads that end alike whatever happens get the same features.

    Args:
        rows: the size of the board.

    Returns:
        float32 [ply, open sides, lead, features]. A negative lead counts from the end of its axis.
    """
    plies = range(rules.circle_count(rows))
    return np.stack([_as_table(_chances_at_ply(rows, ply)) for ply in plies])


def _chances_at_ply(rows: int, ply: int) -> _Features:
    lead = _all_leads(rows)
    gains = _remaining_gains(rows, ply)
    chances = _chances(gains, lead)
    win, no_loss = chances

    features: _Features = {
        # What the circle is worth to the mover, from -1 to 1. The two differ by the draws.
        "chance of a win": 2 * win - 1,
        "chance of no loss": 2 * no_loss - 1,
        # A certainty differs in kind from a high chance, since no play can undo it.
        "cannot win": win == 0,
        "must lose": no_loss == 0,
        "must win": win == 1,
        "cannot lose": no_loss == 1,
        # How much can still change.
        **_open_sides_one_hot(),
    }

    # What a move beside the circle would do. The next numbers are the ones to plan for, and the
    # last two are the largest.
    turns = {
        "next": 0,
        "second": 1,
        "third": 2,
        "fourth": 3,
        "last but one": len(gains) - 2,
        "last": len(gains) - 1,
    }
    for name, turn in turns.items():
        supposing = chances.copy()
        if 0 <= turn < len(gains):
            after_it = _chances(np.delete(gains, turn), lead + gains[turn])
            supposing[:, 1:] = after_it[:, :-1]  # the number takes one of the open sides
        win_change, no_loss_change = 2 * (supposing - chances)
        features[f"change in a win, with the {name} number beside it"] = win_change
        features[f"change in no loss, with the {name} number beside it"] = no_loss_change

    # Who will have the last move.
    features["seat"] = _seat_sign(ply)
    return features


def _chances(gains: Integers, leads: Integers) -> Floats:
    """The chances of a win and of no loss, when each open side gets a different gain at random.

    Args:
        gains: [remaining numbers].
        leads: [leads].

    Returns:
        [2, open sides, leads], with the chance of a win first.
    """
    # ways[count, zero + total] is the number of ways to choose `count` gains that sum to `total`.
    zero = rules.MAX_NEIGHBOURS * abs(gains).max(initial=0)
    ways = np.zeros((len(_OPEN_SIDES), 2 * zero + 1))
    ways[0, zero] = 1
    for gain in gains:
        ways[1:] += np.roll(ways[:-1], gain, axis=1)

    # The chance of each total or more. A last column of zeros stands for totals out of reach.
    ways_at_least = ways[:, ::-1].cumsum(axis=1)[:, ::-1]
    ways_at_least = np.pad(ways_at_least, ((0, 0), (0, 1)))
    all_ways = np.maximum(ways_at_least[:, :1], 1)
    chance_at_least = ways_at_least / all_ways

    total_to_draw = -leads
    win = chance_at_least.take(zero + total_to_draw + 1, axis=1, mode="clip")
    no_loss = chance_at_least.take(zero + total_to_draw, axis=1, mode="clip")
    return np.stack([win, no_loss])


def _all_leads(rows: int) -> Integers:
    """Every possible lead, in the order 0, 1, 2, ..., -2, -1, so that each is its own index."""
    largest = rules.forfeit_margin(rows)
    return np.concatenate([np.arange(largest + 1), np.arange(-largest, 0)])


def _remaining_gains(rows: int, ply: int) -> Integers:
    """What each remaining number, in the order of play, adds to the mover's lead beside it."""
    later_plies = np.arange(ply, rules.circle_count(rows) - 1)
    numbers = later_plies // 2 + 1
    is_own = (later_plies - ply) % 2 == 0
    return np.where(is_own, -numbers, numbers)


def _sum_over_open_sides(gains: Integers) -> Integers:
    """The sum of as many of the first `gains` as there are open sides, [open sides, 1]."""
    sums = [gains[:count].sum() for count in range(len(_OPEN_SIDES))]
    return np.array(sums)[:, None]


def _open_sides_one_hot() -> _Features:
    return {f"{count} open sides": count == _OPEN_SIDES for count in range(len(_OPEN_SIDES))}


def _soft_sign(lead: Integers) -> Floats:
    """A lead squashed to between -1 and 1. A lead of 2 is half way."""
    return lead / (abs(lead) + 2)


def _seat_sign(ply: int) -> int:
    """-1 if the first player is to move, and 1 if the second is."""
    return 2 * (ply % 2) - 1


def _as_table(features: _Features) -> Floats:
    """The features as float32 [open sides, lead, features]."""
    columns = np.broadcast_arrays(*features.values())
    return np.stack(columns, axis=2, dtype=np.float32)
