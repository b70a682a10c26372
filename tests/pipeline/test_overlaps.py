import pytest

from verify.errors import InputError
from verify.language.parser import parse_statement
from verify.pipeline.overlaps import refuse_overlapping_laws

FAMILY = "n integer; n >= 1; X[i] ~ Normal(0, 1) for i in 1..n"


def judge(given):
    refuse_overlapping_laws(parse_statement("E[X[1]] == 0", given))


@pytest.mark.parametrize(
    ("given", "where"),
    [
        (f"{FAMILY}; X[2] ~ Uniform(0, 1)", r"X\[2\] at n = 2\."),
        (f"{FAMILY}; X[100] ~ Uniform(0, 1)", r"X\[100\] at n = 100\."),
        (f"{FAMILY}; n >= 50; X[n] ~ Uniform(0, 1)", r"X\[50\] at n = 50\."),
        (f"{FAMILY}; X[i] ~ Uniform(0, 1) for i in n..2*n", r"X\[1\] at n = 1\."),
        (f"{FAMILY}; k integer; X[k] ~ Uniform(0, 1)", r"X\[1\] at k = 1, n = 1\."),
        ("X[i] ~ Normal(0, 1) for i in 1..inf; X[1] ~ Uniform(0, 1)", r"X\[1\]\."),
    ],
)
def test_a_member_with_two_laws_is_refused(given, where):
    with pytest.raises(InputError, match=where):
        judge(given)


@pytest.mark.parametrize(
    "other",
    [
        "X[0] ~ Uniform(0, 1)",
        "X[n + 1] ~ Uniform(0, 1)",
        "k integer; k > n; X[k] ~ Uniform(0, 1)",
        "X[n + i] ~ Uniform(0, 1) for i in 1..n",
        "Y[i] ~ Uniform(0, 1) for i in 1..n",
    ],
)
def test_disjoint_ranges_pass(other):
    judge(f"{FAMILY}; {other}")
