"""Theorem 2 (B.1), first part. The hypotheses |x - alpha| of eq. (25), and eq. (26).

Ball k has the radius eps_adv, and holds N = ceil(eps_adv/eps) points alpha that are 2*eps apart.
Where the ratio is whole, they are the midpoints of steps of 2*eps.
"""

from fractions import Fraction

import numpy as np
from numpy.random import Generator

from verify.models.optimization import Floats

from . import paper, reproductions
from .lemma_2_fano import UNIFORM


def largest_packing(eps: Fraction) -> list[Fraction]:
    """Taking the leftmost point that fits is optimal on a line."""
    points = [Fraction(0)]
    while points[-1] + 2 * eps <= 1:
        points.append(points[-1] + 2 * eps)
    return points


@paper.exact(within=(1, None), reproduce=reproductions.packing)
def packing(eps: Fraction) -> int:
    """The most points of [0, 1] that are 2*eps apart."""
    return len(largest_packing(eps))


paper.claim(
    "sco.packing",
    "packing(eps) >= 1/eps",
    given="1/100000 <= eps <= 1/2",
    at={"eps": [0.1, 0.03, 0.01]},
    expect="refuted",
    consequence="misprint",
    mended_by="sco.packing.mended",
    title="A 2ε-packing of [0, 1] has at least 1/ε points",
    where="Theorem 2, after eq. (25)",
    finding="""A 2ε-packing of [0, 1] has at most ⌊1/(2ε)⌋ + 1 points, about half the number stated.
    The same factor 2 is in the number of balls, and cancels in the ratio that the proof uses.""",
)

paper.define("packed(eps) = floor(1/(2*eps)) + 1")

paper.claim(
    "sco.packing.largest",
    "n <= packed(eps)",
    given="n integer; n >= 1; eps > 0; 0 <= a[i] <= 1 for i in 1..n; "
    "a[i + 1] - a[i] >= 2*eps for i in 1..n - 1",
    by=["a[k] >= 2*eps*(k - 1) for k in 1..n", "a[n] >= 2*eps*(n - 1)", "n - 1 <= 1/(2*eps)"],
    title="A 2ε-packing of [0, 1] has at most ⌊1/(2ε)⌋ + 1 points",
    where="Beside Theorem 2",
)

paper.claim(
    "sco.packing.attained",
    "0 <= 2*eps*(i - 1) <= 1",
    given="eps > 0; i integer; 1 <= i <= packed(eps)",
    title="So many multiples of 2ε lie in [0, 1]",
    where="Beside Theorem 2",
)


@paper.sampler(within=(0, 1))
def packed_point(eps: float, rng: Generator, size: int) -> Floats:
    """A minimiser that Nature draws uniformly from the largest packing."""
    points = largest_packing(Fraction(eps).limit_denominator(10**9))
    return rng.choice(np.array(points, dtype=float), size)


paper.claim(
    "sco.packing.mended",
    "packed(eps) >= 1/(2*eps)",
    given="1/100000 <= eps <= 1/2",
    at={"eps": [0.25, 0.1, 0.03]},
    measured_by=["packing(eps)", "1/P(packed_point(eps) == 0)"],
    draws=100_000,
    title="The largest packing has at least 1/(2ε) points",
    where="Theorem 2, mended",
)


@paper.exact(within=(0, None), reproduce=reproductions.packed_in_ball)
def packed_in_ball(eps: Fraction, eps_adv: Fraction, k: int) -> int:
    """The hypotheses in the k-th closed ball, when both packings are as large as can be."""
    return sum(abs(x - 2 * (k - 1) * eps_adv) <= eps_adv for x in largest_packing(eps))


paper.claim(
    "sco.packing.per-ball",
    "packed_in_ball(eps, eps_adv, k) == eps_adv/eps",
    given="1/100000 <= eps <= eps_adv; k integer; 1 <= k <= 1/(2*eps_adv)",
    at={"eps": 0.01, "eps_adv": 0.1, "k": [1, 2]},
    expect="refuted",
    consequence="misreading",
    mended_by="sco.packing.per-ball.mended",
    title="Every ball holds exactly ε_adv/ε hypotheses, if the packings are the largest",
    where="Theorem 2, after eq. (26)",
    finding="""With the largest packings for ε = 0.01 and ε_adv = 0.1, a ball holds 6 or 11
    hypotheses, not 10. The paper asks only for maximal packings, and grids of midpoints are such,
    with the stated count whenever the ratio is whole.""",
)


