"""Lemma 4.4: sets drawn from close vectors of inclusion chances are hard to tell apart.

Z includes item i with chance q_i, independently, and Z' with chance q'_i. If the chances sum to
much more than k, a k-set is rare. Otherwise the likelihood ratio is rarely below exp(-eps).
"""

from . import bennett_lemma, paper  # noqa: F401
from .close_vectors_loss import LOSS, SETTING, USUAL_TOTAL, WHERE
from .trials import SUCCESSES, TRIALS, coins

RATIO = "prod(1 + u[i]*(Z[i] - q[i]), i, 1, m)"
# B stands for the indicator of a family of k-sets.
WEIGHT = "B random; 0 <= B <= 1"
OF_K_SETS = f"{WEIGHT}; B == 0 or {SUCCESSES} == k"
MOVES = "|u[i]| <= tau for i in 1..m"

paper.claim(
    "topk.close-vectors.surplus",
    "E[B] <= delta/m",
    given=f"""{TRIALS}; {OF_K_SETS}; 0 < delta < 1; k >= 3.9^2*log(m/delta);
    total > (1 + 1.9/3.9)*k""",
    by=[
        "k > 0",
        "1.9*sqrt(k*log(m/delta)) <= 1.9/3.9*k",
        "topk.bennett.delta with k = k",
        f"B <= ind({SUCCESSES} <= k)",
        f"E[B] <= P({SUCCESSES} <= k)",
    ],
    uses="topk.bennett.delta",
    title="If Σq > (1 + c/√C₀)k, all k-sets together have chance at most δ/m",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.reduction",
    "E[B] <= exp(eps)*E[B*R] + P(L <= -eps)",
    given=f"{WEIGHT}; R, L random; R == exp(L)",
    by="B <= exp(eps)*B*R + ind(L <= -eps)",
    title="It is enough that the loss rarely falls to −ε",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.ratio",
    f"{RATIO} == exp({LOSS})",
    given=f"{TRIALS}; {MOVES}; tau <= 0.0072",
    by=[
        "coin-variance with Z = Z[i], q = q[i] for i in 1..m",
        "1 + u[i]*(Z[i] - q[i]) > 0 for i in 1..m",
        "product-by-logarithms with x[i] = 1 + u[i]*(Z[i] - q[i]), m = 1, n = m",
    ],
    title="The likelihood ratio is exp(Σζ)",
    where=WHERE,
)

LARGEST_TAU = f"{SETTING}; {TRIALS}; 0 < delta < 1; Lambda >= log(m/delta)"
WEIGHTED = f"E[B] <= exp(eps)*E[B*{RATIO}] + delta/m"

paper.claim(
    "topk.close-vectors.usual",
    WEIGHTED,
    given=f"{LARGEST_TAU}; {WEIGHT}; {MOVES}; {USUAL_TOTAL}",
    by=[
        "topk.close-vectors.tau with tau = tau",
        "topk.close-vectors.ratio with u = u",
        f"topk.close-vectors.reduction with R = {RATIO}, L = {LOSS}",
        "topk.close-vectors.loss with u = u",
        "exp-increasing with x = -1.08*Lambda, y = -log(m/delta)",
        "exp(-log(m/delta)) == delta/m",
    ],
    uses=["topk.close-vectors.reduction", "topk.close-vectors.loss"],
    title="The lemma if Σq ≤ (1 + c/√C₀)k",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.weighted",
    WEIGHTED,
    given=f"{LARGEST_TAU}; {OF_K_SETS}; {MOVES}",
    by=[
        "topk.close-vectors.surplus with k = k",
        "topk.close-vectors.usual with u = u",
        "topk.close-vectors.tau with tau = tau",
        "topk.close-vectors.ratio with u = u",
        f"exp(eps)*E[B*{RATIO}] >= 0",
    ],
    uses=["topk.close-vectors.surplus", "topk.close-vectors.usual"],
    title="The lemma, with P_q′ written by its likelihood ratio",
    where=WHERE,
)

