"""Double sums over a matrix whose rows are bounded, with no hint."""

import pytest

from verify.kernel.theorem import check_assertion
from verify.language.parser import parse_statement
from verify.prove.general import find_proof
from verify.refute.general import find_fault

ROWS = "m, n integer; m >= 1; n >= 1; sum(|Q[i, l]|, l, 1, n) <= b for i in 1..m"
COLUMNS = "m, n integer; m >= 1; n >= 1; sum(|Q[i, l]|, i, 1, m) <= b for l in 1..n"
IMAGE = "sum(|sum(x[i]*Q[i, l], i, 1, m)|, l, 1, n)"


def proves(statement, given):
    assertion = parse_statement(statement, given).assertion
    certificate = find_proof(assertion).certificate
    return certificate is not None and check_assertion(assertion, certificate) is not None


@pytest.mark.parametrize(
    ("statement", "more"),
    [
        (f"{IMAGE} <= b*sum(|x[i]|, i, 1, m)", ""),
        (f"{IMAGE} <= b", "; x[i] >= 0 for i in 1..m; sum(x[i], i, 1, m) == 1"),
        ("sum(sum(|Q[i, l]|, i, 1, m), l, 1, n) <= m*b", ""),
    ],
)
def test_a_bound_on_the_rows_serves_and_one_on_the_columns_does_not(statement, more):
    assert proves(statement, ROWS + more)
    twin = parse_statement(statement, COLUMNS + more).assertion
    assert find_fault(twin, range(2)).outcome == "violated"


def test_a_fact_about_each_row_is_used_at_a_row_that_is_known_to_exist():
    listed = "(z[i] == A[r, i] for i in 1..m) for some r in 1..n"
    given = "m, n integer; m >= 1; sum(A[r, i], i, 1, m) == k for r in 1..n"
    assert proves(f"({listed}) implies sum(z[i], i, 1, m) == k", given)
