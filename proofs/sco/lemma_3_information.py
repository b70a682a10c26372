"""Lemma 3 (A.3). Each query yields no more information than the answers' laws differ by."""

from fractions import Fraction

from flint import arb

from verify.models.optimization import Experiment

from . import paper, reproductions
from .searches import BALL, SEARCH, SIMULATED_INFORMATION, search

SEARCHES = {"N": [4, 8], "T": [2, 6], "p": 0.75, "strategy": ["median", "decoys"]}


@paper.exact(within=(0, None))
def kl_inside(N: int, T: int, p: Fraction, strategy: str) -> arb:
    """The largest KL between two hypotheses' answers to a query inside the ball."""
    return search(N, T, p, strategy).largest_kl(lambda x: BALL[0] <= x <= BALL[1])


@paper.exact(within=(0, None))
def kl_outside(N: int, T: int, p: Fraction, strategy: str) -> arb:
    """The same outside the ball."""
    return search(N, T, p, strategy).largest_kl(lambda x: not BALL[0] <= x <= BALL[1])


@paper.exact(within=(0, None), reproduce=reproductions.kl_sum)
def kl_sum(N: int, T: int, p: Fraction, strategy: str, independent: int) -> arb:
    """The sum over t of the mean KL between the answers under M and under a fresh copy M'.

    If `independent` is 1, M is taken to be uniform whatever the query.
    """
    return search(N, T, p, strategy).kl_sum(independent=bool(independent))


paper.define("eq23(N, T, p, strategy) = kl_sum(N, T, p, strategy, 0)")
paper.define("eq24(N, T, p, strategy) = kl_sum(N, T, p, strategy, 1)")

paper.claim(
    "sco.information",
    "learnt(N, T, p, strategy)"
    " <= inside*kl_inside(N, T, p, strategy) + (T - inside)*kl_outside(N, T, p, strategy)",
    given=f"{SEARCH}; inside = queries_in_ball(N, T, p, strategy)",
    at=SEARCHES,
    measured_by=SIMULATED_INFORMATION,
    draws=20_000,
    uses=["sco.information.processing", "sco.information.kl-sum"],
    title="Information is at most the largest KL per query, inside and outside the ball",
    where="Lemma 3, with the largest pairwise KL in place of the mean",
    unchecked="It is checked on small searches with noisy signs, and not for every strategy.",
)


@paper.exact(within=(0, "log(N)"))
def information_in_decision(N: int, T: int, p: Fraction, strategy: str) -> arb:
    """I(M; M-hat)."""
    return search(N, T, p, strategy).information(of_decision=True)


paper.claim(
    "sco.information.processing",
    "learnt(N, T, p, strategy) >= information_in_decision(N, T, p, strategy)",
    given=SEARCH,
    at={**SEARCHES, "T": 6},
    measured_by=SIMULATED_INFORMATION,
    draws=20_000,
    title="The transcript tells at least as much as the decision",
    where="Eq. (11)",
)

paper.claim(
    "sco.information.kl-sum",
    "learnt(N, T, p, strategy) <= eq23(N, T, p, strategy)",
    given=SEARCH,
    at=SEARCHES,
    measured_by=SIMULATED_INFORMATION,
    draws=20_000,
    title="Information is at most the sum of the mean KLs",
    where="Eqs. (12) to (23)",
)


@paper.exact(within=(0, "log(2)"), reproduce=reproductions.first_answer)
def first_answer(query: Fraction) -> arb:
    """I(M; Y_1 | X_1) for one exact sign, with M uniform on {1/4, 3/4}."""
    return Experiment([Fraction(1, 4), Fraction(3, 4)], 1, 1, lambda *_: query).information()


paper.claim(
    "sco.information.independence",
    "first_answer(query) == 0",
    given="0 <= query <= 1",
    at={"query": 0.5},
    expect="refuted",
    consequence="misprint",
    mended_by="sco.information.kl-sum",
    title="An answer is independent of M, given the past and its query",
    where="Lemma 3, the sentence before eq. (17)",
    finding="""The text says that Y_t and M are independent given the past and X_t, but one exact
    sign at 1/2 tells 1/4 from 3/4 and carries log 2. The remark is not used: eq. (17) holds without
    it.""",
)

paper.claim(
    "sco.information.uniform",
    "eq24(N, T, p, strategy) == eq23(N, T, p, strategy)",
    given=SEARCH,
    at={"N": 4, "T": 2, "p": 0.75, "strategy": "median"},
    expect="refuted",
    consequence="false step",
    mended_by="sco.information",
    title="M is still uniform once the query is known",
    where="Eq. (24)",
    finding="""Eq. (24) averages over a uniform M, but an adaptive query depends on M, and for two
    steps among four points it gives 7c(p)/8 where eq. (23) gives 15c(p)/16. The largest pairwise KL
    bounds both, and is what the theorems use.""",
)
