import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verify.empirical.confidence import interval
from verify.empirical.experiment import Tally

LAWS = {
    "coin": (lambda rng, shape: rng.random(shape) < 0.5, 0.5),
    "rare": (lambda rng, shape: rng.random(shape) < 0.002, 0.002),
    "skewed": (lambda rng, shape: rng.beta(0.1, 0.9, shape), 0.1),
}


@pytest.mark.parametrize("law", LAWS)
def test_an_interval_for_a_bounded_mean_covers_at_its_stated_rate(law):
    draw, mean = LAWS[law]
    misses, widths = 0, []
    for row in draw(np.random.default_rng(0), (300, 400)).astype(float):
        statistics = {"mean": row.mean(), "deviation": row.std(ddof=1), "low": 0, "high": 1}
        bounds = interval("bounded-mean", len(row), statistics, 0.1)
        misses += not float(bounds.lo) <= mean <= float(bounds.hi)
        widths.append(float(bounds.hi) - float(bounds.lo))
    assert misses <= 30
    assert max(widths) < 0.15


@given(st.lists(st.lists(st.floats(-9, 9), min_size=1, max_size=5), min_size=1, max_size=5))
def test_tallies_merge_to_the_statistics_of_all_the_draws(chunks):
    def tally(values):
        return Tally(len(values), sum(values), float(np.var(values) * len(values)))

    merged = sum(map(tally, chunks), Tally())
    whole = tally([value for chunk in chunks for value in chunk])
    assert merged.draws == whole.draws
    assert merged.squares == pytest.approx(whole.squares, abs=1e-9)
