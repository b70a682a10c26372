"""The privacy loss in the proof of Lemma 4.4, and Bennett's bound on its tail.

Write Δ = q' - q as u q (1 - q), so that |u| <= tau. The likelihood ratio of one item is then
1 + u (Z - q): that is 1 + Δ/q if it is included, and 1 - Δ/(1 - q) if not. Its logarithm is ζ.
Lambda stands for log(m/delta), and tau has the largest value that the lemma allows.
"""

from . import bennett, paper  # noqa: F401
from .trials import TRIALS

WHERE = "Proof of Lemma 4.4"
SETTING = """0 < eps <= 0.2; Lambda >= log(40); k >= 3.9^2*Lambda;
    tau > 0; k*Lambda*(1.95*tau)^2 == eps^2"""
USUAL_TOTAL = "total <= (1 + 1.9/3.9)*k"
LOSS = "sum(log(1 + u[i]*(Z[i] - q[i])), i, 1, m)"

paper.claim(
    "topk.close-vectors.tau",
    "tau < 0.0072",
    given=SETTING,
    title="τ is below 0.0072",
    where=WHERE,
    note="log(m/δ) is at least log 40, since m ≥ 2 and δ ≤ 0.05.",
)

PRINTED = "0 < q < 1; 0 < tau < 0.0072"
PRINTED_RANGE = "|log((1 + tau*(1 - q))/(1 - tau*q))|"

paper.claim(
    "topk.close-vectors.range",
    f"|log((1 + Delta/q)/(1 - Delta/(1 - q)))| <= {PRINTED_RANGE}",
    given=f"{PRINTED}; |Delta| <= tau*q*(1 - q)",
    at={"Delta": -0.00131, "q": 0.25, "tau": 0.007},
    expect="refuted",
    consequence="false step",
    caveat="transcription",
    mended_by="topk.close-vectors.range.mended",
    title="|r| is largest where Δ is largest",
    where="Proof of Lemma 4.4, before eq. (4.3)",
    finding="""The first bound on |r_i| before eq. (4.3) takes Δ_i at the top of its range, but for
    q_i < 1/2 the bottom gives more: Δ = −0.00131, q = 1/4 and τ = 0.007 break it. Eq. (4.3)
    itself, |r_i| ≤ 1.0073τ, holds at both ends, so the lemma is not affected.""",
)

paper.claim(
    "topk.close-vectors.range.constant",
    f"{PRINTED_RANGE} <= tau/(1 - tau*q) < 1.0073*tau",
    given=PRINTED,
    title="The other two bounds before eq. (4.3)",
    where="Proof of Lemma 4.4, before eq. (4.3)",
)

ITEM = "|u| <= tau; tau <= 0.0072; r = log(1 + u*(1 - q)) - log(1 - u*q)"

with paper.given(f"0 <= q <= 1; {ITEM}"):
    paper.claim(
        "topk.close-vectors.range.mended",
        "|r| <= 1.0073*tau",
        title="The range of r",
        where="Proof of Lemma 4.4, eq. (4.3)",
    )

    paper.claim(
        "topk.close-vectors.mean",
        "|q*log(1 + u*(1 - q)) + (1 - q)*log(1 - u*q)| <= tau^2*q",
        title="The mean of ζ is at most τ²q in size",
        where=WHERE,
    )

    paper.claim(
        "topk.close-vectors.two-values",
        "1 + u*(z - q) > 0 and log(1 + u*(z - q)) == log(1 - u*q) + r*z",
        given="z == 0 or z == 1",
        title="The two values of ζ lie r apart",
        where=WHERE,
    )

ZETA = f"Z random; Z == 0 or Z == 1; E[Z] == q; {ITEM}; zeta = log(1 + u*(Z - q))"

