import pytest

import verify
from verify.claims.stored import Stored
from verify.errors import InputError
from verify.kernel.theorem import FORMAT
from verify.language.parser import parse_statement
from verify.pipeline.laws import possible_clashes, refuse_clashing_laws
from verify.pipeline.recalling import recalled
from verify.pipeline.recheck import recheck_claim
from verify.prove.general import Attempt

FAMILY = "n integer; n >= 1; X[i] ~ Normal(0, 1) for i in 1..n"
OTHER = "~ Uniform(0, 1)"


def judge(given):
    refuse_clashing_laws(parse_statement("E[X[1]] == 0", given))


@pytest.mark.parametrize(
    "given",
    [
        f"{FAMILY}; X[2] {OTHER}",
        f"{FAMILY}; n >= 100; X[50] {OTHER}",
        f"{FAMILY}; X[i] {OTHER} for i in n..2*n",
        f"{FAMILY}; X[i] {OTHER} for i in 1..floor(n/10)",
        f"{FAMILY}; k integer; X[k] {OTHER}",
        f"X[i] ~ Normal(0, 1) for i in 1..inf; X[1] {OTHER}",
        "n integer; X[floor(i/2)] ~ Normal(i, 1) for i in 2..n",
        "n integer; X[i + j] ~ Normal(i, 1) for i, j in 1..n",
    ],
)
def test_a_member_with_two_laws_is_refused(given):
    with pytest.raises(InputError, match="may give one member two"):
        judge(given)


@pytest.mark.parametrize(
    "given",
    [
        f"{FAMILY}; X[0] {OTHER}",
        f"{FAMILY}; X[n + 1] {OTHER}",
        f"{FAMILY}; k integer; k > n; X[k] {OTHER}",
        f"{FAMILY}; X[n + i] {OTHER} for i in 1..n",
        f"{FAMILY}; Y[i] {OTHER} for i in 1..n",
        f"n, k integer; 1 <= k < n; X[1] ~ Normal(0, 1); X[n] {OTHER}",
        f"n integer; n >= 1/eps; 0 < eps < 1/2; X[1] ~ Normal(0, 1); X[n] {OTHER}",
        f"n integer; X[2*i] ~ Normal(0, 1) for i in 1..n; X[2*i - 1] {OTHER} for i in 1..n",
        "n integer; X[t + 1] ~ Normal(X[t], 1) for t in 0..n",
    ],
)
def test_disjoint_ranges_pass(given):
    judge(given)


def test_a_search_that_errs_lets_no_clash_through(monkeypatch):
    wrong = Attempt({"format": FORMAT, "steps": [{"rule": "evident"}]})
    monkeypatch.setattr("verify.prove.general.find_proof", lambda assertion: wrong)
    with pytest.raises(InputError, match="may give one member two"):
        judge(f"{FAMILY}; X[2] {OTHER}")


START = "X[1] ~ Normal(0, 1)"
STEPS = "X[t] ~ Normal(X[t - 1], 1) for t in 2..n"
ANSWERS = "X[t] ~ Normal(Q[t], 1) for t in 2..n"
ASKED = "Q random; Q[t] determined by {} for t in 2..n"


@pytest.mark.parametrize(
    "given",
    [
        f"{STEPS}; {START}",
        f"X[i] ~ Normal(X[1], 1) for i in 2..n; {START}",
        "X[n] ~ Normal(0, 1); X[t] ~ Normal(X[t + 1], 1) for t in 1..n - 1",
        "X[i] ~ Normal(X[1], 1) for i in 1..n",
        "X[1] ~ Normal(X[1], 1)",
        "X[t] ~ Normal(sum(X[s], s, 1, t), 1) for t in 1..n",
        "X[t] ~ Normal(max(X[s] for s in 1..n), 1) for t in 1..n",
        "X[t] ~ Normal(if(t > 5, X[7], 0), 1) for t in 1..n",
        "X[t] ~ Normal(E[Z given X[t + 1]], 1) for t in 1..n; Z random",
        "J random; J in 1..n; X[t] ~ Normal(X[J], 1) for t in 1..n",
        f"{ANSWERS}; {START}; {ASKED.format('X[1..t - 1]')}",
        f"{START}; {ANSWERS}; {ASKED.format('X[1..t]')}",
        f"{START}; {ANSWERS}; U ~ Uniform(0, 1); {ASKED.format('joint(U, X[1..t - 1])')}",
        f"{ANSWERS}; {START}; Q random; 2*X[t - 1] == Q[t] for t in 2..n",
        f"{ANSWERS}; {START}; R random; R[t] == X[t - 1] for t in 2..n; {ASKED.format('R[t]')}",
        f"w random; {START}; g random; g[1] == w[1] + X[1]; w[2] == w[1] - eta*g[1]",
        "X, Q random; M ~ Normal(0, 1); X[t] ~ Normal(M, 1) for t in 1..n; Q[2] == X[1]",
    ],
)
def test_a_law_that_uses_a_later_draw_is_refused(given):
    with pytest.raises(InputError, match="before it is drawn"):
        judge(f"n integer; {given}")


