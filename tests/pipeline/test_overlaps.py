import pytest

from verify.errors import InputError
from verify.language.parser import parse_statement
from verify.pipeline.overlaps import refuse_overlapping_laws

FAMILY = "n integer; n >= 1; X[i] ~ Normal(0, 1) for i in 1..n"
OTHER = "~ Uniform(0, 1)"


def judge(given):
    refuse_overlapping_laws(parse_statement("E[X[1]] == 0", given))


@pytest.mark.parametrize(
    "given",
    [
        f"{FAMILY}; X[2] {OTHER}",
        f"{FAMILY}; n >= 100; X[50] {OTHER}",
        f"{FAMILY}; X[i] {OTHER} for i in n..2*n",
        f"{FAMILY}; X[i] {OTHER} for i in 1..floor(n/10)",
        f"{FAMILY}; k integer; X[k] {OTHER}",
        f"X[i] ~ Normal(0, 1) for i in 1..inf; X[1] {OTHER}",
        "n integer; X[floor(i/2)] ~ Normal(i, 1) for i in 2..n",
        "n integer; X[i + j] ~ Normal(i, 1) for i, j in 1..n",
    ],
)
def test_a_member_with_two_laws_is_refused(given):
    with pytest.raises(InputError, match="may give one member two"):
        judge(given)


@pytest.mark.parametrize(
    "given",
    [
        f"{FAMILY}; X[0] {OTHER}",
        f"{FAMILY}; X[n + 1] {OTHER}",
        f"{FAMILY}; k integer; k > n; X[k] {OTHER}",
        f"{FAMILY}; X[n + i] {OTHER} for i in 1..n",
        f"{FAMILY}; Y[i] {OTHER} for i in 1..n",
        f"n, k integer; 1 <= k < n; X[1] ~ Normal(0, 1); X[n] {OTHER}",
        f"n integer; n >= 1/eps; 0 < eps < 1/2; X[1] ~ Normal(0, 1); X[n] {OTHER}",
        f"n integer; X[2*i] ~ Normal(0, 1) for i in 1..n; X[2*i - 1] {OTHER} for i in 1..n",
        "n integer; X[t + 1] ~ Normal(X[t], 1) for t in 0..n",
    ],
)
def test_disjoint_ranges_pass(given):
    judge(given)
