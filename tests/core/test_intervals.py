import pytest
from scipy import stats

from blackhole_rl.core.intervals import mean_interval, share_interval


@pytest.mark.parametrize("trials", [1, 2, 7, 100, 1_000_000])
def test_a_shares_interval_is_scipys_wilson_interval(trials):
    for successes in {0, 1, trials // 3, trials - 1, trials}:
        expected = stats.binomtest(successes, trials).proportion_ci(0.95, method="wilson")
        assert share_interval(successes, trials) == pytest.approx(list(expected), rel=1e-12, abs=0)
    assert share_interval(trials, trials)[1] == 1


def test_a_means_interval_is_scipys_with_one_more_value_at_each_bound():
    sample = [0] * 5 + [0.5] * 3 + [1] * 9
    expected = stats.ttest_1samp([*sample, 0, 1], popmean=0).confidence_interval(0.95)
    assert mean_interval({0: 5, 0.5: 3, 1: 9}, 0, 1) == pytest.approx(list(expected))
