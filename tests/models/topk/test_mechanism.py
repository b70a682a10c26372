import itertools
import warnings
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from verify.errors import InputError
from verify.models import poisson_binomial, topk
from verify.models.topk import mechanism

ALARM = 1e-6
X = [3.0, 0.0, 1.0, 1.0, 5.0]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def fits(rows, law):
    seen = Counter(map(tuple, rows.tolist()))
    assert set(seen) <= set(law)
    expected = len(rows) * np.array([float(chance) for chance in law.values()])
    return stats.chisquare([seen[outcome] for outcome in law], expected).pvalue > ALARM


def set_law(x, k, scale):
    sets = itertools.combinations(range(len(x)), k)
    return {subset: topk.selection_probability(x, subset, scale) for subset in sets}


@pytest.mark.parametrize("k", [1, 2, 4])
def test_sets_follow_the_exact_law(k, rng):
    rows = topk.sample(X, k, 2, rng, 200_000)
    assert fits(rows, set_law(X, k, 2))
    assert not fits(rows, set_law(X, k, 2.1))


def test_a_few_runs_at_a_time_follow_it_too(rng):
    rows = np.vstack([topk.sample(X, 2, 2, rng, 500) for _ in range(100)])
    assert fits(rows, set_law(X, 2, 2))


@pytest.mark.parametrize("level", [-800, -1.5, 0.2, 2, 50])
def test_the_screen_level_does_not_change_the_law(level, rng):
    centres = np.sort(X) / 2
    ranks, _ = mechanism.smallest_by_screening(centres, 2, rng, 100_000, level)
    assert fits(np.sort(ranks, axis=1), set_law(centres, 2, 1))


@pytest.mark.parametrize("spacing", [0, 0.004, 0.5])
def test_screening_matches_the_definition_on_a_thousand_items(spacing, rng):
    centres = mechanism.standardise(spacing * np.arange(1000), 50, 1)
    plain = mechanism.smallest_plainly(centres, 50, rng, 5000)
    fast = mechanism.smallest_by_screening(
        centres, 50, rng, 5000, mechanism.screen_level(centres, 50)
    )
    assert (np.diff(np.sort(fast[0], axis=1)) > 0).all()
    for own, other in zip(plain, fast, strict=True):
        for summary in (np.min, np.max, np.sum):
            assert (
                stats.ks_2samp(summary(own, axis=1), summary(other, axis=1), method="asymp").pvalue
                > ALARM
            )


@pytest.mark.parametrize("spacing", [0, 0.1, 5, 100])
def test_the_screen_is_rarely_short_and_passes_few_items(spacing):
    m, k = 2000, 10
    centres = mechanism.standardise(spacing * np.arange(m), k, 1)
    chances = stats.laplace.cdf(mechanism.screen_level(centres, k) - centres).round(12)
    assert poisson_binomial.log_at_most(chances, k - 1) < np.log(k / m)
    assert chances.sum() < 4 * k  # Bennett asks for 3.07 k on ties, of 200 k items.


def test_ordered_lists_follow_the_exact_law(rng):
    orders = itertools.permutations(range(5), 2)
    law = {order: topk.ordered_probability(X, order, 2) for order in orders}
    assert fits(topk.release(X, 2, 2, rng, 100_000, "ordered").indices, law)


def test_fresh_values_carry_plain_laplace_noise(rng):
    indices, values = topk.release(X, 2, 2, rng, 20_000, "fresh-values")
    assert (
        stats.kstest((values - np.take(X, indices)).ravel(), stats.laplace(0, 2).cdf).pvalue > ALARM
    )


def test_same_values_are_the_ones_that_won(rng):
    indices, values = topk.release(X, 2, 2, rng, 20_000, "same-values")
    noisy = X + rng.laplace(0, 2, (20_000, 5))
    won = noisy <= np.sort(noisy, axis=1)[:, [1]]
    for item in range(5):
        assert stats.ks_2samp(values[indices == item], noisy[won[:, item], item]).pvalue > ALARM


def test_ties_far_from_zero_are_broken_by_the_noise(rng):
    with warnings.catch_warnings(action="error"):
        rows = topk.sample([1e300, -1e308, 1e300, 1e308], 2, 1e-9, rng, 20_000)
        topk.sample(np.arange(2000), 5, 1, rng, 100)
    assert fits(rows, {(0, 1): 0.5, (1, 2): 0.5})


def test_one_seed_gives_one_result():
    first, second = (topk.sample(X, 2, 1, np.random.default_rng(5), 10_000) for _ in range(2))
    assert (first == second).all()


def test_edge_sizes(rng):
    assert topk.sample(X, 2, 1, rng, 0).shape == (0, 2)
    assert (topk.sample(X, 5, 1, rng, 10_000) == range(5)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k": 0}, "from 1 to 5"),
        ({"k": 6}, "from 1 to 5"),
        ({"k": 1.5}, "whole number"),
        ({"size": -1}, "at least 0"),
        ({"scale": -1}, "above 0"),
        ({"x": [X, X]}, "shape"),
        ({"rng": 0}, "default_rng"),
        ({"output": "list"}, "ordered"),
    ],
)
def test_bad_input(change, message, rng):
    with pytest.raises(InputError, match=message):
        topk.release(**{"x": X, "k": 2, "scale": 1, "rng": rng, "size": 3} | change)
