"""Comparisons with inf, and bounds up to a constant."""

from dataclasses import replace

import pytest

import verify
from verify.claims.evidence import Witness
from verify.claims.settings import Settings
from verify.language.parser import parse_statement
from verify.language.printing import to_text
from verify.pipeline.conclusion import check_claim
from verify.pipeline.recheck import recheck_claim
from verify.report.html.mathml import typeset

VERDICTS = [
    ("sum(1/(k*log(k)), k, 2, inf) == inf", "", "proved"),
    ("sum(1/(k*log(k)^2), k, 2, inf) == inf", "", "refuted"),
    ("sum(1/k^p, k, 1, inf) < inf", "p > 1", "proved"),
    ("sum(1/k^p, k, 1, inf) < inf", "p >= 1", "refuted"),
    ("integral(-1/x^2, x, -1, 1) == -inf", "", "proved"),
    ("integral(-1/sqrt(|x|), x, -1, 1) == -inf", "", "refuted"),
    ("integral(1/x, x, -1, 1) == inf", "", "error"),
    ("limit(x + sin(x), x, inf) == inf", "", "proved"),
    ("limit(x^a, x, inf) == inf", "a >= 0", "refuted"),
    ("limit(1/x, x, 0) == inf", "", "error"),
    ("limit(binomial(2*n, n)*sqrt(n)/4^n, n, inf) == 1/sqrt(pi)", "", "proved"),
    ("limit(factorial(n)/(sqrt(n)*(n/e)^n), n, inf) == 2", "", "refuted"),
    ("log(n) <~ n^a/a", "n >= 1; 0 < a <= 1", "proved"),
    ("log(n) <~ n^a", "n >= 1; 0 < a <= 1", "refuted"),
    ("-1000 - x <~ x and x >= 1", "x >= 1", "proved"),
    ("-x^2 <~ x", "x >= 1", "refuted"),
    ("x <~ x - 1", "x >= 1", "refuted"),
    ("log(x) <~ x", "x >= 0", "error"),
    ("sum(a[i], i, 1, n) <~ 1", "n in 1..inf; 0 <= a[i] <= 1 for i in 1..n", "refuted"),
    ("KL(p, q) >= 0 and x <~ 1", "p, q law; 0 <= x <= 1", "proved"),
    ("KL(p, q) >= 0 and 1 <~ x", "p, q law; 0 <= x <= 1", "refuted"),
]


def checked(statement, given):
    paper = verify.Paper("asymptotics")
    paper.claim("claim", statement, given)
    return check_claim(paper.claims[0], Settings())


@pytest.mark.parametrize(("statement", "given", "verdict"), VERDICTS)
def test_decides_and_rechecks(statement, given, verdict):
    result = checked(statement, given)
    assert (result.verdict, result.warnings) == (verdict, []), result.reason
    assert recheck_claim(result).failures == []


@pytest.mark.parametrize(
    ("finite", "other", "given"),
    [
        ("KL(p, q) <~ KL(p, q)", "TV(p, q) < 1", "p, q law"),
        ("KL(p, q) >= 0", "1 <~ ind(TV(p, q) < 1)", "p, q law"),
        ("KL(Mixture(1/(1 + x), p, Bernoulli(1)), Bernoulli(0)) >= 0", "x <~ 1", "p law; x >= 0"),
    ],
)
def test_no_link_is_refuted_where_the_divergence_of_another_is_infinite(finite, other, given):
    alone = verify.check(other, given=given, effort="quick")
    both = verify.check(f"{finite} and {other}", given=given, effort="quick")
    assert alone.verdict == "refuted"
    assert both.verdict in ("proved", "undecided")
    assert recheck_claim(both).failures == []
    moved = [replace(one, part=1) for one in alone.evidence]
    assert recheck_claim(replace(alone, wording=both.wording, evidence=moved, links=[])).failures


def test_a_proof_names_its_constant_and_holds_for_no_smaller_one():
    result = checked("3*x <~ x", "x >= 0")
    [proof] = result.evidence
    assert f"C = {proof.certificate['constant']}" in result.reason
    for constant in ("2", "0", "-4"):
        forged = replace(proof, certificate=proof.certificate | {"constant": constant})
        assert recheck_claim(replace(result, evidence=[forged])).failures


@pytest.mark.parametrize("path", ["-s", "1/s", "s + 1/2", "3"])
def test_a_path_must_stay_in_the_domain_and_be_unbounded(path):
    result = checked("n^2 <~ n", "n integer; n >= 1")
    assert result.witness == {"n": "s"}
    forged = replace(result.evidence[0], witness=Witness({"n": path}))
    assert recheck_claim(replace(result, evidence=[forged], witness={"n": path})).failures


@pytest.mark.parametrize(
    ("statement", "given", "cause"),
    [
        ("x <~ 1 or x > 1", "", "whole domain"),
        ("x < 1", "x <~ 1", "whole domain"),
        ("x < 1", "x, y <~ 1", "whole domain"),
        ("X <~ 1", "X random", "a side of it is random"),
        ("E[X] == inf", "X ~ Pareto(1, 1)", "Only a limit, a sum or an integral"),
    ],
)
def test_refuses_them_where_they_have_no_meaning(statement, given, cause):
    with pytest.raises(verify.StatementError, match=cause):
        parse_statement(statement, given)


@pytest.mark.parametrize(("text", "sign"), [("x <~ y", "≲"), ("limit(x, x, inf) == inf", "∞")])
def test_prints_as_written(text, sign):
    [part] = parse_statement(text).parts
    assert to_text(part) == text and sign in typeset(part)
