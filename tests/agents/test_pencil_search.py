import numpy as np
import pytest

import model
import positions
from blackhole_rl.agents import solve_solitaire
from blackhole_rl.agents.pencil.learned import NetAgent, SearchAgent
from blackhole_rl.agents.search import gumbel
from blackhole_rl.envs import Board, Position
from blackhole_rl.envs.pencil.game import Pencil
from blackhole_rl.envs.solitaire.game import Solitaire


class Blank:
    """A network that knows nothing, and counts what it is asked."""

    game = Pencil()
    asked = 0

    def predict(self, states):
        self.asked += len(states)
        logits = np.zeros((len(states), self.game.actions), np.float32)
        values = np.zeros(len(states), np.float32)
        return logits, values


class Oracle(Blank):
    """Knows the values, but has no idea of the moves."""

    def predict(self, states):
        games = [model.Pencil(Position.from_state(state).moves) for state in states]
        logits, _ = super().predict(states)
        return logits, np.sign([positions.pencil_margin(game) for game in games])


@pytest.mark.parametrize("placed", [16, 17, 18, 19])
@pytest.mark.parametrize(
    "agent", [SearchAgent(Blank(), 2000), SearchAgent(Oracle(), 20), NetAgent(Oracle())]
)
def test_values_are_signed_rightly_for_both_seats(agent, placed):
    for seed in range(10):
        game = positions.pencil(seed, placed)
        after = game.play(agent.act(*Position(game.moves).observe()))
        assert np.sign(-positions.pencil_margin(after)) == np.sign(positions.pencil_margin(game))


def states_of(games):
    return np.stack([Position(game.moves).state() for game in games])


def test_a_batch_of_mixed_stages_finds_each_positions_value():
    games = [positions.pencil(seed, 17 + seed % 3) for seed in range(30)]
    values = np.sign([positions.pencil_margin(game) for game in games])
    output = gumbel.search(Blank(), states_of(games), 1000, 21)
    assert np.allclose(output.values, values, atol=0.2)
    for game, policy in zip(games, output.policies, strict=True):
        assert policy[game.empty()].sum() == pytest.approx(1)


def test_gumbel_search_completes_unvisited_actions_with_the_mixed_value():
    class Optimist(Blank):
        def predict(self, states):
            return super().predict(states)[0], np.full(len(states), 0.4)

    output = gumbel.search(Optimist(), Pencil().initial(1), 1, 2)
    q = -0.4
    mixed_value = (0.4 + 1 * -0.4) / (1 + 1)
    tried = output.policies[0, output.actions[0]]
    untried = output.policies.max()
    assert np.log(tried / untried) == pytest.approx((50 + 1) * 0.1 * (q - mixed_value))


def test_gumbel_search_plays_the_solitaire_too():
    class CardsToCome(Blank):
        game = Solitaire()

        def predict(self, states):
            values = [
                solve_solitaire(Board.from_state(state), max_played=True).max_played
                for state in states
            ]
            return super().predict(states)[0], np.array(values, float)

    endings = [positions.solitaire(seed, 6) for seed in range(60)]
    games = [game for game in endings if len(game.playable()) > 1]
    states = np.stack([Board(game.fans, game.hole).state() for game in games])
    output = gumbel.search(CardsToCome(), states, 12, 4)
    played = [
        1 + positions.most_cards(game.play(fan))
        for game, fan in zip(games, output.actions, strict=True)
    ]
    assert len(games) > 10
    assert played == [positions.most_cards(game) for game in games]


class Recorder(Blank):
    """Keeps the size of each batch that it is asked about."""

    def __init__(self):
        self.batches = []

    def predict(self, states):
        self.batches.append(len(states))
        return super().predict(states)


@pytest.mark.parametrize(
    ("considered", "simulations", "batches"),
    [(8, 18, [8, 4, 2, 2, 2]), (8, 24, [8, 4, 4, 2, 2, 2, 2]), (8, 4, [4]), (2, 5, [2, 2, 1])],
)
def test_sequential_halving_follows_the_papers_schedule(considered, simulations, batches):
    network = Recorder()
    gumbel.search(network, Pencil().initial(1), simulations, considered)
    assert network.batches == [1, *batches]  # the root comes first


@pytest.mark.parametrize("considered", [2, 3, 8, 21])
def test_gumbel_search_spends_its_whole_budget(considered):
    for simulations in range(1, 17):  # too few for a line to reach the end of the game
        network = Blank()
        gumbel.search(network, Pencil().initial(1), simulations, considered)
        assert network.asked == 1 + simulations


@pytest.mark.parametrize("budget", [2, 3, 7, 30, 64, 600, 601, 2000])
def test_search_keeps_to_its_budget(budget):
    for placed in (0, 4, 12):
        network = Blank()
        SearchAgent(network, budget).act(*Position(positions.pencil(0, placed).moves).observe())
        assert budget / 2 <= network.asked <= budget


@pytest.mark.parametrize("moves", ["a b c", "a b c d"])
def test_search_stops_early_when_the_result_is_clear(moves):
    class FirstPlayerWins(Blank):
        def predict(self, states):
            return super().predict(states)[0], 1.0 - 2 * self.game.player(states)

    network = FirstPlayerWins()
    SearchAgent(network, 2000).act(*Position(moves).observe())
    assert network.asked <= 200


@pytest.mark.parametrize("placed", [15, 16])
def test_search_refutes_a_move_that_the_network_is_wrongly_sure_of(placed):
    class Fooled(Oracle):
        """Values the afterstates upside down, and all later positions rightly."""

        def predict(self, states):
            logits, values = super().predict(states)
            is_afterstate = self.game.legal(states).sum(axis=1) == 20 - placed
            return logits, np.where(is_afterstate, -values, values)

    endings = [positions.pencil(seed, placed) for seed in range(20)]
    games = [game for game in endings if len(set(results_of(game).values())) > 1]
    assert len(games) > 5
    for game in games:
        results = results_of(game)
        seen = Position(game.moves).observe()
        fooled = results[NetAgent(Fooled()).act(*seen)]
        searched = results[SearchAgent(Fooled()).act(*seen)]
        assert fooled < searched == max(results.values())


def results_of(game):
    return {circle: np.sign(-positions.pencil_margin(game.play(circle))) for circle in game.empty()}


def test_net_evaluates_each_legal_move_once():
    network = Blank()
    NetAgent(network).act(*Position("a b c").observe())
    assert network.asked == 18
