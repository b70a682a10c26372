"""General statements at instances with laws and samplers: verdicts, hypotheses and recheck."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import cloudpickle
import numpy as np
import pytest

import verify
from verify import InputError, Paper
from verify.claims.evidence import Bounds, Evidence, Method, Outcome
from verify.claims.result import Verdict
from verify.claims.settings import Settings
from verify.pipeline.conclusion import check_claim
from verify.pipeline.gathering import Gathering
from verify.pipeline.recheck import recheck_claim
from verify.report.html import render
from verify.report.terminal import as_text, claim_in_full
from verify.runner.entries import Entry

TAIL = "P(sum(X[i], i, 1, n) >= t) <= exp(-t^2/({}*n))"
SIGNS = (
    "n integer; n >= 1; t >= 0; X random; X[i] independent for i in 1..n; "
    "|X[i]| <= 1 for i in 1..n; E[X[i]] == 0 for i in 1..n"
)
NOISY = (
    "m integer; m >= 1; b > 0; Z[i] ~ Laplace(0, b) for i in 1..m; M, Y random; M in 1..m; "
    "Y[i] == x[i] + Z[i] for i in 1..m; Y[M] >= Y[i] for i in 1..m"
)
COUNTS = {"m": 3, "b": 1, "x[1..m]": [4, 1, 0]}
MARTINGALE = (
    "n integer; n >= 1; D random; |D[t]| <= 1 for t in 1..n; "
    "E[D[t] given D[1..t - 1]] == 0 for t in 1..n"
)


@pytest.fixture
def unproved(monkeypatch):
    """With no search for a proof or a counterexample, the draws alone give the verdict."""
    monkeypatch.setattr(Gathering, "_follow_hints", lambda self: None)


def checked(statement, given, at, paper=None, draws=8192, **options):
    paper = paper or Paper("Drawn")
    paper.claim("c", statement, given, at=at, draws=draws, **options)
    result = check_claim(paper.claims[-1], Settings(), brief=True)
    assert not recheck_claim(result).failures
    assert not any("a bug" in one.summary for one in result.evidence), result.reason
    return result


def measured(result):
    return [one for item in result.evidence for one in item.measurements]


def holds(bounds, value):
    return float(bounds.lo) <= value <= float(bounds.hi)


def signs(n, rng, size):
    return rng.choice([-1, 1], (size, n))


def noisy_max(m, b, x, rng, size, scale=1, rank=-1, shift=0):
    noise = rng.laplace(0, b * scale, (size, m))
    return {"Z": noise, "Y": x + noise + shift, "M": np.argsort(x + noise)[:, rank] + 1}


def test_named_laws_establish_the_hypotheses_so_a_false_twin_is_refuted(unproved):
    at = {"n": 20, "t": 4, "X[i]": "Rademacher()"}
    true, false = checked(TAIL.format(2), SIGNS, at), checked(TAIL.format("1/4"), SIGNS, at)
    assert (true.verdict, false.verdict) == ("supported", "refuted")
    [one] = measured(false)
    # The atom at the threshold counts, though thousands of different rows tie there.
    assert holds(one.left, 263950 / 2**20) and "unclear" not in one.estimates[0].statistics
    assert not one.doubts and false.witness["X[i]"] == "Rademacher()"


def test_a_sampler_supports_but_never_refutes_where_a_hypothesis_was_only_tested(unproved):
    at = {"n": 20, "t": 4, "X": signs}
    true, false = checked(TAIL.format(2), SIGNS, at), checked(TAIL.format("1/4"), SIGNS, at)
    assert (true.verdict, false.verdict) == ("supported", "undecided")
    assert "E[X[i]] == 0" in false.reason and len(measured(false)[0].tested) == 3


def test_draws_that_contradict_a_proof_are_an_error(monkeypatch):
    proof = Evidence(Method.CERTIFIED, Outcome.PROOF, "Holds.")
    monkeypatch.setattr(Gathering, "_follow_hints", lambda self: self.evidence.append(proof))
    paper = Paper("Loud")
    paper.claim("c", TAIL.format("1/4"), SIGNS, at={"n": 20, "t": 4, "X": signs}, draws=4096)
    result = check_claim(paper.claims[0], Settings(), brief=True)
    assert result.verdict == "error" and "contradict each other" in result.reason


def copies(n, rng, size):
    return np.repeat(rng.choice([-1, 1], (size, 1)), n, axis=1)


def parity(n, rng, size):
    free = signs(n - 1, rng, size)
    return np.column_stack([free, free.prod(axis=1)])


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"X[i]": "Bernoulli(1/2)"}, "E[X[1]] is 0.5"),
        ({"X[i]": "Uniform(-1, 1/2)"}, "E[X[1]] is -0.25"),
        ({"X[i]": "Normal(0, 1)"}, "`abs(X[1]) <= 1` fails at the draw X[1] = "),
        ({"X[i]": "2*B[i]", "B[i]": "Rademacher()"}, "fails with chance 1"),
        ({"X[i]": "B", "B": "Rademacher()"}, "independent for i in 1..n`"),
        ({"X": copies}, "X[2] depends on those before it"),
        ({"X": parity}, "X[4] depends on those before it"),
        ({"X": lambda n, rng, size: rng.uniform(-0.7, 1, (size, n))}, "E[X[1]] lies in"),
        (
            {"n": 30, "X": lambda n, rng, size: rng.uniform(-0.92, 1, (size, n))},
            "`E[X[i]] == 0 for i in 1..n` differ by",
        ),
        ({"X": lambda n, rng, size: signs(n, rng, size).T}, "with the shape (4, 2) at size=2"),
        ({"X": lambda n, rng, size: signs(n - 1, rng, size)}, "no value for X[4]"),
        ({"X": lambda rng, size: 1 / 0}, "ZeroDivisionError"),
        ({"X[1]": "Rademacher()"}, "no value for X[2]"),
        ({"X[i]": "Bernoulli(2)"}, "p is not between 0 and 1"),
        ({"X": signs, "t": -1}, "`t >= 0`"),
        ({"X": signs, "s": 1}, "`at` sets s"),
        ({"X": signs, "t": "Uniform(0, 1)"}, "t is not random"),
        ({"X": "1"}, "as many indices"),
    ],
)
def test_a_broken_hypothesis_or_a_bad_instance_is_named(unproved, values, named):
    result = checked(TAIL.format(2), SIGNS, {"n": 4, "t": 2, **values})
    assert result.verdict == "error" and named in result.reason, result.reason


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({}, None),
        ({"scale": 1.3}, "Laplace(0, b)"),
        ({"rank": 0}, "Y[M] >= Y[i]"),
        ({"shift": 1e-6}, "Y[i] == x[i] + Z[i]"),
    ],
)
def test_a_mechanism_supplies_its_noise_and_its_output(unproved, change, named):
    at = {**COUNTS, **change, "Z, Y, M": noisy_max}
    result = checked("P(M != 1) <= 1/5", NOISY, at)
    assert result.verdict == ("error" if named else "supported"), result.reason
    assert (named or "passed their tests") in result.reason


def test_what_the_hypotheses_fix_may_be_left_out(unproved):
    given = (
        "n integer; n >= 0; Z[t] ~ Normal(0, 1) for t in 1..n; W random; W[0] == 0; "
        "W[t + 1] == W[t]/2 + Z[t + 1] for t in 0..n - 1"
    )
    [one] = measured(checked("Var[W[n]] <= 3/2", given, {"n": 60}))
    assert holds(one.left, 4 / 3) and one.outcome is Outcome.HELD


def test_ties_between_a_chosen_member_and_itself_are_exact(unproved):
    at = {**COUNTS, "Z, M": noisy_max}
    [one] = measured(checked("P(Y[M] > Y[1]) <= 1/5", NOISY, at))
    assert "unclear" not in one.estimates[0].statistics and one.outcome is Outcome.HELD


def follower(n, rng, size, pull=0.0):
    steps = np.zeros((size, n + 1))
    for t in range(1, n + 1):
        steps[:, t] = np.where(rng.random(size) < 0.5 + pull * steps[:, t - 1], 1, -1)
    return steps[:, 1:]


def test_conditional_means_are_established_or_tested(unproved):
    bound = "P(sum(D[t], t, 1, n) >= 2) <= {}"
    laws = {"n": 4, "D[1]": "S[1]", "D[t]": "S[t]*if(S[t - 1] > 0, 1, 1/2)", "S[t]": "Rademacher()"}
    assert checked(bound.format("1/100"), MARTINGALE, laws).verdict == "refuted"
    assert checked(bound.format("1/2"), MARTINGALE, {"n": 4, "D": follower}).verdict == "supported"
    pulled = checked(bound.format("1/2"), MARTINGALE, {"n": 4, "D": follower, "pull": 0.2})
    assert pulled.verdict == "error" and "E[D[2] given" in pulled.reason


@pytest.mark.parametrize(
    ("statement", "given", "at", "value"),
    [
        ("P(X >= 1 given X >= 1/2) <= 1", "X random", {"X": "Uniform(0, 2)"}, 2 / 3),
        ("Cov[X, Y] <= 1", "X, Y random", {"X": "Uniform(0, 3)", "Y": "X/2"}, 3 / 8),
        ("P(|X - E[X]| >= 1) <= Var[X]", "X random", {"X": "Uniform(0, 4)"}, 1 / 2),
        (
            "E[a[K]] <= 9", "K random; K in 1..3",
            {"K": "Categorical(p, 3)", "p[i]": "i/6", "a[i]": "i^2"}, 6,
        ),
        ("E[sum(i, i, 1, K)] <= 9", "K random; K in 0..3", {"K": "DiscreteUniform(0, 3)"}, 2.5),
        ("norm(E[g]) <= 9", "g random; g vector", {"g": "(Uniform(2, 4), Uniform(3, 5))"}, 5),
        ("E[f(X)] >= f(E[X])", "X random; f convex", {"X": "Uniform(0, 3)", "f(u)": "u^2"}, 3),
        ("TV(p, q) <= 1", "p, q law", {"p": "Bernoulli(1/2)", "q": "Bernoulli(1/4)"}, 1 / 4),
        ("P(X > a[1]) <= 1", "X ~ Uniform(0, 1)", {"a[1]": "1/4"}, 3 / 4),
        (
            "P(|sum(X[i] - E[X[i]], i, 1, 2)| >= 1/2) <= 1", "X random",
            {"X[i]": lambda i, rng, size: i + rng.random(size)}, 1 / 4,
        ),
        (
            "E[KL(p[K], p[0])] + E[Y] <= 9", "p law; K ~ Bernoulli(1/2); Y ~ p[K]",
            {"p[k]": "Bernoulli(1/(2*k + 2))"}, 3 / 8 + 0.1308 / 2,
        ),
        (
            "E[E[X*Y given Y]^2] <= 1", "X, Y random",
            {"X": "Uniform(0, 1)", "Y": "Uniform(0, 1)"}, 1 / 12,
        ),
        ("entropy(X) <= 2", "X random; X in 1..4", {"X": "DiscreteUniform(1, 4)"}, np.log(4)),
        (
            "information(X, Y) <= 2", "X, Y random; X in 0..1",
            {"X": "Bernoulli(1/2)", "Y": "Bernoulli(1/20 + 9/10*X)"}, 0.4946,
        ),
    ],
)  # fmt: skip
def test_each_kind_of_term_has_its_true_value(monkeypatch, statement, given, at, value):
    proof = Evidence(Method.CERTIFIED, Outcome.PROOF, "")
    monkeypatch.setattr(Gathering, "_follow_hints", lambda self: self.evidence.append(proof))
    paper = Paper("Values")
    paper.claim("c", statement, given, at=at, draws=2**15)
    result = check_claim(paper.claims[0], Settings(), brief=True)
    assert result.verdict == "proved" and measured(result), result.evidence
    left = measured(result)[0].left
    assert holds(left, value) and float(left.hi) - float(left.lo) < 0.8 * value
    draws_alone = replace(result, evidence=result.evidence[1:], verdict=Verdict.SUPPORTED)
    assert not recheck_claim(draws_alone).failures


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("X[i]^2 <= X[i] for i in 1..n", "supported"),
        ("log(X[1] - 1/2) <= 1", "error"),
        ("X[i] <= 0.999 for i in 1..n", "refuted"),
        ("P(X[i] <= i/n) <= 1/2 for i in 1..n - 2", "supported"),
        ("P(X[i] <= i/n) <= 1/2 for i in 1..n", "refuted"),
        ("n >= 9 implies E[X[1]] >= 1", "supported"),
        ("E[X[1]] >= 1 or E[X[2]] <= 1/4", "refuted"),
        ("E[X[1] + X[2] given X[1]] <= X[1] + 1/4", "refuted"),
        ("E[X[1]*X[2] given X[1]]^2 <= X[1]/8", "refuted"),
        ("E[X[1] + X[2] given X[1]] == 1", "refuted"),
        ("E[X[1] + X[2] given X[1]] <= X[1] + 3/4", "undecided"),
    ],
)
def test_the_forms_of_a_statement(unproved, statement, verdict):
    result = checked(statement, "n integer; n >= 1; X random", {"n": 3, "X[i]": "Uniform(0, 1)"})
    assert result.verdict == verdict, result.reason


@pytest.mark.parametrize(
    ("given", "at", "verdict"),
    [
        ("f convex", {"f(u)": "-u^2"}, "error"),
        ("f convex", {"f(u)": "u^2"}, "refuted"),
        ("f function; f(u) >= 0 for all u", {"f(u)": "abs(u - 100) - 1"}, "undecided"),
        ("f function; information(X, Y) <= 1/100", {"f(u)": "u", "Y": "X"}, "undecided"),
        ("f function; X, Y iid", {"f(u)": "u", "Y": "Uniform(0, 1)"}, "refuted"),
        ("f function; X, Y iid", {"f(u)": "u", "Y": "Uniform(0, 2)"}, "error"),
        ("f function; u > 99 implies Y <= 1/u for all u", {"f(u)": "u", "Y": "X"}, "undecided"),
        ("f function; Y <= 1/i for i in 99..inf", {"f(u)": "u", "Y": "X"}, "undecided"),
        ("f function; Y integer", {"f(u)": "u", "Y": "Uniform(0, 2)"}, "error"),
        ("f function; Y <= 1", {"f(u)": "u", "Y": "Normal(-9, 1)"}, "undecided"),
    ],
)
def test_only_an_established_hypothesis_lets_a_violation_refute(unproved, given, at, verdict):
    at = {"X": "Uniform(0, 1)", **at}
    result = checked("P(X > 1/2) <= f(0)/1000", f"X, Y random; {given}", at)
    assert result.verdict == verdict, result.reason


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("KL(p, Bernoulli(0)) >= 0 and TV(p, Bernoulli(0)) <= 0", "undecided"),
        ("KL(p, Bernoulli(1/3)) >= 0 and TV(p, Bernoulli(0)) <= 0", "refuted"),
        ("KL(p, Normal(0, 1)) >= 0 and TV(p, Bernoulli(0)) <= 0", "undecided"),
    ],
)
def test_a_violation_refutes_only_where_each_divergence_is_finite(unproved, statement, verdict):
    assert checked(statement, "p law", {"p": "Bernoulli(1/2)"}).verdict == verdict


def test_a_route_measures_the_left_side_on_the_real_mechanism(unproved):
    paper = Paper("Routes")

    @paper.sampler
    def walk(n, lean, rng, size):
        return 2 * rng.binomial(n, lean, size) - n

    @paper.exact
    def squares(n):
        return Fraction(n * (n + 1) * (2 * n + 1), 6)

    def routed(lean, **more):
        del paper.claims[:]
        at = {"n": 20, "t": 4, "lean": lean, **more}
        return checked(TAIL.format(2), SIGNS, at, paper, measured_by="P(walk(n, lean) >= t)")

    assert routed(0.5).verdict == routed(0.5, **{"X[i]": "Rademacher()"}).verdict == "supported"
    assert "no value for X[2]" in routed(0.5, **{"X[1]": "Rademacher()"}).reason
    assert routed(0.9).verdict == "undecided"
    assert "contradict" in routed(0.4, **{"X[i]": "Rademacher()"}).reason
    for route, verdict in (("squares(n)", "supported"), ("squares(n + 1)", "error")):
        del paper.claims[:]
        at = {"n": 3, "a[1..n]": np.arange(1, 4)}
        result = checked("sum(a[i]^2, i, 1, n) >= 0", "n integer", at, paper, measured_by=route)
        assert result.verdict == verdict


def test_recheck_refuses_forged_measurements(unproved):
    at = {"n": 20, "t": 4, "X[i]": "Rademacher()"}
    result = checked(TAIL.format("1/4"), SIGNS, at)
    [evidence], [one] = result.evidence, measured(result)

    def forged(**changes):
        other = replace(one, **changes)
        witness = replace(evidence.witness, point=other.at, left=other.left, right=other.right)
        changed = replace(evidence, measurements=[other], witness=witness)
        return str(recheck_claim(replace(result, evidence=[changed], witness=other.at)).failures)

    assert "does not meet" in forged(at={**one.at, "X[i]": "Bernoulli(1/2)"})
    assert "no violation" in forged(at={**one.at, "t": "0"})
    assert "side is wrong" in forged(left=Bounds("0.9", "1"))
    assert "another statement" in forged(relation="1 <= 0")
    assert "do not give the outcome" in forged(tested=["X random"])


def test_stochastic_descent_in_two_dimensions(unproved):
    given = (
        "n integer; n >= 1; x, g random; x, g, z vector; f convex; x[0] == z; "
        "x[t + 1] == x[t] - g[t]/4 for t in 0..n - 1; "
        "E[g[t] given x[0..t]] == grad(f, x[t]) for t in 0..n - 1"
    )
    at = {"n": 3, "z": "(8, 0)", "f(u, v)": "u^2 + v^2", "g[t]": "grad(f, x[t]) + w[t]"}
    noise = "(Uniform(-1, 1), Uniform(-1, {}))"
    result = checked("E[f(x[n])] <= 1.1", given, {**at, "w[t]": noise.format(1)})
    assert result.verdict == "supported" and holds(measured(result)[0].left, 1 + 21 / 384)
    biased = checked("E[f(x[n])] <= 1.1", given, {**at, "w[t]": noise.format(2)})
    assert biased.verdict == "error" and "E[g[0] given x[0..0]]" in biased.reason


def test_a_hypothesis_on_all_vectors_is_tested_at_each_of_several(unproved):
    given = "g random; g, m, v vector; E[dot(g, v)] == dot(m, v) for all v"
    for centre, verdict in (("(1, 2)", "supported"), ("(1, 3)", "error")):
        at = {"g": "(Uniform(0, 2), Uniform(0, 4))", "m": centre}
        assert checked("E[norm(g)] <= 4", given, at).verdict == verdict


@pytest.mark.parametrize("value", ["(2)", (2,), [(2,)]])
def test_a_vector_may_have_one_coordinate(unproved, value):
    drawn = {"b[1]": value, "g": "(Uniform(0, 1))"}
    [one] = measured(checked("E[dot(g, b[1])] <= 9", "g random; g, b vector", drawn))
    assert holds(one.left, 1) and one.at["b[1]"] == "(2)"
    assert checked("norm(b) == 2", "b vector", {"b": value}).verdict == "supported"


def test_what_cannot_be_simulated_is_declined(unproved):
    result = checked("integral(P(X > t), t, 0, 1) <= 1", "X random", {"X": "Uniform(0, 1)"})
    assert result.verdict == "undecided" and "cannot be simulated" in result.reason
    at = {"M": "Bernoulli(1/2)", "Y[i]": "M"}
    endless = checked("information(M, Y[1..inf]) >= 1/2", "M, Y random; M in 0..1", at)
    assert endless.verdict == "undecided" and "has no end" in endless.reason


def test_draws_do_not_depend_on_where_or_in_what_order_chunks_are_made(unproved):
    def elsewhere(work, chunks):
        copy = cloudpickle.loads(cloudpickle.dumps(work))
        return [copy(one) for one in chunks[::-1]][::-1]

    def by_formula(m, b, x, rng, size):
        return noisy_max(m, b, x(np.arange(1, m + 1)), rng, size)

    paper = Paper("Chunks")
    at = {"m": 3, "b": 1, "x[i]": "(m - i)^2", "Z, M": by_formula}
    paper.claim("c", "E[Y[M]] <= 9", NOISY, at=at, draws=4096)
    here = check_claim(paper.claims[0], Settings(), brief=True)
    there = check_claim(paper.claims[0], Settings(), elsewhere, brief=True)
    assert here.verdict == "supported" and measured(here) == measured(there)


def test_runs_that_are_not_independent_are_an_error(unproved):
    def seeded(n, rng, size):
        return signs(n, np.random.default_rng(0), size)

    def shared(n, rng, size):
        return np.tile(signs(n, rng, 1), (size, 1))

    for sampler, named in ((seeded, "same batch twice"), (shared, "share a draw")):
        result = checked("P(X[n] > 0) <= 1/9", "n integer; X random", {"n": 3, "X": sampler})
        assert result.verdict == "error" and named in result.reason, result.reason


def test_a_rule_takes_a_law_or_a_sampler_for_each_member(unproved):
    for values in ({"X": "Rademacher()"}, {"X[i]": lambda rng, size: rng.choice([-1, 1], size)}):
        [one] = measured(checked(TAIL.format(2), SIGNS, {"n": 4, "t": 2, **values}))
        assert holds(one.left, 5 / 16)
        assert any("independent" in text for text in one.tested) == ("X[i]" in values)


def test_numbers_follow_from_the_others_and_move_with_them():
    paper = Paper("Derived")
    at = {"a": 0.3, "n": "ceil(1/a)", "k": lambda n, a: n * a}
    paper.claim("c", "k >= 1", "n integer; a > 0; n*a >= 1; k >= n*a", at=at)
    paper.claim("d", "k >= 1", "k >= 1", at={"k": lambda n: n})
    for pinned, point in (({}, ("4", "1.2")), ({"a": "1/7"}, ("7", "1"))):
        result = check_claim(paper.claims[0], Settings(pinned=pinned), brief=True)
        assert (measured(result)[0].at["n"], measured(result)[0].at["k"]) == point
        assert not recheck_claim(result).failures and "label" not in str(result.variables)
    assert "lacks a value" in check_claim(paper.claims[1], Settings()).reason


def test_a_changed_list_law_or_sampler_changes_the_hash():
    def hashed(**change):
        paper = Paper("Hashes")
        at = {**COUNTS, "Z, Y, M": noisy_max, **change}
        paper.claim("c", "P(M != 1) <= 1/5", NOISY, at=at)
        return Entry(paper.claims[0]).hash

    changes = [{}, {}, {"x[1..m]": [4, 1, 1]}, {"Z, Y, M": partial(follower)}]
    assert len({hashed(**one) for one in changes}) == 3


def test_a_sampler_needs_a_general_statement_and_a_generator():
    with pytest.raises(InputError, match="declares no variable"):
        Paper("p").claim("c", "x >= 0", at={"x": signs})
    with pytest.raises(InputError, match="no `rng` parameter"):
        Paper("p").claim("c", "E[X] >= 0", "X random", at={"X": lambda size: 0})


def test_a_proved_statement_is_simulated_alike_by_any_number_of_workers(tmp_path, monkeypatch):
    def run(jobs):
        paper = Paper("Markov")
        paper.define("width = 3")
        at = [
            {"t": 2, "X": "Uniform(0, width)"},
            {"t": 2, "X": lambda rng: rng.exponential()},
        ]
        paper.claim("markov", "P(X >= t) <= E[X]/t", "t > 0; X random; X >= 0", at=at, draws=4096)
        return verify.run(paper, out=tmp_path / str(jobs), jobs=jobs, effort="quick")

    first, second = run(1), run(2)
    [result] = first.claims
    assert result.verdict == "proved" and not recheck_claim(result).failures
    assert measured(result) == measured(second.claims[0]) and len(measured(result)) == 2
    assert "Uniform(0, width)" in render(first) and claim_in_full(result)
    monkeypatch.setattr(Gathering, "_follow_hints", lambda self: None)
    at = {"m": 2, "b": 1, "x[1..m]": [1, 0], "M": "if(Y[1] >= Y[2], 1, 2)"}
    others = [
        checked("entropy(M) <= 1/100", NOISY, at),
        checked("P(Z[1] > x[1]) <= 1/100", "Z[1] ~ Laplace(0, 1)", {"x[1..2]": [1, 0]}),
    ]
    assert [one.verdict for one in others] == ["undecided", "refuted"]
    for one in others:
        assert "[1, 0]" in render(replace(first, claims=[one])) and "[1, 0]" in as_text(
            claim_in_full(one)
        )
