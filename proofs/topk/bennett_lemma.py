"""Lemma 4.5: trials that expect well over k successes rarely have k or fewer.

The proof applies Bennett's inequality, and then chooses t = c sqrt(log(m/delta)/k).
"""

import numpy as np

from verify import Figure, Series
from verify.models import poisson_binomial

from . import bennett, paper  # noqa: F401
from .trials import SUCCESSES, TRIALS, chances, instance

WHERE = "Supplement, proof of Lemma 4.5"
FEW = f"P({SUCCESSES} <= k)"
EXACT, TILTED = "at_most(shape, m, mean, k)", "P(tilted_successes(shape, m, mean, k) <= k)"
DRAWN = {"Z[i]": "Bernoulli(q[i])"}
FIRST_PART = "exp(-(1 + t)*k*h(t/(1 + t)))"

paper.claim(
    "topk.bennett.lower",
    f"{FEW} <= bennett(v, 1, total - k)",
    given=f"{TRIALS}; k <= total; v > 0; sum(q[i]*(1 - q[i]), i, 1, m) <= v",
    at=instance("ramp", 20, 10, k=[6, 9], v=3.5) | DRAWN,
    measured_by=EXACT,
    by=[
        "coin-variance with Z = Z[i], q = q[i] for i in 1..m",
        "|q[i] - Z[i]| <= 1 for i in 1..m",
        "sum(Var[q[i] - Z[i]], i, 1, m) <= sum(q[i]*(1 - q[i]), i, 1, m)",
        "topk.bennett.any-variance with Z[i] = q[i] - Z[i], n = m, a = 1, t = total - k",
    ],
    uses="topk.bennett",
    title="Bennett's inequality for the lower tail",
    where=WHERE,
    draws=20_000,
)

TWO_PAIRS = """0 <= q_1 <= 1; 0 <= q_2 <= 1; 0 <= r_1 <= 1; 0 <= r_2 <= 1;
    Z_1 ~ Bernoulli(q_1); Z_2 ~ Bernoulli(q_2); W_1 ~ Bernoulli(r_1); W_2 ~ Bernoulli(r_2)"""

paper.claim(
    "topk.bennett.sum-monotone",
    "P(W_1 + W_2 <= 1) <= P(Z_1 + Z_2 <= 1)",
    given=f"{TWO_PAIRS}; q_1 + q_2 <= r_1 + r_2",
    at={"q_1": 0.6, "q_2": 0.6, "r_1": 0.95, "r_2": 0.35},
    expect="refuted",
    consequence="false step",
    mended_by="topk.bennett.sum-monotone.mended",
    title="The lower tail is a decreasing function of Σq",
    where=WHERE,
    finding="""P(ΣZ ≤ k) is not a decreasing function of Σq: for k = 1, q = (0.6, 0.6) gives 0.64
    and q = (0.95, 0.35) gives 0.6675. It does decrease in each q_i, which is all that the proof
    needs, and the lemma is proved here without the step.""",
)

paper.claim(
    "topk.bennett.sum-monotone.mended",
    "P(W_1 + W_2 <= 1) <= P(Z_1 + Z_2 <= 1)",
    given=f"{TWO_PAIRS}; q_1 <= r_1; q_2 <= r_2",
    at={"q_1": 0.6, "q_2": 0.6, "r_1": 0.95, "r_2": 0.6},
    title="The lower tail decreases in each q_i",
    where=WHERE,
    unchecked="Stated for two trials and k = 1, the setting of the counterexample.",
)

paper.claim(
    "topk.bennett.variance",
    "Var[Z] <= q",
    given="0 <= q <= 1; Z ~ Bernoulli(q)",
    title="Each trial's variance is at most its mean, so σ² ≤ Σq",
    where=WHERE,
)

paper.claim(
    "topk.bennett.variance-monotone",
    "diff(v*h(b/v), v) < 0",
    given="b > 0; v > 0",
    title="Bennett's exponent decreases in the variance",
    where=WHERE,
)

paper.claim(
    "topk.bennett.h-increasing",
    "0 <= h(u) <= h(w)",
    given="0 <= u <= w",
    title="h increases from 0",
    where="Lemma 4.5, mended proof",
)

paper.claim(
    "topk.bennett.bound-monotone",
    f"bennett(total, 1, total - k) <= {FIRST_PART}",
    given="k > 0; t >= 0; total >= (1 + t)*k",
    by=[
        "topk.bennett.h-increasing with u = t/(1 + t), w = (total - k)/total",
        "exp-increasing with x = -total*h((total - k)/total), y = -(1 + t)*k*h(t/(1 + t))",
    ],
    title="The bound, unlike the tail, is a decreasing function of Σq",
    where="Lemma 4.5, mended proof",
)


def tail_against_total() -> Figure:
    m, k = 1000, 151
    totals = [*range(k, 2 * k, 25)]
    t = np.array(totals) / k - 1
    u = t / (1 + t)
    bound = np.exp(-(1 + t) * k * ((1 + u) * np.log1p(u) - u))

    def exact(shape: str) -> Series:
        tails = [poisson_binomial.log_at_most(chances(shape, m, total), k) for total in totals]
        return Series(f"exact, {shape} chances", [*totals], [float(tail.exp()) for tail in tails])

    return Figure(
        "Lemma 4.5 against exact tails",
        "expected number of successes, Σq",
        "P(ΣZ ≤ k)",
        [
            Series("Lemma 4.5", [*totals], bound.tolist(), "dashed"),
            exact("equal"),
            exact("two-group"),
        ],
        caption=f"m = {m} and k = {k}.",
        log_y=True,
    )


