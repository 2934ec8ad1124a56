import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import model
import positions
from blackhole_rl.agents import Agent, load
from blackhole_rl.envs import Board, Position
from blackhole_rl.envs.solitaire.budgets import possible_ends

BASELINES = ["random", "greedy", "heuristic", "mcts:simulations=30"]
VARIANTS = [
    ("pencil", {"rows": 2}),
    ("pencil", {"rows": 9}),
    ("solitaire", {"hidden": True}),
    ("solitaire", {"wrap": False}),
]


def play_out(game, rules, spec, seed):
    env = gymnasium.make_vec(f"BlackHole/{game.title()}-v0", 8, on_illegal="raise", **rules)
    agent = load(game, spec, seed=seed, **rules)
    moves = []
    seen, info = env.reset(seed=0)
    for _ in range(30):
        moves.append(agent.act_batch(seen, info["action_mask"]))
        seen, *_, info = env.step(moves[-1])
    return np.array(moves)


@pytest.mark.parametrize("spec", BASELINES)
@pytest.mark.parametrize(("game", "rules"), VARIANTS)
def test_moves_are_legal_and_a_seed_repeats_them(game, rules, spec):
    assert isinstance(load(game, spec, **rules), Agent)
    assert np.array_equal(play_out(game, rules, spec, 0), play_out(game, rules, spec, 0))


def test_another_seed_gives_other_moves():
    with_seed_0 = play_out("pencil", {}, "random", seed=0)
    with_seed_1 = play_out("pencil", {}, "random", seed=1)
    assert not np.array_equal(with_seed_0, with_seed_1)


@pytest.mark.parametrize("seed", range(20))
def test_greedy_fills_its_worst_circle(seed):
    game = positions.pencil(seed, seed)
    harm = {
        circle: game.total(game.mover(), circle) - game.total(1 - game.mover(), circle)
        for circle in game.empty()
    }
    move = load("pencil", "greedy").act(*Position(game.moves).observe())
    assert harm[move] == max(harm.values())


def test_greedy_takes_the_tallest_fan():
    board = Board([["6H"], ["2C", "3C", "4D"], ["9D", "6S"]], "5S")
    assert load("solitaire", "greedy").act(*board.observe()) == 1


def test_heuristic_leaves_a_follow_up():
    board = Board([["QC", "JC", "4D"], ["7D", "6S"]], "5S")
    assert load("solitaire", "heuristic").act(*board.observe()) == 1


@pytest.mark.parametrize("placed", [16, 17])
def test_mcts_plays_endings_perfectly_from_both_seats(placed):
    agent = load("pencil", "mcts:simulations=3000", seed=0)
    for seed in range(20):
        game = positions.pencil(seed, placed)
        after = game.play(agent.act(*Position(game.moves).observe()))
        assert np.sign(-positions.pencil_margin(after)) == np.sign(positions.pencil_margin(game))


def test_edge_budgets_never_rule_out_a_win():
    ruled_out = 0
    for seed in range(300):
        game = positions.solitaire(seed, 4 + seed % 12, wrap=seed % 3 > 0)
        game = model.Solitaire(game.fans[seed % 2 :], game.hole, game.wrap)
        state = Board(game.fans, game.hole).state()
        budgets = np.empty((13, 13), np.int64)
        if not possible_ends(state, game.wrap, budgets):
            ruled_out += 1
            assert positions.most_cards(game) < len(game.cards())
    assert ruled_out > 50


def test_an_env_with_a_random_opponent_repeats_with_its_seed():
    check_env(gymnasium.make("BlackHole/Pencil-v0", opponent=load("pencil", "random")).unwrapped)


@pytest.mark.parametrize(
    ("game", "spec", "rules", "cause"),
    [
        ("chess", "random", {}, "game must be"),
        ("pencil", "clever", {}, "unknown agent 'clever'"),
        ("pencil", "mcts:depth=3", {}, "no option 'depth'"),
        ("pencil", "mcts:simulations=0", {}, "simulations must be"),
        ("pencil", "random", {"hidden": True}, "no option 'hidden'"),
        ("pencil", 7, {}, "not an agent"),
    ],
)
def test_bad_specs_are_refused(game, spec, rules, cause):
    with pytest.raises(ValueError, match=cause):
        load(game, spec, **rules)


def test_what_an_agent_is_shown_is_checked():
    agent = load("pencil", "mcts")
    seen, mask = Position("a b").observe()
    with pytest.raises(ValueError, match="plays the pencil game with 6 rows"):
        agent.act(*Board.deal(2).observe())
    with pytest.raises(ValueError, match="no action"):
        agent.act(seen, 0 * mask)
    with pytest.raises(ValueError, match="not an observation"):
        agent.act(seen + 9, mask)
