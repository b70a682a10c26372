"""Theorem 2.2: noise of scale 8 s sqrt(k log(m/delta))/eps gives (eps, delta)-privacy for the set.

If k is small, that is more noise than Theorem 2.1 asks for. Otherwise Lemma 4.4 applies to each of
the m items as the pivot, at a cost of delta/m each.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from verify.models import topk

from . import paper, pure  # noqa: F401
from .algorithm import NEIGHBOURS, NOISE, NOISY, reports
from .conditioning import LARGE_K, TARGET
from .pivot import FAMILY, NO_REPEATS, WHERE, cut, in_family, reports_one


@paper.sampler(within=(0, 1))
def reports_the_first_item(
    m: int, k: int, scale: float, rng: Generator, size: int
) -> NDArray[np.bool_]:
    """1 if a run on m tied values reports a set that holds the first item."""
    return np.asarray(topk.sample(np.zeros(m), k, scale, rng, size).min(axis=1) == 0)


# All pairs that hold the first item, which falls behind by 2s.
WITH_THE_FIRST_ITEM = {
    "m": 4,
    "k": 2,
    "N": 3,
    "s": 1,
    "eps": 0.2,
    "delta": 0.01,
    "lambda": 139,
    "A[r, i]": "ind(i == 1 or i == r + 1)",
    "x[i]": 0,
    "y[i]": "s*(2*ind(i == 1) - 1)",
}

paper.claim(
    "topk.approx.crossover",
    "approx_scale(s, k, m, eps, delta) >= 2*k*s/eps",
    given="s > 0; eps > 0; m >= 2; 0 < delta <= 0.05; 1 <= k <= 16*log(m/delta)",
    title="Up to k = 16 log(m/δ), Theorem 2.1 asks for less noise than Theorem 2.2",
    where="Theorems 2.1 and 2.2",
)

paper.claim(
    "topk.approx.one-fewer",
    "k - 1 >= 3.9^2*log(m/delta)",
    given="m >= 2; 0 < delta <= 0.05; k >= 16*log(m/delta)",
    title="Beyond that, k − 1 also meets Lemma 4.4's hypothesis",
    where="Beside Theorem 2.2",
    note="""Without the pivot, Lemma 4.4 is needed at k − 1, which k ≥ C₀ log(m/δ) does not allow.
    Dividing the cases at 16 log(m/δ) closes that gap. So does counting the pivot as an item of
    chance 1, as the proof here does.""",
)

PRIVATE = f"P({reports_one('X')}) <= exp(eps)*P({reports_one('Y')})"
PAIR = "j = a, l = b, t = y[b] - y[a]"
CUTS_X, CUTS_Y = (f"sum(P({in_family(cut(one))}), j, 1, m)" for one in "XY")
SETS_X, SETS_Y = (f"sum(P({reports(one, 'A[r, {}]')}), r, 1, N)" for one in "XY")

paper.claim(
    "topk.approx.cases",
    "a <= exp(eps)*b + delta",
    given=f"""k >= 1; s > 0; {TARGET}; b >= 0; a <= exp(2*k*s/lambda)*b;
    {LARGE_K} implies a <= exp(eps)*b + delta""",
    by=[
        "log(m/delta) > 0",
        "lambda > 0",
        "topk.approx.crossover with s = s, k = k, m = m, eps = eps, delta = delta",
        f"{LARGE_K} or lambda >= 2*k*s/eps",
        "lambda >= 2*k*s/eps implies 2*k*s/lambda <= eps",
        "2*k*s/lambda <= eps implies a <= exp(eps)*b",
        f"{LARGE_K} or a <= exp(eps)*b",
    ],
    uses="topk.approx.crossover",
    title="If k < C₀ log(m/δ), Theorem 2.1's bound is enough",
    where=WHERE,
)

with paper.given(f"{NOISE}; {FAMILY}; {NOISY}"):
    paper.claim(
        "topk.approx.cover",
        f"P({reports_one('X')}) <= {CUTS_X}",
        by=[
            "topk.approx.pivot.some with X = X",
            f"P({reports_one('X')}) <= P({in_family(cut('X'))} for some j in 1..m)",
            f"P({in_family(cut('X'))} for some j in 1..m) <= {CUTS_X}",
        ],
        title="Sum over the pivot j, from above",
        where=WHERE,
    )
    paper.claim(
        "topk.approx.partition",
        f"{CUTS_Y} <= P({reports_one('Y')})",
        by=[
            f"topk.noise.no-ties with {PAIR} for a in 1..m for b in 1..a - 1",
            f"topk.noise.no-ties with {PAIR} for a in 1..m for b in a + 1..m",
            "(j == l or Y[j] != Y[l]) for j in 1..m for l in 1..m",
            "topk.approx.pivot.once with X = Y",
        ],
        title="Sum over the pivot j, from below",
        where=WHERE,
    )

with paper.given(f"{NOISE}; {FAMILY}; {NEIGHBOURS}; {NOISY}"):
    paper.claim(
        "topk.approx.large-k",
        f"{PRIVATE} + delta",
        given=f"{TARGET}; {LARGE_K}",
        by=[
            "topk.approx.averaged with j = l for l in 1..m",
            f"{CUTS_X} <= exp(eps)*{CUTS_Y} + delta",
            "topk.approx.cover with x = x",
            "topk.approx.partition with y = y",
        ],
        uses=["topk.approx.cover", "topk.approx.averaged", "topk.approx.partition"],
        title="The theorem if k ≥ C₀ log(m/δ)",
        where=WHERE,
    )
    paper.claim(
        "topk.approx.small-k",
        f"P({reports_one('X')}) <= exp(2*k*s/lambda)*P({reports_one('Y')})",
        given=NO_REPEATS,
        by=[
            "topk.pure.set with S[i] = A[l, i], eps = 2*k*s/lambda for l in 1..N",
            f"{SETS_X} <= exp(2*k*s/lambda)*{SETS_Y}",
            f"P({reports_one('X')}) <= {SETS_X}",
            "topk.approx.one-set with X = Y",
            f"{SETS_Y} <= P({reports_one('Y')})",
        ],
        uses="topk.pure.set",
        title="Theorem 2.1, summed over a family of sets",
        where=WHERE,
    )
    paper.claim(
        "topk.approx",
        f"{PRIVATE} + delta",
        given=f"{NO_REPEATS}; {TARGET}",
        by=[
            "topk.approx.small-k with x = x",
            f"P({reports_one('Y')}) >= 0",
            "topk.approx.large-k with m = m, k = k, eps = eps, delta = delta",
            f"{LARGE_K} implies {PRIVATE} + delta",
            f"topk.approx.cases with a = P({reports_one('X')}), b = P({reports_one('Y')})",
        ],
        at=WITH_THE_FIRST_ITEM,
        measured_by="P(reports_the_first_item(m, k, lambda) == 1)",
        uses=["topk.approx.small-k", "topk.approx.cases", "topk.approx.large-k"],
        theorem="Theorem 2.2, for the set",
        title="The reported set is (ε, δ)-private at scale 8s√(k log(m/δ))/ε",
        where="Theorem 2.2, for the set alone",
        note="""The rows of A list any family of k-sets, each once, and x and y are any neighbours.
        Like the printed proof, this leaves out the released values. The instance has a small k and
        is far from the bound; topk.approx.split-tie computes the least ε at a large k too.""",
        draws=20_000,
    )