@paper.sampler(within=(0, 1))
def midpoint(n: int, eps: float, rng: Generator, size: int) -> Floats:
    """A minimiser that Nature draws uniformly from the first n midpoints of steps of 2*eps."""
    return np.asarray((2 * rng.integers(n, size=size) + 1) * eps, dtype=float)


paper.claim(
    "sco.packing.count",
    "sum(ind(a < i <= b), i, 1, n) == max(0, min(n, b) - a)",
    given="n, a, b integer; n >= 0; a >= 0",
    by="induction on n",
    title="The whole numbers in a range",
    where="Theorem 2, mended",
)

paper.claim(
    "sco.packing.per-ball.mended",
    "sum(ind(|(2*i - 1)*eps - (2*k - 1)*eps_adv| <= eps_adv), i, 1, n) == eps_adv/eps",
    given="n, N, k integer; N >= 1; k >= 1; k*N <= n; 0 < 2*n*eps <= 1; eps_adv = N*eps",
    at=[{"eps": 0.01, "n": 50, "N": 10, "k": [1, 3, 5]}, {"eps": 0.025, "n": 20, "N": 4, "k": 2}],
    measured_by="n*P(|midpoint(n, eps) - (2*k - 1)*eps_adv| <= eps_adv)",
    draws=100_000,
    by=[
        "eps > 0",
        "ind(|(2*i - 1)*eps - (2*k - 1)*eps_adv| <= eps_adv) == ind((k - 1)*N < i <= k*N) "
        "for i in 1..n",
        "sum(ind(|(2*i - 1)*eps - (2*k - 1)*eps_adv| <= eps_adv), i, 1, n) "
        "== sum(ind((k - 1)*N < i <= k*N), i, 1, n)",
        "sco.packing.count with a = (k - 1)*N, b = k*N",
    ],
    title="On grids of midpoints, every ball holds ε_adv/ε hypotheses",
    where="Theorem 2, after eq. (26)",
)

# Hypothesis m of ball k, and the decoder of eq. (10): the hypothesis that is nearest to x.
paper.define("alpha(k, m, N, eps, eps_adv) = (2*k - 1)*eps_adv + (2*m - N - 1)*eps")
paper.define(
    "nearest(x, k, N, eps, eps_adv)"
    " = max(1, min(N, floor((x - alpha(k, 0, N, eps, eps_adv))/(2*eps) + 1/2)))"
)

paper.claim(
    "sco.bisection.rounding",
    "|u - n| <= |u - m|",
    given="m, n integer; m > n implies u <= n + 1/2; m < n implies u >= n - 1/2",
    title="Rounding gives the nearest whole number of a range",
    where="Eq. (10), on the grid",
)

paper.claim(
    "sco.bisection.decoder",
    "|x - alpha(k, n, N, eps, eps_adv)| <= |x - alpha(k, m, N, eps, eps_adv)|",
    given="N integer; m in 1..N; eps > 0; n = nearest(x, k, N, eps, eps_adv)",
    by="sco.bisection.rounding with u = (x - alpha(k, 0, N, eps, eps_adv))/(2*eps), n = n",
    title="The decoder takes the hypothesis with the least error",
    where="Eq. (10), on the grid",
)

GRID = "0 < eps <= eps_adv; N = ceil(eps_adv/eps); x_star = alpha(K, M, N, eps, eps_adv)"
ACCURATE = "0 < delta <= 1/2; P(|X_hat - x_star| >= eps) <= delta"
DECODED = "M_hat = nearest(X_hat, K, N, eps, eps_adv)"

paper.claim(
    "sco.bisection.within",
    "|alpha(k, m, N, eps, eps_adv) - (2*k - 1)*eps_adv| <= eps_adv",
    given="0 < eps <= eps_adv; N = ceil(eps_adv/eps); m in 1..N",
    title="Each hypothesis lies in its ball",
    where="Eq. (25), on the grid",
)

paper.claim(
    "sco.bisection.learnt",
    "information(M, M_hat given K) >= (1 - delta)*log(eps_adv/eps) - log(2)",
    given=f"{GRID}; M, X_hat random; M in 1..N; {UNIFORM}; {ACCURATE}; {DECODED}",
    by=[
        "N >= 1",
        "1 <= M_hat <= N",
        "log(eps_adv/eps) <= log(N)",
        "sco.bisection.decoder with x = X_hat, k = K, m = j, N = N for j in 1..N",
        "sco.fano with err[m] = |X_hat - alpha(K, m, N, eps, eps_adv)|, M_hat = M_hat, N = N",
    ],
    uses=["sco.packing", "sco.packing.per-ball.mended", "sco.fano"],
    title="An accurate learner has learnt most of log(ε_adv/ε)",
    where="Eq. (26)",
)
