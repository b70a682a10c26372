import contextlib
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import StatementError
from verify.claims.algebra import from_sympy, to_sympy
from verify.kernel.points import exact_value
from verify.language.parser import parse_expression, parse_problem, parse_statement
from verify.language.printing import number_text, to_text
from verify.language.variables import look_alikes, misreadings, ranges
from verify.terms import tree


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("-2^2", -4),
        ("2**3^2", 512),
        ("2^-1", Fraction(1, 2)),
        ("1/2*4", 2),
        ("8/4/2", 1),
        ("1 − 2 × 3 · 2", -11),
        ("||1 - 4| - 5| * |-3|", 6),
        ("1e-400 * 10^400", 1),
        ("min(3, 1, 2)", 1),
    ],
)
def test_arithmetic_is_exact_and_binds_as_in_print(text, value):
    assert exact_value(parse_expression(text)) == value


def test_names_that_sympy_reserves_are_variables():
    problem = parse_problem("lambda + gamma + E + I + S + N + ε + x' ≤ pi + e")
    assert problem.variables == ("E", "I", "N", "S", "gamma", "lambda", "x'", "ε")


def test_given_reads_ranges_integers_definitions_and_laws():
    statement = parse_statement(
        "P(X - Y > s) <= n + z", "0 < p < 1; n integer; s = 2*p; X, Y ~ Laplace(0, b); b, p > 0"
    )
    assert to_text(statement.relations[0]) == "P(X - Y > 2*p) <= n + z"
    assert ranges(statement) == {
        "b": "b > 0",
        "n": "any integer",
        "p": "0 < p < 1; p > 0",
        "z": "any real",
        "X": "random, Laplace(0, b)",
        "Y": "random, Laplace(0, b)",
    }


def test_a_range_is_no_chain_that_turns_round():
    found = ranges(parse_statement("k < m + 1", "log(k) <= m; m >= 2; 1 <= k; k < 9"))
    assert ranges(parse_statement("x < 1", "a != x; x != b"))["x"] == "a != x; x != b"
    assert found["m"] == "log(k) <= m; m >= 2"
    assert found["k"] == "log(k) <= m; 1 <= k < 9"


def test_an_argument_is_not_captured_by_a_variable_bound_in_the_definition():
    problem = parse_problem("f(i) > 0", "f(u) = sum(i*u, i, 1, 3)")
    assert to_text(problem.relation.left) == "sum(i_*i, i_, 1, 3)"


@pytest.mark.parametrize(
    ("statement", "hypotheses", "expected"),
    [
        ("2x <= 1", "", "  2x <= 1\n   ^\nDid you mean: 2*x <= 1"),
        ("p(1-p) <= 1", "", "Did you mean: p*(1-p) <= 1"),
        ("(a+b)(a-b) <= 1", "", "Did you mean: (a+b)*(a-b) <= 1"),
        ("log(1+x <= x", "", "Did you mean: log(1+x) <= x"),
        ("log x <= x", "", "Did you mean: log(x) <= x"),
        ("ln(x) <= x", "", "Did you mean: log(x) <= x"),
        ("x = 1", "", "Did you mean: x == 1"),
        ("x =< 1", "", "Did you mean: x <= 1"),
        ("x² >= 0", "", "Did you mean: x^2 >= 0"),
        (r"\frac{a}{b} \leq 1", "", "Did you mean: (a)/(b) <= 1"),
        ("x > 0", "x > 0, y > 0", "Did you mean: x > 0; y > 0"),
        ("x > 0", "x + y = 1", "Did you mean: x + y == 1"),
        ("E[X] > 0", "X ~ Gaussian(0, 1)", "Did you mean: X ~ Normal(0, 1)"),
        ("x + 1", "", "comparison is needed"),
        ("x < inf", "", "not a number"),
        ("X > 0", "X ~ Normal(0, 1)", "is random"),
        ("KL(Y, X) > 0", "X ~ Normal(0, 1); Y ~ Normal(X, 1)", "is random"),
        ("E[X] > 0", "X ~ Normal(0, 1); X > 0", "cannot be restricted"),
        ("e > 2", "e > 0", "is a constant"),
        ("a > 0", "a = b; b = a", "in terms of itself"),
        ("f(1) > 0", "g(v) = u*v; f(u) = g(u)", "also a parameter"),
        ("__import__('os') > 0", "", "not part of the language"),
        ("9^9^9^9 > 1", "", "1,000,000 digits"),
        ("1e999999999 > 1", "", "exponent"),
        ("x+" * 3000 + "1 > 0", "", "characters"),
        ("-" * 500 + "x > 0", "", "nested"),
        ("a30 > 0", ";".join(f"a{n + 1} = a{n}*a{n}" for n in range(30)), "Split the statement"),
        ("a300 > 0", ";".join(f"a{n + 1}=a{n}" for n in range(300)), "Split the statement"),
        ("f(" * 40 + "x" + ")" * 40 + " > 0", "f(u) = u*u", "Split the statement"),
    ],
    ids=lambda value: value[:25],
)
def test_bad_text_gets_its_cause_and_its_mend(statement, hypotheses, expected):
    with pytest.raises(StatementError) as caught:
        parse_statement(statement, hypotheses)
    assert expected in str(caught.value)


