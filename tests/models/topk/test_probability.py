import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.models import topk
from verify.models.topk import two_groups
from verify.models.topk.enclosure import counted, set_probability

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())


@pytest.mark.parametrize("case", REFERENCE["sets"], ids=lambda case: case["log_p"][:8])
def test_both_methods_give_the_reference_probability(case):
    arguments = case["x"], case["S"], case["lam"]
    expected = pytest.approx(float(case["log_p"]), abs=1e-12)
    assert topk.log_selection_probability(*arguments) == expected
    assert float(topk.selection_probability(*arguments).log()) == expected


def test_a_thousand_spaced_items():
    found = topk.log_selection_probability(np.arange(1000), range(50), 2)
    assert found == pytest.approx(-1.5320761766505383695, abs=1e-12)


@pytest.mark.parametrize("spacing", [0, 1e-20])
@pytest.mark.parametrize(
    ("m", "k"), [(1000, 50), (100_000, 1), (100_000, 50_000), (100_000, 99_999)]
)
def test_every_set_of_tied_or_nearly_tied_items_is_equally_likely(m, k, spacing):
    found = topk.log_selection_probability(spacing * np.arange(m), range(k), 1)
    assert found == pytest.approx(-float(arb.bin_uiui(m, k).log()), abs=1e-9)


@pytest.mark.parametrize("gap", [1e-300, 57, 113, 1e4, 1e9, 1e13, 1e18, 1e300])
def test_two_items_at_any_distance(gap):
    reversed_ = math.log((2 + gap) / 4) - gap
    assert topk.log_selection_probability([0, gap], [1], 1) == pytest.approx(reversed_, rel=1e-13)
    kept = math.log1p(-math.exp(reversed_))
    assert topk.log_selection_probability([0, gap], [0], 1) == pytest.approx(kept, abs=1e-13)


def test_distances_beyond_the_largest_float():
    x = [-1e308, 1e308, 1e308]
    assert topk.log_selection_probability(x, [1], 1e-5) == -math.inf
    assert topk.log_selection_probability(x, [0, 1], 1e-5) == pytest.approx(-math.log(2))


def test_a_large_offset_changes_nothing():
    shifted = topk.log_selection_probability(1e15 + np.arange(3), [0], 3)
    assert shifted == pytest.approx(topk.log_selection_probability(range(3), [0], 3), abs=1e-13)


@settings(max_examples=120)
@given(
    items=st.lists(st.tuples(st.integers(-40, 40), st.booleans()), min_size=1, max_size=45),
    scale=st.sampled_from([0.01, 0.25, 1, 7, 1000]),
    true_set=st.booleans(),
)
def test_floats_agree_with_the_enclosure(items, scale, true_set):
    x = [value for value, _ in items]
    subset = [index for index, (_, inside) in enumerate(items) if inside] or [0]
    if true_set:
        subset = np.argsort(x)[: len(subset)]
    expected = float(topk.selection_probability(x, subset, scale).log())
    found = topk.log_selection_probability(x, subset, scale)
    assert found == pytest.approx(expected, abs=1e-11, rel=1e-14)


@given(x=st.lists(st.integers(-5, 5), min_size=3, max_size=5), k=st.integers(1, 3))
def test_orders_add_up_to_their_set_and_sets_to_one(x, k):
    with ctx.workprec(200):
        sets = itertools.combinations(range(len(x)), k)
        total = sum(topk.selection_probability(x, subset, 2) for subset in sets)
        orders = sum(
            topk.ordered_probability(x, one, 2) for one in itertools.permutations(range(k))
        )
    assert total.contains(1)
    assert orders.overlaps(topk.selection_probability(x, range(k), 2))
    assert max(total.rad(), orders.rad()) < 1e-36


@pytest.mark.parametrize("case", REFERENCE["orders"])
def test_reference_orders(case):
    own, other = (
        topk.ordered_probability(case[x], case["order"], case["lam"]) for x in ("x", "x2")
    )
    assert float(own) == pytest.approx(float(case["p"]), rel=1e-14)
    assert float((own / other).log()) == pytest.approx(float(case["loss"]), rel=1e-14)


@pytest.mark.parametrize("gap", [Fraction(1, 500), Fraction(-1, 3), Fraction(2)])
@pytest.mark.parametrize(("first", "second", "k"), [(40, 41, 30), (70, 10, 75), (1, 90, 1)])
def test_quadrature_for_two_groups_agrees_with_the_closed_form(first, second, k, gap):
    found = two_groups.two_group_probabilities(first, second, gap, k)
    for j, chance in zip(two_groups.possible_counts(first, second, k), found, strict=True):
        sides = (j, k - j), (first - j, second - k + j)
        assert chance.overlaps(set_probability(*(counted((0, gap), side) for side in sides)))
        assert chance.rel_accuracy_bits() > 100


def test_the_error_bound_covers_a_rule_with_too_few_nodes(monkeypatch):
    monkeypatch.setattr(two_groups, "_nodes_needed", lambda *_: 5)
    [_, rough] = two_groups.two_group_probabilities.__wrapped__(2, 2, Fraction(1), 1)
    exact = topk.selection_probability([0, 0, 1, 1], [0], 1)
    assert rough.contains(exact)
    assert not rough.mid().overlaps(exact)


@pytest.mark.parametrize("function", [topk.log_selection_probability, topk.selection_probability])
@pytest.mark.parametrize(
    ("x", "subset", "scale", "message"),
    [
        ([0, math.nan], [0], 1, r"x\[1\] is nan"),
        ([0, 1], [2], 1, "Index 2 is not an item"),
        ([0, 1], [-1], 1, "Index -1 is not an item"),
        ([0, 1], [1, 1], 1, "listed twice"),
        ([0, 1], [True, False], 1, "mask"),
        ([0, 1], [], 1, "at least one"),
        ([0, 1], 0, 1, "list of indices"),
        ([0, 1], [0], 0, "above 0"),
        ([0, 1], [0], math.inf, "finite"),
        ([0, "a"], [0], 1, "'a'"),
    ],
)
def test_bad_input(function, x, subset, scale, message):
    with pytest.raises(InputError, match=message):
        function(x, subset, scale)


def test_an_enclosure_that_would_take_too_long_is_declined():
    with pytest.raises(InputError, match="log_selection_probability"):
        topk.selection_probability(range(1000), [0], 1)
