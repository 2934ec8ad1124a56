"""Holding the solitaire's envs to a pool of numbered deals."""

import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from scipy.stats import chisquare

from blackhole_rl.envs import Board, make_game

ENV = "BlackHole/Solitaire-v0"
NUMBERS = [3, 4, 5, 31_999, 32_001, 10**12]  # PySolFC changes its shuffle after 32,000


def number_by_observation(game):
    """The pool's deals, as the pysol-cards library deals them."""
    return {game.observe(Board.deal(n).state()[None]).tobytes(): n for n in NUMBERS}


@pytest.mark.parametrize("rules", [{}, {"hidden": True, "encoding": "compact"}])
def test_every_game_of_a_batch_is_drawn_evenly_from_the_pool(rules):
    numbers = number_by_observation(make_game("solitaire", **rules))
    envs = gymnasium.make_vec(ENV, 64, deals=NUMBERS, autoreset_mode="SameStep", **rules)
    _, info = envs.reset(seed=0)
    dealt = Counter()
    for _ in range(100):
        observations, _, ended, _, info = envs.step(info["action_mask"].argmax(axis=1))
        dealt.update(numbers[observation.tobytes()] for observation in observations[ended])
    assert dealt.keys() == set(NUMBERS)
    assert chisquare(list(dealt.values())).pvalue > 0.001


def test_the_single_env_the_batch_and_the_game_deal_alike():
    game = make_game("solitaire", deals=NUMBERS)
    numbers = number_by_observation(game)
    batch, _ = gymnasium.make_vec(ENV, 8, deals=NUMBERS).reset(seed=7)
    assert (game.observe(game.initial(8, seed=7)) == batch).all()

    env = gymnasium.make(ENV, deals=NUMBERS, render_mode="ansi")
    for index, expected in enumerate(batch):
        observation, _ = env.reset(seed=7 + index)
        assert (observation == expected).all()
        assert env.render() == str(Board.deal(numbers[observation.tobytes()]))


def test_a_copy_goes_on_alike_and_a_named_deal_overrides_the_pool():
    env = gymnasium.make(ENV, deals="1-2000").unwrapped
    env.reset(seed=0)
    stored = pickle.dumps(env)
    assert len(stored) < 20_000
    copies = [copy.deepcopy(env), pickle.loads(stored)]
    expected, _ = env.reset()
    assert all((each.reset()[0] == expected).all() for each in copies)

    observation, _ = env.reset(options={"deal": 5000})
    assert (observation == env.game.observe(Board.deal(5000).state()[None])).all()


def test_a_pool_is_a_set_however_it_is_written():
    spellings = ["2-4,9", "9, 3-4, 2-3", [9, 2, 3, 4, 4], np.array([2, 3, 4, 9]), {2, 3, 4, 9}]
    (game,) = {make_game("solitaire", deals=deals) for deals in spellings}
    assert make_game("solitaire", **game.rules) == game
    assert game.standard == make_game("solitaire")
    assert make_game("solitaire", deals=range(2, 5)) == make_game("solitaire", deals="2-4")


@pytest.mark.parametrize("deals", ["", "0-5", "5-1", "x", [], [0], [1.5], 7, range(1, 10**7)])
def test_a_bad_pool_is_refused(deals):
    with pytest.raises(ValueError, match="deals must"):
        gymnasium.make_vec(ENV, 2, deals=deals)


def test_a_pool_has_no_short_starts():
    env = gymnasium.make(ENV, deals="1-5").unwrapped
    attempts = [
        lambda: gymnasium.make(ENV, deals="1-5", cards=18),
        lambda: env.reset(options={"cards": 18}),
        lambda: gymnasium.make_vec(ENV, 2, deals="1-5").set_attr("cards", 18),
    ]
    for attempt in attempts:
        with pytest.raises(ValueError, match="give deals or cards, not both"):
            attempt()
