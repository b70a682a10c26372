"""A lemma is applied at each index of a range, or in one of two cases."""

import pytest

from verify import Paper, StatementError
from verify.kernel.theorem import check_assertion
from verify.pipeline.general import lemmas_in
from verify.prove.general import find_proof

N = "n integer; n >= 1"


def attempt(statement, given, *by):
    # Nothing is known of f but through the lemmas.
    paper = Paper("P")
    with paper.given("f function"):
        paper.cite("above", "f(x) <= x", "x >= 0", source="test")
        paper.cite("below", "f(x) <= 0", "x < 0", source="test")
        paper.cite("total", "f(sum(b[i], i, 1, n)) <= 1", N, source="test")
        paper.claim("goal", statement, given, by=by)
    claim = paper.claims[-1]
    found = find_proof(claim.statement.assertion, claim.hints)
    if found.certificate is not None:
        check_assertion(claim.statement.assertion, found.certificate, lemmas_in(claim.hints))
    return found


def test_a_lemma_at_each_index():
    goal = "sum(f(a[i]^2), i, 1, n) <= sum(a[i]^2, i, 1, n)"
    assert attempt(goal, N, "above with x = a[j]^2 for j in 1..n").certificate


def test_a_later_range_may_use_an_earlier_index():
    goal = "f(a[i, j]^2) <= a[i, j]^2 for i in 1..n for j in 1..i"
    assert attempt(goal, N, "above with x = a[j, i]^2 for j in 1..n for i in 1..j").certificate


def test_the_index_is_not_captured_by_that_of_a_family():
    goal = "f(sum(a[r, c], c, 1, n)) <= 1 for r in 1..n"
    assert attempt(goal, N, "total with b[i] = a[r, i] for r in 1..n").certificate


def test_a_hypothesis_that_fails_at_some_index_is_named():
    found = attempt("f(a[1]) <= a[1]", N, "above with x = a[i] for i in 1..n")
    assert found.certificate is None
    assert "above would apply if a[i] >= 0" in found.left


def test_two_lemmas_make_a_proof_by_cases():
    assert attempt("f(x) <= max(x, 0)", "", "above", "below").certificate
    found = attempt("f(x) <= max(x, 0)", "", "above with x = x")
    assert found.certificate is None
    assert "above would apply if x >= 0" in found.left


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("for all i", "is written `for i in 1..n`"),
        ("for n in 1..3", "n is taken"),
        ("for i in 1..n for i in 1..n", "i is taken"),
        ("for i in 1..n/2", "whole number"),
        ("for i in 1..w", "no variable w"),
        ("for i in 1..n > 2", "is a formula"),
    ],
)
def test_a_bad_range_is_refused(tail, message):
    with pytest.raises(StatementError, match=message):
        attempt("f(a[1]) <= 1", N, f"above with x = 1 {tail}")
