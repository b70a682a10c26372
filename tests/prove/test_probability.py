"""Each tactic for arbitrary random variables, with a false twin that it must not prove."""

import json

import pytest

from verify.claims.hint_reading import read_hints
from verify.cli.app import main
from verify.kernel.general import rules
from verify.kernel.steps import check_tasks
from verify.kernel.theorem import check_assertion
from verify.language import shelf
from verify.language.parser import parse_statement
from verify.lemmas.__main__ import claims, described
from verify.prove import general
from verify.prove.general.explanation import explained

N = "n integer; n >= 1"
FREE = "X[i] independent for i in 1..n"
SIGNS = f"{N}; t >= 0; X random; |X[i]| <= 1 for i in 1..n"
TAIL = "P(sum(X[i], i, 1, n) >= t) <= exp(-t^2/(2*n))"

# A statement, its hypotheses, and the replacement in either that makes it false.
STEPS = {
    "one outcome": (
        "P(X >= c*E[X]) <= 1/c", "X random; X >= 0; E[X] > 0; c > 0", ("] > 0", "] >= 0"),
    ),
    "events": ("P(X + Y > s + t) <= P(X > s) + P(Y > t)", "X, Y random", ("Y > s", "Y >= s")),
    "tangent": ("f(a*E[X] + b) <= E[f(a*X + b)]", "X random; f convex", ("convex", "concave")),
    "bounded": ("Var[X] <= (b - a)^2/4", "X random; a <= X <= b", ("/4", "/8")),
    "product": (
        "Var[X + Y] == Var[X] + Var[Y]", "X, Y random; X, Y independent",
        ("independent", "identical"),
    ),
    "tower": ("E[X*Y] == 0", "X, Y random; E[X given Y] == 0", (" given Y", "")),
    "martingale": (
        "E[sum(X[t], t, 1, n)^2] == sum(E[X[t]^2], t, 1, n)",
        f"{N}; X random; E[X[t] given X[1..t - 1]] == 0 for t in 1..n",
        ("X[1..t - 1]", "X[t - 1]"),
    ),
    "hoeffding": (TAIL, f"{SIGNS}; {FREE}; E[X[i]] == 0 for i in 1..n", ("t >= 0", "t >= -1")),
    "two sides": (
        "P(|X| >= t) <= 2*exp(-t^2/(2*v))",
        "X random; v > 0; t >= 0; E[exp(s*X)] <= exp(s^2*v/2) for all s",
        ("all s", "all s > 0"),
    ),
    "categorical": (
        "E[y[A]/p[A]] == sum(y[j], j, 1, n)",
        f"{N}; p[j] > 0 for j in 1..n; sum(p[j], j, 1, n) == 1; A ~ Categorical(p, n)",
        ("/p[A]", ""),
    ),
    "conditional Jensen": (
        "exp(E[X given Y]) <= E[exp(X) given Y]", "X, Y random", ("exp(X) given Y", "exp(X)"),
    ),
    "a mean that divides": (
        "P(X == 0) <= Var[X]/E[X]^2", "X random; E[X] > 0", ("X == 0", "X >= 0"),
    ),
    "vanishing": ("X == E[X]", "X random; Var[X] == 0", ("] == 0", "] >= 0")),
    "under a premise": (
        "E[X] == 0 implies X == 0 almost surely", "X random; X >= 0", ("X >= 0", "X >= -1"),
    ),
    "intersection": (
        "P(X[i] > c for i in 1..n) <= p^n",
        f"{N}; X random; {FREE}; p >= 0; P(X[i] > c) <= p for i in 1..n",
        ("independent", "identical"),
    ),
    "random parameter": (
        "E[X] == E[U]", "U random; 0 <= U <= 1; X ~ Bernoulli(U)", ("(U)", "(1 - U)"),
    ),
    "given a vector": (
        "E[dot(x, y)] == 0", "x, y random; x, y vector; E[y given x] == 0", (" given x", ""),
    ),
    "named law": (
        "E[sum(X[i], i, 1, n)] == n*p",
        f"{N}; 0 <= p <= 1; X[i] ~ Bernoulli(p) for i in 1..n",
        ("p <= 1", "p <= 2"),
    ),
}  # fmt: skip


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(general, "_ROUNDS", general._ROUNDS[:2])
    monkeypatch.setattr(general, "_BUDGETS", dict.fromkeys(general._BUDGETS, 250))


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_proved_and_its_twin_is_not(name, hasty):
    claim, given, (old, new) = STEPS[name]
    assertion = parse_statement(claim, given).assertion
    certificate = json.loads(json.dumps(general.find_proof(assertion).certificate))
    assert explained(check_assertion(assertion, certificate))
    twin = parse_statement(claim.replace(old, new), given.replace(old, new)).assertion
    assert twin != assertion
    assert general.find_proof(twin).certificate is None


@pytest.mark.parametrize(
    ("dropped", "condition"),
    [
        (FREE, "the X[i] were independent"),
        ("|X[i]| <= 1 for i in 1..n", "the X[i] were bounded"),
        ("t >= 0", "t >= 0 were shown"),
    ],
)
def test_a_lemma_that_lacks_one_hypothesis_is_named(dropped, condition, hasty):
    given = f"{SIGNS}; {FREE}; E[X[i]] == 0 for i in 1..n".replace(f"; {dropped}", "")
    attempt = general.find_proof(parse_statement(TAIL, given).assertion)
    assert attempt.certificate is None
    assert f"Hoeffding's inequality would apply if {condition}" in attempt.left


def test_a_hint_names_a_lemma_and_the_proof_trusts_only_its_axioms():
    statement = parse_statement("E[X*Y]^2 <= E[X^2]*E[Y^2]", "X, Y random")
    hints = read_hints(["cauchy-schwarz"], statement, {})
    theorem = check_assertion(
        statement.assertion, general.find_proof(statement.assertion, hints).certificate
    )
    assert "nonnegative mean" in theorem.trusts
    assert not theorem.lemmas


def test_the_shipped_lemmas_are_those_of_the_claim_files_and_the_kernel_accepts_each():
    stored = [(name, {**entry, "steps": None}) for name, entry in shelf.entries().items()]
    assert stored == [(claim.id, {**described(claim), "steps": None}) for claim in claims()]
    for name in shelf.entries():
        rules.check_lemma(name, check_tasks)


def test_the_lemmas_are_listed(capsys):
    assert main(["lemmas", "chebyshev"]) == 0
    assert "P(|X - E[X]| >= t) <= Var[X]/t^2" in capsys.readouterr().out
    assert main(["lemmas", "no-such-word"]) == 2