@pytest.mark.parametrize(
    ("statement", "hypotheses", "count"),
    [
        ("epsilon <= 1", "0 < eps < 1", 1),
        ("λ <= lambda", "", 1),
        ("detla <= 1", "0 < delta < 1", 1),
        ("xy <= x + y", "x > 0; y > 0", 1),
        ("x1 + x2 <= n + N", "n > 0; N > 0", 0),
    ],
)
def test_near_identical_names_are_pointed_out(statement, hypotheses, count):
    assert len(look_alikes(parse_statement(statement, hypotheses))) == count


PIECES = """
    x y e 1 0.5 1e9 + - * / ^ ( ) [ ] | , ; < <= == = ~ and or integer inf
    log( min( P( E[ KL( diff( sum( Normal( f( density( ² \\ '
""".split()  # noqa: SIM905
soup = st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join) | st.text(max_size=12)


@settings(max_examples=400)
@given(soup, soup)
def test_the_fuzzed_parser_raises_only_statement_errors(first, second):
    for statement, hypotheses in ((first, ""), ("x > f(1)", second), (f"{first} < {second}", "")):
        with contextlib.suppress(StatementError):
            assert parse_statement(statement, hypotheses).relations


rationals = st.fractions(-9, 9, max_denominator=40).map(tree.Number)
arithmetic = st.recursive(
    rationals,
    lambda inner: (
        st.builds(tree.Negative, inner)
        | st.builds(tree.Binary, st.sampled_from("+-*/"), inner, inner)
        | st.builds(tree.Binary, st.just("^"), inner, st.integers(-2, 3).map(tree.number))
    ),
    max_leaves=8,
)


@settings(max_examples=200)
@given(arithmetic)
def test_printed_text_parses_to_the_same_value(expr):
    assert exact_value(parse_expression(to_text(expr))) == exact_value(expr)


@given(st.fractions() | st.integers(-2000, 2000).map(lambda power: Fraction(10) ** power * 7))
def test_numbers_print_exactly(value):
    assert Fraction(number_text(value)) == value


@pytest.mark.parametrize(
    "text",
    ["-x*exp(-x/2)/(3*y^2)", "sqrt(x) - 1/sqrt(y)", "min(x, abs(y))^(-x)", "log2(x) - Phi(y)"],
)
def test_sympy_expressions_come_back_unchanged(text):
    built = to_sympy(parse_expression(text))
    assert to_sympy(parse_expression(to_text(from_sympy(built)))) == built


@pytest.mark.parametrize(
    ("statement", "hypotheses", "expected"),
    [
        ("x*y <= 1", "0 < x, y < 1", "two ways"),
        ("x > 0 => x^2 > 0", "", "implies"),
        ("x <= 1 for x > 0", "", "go in `given`"),
        ("n >= 1", "n positive integer", "sign"),
        ("n >= 1", "n > 0\nn integer", "new line"),
        ("log^2(x) <= x", "", "log(x)^2"),
        ("x <= O(1)", "", "constant"),
        ("e*x < 1", "0 < e < x", "is a constant"),
        ("P(Y > 1) <= 1/2", "X ~ Normal(0, 1)", "Give Y its law"),
    ],
)
def test_no_mend_is_offered_that_changes_the_meaning(statement, hypotheses, expected):
    with pytest.raises(StatementError) as caught:
        parse_statement(statement, hypotheses)
    assert expected in str(caught.value)
    assert "Did you mean" not in str(caught.value)


@pytest.mark.parametrize(
    ("statement", "hypotheses", "count"),
    [
        ("E[2] <= 1", "", 1),
        ("Var[X] <= s^2", "X ~ Normal(0, s^2)", 1),
        ("Var[X] <= s^2", "X ~ Normal(0, s)", 0),
    ],
)
def test_a_papers_notation_that_means_something_else_is_pointed_out(statement, hypotheses, count):
    assert len(misreadings(parse_statement(statement, hypotheses))) == count
