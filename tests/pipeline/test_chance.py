"""What the user is told of a statement about arbitrary random variables."""

import pytest

from verify import check
from verify.report.terminal import as_text, claim_in_full


def test_that_means_are_finite_is_said_and_is_no_warning():
    result = check("E[X] >= 0", "X random; X >= 0")
    assert not result.warnings
    assert "assumed to be finite" in " ".join(as_text(claim_in_full(result)).split())
    assert not check("P(X > 0) >= 0", "X random").convention


@pytest.mark.parametrize(("shape", "verdict"), [(1, "error"), (2, "proved")])
def test_a_divergent_mean_of_a_member_is_an_error(shape, verdict):
    result = check("E[X[2]] == 2", f"X[i] ~ Pareto(1, {shape}) for i in 1..2", 60)
    assert result.verdict == verdict


def test_chances_that_need_not_add_up_are_an_error_with_its_fix():
    result = check("P(A == 1) == p[1]", "k integer; k >= 1; A ~ Categorical(p, k)")
    assert result.verdict == "error"
    assert "Add that to `given`" in result.reason
