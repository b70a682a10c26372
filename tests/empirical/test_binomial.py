import math
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.empirical.binomial import lower_limit, upper_limit


def mass(hits, draws, p):
    return math.comb(draws, hits) * p**hits * (1 - p) ** (draws - hits)


def precise_tail(hits, draws, p, step):
    """The masses from `hits` outwards, summed at 40 digits until they no longer matter."""
    with mpmath.workdps(40):
        p = mpmath.mpf(p)
        term = mpmath.binomial(draws, hits) * p**hits * (1 - p) ** (draws - hits)
        total, k = 0, hits
        while 0 <= k <= draws and term > total * 1e-20:
            total += term
            if step > 0:
                term *= p / (1 - p) * (draws - k) / (k + 1)
            else:
                term *= (1 - p) / p * k / (draws - k + 1)
            k += step
        return total


def test_the_limit_that_the_library_quantile_gets_wrong():
    assert lower_limit(1000, 200_000_000, 0.05) == pytest.approx(4.7428e-6, rel=1e-4)


def test_seventeen_hits_rule_out_a_rate_whose_far_quantile_is_at_most_sixteen():
    assert lower_limit(17, 10_000, 1e-20) > 4e-5


def test_no_hits_and_no_misses():
    assert (lower_limit(0, 10, 0.1), upper_limit(10, 10, 0.1)) == (0, 1)
    assert (lower_limit(0, 0, 0.1), upper_limit(0, 0, 0.1)) == (0, 1)
    assert upper_limit(0, 10**10, 1e-15) == pytest.approx(math.log(1e15) / 1e10, rel=1e-5)


@pytest.mark.parametrize("alpha", [0.05, 1e-7, 1e-15])
@pytest.mark.parametrize("draws", [10**5, 2 * 10**8, 10**10])
@pytest.mark.parametrize("hits", [1, 7, 999, 1000, 30_000, -1000, -2])
def test_limits_are_safe_and_tight_in_large_samples(hits, draws, alpha):
    hits %= draws
    for limit, step in ((lower_limit, 1), (upper_limit, -1)):
        p = limit(hits, draws, alpha)
        assert precise_tail(hits, draws, p, step) <= alpha
        closer = p + step * 1e-4 * min(p, 1 - p) + step * math.ulp(p)
        assert closer >= 1 or precise_tail(hits, draws, closer, step) > alpha


@given(st.integers(1, 25), st.integers(1, 999), st.sampled_from([0.4, 0.05, 1e-6, 1e-15]))
def test_each_limit_misses_with_chance_at_most_alpha(draws, thousandths, alpha):
    p = Fraction(thousandths, 1000)
    counts = range(draws + 1)
    assert sum(mass(k, draws, p) for k in counts if lower_limit(k, draws, alpha) > p) <= alpha
    assert sum(mass(k, draws, p) for k in counts if upper_limit(k, draws, alpha) < p) <= alpha


@pytest.mark.parametrize("arguments", [(-1, 5, 0.1), (6, 5, 0.1), (1, 5, 0), (1, 5, math.nan)])
def test_impossible_arguments_are_refused(arguments):
    with pytest.raises(ValueError):
        lower_limit(*arguments)
