"""A proof in words: the author's names, the main line, and the polynomials that end it."""

import pytest

import verify
from verify import Paper
from verify.kernel.theorem import check_certificate
from verify.language.parser import parse_beside, parse_problem, parse_statement
from verify.language.printing import to_text
from verify.prove.explanation import explained
from verify.prove.general.routine import SIGN, Routine
from verify.prove.shorthand import Folder, abbreviated, defined_in

ROUTINE = "The kernel also checked routine conditions"
DEFINED = "n integer; bump(u) = exp(u^2 + a*u) + u; total(c) = sum(c*x[i]^2 + a, i, 1, n); two = 2"


def lines_of(result):
    assert result.verdict == "proved"
    [steps] = [one.steps for one in result.evidence if one.steps]
    return [f"{step.text} {step.formula or ''}".strip() for step in steps]


def told(statement, given):
    return lines_of(verify.check(statement, given, timeout=120))


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("exp(y^2 + a*y) + y", "bump(y)"),
        ("bump(bump(y + 1))", "bump(bump(y + 1))"),
        ("sum(b*x[j]^2 + a, j, 1, n)", "total(b)"),
        ("exp(y^2 + a*z) + y", None),
        ("exp(y^2 + b*y) + y", None),
        ("sum(j*x[j]^2 + a, j, 1, n)", None),
        ("sum(b*x[a]^2 + a, a, 1, n)", None),
        ("sum(exp(y^2 + a*y) + y, a, 1, n)", None),
        ("2*y", None),
    ],
)
def test_a_name_stands_only_for_its_own_body(text, folded):
    statement = parse_statement("bump(y) + total(two) >= 0", DEFINED)
    found = Folder(defined_in(statement)).folded(parse_beside(statement, text))
    assert to_text(found) == (folded or text)


def test_a_long_term_that_recurs_gets_a_free_letter_with_its_index():
    statement = parse_statement("x[1] + A >= 0", "n integer")
    long = "max(exp(x[{0}] + alpha), log(beta + gamma*x[{0}]^2), delta)"
    texts = [" + ".join([long.format(index)] * 3) + " >= A" for index in "ij"]
    nodes = [parse_beside(statement, text, ("i", "j")) for text in texts]
    own = {"x", "A", "alpha", "beta", "gamma", "delta"}
    [letter], lines = abbreviated(nodes, own, own)
    assert (to_text(letter.head), to_text(letter.body)) == ("B(i)", long.format("i"))
    assert to_text(lines[1]) == "B(j) + B(j) + B(j) >= A"


def test_a_proof_keeps_the_names_of_its_statement_and_explains_those_of_its_lemmas():
    paper = Paper("Names")
    paper.define("bump(u) = exp(u^2 + 3*u) + u^4")
    paper.define("twice(u) = 2*bump(u) + 3*u^2 + 1")
    paper.claim("low", "twice(y) >= bump(y) + 1")
    paper.claim("all", "2*bump(x[1]) + 3*x[1]^2 + 1 >= bump(x[1]) + 1", by=["low"])
    lines = lines_of(next(one for one in verify.run(paper).claims if one.id == "all"))
    assert lines[0] == "Write twice(u) for 2*bump(u) + 3*u^2 + 1"
    assert "twice(x[1]) >= bump(x[1]) + 1" in lines[1]
    assert not any("exp" in line for line in lines)


def test_routine_conditions_take_one_line():
    step, last = told("P(X > 1) <= c*P(Y > 0)", "X, Y random; c >= 2; P(X > 1) <= 2*P(Y > 0)")
    assert step.startswith("From the hypotheses and routine conditions")
    assert last.startswith(ROUTINE) and "plain signs" in last


def test_the_square_that_carries_an_argument_is_told():
    lines = told("2*sum(x[i]*y[i], i, 1, n) <= sum(x[i]^2 + y[i]^2, i, 1, n)", "n integer; n >= 1")
    assert any("nonnegative terms" in line for line in lines)
    routine = Routine(parse_statement("x[1] <= a", "n integer").assertion)
    for text, kind in (("x[i]^2", SIGN), ("(x[i] - a)^2", None), ("abs(x[i] - a)", None)):
        sign = parse_statement(f"sum({text}, i, 1, n) >= 0", "n integer").assertion.formula
        assert routine.by_shape(sign) == kind


def test_a_sign_is_told_where_it_is_the_claim():
    lines = told("sum(x[i]^2, i, 1, n) >= 0", "n integer; n >= 1")
    assert any("nonnegative terms" in line for line in lines)


def test_a_sum_of_facts_cites_earlier_lines():
    given = "x, z vector; f convex; f smooth(L); L > 0"
    lines = told("f(x - grad(f, x)/L) <= f(z) + L/2*norm(x - z)^2", given)
    [sum_] = [line for line in lines if "Adding" in line]
    assert "(1)" in sum_ and "(2)" in sum_ and "1 times" not in sum_
    assert [line[:3] for line in lines[: lines.index(sum_)] if line[0] == "("][:2] == ["(1)", "(2)"]


def test_a_polynomial_proof_shows_its_polynomial():
    proof = {
        "rule": "polynomial", "unknowns": ["$b", "$u", "$t"],
        "given": [["$b", ">", "0"], ["$u", "<=", "$b $t *"]],
        "steps": [["shift", 2, 1], ["absurd", 0]],
    }  # fmt: skip
    problem = parse_problem("t >= u/b", "b > 0; u <= b*t")
    _, *lines = explained(check_certificate(problem, {"format": 2, "proof": proof}).inferences)
    formulas = ["u - b*t > 0", "b > 0 and u <= b*t", "b*t - u", "-v > 0", "v >= 0"]
    assert [line.formula for line in lines] == formulas
