"""Other face-down cards under the same tops."""

from collections import Counter

import numpy as np
import pytest
import scipy

from blackhole_rl.envs import Board, make_game
from blackhole_rl.envs.solitaire.deals import deal_states, redealt

HIDDEN = make_game("solitaire", hidden=True)
FACE_DOWN = slice(17, 51)


def face_down_ranks(state):
    return "".join("A23456789TJQK"[rank] for rank in state[FACE_DOWN])


@pytest.mark.parametrize("cards", [None, 24, 3, 1])
def test_only_the_face_down_cards_move(cards):
    starts = make_game("solitaire", cards=cards).initial(50, seed=0)
    before = starts.copy()

    after = redealt(starts, range(50), seed=0)

    assert np.array_equal(starts, before)
    assert np.array_equal(HIDDEN.observe(after), HIDDEN.observe(starts))
    assert np.array_equal(np.sort(after[:, FACE_DOWN]), np.sort(starts[:, FACE_DOWN]))


def test_what_a_seed_gives_never_changes():
    deal = deal_states(range(1, 2))
    assert face_down_ranks(redealt(deal, [1], seed=0)[0]) == "5439QQJAK3K72AJT47A9T5Q75524KK93J4"
    assert (
        face_down_ranks(redealt(deal, [1], seed=10**40)[0]) == "QT5KJ945927K74A753K4Q95QJ2AK4A3TJ3"
    )


def test_a_shuffle_depends_on_the_seed_and_the_number_alone():
    numbers = range(1, 21)
    together = redealt(deal_states(numbers), numbers, seed=7)
    assert np.array_equal(redealt(deal_states(numbers[12:]), numbers[12:], seed=7), together[12:])
    assert np.array_equal(redealt(together, np.arange(1, 21), seed=7), together)


def test_no_two_seeds_and_numbers_share_a_shuffle():
    numbers = [0, 1, 2, 3, 0x11, 0x12]
    seeds = [*numbers, 2**64, 2**64 + 1, 2**200]
    one_deal = deal_states(range(1, 2)).repeat(len(numbers), axis=0)

    shuffles = np.concatenate([redealt(one_deal, numbers, seed) for seed in seeds])[:, FACE_DOWN]

    # Unrelated shuffles agree in about 3 of their 34 places.
    agreements = (shuffles[:, None] == shuffles[None]).sum(axis=2)
    assert agreements[np.triu_indices(len(shuffles), 1)].max() < 14


def test_every_order_is_equally_likely():
    start = Board([["2C", "3C", "4C"], ["5C", "6C"], ["7C", "8C"]]).state()
    shuffles = redealt(np.tile(start, (4800, 1)), range(4800), seed=1)

    orders = Counter(state.tobytes() for state in shuffles)
    assert len(orders) == 24
    assert scipy.stats.chisquare(list(orders.values())).pvalue > 0.001
