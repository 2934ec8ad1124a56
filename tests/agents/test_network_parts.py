from itertools import permutations

import numpy as np
import pytest
import torch

import model
import positions
from blackhole_rl.envs import Board, Position
from blackhole_rl.networks.message_passing import add_rows
from blackhole_rl.networks.pencil.features import (
    bound_features,
    chance_features,
    empty_circle_graph,
)
from blackhole_rl.networks.solitaire.features import card_edges

ENDINGS = [positions.pencil(seed, 15 + seed % 4) for seed in range(12)]


def graph_of(games):
    return empty_circle_graph(np.stack([Position(game.moves).state() for game in games]), 6)


def leads_with_hole(game, hole):
    """The mover's final lead, for every order of filling the other circles."""
    others = [circle for circle in game.empty() if circle != hole]
    endings = {order: model.Pencil((*game.moves, *order)) for order in permutations(others)}
    return {
        order: end.total(1 - game.mover(), hole) - end.total(game.mover(), hole)
        for order, end in endings.items()
    }


def test_add_rows_has_the_values_and_gradients_of_index_add():
    rng = np.random.default_rng(0)
    targets = rng.integers(5, size=30)
    sources = rng.integers(7, size=30)
    totals = torch.tensor(rng.random((5, 3), np.float32), requires_grad=True)
    rows = torch.tensor(rng.random((7, 3), np.float32), requires_grad=True)
    ours = add_rows(totals.clone(), targets, rows, sources)
    expected = totals.index_add(0, torch.from_numpy(targets), rows[sources])
    torch.testing.assert_close(ours, expected)
    our_gradients = torch.autograd.grad(ours.square().sum(), [totals, rows])
    expected_gradients = torch.autograd.grad(expected.square().sum(), [totals, rows])
    torch.testing.assert_close(our_gradients, expected_gradients)


def test_the_graph_joins_just_the_empty_circles_that_touch():
    games = [positions.pencil(placed, placed) for placed in range(20)]
    graph = graph_of(games)
    nodes = list(zip(graph.games, graph.circles, strict=True))
    assert nodes == [(index, circle) for index, game in enumerate(games) for circle in game.empty()]
    edges = zip(graph.targets, graph.sources, strict=True)
    joined = [(nodes[target], nodes[source]) for target, source in edges]
    touching = [
        ((index, circle), (index, other))
        for index, circle in nodes
        for other in model.neighbours(6, circle)
        if other in games[index].empty()
    ]
    assert sorted(joined) == touching


def test_the_feature_tables_agree_with_playing_out_every_ending():
    graph = graph_of(ENDINGS)
    undecided = 0
    for index, hole, sides, lead in zip(
        graph.games, graph.circles, graph.sides, graph.leads, strict=True
    ):
        game = ENDINGS[index]
        endings = leads_with_hole(game, hole)
        leads = np.array(list(endings.values()))
        placed = len(game.moves)
        bounds = bound_features(6)[placed, sides, lead]
        chances = chance_features(6)[placed, sides, lead]
        wins = (leads > 0).mean()
        wins_or_draws = (leads >= 0).mean()
        assert 20 * bounds[8:10] == pytest.approx([leads.max(), leads.min()])
        assert (chances[:2] + 1) / 2 == pytest.approx([wins, wins_or_draws], abs=1e-6)
        if sides:  # supposing that the very next number goes beside the hole
            starts_beside = [order[0] in model.neighbours(6, hole) for order in endings]
            wins_from_beside = (leads[starts_beside] > 0).mean()
            assert chances[13] / 2 == pytest.approx(wins_from_beside - wins, abs=1e-6)
        if 0 < wins < 1:
            undecided += 1
    assert undecided > 10


def test_each_card_is_an_edge_from_its_rank_and_depth_to_its_fan():
    games = [positions.solitaire(seed, cards) for seed, cards in enumerate([51, 1, 20])]
    edges = card_edges(np.array([Board(game.fans, game.hole).state() for game in games]))
    expected = []
    for index, game in enumerate(games):
        for place, fan in enumerate(game.fans):
            for depth, card in enumerate(reversed(fan)):
                rank_node = 13 * index + model.RANKS.index(card[0])
                fan_node = 17 * index + place
                expected.append((3 * rank_node + depth, fan_node))
    assert sorted(zip(*edges, strict=True)) == sorted(expected)
