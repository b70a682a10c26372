"""Lemma 2 (A.2) and eq. (35). An accurate learner has learnt much about the hypothesis M."""

from fractions import Fraction

from flint import arb
from numpy.random import Generator

from verify.models.optimization import Floats

from . import paper, reproductions
from .figures_lower_bounds import information_between_bounds
from .searches import SEARCH, search


@paper.exact(within=(0, "log(N)"))
def decided(N: int, T: int, p: Fraction) -> arb:
    """I(M; M-hat) for a search of T noisy signs among N points, by listing every outcome."""
    return search(N, T, p).information(of_decision=True)


@paper.sampler(within=(0, 1))
def doubt_given_decision(N: int, T: int, p: float, rng: Generator, size: int) -> Floats:
    """The entropy of M given the decision, over log N, in runs on the real oracle."""
    return search(N, T, p).doubt(rng, size, of_decision=True)


@paper.exact(within=(0, 1))
def error_rate(N: int, T: int, p: Fraction) -> Fraction:
    """That search's chance of naming the wrong point: the lemma's delta."""
    return search(N, T, p).error()


SIMULATED = "log(N)*(1 - E[doubt_given_decision(N, T, p)])"

paper.claim(
    "sco.fano",
    "decided(N, T, p) >= (1 - error_rate(N, T, p))*log(N) - log(2)",
    given=SEARCH,
    at={"N": [4, 10], "T": [4, 7], "p": [0.9, 0.99]},
    measured_by=SIMULATED,
    draws=2**14,
    uses=["sco.fano.sharp", "sco.fano.two-points", "sco.fano.conditioning"],
    figure=information_between_bounds,
    title="Fano's bound on what an accurate learner knows",
    where="Lemma 2",
)

paper.claim(
    "sco.fano.two-points",
    "decided(2, T, p) >= log(2) - h(error_rate(2, T, p))",
    given="T integer; T >= 1; 1/2 < p < 1",
    at={"T": [2, 4], "p": [0.75, 0.9]},
    measured_by="log(2)*(1 - E[doubt_given_decision(2, T, p)])",
    draws=2**14,
    title="Fano's bound for two hypotheses",
    where="Eq. (35)",
    note="It is an equality when the two errors are equally likely, as they are for odd T.",
)

paper.claim(
    "sco.fano.sharp",
    "log(N) - h(delta) - delta*log(N - 1) >= (1 - delta)*log(N) - log(2)",
    given="N >= 2; 0 < delta <= 1/2",
    at={"N": [2, 10, 1000], "delta": [0.05, 0.1]},
    title="The lemma's form follows from the sharp form of Fano's inequality",
    where="Lemma 2",
)


def learner(x: Fraction, K: int) -> Fraction:
    """Right everywhere but in the first of K balls, where it answers 1."""
    return Fraction(1) if x < Fraction(1, K) else x


def failure_rate(K: int, balls: range) -> Fraction:
    points = [Fraction(4 * ball + i, 4 * K) for ball in balls for i in (1, 3)]
    return Fraction(sum(learner(x, K) != x for x in points), len(points))


@paper.exact(within=(0, 1), reproduce=reproductions.failure_in_ball)
def failure_in_ball(K: int, k: int) -> Fraction:
    """The error rate in ball k of a learner that fails only in the first of K balls."""
    return failure_rate(K, range(k - 1, k))


@paper.exact(within=(0, 1), reproduce=reproductions.failure_overall)
def failure_overall(K: int) -> Fraction:
    """That learner's error rate over all K balls."""
    return failure_rate(K, range(K))


paper.claim(
    "sco.fano.conditioning",
    "failure_in_ball(K, k) == failure_overall(K)",
    given="K integer; k integer; 1 <= k <= K",
    at={"K": 10, "k": 1},
    expect="refuted",
    consequence="false step",
    mended_by="sco.fano.averaged",
    title="The error rate is the same in every ball",
    where="Lemma 2, the display before Fano's inequality",
    finding="""The proof takes the error rate given a ball to equal the overall rate, but a learner
    that fails only in one of K balls has rates 1 and 1/K. The bound is linear in the error rate, so
    it holds on average over the balls, which is enough.""",
)

paper.claim(
    "sco.fano.averaged",
    "(decided(N, T, p) + decided(N, T, q))/2 >= (1 - delta)*log(N) - log(2)",
    given=f"{SEARCH}; 1/2 < q < 1; delta = (error_rate(N, T, p) + error_rate(N, T, q))/2",
    at={"N": 10, "T": 7, "p": 0.99, "q": [0.6, 0.9]},
    measured_by=f"({SIMULATED} + log(N)*(1 - E[doubt_given_decision(N, T, q)]))/2",
    draws=2**14,
    title="Fano's bound holds on average over balls with different error rates",
    where="Lemma 2, mended",
    note="There are two balls, and the signs are right with chance p in one and q in the other.",
)
