"""The tests of hypotheses and the bounds on information keep their levels, and have power."""

import math

import numpy as np
import pytest

from verify.empirical import screening
from verify.empirical.arrays import failures, outcomes, unmet
from verify.empirical.entropies import Cells, information_bounds
from verify.language.parser import parse_formula

LEVEL, REPEATS, DRAWS = 0.1, 60, 200
LAWS = {
    "heavy": lambda rng, size: rng.standard_cauchy(size),
    "rare": lambda rng, size: 1.0 * (rng.random(size) < 0.03),
    "constant": lambda rng, size: np.zeros(size),
}


@pytest.mark.parametrize("law", LAWS.values(), ids=LAWS)
def test_a_true_hypothesis_is_rejected_no_more_often_than_the_level(law):
    rng, rejected = np.random.default_rng(0), np.zeros(3)
    for _ in range(REPEATS):
        a, b, c, d = law(rng, (4, DRAWS))
        chances = [
            screening.one_law(a, b),
            screening.stated_law(a + d, (b + d, c + d), [d]),
            screening.independent([[a], [b, b * c], [d]])[0],
        ]
        rejected += np.array(chances) < math.log(LEVEL)
    assert rejected.max() <= LEVEL * REPEATS


def test_dependence_without_correlation_is_found():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 4000))
    assert screening.independent([[a], [c], [a * b]]) < (math.log(1e-9), 3)
    assert screening.stated_law(np.sign(d) * np.abs(a), (b, c), [d]) < math.log(1e-9)
    assert screening.is_determined([np.sign(a) ** 3], [np.sign(a)])
    assert screening.is_determined([b], [np.sign(a)]) is False
    assert screening.is_determined([b], [a]) is None


@pytest.mark.parametrize("draws", [50, 20_000])
def test_the_bounds_hold_the_information_of_random_laws(draws):
    rng = np.random.default_rng(1)
    for _ in range(10):
        law = rng.dirichlet(np.full(24, 0.3)).reshape(3, 4, 2)
        cells = rng.choice(24, draws, p=law.ravel())
        groups = [[1.0 * one] for one in np.unravel_index(cells, law.shape)]
        halves = [[[one[part]] for [one] in groups] for part in (np.s_[:20], np.s_[20:])]
        found = (Cells.of(halves[0], 20) + Cells.of(halves[1], draws - 20)).statistics(3)
        apart = law.sum(1, keepdims=True) * law.sum(0) / law.sum((0, 1))
        low, high = information_bounds(draws, found, 0.01)
        assert low <= np.sum(law * np.log(law / apart)) <= high
        assert draws < 100 or high - low < 0.3


def test_only_a_tie_that_rounding_cannot_have_made_is_certain():
    x = np.random.default_rng(0).normal(size=2000)
    draws = {"x": x, "y": x + 1, "k": np.round(x)}

    def counts(text):
        return [int(one.sum()) for one in outcomes(parse_formula(text), draws, len(x))]

    assert counts("max(x, y) <= y") == counts("k + k == 2*k") == [2000, 2000]
    assert counts("max(x + 10^20, y) <= max(10^20, x)")[0] <= np.sum(x <= 0)
    assert not failures(parse_formula("y - 1 == x"), draws, len(x))[0].any()
    assert not failures(parse_formula("exp(9999*x^2) - exp(999*x^2) >= 0"), draws, len(x))[0].any()
    undefined = unmet(parse_formula("log(x) <= 9"), draws, len(x))
    assert undefined.any() and (x[undefined] < 0).all()
