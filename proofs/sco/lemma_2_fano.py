"""Lemma 2 (A.2) and eq. (35). An accurate learner has learnt much about the hypothesis M.

Nature draws a ball K, and one of its N hypotheses, M, uniformly. err[m] is the error of any
learner's estimate under the ball's hypothesis m, in point error or in function error.
"""

from fractions import Fraction

from . import paper, reproductions
from .figures_lower_bounds import information_between_bounds
from .searches import decisions

# Eq. (3): the hypotheses are 2*eps apart, so no estimate is good for two of them.
APART = "(i != j and err[i] < eps implies err[j] > eps) for i in 1..N for j in 1..N"
# Eq. (10)
DECODER = "M_hat random; M_hat in 1..N; err[M_hat] <= err[m] for m in 1..N"
UNIFORM = "K random; P(M == m) == 1/N for m in 1..N; M, K independent"
ACCURATE = "0 < delta <= 1/2; P(err[M] >= eps) <= delta"
RENAMED = "with X = M, Y = M_hat, Z = K"

# Seven noisy signs among ten points, and three between two, with the chance of an error just
# below delta.
TEN = {"N": 10, "T": 7, "p": 0.99, "q": 0.96}
TWO = {"N": 2, "T": 3, "p": 0.9, "q": 0.9, "delta": 0.03}

with paper.given(f"N integer; N >= 1; M, err random; M in 1..N; {APART}; {DECODER}"):
    paper.claim(
        "sco.fano.decoder",
        "P(M != M_hat) <= P(err[M] >= eps)",
        at={**TEN, "eps": 1, "M, M_hat, err": decisions},
        draws=2048,
        by="err[M] < eps implies M_hat == M",
        title="The hypothesis with the least error is wrong only if the estimate is inaccurate",
        where="Eq. (10)",
    )
    paper.claim(
        "sco.fano",
        "information(M, M_hat given K) >= (1 - delta)*log(N) - log(2)",
        given=f"{UNIFORM}; {ACCURATE}",
        at={**TEN, "eps": 1, "delta": 0.03, "K, M, M_hat, err": decisions},
        draws=8192,
        by=["sco.fano.decoder", f"fano-conditional {RENAMED}"],
        uses=["sco.fano.decoder", "sco.fano.conditioning"],
        figure=information_between_bounds,
        theorem="Lemma 2",
        caveat="reconstruction",
        title="Fano's bound on what an accurate learner knows",
        where="Lemma 2",
        note="The information is averaged over the balls, where the paper conditions on one.",
    )

paper.claim(
    "sco.fano.two-points",
    "information(M, M_hat given K) >= log(2) - h(delta)",
    given="K, M, M_hat random; M in 1..2; M_hat in 1..2; P(M == m) == 1/2 for m in 1..2; "
    "M, K independent; 0 < delta <= 1/2; P(M != M_hat) <= delta",
    at={**TWO, "K, M, M_hat": decisions},
    by=f"fano-two-points {RENAMED}",
    title="Fano's bound for two hypotheses",
    where="Eq. (35)",
    note="It is an equality when each of the two errors has the chance δ.",
)

paper.claim(
    "sco.fano.averaged",
    "information(M, M_hat given K) >= (1 - P(M != M_hat))*log(N) - log(2)",
    given=f"N integer; N >= 1; M, M_hat random; M in 1..N; {UNIFORM}",
    at={**TEN, "q": 0.6, "K, M, M_hat": decisions},
    by=f"fano-conditional {RENAMED}, delta = P(M != M_hat)",
    title="Fano's bound holds on average over balls with different error rates",
    where="Lemma 2, mended",
)

paper.claim(
    "sco.fano.sharp.information",
    "information(M, M_hat given K) >= log(N) - h(delta) - delta*log(N - 1)",
    given=f"N integer; N >= 2; M, M_hat random; M in 1..N; M_hat in 1..N; {UNIFORM}; "
    "0 < delta <= 1/2; P(M != M_hat) <= delta",
    at={**TEN, "delta": 0.03, "K, M, M_hat": decisions},
    by=["delta <= 1 - 1/N", f"fano-conditional-sharp {RENAMED}"],
    title="The sharp form of Fano's bound",
    where="Beside Lemma 2",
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
