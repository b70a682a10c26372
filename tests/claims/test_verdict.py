import pytest

from verify.claims.evidence import Bounds, Evidence, Measurement, Method, Outcome, Witness
from verify.claims.verdict import judge


def evidence(outcome, **fields):
    return Evidence(Method.EXACT, Outcome(outcome), outcome, **fields)


def measured(at, outcome, lo="0", hi="1"):
    return Measurement({"n": at}, "q <= 2", Outcome(outcome), Bounds(lo, hi), Bounds("2", "2"))


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ([], "undecided"),
        (["inconclusive"], "undecided"),
        (["held", "inconclusive"], "supported"),
        (["proof", "inconclusive"], "proved"),
        (["held", "violated"], "refuted"),
        (["proof", "violated"], "error"),
        (["proof", "fault"], "error"),
        (["violated", "fault"], "error"),
    ],
)
def test_the_verdict_follows_from_the_outcomes(outcomes, verdict):
    assert judge([evidence(outcome) for outcome in outcomes]).verdict == verdict


def test_points_that_the_engine_chose_refute_but_never_support():
    witness = Witness({"x": "1/3"})
    assert judge([evidence("held", probed=True)]).verdict == "undecided"
    assert judge([evidence("violated", probed=True, witness=witness)]).witness == {"x": "1/3"}


def test_every_part_of_a_chain_needs_its_own_proof():
    assert judge([evidence("proof")], parts=2).verdict == "undecided"
    assert judge([evidence("proof"), evidence("proof", part=1)], parts=2).verdict == "proved"


def test_methods_may_cover_different_instances():
    first = evidence("inconclusive", measurements=[measured("1", "held")])
    second = [measured("1", "inconclusive"), measured("2", "held")]
    assert judge([first, evidence("inconclusive", measurements=second)]).verdict == "supported"
    assert judge([evidence("inconclusive", measurements=second)]).verdict == "undecided"


def test_methods_that_give_different_values_are_an_error_even_if_both_pass():
    first = evidence("held", measurements=[measured("1", "held", "1/3", "1/3")])
    second = evidence("held", measurements=[measured("1", "held", "0.34", "0.4")])
    assert judge([first, second]).verdict == "error"
