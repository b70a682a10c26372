"""Changes of measure, conditioning and events with quantifiers, each with a false twin."""

import json

import pytest

from verify.kernel.reading import CertificateError
from verify.kernel.theorem import FORMAT, check_assertion
from verify.language.parser import parse_statement
from verify.prove import general
from verify.prove.general.explanation import explained

M = "m integer; m >= 1"
COINS = "; ".join(
    f"{Z} random; {Z}[i] independent for i in 1..m; {Z}[i] == 0 or {Z}[i] == 1 for i in 1..m"
    for Z in "ZW"
)

# A statement, its hypotheses, the replacement that makes it false, and what its proof trusts.
STEPS = {
    "Laplace": (
        "P(x[i] + V[i] <= 0 for i in 1..m) <= exp(sum(|x[i]|, i, 1, m))*P(V[i] <= 0 for i in 1..m)",
        f"{M}; V[i] ~ Laplace(0, 1) for i in 1..m", ("(0, 1)", "(0, 1/2)"), "translation",
    ),
    "Cameron-Martin": (
        "P(c + V[i] <= t for i in 1..m) "
        "== E[ind(V[i] <= t for i in 1..m)*prod(exp(c*V[i] - c^2/2), i, 1, m)]",
        f"{M}; V[i] ~ Normal(0, 1) for i in 1..m", ("c^2/2", "c^2"), "translation",
    ),
    "coins": (
        "P(sum(W[i], i, 1, m) >= t) == E[ind(sum(Z[i], i, 1, m) >= t)*prod(1/2 + Z[i], i, 1, m)]",
        f"{M}; {COINS}; E[Z[i]] == 1/2 for i in 1..m; E[W[i]] == 3/4 for i in 1..m",
        ("W[i] independent", "W[i] >= 0"), "change of measure",
    ),
    "held": (
        "P(X == Y) <= 1/2", "X, Y random; X, Y independent; P(X == u) <= 1/2 for all u",
        ("X, Y independent", "X, Y identical"), "independent argument",
    ),
    "two families": (
        "V[1..m], W[1..m] independent",
        f"{M}; V[i] ~ Normal(0, 1) for i in 1..m; W[i] ~ Normal(1, 1) for i in 1..m",
        ("Normal(1,", "Normal(V[i],"), "independent of a past",
    ),
    "truth values": (
        "ind((x[i] > 0 for i in 1..m) and y > 0) == ind(x[i] > 0 for i in 1..m)*ind(y > 0)",
        M, (" and ", " or "), None,
    ),
    "witness": (
        "(a[i, j] > 0 for i in 1..m) for some j in 1..m",
        f"{M}; (a[i, j] > 1 for i in 1..m) for some j in 1..m", ("> 1", "> -1"), None,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_proved_and_its_proof_is_refused_for_its_twin(name):
    claim, given, (old, new), axiom = STEPS[name]
    assertion = parse_statement(claim, given).assertion
    certificate = json.loads(json.dumps(general.find_proof(assertion).certificate))
    theorem = check_assertion(assertion, certificate)
    assert explained(theorem)
    assert axiom is None or axiom in theorem.trusts
    twin = parse_statement(claim.replace(old, new), given.replace(old, new)).assertion
    with pytest.raises(CertificateError):
        check_assertion(twin, certificate)


@pytest.mark.parametrize("name", STEPS)
def test_the_twin_is_not_proved(name, monkeypatch):
    monkeypatch.setattr(general, "_ROUNDS", general._ROUNDS[:2])
    monkeypatch.setattr(general, "_BUDGETS", dict.fromkeys(general._BUDGETS, 150))
    claim, given, (old, new), _ = STEPS[name]
    twin = parse_statement(claim.replace(old, new), given.replace(old, new)).assertion
    assert general.find_proof(twin).certificate is None


def test_a_case_is_absurd_only_if_the_opposite_of_a_fact_is_shown():
    certificate = {"format": FORMAT, "steps": [{"rule": "absurd", "known": "h1", "then": None}]}
    some = "m integer; x[i] > 0 for some i in 1..m"
    check_assertion(
        parse_statement("y > 0", f"{some}; x[i] <= 0 for i in 1..m").assertion, certificate
    )
    with pytest.raises(CertificateError):
        twin = parse_statement("y > 0", f"{some}; x[i] <= 0 for some i in 1..m")
        check_assertion(twin.assertion, certificate)
