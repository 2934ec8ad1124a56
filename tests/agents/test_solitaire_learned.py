import json
from functools import cache
from itertools import permutations

import numpy as np
import pytest
import torch

import model
import positions
from blackhole_rl.agents import load, solve_solitaire
from blackhole_rl.agents.solitaire import expectimax
from blackhole_rl.agents.solitaire.learned import BeamAgent, ExpectimaxAgent, NetAgent
from blackhole_rl.agents.solitaire.values import candidates
from blackhole_rl.envs.solitaire.board import Board
from blackhole_rl.envs.solitaire.budgets import possible_ends
from blackhole_rl.envs.solitaire.determinize import as_seen
from blackhole_rl.envs.solitaire.game import Solitaire
from blackhole_rl.envs.solitaire.rules import COUNTS, HOLE, RANKS
from blackhole_rl.networks.solitaire import walks
from blackhole_rl.networks.solitaire.features import NO_WALK, describe_ranks
from blackhole_rl.networks.solitaire.network import PositionValue

RECORDED = positions.FIXTURES / "solitaire-bundled-moves.json"


class Counting(PositionValue):
    evaluations = 0

    def forward(self, states):
        self.evaluations += len(states)
        return super().forward(states)


def untrained(hidden=False, wrap=True):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return Counting(Solitaire(hidden, wrap), 8, 1)


def state_of(game):
    return Board(game.fans, game.hole).state()


def winnable(game):
    return positions.most_cards(game) == len(game.cards())


def play(agent, board):
    moves = []
    game = agent.game
    while board.playable(game.wrap):
        moves.append(agent.act(*board.observe(game.hidden, game.wrap)))
        board = board.play(moves[-1], game.wrap)
    return moves


@cache
def enumerate_walks(rank, counts):
    """How many walks from `rank`, one rank up or down at a time, use up the counts exactly."""
    if not any(counts):
        return 1
    total = 0
    for step in ((rank + 1) % RANKS, (rank - 1) % RANKS):
        if counts[step]:
            left = list(counts)
            left[step] -= 1
            total += enumerate_walks(step, tuple(left))
    return total


def test_the_formula_counts_the_walks_that_enumeration_finds():
    budgets = np.empty((RANKS, RANKS), np.int64)
    counted = []
    games = [positions.solitaire(seed, 3 + seed % 25) for seed in range(80)]
    for suits in ("H", "HD"):  # these can be walked right round the cycle
        cards = [rank + suit for suit in suits for rank in model.RANKS]
        games.append(model.Solitaire(tuple(tuple(cards[fan::17]) for fan in range(17))))
    for game in games:
        state = describe_ranks(state_of(game)[None], True)[0][0]
        face_down = as_seen(state[None], True)[0]
        ends = possible_ends(face_down, True, budgets)
        # A face-down bottom card lets the walk end anywhere.
        if (face_down != state).any():
            enumerated = enumerate_walks(0, tuple(state[COUNTS:HOLE].tolist()))
            by_formula = walks.count_walks(state, ends, budgets, walks.new_walks())[0]
            assert by_formula == pytest.approx(enumerated)
            counted.append(enumerated)
    assert max(counted) > 100


@pytest.mark.parametrize("hidden", [False, True])
def test_only_lost_positions_are_said_to_have_no_walk(hidden):
    games = [positions.solitaire(seed, 4 + seed % 22) for seed in range(200)]
    states = as_seen(np.array([state_of(game) for game in games]), hidden)
    no_walk = describe_ranks(states, True)[2][:, NO_WALK] > 0
    won = np.array([winnable(game) for game in games])
    assert no_walk.any()
    assert won.any()
    assert not (no_walk & won).any()


def test_the_moves_left_out_are_never_the_only_best():
    left_out = 0
    for seed in range(300):
        game = positions.solitaire(seed, 6 + seed % 14)
        fans = candidates(state_of(game)[None], True).fans
        cards_by_move = [1 + positions.most_cards(game.play(fan)) for fan in fans]
        assert max(cards_by_move, default=0) == positions.most_cards(game)
        left_out += len(game.playable()) - len(fans)
    assert left_out


@pytest.mark.parametrize("hidden", [False, True])
def test_net_evaluates_each_legal_move_at_most_once(hidden):
    network = untrained(hidden)
    board = Board.deal(2_000_004)
    while board.playable():
        before = network.evaluations
        move = NetAgent(network).act(*board.observe(hidden))
        assert network.evaluations - before <= len(board.playable())
        board = board.play(move)
    assert network.evaluations