paper.claim(
    "topk.bennett.tail",
    f"{FEW} <= {FIRST_PART}",
    given=f"{TRIALS}; k > 0; t >= 0; total >= (1 + t)*k",
    at=[
        instance("lopsided", 2, 1.05, k=1, t=0.05) | DRAWN,
        instance("ramp", 40, 16, k=10, t=0.5) | DRAWN,
        instance("equal", 1000, 20, k=10, t=1),
        instance("two-group", 60, 30, k=15, t=1),
    ],
    measured_by=[EXACT, TILTED],
    by=[
        "sum(q[i]*(1 - q[i]), i, 1, m) <= total",
        "topk.bennett.lower with v = total",
        "topk.bennett.bound-monotone with total = total",
    ],
    uses=[
        "topk.bennett.lower",
        "topk.bennett.sum-monotone",
        "topk.bennett.variance",
        "topk.bennett.variance-monotone",
    ],
    theorem="Lemma 4.5, first part",
    title="The lower tail when Σq ≥ (1 + t)k",
    where="Lemma 4.5, first part",
    figure=tail_against_total,
    draws=40_000,
)

paper.claim(
    "topk.bennett.h-ratio",
    "diff(h(u)/u^2, u) < 0",
    given="u > 0",
    title="h(u)/u² decreases",
    where=WHERE,
)

CONSTANTS = "c = 1.9; C_0 = 3.9^2; u = c/(c + sqrt(C_0))"

paper.claim(
    "topk.bennett.constant",
    "c^2/(1 + c/sqrt(C_0))*h(u)/u^2 >= 1.099",
    given=CONSTANTS,
    title="The constant in the exponent is at least 1.099",
    where=WHERE,
)

paper.claim(
    "topk.bennett.constant.squared",
    "c^2/(1 + c/sqrt(C_0))*h(u)^2/u^2 >= 1.099",
    given=CONSTANTS,
    expect="refuted",
    consequence="misreading",
    caveat="transcription",
    mended_by="topk.bennett.constant",
    title="The same constant, with h squared",
    where=WHERE,
    finding="""With h squared, as our transcription has it, the constant is 0.0534 rather than at
    least 1.099. The line before it and another copy of the supplement have no square, so the slip
    is probably not the authors', and without it the constant is 1.09937.""",
)

paper.claim(
    "topk.bennett.chain",
    "(1 + t)*h(t/(1 + t)) >= 1.099*(t/1.9)^2",
    given="0 < t <= 1.9/3.9",
    uses=["topk.bennett.h-ratio", "topk.bennett.constant"],
    title="The exponent is at least 1.099 log(m/δ)",
    where=WHERE,
    note="Both sides are divided by k: with t = 1.9√(log(m/δ)/k), k(t/1.9)² is log(m/δ).",
)

SURPLUS = "0 < delta < 1; total >= k + 1.9*sqrt(k*log(m/delta))"

paper.claim(
    "topk.bennett.delta",
    f"{FEW} <= delta/m",
    given=f"{TRIALS}; {SURPLUS}; k >= 3.9^2*log(m/delta); t = 1.9*sqrt(log(m/delta)/k)",
    at=[
        instance("equal", 1000, 225, k=151, delta=0.05),
        instance("equal", 400, 152, k=102, delta=0.5),
    ],
    measured_by=[EXACT, TILTED],
    by=[
        "k > 0",
        "k*t == 1.9*sqrt(k*log(m/delta))",
        "0 < t <= 1.9/3.9",
        "topk.bennett.chain with t = t",
        "k*(t/1.9)^2 == log(m/delta)",
        "(1 + t)*k*h(t/(1 + t)) >= log(m/delta)",
        "exp-increasing with x = -(1 + t)*k*h(t/(1 + t)), y = -log(m/delta)",
        "exp(-log(m/delta)) == delta/m",
        "topk.bennett.tail with t = t",
    ],
    uses=["topk.bennett.tail", "topk.bennett.chain"],
    theorem="Lemma 4.5, second part",
    title="A surplus of 1.9√(k log(m/δ)) brings the lower tail under δ/m",
    where="Lemma 4.5, second part",
    note="The paper states k ≥ C₀ log(m/δ) just before the lemma.",
    draws=40_000,
)

paper.claim(
    "topk.bennett.delta.any-k",
    "at_most(shape, m, total, k) <= delta/m",
    given=f"m, k integer; k >= 1; 0 < total < m; {SURPLUS}",
    at={"shape": "equal", "m": 10, "total": 6, "k": 1, "delta": 0.01},
    measured_by="P(successes(shape, m, total) <= k)",
    expect="refuted",
    consequence="misreading",
    mended_by="topk.bennett.delta",
    title="The second part, read for every k",
    where="Lemma 4.5, second part, read on its own",
    finding="""Read without k ≥ C₀ log(m/δ), the second part fails: m = 10, k = 1, δ = 0.01 and
    every q_i = 0.6 give 0.00168, above δ/m = 0.001. The paper states that hypothesis just before
    the lemma, so the lemma is not affected.""",
    draws=500_000,
)
