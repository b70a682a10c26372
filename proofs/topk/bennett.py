"""Lemma 4.5: trials that expect well over k successes rarely have k or fewer.

The proof applies Bennett's inequality, and then chooses t = c sqrt(log(m/delta)/k).
"""

from typing import Any

import numpy as np
import sympy

from verify import Figure, Series
from verify.models import poisson_binomial

from . import paper
from .trials import chances

paper.define("bennett(v, a, t) = exp(-v*h(a*t/v)/a^2)")

WHERE = "Supplement, proof of Lemma 4.5"
TRIALS = "m integer; 0 < total < m"
VARIANCE = "sum_variance(shape, m, total)"
FEW = "at_most(shape, m, total, k)"
FEW_SIMULATED = [
    "P(successes(shape, m, total) <= k)",
    "P(tilted_successes(shape, m, total, k) <= k)",
]

paper.claim(
    "topk.bennett.parabola",
    "exp(s*z) <= 1 + s*z + z^2*(exp(s) - 1 - s)",
    given="s >= 0; z <= 1",
    title="Below 1, an exponential lies under a parabola",
    where="Bennett's inequality, the standard proof",
    note="""With z = Z/a and s = θa, a centred Z ≤ a of variance v has
    E exp(θZ) ≤ exp(v (exp(θa) − 1 − θa)/a²). The variances of independent terms add.""",
)


@paper.formula
def chernoff_exponent(v: Any, a: Any, t: Any) -> Any:
    """Markov's bound on log P(ΣZ > t) from that estimate, at the θ where its slope is zero."""
    theta = sympy.Symbol("theta")
    exponent = v * (sympy.exp(theta * a) - 1 - theta * a) / a**2 - theta * t
    (best,) = sympy.solve(sympy.diff(exponent, theta), theta, simplify=False, check=False)
    return exponent.subs(theta, best)


paper.claim(
    "topk.bennett.chernoff",
    "chernoff_exponent(v, a, t) == log(bennett(v, a, t))",
    given="v > 0; a > 0; t >= 0",
    uses="topk.bennett.parabola",
    title="The best exponential tilt gives Bennett's bound",
    where="Bennett's inequality, the standard proof",
)

paper.claim(
    "topk.bennett",
    "more_than(shape, m, total, total + t)"
    f" <= bennett({VARIANCE}, largest_step(shape, m, total), t)",
    given=f"{TRIALS}; t >= 0",
    at=[
        {"shape": "equal", "m": 5, "total": 4.95, "t": 0.01},
        {"shape": "ramp", "m": 40, "total": 20, "t": 7},
        {"shape": "two-group", "m": 100, "total": 30, "t": 7},
        *({"shape": "equal", "m": 1000, "total": 10, "t": t} for t in (1.5, 5, 10, 15)),
    ],
    measured_by="P(successes(shape, m, total) > total + t)",
    uses="topk.bennett.chernoff",
    title="Bennett's inequality, for centred Bernoulli trials",
    where="Supplement, section 5",
    draws=100_000,
)

paper.claim(
    "topk.bennett.lower",
    f"{FEW} <= bennett({VARIANCE}, 1, total - k)",
    given=f"{TRIALS}; k integer; 1 <= k <= total",
    at={"shape": ["equal", "two-group"], "m": 100, "total": 30, "k": [15, 28]},
    measured_by=FEW_SIMULATED[0],
    uses="topk.bennett",
    title="The same inequality for the lower tail",
    where=WHERE,
    draws=100_000,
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
    needs to assume Σq = (1 + t)k, so the lemma is unaffected.""",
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
    f"{FEW} <= exp(-(1 + t)*k*h(t/(1 + t)))",
    given=f"{TRIALS}; k integer; k >= 1; t > 0; total >= (1 + t)*k",
    at=[
        {"shape": "lopsided", "m": 2, "total": 1.05, "k": 1, "t": 0.05},
        {"shape": "equal", "m": 1000, "total": 20, "k": 10, "t": 1},
        {"shape": "ramp", "m": 40, "total": 16, "k": 10, "t": 0.5},
        {"shape": "two-group", "m": 400, "total": 120, "k": 60, "t": 1},
    ],
    measured_by=FEW_SIMULATED,
    uses=[
        "topk.bennett.lower",
        "topk.bennett.sum-monotone.mended",
        "topk.bennett.variance",
        "topk.bennett.variance-monotone",
    ],
    title="The lower tail when Σq ≥ (1 + t)k",
    where="Lemma 4.5, first part",
    figure=tail_against_total,
    draws=100_000,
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
    consequence="misprint",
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

SURPLUS = f"{TRIALS}; k integer; k >= 1; 0 < delta < 1; total >= k + 1.9*sqrt(k*log(m/delta))"

paper.claim(
    "topk.bennett.delta",
    f"{FEW} <= delta/m",
    given=f"{SURPLUS}; k >= 3.9^2*log(m/delta)",
    at=[
        {"shape": "equal", "m": 1000, "total": 225, "k": 151, "delta": 0.05},
        {"shape": "two-group", "m": 1000, "total": 225, "k": 151, "delta": 0.05},
        {"shape": "equal", "m": 400, "total": 152, "k": 102, "delta": 0.5},
    ],
    measured_by=FEW_SIMULATED[1],
    uses=["topk.bennett.tail", "topk.bennett.chain"],
    title="A surplus of 1.9√(k log(m/δ)) brings the lower tail under δ/m",
    where="Lemma 4.5, second part",
    draws=100_000,
)

paper.claim(
    "topk.bennett.delta.any-k",
    f"{FEW} <= delta/m",
    given=SURPLUS,
    at={"shape": "equal", "m": 10, "total": 6, "k": 1, "delta": 0.01},
    measured_by=FEW_SIMULATED[0],
    expect="refuted",
    consequence="false statement",
    caveat="transcription",
    mended_by="topk.bennett.delta",
    title="The same for every k",
    where="Lemma 4.5, second part, read on its own",
    finding="""Read without k ≥ C₀ log(m/δ), which only the surrounding text states, the second
    part fails: m = 10, k = 1, δ = 0.01 and every q_i = 0.6 give 0.00168, above δ/m = 0.001. The
    proof uses that condition and Lemma 4.4 assumes it, so adding it to the lemma changes nothing
    else.""",
    draws=500_000,
)