@pytest.mark.parametrize(
    "given",
    [
        f"{START}; {STEPS}",
        f"{STEPS}; X[n + 1] ~ Normal(X[n], 1); n >= 2",
        "X[t] ~ Normal(sum(X[s], s, 1, t - 1), 1) for t in 1..n",
        "X[t] ~ Normal(if(t > 7, X[7], 0), 1) for t in 1..n",
        "X[t] ~ Normal(E[X[n]], 1) for t in 1..n",
        f"{START}; {ANSWERS}; {ASKED.format('X[1..t - 1]')}",
        f"U ~ Uniform(0, 1); {START}; {ANSWERS}; {ASKED.format('joint(U, X[1..t - 1])')}",
        f"{ANSWERS}; U ~ Uniform(0, 1); {ASKED.format('X[1..t - 1]')}",
        f"{ANSWERS}; Q random; Q[t + 1] == Q[t] - X[t] for t in 2..n",
        f"{ANSWERS}; Q random; X[t] > 0 implies Q[t + 1] == Q[t] for t in 2..n",
    ],
)
def test_laws_in_the_order_of_drawing_pass_without_a_search(given):
    assert not list(possible_clashes(parse_statement("E[X[1]] == 0", f"n integer; {given}")))


@pytest.mark.parametrize(
    ("parameter", "is_drawn"),
    [("X[i - 1, n]", True), ("X[i, j - 1]", True), ("X[n, j - 1]", False), ("X[i, j + 1]", False)],
)
def test_the_first_of_two_ranges_is_the_slower(parameter, is_drawn):
    given = f"n integer; X[i, j] ~ Normal({parameter}, 1) for i in 1..n for j in 1..n"
    assert any(possible_clashes(parse_statement("E[X[1, 1]] == 0", given))) != is_drawn


def test_a_chain_is_not_proved_independent_of_a_start_that_is_stated_last():
    claim, start = "X[1], X[2..n] independent", "X[1] ~ Bernoulli(1/2)"
    steps = "X[t] ~ Bernoulli(1/(2 + X[t - 1]^2)) for t in 2..n"
    refused = verify.check(claim, f"n integer; n >= 1; {steps}; {start}")
    assert refused.verdict == "error"
    assert "State the law of X[1] first" in refused.reason
    assert verify.check(claim, f"n integer; n >= 1; {start}; {steps}").verdict == "refuted"


def test_recheck_says_when_it_takes_the_laws_on_trust(monkeypatch):
    monkeypatch.setattr("verify.pipeline.cases.refuse_clashing_laws", lambda statement: None)
    start, steps = "X[1] ~ Bernoulli(1/2)", "X[i] ~ Bernoulli(1/4 + X[1]/2) for i in 2..n"
    for laws, is_trusted in ((f"{steps}; {start}", True), (f"{start}; {steps}", False)):
        result = verify.check("E[X[1]] == 1/2", f"n integer; n >= 1; {laws}")
        assert result.verdict == "proved"
        assert any("laws" in what for what in recheck_claim(result).trusted) == is_trusted


COINS = "n integer; n >= 1; X[t] ~ Bernoulli(1/2) for t in 1..n"
MARGINALS = f"{COINS}; F[t] ~ Bernoulli(1/4) for t in 2..n; X[t] == |X[t - 1] - F[t]| for t in 2..n"
INDEPENDENT = "X[1], X[2..n] independent"


@pytest.mark.parametrize(
    "given",
    [
        MARGINALS,
        "n integer; n >= 1; X[t] ~ Bernoulli(Q[t]) for t in 2..n; X[1] ~ Bernoulli(1/2); Q random;"
        "4*Q[t] == 1 + 2*X[t - 1] for t in 2..n; 0 <= Q[t] <= 1 for t in 2..n",
        f"{COINS}; X[t] >= X[t - 1] for t in 2..n",
    ],
)
def test_nothing_is_proved_from_laws_that_hold_only_at_the_smallest_size(given):
    result = verify.check(INDEPENDENT, given, effort="quick")
    assert result.verdict == "undecided"
    assert "only at the smallest sizes" in result.reason


@pytest.mark.parametrize(("bound", "size"), [("", "3"), ("n <= 2", "2"), ("n <= 1", "1")])
def test_a_proofs_instance_is_as_large_as_the_numbers_allow(bound, size):
    given = f"{COINS}; Q random; Q[t] == X[t - 1] for t in 2..n; {bound}"
    result = verify.check("E[X[1]] == 1/2", given, effort="quick")
    assert result.verdict == "proved"
    assert result.evidence[0].certificate["member"]["point"]["n"] == size
    assert recheck_claim(result).trusted == []


def test_a_stored_proof_with_too_small_an_instance_is_not_taken_at_its_word(monkeypatch):
    paper = verify.Paper("Chain")
    paper.claim("c", INDEPENDENT, MARGINALS)
    monkeypatch.setattr("verify.pipeline.general.is_large_enough", lambda part, point: True)
    (result,) = verify.run(paper, effort="quick").claims
    assert result.verdict == "proved"
    assert any("laws" in what for what in recheck_claim(result).trusted)
    stored = Stored("", proofs={0: result.evidence[0].certificate})
    assert recalled(paper.claims[0], 0, stored) is None
    monkeypatch.setattr("verify.pipeline.recalling.is_large_enough", lambda part, point: True)
    assert recalled(paper.claims[0], 0, stored) is not None
