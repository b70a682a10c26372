"""Fano's forms apply, and the steps that lead to them are found, but not their false twins."""

import pytest

from verify.claims.hint_reading import read_hints
from verify.kernel.theorem import check_assertion
from verify.language.parser import parse_statement
from verify.prove.general import find_proof

DRAWN = "N integer; m in 1..N; U random; M ~ DiscreteUniform(1, N)"
GUESSED = (
    "N integer; N >= 1; X, Y, Z random; Z integer; X in 1..N; P(X == j) == 1/N for j in 1..N; "
    "X, Z independent; P(X != Y) <= delta"
)
SOLVED = "X, Y, Z random; R = Y - Z; X == R*R + Y"


def is_proved(text, given, *by):
    statement = parse_statement(text, given)
    certificate = find_proof(statement.assertion, read_hints(by, statement, {})).certificate
    return certificate is not None and bool(check_assertion(statement.assertion, certificate))


@pytest.mark.parametrize(("chance", "holds"), [("1/N", True), ("m/N", False)])
def test_a_mean_under_a_law_is_taken_by_cases(chance, holds):
    assert is_proved(f"P(M == m) == {chance}", DRAWN) is holds


def test_a_real_variable_of_a_lemma_stands_for_a_whole_one_of_the_same_name():
    bound = "information(X, Y given Z) >= (1 - delta)*log(N) - log(2)"
    assert is_proved(bound, GUESSED, "fano-conditional with N = N")


@pytest.mark.parametrize(("given", "holds"), [("joint(R, Y)", True), ("R", False)])
def test_a_variable_is_determined_through_its_equation_as_written(given, holds):
    assert is_proved(f"X determined by {given}", SOLVED) is holds
