"""Drawn instances at which rounding, a sampler's state or a forged result could mislead."""

from dataclasses import replace

import numpy as np
import pytest

from verify import Paper
from verify.claims.evidence import Outcome
from verify.claims.result import Verdict
from verify.claims.settings import Settings
from verify.pipeline.conclusion import check_claim
from verify.pipeline.drawn import world
from verify.pipeline.gathering import Gathering
from verify.pipeline.recheck import recheck_claim
from verify.pipeline.summaries import collect

COIN = {"X": "Bernoulli(1/2)"}
FAR = {"X": "Uniform(1, 2)", "Y": "Normal(10^20, 10^19)"}
RECURRENCE = "n integer; n >= 1; X random; a[0] == 1; a[t + 1] == {} for t in 0..n - 1"


@pytest.fixture(autouse=True)
def unproved(monkeypatch):
    monkeypatch.setattr(Gathering, "_follow_hints", lambda self: None)


def checked(statement, given, at, draws=4096):
    paper = Paper("Drawn")
    paper.claim("c", statement, given, at=at, draws=draws)
    result = check_claim(paper.claims[-1], Settings(), brief=True)
    assert not recheck_claim(result).failures
    assert "a bug" not in result.reason
    return result


def clipped(rng, size):
    return np.maximum(rng.normal(size=size), 0)


def twins(rng, size):
    return dict.fromkeys("XY", rng.normal(size=size))


def stepped(rng, size):
    start = rng.exponential(3, size)
    return {"X": start, "Y": start + rng.choice([0, 0.3], size)}


def subtracted(rng, size):
    start = rng.normal(0, 3, size)
    return {"X": start, "Y": (start + rng.integers(0, 2, size)) - start}


def spread(rng, size):
    """A variance by the textbook formula, which is slightly negative for equal values."""
    values = rng.choice([0.1, 0.7], (size, 3))
    return (values**2).mean(axis=1) - values.mean(axis=1) ** 2


def seldom(rng, size):
    return (rng.random(size) < 1e-9) - 1e-9


def refilled(rng, buffer=np.zeros(2)):  # noqa: B008
    buffer[:] = rng.choice([-1, 1], 2)
    return buffer


@pytest.mark.parametrize(
    ("statement", "given", "at"),
    [
        ("2^(X + Y - Y) <= 2^X", "X, Y random", {**FAR, "Y": "Normal(10^9, 10^8)"}),
        ("P((X + Y - Y)^2 >= 1) >= 1/2", "X, Y random; X >= 1", FAR),
        ("entropy(X + 10^13) >= entropy(X) - 1/10", "X random; X in 0..1", COIN),
        ("entropy(floor(49*(X/49))) >= entropy(X) - 1/10", "X random; X in 0..1", COIN),
        ("information(X, 2^60 + X) >= entropy(X) - 1/10", "X random; X in 0..1", COIN),
        ("Var[7*X + 10^17] >= Var[X]*49/2", "X random", COIN),
    ],
)
def test_rounding_refutes_no_true_statement(statement, given, at):
    draws = 4096 if "entropy" in statement else 512
    assert checked(statement, given, at, draws).verdict in ("supported", "undecided")


@pytest.mark.parametrize(
    ("statement", "at", "verdict"),
    [
        ("X > 0", {"X": clipped}, "refuted"),
        ("X^2 < 1/4", {"X": "B/2", "B": "Bernoulli(1/2)"}, "refuted"),
        ("floor(X) <= X - 1/2", {"X": "Bernoulli(1)"}, "refuted"),
        ("X != Y", {"X, Y": twins}, "undecided"),
        ("X == Y implies X > 100", {"X, Y": twins}, "undecided"),
        ("X == Y implies X < 100", {"X, Y": twins}, "supported"),
        ("P(not (X < 2 iff X < 3)) - 1/2 >= 0", COIN, "refuted"),
        ("E[X] < 0", {"X": seldom}, "undecided"),
    ],
)
def test_a_tie_or_a_jump_supports_no_false_statement(statement, at, verdict):
    given = "X, Y random" if "Y" in statement else "X random"
    assert checked(statement, given, at).verdict == verdict


@pytest.mark.parametrize(
    ("given", "at"),
    [
        ("X, Y random; Y - X, X independent", {"X, Y": stepped}),
        ("X random; Y ~ Bernoulli(1/2)", {"X, Y": subtracted}),
        ("X, Y random; Y >= 0", {**COIN, "Y": spread}),
        ("X, Y random; E[Y] == 0", {**COIN, "Y": seldom}),
        ("X, Y, D random; E[D[1]] == 0; |D[1]| <= 1", {**COIN, "Y": "X", "D": refilled}),
        ("X, Y random; E[X given Y] <= 0 or E[X given Y] >= 1", {**COIN, "Y": "X"}),
        ("Y random; " + RECURRENCE.format("a[t] + 1/a[t]"), {**COIN, "Y": "X", "n": 14}),
        ("Y random; " + RECURRENCE.format("sqrt(a[t] + 2)"), {**COIN, "Y": "X", "n": 43}),
    ],
)
def test_a_right_instance_is_not_accused(given, at):
    assert checked("P(X + Y > 99) <= 1/2", given, at, 16384).verdict == "supported"


