import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.errors import InputError
from verify.models import poisson_binomial


@pytest.mark.parametrize(
    ("q", "k", "tail"),
    [
        ([0.95, 0.35], 1, 0.6675),
        ([0.6] * 10, 1, 0.0016777216),
        ([Fraction(i, 101) for i in range(1, 101)], 10, 7.5641180267325046378e-25),
        ([0.225] * 1000, 151, 3.009462966119853743e-9),
        ([0.9] * 100 + [0.1] * 300, 20, 3.0486622401402248712e-74),
    ],
)
def test_reference_tails(q, k, tail):
    assert float(poisson_binomial.at_most(q, k)) == tail
    assert float(poisson_binomial.log_at_most(q, k)) == pytest.approx(math.log(tail), rel=1e-14)


def test_far_upper_tails_are_not_lost_to_subtraction():
    ways = sum(math.comb(100, heads) for heads in range(95, 101))
    assert poisson_binomial.at_least([0.5] * 100, 95) == Fraction(ways, 2**100)
    every_head = poisson_binomial.log_at_least([0.5] * 10_000, 10_000)
    assert float(every_head) == pytest.approx(-10_000 * math.log(2))


@given(
    q=st.lists(st.fractions(0, 1, max_denominator=5), max_size=6),
    k=st.fractions(-1, 7, max_denominator=2),
)
def test_tails_agree_with_listing_every_outcome(q, k):
    law = [
        (sum(outcome), math.prod(p if won else 1 - p for p, won in zip(q, outcome, strict=True)))
        for outcome in itertools.product([0, 1], repeat=len(q))
    ]
    lower = sum(chance for total, chance in law if total <= k)
    assert poisson_binomial.at_most(q, k) == lower
    assert poisson_binomial.at_least(q, k) == sum(chance for total, chance in law if total >= k)
    expected = math.log(lower) if lower else -math.inf
    assert float(poisson_binomial.log_at_most(q, k)) == pytest.approx(expected, abs=1e-14)


def test_draws_follow_the_law():
    q, runs = [0.1, 0.7, 0.7, 0.7, 0.4], 200_000
    drawn = poisson_binomial.sample(q, np.random.default_rng(0), runs)
    for k in range(5):
        exact = float(poisson_binomial.at_most(q, k))
        assert (drawn <= k).mean() == pytest.approx(exact, abs=5 * math.sqrt(exact / runs))


@pytest.mark.parametrize(
    ("q", "message"), [([1.5], "between 0 and 1"), ([math.nan], "finite"), (3, "list")]
)
def test_bad_chances(q, message):
    with pytest.raises(InputError, match=message):
        poisson_binomial.at_most(q, 1)