# Row r of A is the indicator of the family's r-th set.
FAMILY = "N integer; N >= 0; sum(A[r, i], i, 1, m) == k for r in 1..N"
LISTED, LISTED_TOO = (f"({Z}[i] == A[r, i] for i in 1..m) for some r in 1..N" for Z in ("Z", "Z'"))
CLOSE = f"P({LISTED}) <= exp(eps)*P({LISTED_TOO}) + delta/m"
OTHER_TRIALS = coins("Z'", "q'")

paper.claim(
    "topk.close-vectors.size",
    f"ind({LISTED}) == 0 or {SUCCESSES} == k",
    given=f"m integer; m >= 1; {FAMILY}",
    by=f"({LISTED}) implies {SUCCESSES} == k",
    title="A set of the family has k items",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.family",
    CLOSE,
    given=f"""{LARGEST_TAU}; {OTHER_TRIALS}; {FAMILY}; {MOVES};
    q'[i] == q[i] + u[i]*q[i]*(1 - q[i]) for i in 1..m""",
    by=[
        f"P({LISTED_TOO}) == E[ind({LISTED})*{RATIO}]",
        "topk.close-vectors.size with Z = Z",
        f"topk.close-vectors.weighted with B = ind({LISTED})",
    ],
    uses="topk.close-vectors.weighted",
    title="The lemma at the largest τ, with q′ = q + u·q(1 − q)",
    where=WHERE,
)

MOVE = "(q'[i] - q[i])/(q[i]*(1 - q[i]) + ind(q[i]*(1 - q[i]) == 0))"

paper.claim(
    "topk.close-vectors.move",
    "|u| <= largest and q' == q + u*q*(1 - q)",
    given=f"""0 <= q <= 1; 0 <= tau <= largest; |q' - q| <= tau*q*(1 - q);
    u = {MOVE.replace("[i]", "")}""",
    title="q′ is q + u·q(1 − q) for some u of size at most τ",
    where=WHERE,
)

# The first two items are in doubt. The others are nearly certain, so that a short list has mass.
FEW_IN_DOUBT = {
    "m": 121,
    "k": 120,
    "eps": 0.2,
    "delta": 0.05,
    "tau": 0.0033,
    "q[i]": "if(i <= 2, 1/2, 0.999)",
    "q'[i]": "q[i] - tau*q[i]*(1 - q[i])",
    "N": 2,
    "A[r, i]": "ind(i != r)",
    "Z[i]": "Bernoulli(q[i])",
    "Z'[i]": "Bernoulli(q'[i])",
}
TAU = "eps/(1.95*sqrt(k*log(m/delta)))"

paper.claim(
    "topk.close-vectors",
    CLOSE,
    given=f"""{TRIALS}; {OTHER_TRIALS}; {FAMILY}; m >= 2; 0 < eps <= 0.2; 0 < delta <= 0.05;
    k >= 3.9^2*log(m/delta); 0 <= tau <= {TAU};
    |q'[i] - q[i]| <= tau*q[i]*(1 - q[i]) for i in 1..m""",
    at=FEW_IN_DOUBT,
    by=[
        "log(m/delta) >= log(40)",
        "k > 0",
        "coin-variance with Z = Z[i], q = q[i] for i in 1..m",
        f"topk.close-vectors.move with q = q[i], q' = q'[i], largest = {TAU} for i in 1..m",
        f"topk.close-vectors.family with u[i] = {MOVE}, tau = {TAU}, Lambda = log(m/delta)",
    ],
    uses="topk.close-vectors.family",
    theorem="Lemma 4.4",
    title="Close inclusion chances give close laws on k-sets",
    where="Lemma 4.4",
    note="""The rows of A list any family of k-sets. m ≥ 2 is Theorem 2.2's hypothesis, and a
    single item has no k-set of this size. A chance may be 0 or 1. A family that is short enough to
    list stays far from the bound; topk.close-vectors.worst-family takes the worst one.""",
    draws=10_000,
)