def test_two_samplers_that_share_a_state_are_not_taken_as_independent():
    last = {}

    def first(rng, size):
        last[size] = rng.normal(size=size)
        return last[size]

    def second(rng, size):
        return last.get(size, 0) + rng.normal(size=size) / 10

    product = "P(X > 0 and Y > 0) <= P(X > 0)*P(Y > 0)"
    result = checked(product, "X, Y random; X, Y independent", {"X": first, "Y": second})
    assert result.verdict == "error" and "X, Y independent" in result.reason


@pytest.mark.parametrize(("law", "verdict"), [("Cauchy", "undecided"), ("Normal", "refuted")])
def test_a_conditional_mean_must_be_shown_finite(law, verdict):
    at = {"X": "Y*B", "Y": f"{law}(0, 1)", "B": "Rademacher()"}
    assert checked("P(X > 0) <= 1/4", "X, Y random; E[X given Y] == 0", at).verdict == verdict


def test_a_mean_that_is_only_enclosed_refutes_nothing_at_an_atom():
    at = {"X": "sqrt(2*N^2)", "N": "Poisson(3)"}
    result = checked("P(X <= E[X]) + P(X >= E[X]) >= 1 + 1/5", "X random", at)
    assert result.verdict == "undecided" and "to rounding" in result.reason
    assert checked("P(X >= E[X]) >= 3/4", "X random", {"X": "Gumbel(0, 1)"}).verdict == "refuted"


def test_a_draw_is_independent_of_an_earlier_variable_that_only_a_later_law_reads():
    given = "Y random; X ~ Bernoulli(1/2); Z ~ Bernoulli(Y)"
    for at in ({"Y": "X", **COIN}, {"P(outcome)": "[1/2, 1/2]", **dict.fromkeys("XYZ", "[0, 1]")}):
        result = checked("P(X + Z == 2) <= P(Z == 1)/2", given, at)
        assert result.verdict == "error" and "X ~ Bernoulli(1/2)" in result.reason


def test_a_covariance_of_a_member_with_itself():
    statement = "Cov[X[i], X[1]] >= 1/100 for i in 1..1"
    assert checked(statement, "X random", {"X[i]": "Uniform(0, 1)"}).verdict == "supported"


def test_nested_conjunctions_keep_their_comparisons_apart():
    statement = "((0 <= E[X[j]] <= 2 for j in 1..2) and P(X[i] > 3) <= 1/2) for i in 1..2"
    assert checked(statement, "X random", {"X[i]": "Uniform(0, 1)"}).verdict == "supported"


@pytest.mark.parametrize(
    ("at", "said"),
    [
        ({"X[i]": "B[i, i]", "B[i]": "Normal(0, 1)"}, "another number of indices"),
        ({"X[i]": "Binomial(k, 1/2)", "k": 3}, "names a comparison"),
        ({"X[a..b]": lambda rng: rng.random(2)}, "where the sampler's members start"),
        ({"X": lambda q, rng: q(1, 2), "q[i]": "1/i"}, "takes [i]"),
        ({"X": lambda B, rng: B, "B": "Normal(0, 1)"}, "takes B, which is random"),
        ({"P(outcome)": "[1/2, 1/2]", "X[1]": "[0, 1, 2]", "X[2]": "Normal(0, 1)"}, "each chance"),
        ({"X[i]": "X[i + 1] + B", "B": "Normal(0, 1)"}, "a member to start from"),
    ],
)
def test_bad_input_is_named(monkeypatch, at, said):
    monkeypatch.setattr(world, "_LONGEST_CHAIN", 100)
    assert said in checked("P(X[k] >= 9) <= 1/2 for k in 1..2", "X random", at).reason


def test_a_hypothesis_given_an_impossible_event_is_named():
    result = checked("P(X > 0) <= 1/10", "X random; E[X given X > 2] <= 5", COIN)
    assert "does not meet the hypothesis" in result.reason and "P(X > 2) is 0" in result.reason


def test_short_floats_get_a_hint():
    def short(rng, size):
        x = rng.random(size, dtype=np.float32)
        return {"X": x, "Y": x + 1}

    result = checked("P(Y > 3) <= 1/2", "X, Y random; Y == X + 1", {"X, Y": short})
    assert result.verdict == "error" and "float64" in result.reason


def forged(result, measurements, verdict):
    evidence = collect(result.evidence[0].method, measurements, [], False)
    witness = evidence.witness and evidence.witness.point
    changed = replace(result, evidence=[evidence], verdict=verdict, witness=witness)
    return str(recheck_claim(changed).failures)


def test_recheck_refuses_a_dropped_doubt_or_comparison_and_a_point_outside_given():
    result = checked("P(X > 0) <= 1/10", "X random; X >= 0", {"X": clipped})
    [one] = result.evidence[0].measurements
    assert "not shown to meet" in forged(result, [replace(one, tested=[])], Verdict.REFUTED)

    at = {"X[i]": "Bernoulli(1/i^3)", "c": 1}
    result = checked("P(X[i] > 0) <= 1/2 for i in 1..2", "X random; c > 0", at)
    held = [one for one in result.evidence[0].measurements if one.outcome is Outcome.HELD]
    assert "has no measurement" in forged(result, held, Verdict.SUPPORTED)

    result = checked("P(X > 0) <= 1/10", "X random; c > 0", {"X": clipped, "c": 1})
    [one] = result.evidence[0].measurements
    assert forged(result, [one], Verdict.REFUTED) == "[]"
    outside = replace(one, at={**one.at, "c": "-1"})
    assert "does not meet" in forged(result, [outside], Verdict.REFUTED)