paper.claim(
    "topk.close-vectors.finite",
    "zeta integrable and zeta^2 integrable",
    given=ZETA,
    by=["coin-variance with q = q", "-0.5 <= u*(Z - q) <= 0.5", "-1 <= zeta <= 1"],
    title="ζ has a mean and a variance",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.moments",
    "|E[zeta]| <= tau^2*q and |E[zeta] - zeta| <= 1.0073*tau and Var[zeta] <= (1.0073*tau)^2*q",
    given=ZETA,
    by=[
        "coin-variance with q = q",
        "topk.close-vectors.range.mended with u = u",
        "topk.close-vectors.mean with u = u",
        "topk.close-vectors.two-values with z = Z",
        "two-values with Y = zeta, b = log(1 - u*q), r = r",
        "r^2*q*(1 - q) <= (1.0073*tau)^2*q",
    ],
    uses=[
        "topk.close-vectors.mean",
        "topk.close-vectors.range",
        "topk.close-vectors.range.constant",
    ],
    title="The mean, the range and the variance of one ζ",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.threshold",
    "0.9787*eps <= eps + mu <= 1.0213*eps",
    given=f"{SETTING}; {USUAL_TOTAL}; |mu| <= tau^2*total",
    title="t = ε + ΣE ζ lies between 0.9787ε and 1.0213ε",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.variance",
    "sum(Var[zeta[i]], i, 1, m) <= 1.509*tau^2*k",
    given=f"""m integer; m >= 1; k >= 0; zeta random; total = sum(q[i], i, 1, m); {USUAL_TOTAL};
    Var[zeta[i]] <= (1.0073*tau)^2*q[i] for i in 1..m""",
    by="sum(Var[zeta[i]], i, 1, m) <= (1.0073*tau)^2*total",
    title="The variance of the loss is at most 1.509τ²k",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.quadratic",
    "h(u) >= 0.45*u^2",
    given="0 <= u <= 0.3409",
    title="Up to 0.3409, h(u) is at least 0.45u²",
    where=WHERE,
)

with paper.given(f"{SETTING}; 0.9787*eps <= t <= 1.0213*eps; v = 1.509*tau^2*k; a = 1.0073*tau"):
    paper.claim(
        "topk.close-vectors.argument",
        "0 < a*t/v <= 0.3409",
        title="The argument of h is at most 0.3409",
        where=WHERE,
    )

    paper.claim(
        "topk.close-vectors.exponent",
        "bennett(v, a, t) <= exp(-1.08*Lambda)",
        by=[
            "k > 0",
            "t^2/v >= 2.4*Lambda",
            "topk.close-vectors.argument with t = t",
            "topk.close-vectors.quadratic with u = a*t/v",
            "v*h(a*t/v)/a^2 >= 0.45*t^2/v",
            "exp-increasing with x = -v*h(a*t/v)/a^2, y = -1.08*Lambda",
        ],
        uses=["topk.close-vectors.argument", "topk.close-vectors.quadratic"],
        title="Bennett's exponent is at least 1.08 log(m/δ)",
        where=WHERE,
    )

paper.claim(
    "topk.close-vectors.bennett",
    "P(sum(zeta[i], i, 1, m) <= -eps) <= exp(-1.08*Lambda)",
    given=f"""{SETTING}; m integer; m >= 1; zeta random; zeta[i] independent for i in 1..m;
    |E[zeta[i]]| <= tau^2*q[i] for i in 1..m; |E[zeta[i]] - zeta[i]| <= 1.0073*tau for i in 1..m;
    Var[zeta[i]] <= (1.0073*tau)^2*q[i] for i in 1..m;
    total = sum(q[i], i, 1, m); {USUAL_TOTAL}; mu = sum(E[zeta[i]], i, 1, m)""",
    by=[
        "k > 0",
        "bounded-terms with x[i] = E[zeta[i]], b[i] = tau^2*q[i], m = 1, n = m",
        "topk.close-vectors.threshold with mu = mu, total = total",
        "topk.close-vectors.variance with k = k",
        "sum(Var[E[zeta[i]] - zeta[i]], i, 1, m) <= 1.509*tau^2*k",
        "topk.bennett.any-variance with Z[i] = E[zeta[i]] - zeta[i], n = m, t = eps + mu, "
        "a = 1.0073*tau, v = 1.509*tau^2*k",
        "topk.close-vectors.exponent with t = eps + mu",
    ],
    uses=[
        "topk.bennett",
        "topk.close-vectors.threshold",
        "topk.close-vectors.variance",
        "topk.close-vectors.exponent",
    ],
    title="Bennett's inequality for terms with those moments",
    where=WHERE,
)

paper.claim(
    "topk.close-vectors.loss",
    f"P({LOSS} <= -eps) <= exp(-1.08*Lambda)",
    given=f"{SETTING}; {TRIALS}; {USUAL_TOTAL}; |u[i]| <= tau for i in 1..m",
    by=[
        "topk.close-vectors.tau with tau = tau",
        "topk.close-vectors.finite with Z = Z[i], q = q[i], u = u[i] for i in 1..m",
        "topk.close-vectors.moments with Z = Z[i], q = q[i], u = u[i] for i in 1..m",
        "topk.close-vectors.bennett with zeta[i] = log(1 + u[i]*(Z[i] - q[i]))",
    ],
    uses=["topk.close-vectors.tau", "topk.close-vectors.moments", "topk.close-vectors.bennett"],
    title="The loss Σζ rarely falls to −ε",
    where=WHERE,
)