@pytest.mark.parametrize(("budget", "wrap"), [(51, True), (400, True), (400, False)])
def test_beam_search_keeps_to_its_budget_over_a_whole_deal(budget, wrap):
    network = untrained(wrap=wrap)
    spent = []
    for deal in range(2_000_001, 2_000_011):
        network.evaluations = 0
        play(BeamAgent(network, budget), Board.deal(deal))
        spent.append(network.evaluations)
    assert budget / 2 < max(spent) <= budget


def test_a_wide_beam_wins_whatever_can_be_won():
    endings = [positions.solitaire(seed, 14) for seed in range(60)]
    games = [game for game in endings if winnable(game)]
    agent = BeamAgent(untrained())
    assert games
    for game in games:
        moves = play(agent, Board(game.fans, game.hole))
        assert len(moves) == len(game.cards())


@pytest.mark.parametrize("wrap", [True, False])
def test_hidden_search_keeps_to_its_budget_on_each_move(wrap):
    network = untrained(True, wrap)
    spent = []
    agent = ExpectimaxAgent(network, 150)
    board = Board.deal(2_000_004)
    while board.playable(wrap):
        network.evaluations = 0
        board = board.play(agent.act(*board.observe(True, wrap)), wrap)
        spent.append(network.evaluations)
    assert 20 < max(spent) <= 150


def hidden_values(games):
    """The chance of winning after each move. The games look the same, and are equally likely."""
    values = {}
    for fan in games[0].playable():
        by_rank_shown = {}
        for game in games:
            after = game.play(fan)
            uncovered = after.fans[fan][-1][0] if after.fans[fan] else None
            by_rank_shown.setdefault(uncovered, []).append(after)
        wins = 0
        for alike in by_rank_shown.values():
            chance = max(hidden_values(alike).values(), default=alike[0].won())
            wins += len(alike) * chance
        values[fan] = wins / len(games)
    return values


def rearrangements(game):
    """The game with its buried cards in every order."""
    buried = [card for fan in game.fans for card in fan[:-1]]
    for order in permutations(buried):
        cards = iter(order)
        fans = []
        for fan in game.fans:
            below = [next(cards) for _ in fan[:-1]]
            fans.append((*below, *fan[-1:]))
        yield model.Solitaire(tuple(fans), game.hole, wrap=True)


def test_hidden_search_finds_the_exact_chances_of_a_small_ending():
    network = untrained(True)
    uncertain = 0
    for seed in range(150):
        game = positions.solitaire(seed, 8)
        values = expectimax.search(network, as_seen(state_of(game)[None], True), 10**18)[0]
        if (values > 0).sum() > 1:  # otherwise there is nothing to decide, and it stops early
            exact = hidden_values(list(rearrangements(game)))
            assert values.max() == pytest.approx(max(exact.values()))
            if 0 < values.max() < 1:
                uncertain += 1
    assert uncertain >= 3


@pytest.mark.parametrize("spec", ["net", "search:evaluations=100"])
def test_buried_cards_cannot_sway_a_hidden_bot(spec):
    board = Board.deal(2_000_004)
    moves = play(load("solitaire", spec, seed=0, hidden=True), board)[:12]
    untouched = [fan for fan in range(17) if fan not in moves]
    fans = list(board.fans)
    for fan, other in zip(untouched, np.roll(untouched, 1), strict=True):
        fans[fan] = (*board.fans[other][:-1], board.fans[fan][-1])
    assert len(moves) == 12
    assert Board(fans) != board
    assert play(load("solitaire", spec, seed=0, hidden=True), Board(fans))[:12] == moves


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("spec", ["net", "search"])
def test_bundled_weights_give_the_recorded_moves(spec, hidden):
    recorded = json.loads(RECORDED.read_text())["hidden" if hidden else "open"][spec]
    moves = play(load("solitaire", spec, seed=0, hidden=hidden), Board.deal(recorded["deal"]))
    assert moves == recorded["moves"]
    assert len(moves) == 51


@pytest.mark.parametrize(("hidden", "budget"), [(False, 50), (True, 7), (True, "many")])
def test_a_budget_too_small_to_play_with_is_refused(hidden, budget):
    with pytest.raises(ValueError, match="evaluations"):
        load("solitaire", f"search:evaluations={budget}", hidden=hidden)


def test_playing_never_calls_the_solver(monkeypatch):
    monkeypatch.delattr("blackhole_rl.solvers.solitaire.depth_first.advance")
    with pytest.raises(AttributeError, match="advance"):
        solve_solitaire(2_000_004)
    for hidden in (False, True):
        for spec in ("net", "search:evaluations=100"):
            assert play(load("solitaire", spec, hidden=hidden), Board.deal(2_000_004))
