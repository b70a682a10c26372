import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.errors import InputError
from verify.models.optimization import Experiment, HardPair, far_root, kl_at, largest_kl

FOUR = [Fraction(i, 8) for i in (1, 3, 5, 7)]


def float_kl(pair, x):
    f1, f2 = pair.functions
    return ((f1.value(x) - f2.value(x)) ** 2 + np.sum((f1.gradient(x) - f2.gradient(x)) ** 2)) / 2


def test_two_adaptive_steps_have_the_known_information():
    search = Experiment(FOUR, Fraction(3, 4), 2)
    found = search.information(), search.kl_sum(), search.kl_sum(independent=True)
    expected = 0.25379109859878687, 0.51497451031317642, 0.48064287629229799
    assert list(map(float, found)) == pytest.approx(expected, rel=1e-14)
    assert all(one.rad() < 1e-30 for one in found)


def test_exact_signs_reveal_one_bit_each():
    search = Experiment(FOUR, 1, 2)
    assert float(search.information()) == pytest.approx(math.log(4)) and search.error() == 0
    assert not search.doubt(np.random.default_rng(0), 50).any()


@given(st.integers(2, 6), st.integers(1, 4), st.integers(51, 99))
def test_information_lies_between_fano_and_the_sum_of_kls(N, T, percent):
    search = Experiment([Fraction(i, N) for i in range(N)], Fraction(percent, 100), T)
    fano = (1 - search.error()) * math.log(N) - math.log(2)
    decided, whole = (float(search.information(of_decision=one)) for one in (True, False))
    assert fano <= decided <= whole + 1e-15 <= float(search.kl_sum())


@pytest.mark.parametrize("of_decision", [False, True])
def test_simulated_transcripts_give_the_same_information(of_decision):
    search = Experiment(FOUR, Fraction(4, 5), 5)
    doubt = search.doubt(np.random.default_rng(0), 100_000, of_decision=of_decision)
    exact = float(search.information(of_decision=of_decision))
    assert math.log(4) * (1 - doubt.mean()) == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize(
    ("kappa", "eps", "near_root", "far", "largest"),
    [
        ("1.5", "0.01", None, 0.039381681479018187, 0.01125),
        ("2", "0.001", None, 0.004, 4.5e-6),
        ("3", "1e-6", None, 4.4712635115318272e-6, 1.1362035878454703e-22),
        ("1.5", "0.01", "0.1", 0.1199584249291285, 0.031038389522357433),
        ("2", "1e-6", "0.1", 0.100002, 0.0050001000005),
        ("3", "0.001", "0.1", 0.10200039219379004, 0.00011702386912852975),
    ],
)
def test_the_pair_has_the_known_roots_and_largest_kl(kappa, eps, near_root, far, largest):
    pair = HardPair(
        kappa=Fraction(kappa), eps=Fraction(eps), near_root=near_root and Fraction(near_root)
    )
    found = largest_kl(pair, 1, 1e-3)
    assert float(far_root(pair)) == pytest.approx(far, rel=1e-12, abs=0)
    assert found.lower() <= largest * (1 + 1e-12) and largest <= found.upper() <= largest * 1.0011


def test_the_kl_between_the_kinks_is_the_known_fraction():
    pair = HardPair(kappa=2, eps=Fraction(1, 100), near_root=Fraction(1, 10))
    assert abs(kl_at(pair, 1, Fraction(11, 100)) * 800_000_000 - 4_000_441) < 1e-8


@pytest.mark.parametrize("kappa", [1.5, 2, 3])
@pytest.mark.parametrize("d", [1, 2, 5])
def test_the_enclosures_agree_with_the_functions_in_d_dimensions(kappa, d):
    pair, rng = HardPair(kappa=kappa, eps=0.1, d=d), np.random.default_rng(0)
    axis = np.full(d, d**-0.5)
    steps = rng.uniform(-0.5, 0.5, (2000, 1)) * axis + rng.normal(0, 0.03, (2000, d))
    values = [float_kl(pair, 0.5 + step) for step in steps]
    for step, value in zip(steps[:100], values, strict=False):
        along = step @ axis
        enclosed = kl_at(pair, 1, along, np.linalg.norm(step - along * axis))
        assert float(enclosed) == pytest.approx(value, rel=1e-8, abs=1e-20)
    largest = largest_kl(pair, 1, 0.05)
    assert 0.85 * largest.lower() < max(values) <= largest.upper()


@pytest.mark.parametrize(
    ("build", "condition"),
    [
        (lambda: HardPair(kappa=1, eps=0.1), "kappa > 1"),
        (lambda: HardPair(kappa=2, eps=0.1, near_root=0.05), "eps < near_root"),
        (lambda: HardPair(kappa=2, eps=0.1, c1=1), "c1 < c0"),
        (lambda: kl_at(HardPair(kappa=2, eps=0.1), 0, 0.1), "sigma > 0"),
        (lambda: Experiment(FOUR, Fraction(1, 2), 2), "1/2 < p"),
        (lambda: Experiment(FOUR, 1, 2).kl_sum(), "infinite"),
        (lambda: Experiment(FOUR, 1, 10**6), "list every outcome"),
    ],
)
def test_values_out_of_range_name_their_condition(build, condition):
    with pytest.raises(InputError, match=condition):
        build()
