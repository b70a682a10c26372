import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from verify.errors import InputError
from verify.models import topk

LOSSES = json.loads(Path(__file__).with_name("reference.json").read_text())["losses"]


@pytest.mark.parametrize("case", LOSSES, ids=lambda case: case["max_abs_loss"][:8])
@pytest.mark.parametrize(
    ("output", "key"), [("set", "max_abs_loss"), ("fresh-values", "max_abs_loss_with_fresh_values")]
)
def test_reference_losses(case, output, key):
    loss = topk.privacy_loss(case["x"], case["x2"], len(case["S"]), case["lam"], output)
    assert float(loss) == pytest.approx(float(case[key]), abs=1e-15)
    assert loss.rad() < 1e-30


@pytest.mark.parametrize(
    ("k", "scale", "delta"),
    [
        (1, 2, 0.15790694975353044396),
        (3, 5, 0.070412092376129878303),
        (10, 20, 0.014939639328100451642),
        (50, 100, 5.6405620374674663095e-4),
    ],
)
def test_reference_deltas_and_their_inverse(k, scale, delta):
    x = [1] * k + [0] * k
    assert float(topk.privacy_delta(x, x[::-1], k, scale, 0.2)) == pytest.approx(delta, rel=1e-14)
    assert float(topk.privacy_epsilon(x, x[::-1], k, scale, delta)) == pytest.approx(0.2, rel=1e-12)


@pytest.mark.parametrize(
    ("output", "outcomes", "chance"),
    [
        ("set", itertools.combinations, topk.selection_probability),
        ("ordered", itertools.permutations, topk.ordered_probability),
    ],
)
def test_grouping_items_agrees_with_listing_every_outcome(output, outcomes, chance):
    pair = [0, 0, 2, 2, 1], [1, 1, 1, 1, 2]
    own, other = np.array([[float(chance(x, s, 2)) for s in outcomes(range(5), 3)] for x in pair])
    delta = max(np.maximum(p - math.exp(0.3) * q, 0).sum() for p, q in ((own, other), (other, own)))
    assert float(topk.privacy_delta(*pair, 3, 2, 0.3, output)) == pytest.approx(delta)
    assert float(topk.privacy_loss(*pair, 3, 2, output)) == pytest.approx(
        abs(np.log(own / other)).max()
    )


def test_delta_of_one_fresh_value_is_the_laplace_mechanisms():
    delta = topk.privacy_delta([0], [1], 1, 1, 0.3, "fresh-values")
    assert delta.contains(1 - math.exp((0.3 - 1) / 2))
    assert delta.rad() < 1e-3


def test_delta_with_fresh_values_agrees_with_a_simulation():
    pair, runs = (np.array([0, 0, 1]), np.array([1, -0.3, 1])), 400_000
    means = []
    for own, other in (pair, pair[::-1]):
        indices, values = topk.release(own, 2, 1, np.random.default_rng(0), runs, "fresh-values")
        loss = (abs(values - other[indices]) - abs(values - own[indices])).sum(axis=1)
        for subset in itertools.combinations(range(3), 2):
            logs = [topk.log_selection_probability(x, subset, 1) for x in (own, other)]
            loss[(indices == subset).all(axis=1)] += logs[0] - logs[1]
        means.append(np.maximum(-np.expm1(0.4 - loss), 0).mean())
    found = float(topk.privacy_delta(*pair, 2, 1, 0.4, "fresh-values"))
    assert found == pytest.approx(max(means), abs=5 * 0.5 / math.sqrt(runs))


@pytest.mark.parametrize(
    "pair", [([0, 1, 2], [1, 0, 2.5]), ([0, 3, 1], [-1, 2.5, 2]), ([0, 0, 0], [1, -1, -1])]
)
def test_loss_with_the_same_values_is_the_largest_ratio_on_a_grid(pair):
    first, second = np.meshgrid(*[np.arange(-12, 12, 0.125)] * 2)
    largest = 0
    for i, j, hidden in itertools.permutations(range(3)):
        own, other = (
            -abs(first - x[i])
            - abs(second - x[j])
            + stats.laplace.logsf(np.maximum(first, second), x[hidden])
            for x in pair
        )
        largest = max(largest, abs(own - other).max())
    assert float(topk.privacy_loss(*pair, 2, 1, "same-values")) == pytest.approx(largest, abs=1e-4)


@given(
    items=st.lists(st.tuples(st.integers(-9, 9), st.booleans()), min_size=2, max_size=5),
    k=st.integers(1, 4),
    monotone=st.booleans(),
)
def test_no_pair_exceeds_the_worst_loss_of_its_mode(items, k, monotone):
    m, k, sides = len(items), min(k, len(items) - 1), 1 if monotone else 2
    x = [value for value, _ in items]
    x2 = [value + (1 if rises else 1 - sides) for value, rises in items]
    loss = {
        mode: topk.privacy_loss(x, x2, k, 1, mode) for mode in ("set", "fresh-values", "ordered")
    }
    assert not loss["set"] > sides * min(k, m - k)
    assert not loss["fresh-values"] > sides * min(k, m - k) + k
    assert not loss["ordered"] > sides * min(k, m // 2)
    assert not loss["ordered"] < loss["set"]


@pytest.mark.parametrize(
    ("output", "monotone", "worst"),
    [
        ("set", False, 4),
        ("set", True, 2),
        ("fresh-values", False, 7),
        ("ordered", False, 4),
        ("same-values", True, 5),
    ],
)
def test_the_search_approaches_the_worst_loss_from_below(output, monotone, worst):
    found = topk.worst_pair(5, 3, 3, sensitivity=3, monotone=monotone, output=output)
    assert worst - 1e-6 < found.epsilon_lower <= worst
    moves = {after - before for before, after in zip(found.x, found.x2, strict=True)}
    assert moves <= ({0, 3} if monotone else {-3, 3})


@pytest.mark.parametrize("k", [8, 32])
def test_the_search_beats_a_plain_tie_and_its_bound_holds_for_the_pair_it_returns(k):
    found = topk.worst_pair(40, k, 30, delta=0.001)
    assert len(found.x) == len(found.x2) == 40
    assert found.epsilon_lower > topk.privacy_epsilon([0] * 40, [1, -1] * 20, k, 30, 0.001)
    again = topk.privacy_epsilon(found.x, found.x2, k, 30, 0.001)
    assert found.epsilon_lower <= again < found.epsilon_lower + 1e-9


@pytest.mark.parametrize(("output", "scale"), [("set", 474), ("fresh-values", 587)])
def test_the_scale_that_a_hard_pair_needs_at_k_332(output, scale):
    x = [1] * 332 + [0] * 332
    found = topk.privacy_epsilon(x, x[::-1], 332, scale, Fraction(1, 10**6), output)
    assert float(found) == pytest.approx(0.2, abs=3e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: topk.privacy_loss([0, 1], [0], 1, 1), "must match"),
        (lambda: topk.privacy_loss(range(40), range(40), 20, 1), "too many"),
        (lambda: topk.privacy_delta([0, 1], [1, 0], 1, 1, -1), "at least 0"),
        (lambda: topk.privacy_delta([0, 1], [1, 0], 1, 1, 1, "same-values"), "no exact method"),
        (lambda: topk.privacy_epsilon([0, 1], [1, 0], 1, 1, 1), "below 1"),
        (lambda: topk.worst_pair(1, 1, 1), "at least 2"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
