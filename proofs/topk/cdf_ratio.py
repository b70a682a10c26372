"""Lemma 4.3: how far the Laplace distribution function G can move.

The proof writes G(w) - G(z) = g(t) (w - z) for some t between z and w, and then bounds g(t) in
three cases. The bound has |t - z| in it, which is at most |w - z|.
"""

from . import paper

paper.claim(
    "topk.cdf-ratio",
    "|G(w) - G(z)| <= 2*a*exp(a)*G(z)*(1 - G(z))",
    given="a = |w - z|; X ~ Laplace(0, 1)",
    at=[{"z": 0, "w": 0.01}, {"z": -2, "w": -1}, {"z": 1, "w": -1}],
    measured_by="P(min(z, w) < X <= max(z, w))",
    uses=[f"topk.cdf-ratio.{step}" for step in ("cdf", "negative", "positive", "mixed")],
    theorem="Lemma 4.3",
    title="A move of a changes G by at most 2a·exp(a)·G(1 − G)",
    where="Lemma 4.3",
)

paper.claim(
    "topk.cdf-ratio.cdf",
    "P(X <= z) == G(z)",
    given="X ~ Laplace(0, 1)",
    at={"z": [-2, 0.5]},
    title="G is the standard Laplace distribution function",
    where="Lemma 4.3",
)

RATIO = "g(t)/(G(z)*(1 - G(z)))"
DENSITY_BOUND = f"{RATIO} <= 2*exp(|t - z|)"
MIXED = "exp(|z| - |t|)/(1 - exp(-|z|)/2)"
WHERE = "Supplement, proof of Lemma 4.3"

paper.claim(
    "topk.cdf-ratio.negative.value",
    f"{RATIO} == exp(t - z)/(1 - exp(z)/2)",
    given="z <= 0; t <= 0",
    title="Case 1: the value of the ratio",
    where=WHERE,
)

paper.claim(
    "topk.cdf-ratio.negative",
    DENSITY_BOUND,
    given="z <= 0; t <= 0",
    uses="topk.cdf-ratio.negative.value",
    title="Case 1: neither point is above 0",
    where=WHERE,
)

paper.claim(
    "topk.cdf-ratio.positive.value",
    f"{RATIO} == exp(z - t)/(1 - exp(-z)/2)",
    given="z >= 0; t >= 0",
    title="Case 2: the value of the ratio",
    where=WHERE,
)

paper.claim(
    "topk.cdf-ratio.positive",
    DENSITY_BOUND,
    given="z >= 0; t >= 0",
    uses="topk.cdf-ratio.positive.value",
    title="Case 2: neither point is below 0",
    where=WHERE,
)

paper.claim(
    "topk.cdf-ratio.mixed.value",
    f"{RATIO} == {MIXED}",
    by=[f"z {side} 0 implies {RATIO} == {MIXED}" for side in ("<=", ">")],
    title="Case 3: the value of the ratio, which is right for all z and t",
    where=WHERE,
)

paper.claim(
    "topk.cdf-ratio.mixed",
    DENSITY_BOUND,
    given="min(z, w) < 0 < max(z, w); min(z, w) <= t <= max(z, w)",
    uses="topk.cdf-ratio.mixed.value",
    title="Case 3: the points lie on either side of 0",
    where=WHERE,
)

paper.claim(
    "topk.cdf-ratio.best-constant",
    "limit(|G(a) - G(0)|/(|a|*exp(|a|)*G(0)*(1 - G(0))), a, 0) == 2",
    title="No constant below 2 will do",
    where="Lemma 4.3",
)
